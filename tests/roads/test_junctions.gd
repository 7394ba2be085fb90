extends "res://tests/collision/collision_case.gd"

const RUNS = ["jolt"]
const Land = preload("res://tests/editing/land.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const MAIN = [Vector3(-100, -10, 0), Vector3(100, 10, 0)]
const SIDES = {
	T = [Vector3.ZERO, Vector3(0, 0, 300)],
	Y = [Vector3.ZERO, Vector3(90, -4, 40)],
	X = [Vector3(0, 0, -100), Vector3(0, 0, 100)],
}


func height(x, z):
	return terrain.get_height(Vector3(x, 0, z))


## How far the ground strays from the curve of MAIN, over its whole width.
func worst():
	var most = 0.0
	for x in range(-80, 80):
		for z in range(-6, 7):
			most = maxf(most, absf(height(x / 2.0, z / 2.0) - x * 0.05))
	return most


func test_the_main_road_keeps_to_its_curve_whichever_came_first():
	for kind in SIDES:
		for order in [[MAIN, SIDES[kind]], [SIDES[kind], MAIN]]:
			terrain = Stage.terrain(self, Fields.flat())
			for points in order:
				Shapers.path(terrain, points)
				height(0, 0)
			check(worst() < 0.001, "%s: %f m off" % [kind, worst()])
			var way = (SIDES[kind][1] * Vector3(1, 0, 1)).normalized()
			var along = range(80).map(func(it): return terrain.get_height(way * it))
			var grades = range(79).map(func(it): return absf(along[it + 1] - along[it]))
			check(grades.max() < 0.15, "%s: the side road has a grade of %f" % [kind, grades.max()])
			clear()


func test_priority_and_then_width_choose_the_main_road():
	terrain = Stage.terrain(self, Fields.flat())
	var main = Shapers.path(terrain, MAIN)
	var other = Shapers.path(terrain, SIDES.X)
	other.width = 8.0
	check_eq([height(-4, 0), height(4, 2)], [0.0, 0.0], "the wider is level")
	main.priority = 1
	check(worst() < 0.001, "the one with priority is on its curve")
	main.free()
	check_eq([height(-4, 0), height(4, 12)], [0.0, 0.0], "the other alone")


func test_a_side_road_s_paint_ends_at_the_main_road():
	terrain = Land.flat(self)
	Shapers.path(terrain, MAIN).ground_layer = 2
	Shapers.path(terrain, SIDES.X).ground_layer = 4
	var weights = [0, 2, 9].map(func(z): return terrain.get_ground_layer(Vector3(0, 0, z)))
	check(weights[0] == weights[1] and weights[0] != weights[2], "up to the edge")
	check_eq(weights[0], terrain.get_ground_layer(Vector3(40, 0, 0)), "the main road's")


func test_a_road_crosses_a_river_on_a_causeway_or_by_priority_through_a_ford():
	terrain = Stage.terrain(self, Fields.flat())
	Shapers.path(terrain, MAIN)
	var river = Shapers.path(terrain, [Vector3(0, -3, -300), Vector3(0, -3, 300)])
	river.width = 12.0
	river.depth = 2.0
	check(worst() < 0.001, "the road is on its curve")
	check_eq(height(0, 9), -5.0, "the bed beside it")
	river.priority = 1
	check_eq(height(0, 0), -5.0, "the bed in the ford")
	var grades = range(6, 90).map(func(x): return absf(height(x + 1, 0) - height(x, 0)))
	check(grades.max() < 0.25, "a ramp of %f leads out of it" % grades.max())


func test_tilt_banks_a_road_as_it_tilts_what_follows_it():
	terrain = Stage.terrain(self, Fields.flat())
	var road = Shapers.path(terrain, [Vector3(0, 5, 0), Vector3(80, 5, 60)])
	var follower = PathFollow3D.new()
	road.add_child(follower)
	for tilts in [[15, 15], [-15, -15], [0, 30]]:
		for index in 2:
			road.curve.set_point_tilt(index, deg_to_rad(tilts[index]))
		follower.progress = 0.0
		follower.progress_ratio = 0.5
		for side in [-1.8, 0.0, 1.8]:
			var at = follower.global_transform * Vector3(side, 0, 0)
			check_near(terrain.get_height(at), at.y, 0.01, "%s, %.1f m across" % [tilts, side])
		var normal = terrain.get_normal(follower.global_position)
		check_near(rad_to_deg(normal.angle_to(Vector3.UP)), 15.0, 0.3, "the bank")
	expect_warning("a tilt that is NaN")
	road.curve.set_point_tilt(0, NAN)
	check_eq(height(40, 30), 0.0, "with a bad tilt")


func test_a_fast_car_keeps_its_wheels_down_through_each_junction():
	for kind in SIDES:
		set_up(Fields.flat())
		Shapers.path(terrain, MAIN)
		Shapers.path(terrain, SIDES[kind])
		var body = car(Vector3(-70, -6.3, 1.5))
		body.basis = Basis.looking_at(MAIN[1], Vector3.UP, true)
		await physics_frames(30)
		var wheels = body.find_children("*", "VehicleWheel3D", false, false)
		var lifted = 0
		body.linear_velocity = MAIN[1].normalized() * 25.0
		for step in 260:
			var ahead = body.global_basis.z
			body.linear_velocity += ahead * (25.0 - body.linear_velocity.dot(ahead))
			await physics_frames(1)
			lifted += wheels.filter(func(it): return not it.is_in_contact()).size()
		check_eq(lifted, 0, kind + ": ticks of a wheel in the air")
		check(body.position.x > 30.0 and absf(body.position.z) < 2.1, "it is at %s" % body.position)
		clear()


func test_dykes_and_trenches_that_cross_do_not_breach_one_another():
	for way in [[TerrainPath.MODE_FILL, 1.0], [TerrainPath.MODE_CUT, -1.0]]:
		for heights in [[2.0, 6.0], [6.0, 2.0], [-1.0, 6.0]]:
			terrain = Stage.terrain(self, Fields.flat())
			var ys = heights.map(func(it): return it * way[1])
			Shapers.path(terrain, [Vector3(-200, ys[0], 0), Vector3(200, ys[0], 0)]).mode = way[0]
			Shapers.path(terrain, [Vector3(0, ys[1], -50), Vector3(0, ys[1], 50)]).mode = way[0]
			check_near(height(0, 0) * way[1], 6.0, 1e-3, "where they cross")
			for step in range(-15, 16):
				check(height(0, step) * way[1] > heights[1] - 1e-3, "%s at %d" % [ys, step])
				check(height(step, 0) * way[1] > heights[0] - 1e-3, "%s at %d" % [ys, step])
			terrain.free()
