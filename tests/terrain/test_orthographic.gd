extends "res://tests/support/test_case.gd"
## Under an orthographic camera, detail follows what is shown.

const RUNS = ["gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")
const DOWN = Vector3(-90, 0, 0)
const SLANTED = Vector3(-30, 45, 0)
const CENTER = Vector3(700, 0, -400)

var terrain
var camera
var scatters = []


func _ready():
	terrain = Stage.terrain(self, Fields.of([Fields.noise_layer(4.0, 0.01)]), 3000.0)
	camera = Stage.camera(self)
	camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	# Compatibility's highlights depend on where the camera stands.
	Stage.sun(self).light_specular = 0.0


func is_settled():
	return terrain.is_settled() and scatters.all(func(it): return it.is_settled())


func shot(size, degrees, back):
	camera.size = size
	camera.rotation_degrees = degrees
	camera.position = CENTER + camera.basis.z * back
	# Software drawing is slow, so only the frame that is looked at is drawn.
	RenderingServer.render_loop_enabled = false
	await frames(2)
	await until(is_settled, "settled")
	await frames(2)
	RenderingServer.render_loop_enabled = true
	return await picture()


func add_red_boxes(settings):
	var box = Garden.box(Vector3.ONE * 1.5)
	box.material_override = StandardMaterial3D.new()
	box.material_override.albedo_color = Color.RED
	box.material_override.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	scatters.append(Garden.scatter(terrain, settings, box))


func count_red(image, area):
	var count = 0
	for y in range(area.position.y, area.end.y):
		for x in range(area.position.x, area.end.x):
			count += int(Stage.gap(image.get_pixel(x, y), Color.RED) < 0.1)
	return count


func test_the_picture_is_the_same_from_any_distance():
	add_red_boxes({density = 0.01})
	scatters.append(Garden.scatter(terrain, {density = 0.2, seed = 1}, Garden.fern()))
	var ends = [CENTER - Vector3(900, 0, 296), CENTER + Vector3(900, 0, 304)]
	Shapers.path(terrain, ends).ground_layer = 4
	var hole = CENTER + Vector3(3, 0, -2)
	hole.y = terrain.get_height(hole)
	terrain.set_hole(hole, 1.5)
	var blend = TerrainBlend.new()
	terrain.add_child(blend)
	blend.add_child(Garden.box(Vector3(2, 9, 2)))
	blend.get_child(0).position = CENTER + Vector3(-4, -3, 0)
	for view in [[10, DOWN, 30], [40, SLANTED, 60], [200, SLANTED, 200], [2000, DOWN, 30]]:
		var near = await shot(view[0], view[1], view[2])
		keep_picture(near, "orthographic_%d" % view[0])
		var changed = Stage.changed_pixels(near, await shot(view[0], view[1], 2000), 0.06)
		check(changed < 100, "%d pixels differ in a view of %d m" % [changed, view[0]])
		if view[0] <= 40:
			check(Stage.is_background(Stage.color_at(near, camera, hole)), "the hole is open")


func test_a_level_view_shows_its_hill_in_full_detail():
	terrain.height_field = Fields.flat(-3.0)
	terrain.raise(CENTER, 25.0, 12.0)
	terrain.raise(CENTER + Vector3(5, 0, 0), 2.0, 3.0)
	var near = await shot(30, Vector3.ZERO, 30)
	keep_picture(near, "orthographic_level")
	check(Garden.covered(near).size() > 3000, "the hill")
	check(Stage.changed_pixels(near, await shot(30, Vector3.ZERO, 2000), 0.06) < 50, "from afar")


func test_holes_stay_open_to_the_edge_of_a_wide_view_and_no_frame_lacks_ground():
	terrain.height_field = Fields.flat()
	var holes = range(10).map(func(index): return CENTER + Vector3(index * 18, 0, 30))
	for hole in holes:
		terrain.set_hole(hole, 3.5)
	await shot(20, DOWN, 100)
	camera.size = 200
	for frame in 6:
		check(Garden.covered(await picture()).size() > 57000, "ground in frame %d" % frame)
	var image = await shot(200, DOWN, 100)
	for hole in holes:
		check(Stage.is_background(Stage.color_at(image, camera, hole)), "the hole at %s" % hole)
	var material = terrain.mesh.surface_get_material(0).get_rid()
	camera.projection = Camera3D.PROJECTION_PERSPECTIVE
	await shot(200, DOWN, 100)
	check_eq(RenderingServer.material_get_param(material, "_resolution"), terrain.resolution)


func test_plants_fill_the_view_evenly_until_they_are_smaller_than_a_pixel():
	add_red_boxes({density = 0.05})
	for size in [40, 200]:
		var image = await shot(size, DOWN, 2000)
		var middle = count_red(image, Rect2i(120, 0, 80, 180))
		var side = count_red(image, Rect2i(0, 0, 80, 180))
		check(middle > 200, "%d plant pixels in a view of %d m" % [middle, size])
		check_near(side / float(middle), 1.0, 0.25, "at the side, in a view of %d m" % size)
	await shot(2000, DOWN, 2000)
	check_eq(scatters[0].get_instance_count(), 0, "copies too small to see")


func test_a_shader_that_passes_the_cameras_own_distance_keeps_its_textures():
	var standard = await shot(20, DOWN, 2000)
	var code = load(Stage.SHADERS + "terrain.gdshader").code
	check("EYE_DISTANCE" in code, "there is something to replace")
	var shader = Shader.new()
	shader.code = code.replace("EYE_DISTANCE", "length(VERTEX)")
	terrain.material_override = ShaderMaterial.new()
	terrain.material_override.shader = shader
	check_eq(Stage.changed_pixels(standard, await shot(20, DOWN, 2000)), 0, "pixels")


func test_a_minimap_beside_a_perspective_camera_keeps_its_textures():
	var alone = await shot(20, DOWN, 2000)
	var map = SubViewport.new()
	map.size = alone.get_size()
	map.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(map)
	camera.reparent(map)
	Stage.camera(self).position = CENTER
	await frames(2)
	check(Stage.changed_pixels(alone, await picture(map), 0.06) < 100, "pixels")
