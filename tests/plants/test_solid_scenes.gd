extends "res://tests/support/test_case.gd"
## Children that are whole scenes, as physics, rays and scripts meet them.

const RUNS = ["godot_physics", "jolt"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("garden.gd")
const Stage = preload("res://tests/support/stage.gd")
const OFFSETS = [Vector3(0, 0.5, 0), Vector3(2, 1.5, 0), Vector3(0, 3, 1.5)]
const SOLID = {density = 0.004, collision_enabled = true, collision_radius = 60.0}
const AREA = Rect2(-25, -25, 50, 50)
const CHEST = """extends Node3D
var ticks = 0
var id_when_ready = -1
func _ready():
	id_when_ready = get_meta("instance_id", -1)
func _process(_delta):
	ticks += 1
"""

var terrain
var player


func _ready():
	terrain = Stage.terrain(self, Fields.flat())
	player = CharacterBody3D.new()
	add_child(player)


func cast(from, to):
	var ray = PhysicsRayQueryParameters3D.create(from, to)
	return get_world_3d().direct_space_state.intersect_ray(ray)


func body_with(shape, place = Vector3.ZERO, body = StaticBody3D.new()):
	body.add_child(Garden.configure(CollisionShape3D.new(), {shape = shape, position = place}))
	return body


## Physics and the scatter's own ray must agree on a line, and both must name the copy.
func check_hit(scatter, copy, from, to, tolerance):
	var hit = cast(copy.transform * from, copy.transform * to)
	var own = scatter.intersect_ray(copy.transform * from, copy.transform * to)
	if check(hit.has("position") and own.has("position"), "both rays hit"):
		check_near(own.position, hit.position, tolerance, "at one place")
		check_eq([own.id, scatter.find_instance(hit.position, 0.1).get("id")], [copy.id, copy.id])
	return own


func test_a_scene_of_three_meshes_is_solid_as_wholes_with_or_without_shapes():
	for has_shapes in [true, false]:
		var root = Node3D.new()
		for offset in OFFSETS:
			root.add_child(Garden.configure(Garden.box(Vector3.ONE), {position = offset}))
			if has_shapes:
				root.get_child(-1).add_child(body_with(BoxShape3D.new()))
		root.add_child(body_with(SphereShape3D.new(), Vector3(-3, 1, 0), Area3D.new()))
		var scatter = Garden.scatter(terrain, SOLID, root)
		await physics_frames(3)
		for copy in scatter.get_instances(AREA):
			for offset in OFFSETS:
				var hit = check_hit(scatter, copy, offset + Vector3.UP * 9, offset, 0.05)
				check_near(hit.position, copy.transform * (offset + Vector3.UP * 0.5), 1e-3, "its top")
				check_near(hit.normal, Vector3.UP, 1e-3, "which faces up")
			var trigger = copy.transform * Vector3(-3, 1, 0)
			check_eq(cast(trigger + Vector3.UP * 9, trigger), {}, "an area is not solid")
		scatter.free()


func test_an_imported_model_scatters_with_collision():
	var path = shared_file("../models/RockA.glb")
	if not path:
		return
	var state = GLTFState.new()
	var document = GLTFDocument.new()
	document.append_from_file(path, state)
	var rock = document.generate_scene(state)
	var scatter = Garden.scatter(terrain, SOLID.merged({density = 0.001}, true), rock)
	await physics_frames(3)
	var copies = scatter.get_instances(AREA.grow(20.0))
	check(copies.size() > 3 and copies[0].source == rock, "it is the source")
	for copy in copies:
		# The hull lies a little above the mesh.
		check_hit(scatter, copy, Vector3.UP * 30, Vector3.DOWN * 5, 0.6)


func test_a_trees_trunk_is_solid_and_names_its_tree_far_above_the_ground():
	var scatter = Garden.scatter(terrain, SOLID.merged({density = 0.03}, true), Garden.tree())
	await physics_frames(3)
	for copy in scatter.get_instances(Rect2(-8, -8, 16, 16)):
		var hit = cast(copy.transform * Vector3(1.5, 9, 0), copy.transform * Vector3(0, 9, 0))
		check_eq(scatter.find_instance(hit.position, 20.0).id, copy.id, "the tree that was hit")
		scatter.remove_instance(copy.id)
		await physics_frames(3)
		check_eq(cast(hit.position + hit.normal, hit.position - hit.normal), {}, "felled")


func chests():
	var chest = Node3D.new()
	var script = Garden.configure(GDScript.new(), {source_code = CHEST})
	script.reload()
	chest.set_script(script)
	chest.add_child(Garden.box(Vector3.ONE))
	chest.add_child(body_with(BoxShape3D.new()))
	var settings = {density = 0.01, live_radius = 20.0, target = player}
	return Garden.scatter(terrain, settings.merged(SOLID), chest)


func settle(scatter):
	await until(scatter.is_settled)
	await physics_frames(3)


func test_copies_within_the_live_radius_are_nodes_with_scripts_and_one_body():
	var scatter = chests()
	var live = {}
	scatter.instance_spawned.connect(func(id, node): live[id] = node)
	scatter.instance_despawning.connect(func(id, _node): live.erase(id))
	for place in [Vector3.ZERO, Vector3(30, 0, 10)]:
		player.position = place
		await settle(scatter)
		check(live.size() > 8, "there are nodes")
		for copy in scatter.get_instances(AREA.grow(30.0)):
			var at = copy.transform.origin
			var node = scatter.get_instance_node(copy.id)
			check_eq(node, live.get(copy.id), "signals tell of it")
			if absf(at.distance_to(place) - 22.0) > 2.0:
				check_eq(node != null, at.distance_to(place) < 20.0, "a node in range")
			var collider = cast(at + Vector3.UP * 5, at).get("collider")
			check_eq(collider, node.get_child(1) if node else scatter, "what is hit")
			if node:
				check(node.global_transform.is_equal_approx(copy.transform), "in its place")
				check(node.ticks > 0 and node.id_when_ready == copy.id, "its script runs")
	var ticks = scatter.get_child(0).ticks
	await frames(3)
	check_eq(scatter.get_child(0).ticks, ticks, "the child's own script rests")
	check_eq(scatter.get_children().size(), 1, "nothing that a scene would save")


func test_a_duplicate_or_a_packed_scene_of_a_running_scatter_runs_too():
	var scatter = chests()
	scatter.get_child(0).process_mode = PROCESS_MODE_ALWAYS
	await settle(scatter)
	for node in scatter.find_children("*", "", true, false):
		if scatter.get_child(0) == node or scatter.get_child(0).is_ancestor_of(node):
			node.owner = scatter
	save_scene(scatter, scratch_path("chests.tscn"))
	var copies = [scatter.duplicate(), load(scratch_path("chests.tscn")).instantiate()]
	scatter.free()
	for copy in copies:
		copy.target = player
		terrain.add_child(copy)
		await settle(copy)
		var node = copy.get_instance_node(copy.find_instance(Vector3.ZERO, 15.0).id)
		check(node.ticks > 0 and node.process_mode == PROCESS_MODE_ALWAYS, "its script runs")
		var at = node.global_position
		check_eq(cast(at + Vector3.UP * 5, at).get("collider"), node.get_child(1), "what is hit")
		copy.free()


func test_a_duplicate_of_a_resting_child_runs_outside_the_scatter():
	var scatter = chests()
	await settle(scatter)
	var child = scatter.get_child(0)
	var loose = [child.duplicate(), child.duplicate()]
	loose[1].process_mode = PROCESS_MODE_ALWAYS
	for index in 2:
		loose[index].set_meta("instance_id", 0)
		loose[index].position = Vector3(200 + 5 * index, 0, 0)
		add_child(loose[index])
	await physics_frames(4)
	for node in loose:
		check(node.ticks > 0, "its script runs")
		var at = node.position
		check_eq(cast(at + Vector3.UP * 5, at).get("collider"), node.get_child(1), "what is hit")
	var modes = (loose + [child]).map(func(it): return it.process_mode)
	check_eq(modes, [PROCESS_MODE_INHERIT, PROCESS_MODE_ALWAYS, PROCESS_MODE_DISABLED], "modes")


func test_a_node_lasts_through_a_shift_and_stays_gone_once_it_is_picked_up():
	var scatter = chests()
	await settle(scatter)
	var ids = Garden.ids(scatter, Rect2(-12, -12, 24, 24))
	var nodes = ids.map(scatter.get_instance_node)
	terrain.position.x -= 4096.0
	player.position.x -= 4096.0
	terrain.raise(player.position, 100.0, 1.0)
	await settle(scatter)
	check_eq(ids.map(scatter.get_instance_node), nodes, "the same nodes")
	check_near(nodes[0].global_position, scatter.get_instance(ids[0]).transform.origin, 1e-3)
	nodes[0].queue_free()
	nodes[1].reparent(player)
	scatter.remove_instance(ids[2])
	for step in [0.0, 500.0, -500.0]:
		player.position.x += step
		await frames(2)
		await settle(scatter)
		for id in ids.slice(0, 3):
			check_eq([scatter.get_instance(id), scatter.get_instance_node(id)], [{}, null], "gone")
	check(is_instance_valid(nodes[1]) and not is_instance_valid(nodes[2]), "carried, and freed")
	check(scatter.get_instance_node(ids[3]) != null, "a neighbour is back")


func test_a_node_that_is_taken_during_a_pause_is_in_the_next_save():
	var scatter = chests()
	await settle(scatter)
	var ids = Garden.ids(scatter, Rect2(-12, -12, 24, 24))
	get_tree().paused = true
	scatter.get_instance_node(ids[0]).free()
	scatter.get_instance_node(ids[1]).reparent(player)
	get_tree().paused = false
	check_eq(Garden.ids(scatter, Rect2(-12, -12, 24, 24)), ids.slice(2), "what stands")
	var saved = terrain.get_sculpt_layer().to_bytes()
	scatter.free()
	check_eq(terrain.get_sculpt_layer().to_bytes(), saved, "freeing the scatter removes no more")


func test_nodes_keep_their_state_out_of_the_tree_and_go_with_their_child():
	var scatter = chests()
	scatter.add_child(Garden.box())
	await settle(scatter)
	var ids = Garden.ids(scatter, Rect2(-12, -12, 24, 24))
	var nodes = ids.map(scatter.get_instance_node)
	remove_child(terrain)
	nodes.pop_back().free()
	await frames(2)
	add_child(terrain)
	await frames(2)
	await settle(scatter)
	check_eq(scatter.get_instance(ids.pop_back()), {}, "one that was freed meanwhile")
	check_eq(ids.map(scatter.get_instance_node), nodes, "the others are the same nodes")
	check(nodes.any(func(it): return it is not MeshInstance3D), "some are chests")
	scatter.get_child(0).free()
	await frames(2)
	await settle(scatter)
	check(ids.all(func(it): return scatter.get_instance_node(it) is MeshInstance3D), "now boxes")


func test_the_parts_of_a_scene_rest():
	var root = Node3D.new()
	root.add_child(body_with(BoxShape3D.new(), Vector3.ZERO, RigidBody3D.new()))
	root.get_child(0).add_child(Garden.box())
	var scatter = Garden.scatter(terrain, SOLID, root)
	await physics_frames(30)
	var at = scatter.get_transforms(AREA)[0].origin
	var hit = cast(at + Vector3.UP * 5, at + Vector3.DOWN * 5)
	check_near(hit.get("position", Vector3.INF).y, 0.5, 0.15, "it has not fallen")


func test_a_handler_may_free_the_scatter():
	var scatter = chests()
	var id = scatter.get_instance_id()
	scatter.instance_spawned.connect(func(_id, _node): scatter.free())
	await until(func(): return not is_instance_id_valid(id), "it is freed")
