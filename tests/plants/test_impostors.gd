extends "res://tests/plants/plant_case.gd"

const RUNS = ["forward_plus", "mobile", "gl_compatibility"]
const SUNS = [Vector3(-50, 40, 0), Vector3(-20, 165, 0)]


func lit():
	eye.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	eye.environment.ambient_light_color = Color(0.5, 0.55, 0.65)
	return Stage.sun(self)


func look_from(degrees, distance, at):
	var way = Vector3.BACK.rotated(Vector3.LEFT, deg_to_rad(degrees)).rotated(Vector3.UP, 0.3)
	eye.look_at_from_position(at + way * distance, at)


## A scatter with one copy, which becomes an impostor at 100 m.
func lone(child, target):
	var settings = {density = 0.0, radius = 2000.0, impostor_distance = 100.0, target = target}
	var scatter = Garden.scatter(terrain, settings, child)
	terrain.get_sculpt_layer().clear()
	scatter.add_instance(child, Transform3D(Basis(Vector3.UP, 1.0)))
	return scatter


func test_an_impostor_has_the_area_and_the_colour_of_its_meshes():
	var sun = lit()
	var target = viewer()
	eye.fov = 14.0
	for child in [Garden.fir(), Garden.tree({variants = 1})]:
		var scatter = lone(child, target)
		var seen = []
		for distance in [90.0, 125.0]:
			target.position.z = distance
			await shot(scatter)
			for index in 6:
				sun.rotation_degrees = SUNS[index % 2]
				look_from([3.0, 35.0, 80.0][index >> 1], 100.0, Vector3.UP * 9.0)
				var image = await picture()
				var pixels = Garden.covered(image)
				seen.append([pixels.size(), mean_color(image, pixels)])
				keep_picture(image, "impostor_%s_%d_%d" % [child.get_class(), index, distance])
		var triangles = Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME
		check_eq(get_viewport().get_render_info(0, triangles), 2, "it is a card by now")
		for index in 6:
			var what = "%s, view %d" % [child.get_class(), index]
			check(seen[index][0] > 200, what + ": it shows")
			check_near(float(seen[index + 6][0]) / seen[index][0], 1.0, 0.15, what + ": area")
			check_near(Stage.gap(seen[index + 6][1], seen[index][1]), 0.0, 0.05, what + ": colour")
		scatter.free()


func test_a_copy_and_its_shadow_change_form_without_a_jump():
	var sun = lit()
	sun.shadow_enabled = true
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	add_child(Garden.painted(Garden.box(Vector3(60, 0.01, 60)), Color.WHITE, Vector3.ZERO, true))
	var target = viewer()
	var scatter = lone(Garden.fir(), target)
	eye.fov = 30.0
	look_from(50.0, 30.0, Vector3(-2, 3, -3))
	var images = []
	for distance in [20.0, 30.0, 60.0, 100.0, 200.0, 400.0]:
		target.position.z = distance
		images.append(await shot(scatter))
		keep_picture(images[-1], "impostor_shadow_%d" % distance)
	var shadow = Stage.changed_pixels(images[4], images[5], 0.15)
	check(shadow > 500, "an impostor has a shadow of %d pixels, up to its distance" % shadow)
	for index in 4:
		var changed = Stage.changed_pixels(images[index], images[index + 1], 0.15)
		check(changed < 0.3 * shadow, "%d pixels change after %d" % [changed, index])


## A scatter on ground that shows.
func forest(child, density):
	terrain.layers = 1
	terrain.view_distance = 4000.0
	terrain.add_ground_layer(Garden.configure(GroundLayer.new(), {albedo_color = Color.TAN}))
	var settings = {density = density, radius = 900.0, far_density = 1.0, full_density_range = 0.5}
	return Garden.scatter(terrain, settings, child)


func view_color(scatter, title):
	if scatter:
		await shot(scatter)
	var image = await shot(terrain)
	keep_picture(image, "canopy_" + title)
	var pixel = func(index): return Vector2(10 + index % 100 * 3, 15 + index / 100 * 5)
	return mean_color(image, range(3000).map(pixel))


func test_a_forest_goes_on_beyond_its_radius_in_the_same_colour():
	var sun = lit()
	var scatter = forest(Garden.tree({variants = 1}), 0.025)
	eye.fov = 12.0
	var colors = []
	for radius in [900.0, 200.0]:
		scatter.radius = radius
		for index in 4:
			sun.rotation_degrees = SUNS[index % 2]
			look_from([20.0, 70.0][index >> 1], 380.0, Vector3.ZERO)
			colors.append(await view_color(scatter, "%d_%d" % [index, radius]))
	for index in 4:
		check_near(Stage.gap(colors[index], colors[index + 4]), 0.0, 0.05, "view %d" % index)
	scatter.remove_instances(Garden.ids(scatter, Rect2(-120, -120, 240, 240)))
	var cleared = await view_color(scatter, "cleared")
	scatter.free()
	var bare = await view_color(null, "bare")
	check(Stage.gap(colors[-1], bare) > 0.1, "the forest hides the ground")
	check_near(Stage.gap(cleared, bare), 0.0, 0.02, "a clearing shows from afar")


func test_what_is_buried_is_no_part_of_the_canopy():
	lit()
	var post = Garden.painted(Garden.box(Vector3(3, 30, 3)), Color.DARK_BLUE, Vector3.ZERO, true)
	var scatter = forest(post, 0.004)
	eye.fov = 12.0
	look_from(20.0, 380.0, Vector3.ZERO)
	for offset in [0.0, -9.0]:
		scatter.height_offset = offset
		var colors = []
		for radius in [900.0, 200.0]:
			scatter.radius = radius
			colors.append(await view_color(scatter, "buried_%d_%d" % [offset, radius]))
		check_near(Stage.gap(colors[0], colors[1]), 0.0, 0.05, "sunk by %d m" % offset)


func test_no_ring_shows_from_two_kilometres_up():
	lit()
	var scatter = forest(Garden.tree({variants = 1}), 0.025)
	eye.fov = 60.0
	eye.look_at_from_position(Vector3.UP * 2000.0, Vector3.ZERO, Vector3.FORWARD)
	var seen = []
	# A viewer on the ground has copies drawn around it, amid the canopy.
	for target in [eye, viewer()]:
		scatter.target = target
		await shot(scatter)
		var image = await shot(terrain)
		keep_picture(image, "forest_from_above_%d" % target.position.y)
		for reach in range(10, 1100, 100):
			var place = func(it): return Vector3(reach + it % 9 * 10, 0, 0).rotated(Vector3.UP, it)
			seen.append(mean_color(image, range(900).map(place).map(eye.unproject_position)))
	check(Stage.gap(seen[-1], Color.TAN) > 0.2, "there is a forest")
	for ring in 11:
		check_near(Stage.gap(seen[ring], seen[ring + 11]), 0.0, 0.05, "copies in ring %d" % ring)
	# Less ground shows at a slant, so only neighbours are alike. The middle is too small for a mean.
	for ring in range(1, 10):
		check_near(Stage.gap(seen[ring], seen[ring + 1]), 0.0, 0.05, "a step after ring %d" % ring)
