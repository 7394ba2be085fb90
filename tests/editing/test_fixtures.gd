extends "res://tests/support/test_case.gd"
## Each folder of fixtures was written by the add-on that brought its format, the first by commit
## 0a68b2b. `expected.json` holds what that add-on showed, but with today's junctions where the
## roads meet.

const RUNS = ["headless"]
const Land = preload("land.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const FOLDERS = ["res://tests/editing/fixtures/format_1/", "res://tests/editing/fixtures/format_2/"]
const TITLES = ["grass", "rock", "sand", "mud"]
const CRATER = Vector3(-10, 0, 0)


func check_shows(terrain, folder, state, what):
	var expected = JSON.parse_string(FileAccess.get_file_as_string(folder + "expected.json"))[state]
	check_eq(Land.heights(terrain), expected.heights, "%s%s: heights" % [folder, what])
	check_eq(Land.cover(terrain), expected.cover, "%s%s: cover" % [folder, what])


func add_roads(terrain):
	for road in [
		[Vector3(-38, 1, 0), Vector3(38, 2, 0), 3], [Vector3(20, 0, -38), Vector3(20, 3, 38), 2]
	]:
		Shapers.path(terrain, road.slice(0, 2)).ground_layer = road[2]
		terrain.get_height(Vector3.ZERO)


func test_scenes_open_whole_and_then_stay_with_their_layers():
	for folder in FOLDERS:
		var terrain = Land.opened(self, folder + "scene.tscn")
		terrain.ground_layers.reverse()
		check_shows(terrain, folder, "scene", "reordered at once")
		terrain = Land.reopened(self, terrain, "resaved.tscn")
		check_shows(terrain, folder, "scene", "saved and reopened")
		var scree = terrain.ground_layers[terrain.get_node("Scree").ground_layer]
		check_eq(scree.get_meta("title"), "rock", "the scatter's layer")


func test_a_save_opens_over_its_scene_and_can_be_saved_again():
	for folder in FOLDERS:
		var file = folder + "scene.edits"
		for launch in 3:
			var terrain = Land.opened(self, folder + "scene.tscn")
			check_eq(terrain.get_sculpt_layer().load_from_file(file), OK)
			terrain.ground_layers.reverse()
			check_shows(terrain, folder, "played", "launch %d" % launch)
			file = scratch_path("played.edits")
			terrain.get_sculpt_layer().save_to_file(file)


func test_a_save_opens_after_a_script_has_saved_and_then_reordered_its_scene():
	var terrain = Land.reopened(self, Land.opened(self, FOLDERS[0] + "scene.tscn"), "first.tscn")
	terrain.ground_layers.reverse()
	terrain = Land.reopened(self, terrain, "second.tscn")
	terrain.get_sculpt_layer().load_from_file(FOLDERS[0] + "scene.edits")
	check_shows(terrain, FOLDERS[0], "played", "reordered")


func test_a_save_opens_before_or_after_a_script_makes_the_layers_and_roads():
	for folder in FOLDERS:
		for loads_first in [true, false]:
			var file = folder + "script.edits"
			for launch in 2:
				var terrain = Land.flat(self)
				if loads_first:
					terrain.get_sculpt_layer().load_from_file(file)
					await frames(2)
				Land.layers(TITLES, "nothing").map(terrain.add_ground_layer)
				add_roads(terrain)
				if not loads_first:
					await frames(2)
					terrain.get_sculpt_layer().load_from_file(file)
				check_shows(terrain, folder, "script", "%s, launch %d" % [loads_first, launch])
				file = scratch_path("script.edits")
				terrain.get_sculpt_layer().save_to_file(file)
				await frames(1)
				Shapers.path(terrain, [Vector3(-10, 7, -20), Vector3(-10, 7, 20)]).priority = 1
				check_eq(terrain.get_height(CRATER), 7.0, "a new road over a loaded crater")


func test_a_new_path_levels_a_crater_that_a_scene_has_on_a_path():
	for folder in FOLDERS:
		var terrain = Land.opened(self, folder + "scene.tscn")
		Shapers.path(terrain, [Vector3(-10, 7, -20), Vector3(-10, 7, 20)]).priority = 1
		check_eq(terrain.get_height(CRATER), 7.0, "at once")
		check_eq(Land.reopened(self, terrain, "crossed.tscn").get_height(CRATER), 7.0, "reopened")


func test_a_packet_opens_at_another_cell_size():
	for folder in FOLDERS:
		var terrain = Land.flat(self, [], 0.5)
		terrain.raise(Vector3(50, 0, 0), 4.0, 1.0)
		var packet = FileAccess.get_file_as_bytes(folder + "packet.edits")
		for repeat in 2:
			check_eq(terrain.get_sculpt_layer().apply_bytes(packet), OK)
			check_eq(
				Array(terrain.get_heights([Vector3(-25, 0, 2), Vector3(50, 0, 0)])), [3.0, 1.0]
			)


func test_a_format_1_save_replaces_the_layer_that_it_came_from_and_no_other():
	var mound = Vector3(-25, 0, 2)
	var terrain = Land.flat(self)
	terrain.raise(mound, 7.0, 3.0)
	terrain.height_field.cell_size = 0.5
	for repeat in 2:
		terrain.get_sculpt_layer().load_from_file(FOLDERS[0] + "script.edits")
		check_eq(terrain.get_height(mound), 3.0, "a mound that the scene has too")
	terrain = Land.flat(self)
	terrain.raise(mound, 7.0, 10.0)
	terrain.height_field.add_layer(SculptLayer.new())
	terrain.get_sculpt_layer().load_from_file(FOLDERS[0] + "script.edits")
	check_eq(terrain.get_height(mound), 13.0, "a layer of the player's on top of the level's")


func test_a_scene_that_overrides_the_layers_of_an_older_one_keeps_its_indices():
	var text = """[gd_scene format=3]
[ext_resource type="PackedScene" path="%sscene.tscn" id="1"]
[ext_resource type="GroundLayer" path="%srock.tres" id="2"]
[sub_resource type="GroundLayer" id="a"]
[sub_resource type="GroundLayer" id="b"]
automatic = false
[node name="Terrain" instance=ExtResource("1")]
ground_layers = [SubResource("a"), SubResource("b"), SubResource("b"), ExtResource("2")]
"""
	var path = scratch_path("inherited.tscn")
	FileAccess.open(path, FileAccess.WRITE).store_string(text % [FOLDERS[0], FOLDERS[0]])
	var terrain = load(path).instantiate()
	add_child(terrain)
	check_eq(
		[Land.index_at(terrain, Vector3(-20, 0, 20)), terrain.get_node("Scree").ground_layer],
		[1, 1]
	)
