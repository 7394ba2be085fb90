@tool
extends "res://tests/support/editor_case.gd"

const Fields = preload("res://tests/support/fields.gd")
const Shapers = preload("res://tests/support/shapers.gd")

const RUNS = ["editor"]


func press(road):
	road.get("_route_button").call()
	await frames(2)


func test_the_button_routes_in_one_undo_step_or_says_why_not():
	await open("res://scratch/route.tscn", Fields.slope(15.0))
	var road = Shapers.path(terrain, [Vector3.ZERO, Vector3(5, 0, 40), Vector3(120, 0, 0)])
	road.curve.closed = true
	road.owner = terrain.owner
	await select(road)
	var drawn = road.curve.get("_data")
	await press(road)
	var routed = road.curve.get("_data")
	check(road.curve.get_baked_length() > 320.0 and not road.curve.closed, "it winds up")
	check_near(routed.points[-1], Vector3(120, 32.15, 0), 0.1, "to the last point")
	await key(KEY_Z, true)
	check(road.curve.get("_data") == drawn and road.curve.closed, "undone")
	await key(KEY_Z, true, true)
	check_eq(road.curve.get("_data"), routed, "redone")

	terrain.height_field.sea_level = 5.0
	await press(road)
	var labels = EditorInterface.get_base_control().find_children("*", "Label", true, false)
	check(labels.any(func(it): return "an end lies in water" in it.text), "a toast")
	await key(KEY_Z, true)
	check_eq(road.curve.get("_data"), drawn, "a refusal is no undo step")
	await close()
