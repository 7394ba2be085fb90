extends "res://tests/support/test_case.gd"

const RUNS = ["forward_plus", "mobile", "gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain
var camera


## Lit evenly, so that the picture shows the ground's own colours.
func set_up(field, layers, size = 40.0):
	terrain = Stage.terrain(self, field, 200.0)
	terrain.ground_layers = layers
	terrain.sky_occlusion = 0.0
	camera = Stage.camera(self)
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.set_orthogonal(size, 0.1, 500.0)
	camera.look_at_from_position(Vector3(0, 40, 0), Vector3.ZERO, Vector3.FORWARD)


func layer(settings):
	var made = GroundLayer.new()
	for property in settings:
		made.set(property, settings[property])
	return made


func texture(image):
	return ImageTexture.create_from_image(image)


func settled_picture():
	await until(terrain.is_settled, "the terrain")
	return await picture()


func check_colors(xs, colors, tolerance = 0.06):
	var image = await settled_picture()
	for i in xs.size():
		var shown = Stage.color_at(image, camera, Vector3(xs[i], 0, 0))
		check(
			Stage.gap(shown, colors[i]) < tolerance, "%s at %s, not %s" % [shown, xs[i], colors[i]]
		)


func test_sixteen_layers_are_chosen_by_height_and_change_at_once():
	var colors = range(16).map(func(i): return Color.from_hsv(i * 0.38, 0.7, 0.8))
	var layers = []
	for i in 16:
		layers.append(
			layer({albedo_color = colors[i], min_height = i * 4 - 34, height_blend = 0.5})
		)
	set_up(Fields.slope(45.0), layers)
	await check_colors(range(-32, 32, 4), colors)
	layers[8].albedo_color = Color.WHITE
	check(Stage.color_at(await picture(), camera, Vector3.ZERO).v > 0.95, "in the next frame")


func test_layers_are_chosen_by_slope():
	var steps = Fields.map_layer([[0, 0, 8, 28]], 16.0, Vector2(-24, 0))
	var layers = [
		layer({albedo_color = Color.RED}),
		layer({albedo_color = Color.GREEN, min_slope = 15, max_slope = 40}),
		layer({albedo_color = Color.BLUE, min_slope = 40}),
		layer({albedo_color = Color.WHITE, automatic = false}),
	]
	set_up(Fields.of([steps]), layers)
	await check_colors([-16, 0, 16], [Color.RED, Color.GREEN, Color.BLUE])


func test_a_checker_on_a_cliff_keeps_square_cells():
	var checker = Stage.filled(Color.BLACK, 64)
	checker.fill_rect(Rect2i(0, 0, 32, 32), Color.WHITE)
	checker.fill_rect(Rect2i(32, 32, 32, 32), Color.WHITE)
	set_up(
		null, [layer({albedo_texture = texture(checker), tile_size = 2, break_tiling = false})], 12
	)
	for heading in [0.0, 15.0, 45.0, 120.0]:
		var downhill = Vector2.RIGHT.rotated(deg_to_rad(heading))
		var rise = func(x, z): return -Vector2(x, z).dot(downhill) * tan(deg_to_rad(75.0))
		var rows = [-50, 50].map(func(z): return [rise.call(-50, z), rise.call(50, z)])
		terrain.height_field = Fields.of([Fields.map_layer(rows, 100.0, Vector2(-50, -50))])
		camera.look_at_from_position(terrain.get_normal(Vector3.ZERO) * 10.0, Vector3.ZERO)
		var image = await settled_picture()
		keep_picture(image, "cliff_%d" % heading)
		var metre = image.get_height() / 12.0
		var wide = median_run(range(320).map(func(x): return image.get_pixel(x, 83).r > 0.7))
		var tall = median_run(range(180).map(func(y): return image.get_pixel(153, y).r > 0.7))
		check_near(wide / tall, 1.0, 0.2, "cells facing %s" % heading)
		check_near(wide / metre, 1.0, 0.2, "their size")


func median_run(values):
	var runs = [1.0]
	for i in range(1, values.size()):
		if values[i] == values[i - 1]:
			runs[-1] += 1.0
		else:
			runs.append(1.0)
	runs.sort()
	return runs[runs.size() >> 1]


func test_textures_stay_put_through_snaps_shifts_and_the_end_of_their_period():
	set_up(Fields.hills(), [], 6.0)
	terrain.snap_interval = 1000.0
	terrain.position.x = -2046.0
	Stage.stand(camera, terrain, Vector2.ZERO, 10.0)
	terrain.snap()
	camera.position.x += 6.0
	var before = await settled_picture()
	keep_picture(before, "locked")
	check(Stage.changed_pixels(before, Stage.filled(before.get_pixel(0, 0), 320)) > 5000, "textured")
	terrain.snap()
	check(Stage.changed_pixels(before, await settled_picture()) < 30, "after a snap")
	for node in [terrain, camera]:
		node.position += Vector3(2048, 0, -1024)
	# Single floats move every vertex by up to 0.25 mm at 2 km, which tips pixels on a border.
	var changed = Stage.changed_pixels(before, await picture())
	check(changed < 320 * 180 / 500, "%d pixels after a shift" % changed)


func test_tiling_does_not_show():
	set_up(Fields.flat(), [layer({built_in = GroundLayer.BUILT_IN_ROCK, tile_size = 4})], 18.0)
	var repeats = func(image):
		var one_tile_on = image.get_region(Rect2i(40, 0, 280, 180))
		return Stage.difference(image.get_region(Rect2i(0, 0, 280, 180)), one_tile_on)
	terrain.ground_layers[0].color_variation = 0.0
	var broken = repeats.call(await settled_picture())
	terrain.ground_layers[0].break_tiling = false
	var tiled = repeats.call(await settled_picture())
	check(broken > 0.01 and broken > 5.0 * tiled, "%f against %f" % [broken, tiled])


func test_textures_of_mixed_sizes_and_compression_work_together():
	var compressed = Stage.filled(Color.BLUE, 256)
	compressed.generate_mipmaps()
	compressed.compress(Image.COMPRESS_S3TC)
	var odd = Stage.filled(Color.YELLOW)
	odd.resize(100, 37)
	var images = [Stage.filled(Color.RED, 512), Stage.filled(Color.GREEN, 1024), compressed, odd]
	var layers = []
	for image in images:
		var settings = {min_height = layers.size() * 16 - 32, color_variation = 0}
		layers.append(layer(settings.merged({albedo_texture = texture(image)})))
	check(compressed.is_compressed(), "one is compressed")
	set_up(Fields.slope(45.0), layers)
	await check_colors([-24, -8, 8, 24], [Color.RED, Color.GREEN, Color.BLUE, Color.YELLOW])
	layers[0].albedo_texture.update(Stage.filled(Color.CYAN, 512))
	await check_colors([-24, -8], [Color.CYAN, Color.GREEN])


func test_a_missing_texture_warns_and_leaves_the_colour():
	expect_warning("ground_layers[0].albedo_texture has no pixels")
	expect_warning("ground_layers[1] is not a GroundLayer")
	var settings = {albedo_color = Color.ORANGE, color_variation = 0}
	set_up(Fields.flat(), [layer(settings.merged({albedo_texture = ImageTexture.new()})), null])
	await check_colors([0], [Color.ORANGE])


func test_normal_roughness_and_occlusion_maps_change_the_light():
	var tilted_up = texture(Stage.filled(Color(0.5, 0.8, 0.9)))
	var ground = layer({normal_texture = tilted_up, color_variation = 0})
	set_up(Fields.flat(), [ground])
	var brightness = func(): return (await settled_picture()).get_pixel(160, 90).r
	ground.ao_texture = texture(Stage.filled(Color(0.1, 1, 1)))
	check(await brightness.call() < 0.6, "occlusion dims the ambient light")
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	# From -Z, which is the top of the picture.
	var sun = Stage.sun(self, Vector3(-30, 180, 0))
	var facing = await brightness.call()
	ground.directx_normals = true
	var away = await brightness.call()
	check(facing > 0.8 and away < 0.2, "%f facing the sun, %f away" % [facing, away])
	ground.normal_strength = 0.0
	ground.albedo_color = Color.BLACK
	sun.rotation_degrees.x = -90.0
	camera.set_perspective(30.0, 0.1, 500.0)
	var rough = await brightness.call()
	ground.roughness_texture = texture(Stage.filled(Color(1, 0.3, 1)))
	check(await brightness.call() > rough + 0.3, "smooth ground has a highlight")


func test_the_higher_layer_wins_a_border():
	var ridges = Stage.filled(Color.BLACK, 64)
	ridges.fill_rect(Rect2i(0, 0, 32, 64), Color.WHITE)
	var stones = layer({albedo_color = Color.BLUE, height_texture = texture(ridges)})
	stones.tile_size = 16.0
	stones.break_tiling = false
	stones.color_variation = 0.0
	set_up(Fields.flat(), [layer({albedo_color = Color.RED}), stones])
	terrain.map_area = Rect2(-50, -50, 100, 100)
	terrain.splat_map = texture(Stage.filled(Color(0.5, 0.5, 0)))
	await check_colors([4, 12], [Color.BLUE, Color.RED])


func test_splat_and_colour_maps_lie_over_their_area():
	var splat = Stage.filled(Color.GREEN, 64)
	splat.fill_rect(Rect2i(32, 0, 32, 64), Color.BLUE)
	var layers = [Color.RED, Color.GREEN, Color.BLUE].map(
		func(color): return layer({albedo_color = color, automatic = false})
	)
	set_up(Fields.of([Fields.map_layer([[0, 0], [0, 0]], 40.0, Vector2(-20, -20))]), layers)
	terrain.splat_map = texture(splat)
	await check_colors([-30, -10, 10], [Color.RED, Color.GREEN, Color.BLUE])
	layers[2].splat_channel = GroundLayer.SPLAT_GREEN
	await check_colors([-10, 10], [Color.BLUE, Color.RED])
	terrain.color_map = texture(Stage.filled(Color.YELLOW))
	terrain.map_area = Rect2(0, -20, 20, 40)
	await check_colors([-10, 10], [Color.RED, Color.YELLOW])


func test_built_in_ground_has_sand_grass_rock_and_snow():
	var rows = [[0, 0, 40, 40, 600, 600]]
	set_up(Fields.of([Fields.map_layer(rows, 100.0, Vector2(-250, 0))]), [], 300.0)
	camera.position.y = 700.0
	camera.far = 1000.0
	terrain.view_distance = 400.0
	var image = await settled_picture()
	var colors = [-200, 0, 100, 220].map(
		func(x): return Stage.color_at(image, camera, Vector3(x, 0, 0))
	)
	check(colors[0].r > colors[0].g and colors[0].v > 0.55, "sand: %s" % colors[0])
	check(colors[1].g > colors[1].r and colors[1].s > 0.4, "grass: %s" % colors[1])
	check(colors[2].s < 0.25 and colors[2].v < 0.6, "rock: %s" % colors[2])
	check(colors[3].s < 0.1 and colors[3].v > 0.8, "snow: %s" % colors[3])


func test_the_example_shader_draws_contours():
	set_up(Fields.slope(45.0), [], 8.0)
	terrain.material_override = ShaderMaterial.new()
	terrain.material_override.shader = load(Stage.SHADERS + "terrain_example.gdshader")
	var image = await settled_picture()
	var at = func(x): return Stage.color_at(image, camera, Vector3(x, 0, 0)).get_luminance()
	check(at.call(0.0) > 0.8 and at.call(2.5) < 0.7 and at.call(5.0) > 0.8, "ink on paper")
