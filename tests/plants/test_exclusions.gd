extends "res://tests/support/test_case.gd"
## A query reads every exclusion, so these tests see what mere frames follow by the solid copies.

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("garden.gd")
const Stage = preload("res://tests/support/stage.gd")
const AREA = Rect2(-12, -12, 24, 24)
const SPOTS = [Vector3(-6, 0, 0), Vector3(0, 0, 6), Vector3(6, 0, 0)]
## So many that taking turns would not come to a given one within a test.
const CROWD = 600

var terrain
var scatter
var holder


func _ready():
	terrain = Stage.terrain(self, Fields.flat())
	holder = add(self, Node3D.new())
	var settings = {density = 1.0, collision_enabled = true, collision_radius = 12.0}
	scatter = Garden.scatter(terrain, settings.merged({exclusions = [holder]}))
	var body = CharacterBody3D.new()
	body.position.y = 3.0
	add(body, ball(Vector3.ZERO, 0.2))
	add_child(body)


func add(parent, node):
	parent.add_child(node)
	return node


func ball(at, radius = 2.5):
	var shape = Garden.configure(SphereShape3D.new(), {radius = radius})
	return Garden.configure(CollisionShape3D.new(), {shape = shape, position = at})


func add_crowd(parent):
	return range(CROWD).map(func(index): return add(parent, ball(Vector3(index, 0, 99), 0.2)))


func bare_in_query(of = scatter):
	var places = Garden.places(of.get_transforms(AREA))
	return range(3).filter(
		func(spot): return places.all(func(at): return at.distance_to(SPOTS[spot]) > 1.5)
	)


func is_bare_to_bodies(spot):
	var query = PhysicsShapeQueryParameters3D.new()
	query.shape = Garden.configure(SphereShape3D.new(), {radius = 1.3})
	query.transform.origin = SPOTS[spot]
	return get_world_3d().direct_space_state.intersect_shape(query).is_empty()


## Each step is a change, the indices of the spots that are bare after it, and its name.
func steps():
	var part = ball(SPOTS[0])
	var group = Node3D.new()
	var shed = Garden.configure(Garden.box(Vector3(5, 1, 5)), {position = SPOTS[2]})
	var wall = ball(SPOTS[0] - SPOTS[2])
	var yard = Node3D.new()
	yard.add_child(shed)
	return [
		[holder.add_child.bind(part), [0], "a part added"],
		[part.set_position.bind(SPOTS[1]), [1], "moved"],
		[part.set_position.bind(SPOTS[0]), [0], "moved again"],
		[holder.set_position.bind(Vector3(12, 0, 0)), [2], "its entry moved"],
		[holder.set_position.bind(Vector3.ZERO), [0], "and back"],
		[part.shape.set_radius.bind(0.01), [], "shrunk"],
		[part.shape.set_radius.bind(2.5), [0], "grown"],
		[holder.add_child.bind(group), [0], "a group added"],
		[part.reparent.bind(group), [0], "put into the group"],
		[group.set_position.bind(Vector3(6, 0, 6)), [1], "the group moved"],
		[remove_child.bind(holder), [], "the entry out of the tree"],
		[add_child.bind(holder), [1], "and in again"],
		[part.reparent.bind(self), [], "taken out of the entry"],
		[add_child.bind(yard), [], "a mesh that is not listed"],
		[func(): scatter.exclusions.append(yard), [2], "listed"],
		[shed.mesh.set_size.bind(Vector3.ONE * 0.01), [], "the mesh shrunk"],
		[func(): scatter.exclusion_margin = 2.5, [2], "a margin"],
		[shed.add_child.bind(wall), [0], "a shape counts in place of meshes"],
		[func(): wall.free(), [2], "the last shape freed"],
		[func(): scatter.exclusions = [yard, shed, shed], [2], "listed three times"],
		[func(): scatter.exclusions = [shed], [2], "and once"],
		[func(): terrain.position.x = 3.0, [2], "the terrain moved"],
		[func(): yard.free(), [], "the entry freed"],
	]


func test_frames_follow_each_change_among_many_parts():
	add_crowd(holder)
	await physics_frames(3)
	for step in steps():
		step[0].call()
		await physics_frames(3)
		check_eq(range(3).filter(is_bare_to_bodies), step[1], step[2])


func test_a_query_sees_each_change_at_once():
	add_crowd(holder)
	for step in steps():
		await frames(2)
		step[0].call()
		check_eq(bare_in_query(), step[1], step[2])


func test_a_query_sees_each_change_with_no_frame_between():
	for step in steps():
		step[0].call()
		check_eq(bare_in_query(), step[1], step[2])


func test_frames_follow_one_of_many_entries():
	var entries = add_crowd(self)
	scatter.exclusions = entries
	await physics_frames(3)
	for spot in 3:
		entries[300].shape.radius = 2.5
		entries[300].position = SPOTS[spot]
		await physics_frames(3)
		check_eq(range(3).filter(is_bare_to_bodies), [spot])


func test_another_shape_is_seen_by_a_query_at_once_and_by_frames_in_turn():
	var part = add(holder, ball(SPOTS[0], 0.01))
	add_crowd(holder)
	await frames(2)
	part.shape = Garden.configure(SphereShape3D.new(), {radius = 2.5})
	await until(is_bare_to_bodies.bind(0), "the new shape counts", 20.0)
	part.shape = null
	check_eq(bare_in_query(), [])


func test_a_query_sees_a_move_among_the_exclusions_of_an_avoided_scatter():
	var part = add(holder, ball(SPOTS[0], 5.0))
	add_crowd(holder)
	var grass = Garden.scatter(terrain, {seed = 1, exclusions = [scatter], exclusion_margin = 2.0})
	await frames(2)
	part.position = SPOTS[2]
	check_eq(bare_in_query(grass), [0, 1], "grass grows only where the others do not")


func test_changes_are_not_lost_among_very_many_others():
	var part = add(holder, ball(SPOTS[0]))
	await frames(2)
	var other = Node.new()
	for index in 33000:
		add_child(other)
		remove_child(other)
	other.free()
	part.free()
	add(holder, ball(SPOTS[1]))
	check_eq(bare_in_query(), [1])


func test_nothing_is_listed_saved_or_copied_with_an_excluded_node():
	var part = add(holder, ball(SPOTS[0]))
	part.owner = holder
	save_scene(holder, scratch_path("excluded.tscn"))
	var before = FileAccess.get_file_as_string(scratch_path("excluded.tscn"))
	await frames(3)
	check_eq([holder.get_children(), part.get_children()], [[part], []], "children")
	save_scene(holder, scratch_path("excluded.tscn"))
	check_eq(FileAccess.get_file_as_string(scratch_path("excluded.tscn")), before, "the scene")
	var copy = holder.duplicate()
	check_eq(copy.find_children("*", "", true, false).size(), 1, "nodes in a copy")
	copy.free()
	scatter.exclusions = []
	await frames(3)
	check_eq(part.get_child_count(true), 0, "left behind by the list")
	scatter.exclusions = [holder]
	await frames(3)
	scatter.free()
	await frames(3)
	check_eq(part.get_child_count(true), 0, "left behind by the scatter")
