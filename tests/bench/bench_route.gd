extends "res://tests/support/bench_case.gd"
## Routes of 5 km between seeded places in the alpine world, each on ground that was never sampled.

const Scene = preload("support/scene.gd")

const RUNS = ["headless"]
const ALPINE = "res://addons/wandering_terrain/worlds/alpine.tscn"


func bench_route():
	var world = load(ALPINE).instantiate()
	var field = world.get_node("Terrain").height_field
	world.free()
	var random = RandomNumberGenerator.new()
	random.seed = 1
	var probe = add_terrain(field)
	var water = TerrainWater.new()
	probe.add_child(water)
	await until(func(): return probe.is_settled() and water.is_settled(), "the probe settles")
	var times = []
	var lengths = []
	while times.size() < 6 * Scene.setting("BENCH_ROUNDS", 5):
		var from = Vector3(random.randf_range(-1, 1), 0, random.randf_range(-1, 1)) * 10000.0
		var to = from + Vector3.RIGHT.rotated(Vector3.UP, random.randf() * TAU) * 5000.0
		if water.get_depth(from) > 0.0 or water.get_depth(to) > 0.0:
			continue
		var terrain = add_terrain(field.duplicate_deep(Resource.DEEP_DUPLICATE_ALL))
		var road = TerrainPath.new()
		road.max_grade = 0.1
		terrain.add_child(road)
		times.append(time_call(road.route.bind(from, to)))
		if road.curve:
			lengths.append(road.curve.get_baked_length() / 1000.0)
		terrain.free()
	var title = "5 km route on cold eroded ground, "
	report(title + "median", median(times), "ms", "< 1000")
	report(title + "worst", times.max(), "ms", "< 1000")
	report(title + "share that is found", 100.0 * lengths.size() / times.size(), "%", "> 80")
	report(title + "median length", median(lengths), "km")


func add_terrain(field):
	var terrain = ClipmapTerrain.new()
	terrain.height_field = field
	terrain.view_distance = 100.0
	add_child(terrain)
	return terrain
