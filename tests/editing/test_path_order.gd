extends "res://tests/support/test_case.gd"
## A path covers the edits that are older than it, also those that lie on another path.

const RUNS = ["headless"]
const Land = preload("land.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const EAST = [Vector3(-50, 0, 0), Vector3(50, 0, 0)]
const SOUTH = [Vector3(0, 0, -50), Vector3(0, 0, 50)]
## In the crossing, and on the first road alone.
const PLACES = [Vector3.ZERO, Vector3(30, 0, 0)]


func road(terrain, points, layer = 4):
	var path = Shapers.path(terrain, points)
	path.ground_layer = layer
	path.clear_plants = false
	return path


## A road with a crater of sand at each place.
func cratered():
	var terrain = Land.flat(self)
	road(terrain, EAST)
	for at in PLACES:
		terrain.raise(at, 5.0, -2.0)
		terrain.paint(at, 5.0, 2)
	return terrain


func check_depths(terrain, depths, what):
	check_eq(
		Array(terrain.get_heights(PLACES)).map(func(it): return snappedf(-it, 0.001) + 0.0),
		depths,
		what
	)


func test_a_new_path_levels_and_paints_over_a_crater_on_an_older_one():
	for priority in [-1, 0, 1]:
		var terrain = cratered()
		var crossing = road(terrain, SOUTH)
		crossing.priority = priority
		check_depths(terrain, [0.0, 2.0], "levelled")
		check_eq(PLACES.map(func(at): return Land.index_at(terrain, at)), [4, 2], "painted over")
		terrain.raise(PLACES[0], 3.0, -0.5)
		terrain.paint(PLACES[0], 4.0, 1)
		check_depths(terrain, [0.5, 2.0], "dug again")
		check_eq(Land.index_at(terrain, PLACES[0]), 1, "painted again")
		check_depths(Land.reopened(self, terrain, "crossing.tscn"), [0.5, 2.0], "reopened")
		crossing.enabled = false
		check_depths(terrain, [2.5, 2.0], "without the new road")
		crossing.enabled = true
		check_depths(terrain, [0.5, 2.0], "with it again")
		terrain.height_field.cell_size = 0.4
		check_depths(terrain, [0.5, 2.0], "at another cell size")


func test_each_mode_treats_a_crater_on_a_road_as_it_treats_any_ground():
	for mode in [
		TerrainPath.MODE_LEVEL,
		TerrainPath.MODE_CUT,
		TerrainPath.MODE_FILL,
		TerrainPath.MODE_SURFACE
	]:
		for amount in [-3.0, 2.0]:
			var terrains = [Land.flat(self), Land.flat(self)]
			road(terrains[0], EAST)
			var places = range(12).map(func(x): return Vector3(x, 0, 1))
			for terrain in terrains:
				terrain.raise(Vector3.ZERO, 11.0, amount)
				var crossing = road(terrain, SOUTH)
				crossing.priority = 1
				crossing.mode = mode
			for at in places:
				check_near(
					terrains[0].get_height(at), terrains[1].get_height(at), 1e-5, str([mode, at])
				)


func test_a_save_keeps_the_order_whenever_a_script_makes_the_paths():
	var terrain = cratered()
	road(terrain, SOUTH)
	terrain.raise(PLACES[0], 3.0, -0.5)
	var bytes = terrain.get_sculpt_layer().to_bytes()
	for order in [[null, EAST, SOUTH], [SOUTH, null, EAST], [EAST, SOUTH, null]]:
		var later = Land.flat(self)
		for step in order:
			if step:
				road(later, step)
			else:
				later.get_sculpt_layer().apply_bytes(bytes)
			await frames(1)
		check_depths(later, [0.5, 2.0], str(order))
		road(later, [Vector3(30, 0, -20), Vector3(30, 0, 20)])
		check_depths(later, [0.5, 0.0], "with a third road")


func test_edits_stay_on_a_path_that_is_moved_changed_or_made_again():
	var terrain = cratered()
	var first = terrain.get_child(0)
	var older = terrain.get_sculpt_layer().to_bytes()
	first.position.z = 1.0
	first.curve.add_point(Vector3(90, 0, 40))
	check_depths(terrain, [2.0, 2.0], "moved")
	terrain.remove_child(first)
	terrain.add_child(first)
	check_depths(terrain, [2.0, 2.0], "put back")
	var updated = Land.reopened(self, terrain, "moved.tscn")
	updated.get_sculpt_layer().apply_bytes(older)
	check_depths(updated, [2.0, 2.0], "an older save in the changed scene")

	var points = [Vector3(-50, 0, 1), Vector3(50, 0, 1), Vector3(90, 0, 41)]
	var later = Land.flat(self)
	later.get_sculpt_layer().apply_bytes(terrain.get_sculpt_layer().snapshot().to_bytes())
	var remade = road(later, points)
	check_depths(later, [2.0, 2.0], "made at its new place in a later run")
	remade.queue_free()
	road(later, points)
	await frames(1)
	check_depths(later, [2.0, 2.0], "made again while it waited to be freed")


func test_a_client_s_path_keeps_its_edits_when_it_is_moved():
	var client = Land.flat(self)
	var path = road(client, [EAST[0], Vector3.ZERO])
	check_depths(client, [0.0, 0.0], "half built")
	path.curve.set_point_position(1, EAST[1])
	client.get_sculpt_layer().apply_bytes(
		cratered().get_sculpt_layer().to_bytes(Rect2(25, -5, 10, 10))
	)
	path.position.z = 1.0
	check_depths(client, [0.0, 2.0], "moved")


func test_a_duplicate_of_a_path_is_a_new_path():
	var terrain = cratered()
	var copy = terrain.get_child(0).duplicate()
	terrain.add_child(copy)
	check_depths(terrain, [0.0, 0.0], "on its original")
	terrain.move_child(copy, 0)
	check_depths(Land.reopened(self, terrain, "twins.tscn"), [0.0, 0.0], "reopened")
	copy.rotation_degrees.y = 90.0
	check_depths(terrain, [0.0, 2.0], "turned")
	check_depths(Land.reopened(self, terrain, "twins.tscn"), [0.0, 2.0], "turned and reopened")


func test_a_road_made_again_from_rounded_points_keeps_its_craters():
	var random = RandomNumberGenerator.new()
	random.seed = 1
	for attempt in 40:
		var terrain = Land.flat(self)
		terrain.position.x = -5120.0
		var points = range(40).map(func(i): return Vector3(i * 10 - 200 + random.randf(), 0, 0.3))
		Shapers.path(self, points)
		terrain.raise(Vector3.ZERO, 3.0, -2.0)
		var saved = terrain.get_sculpt_layer().to_bytes()
		get_children().map(func(child): child.free())
		terrain = Land.flat(self)
		Shapers.path(self, points.map(func(point): return point + Vector3(5120, 0, 0)))
		terrain.get_sculpt_layer().apply_bytes(saved)
		check_near(terrain.get_height(Vector3(5120, 0, 0)), -2.0, 0.01, "attempt %d" % attempt)
		get_children().map(func(child): child.free())
