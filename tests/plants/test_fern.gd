extends "res://tests/support/test_case.gd"

const RUNS = ["forward_plus", "mobile", "gl_compatibility"]
const Garden = preload("garden.gd")
const Stage = preload("res://tests/support/stage.gd")
const PLAIN = {
	leaf_shape = ProceduralFern.LEAF_BLADE,
	variation = 0.0,
	pitch_spread = 0.0,
	base_radius = 0.0,
	segments = 16,
}


func plant(settings = {}):
	var fern = Garden.fern(settings)
	add_child(fern)
	return fern


func view_from(place, size):
	var eye = Stage.camera(self)
	eye.projection = Camera3D.PROJECTION_ORTHOGONAL
	eye.size = size
	eye.far = 50.0
	eye.look_at_from_position(place, Vector3.ZERO, Vector3.FORWARD)
	return eye


func shot():
	await frames(2)
	return await picture()


func test_a_hundred_leaves_are_one_draw_call():
	view_from(Vector3.UP * 5, 2.5)
	plant({leaf_count = 100})
	check(Garden.covered(await shot()).size() > 3000, "it is drawn")
	check_eq(Garden.draw_calls(get_viewport()), 1, "draw calls")


func test_opposite_leaves_have_no_pixel_between_them():
	var eye = view_from(Vector3.UP * 5, 2.5)
	plant(PLAIN.merged({leaf_count = 2, base_radius = 0.4, pitch = 50.0}, true))
	var middle = eye.unproject_position(Vector3.ZERO).x
	var gap = eye.unproject_position(Vector3.RIGHT * 0.39).x - middle
	var pixels = Garden.covered(await shot())
	check(pixels.filter(func(at): return at.x < middle).size() > 500, "one leaf")
	check(pixels.filter(func(at): return at.x > middle).size() > 500, "the other")
	check_eq(pixels.filter(func(at): return absf(at.x - middle) < gap).size(), 0, "between")


func test_tips_are_where_pitch_and_bend_put_them():
	var eye = view_from(Vector3.UP * 5, 2.4)
	var fern = plant(PLAIN.merged({leaf_count = 1, leaf_width = 0.1}))
	for pose in [[20.0, 0.0], [10.0, 0.9], [60.0, 0.4], [80.0, -0.5], [70.0, 1.0]]:
		fern.pitch = pose[0]
		fern.bend_strength = pose[1]
		var angle = deg_to_rad(pose[0]) + pose[1]
		var tip = Vector3(sin(angle), cos(angle), 0.0)
		# Seen square on to the tip's direction, the tip is the farthest point from the base.
		eye.look_at_from_position(Vector3(-tip.y, tip.x, 1.5) * 3.0, Vector3.ZERO, tip)
		var pixels = Garden.covered(await shot())
		var top = pixels.filter(func(at): return at.y < pixels[0].y + 1.5)
		var found = top.reduce(func(sum, at): return sum + at) / top.size()
		check_near(found, eye.unproject_position(tip), 2.5, "pitch and bend %s" % [pose])


func test_wind_moves_plants_and_shadows_out_of_step_and_calm_does_not():
	view_from(Vector3.UP * 8, 2.5)
	Stage.sun(self, Vector3(-80, 0, 0)).shadow_enabled = true
	var ground = Garden.box(Vector3(9, 0.01, 9))
	add_child(ground)
	var ferns = [plant(), plant()]
	# Exactly 160 pixels apart, and square to the wind so that gusts reach both together.
	for side in 2:
		ferns[side].position.x = (side - 0.5) * 2.5 * 160.0 / 180.0
		ferns[side].wind_direction = Vector2.DOWN
	for casting in ["ON", "SHADOWS_ONLY"]:
		for strength in [1.0, 0.0]:
			for fern in ferns:
				fern.wind_strength = strength
				fern.wind_speed = 5.0
				fern.cast_shadow = 1 if casting == "ON" else 3
			var before = await shot()
			await frames(4)
			var after = await picture()
			if strength == 0.0:
				check(before.get_data() == after.get_data(), "still in calm, " + casting)
			else:
				check(Stage.changed_pixels(before, after) > 100, "moves in wind, " + casting)
			if casting == "ON":
				var halves = [0, 160].map(func(x): return after.get_region(Rect2i(x, 0, 160, 180)))
				var apart = Stage.changed_pixels(halves[0], halves[1], 0.25)
				check(apart > 400 if strength else apart < 200, "%d px at %s" % [apart, strength])


func test_bounds_hold_the_strongest_wind():
	var eye = view_from(Vector3.UP * 5, 3.0)
	var fern = plant({wind_strength = 3.0, flexibility = 3.0})
	# The renderer culls by this box. `get_aabb` is that of the calm plant.
	var bounds = RenderingServer.mesh_get_custom_aabb(fern.get_base())
	var reach = eye.unproject_position(Vector3.RIGHT * bounds.end.x).x - 160.0
	check(reach < 90.0, "the box ends inside the picture")
	var pixels = Garden.covered(await shot())
	check(pixels.size() > 100, "it is drawn")
	check(pixels.all(func(at): return at.distance_to(Vector2(160, 90)) <= reach), "inside")


func test_fronds_do_not_thin_away_with_distance():
	var eye = view_from(Vector3.UP * 5, 2.0)
	plant({leaf_count = 6, pitch = 60.0})
	var near = Garden.covered(await shot()).size()
	eye.size = 16.0
	var far = Garden.covered(await shot()).size() * 64.0
	check(far > 0.9 * near and far < 2.2 * near, "%d pixels near, as %d from afar" % [near, far])


func test_leaves_give_way_to_a_pusher_and_come_back():
	view_from(Vector3.UP * 5, 3.0)
	var pusher = Node3D.new()
	add_child(pusher)
	pusher.position.x = 9.0
	plant({pushers = [pusher]})
	var right = func(image): return Garden.covered(image).filter(func(at): return at.x > 185).size()
	var free = await shot()
	pusher.position.x = 0.6
	check(right.call(await shot()) < 0.6 * right.call(free), "that side has emptied")
	pusher.free()
	check_eq(Stage.changed_pixels(free, await shot()), 0, "as before")


func test_properties_show_at_once():
	view_from(Vector3(0, 3, 2), 2.0)
	Stage.sun(self)
	var fern = plant()
	var red = Image.create_empty(4, 4, false, Image.FORMAT_RGB8)
	red.fill(Color.RED)
	var changes = {
		seed = 5,
		segments = 2,
		leaf_width = 0.2,
		tip_color = Color.YELLOW,
		preset = ProceduralFern.PRESET_AGAVE,
		leaf_texture = ImageTexture.create_from_image(red),
	}
	var before = await shot()
	for property in changes:
		fern.set(property, changes[property])
		var after = await shot()
		check(Stage.changed_pixels(before, after) > 200, property)
		before = after


func test_a_shared_material_is_named_and_outlives_its_first_fern():
	view_from(Vector3.UP * 5, 2.5)
	var material = ShaderMaterial.new()
	material.shader = load(Stage.SHADERS + "fern.gdshader")
	var first = plant({leaf_count = 3, material_override = material})
	var alone = await shot()
	expect_warning("its material is in use by another fern")
	plant({leaf_count = 3, material_override = material})
	await frames(1)
	first.free()
	check(Garden.covered(alone).size() > 100, "it is drawn")
	check_eq(Stage.changed_pixels(await shot(), alone), 0, "changed pixels")
