extends "res://tests/plants/plant_case.gd"

const RUNS = ["forward_plus", "gl_compatibility"]


func test_hiding_or_freeing_removes_every_plant():
	var scatter = Garden.scatter(terrain, {radius = 25.0}, Garden.fern())
	scatter.add_child(Garden.box())
	eye.position.z = 4.0
	check(Garden.covered(await shot(scatter)).size() > 3000, "plants")
	scatter.hide()
	check_eq(Garden.covered(await shot(scatter)).size(), 0, "hidden")
	scatter.show()
	scatter.get_child(0).leaf_count = 9
	check(Garden.covered(await shot(scatter)).size() > 3000, "shown again")
	scatter.get_child(1).free()
	await shot(scatter)
	scatter.free()
	await frames(2)
	check_eq(Garden.covered(await picture()).size(), 0, "freed")


func test_drawn_copies_are_the_queried_ones_after_an_edit_and_a_shift():
	var scatter = Garden.scatter(terrain, {density = 0.05, radius = 60.0})
	await shot(scatter)
	for step in 3:
		if step == 1:
			terrain.raise(Vector3(0, 0, -9), 9.0, 3.0)
		if step == 2:
			terrain.position = Vector3(1e6, -1, -1e6)
		var image = await shot(scatter)
		var places = Garden.places(scatter.get_transforms(Rect2(-5, -13, 10, 8)))
		check(places.size() > 1, "there are some")
		for at in places:
			check(not Stage.is_background(Stage.color_at(image, eye, at)), "step %d" % step)


func test_plants_fade_without_popping():
	# The viewer moves and the camera does not, so that only the fading changes the picture.
	var target = viewer()
	eye.look_at_from_position(Vector3(0, 5, 3), Vector3.ZERO)
	for child in [Garden.fern({detail_distance = 3.0}), Garden.box()]:
		var scatter = Garden.scatter(terrain, {radius = 16.0, target = target}, child)
		target.position.x = 0.0
		var counts = []
		for x in [0.0, 3.99, 4.01, 7.99, 8.01, 15.99, 16.01, 40.0]:
			target.position.x = x
			counts.append(await shot(scatter))
		var whole = Garden.covered(counts[0]).size()
		# Chunks are traded at these places.
		for pair in [1, 3, 5]:
			var changed = Stage.changed_pixels(counts[pair], counts[pair + 1], 0.3)
			check(changed < 0.03 * whole, "%d of %d pixels at %d" % [changed, whole, pair])
		check(Garden.covered(counts[5]).size() < 0.5 * whole, "thinner far away")
		check_eq(Garden.covered(counts[7]).size(), 0, "none out of range")
		scatter.free()


func test_too_many_plants_are_limited_with_a_warning():
	expect_warning("budget of 5000 instances, so radius is limited")
	var scatter = Garden.scatter(
		terrain, {density = 2.0, radius = 5000.0, far_density = 1.0, max_instances = 5000}
	)
	await shot(scatter)
	var count = scatter.get_instance_count()
	check(count > 1000 and count <= 5000, "%d instances" % count)


func test_shadows_end_at_their_own_distance():
	Stage.sun(self).shadow_enabled = true
	var scatter = Garden.scatter(terrain, {radius = 40.0, density = 0.3})
	var ground = Garden.box(Vector3(200, 0.01, 200))
	add_child(ground)
	eye.look_at_from_position(Vector3(0, 3, 0), Vector3(0, 0, -8))
	var images = []
	for distance in [0.0, 4.0, 40.0]:
		scatter.shadow_distance = distance
		images.append(await shot(scatter))
	var shaded = images.map(func(image): return Stage.changed_pixels(images[0], image, 0.2))
	check(shaded[1] > 0 and shaded[2] > 1.3 * shaded[1], "pixels in shadow %s" % [shaded])


func test_far_grass_and_blended_rocks_take_the_grounds_colour():
	terrain.layers = 1
	var red = GroundLayer.new()
	red.albedo_color = Color(0.6, 0.2, 0.1)
	terrain.add_ground_layer(red)
	Stage.sun(self)
	eye.look_at_from_position(Vector3(0, 3, 3), Vector3.ZERO)
	var target = viewer()
	target.position.y = 14.0
	var grass = Garden.fern({preset = ProceduralFern.PRESET_GRASS})
	var scatter = Garden.scatter(terrain, {radius = 20.0, density = 4.0, target = target}, grass)
	await until(terrain.is_settled)
	var blended = await shot(scatter)
	grass.ground_blend = 0.0
	var plain = await shot(scatter)
	scatter.hide()
	var bare = await shot(scatter)
	check(Stage.difference(blended, bare) < 0.25 * Stage.difference(plain, bare), "grass")
	var rocks = Garden.scatter(terrain, {radius = 40.0})
	plain = await shot(rocks)
	rocks.blend_size = 5.0
	check(Stage.difference(await shot(rocks), bare) < 0.8 * Stage.difference(plain, bare), "rocks")


func test_a_fern_that_moves_to_another_terrain_hears_no_more_from_the_first():
	var first = Stage.terrain(self, Fields.flat(), 100.0)
	var fern = Garden.fern()
	var meadow = Garden.scatter(first, {radius = 10.0}, fern)
	await frames(2)
	meadow.reparent(terrain)
	await frames(2)
	first.free()
	await frames(2)
	var material = fern.get_active_material(0).get_rid()
	check_eq(RenderingServer.material_get_param(material, "_cell_size"), 1.0, "it has a ground")
