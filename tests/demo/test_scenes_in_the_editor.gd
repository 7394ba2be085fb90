@tool
extends "res://tests/support/test_case.gd"

const RUNS = ["editor"]


func test_the_alpine_world_opens_with_the_camera_above_the_ground():
	EditorInterface.open_scene_from_path("res://demo/scenes/alpine.tscn")
	await frames(2)
	var terrain = EditorInterface.get_edited_scene_root().get_node("World/Terrain")
	var eye = EditorInterface.get_editor_viewport_3d().get_camera_3d().global_position
	check_near(eye.y - terrain.get_height(eye), 5.0, 4.5, "metres above the ground")
	EditorInterface.close_scene()
