extends "res://tests/support/test_case.gd"
## Queries and edits from other threads, while the main one goes on.

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")

var is_done = false


class GroundLogger:
	extends Logger
	var terrain
	var heights = []

	func _log_error(_function, _file, _line, _code, _why, _notify, _type, _backtraces):
		heights.append(terrain.get_height(Vector3.ZERO))


## The main thread waits, so it cannot help.
func on_thread(work):
	return start_thread(work).wait_to_finish()


## Each thread counts the times that `is_right` fails, until `finish`.
func ask_on_four_threads(is_right):
	var ask = func():
		var wrong = 0
		while not is_done:
			wrong += int(not is_right.call())
		return wrong
	return range(4).map(func(_index): return start_thread(ask))


func finish(threads):
	is_done = true
	check_eq(threads.map(func(it): return it.wait_to_finish()), [0, 0, 0, 0], "wrong answers")


func count_unraised(terrain, count, z):
	var places = range(count).map(func(i): return terrain.position + Vector3(i * 20, 0, z))
	var is_lost = func(at): return absf(terrain.get_height(at) - at.y - 1.0) > 1e-3
	return places.filter(is_lost).size()


func test_four_threads_query_and_one_applies_packets_while_the_main_thread_digs():
	var server = Stage.terrain(self, Fields.flat())
	var packets = []
	for i in 400:
		server.raise(Vector3(i * 20, 0, 500), 8.0, 1.0)
		packets.append(server.get_sculpt_layer().to_bytes(Rect2(i * 20 - 9, 491, 18, 18)))
	var terrain = Stage.terrain(self, Fields.flat())
	terrain.position = Vector3(1024, 50, 0)
	terrain.add_child(HeightCollision.new())
	var field = terrain.height_field
	var edits = terrain.get_sculpt_layer()
	var at = Vector3(1024, 0, 100)
	var threads = ask_on_four_threads(
		func():
			var hit = terrain.intersect_ray(at + Vector3.UP * 99, at)
			return (
				terrain.get_height(at) == 50.0
				and terrain.get_normal(at) == Vector3.UP
				and is_equal_approx(hit.position.y, 50.0)
				and field.get_height(Vector2(0, 100)) == 0.0
			)
	)
	var network = start_thread(func(): return packets.map(edits.apply_bytes).count(OK))
	var dug = 0
	while network.is_alive() or dug < 200:
		terrain.raise(terrain.position + Vector3(dug * 20, 0, -500), 8.0, 1.0)
		dug += 1
		if dug % 8 == 0:
			await frames(1)
	check_eq(network.wait_to_finish(), 400, "packets applied")
	finish(threads)
	check_eq([count_unraised(terrain, 400, 500), count_unraised(terrain, dug, -500)], [0, 0], "lost")


func test_brushes_on_several_threads_all_count():
	var terrain = Stage.terrain(self)
	var before = terrain.get_height(Vector3.ZERO)
	var dig = func():
		for i in 100:
			terrain.raise(Vector3.ZERO, 4.0, -0.25)
	var threads = range(3).map(func(_index): return start_thread(dig))
	dig.call()
	threads.map(func(it): it.wait_to_finish())
	check_near(terrain.get_height(Vector3.ZERO), before - 100.0, 1e-3)
	check_eq(terrain.height_field.layers.size(), 3, "two of hills, and one of edits")


func test_no_query_sees_half_of_a_packet():
	var terrain = Stage.terrain(self, Fields.flat())
	var edits = terrain.get_sculpt_layer()
	var packets = [edits.to_bytes()]
	terrain.raise(Vector3.ZERO, 8.0, 5.0)
	terrain.height_field.add_layer(SculptLayer.new())
	terrain.raise(Vector3.ZERO, 8.0, -5.0)
	packets.append(edits.to_bytes())
	check_eq(edits.get_tile_count(), 8, "in two layers")
	var threads = ask_on_four_threads(func(): return terrain.get_height(Vector3.ZERO) == 0.0)
	for i in 400:
		edits.apply_bytes(packets[i % 2])
	finish(threads)


func test_settings_may_change_while_threads_query():
	var map = Fields.map_layer([[1.0]])
	var group = LayerGroup.new()
	group.layers = [map, Fields.noise_layer(0.0)]
	map.mask = TerrainMask.new()
	var terrain = Stage.terrain(self, Fields.of([group]))
	var stamp = Shapers.stamp(terrain, [[1.0]], Vector3(900, 0, 0))
	var road = Shapers.path(terrain, [Vector3(0, 0, 900), Vector3(9, 0, 900)])
	map.height_map.changed.connect(terrain.get_height.bind(Vector3.ZERO))
	var threads = ask_on_four_threads(func(): return terrain.get_height(Vector3.ZERO) >= 1.0)
	for i in 200:
		map.height_scale += 1.0
		map.mask.softness = i
		map.height_map.pixel_size += Vector2.ONE
		group.layers[1].noise.seed = i
		stamp.position.x += 1.0
		road.curve.add_point(Vector3(i + 10, 0, 900))
		if not check_eq(terrain.get_height(Vector3.ZERO), i + 2.0):
			break
		if i % 20 == 0:
			await frames(1)
	finish(threads)


func test_a_thread_finds_the_ground_as_the_main_thread_has_just_left_it():
	var terrain = Stage.terrain(self, Fields.slope(45.0))
	var at = Vector3(1034, 0, 0)
	var height = func(): return on_thread(terrain.get_height.bind(at))
	terrain.position = Vector3(1024, 50, 0)
	check_near(height.call(), 60.0, 1e-3, "after a move")
	on_thread(terrain.raise.bind(at, 4.0, 3.0))
	check_near(terrain.get_height(at), 63.0, 1e-3, "its edit")
	terrain.height_field.layers.append(Fields.map_layer([[7.0]]))
	check_near(height.call(), 70.0, 1e-3, "with a new layer")
	var stamp = Shapers.stamp(terrain, [[1.0]], Vector3(10, 0, 0))
	stamp.height_scale = 10.0
	check_near(height.call(), 80.0, 1e-3, "with a new stamp")
	var road = Shapers.path(terrain, [Vector3(10, 5, -90), Vector3(10, 5, -60)])
	road.curve.add_point(Vector3(10, 5, 60))
	check_near(height.call(), 55.0, 1e-3, "with a new road")
	var image = on_thread(terrain.bake_image.bind(Vector2(1034, 0), Vector2i.ONE, 1.0))
	check_near(image.get_pixel(0, 0).r, 55.0, 1e-3, "in a bake")


func test_edits_do_not_wait_for_a_bake():
	var terrain = Stage.terrain(self, Fields.hills())
	var edits = terrain.get_sculpt_layer()
	var field = terrain.height_field
	var baker = start_thread(field.bake_image.bind(Vector2.ZERO, Vector2i(4096, 4096), 1.5))
	var made = 0
	while baker.is_alive():
		terrain.raise(Vector3.ZERO, 4.0, 0.1)
		edits.apply_bytes(edits.to_bytes())
		made += 1
		OS.delay_msec(1)
	check(baker.wait_to_finish() is Image, "the bake")
	check(made > 20, "%d edits were made meanwhile" % made)


func test_a_road_that_is_made_again_keeps_its_edits_when_a_thread_asks_first():
	var terrain = Stage.terrain(self, Fields.flat())
	var points = [Vector3(-50, 0, 0), Vector3(50, 0, 0)]
	var old = Shapers.path(terrain, points)
	terrain.raise(Vector3.ZERO, 3.0, -2.0)
	old.queue_free()
	Shapers.path(terrain, points)
	on_thread(terrain.get_height.bind(Vector3.ZERO))
	await frames(2)
	check_near(terrain.get_height(Vector3.ZERO), -2.0, 1e-3)


func test_a_logger_may_ask_for_the_ground_while_a_warning_is_logged():
	var logger = GroundLogger.new()
	logger.terrain = Stage.terrain(self, Fields.of([Fields.map_layer([[3.0]])]))
	OS.add_logger(logger)
	expect_warning("cell_size is")
	logger.terrain.height_field.cell_size = -1.0
	logger.terrain.get_height(Vector3.ZERO)
	expect_warning("curve")
	Shapers.path(logger.terrain, [Vector3.ZERO, Vector3(1e9, 0, 0)])
	logger.terrain.get_height(Vector3.ZERO)
	OS.remove_logger(logger)
	check_eq(logger.heights, [3.0, 3.0])
