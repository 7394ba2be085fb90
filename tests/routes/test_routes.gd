extends "res://tests/support/test_case.gd"

const Fields = preload("res://tests/support/fields.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")

const RUNS = ["headless"]
const ALPINE = "res://addons/wandering_terrain/worlds/alpine.tscn"

var terrain


## Global places along the road, about 2 m apart.
func course(road):
	road.curve.bake_interval = 0.5
	var places = PackedVector3Array()
	for at in range(0, int(road.curve.get_baked_length()), 2):
		places.append(road.global_transform * road.curve.sample_baked(at))
	return places


## Of the ground under the road. NaN in a hole.
func steepest(road):
	var places = course(road)
	var heights = terrain.get_heights(places)
	var most = 0.0
	for at in range(1, places.size()):
		var run = ((places[at] - places[at - 1]) * Vector3(1, 0, 1)).length()
		var grade = absf(heights[at] - heights[at - 1]) / run
		if is_nan(grade):
			return NAN
		most = maxf(most, grade)
	return most


func test_snapping_keeps_the_grade_on_a_closed_and_transformed_curve():
	terrain = Stage.terrain(self, Fields.hills(), 100.0)
	terrain.position = Vector3(30, -12, 7)
	var points = [Vector3(0, 9, 0), Vector3(150, 0, 20), Vector3(170, 0, 140), Vector3(-20, 0, 90)]
	var road = Shapers.path(self, points)
	road.curve.closed = true
	road.curve.set_point_tilt(2, 0.05)
	road.position = Vector3(40, 25, -60)
	road.rotation = Vector3(0.1, 0.7, 0)
	road.scale = Vector3(1.5, 2, 0.8)
	road.snap_to_ground()
	check(steepest(road) > 0.2, "without a limit")
	check_eq(road.curve.point_count, 4, "no point is added then")
	var corner = road.to_global(road.curve.get_point_position(0))
	road.max_grade = 0.08
	road.snap_to_ground()
	check_near(steepest(road), 0.07, 0.01, "with one")
	var moved = road.to_global(road.curve.get_point_position(0)) - corner
	check_near(Vector2(moved.x, moved.z), Vector2.ZERO, 1e-3, "it only moves up or down")
	check(road.curve.closed and road.curve.get("_data").tilts.has(0.05), "the rest is kept")
	var places = course(road)
	var heights = terrain.get_heights(places)
	road.snap_to_ground()
	check_near(terrain.get_height(places[99]), heights[99], 0.5, "it does not snap to itself")


func test_a_route_across_the_alpine_world_keeps_its_grade_and_stays_dry():
	var world = load(ALPINE).instantiate()
	terrain = Stage.terrain(self, world.get_node("Terrain").height_field, 100.0)
	terrain.position = world.get_node("Terrain").position
	world.free()
	var water = TerrainWater.new()
	terrain.add_child(water)
	var road = TerrainPath.new()
	road.max_grade = 0.09
	road.position = Vector3(100, 50, 0)
	road.rotation.y = 1.0
	terrain.add_child(road)
	var ends = [Vector3.ZERO, Vector3(2000, 0, -1500)]
	var heights = terrain.get_heights(ends)
	if not check(road.route(ends[0], ends[1]), "there is a way"):
		return
	check_near(steepest(road), 0.085, 0.005, "its grade")
	check(Array(course(road)).all(func(it): return water.get_depth(it) == 0.0), "it is dry")
	for end in 2:
		var at = road.to_global(road.curve.get_point_position(end * (road.curve.point_count - 1)))
		check_near(at, ends[end] + Vector3.UP * heights[end], 0.1, "an end")
	var first = road.curve.get("_data")
	check(road.route(ends[0], ends[1]) and road.curve.get("_data") == first, "the same again")


func test_a_route_goes_around_holes_and_changes_nothing_when_there_is_no_way():
	terrain = Stage.terrain(self, Fields.slope(10.0), 100.0)
	for x in range(-20, 21):
		terrain.set_hole(Vector3(x, 0, 50), 1.0)
	var road = Shapers.path(terrain, [Vector3.ZERO, Vector3.ONE, Vector3(9, 0, 0)])
	road.curve.closed = true
	check(road.route(Vector3.ZERO, Vector3(0, 0, 120)), "around the holes")
	check_near(steepest(road), 0.05, 0.05, "at the usual grade")
	check(not road.curve.closed, "it is open")
	var before = road.curve.get("_data")
	check(not road.route(Vector3.ZERO, Vector3(0, 0, 50)), "into a hole")
	terrain.height_field.sea_level = -10.0
	check(not road.route(Vector3.ZERO, Vector3(-200, 0, 0)), "into the sea")
	check_eq(road.curve.get("_data"), before, "the curve")


func test_bad_values_are_refused():
	terrain = Stage.terrain(self, Fields.flat(), 100.0)
	var road = Shapers.path(terrain, [Vector3(0, 5, 0), Vector3(50, 5, 0)])
	var before = road.curve.get("_data")
	for grade in [-0.1, 10.0, NAN]:
		road.max_grade = grade
		expect_error("snap_to_ground: max_grade is")
		road.snap_to_ground()
		expect_error("route: max_grade is")
		check(not road.route(Vector3.ZERO, Vector3(90, 0, 0)))
	road.max_grade = 0.1
	var wrong = {"NaN": Vector3(NAN, 0, 0), "same place": Vector3.UP, "20000 m": Vector3(3e4, 0, 0)}
	for text in wrong:
		expect_error(text)
		check(not road.route(Vector3.ZERO, wrong[text]))
	road.width = 80.0
	expect_error("width is 80 m")
	check(not road.route(Vector3.ZERO, Vector3(900, 0, 0)))
	terrain.remove_child(road)
	expect_error("needs a terrain")
	check(not road.route(Vector3.ZERO, Vector3(90, 0, 0)))
	check_eq(road.curve.get("_data"), before, "the curve")
	road.free()


func test_joined_roads_follow_the_land_when_they_are_snapped_again():
	var land = Stage.terrain(self, Fields.flat(10.0))
	var main = Shapers.path(land, [Vector3(-300, 0, 0), Vector3(300, 0, 0)])
	var side = Shapers.path(land, [Vector3(0, 0, 0), Vector3(0, 0, 200)])
	for road in [main, side]:
		road.max_grade = 0.1
		road.snap_to_ground()
	for place in [Vector3.ZERO, Vector3(40, 0, 0), Vector3(0, 0, 40)]:
		check_near(land.get_height(place), 10.0, 0.01, "at %s" % place)
