extends "support/flight_case.gd"
## An eroded field with its water: the start, queries, flight and memory.

const RUNS = ["gl_compatibility", "forward_plus"]

var water: TerrainWater


func bench_eroded_start():
	var other = "filling and importing a Terrain3D" if Products.has_terrain3d() else "filling a map"
	var ours = []
	var theirs = []
	var cold = []
	var prepared = []
	for turn in Scene.setting("BENCH_ROUNDS", 5):
		var began = Time.get_ticks_usec()
		add_eroded([GroundLayer.new()])
		await all_settled()
		ours.append((Time.get_ticks_usec() - began) / 1000.0)
		for place in 3:
			var far = Vector3(1e6 + 111111.0 * turn, 0, 333333.0 * (place + 1))
			cold.append(time_call(terrain.get_height.bind(far)))
			await terrain.prepare(-far, 500.0)
			prepared.append(time_call(terrain.get_height.bind(-far)))
		terrain.free()
		await frames(2)
		theirs.append(time_call(fill_peer))
		get_children().slice(1).map(func(peer): peer.queue_free())
		await frames(2)
	report("eroded 8 km start, median", median(ours), "ms")
	report("eroded 8 km start, %s, median" % other, median(theirs), "ms")
	report("eroded 8 km start / " + other, median(ours) / median(theirs), "x", "<= 1")
	report("cold get_height far away, median", median(cold), "ms")
	report("cold get_height far away, worst", cold.max(), "ms")
	report("cold get_height / eroded start", median(cold) / median(ours), "x", "<= 0.2")
	report("get_height after prepare, worst", prepared.max(), "ms")


func bench_eroded_heights():
	add_eroded()
	await all_settled()
	var plain = Scene.terrain(Scene.endless_field())
	add_child(plain)
	await until(plain.is_settled, "the plain one settles")
	var random = RandomNumberGenerator.new()
	for reach in [30, 900]:
		var points = PackedVector3Array()
		for i in 10000:
			points.append(START + Vector3(random.randf_range(-1, 1), 0, random.randf_range(-1, 1)) * reach)
		var times = [[], []]
		for turn in 15:
			for which in 2:
				times[which].append(time_call(ask_each.bind([terrain, plain][which], points)) / 10.0)
		var title = "warm get_height within %d m, eroded" % reach
		report(title, median(times[0]), "µs")
		report(title + " / plain", median(times[0]) / median(times[1]), "x", "<= 2")


func bench_eroded_flight():
	var stopwatch = Stopwatch.new()
	add_child(stopwatch)
	var empty = median(await stopwatch.time_work(60, func(): pass))
	add_eroded()
	await all_settled()
	var count = Scene.setting("BENCH_ROUNDS", 5) * 600
	var times = await stopwatch.time_work(count, fly.bind(SPEED * STEP))
	var title = "100 m/s eroded, main thread in terrain, water and collision, "
	report(title + "median", median(times) - empty, "ms")
	report(title + "99th percentile", percentile(times, 99) - empty, "ms")
	report(title + "worst", times.max() - empty, "ms")


func bench_eroded_memory():
	if is_nan(await empty_memory()):
		return
	add_ground()
	var plain = (await memory_in_flight(2)).max()
	terrain.free()
	add_eroded()
	var eroded = await memory_in_flight(20)
	report("200 km eroded, most memory above uneroded", eroded.max() - plain, "MB", "< 150")
	var growth = eroded.slice(10).max() - eroded.slice(0, 10).max()
	report("200 km eroded, memory growth in the second half", growth, "MB", "about 0")


func add_eroded(layers = []):
	var field = Scene.endless_field()
	field.add_layer(ErosionLayer.new())
	add_ground(8000.0, layers, field)
	water = TerrainWater.new()
	terrain.add_child(water)


func all_settled():
	await settled()
	await until(water.is_settled, "the water settles")


func ask_each(ground: ClipmapTerrain, points: PackedVector3Array):
	for point in points:
		ground.get_height(point)
