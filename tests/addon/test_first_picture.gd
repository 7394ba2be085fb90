extends "res://tests/support/test_case.gd"

const RUNS = ["gl_compatibility"]


func _exit_tree():
	get_viewport().disable_3d = false


func test_a_world_lends_a_camera_until_the_game_has_one():
	get_viewport().disable_3d = true
	var world = load("res://addons/wandering_terrain/worlds/desert.tscn").instantiate()
	world.get_node("Terrain").view_distance = 100.0
	world.find_children("*", "TerrainScatter").map(func(it): it.free())
	add_child(world)
	await frames(3)
	check(world.is_ancestor_of(get_viewport().get_camera_3d()), "the walker's camera")
	var walker = world.get_node("Walker")
	walker.position += Vector3(1100, 500, 0)
	await physics_frames(3)
	check(walker.global_position.x < 1024.0, "the origin follows it")
	var own = Camera3D.new()
	own.far = 80.0
	add_child(own)
	await frames(3)
	check_eq(get_viewport().get_camera_3d(), own, "the game's")
	check_eq(world.get_node("Daylight").environment.fog_depth_end, 80.0, "where the haze closes")
