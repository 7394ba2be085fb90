extends "res://tests/support/test_case.gd"
## Every thread sees textures that have changed in place. The headless renderer keeps no update.

const RUNS = ["gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Patchwork = preload("patchwork.gd")
const Stage = preload("res://tests/support/stage.gd")


func mapped():
	var terrain = Stage.terrain(self, Fields.flat())
	terrain.ground_layers = Patchwork.layers(3)
	terrain.map_area = Rect2(-10, -10, 20, 20)
	return terrain


func test_a_thread_sees_a_splat_map_as_it_has_just_been_changed():
	var terrain = mapped()
	var layer = func():
		var found = start_thread(terrain.get_ground_layer.bind(Vector3.ZERO)).wait_to_finish()
		return terrain.ground_layers.find(found)
	terrain.splat_map = Stage.plain_texture(Color.GREEN)
	check_eq(layer.call(), 1, "new")
	terrain.splat_map.update(Stage.filled(Color.BLUE))
	check_eq(layer.call(), 2, "updated")
	var ramp = GradientTexture2D.new()
	terrain.splat_map = ramp
	ramp.gradient = Gradient.new()
	ramp.gradient.colors = [Color.GREEN, Color.GREEN]
	check_eq(layer.call(), 1, "a gradient, whose texture gives no signal")


func test_a_threaded_bake_has_the_latest_colour_map():
	var terrain = mapped()
	var bake = terrain.bake_color_image.bind(Vector2.ZERO, Vector2i.ONE, 1.0)
	terrain.color_map = Stage.plain_texture(Color.RED)
	expect_error("only the main thread can read its pixels")
	start_thread(bake).wait_to_finish()
	for color in [Color.RED, Color.BLUE]:
		if color == Color.BLUE:
			terrain.color_map.update(Stage.filled(color))
		var thread = start_thread(bake)
		await until(func(): return not thread.is_alive())
		check_eq(thread.wait_to_finish().get_pixel(0, 0), color)


func test_a_colour_bake_follows_the_gradient_of_a_layer_s_texture():
	var terrain = Stage.terrain(self, Fields.flat())
	var layer = GroundLayer.new()
	layer.albedo_texture = GradientTexture2D.new()
	layer.albedo_texture.gradient = Gradient.new()
	terrain.add_ground_layer(layer)
	for color in [Color.RED, Color.BLUE]:
		layer.albedo_texture.gradient.colors = [color, color]
		check_eq(terrain.bake_color_image(Vector2.ZERO, Vector2i.ONE, 1.0).get_pixel(0, 0), color)


func test_queries_plants_and_bakes_follow_a_viewport_that_is_redrawn():
	var canvas = SubViewport.new()
	canvas.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var paint = ColorRect.new()
	paint.size = canvas.size
	canvas.add_child(paint)
	add_child(canvas)
	var terrain = mapped()
	terrain.splat_map = canvas.get_texture()
	terrain.color_map = canvas.get_texture()
	var scatter = TerrainScatter.new()
	scatter.ground_layer = 2
	terrain.add_child(scatter)
	var has_plants = func(): return not scatter.get_transforms(Rect2(-5, -5, 10, 10)).is_empty()
	paint.color = Color.BLUE
	await until(has_plants, "plants on blue", 10.0)
	paint.color = Color.GREEN
	await until(func(): return not has_plants.call(), "none on green", 10.0)
	scatter.free()
	var ask = terrain.get_ground_layer.bind(Vector3.ZERO)
	paint.color = Color.RED
	await until(func(): return ask.call() == terrain.ground_layers[0], "a query", 10.0)
	paint.color = Color.BLUE
	var on_thread = func(): return start_thread(ask).wait_to_finish() == terrain.ground_layers[2]
	await until(on_thread, "a query on a thread", 10.0)
	var bake = terrain.bake_color_image.bind(Vector2.ZERO, Vector2i.ONE, 1.0)
	for color in [Color.BLUE, Color.RED]:
		paint.color = color
		await until(func(): return bake.call().get_pixel(0, 0) == color, "a bake", 10.0)
