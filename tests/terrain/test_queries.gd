extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")


func test_queries_are_global_and_agree_with_one_another():
	var terrain = Stage.terrain(self, Fields.hills(2.0))
	terrain.position = Vector3(300, -20, -70)
	var random = RandomNumberGenerator.new()
	random.seed = 1
	var points = PackedVector3Array()
	for i in 300:
		points.append(Vector3(random.randf_range(-900, 900), 5, random.randf_range(-900, 900)))
	var heights = terrain.get_heights(points)
	for i in points.size():
		var at = points[i]
		check_eq(heights[i], terrain.get_height(at), "batch")
		var own = terrain.height_field.get_height(Vector2(at.x - 300, at.z + 70))
		check_near(heights[i], own - 20.0, 1e-3, "field")
		var hit = terrain.intersect_ray(at + Vector3.UP * 1e4, at + Vector3.DOWN * 1e4)
		check_near(hit.position, Vector3(at.x, heights[i], at.z), 1e-3, "ray")
		check_near(hit.normal, terrain.get_normal(at), 1e-4, "normal")


func test_normal_of_a_slope():
	var terrain = Stage.terrain(self, Fields.slope(30.0))
	check_near(terrain.get_normal(Vector3(3.3, 0, 8.1)), Vector3(-0.5, sqrt(0.75), 0), 1e-4)


func test_misses_and_nonsense():
	var terrain = Stage.terrain(self, Fields.flat())
	check_eq(terrain.intersect_ray(Vector3(0, 5, 0), Vector3(1e9, 5, 0)), {}, "above")
	check_eq(terrain.intersect_ray(Vector3(0, 5, 0), Vector3(0, 1, 0)), {}, "short")
	check_eq(terrain.intersect_ray(Vector3(NAN, 5, 0), Vector3.ZERO), {}, "NaN")
	check(is_nan(terrain.get_height(Vector3(INF, 0, 0))), "infinitely far")
	check_eq(terrain.get_heights(PackedVector3Array()).size(), 0)
	expect_warning("the limit")
	check_eq(terrain.intersect_ray(Vector3(0, 0.5, 0), Vector3(1e9, 0.5, 0)), {}, "endless")


func test_a_bare_terrain_has_hills_also_outside_the_tree():
	var terrain = ClipmapTerrain.new()
	var heights = range(20).map(func(i): return terrain.get_height(Vector3(i * 200, 0, 0)))
	check(heights.max() - heights.min() > 30.0, "relief")
	terrain.free()


func test_a_kept_reference_to_the_layers_is_followed_by_the_next_frame():
	var terrain = Stage.terrain(self, Fields.flat(1.0))
	var layers = terrain.height_field.layers
	await frames(2)
	layers[0] = Fields.map_layer([[5]])
	layers.append(layers[0])
	terrain.get_height(Vector3.ZERO)
	layers.pop_back()
	await frames(2)
	check_eq(terrain.get_height(Vector3.ZERO), 5.0)


func test_a_query_sees_a_change_in_the_same_frame():
	var layer = Fields.noise_layer(10.0)
	var terrain = Stage.terrain(self, Fields.of([layer]))
	var at = Vector3(130, 0, 77)
	var expected = func(): return layer.noise.get_noise_2d(130, 77) * layer.amplitude
	check_near(terrain.get_height(at), expected.call(), 1e-3)
	layer.amplitude = 50.0
	check_near(terrain.get_height(at), expected.call(), 1e-3, "the layer")
	layer.noise.seed = 9
	check_near(terrain.get_height(at), expected.call(), 1e-3, "its noise")
	terrain.height_field.layers.append(Fields.map_layer([[7]]))
	check_near(terrain.get_height(at), expected.call() + 7.0, 1e-3, "the list")
	terrain.position.y = 3.0
	check_near(terrain.get_height(at), expected.call() + 10.0, 1e-3, "the node")


func test_queries_keep_terrains_apart_and_follow_a_swapped_field():
	var fields = [Fields.flat(1.0), Fields.flat(2.0)]
	var terrains = fields.map(func(field): return Stage.terrain(self, field))
	var heights = func(): return terrains.map(func(it): return it.get_height(Vector3.ZERO))
	check_eq(heights.call(), [1.0, 2.0])
	terrains[0].height_field = fields[1]
	terrains[1].height_field = fields[0]
	check_eq(heights.call(), [2.0, 1.0], "swapped")
	remove_child(terrains[0])
	terrains[0].position.y = 5.0
	check_eq(heights.call(), [7.0, 1.0], "outside the tree")
	add_child(terrains[0])
	check_eq(heights.call(), [7.0, 1.0], "back in it")
