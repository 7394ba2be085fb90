extends "res://tests/support/test_case.gd"

const RUNS = ["godot_physics", "gl_compatibility"]


func test_the_example_scene_can_be_walked():
	get_viewport().disable_3d = true
	var scene = load("res://addons/wandering_terrain/example/example.tscn").instantiate()
	add_child(scene)
	var walker = scene.get_node("Walker")
	Input.action_press("ui_up")
	await physics_frames(60)
	Input.action_release("ui_up")
	await until(walker.is_on_floor, "the walker stands")
	check(walker.position.z > 4.0, "the walker has moved")
	check_near(walker.position.y, walker.terrain.get_height(walker.position), 0.3, "feet")
	await until(walker.terrain.is_settled, "the ground is drawn")
	get_viewport().disable_3d = false
	if plan.renderer:
		keep_picture(await picture(), "example")
