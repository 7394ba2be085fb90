extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Land = preload("res://tests/editing/land.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")
## From 600 to 1,900 m, with the lowest all round and the highest in the middle.
const MOUNTAIN = [[600.0, 600.0, 600.0], [600.0, 1900.0, 600.0], [600.0, 600.0, 600.0]]

var terrain


func height(x, z):
	return terrain.get_height(Vector3(x, 0, z))


func pad(at):
	var stamp = TerrainStamp.new()
	stamp.position = at
	terrain.add_child(stamp)
	return stamp


func test_a_stamp_with_no_map_is_a_level_pad_of_its_shape():
	terrain = Stage.terrain(self, Fields.slope(20.0))
	var natural = [height(40, 40), height(51, 0), height(-30, 0), height(30, 0)]
	var stamp = pad(Vector3(0, 4, 0))
	check_eq([height(0, 0), height(-35, 35), height(35, 35)], [4.0, 4.0, 4.0], "square")
	check(height(40, 40) != natural[0] and height(51, 0) == natural[1], "its soft edge")
	stamp.shape = TerrainStamp.SHAPE_ROUND
	check_eq([height(-34, 0), height(24, 24), height(40, 40)], [4.0, 4.0, natural[0]], "round")
	stamp.blend_mode = TerrainStamp.BLEND_MIN
	check_eq([height(-30, 0), height(30, 0)], [natural[2], 4.0], "it only cuts")
	stamp.blend_mode = TerrainStamp.BLEND_MAX
	check_eq([height(-30, 0), height(30, 0)], [4.0, natural[3]], "it only fills")
	stamp.free()
	check_eq(height(-30, 0), natural[2], "after it is deleted")


func test_a_pad_levels_older_edits_and_shows_newer_ones():
	terrain = Land.flat(self)
	terrain.raise(Vector3.ZERO, 8.0, -5.0)
	var stamp = pad(Vector3(0, 2, 0))
	stamp.blend_mode = TerrainStamp.BLEND_REPLACE
	terrain.raise(Vector3(20, 0, 0), 4.0, -1.0)
	check_eq([height(0, 0), height(20, 0)], [2.0, 1.0], "the pit and the crater")
	stamp.position += Vector3(3, 1, 0)
	var saved = terrain.get_sculpt_layer().to_bytes()
	terrain = Land.reopened(self, terrain, "pad.tscn")
	check_eq([height(0, 0), height(20, 0)], [3.0, 2.0], "moved and reopened")
	terrain = Land.flat(self)
	terrain.get_sculpt_layer().apply_bytes(saved)
	check_eq([height(0, 0), height(20, 0)], [-5.0, -1.0], "both without it")
	pad(Vector3(3, 3, 0))
	check_eq([height(0, 0), height(20, 0)], [3.0, 2.0], "made again by a script")
	pad(Vector3(20, 4, 0))
	check_eq(height(20, 0), 4.0, "a later pad")


func test_a_road_snaps_to_a_pad_and_lies_on_it():
	terrain = Land.flat(self)
	pad(Vector3(0, 4, 0))
	var road = Shapers.path(terrain, [Vector3.ZERO, Vector3(200, 0, 0)])
	road.snap_to_ground()
	check_near(road.curve.get_point_position(0).y, 4.0, 1e-4, "its start")
	check(height(30, 0) < 3.9, "it cuts into the pad")


func test_a_map_in_metres_stands_on_the_ground_and_is_no_tower():
	terrain = Land.flat(self)
	Shapers.stamp(terrain, MOUNTAIN, Vector3.ZERO).edge_softness = 0.0
	for turn in 2:
		check_near(height(0, 0), 30.0, 1e-3, "its top")
		check_near(height(50, 0), 0.0, 1e-3, "its foot")
		terrain = Land.reopened(self, terrain, "mountain.tscn")
	terrain.get_child(0).height_scale = 80.0
	check_near(height(0, 0), 80.0, 1e-3, "taller")
	var scripted = Shapers.stamp(terrain, MOUNTAIN, Vector3(500, 0, 0))
	scripted.height_scale = 0.1
	check_near(height(500, 0), 190.0, 1e-3, "with a scale for its metres")
	scripted.normalize_map = true
	check_near(height(500, 0), 0.1, 1e-3, "when asked")


func test_a_stored_stamp_that_does_not_name_normalize_map_keeps_its_heights():
	var map = scratch_path("metres.tres")
	ResourceSaver.save(Fields.map_layer(MOUNTAIN).height_map, map)
	var text = """[gd_scene format=3]
[ext_resource type="HeightMap" path="%s" id="1"]
[node name="Level" type="Node3D"]
[node name="Stamp" type="TerrainStamp" parent="."]
height_map = ExtResource("1")
"""
	FileAccess.open(scratch_path("old.tscn"), FileAccess.WRITE).store_string(text % map)
	terrain = Land.flat(self)
	var level = Land.opened(terrain, scratch_path("old.tscn"))
	check_eq(height(0, 0), 57000.0, "opened")
	var stamp = level.get_child(0)
	var metres = stamp.height_map
	stamp.height_map = null
	stamp.height_map = metres.duplicate()
	check_eq(height(0, 0), 57000.0, "with its map taken away and given back")
	level.add_child(stamp.duplicate())
	check_eq(height(0, 0), 114000.0, "and its duplicate")
