@tool
extends "placing_case.gd"

const RUNS = ["editor"]
const Fields = preload("res://tests/support/fields.gd")
const SCENE = "res://scratch/anchored.tscn"
const HAMLET = "res://scratch/hamlet.tscn"
const PROPS = ["Town/House", "Town/Pad", "Town/Crate", "Hamlet/Hut"]


func prop(title, parent, at, node = Node3D.new()):
	node.name = title
	node.position = at
	return add(node, parent)


## The saved scene, with its ground changed while it is closed.
func saved_with(change):
	var copy = ResourceLoader.load(SCENE, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate()
	change.call(copy)
	add_child(copy)
	return copy


func field_of(root):
	return root.get_node(level.get_path_to(terrain)).height_field


func rises(root):
	var rise = func(path): return root.get_node(path).position.y - level.get_node(path).position.y
	return PROPS.map(rise).map(func(it): return snappedf(it, 0.01))


func test_props_follow_what_has_changed_while_their_scene_was_closed():
	var hamlet = TerrainAnchor.new()
	hamlet.name = "Hamlet"
	hamlet.add_child(Node3D.new())
	hamlet.get_child(0).name = "Hut"
	hamlet.get_child(0).owner = hamlet
	save_scene(hamlet, HAMLET)
	hamlet.free()
	await begin(SCENE)
	terrain.height_field = Fields.of([Fields.noise_layer(20.0)])
	var town = prop("Town", level, Vector3(5, 1, 0), TerrainAnchor.new())
	prop("House", town, Vector3(0.3, 2, 40))
	add(TerrainStamp.new(), prop("Pad", town, Vector3(300, 7, 0)))
	prop("Crate", town, Vector3(-40, 0, 0), RigidBody3D.new())
	add(load(HAMLET).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE))
	await frames(3)
	EditorInterface.save_scene_as(SCENE, false)
	check_eq(town.get_child(0).get_meta_list(), [], "nothing is left for a duplicate to copy")

	var lift = func(root): field_of(root).layers[0].height_offset += 3.0
	var move = func(root):
		lift.call(root)
		root.get_node("Town/House").position.x += 9.0
	var turn_off = func(root):
		lift.call(root)
		root.get_node("Town").enabled = false
	var cases = [
		[func(_root): pass, [0.0, 0.0, 0.0, 0.0]],
		[lift, [3.0, 3.0, 3.0, 3.0]],
		[move, [0.0, 3.0, 3.0, 3.0]],
		[turn_off, [0.0, 0.0, 0.0, 3.0]],
	]
	for case in cases:
		var copy = saved_with(case[0])
		check_eq(rises(copy), case[1], "as soon as the scene is ready")
		copy.get_node("Town").enabled = true
		await frames(3)
		check_eq(rises(copy), case[1], "and only once")
		copy.free()

	var eroded = saved_with(func(root): field_of(root).add_layer(ErosionLayer.new()))
	var house = eroded.get_node("Town/House")
	var before = level.get_node("Town/House").global_position
	await until(func(): return house.global_position != before, "eroded ground is measured")
	var ground = eroded.get_node(level.get_path_to(terrain)).get_height(before)
	check_near(house.global_position.y - ground, before.y - terrain.get_height(before), 1e-3)
	eroded.free()
	await end()
