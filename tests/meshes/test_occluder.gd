extends "res://tests/support/test_case.gd"

const RUNS = ["gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain
var occluder
var camera


## A ridge 30 m high lies across the view, 64 m ahead.
func set_up():
	var ridge = Fields.map_layer([[0], [30], [0]], 32.0, Vector2(0, -96))
	terrain = Stage.terrain(self, Fields.of([ridge]), 200.0)
	terrain.material_override = Stage.unshaded("ALBEDO = vec3(0.0, world.y / 30.0, 0.2);")
	camera = Stage.camera(terrain)
	camera.position.y = 2.0
	occluder = TerrainOccluder.new()
	occluder.size = Vector2(512, 512)
	terrain.add_child(occluder)
	await until(func(): return terrain.is_settled() and occluder.is_settled(), "it settles")


func _exit_tree():
	get_viewport().use_occlusion_culling = false


func add_box(place, size):
	var box = MeshInstance3D.new()
	box.mesh = BoxMesh.new()
	box.mesh.size = size
	box.position = place
	terrain.add_child(box)


func drawn_objects():
	return get_viewport().get_render_info(
		Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_OBJECTS_IN_FRAME
	)


func test_a_ridge_hides_what_is_behind_it_and_the_picture_stays_the_same():
	get_viewport().use_occlusion_culling = true
	await set_up()
	for i in 40:
		add_box(Vector3(i * 3 - 60, 1, -130), Vector3.ONE * 2)
	add_box(Vector3(0, 40, -130), Vector3(6, 80, 6))
	add_box(Vector3(5, 16, -48), Vector3.ONE * 2)
	occluder.hide()
	await frames(4)
	var plain = await picture()
	var everything = drawn_objects()
	occluder.show()
	await until(func(): return drawn_objects() <= everything - 40, "the boxes are culled", 20.0)
	var culled = await picture()
	keep_picture(culled, "occluder")
	check_eq(Stage.changed_pixels(plain, culled), 0, "changed pixels")
	check(not Stage.is_background(Stage.color_at(culled, camera, Vector3(0, 76, -127))), "tower")

	terrain.position += Vector3(1024, 0, -512)
	check(occluder.is_settled(), "an origin shift needs no new occluder")
	await frames(4)
	await until(func(): return drawn_objects() <= everything - 40, "and after a shift", 20.0)
	camera.position.y = -1.0
	await until(func(): return drawn_objects() > everything - 10, "not from below", 20.0)


func test_drawn_in_place_of_hills_it_covers_most_of_them_and_none_of_the_sky():
	await set_up()
	terrain.height_field = Fields.of([Fields.noise_layer(60.0, 0.004)])
	camera.far = 250.0
	terrain.view_distance = 1000.0
	occluder.size = Vector2(1024, 1024)
	occluder.triangle_size = 8.0
	Stage.stand(camera, terrain, Vector2.ZERO, 2.0)
	for counts in await compare_outlines([0, 120, 240]):
		check_eq(counts[[false, true]], 0, "pixels of sky that it would hide")
		check(counts[[true, true]] > 9 * counts[[true, false]], "it covers 90 %%: %s" % counts)


func test_it_stays_under_the_coarse_ground_that_is_drawn_far_away():
	await set_up()
	terrain.height_field = Fields.of([Fields.noise_layer(60.0, 0.01)])
	terrain.resolution = 48
	terrain.view_distance = 1500.0
	# Only the ground around the occluder is in the picture.
	camera.fov = 10.0
	camera.near = 750.0
	camera.far = 1250.0
	camera.position = Vector3(0, 20, 1000)
	var counts = (await compare_outlines([0]))[0]
	check_eq(counts[[false, true]], 0, "pixels of sky that it would hide")
	check(counts[[true, true]] > 2 * counts[[true, false]], "it covers most: %s" % counts)
	var far_away = summit()
	camera.position.z = 0.0
	await until(func(): return summit() > far_away + 2.0, "it rises as the camera comes near")
	var near_faces = occluder.get_faces()
	camera.position.z = 1000.0
	counts = (await compare_outlines([0], near_faces))[0]
	check(counts[[false, true]] > 0, "unsunk, it would hide sky: %s" % counts)


func summit():
	return Array(occluder.get_faces()).map(func(it): return it.y).max()


## For each heading, the number of pixels by whether they show [the terrain, the occluder].
func compare_outlines(headings, faces = null):
	await frames(2)
	await until(func(): return terrain.is_settled() and occluder.is_settled(), "it settles")
	var arrays = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = faces if faces else occluder.get_faces()
	var shape = MeshInstance3D.new()
	shape.mesh = ArrayMesh.new()
	shape.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	add_child(shape)
	var results = []
	for heading in headings:
		camera.rotation_degrees.y = heading
		var masks = []
		for shown in [terrain, shape]:
			terrain.visible = shown == terrain
			shape.visible = shown == shape
			await frames(2)
			masks.append(await picture())
		var counts = {[true, true]: 0, [true, false]: 0, [false, true]: 0, [false, false]: 0}
		for x in range(0, masks[0].get_width(), 2):
			var is_sky = true
			for y in masks[0].get_height():
				var shows = masks.map(func(it): return not Stage.is_background(it.get_pixel(x, y)))
				is_sky = is_sky and not shows[0]
				# Below the skyline, the background shows only where the near plane cuts a hill open.
				if is_sky or shows[0]:
					counts[shows] += 1
		results.append(counts)
	shape.free()
	terrain.show()
	return results


func test_it_follows_the_node_and_never_outlasts_the_ground():
	await set_up()
	check_eq(occluder.get_faces().size(), 32 * 32 * 6, "corners")
	terrain.height_field.layers[0].height_scale = 0.5
	check(occluder.get_faces().is_empty(), "the old hill goes at once")
	occluder.position.x = 3000.0
	await until(occluder.is_settled, "it settles")
	for corner in occluder.get_faces():
		check_near(terrain.get_height(corner) - corner.y, 0.05, 0.01, "just below the ground")
		check_near(corner.x, 3000.0, 264.0, "around the node")


func test_a_size_over_the_limit_is_named_and_cut():
	await set_up()
	occluder.size = Vector2(1e9, 16)
	expect_warning("size.x is")
	await frames(2)
	await until(occluder.is_settled, "it settles")
	check_eq(occluder.get_faces().size(), 256 * 2 * 6, "corners")


func test_paint_leaves_it_in_place():
	await set_up()
	terrain.paint(Vector3.ZERO, 8.0, 1)
	check_eq(occluder.get_faces().size(), 32 * 32 * 6, "corners")
