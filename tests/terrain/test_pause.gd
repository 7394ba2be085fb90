extends "res://tests/support/test_case.gd"

const RUNS = ["gl_compatibility"]
const EveryNode = preload("res://tests/support/every_node.gd")
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")


class Counter:
	extends Node

	var frames = 0

	func _process(_delta):
		frames += 1


func _exit_tree():
	get_tree().paused = false


func test_a_world_loads_behind_a_paused_loading_screen():
	get_tree().paused = true
	var scene = EveryNode.scene()
	var terrain = scene.get_child(0)
	var counter = Counter.new()
	terrain.add_child(counter)
	var heard = []
	terrain.settled.connect(func(): heard.append("settled"))
	terrain.get_node("TerrainNavigation").map_updated.connect(func(): heard.append("map"))
	terrain.get_node("TerrainScatter").impostors_enabled = false
	add_child(scene)
	await until_undrawn(func(): return "settled" in heard and "map" in heard, "both signals")
	await until_undrawn(EveryNode.is_settled.bind(scene), "every node")
	var prop = terrain.get_node("TerrainAnchor").get_child(0)
	terrain.raise(prop.position, 10.0, 2.0)
	await until_undrawn(func(): return prop.position.y > 1.9, "a prop follows the ground")
	check_eq(counter.frames, 0, "the user's nodes stay paused")


func test_the_ground_follows_a_photo_camera_unless_it_is_disabled():
	var terrain = Stage.terrain(self, Fields.flat(), 300.0)
	terrain.material_override = Stage.unshaded("ALBEDO = vec3(0.0);")
	var camera = Stage.camera(self)
	camera.look_at_from_position(Vector3(0, 50, 0), Vector3.ZERO, Vector3.FORWARD)
	await until(terrain.is_settled, "the terrain")
	get_tree().paused = true
	process_mode = PROCESS_MODE_DISABLED
	camera.position.x = 5000.0
	var changes = []
	terrain.terrain_changed.connect(changes.append)
	terrain.raise(Vector3.ZERO, 10.0, 1.0)
	await frames(3)
	check_eq(changes, [], "while it is disabled")
	process_mode = PROCESS_MODE_INHERIT
	await frames(3)
	check_eq(changes.size(), 1, "changes")
	await until(terrain.is_settled, "the new place")
	await frames(2)
	check(not Stage.is_background((await picture()).get_pixel(160, 90)), "ground is drawn there")
