extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Shapers = preload("res://tests/support/shapers.gd")

var terrain = ClipmapTerrain.new()
var anchor = TerrainAnchor.new()


func _ready():
	terrain.height_field = Fields.of([Fields.noise_layer(20.0)])
	add_child(terrain)
	add_child(anchor)


func prop(x, z, clearance, node = Node3D.new()):
	anchor.add_child(node)
	node.global_position = Vector3(x, terrain.get_height(Vector3(x, 0, z)) + clearance, z)
	return node


func clearance_of(node):
	return node.global_position.y - terrain.get_height(node.global_position)


func test_props_keep_their_height_through_every_kind_of_change_and_come_back_exactly():
	anchor.transform = Transform3D(Basis(Vector3(1, 2, 0).normalized(), 0.4) * 2.0, Vector3.ONE * 7)
	var props = [prop(0.3, 0.6, 0.0), prop(6, 4, 2.5), prop(900, 0, -1.0)]
	var places = props.map(func(it): return it.position)
	var edits = terrain.get_sculpt_layer()
	var before = edits.snapshot()
	var shapers = []
	var changes = [
		func(): terrain.raise(Vector3.ZERO, 20.0, 7.3),
		func(): shapers.append(Shapers.stamp(terrain, [[1.0]], Vector3(2, 0, 2))),
		func(): shapers.append(Shapers.path(terrain, [Vector3(-30, 40, 0), Vector3(30, 40, 0)])),
		func(): shapers.map(func(it): it.free()),
		func(): terrain.seed = 5,
	]
	await frames(2)
	for change in changes:
		var last = props[0].position
		change.call()
		await frames(2)
		check(props[0].position != last, "it has moved")
		for index in 3:
			check_near(clearance_of(props[index]), [0.0, 2.5, -1.0][index], 1e-3, "its height")
	terrain.seed = 0
	terrain.set_hole(Vector3.ZERO, 3.0)
	await frames(2)
	edits.restore(before)
	await frames(2)
	check_eq(props.map(func(it): return it.position), places, "after undoing all")
	check(not anchor.is_processing_internal(), "it rests")


func test_a_prop_that_is_moved_follows_from_there():
	var house = prop(0, 0, 0.0)
	await frames(2)
	house.position = Vector3(50, terrain.get_height(Vector3(50, 0, 0)) + 3.0, 0)
	await frames(1)
	terrain.raise(house.position, 10.0, 4.0)
	await frames(2)
	check_near(clearance_of(house), 3.0, 1e-4, "moved in the frame before")
	terrain.raise(house.position, 10.0, 4.0)
	house.position.y = terrain.get_height(house.position)
	var shed = prop(51, 0, 0.0)
	await frames(2)
	check_near(clearance_of(house), 0.0, 1e-4, "put on the new ground")
	check_near(clearance_of(shed), 0.0, 1e-4, "added to the new ground")
	shed.reparent(self)
	anchor.enabled = false
	terrain.raise(house.position, 10.0, 1.0)
	await frames(2)
	anchor.enabled = true
	await frames(2)
	var left = shed.position
	terrain.raise(house.position, 10.0, 1.0)
	await frames(2)
	check_near(clearance_of(house), -1.0, 1e-4, "after a pause")
	check_eq(shed.position, left, "no longer a child")


func test_a_house_on_its_own_pad_rises_once_and_bodies_are_left_to_physics():
	var house = prop(0, 0, 0.0)
	var pad = Shapers.stamp(terrain, [[0.0]], house.position)
	pad.blend_mode = TerrainStamp.BLEND_REPLACE
	pad.terrain = terrain
	pad.reparent(house)
	var body = prop(1, 0, 0.0, CharacterBody3D.new())
	var places = [house.position, body.position]
	await frames(3)
	terrain.raise(Vector3.ZERO, 20.0, 2.0)
	await frames(8)
	check_near(house.position.y, places[0].y + 2.0, 1e-3, "the house")
	check_eq(body.position, places[1], "the body")


func test_edits_that_are_loaded_as_a_level_starts_are_followed():
	var village = TerrainAnchor.new()
	var house = Node3D.new()
	house.position.y = terrain.get_height(Vector3.ZERO)
	village.add_child(house)
	var district = Node3D.new()
	district.add_child(village)
	add_child(district)
	terrain.raise(Vector3.ZERO, 20.0, 3.0)
	await frames(2)
	check_near(clearance_of(house), 0.0, 1e-4)


func test_a_stroke_on_a_houses_pad_counts_once_and_a_village_is_moved_whole():
	var house = prop(0, 0, 0.0)
	house.add_child(TerrainStamp.new())
	var shed = prop(20, 0, 0.0)
	await frames(3)
	var level = house.position.y
	terrain.raise(Vector3.ZERO, 5.0, 2.0)
	await frames(4)
	check_near(terrain.get_height(Vector3.ZERO), level + 2.0, 1e-3, "the ground")
	anchor.position += Vector3(3, 5, 0)
	await frames(4)
	check_near(house.global_position.y, level + 5.0, 1e-3, "the house")
	check_near(clearance_of(shed), 0.0, 1e-3, "the shed")


func test_a_saved_body_starts_on_ground_that_has_risen_since():
	var body = CharacterBody3D.new()
	body.position = Vector3(4, terrain.get_height(Vector3(4, 0, 8)) + 1.0, 8)
	# As the editor saves it.
	body.set_meta("_ground_height", Vector4(4, body.position.y, 8, body.position.y - 1.0))
	terrain.raise(body.position, 20.0, 3.0)
	var village = TerrainAnchor.new()
	village.add_child(body)
	add_child(village)
	check_near(clearance_of(body), 1.0, 1e-3)


func test_the_ground_heights_of_a_stored_scene_are_still_read():
	var level = load("res://tests/placing/fixtures/anchored.tscn").instantiate()
	var paths = ["Town/House", "Town/Pad", "Town/Crate", "Hamlet/Hut"]
	var before = paths.map(func(it): return level.get_node(it).position.y)
	level.get_node("Terrain").height_field.layers[0].height_offset += 3.0
	add_child(level)
	for index in paths.size():
		check_near(level.get_node(paths[index]).position.y, before[index] + 3.0, 1e-3, paths[index])
