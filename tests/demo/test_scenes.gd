extends "res://tests/demo/demo_case.gd"

const RUNS = ["godot_physics", "gl_compatibility"]


func test_every_scene_starts_with_the_player_on_the_ground():
	for i in demo.scene_names.size():
		await hold(KEY_1 + i)
		check_eq(demo.landscape.scene_file_path.get_file().get_basename(), demo.scene_names[i])
		await check_player_stands()
