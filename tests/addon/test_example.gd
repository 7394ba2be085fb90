extends "res://tests/support/test_case.gd"

const RUNS = ["godot_physics"]
const EXAMPLE = "res://addons/wandering_terrain/example/example.tscn"


func test_the_example_scene_can_be_walked():
	var scene = load(EXAMPLE).instantiate()
	add_child(scene)
	var walker = scene.get_node("Walker")
	Input.action_press("ui_up")
	await physics_frames(60)
	Input.action_release("ui_up")
	await until(walker.is_on_floor, "the walker stands")
	check(walker.position.length() > 4.0, "the walker has moved")
	check_near(walker.position.y, walker.terrain.get_height(walker.position), 0.3, "feet")


func test_the_walker_starts_on_dry_land_in_any_world():
	var scene = load(EXAMPLE).instantiate()
	var terrain = scene.get_node("World/Terrain")
	terrain.height_field = terrain.height_field.duplicate()
	terrain.height_field.sea_level = 40.0
	add_child(scene)
	var water = terrain.get_node("Water")
	check(water.get_depth(Vector3.ZERO) > 1.0, "the usual start is flooded")
	check_eq(water.get_depth(scene.get_node("Walker").position), 0.0, "depth")


func test_a_walker_needs_no_settings_and_no_camera():
	var walker = load(EXAMPLE.replace("example.tscn", "walker.tscn")).instantiate()
	walker.get_node("Camera").free()
	var level = Node3D.new()
	var terrain = ClipmapTerrain.new()
	terrain.position.y = 300.0
	terrain.add_child(HeightCollision.new())
	level.add_child(walker)
	level.add_child(terrain)
	level.add_child(TerrainWater.new())
	add_child(level)
	check_eq(walker.water, level.get_child(2), "the water")
	await until(walker.is_on_floor, "the walker stands")
	check_near(walker.position.y, terrain.get_height(walker.position), 0.3, "feet")
