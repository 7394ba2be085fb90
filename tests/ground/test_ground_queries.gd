extends "res://tests/support/test_case.gd"
## What covers the ground, as scripts, plants and minimaps learn it with nothing drawn.

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Patchwork = preload("patchwork.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")

var random = RandomNumberGenerator.new()


func pixel_at(terrain, at):
	return terrain.bake_color_image(Vector2(at.x, at.z), Vector2i.ONE, 1.0).get_pixel(0, 0)


func test_weights_sum_to_one_and_the_greatest_is_the_layer():
	var terrain = Patchwork.terrain(self)
	random.seed = 1
	var mixed = 0
	for i in 500:
		var at = Patchwork.anywhere(random)
		var weights = terrain.get_ground_weights(at)
		check_near(weights.values().reduce(func(a, b): return a + b), 1.0, 1e-4, "sum")
		check(weights.values().min() > 0.0, "only layers that show")
		check_eq(weights[terrain.get_ground_layer(at)], weights.values().max(), "strongest")
		mixed += int(weights.size() > 1)
	check(mixed > 20, "%d points on borders" % mixed)


func test_built_in_layers_paint_and_roads_are_named_at_once_in_global_space():
	var terrain = Stage.terrain(self, Fields.flat())
	terrain.position = Vector3(1000, 50, -300)
	var name_at = func(x): return terrain.get_ground_layer(Vector3(x, 0, -300)).resource_name
	check_eq(name_at.call(1000), "Grass")
	terrain.paint(Vector3(1020, 0, -300), 6.0, 3)
	Shapers.path(terrain, [Vector3(-20, 0, -30), Vector3(-20, 0, 30)]).ground_layer = 4
	terrain.raise(Vector3(1060, 0, -300), 10.0, 20.0)
	check_eq([1020, 980, 1055].map(name_at), ["Snow", "Dirt", "Rock"])
	var dirt = terrain.get_ground_layer(Vector3(980, 0, -300))
	check_eq(dirt.built_in, GroundLayer.BUILT_IN_DIRT)
	check_eq(terrain.get_ground_weights(Vector3(980, 0, -290)), {dirt: 1.0}, "the same resource")


func test_there_is_no_layer_in_a_hole_or_out_of_reach():
	var terrain = Stage.terrain(self, Fields.flat())
	terrain.set_hole(Vector3.ZERO, 3.0)
	for at in [Vector3.ZERO, Vector3(NAN, 0, 0), Vector3(0, 0, INF), Vector3(1e12, 0, 0)]:
		check_eq(terrain.get_ground_layer(at), null, str(at))
		check_eq(terrain.get_ground_weights(at), {}, str(at))


func test_an_empty_entry_of_the_list_is_no_layer():
	expect_warning("ground_layers[0] is not a GroundLayer")
	var terrain = Stage.terrain(self, Fields.flat())
	terrain.ground_layers = [null, Patchwork.layers(1)[0]]
	terrain.is_settled()
	check_eq(terrain.get_ground_layer(Vector3.ZERO), null)
	check_eq(terrain.get_ground_weights(Vector3.ZERO), {})


func test_threads_get_the_answers_of_the_main_one_while_it_edits():
	var terrain = Patchwork.terrain(self)
	random.seed = 2
	var places = range(200).map(func(_i): return Patchwork.anywhere(random))
	var ask = func():
		return [
			places.map(terrain.get_ground_layer),
			places.map(terrain.get_ground_weights),
			terrain.bake_color_image(Patchwork.AREA.position, Vector2i(38, 21), 4.0).get_data()
		]
	var expected = ask.call()
	var threads = [Thread.new(), Thread.new(), Thread.new()]
	for thread in threads:
		thread.start(ask)
	while threads.any(func(it): return it.is_alive()):
		terrain.paint(Vector3(500, 0, 0), 5.0, random.randi() % 32)
		await frames(1)
	for thread in threads:
		check(thread.wait_to_finish() == expected, "the same answers")


func check_plants(terrain, scatter, what):
	var layer = terrain.ground_layers[scatter.ground_layer]
	var places = scatter.get_transforms(Patchwork.AREA).map(func(it): return it.origin)
	var strays = places.filter(func(at): return not terrain.get_ground_weights(at).has(layer))
	check_eq(strays, [], what + ": plants on other layers")
	var share = 0.0
	for i in 2000:
		share += terrain.get_ground_weights(Patchwork.anywhere(random)).get(layer, 0.0) / 2000.0
	var full = scatter.density * Patchwork.AREA.get_area()
	check_near(places.size() / full, share, 0.03, what + ": the share that is planted")
	return places


func test_plants_agree_in_the_very_frame_of_a_change():
	var terrain = Patchwork.terrain(self)
	var scatter = TerrainScatter.new()
	scatter.density = 0.2
	scatter.ground_layer = Patchwork.SHOWN.chained_mask
	terrain.add_child(scatter)
	var layer = terrain.ground_layers[scatter.ground_layer]
	var lay_road = func():
		var road = Shapers.path(terrain, [Vector3(-70, 0, -40), Vector3(70, 0, 0)])
		road.ground_layer = scatter.ground_layer
		road.clear_plants = false
	var changes = {
		"a mask": layer.mask.set.bind("min_value", -20.0),
		"a chained mask": layer.mask.mask.set.bind("invert", true),
		"a rule": layer.set.bind("max_slope", 10.0),
		"paint": terrain.paint.bind(Vector3.ZERO, 30.0, scatter.ground_layer),
		"a road": lay_road,
		"the maps' area": terrain.set.bind("map_area", Patchwork.AREA),
		"a new splat map": terrain.set.bind("splat_map", Stage.plain_texture(Color.RED)),
		"a splat channel": layer.set.bind("splat_channel", GroundLayer.SPLAT_RED),
	}
	random.seed = 3
	var before = check_plants(terrain, scatter, "at first")
	for what in changes:
		await frames(1)
		changes[what].call()
		var after = check_plants(terrain, scatter, what)
		check(after != before, what + " changes the plants")
		before = after


func test_a_colour_bake_shows_the_layers_that_queries_name():
	var terrain = Patchwork.terrain(self)
	terrain.position = Vector3(5000, 0, 0)
	var origin = Patchwork.AREA.position + Vector2(5000, 0)
	var image = terrain.bake_color_image(origin, Vector2i(304, 168), 0.5)
	keep_picture(image, "baked_patchwork")
	check_eq(image.get_format(), Image.FORMAT_RGBA8)
	var seen = {}
	for y in range(0, 168, 4):
		for x in range(0, 304, 4):
			var at = Vector3(origin.x + x * 0.5, 0, origin.y + y * 0.5)
			var layer = terrain.get_ground_layer(at)
			if terrain.get_ground_weights(at).size() == 1:
				seen[layer] = true
				check(Stage.gap(image.get_pixel(x, y), layer.albedo_color) < 0.01, str(at))
	check_eq(seen.size(), Patchwork.SHOWN.size(), "layers")


func test_a_colour_bake_has_textures_the_colour_map_and_holes():
	var terrain = Stage.terrain(self, Fields.flat())
	var grass = pixel_at(terrain, Vector3.ZERO)
	check(grass.g > grass.r and grass.r > grass.b, "built-in grass is %s" % grass)
	var layer = GroundLayer.new()
	layer.albedo_texture = Stage.plain_texture(Color(0.8, 0.4, 0.2))
	layer.albedo_color = Color(1, 1, 0)
	terrain.add_ground_layer(layer)
	terrain.map_area = Rect2(10, -5, 10, 10)
	terrain.color_map = Stage.plain_texture(Color.BLUE)
	terrain.set_hole(Vector3(-20, 0, 0), 3.0)
	check(Stage.gap(pixel_at(terrain, Vector3.ZERO), Color(0.8, 0.4, 0)) < 0.01, "the texture")
	check_eq(pixel_at(terrain, Vector3(15, 0, 0)), Color.BLUE, "the colour map")
	check_eq(pixel_at(terrain, Vector3(-20, 0, 0)).a, 0.0, "a hole")
	terrain.color_map_strength = 0.0
	check_eq(pixel_at(terrain, Vector3(15, 0, 0)), pixel_at(terrain, Vector3.ZERO), "no strength")


func test_a_colour_bake_refuses_what_a_height_bake_does():
	var terrain = Stage.terrain(self, Fields.flat())
	var cases = {
		"size is": [Vector2.ZERO, Vector2i(16_385, 1), 1.0],
		"origin": [Vector2(NAN, 0), Vector2i.ONE, 1.0],
		"step is": [Vector2.ZERO, Vector2i.ONE, 0.0],
	}
	for refusal in cases:
		expect_error("ClipmapTerrain.bake_color_image: " + refusal)
		check_eq(terrain.bake_color_image.callv(cases[refusal]), null, refusal)


func test_a_splat_map_that_an_export_has_stripped_is_named_once_it_is_needed():
	var terrain = Stage.terrain(self)
	terrain.map_area = Patchwork.AREA
	terrain.splat_map = Stage.plain_texture(Color.RED).create_placeholder()
	await frames(3)
	expect_error("Import it as Lossless")
	for turn in 2:
		check(terrain.get_ground_layer(Vector3.ZERO) != null, "the rules still answer")
