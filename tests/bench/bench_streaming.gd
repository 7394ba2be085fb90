extends "support/flight_case.gd"
## The start, the main thread's work in fast flight, and memory, of a default terrain.

const Garden = preload("res://tests/plants/garden.gd")

const RUNS = ["gl_compatibility", "forward_plus"]


func bench_start():
	var other = "filling and importing a Terrain3D" if Products.has_terrain3d() else "filling a map"
	var ours = []
	var theirs = []
	var textures = []
	for turn in Scene.setting("BENCH_ROUNDS", 5):
		var began = Time.get_ticks_usec()
		# The peer's time has no textures in it either.
		add_ground(4000.0, [GroundLayer.new()])
		await settled()
		ours.append((Time.get_ticks_usec() - began) / 1000.0)
		terrain.ground_layers = []
		began = Time.get_ticks_usec()
		await settled()
		textures.append((Time.get_ticks_usec() - began) / 1000.0)
		terrain.free()
		await frames(2)
		theirs.append(time_call(fill_peer))
		get_children().slice(1).map(func(peer): peer.queue_free())
		await frames(2)
	report("start, the first in a process", ours[0], "ms")
	report("start, built-in textures afterwards, median", median(textures), "ms")
	report("start, median", median(ours), "ms")
	report("start, %s, median" % other, median(theirs), "ms")
	var target = "<= 0.1" if Products.has_terrain3d() else ""
	report("start, the first / " + other, ours[0] / median(theirs), "x", target)
	report("start, median / " + other, median(ours) / median(theirs), "x", target)


func bench_main_thread_in_flight():
	var stopwatch = Stopwatch.new()
	add_child(stopwatch)
	var empty = median(await stopwatch.time_work(60, func(): pass))
	add_ground()
	await settled()
	var count = Scene.setting("BENCH_ROUNDS", 5) * 120
	var times = await stopwatch.time_work(count, fly.bind(SPEED * STEP))
	report("100 m/s, the stopwatch alone, median", empty, "ms")
	var title = "100 m/s, main thread in terrain and collision, "
	report(title + "median", median(times) - empty, "ms")
	report(title + "99th percentile", percentile(times, 99) - empty, "ms", "< 0.3")
	report(title + "worst", times.max() - empty, "ms")


func bench_main_thread_with_every_client():
	# A few bakes of this ground keep folded slivers, and printing the warning would be timed too.
	ProjectSettings.set_setting("navigation/3d/warnings/navmesh_edge_merge_errors", false)
	var stopwatch = Stopwatch.new()
	add_child(stopwatch)
	var empty = median(await stopwatch.time_work(60, func(): pass))
	add_ground()
	var navigation = TerrainNavigation.new()
	navigation.target = camera
	terrain.add_child(navigation)
	var scatters = add_scatters()
	await settled()
	for node in scatters + [navigation]:
		await until(node.is_settled, node.get_class())
	var bakes = []
	navigation.map_updated.connect(bakes.append.bind(true))
	var at_rest = await stopwatch.time_work(60, func(): pass)
	var count = Scene.setting("BENCH_ROUNDS", 5) * 120
	var times = await stopwatch.time_work(count, fly.bind(SPEED * STEP))
	check(not bakes.is_empty(), "navigation follows")
	var drawn = instance_count(scatters)
	for node in scatters:
		await until(node.is_settled, "the plants catch up")
	var title = "terrain, collision, navigation and 8 scatters, "
	report(title + "main thread at rest, median", median(at_rest) - empty, "ms")
	# A quick frame is worth nothing if the plants are left behind for it.
	report(title + "plants drawn at 100 m/s", 100.0 * drawn / instance_count(scatters), "%")
	title += "main thread at 100 m/s, "
	report(title + "median", median(times) - empty, "ms")
	report(title + "99th percentile", percentile(times, 99) - empty, "ms", "< 1")
	report(title + "worst", times.max() - empty, "ms")


func bench_memory_in_flight():
	var empty = await empty_memory()
	if is_nan(empty):
		return
	add_ground()
	var above = (await memory_in_flight(10)).map(func(it): return it - empty)
	report("100 km flight, resident memory of an empty scene", empty, "MB")
	report("100 km flight, memory above it at 10 km", above[0], "MB")
	report("100 km flight, memory above it at 100 km", above[-1], "MB")
	report("100 km flight, most memory above an empty scene", above.max(), "MB", "< 150")
	report("100 km flight, memory growth after 20 km", above[-1] - above[1], "MB", "about 0")


func bench_memory_at_ten_times_the_distance():
	var empty = await empty_memory()
	if is_nan(empty):
		return
	var empty_video = video_memory()
	add_ground()
	var resident = []
	var video = []
	for kilometres in [4, 40]:
		terrain.view_distance = kilometres * 1000.0
		await settled()
		resident.append(await memory() - empty)
		video.append(video_memory() - empty_video)
		report("view distance, %d km, resident memory" % kilometres, resident[-1], "MB")
		report("view distance, %d km, video memory" % kilometres, video[-1], "MB")
	report("view distance, 40 km / 4 km, resident memory", resident[1] / resident[0], "x", "<= 1.5")
	report("view distance, 40 km / 4 km, video memory", video[1] / video[0], "x", "<= 1.5")


## Four of ferns and four of plain meshes, from dense and near to sparse and far.
func add_scatters():
	var scatters = []
	for size in [[2.0, 40.0], [0.5, 60.0], [0.05, 120.0], [0.005, 300.0]]:
		for child in [ProceduralFern.new(), Garden.box()]:
			var settings = {density = size[0], radius = size[1], seed = scatters.size()}
			scatters.append(Garden.scatter(terrain, settings, child))
	return scatters


func instance_count(scatters):
	return scatters.reduce(func(sum, scatter): return sum + scatter.get_instance_count(), 0)
