extends "res://tests/support/test_case.gd"
## What the terrain leaves out must not show.

const RUNS = ["forward_plus", "gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain
var camera
var sun


func set_up(field, view_distance = 1200.0):
	terrain = Stage.terrain(self, field, view_distance)
	terrain.add_ground_layer(GroundLayer.new())
	camera = Stage.camera(self)
	sun = Stage.sun(self, Vector3(-30, 90, 0))
	sun.shadow_enabled = true


func settled_picture():
	await until_undrawn(terrain.is_settled, "the terrain")
	return await picture()


func triangles():
	var count = func(type):
		return get_viewport().get_render_info(type, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME)
	return count.call(Viewport.RENDER_INFO_TYPE_VISIBLE) + count.call(Viewport.RENDER_INFO_TYPE_SHADOW)


func add_box(at, size):
	var box = MeshInstance3D.new()
	box.mesh = BoxMesh.new()
	box.mesh.size = size
	box.position = at
	add_child(box)
	return box


func is_lit(image, at, eye = camera):
	return Stage.color_at(image, eye, at).get_luminance() > 0.05


func look_east(field):
	set_up(field)
	# Behind the camera, so that it lights the foot of each slope.
	sun.rotation_degrees = Vector3(-35, -70, 0)
	sun.directional_shadow_max_distance = 250.0
	Stage.stand(camera, terrain, Vector2(-170, 0), 40.0)
	camera.rotation_degrees = Vector3(-20, -80, 0)


func check_alike(one, other):
	var changed = Stage.changed_pixels(one, other, 0.08)
	check(changed < 320 * 180 / 200, "%d pixels differ" % changed)


func test_hills_look_the_same_with_coarse_shadows_and_half_the_triangles():
	look_east(Fields.hills())
	var coarse = await settled_picture()
	var fewer = triangles()
	keep_picture(coarse, "coarse_shadows")
	terrain.coarse_shadows = false
	check_alike(coarse, await settled_picture())
	check(fewer < 0.55 * triangles(), "%d of %d triangles" % [fewer, triangles()])


func test_a_plain_is_thinned_and_the_sunny_foot_of_a_cliff_has_no_shadow():
	var profile = [0, 0, -1, 0, 0, 0, 0, 0, 12, 12, 12, 12, 12, 12, 12, 30]
	look_east(Fields.of([Fields.map_layer([profile], 3.0, Vector2(-90, 0))]))
	var saving = await settled_picture()
	sun.directional_shadow_max_distance = 1.0
	await settled_picture()
	var fewer = triangles()
	terrain.extra_cull_margin = 0.01
	check_alike(saving, await settled_picture())
	check(fewer < 0.7 * triangles(), "%d of %d triangles" % [fewer, triangles()])


func test_a_ridge_shades_a_standard_material_at_every_distance():
	set_up(Fields.of([Fields.map_layer([[0, 40, 0]], 32.0, Vector2(20, 0))]))
	sun.directional_shadow_max_distance = 400.0
	add_box(Vector3(0, 3, 0), Vector3(8, 1, 8))
	for distance in [12.0, 60.0, 250.0]:
		camera.look_at_from_position(Vector3(-0.6, 0.8, 0) * distance, Vector3.ZERO)
		check(not is_lit(await settled_picture(), Vector3(0, 3.5, 0)), "from %d m" % distance)
	terrain.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	check(is_lit(await settled_picture(), Vector3(0, 3.5, 0)), "without the ridge's shadow")


func test_a_narrow_wall_shades_what_stands_behind_it():
	set_up(Fields.of([Fields.map_layer([[0, 0, 6, 6, 0, 0]], 1.0, Vector2(3, 0))]))
	sun.directional_shadow_max_distance = 200.0
	add_box(Vector3.ZERO, Vector3(8, 1, 8))
	for distance in [30.0, 70.0, 130.0]:
		camera.fov = 1200.0 / distance
		camera.look_at_from_position(Vector3(-0.9, 0.4, 0) * distance, Vector3.ZERO)
		check(not is_lit(await settled_picture(), Vector3(1, 0.5, 0)), "from %d m" % distance)


func test_ground_far_from_the_viewer_has_the_shadows_of_another_camera_and_of_a_lamp():
	set_up(Fields.flat())
	var spot = Vector3(0, 0, -700)
	add_box(spot + Vector3(35, 20, 0), Vector3(30, 1, 200))
	camera.look_at_from_position(Vector3(0, 300, 0), spot)
	check(is_lit(await settled_picture(), spot), "beyond the sun's shadow maps")

	var other = SubViewport.new()
	other.size = Vector2i(32, 32)
	other.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(other)
	var eye = camera.duplicate()
	other.add_child(eye)
	eye.look_at_from_position(spot + Vector3(-20, 15, 0), spot)
	check(not is_lit(await picture(other), spot, eye), "for a camera that is there")
	other.free()

	sun.light_energy = 0.0
	# Under Compatibility so high a lamp gives acne to any floor that casts.
	terrain.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	var lamp = SpotLight3D.new()
	lamp.spot_range = 120.0
	lamp.spot_angle = 60.0
	lamp.spot_attenuation = 0.0
	lamp.shadow_enabled = true
	lamp.transform = Transform3D(Basis(Vector3.RIGHT, -PI / 2), spot + Vector3(35, 60, 0))
	add_child(lamp)
	var image = await settled_picture()
	check(not is_lit(image, spot + Vector3(55, 0, 0)), "under the roof")
	check(is_lit(image, spot + Vector3(-10, 0, 0)), "beside it")


func test_a_tunnel_below_a_cliff_stays_dark_but_for_its_skylight():
	set_up(Fields.of([Fields.map_layer([[0, 12]], 2.0, Vector2(1, 0))]), 300.0)
	sun.rotation_degrees = Vector3(-90, 0, 0)
	terrain.set_hole(Vector3(-9, 0, 1), 0.4)
	add_box(Vector3(0, -2.5, 0), Vector3(40, 1, 40))
	# Under the ground, which it sees through.
	camera.look_at_from_position(Vector3(-4, -0.2, 8), Vector3(-4, -2, 0))
	terrain.target = Node3D.new()
	terrain.target.position.z = 50.0
	add_child(terrain.target)
	var image = await settled_picture()
	check(is_lit(image, Vector3(-9, -2, 1)), "below the hole")
	check(not is_lit(image, Vector3(0, -2, 0)), "below the cliff")


func test_a_far_orthographic_camera_thins_no_shadow():
	set_up(Fields.of([Fields.noise_layer(20.0, 0.005)]), 300.0)
	camera.set_orthogonal(60.0, 1.0, 600.0)
	camera.look_at_from_position(Vector3(0, 300, 300), Vector3.ZERO)
	var saving = await settled_picture()
	terrain.extra_cull_margin = 0.01
	check_eq(Stage.changed_pixels(saving, await settled_picture()), 0, "pixels that differ")


func test_a_snap_moves_no_shadow():
	set_up(Fields.of([Fields.noise_layer(12.0, 0.02)]), 300.0)
	# It has no far shadows to hide those of the casters.
	add_box(Vector3.ZERO, Vector3(400, 0.1, 400))
	camera.rotation_degrees = Vector3(-25, 30, 0)
	var pictures = []
	for start in [-2.6, 2.6]:
		for x in [start * 3.0, start, 0.0]:
			camera.position = Vector3(x, 20, 0)
			await until_undrawn(terrain.is_settled, "the terrain")
		pictures.append(await picture())
	var changed = Stage.changed_pixels(pictures[0], pictures[1])
	check(changed <= 10, "%d pixels changed" % changed)


func test_a_terrain_that_was_never_drawn_is_freed_without_an_error():
	RenderingServer.render_loop_enabled = false
	look_east(Fields.hills())
	await until(terrain.is_settled, "the terrain")
	terrain.material_override = Stage.unshaded("")
	await frames(1)
	terrain.material_override = null
	await frames(1)
	terrain.free()
	RenderingServer.render_loop_enabled = true
	check(Stage.is_background((await picture()).get_pixel(160, 170)), "no ground is left")
