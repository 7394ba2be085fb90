extends "res://tests/support/test_case.gd"

const RUNS = ["forward_plus", "mobile", "gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")
const Waters = preload("waters.gd")

var water
var terrain
var camera


func _exit_tree():
	Engine.time_scale = 1.0


## Red ground and blue water, in an even light.
func set_up(field = Waters.field(), view_distance = 1500.0):
	water = Waters.add(self, field, view_distance)
	water.shallow_color = Color.BLUE
	water.deep_color = Color.BLUE
	water.clarity = 0.2
	terrain = water.get_parent()
	terrain.material_override = Stage.unshaded("ALBEDO = vec3(1.0, 0.0, 0.0);")
	camera = Stage.camera(self, Color.GREEN)
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE


func settled_picture(title = ""):
	get_viewport().disable_3d = true
	await until(func(): return terrain.is_settled() and water.is_settled(), "it settles")
	get_viewport().disable_3d = false
	await frames(2)
	var image = await picture()
	if title:
		keep_picture(image, title)
	return image


## Compares each fourth pixel with `get_depth` where its ray meets the ground, away from the shore.
func check_agrees(image, what, margin = 0.5):
	var counts = {wet = 0, dry = 0, wrong = 0}
	for y in range(0, image.get_height(), 4):
		for x in range(0, image.get_width(), 4):
			var ray = camera.project_ray_normal(Vector2(x, y) + Vector2.ONE / 2)
			var hit = terrain.intersect_ray(camera.position, camera.position + ray * 600.0)
			var around = [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]
			var depths = around.map(func(it): return water.get_depth(hit.position + it * margin))
			if depths.min() > 0.1 or depths.max() == 0.0:
				counts["wet" if depths.min() > 0.0 else "dry"] += 1
				counts.wrong += int((image.get_pixel(x, y).b > 0.3) != (depths.min() > 0.0))
	check(counts.wet > 100 and counts.dry > 100 and counts.wrong == 0, "%s: %s" % [what, counts])


func look_down(at, height):
	camera.position = at + Vector3.UP * height
	camera.rotation_degrees = Vector3(-90, 0, 0)


func test_water_is_drawn_where_get_depth_says():
	set_up()
	look_down(Waters.river(water), 25.0)
	check_agrees(await settled_picture("river"), "a river")
	var shore = Waters.lake(water)
	while water.get_depth(shore) > 0.0:
		shore.x += 1.0
	look_down(shore, 90.0)
	check_agrees(await settled_picture("lake"), "a lake", 2.0)
	terrain.height_field = Fields.of([Fields.noise_layer(10.0, 0.02)])
	terrain.height_field.sea_level = -1.0
	look_down(Vector3.ZERO, 40.0)
	check_agrees(await settled_picture("sea"), "the sea")
	terrain.height_field = Fields.flat()
	var path = Shapers.path(terrain, [Vector3(-50, 1, -20), Vector3(50, 0, 20)])
	path.water = true
	look_down(Vector3.ZERO, 20.0)
	check_agrees(await settled_picture("drawn_river"), "a path")
	path.position.z = 7.0
	check_agrees(await settled_picture(), "a path that has moved")


func test_a_snap_or_an_origin_shift_changes_nothing():
	set_up()
	water.clarity = 4.0
	Stage.sun(self)
	terrain.height_field.sea_level = -70.0
	terrain.snap_interval = 3600.0
	var at = Waters.river(water)
	camera.position = at + Vector3(7, 12, 0)
	await settled_picture()
	camera.look_at_from_position(at + Vector3(0, 12, 0), Waters.drift(water, at, 30))
	Engine.time_scale = 0.0
	var before = await settled_picture("before_the_shift")
	terrain.snap()
	check(Stage.changed_pixels(before, await settled_picture()) < 10, "a snap")
	for node in [terrain, camera]:
		node.position -= Vector3(at.x, 3.0, at.z).round()
	await frames(1)
	check(Stage.changed_pixels(before, await picture()) < 60, "the very frame of a shift")
	water.hide()
	check(Stage.changed_pixels(before, await settled_picture()) > 2000, "there was water")


func test_a_far_river_is_an_unbroken_line():
	set_up(Waters.field(), 8000.0)
	var at = Waters.river(water, 0.3)
	var course = [at]
	while course.size() < 100 and water.get_flow(course[-1]):
		course.append(Waters.drift(water, course[-1], 10))
	for offset in [Vector3(0, 1500, 900), Vector3(4000, 2500, 0)]:
		camera.look_at_from_position(at + offset, at)
		camera.fov = 30.0
		var image = await settled_picture("far_river")
		var is_missing = func(place):
			var pixel = Vector2i(camera.unproject_position(place))
			var near = [Vector2i.ZERO, Vector2i.UP, Vector2i.DOWN, Vector2i.LEFT, Vector2i.RIGHT]
			return near.all(func(it): return image.get_pixelv(pixel + it).b < 0.3)
		var shown = course.filter(camera.is_position_in_frustum)
		check(shown.size() > 40, "%d places are in view" % shown.size())
		check_eq(shown.filter(is_missing).size(), 0, "gaps from %s" % offset)


func test_under_water_the_view_is_murky_and_the_sky_shows_overhead():
	set_up(Fields.flat(-6.0))
	terrain.height_field.sea_level = 0.0
	water.clarity = 8.0
	camera.position.y = -1.0
	camera.rotation_degrees.x = -89.0
	var bed = (await settled_picture("under_water")).get_pixel(160, 90)
	check(bed.r > 0.5 and bed.b > 0.3, "the bed shows through the murk: %s" % bed)
	camera.rotation_degrees.x = 0.0
	var far = (await settled_picture()).get_pixel(160, 90)
	check(far.b > 0.8 and far.r < 0.2 and far.g < 0.2, "the distance is lost: %s" % far)
	camera.rotation_degrees.x = 89.0
	var above = await settled_picture("from_below")
	check(above.get_pixel(160, 90).g > 0.6, "the sky overhead")
	# Ripples move the window's edge by a different amount in each frame.
	water.waves = 0.0
	above = await settled_picture()
	check(above.get_pixel(265, 90).g > 0.6, "the sky at 42 degrees")
	check(above.get_pixel(2, 2).g < 0.3, "the surface mirrors beyond 49 degrees")
	camera.position.y = 1.0
	check_eq((await settled_picture()).get_pixel(160, 90), Color.GREEN, "clear air")


func test_ripples_move_and_a_material_of_one_s_own_is_supplied():
	set_up(Fields.flat(-6.0))
	terrain.height_field.sea_level = 0.0
	Stage.sun(self, Vector3(-60, 0, 0))
	look_down(Vector3.ZERO, 5.0)
	var first = await settled_picture()
	await frames(20)
	check(Stage.changed_pixels(first, await picture()) > 200, "the glints move")
	water.material_override = ShaderMaterial.new()
	water.material_override.shader = Shader.new()
	var code = load(Stage.SHADERS + "water.gdshader").code
	code = code.replace("ALBEDO = mix(albedo, vec3(0.8), foam);", "ALBEDO = vec3(0, depth / 6.0, 0);")
	water.material_override.shader.code = code
	var color = (await settled_picture()).get_pixel(5, 175)
	check(color.g > 0.8 and color.b < 0.4, "it knows the depth: %s" % color)
