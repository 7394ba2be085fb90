@tool
extends "placing_case.gd"

const RUNS = ["editor"]


func test_path_points_are_added_and_dragged_on_the_ground():
	await begin("res://scratch/paths.tscn")
	var road = add(TerrainPath.new())
	road.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(5, 60, 0))
	await select(road)
	await look(on_ground(0, 120) + Vector3.UP * 140, on_ground(0, 0))
	await add_point(road, on_ground(-50, 20), 0)
	await add_point(road, on_ground(40, -60), 1)
	await switch_projection()
	await look(on_ground(90, -90) + Vector3(0, 1900, 300), on_ground(90, -90))
	await add_point(road, on_ground(91, -90), 2)
	await switch_projection()
	await undo()
	check_eq(road.curve.point_count, 2, "after undo")
	await look(on_ground(0, 120) + Vector3.UP * 140, on_ground(0, 0))
	await drag_a_point(road)
	var middle = point(road, 0).lerp(point(road, 1), 0.5)
	await drag([window_place(middle)])
	check_near(point(road, 1), middle, 0.5, "a click on the road splits it")
	await leave_a_flight_path_alone()
	await end()


func point(path, index):
	return path.to_global(path.curve.get_point_position(index))


func window_place(place):
	return view.get_parent().global_position + camera.unproject_position(place)


func add_point(path, place, index):
	var target = aim(place)
	await drag([target[0]])
	check_near(point(path, index), target[1], 0.01, "point %d" % index)


func drag_a_point(road):
	var before = point(road, 0)
	var target = aim(on_ground(-70, -40))
	await drag([window_place(before), target[0] + Vector2(30, 9), target[0]])
	check_near(point(road, 0), target[1], 0.01, "dragged")
	await undo()
	check_eq(point(road, 0), before, "one step undoes the drag")


func leave_a_flight_path_alone():
	var rail = add(Path3D.new())
	rail.curve = Curve3D.new()
	await select(rail)
	await add_point(rail, on_ground(50, 40), 0)
	rail.curve.set_point_position(0, point(rail, 0) + Vector3.UP * 50)
	await drag([aim(on_ground(10, 50))[0]])
	check(point(rail, 1).y > terrain.get_height(point(rail, 1)) + 10.0, "it stays in the air")
