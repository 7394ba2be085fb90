@tool
extends "placing_case.gd"

const RUNS = ["editor"]
const HOUSE = "res://scratch/placed_house.tscn"
const CRATE = "res://scratch/placed_crate.tres"


func test_props_are_dropped_and_snapped_onto_the_ground_at_any_distance():
	await make_files()
	await begin("res://scratch/props.tscn")
	await drop_far_away()
	await drop_in_other_views()
	await use_a_bridge()
	await snap_from_afar()
	await end()


func make_files():
	var house = StaticBody3D.new()
	house.name = "House"
	var shape = CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	# Half a metre of it is foundation, and the lamp's range is no part of it.
	for part in [box(Vector3(10, 6, 8), Vector3(0, 2.5, 0)), OmniLight3D.new(), shape]:
		house.add_child(part)
		part.owner = house
	save_scene(house, HOUSE)
	house.free()
	ResourceSaver.save(BoxMesh.new(), CRATE)
	await Drop.announce(self, [HOUSE, CRATE])


func drop_far_away():
	await look(on_ground(0, 0) + Vector3.UP * 250, on_ground(300, 350))
	var target = aim(on_ground(330, 310))
	check(target[1].distance_to(camera.global_position) > 450.0, "it is far")
	await Drop.pick_up(self, [HOUSE])
	await Drop.move(self, target[0])
	var preview = level.get_parent().get_child(-1).get_child(0)
	check_near(preview.global_position, target[1], 0.01, "the preview")
	await Drop.release(self, target[0])
	var house = level.get_node("House")
	check_near(house.global_position, target[1], 0.01, "the house")
	await undo()
	check(not house.is_inside_tree(), "one step undoes it")
	await redo()
	check_near(house.global_position, target[1], 0.01, "after redo")


func drop_in_other_views():
	var views = [[Vector3(2000, 2500, 900), on_ground(0, 0)], [Vector3.ZERO, Vector3.ZERO]]
	# The second looks up at a hill.
	terrain.raise(on_ground(0, -150), 100.0, 150.0)
	views[1] = [on_ground(0, 0) + Vector3.UP * 30, on_ground(0, -110)]
	for pair in views:
		await look(pair[0], pair[1])
		await drop_both(aim(pair[1]))
	await switch_projection()
	check_eq(camera.projection, Camera3D.PROJECTION_ORTHOGONAL)
	await look(on_ground(700, 20) + Vector3(0, 1500, 900), on_ground(700, 20))
	await drop_both(aim(on_ground(701, 20)))
	await switch_projection()


func drop_both(target):
	await Drop.drop(self, [CRATE, HOUSE], target[0])
	var nodes = EditorInterface.get_selection().get_selected_nodes()
	check_eq(nodes.size(), 2, "new nodes")
	for node in nodes:
		var lift = Vector3.UP * (0.5 if node is MeshInstance3D else 0.0)
		check_near(node.global_position, target[1] + lift, 0.01, node.name)
	await undo()


func use_a_bridge():
	var bridge = add(StaticBody3D.new())
	bridge.position = on_ground(-200, 0) + Vector3.UP * 40
	add(CollisionShape3D.new(), bridge).shape = BoxShape3D.new()
	bridge.get_child(0).shape.size = Vector3(30, 2, 30)
	await look(bridge.position + Vector3(0, 40, 5), bridge.position)
	await Drop.drop(self, [CRATE], aim(bridge.position)[0])
	var crate = level.get_child(-1)
	check_near(crate.position.y, bridge.position.y + 1.5, 0.01, "dropped on a bridge")
	crate.position.y += 900.0
	await snap()
	check_near(crate.position.y, bridge.position.y + 1.5, 0.01, "snapped to a bridge")


func snap_from_afar():
	var house = level.get_node("House")
	house.position = Vector3(9000, 5000, -7000)
	var crate = add(box(Vector3.ONE * 2, Vector3(40, -3000, 10)))
	await select(house)
	EditorInterface.get_selection().add_node(crate)
	await snap()
	check_near(house.position, on_ground(9000, -7000), 0.01, "from above")
	check_near(crate.position, on_ground(40, 10) + Vector3.UP, 0.01, "from below")
	await undo()
	check_eq([house.position.y, crate.position.y], [5000.0, -3000.0], "one step undoes both")
	terrain.hide()
	crate.position = Vector3(-200, on_ground(-200, 0).y + 90, 0)
	await select(crate)
	await snap()
	check_near(crate.position.y, on_ground(-200, 0).y + 42, 0.01, "the editor's own, with no ground")


func snap():
	await key(KEY_PAGEDOWN)
	await physics_frames(3)
