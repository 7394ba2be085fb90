extends "res://tests/support/test_case.gd"
## Paint, paths and scatters stay with their GroundLayer.

const RUNS = ["headless"]
const Land = preload("land.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")
const TITLES = ["grass", "rock", "sand", "mud"]
const ROCK = Vector3(0, 0, 0)
const SAND = Vector3(20, 0, 0)
const ROAD = Vector3(0, 0, 30)
const AROUND_ROCK = Rect2(-2, -2, 4, 4)


## With a spot each of layers 1 and 2, and a road and a scatter of layer 1.
func painted(layers):
	var terrain = Land.flat(self, layers)
	terrain.paint(ROCK, 8.0, 1)
	terrain.paint(SAND, 8.0, 2)
	var road = Shapers.path(terrain, [ROAD + Vector3.LEFT * 9, ROAD + Vector3.RIGHT * 9])
	road.name = "Road"
	road.clear_plants = false
	road.ground_layer = 1
	var scatter = TerrainScatter.new()
	scatter.name = "Scree"
	scatter.ground_layer = 1
	terrain.add_child(scatter)
	return terrain


func spots(terrain):
	return [ROCK, SAND].map(func(at): return Land.title_at(terrain, at))


## `title` is that of the layer that has the rock's paint, or null if none has.
func check_rock(terrain, title, what):
	var index = terrain.ground_layers.find_custom(
		func(it): return it and it.get_meta("title") == title
	)
	check_eq(
		[terrain.get_node("Road").ground_layer, terrain.get_node("Scree").ground_layer],
		[index, index],
		what
	)
	check_eq(spots(terrain), [title if title else "grass", "sand"], what)
	check_eq(Land.title_at(terrain, ROAD), title if title else "grass", what + ": the road")
	check_eq(terrain.get_node("Scree").get_transforms(AROUND_ROCK).is_empty(), title == null, what)


func test_every_way_to_move_a_layer_takes_its_paint_path_and_scatter_along():
	var terrain = painted(Land.layers(TITLES, "nothing"))
	terrain.ground_layers.reverse()
	check_rock(terrain, "rock", "reversed in place")
	terrain.ground_layers = [Land.layer("snow", "nothing")] + terrain.ground_layers
	check_rock(terrain, "rock", "after another")
	var kept = terrain.ground_layers
	await frames(1)
	kept.remove_at(1)
	check_rock(terrain, "rock", "through a kept array")
	for pair in [[1, 2], [2, 1]]:
		var held = terrain.ground_layers[pair[0]]
		terrain.ground_layers[pair[0]] = terrain.ground_layers[pair[1]]
		terrain.ground_layers[pair[1]] = held
		check_rock(terrain, "rock", "swapped")
	check_rock(Land.reopened(self, terrain, "moved.tscn"), "rock", "reopened")
	var copy = terrain.duplicate()
	add_child(copy)
	copy.ground_layers.reverse()
	check_rock(copy, "rock", "a duplicate of the node, reversed")
	check_rock(terrain, "rock", "its original")
	terrain.paint(ROCK, 8.0, 0)
	check_eq([spots(terrain)[0], spots(copy)[0]], ["snow", "snow"], "painted by the present index")


func test_a_deleted_layer_becomes_no_other_and_can_come_back():
	for known_by in ["look", "nothing"]:
		var layers = Land.layers(TITLES, known_by)
		var terrain = painted(layers)
		terrain.ground_layers.remove_at(1)
		check_rock(terrain, null, "deleted")
		terrain.ground_layers.insert(1, Land.layer("snow", known_by))
		check_rock(terrain, null, "with a new layer at its index")
		check(
			terrain.get_node("Scree").get_transforms(Rect2(-40, -40, 80, 80)).is_empty(),
			"no plants"
		)
		var reopened = Land.reopened(self, terrain, "deleted.tscn")
		check_rock(reopened, null, "reopened")
		for it in [terrain, reopened]:
			it.add_ground_layer(layers[1])
			check_rock(it, "rock", "added again")
		terrain.ground_layers = []
		check_eq(Land.index_at(terrain, ROCK), 0, "no built-in layer takes it")
		terrain.ground_layers = layers
		check_rock(terrain, "rock", "all added again")


func test_a_layer_that_is_put_in_the_place_of_another_stands_for_it():
	var layers = Land.layers(TITLES)
	var terrain = painted(layers)
	terrain.ground_layers[1] = Land.layer("snow")
	check_rock(terrain, "snow", "replaced")
	check_rock(Land.reopened(self, terrain, "replaced.tscn"), "snow", "reopened")
	terrain.ground_layers = Land.layers(["grass", "ice", "sand"], "nothing")
	check_rock(terrain, "ice", "a whole new set")
	layers.reverse()
	terrain.ground_layers = layers
	check_rock(terrain, "rock", "the first set again")


func test_a_duplicate_is_another_layer():
	var layers = Land.layers(TITLES)
	var terrain = painted(layers)
	var bytes = terrain.get_sculpt_layer().to_bytes()
	var copy = layers[1].duplicate()
	copy.set_meta("title", "copy")
	terrain.ground_layers = [layers[0], copy] + layers.slice(1)
	check_rock(terrain, "rock", "with a duplicate at its index")
	check_rock(Land.reopened(self, terrain, "copied.tscn"), "rock", "reopened")
	var other = Land.flat(self, terrain.ground_layers)
	other.get_sculpt_layer().apply_bytes(bytes)
	check_eq(spots(other), ["rock", "sand"], "an older save in another terrain")
	terrain.ground_layers.erase(layers[1])
	check_rock(terrain, null, "the original deleted")


func test_a_save_opens_after_the_scene_s_layers_have_changed():
	var terrain = painted(Land.layers(TITLES, "nothing"))
	var bytes = terrain.get_sculpt_layer().to_bytes()
	terrain.get_sculpt_layer().clear()
	terrain.ground_layers.reverse()
	var later = Land.reopened(self, terrain, "update.tscn")
	later.get_sculpt_layer().apply_bytes(bytes)
	check_rock(later, "rock", "reordered")
	terrain.ground_layers.remove_at(2)
	terrain.ground_layers.insert(1, Land.layer("snow", "nothing"))
	later = Land.reopened(self, terrain, "update.tscn")
	later.get_sculpt_layer().apply_bytes(bytes)
	check_rock(later, null, "deleted")


func test_layers_that_a_script_makes_at_each_launch_are_known_by_name_look_or_index():
	var cases = [
		["nothing", TITLES, "rock"],
		["name", ["mud", "sand", "grass", "rock"], "rock"],
		["look", ["mud", "sand", "grass", "rock"], "rock"],
		["look", ["grass", "sand", "mud"], "grass"],
		["name", ["grass", "snow", "sand"], "grass"],
		["look", ["grass", "recoloured rock", "sand"], "recoloured rock"],
	]
	for case in cases:
		var bytes = painted(Land.layers(TITLES, case[0])).get_sculpt_layer().to_bytes()
		for loads_first in [true, false]:
			var terrain = Land.flat(self)
			if loads_first:
				terrain.get_sculpt_layer().apply_bytes(bytes)
			Land.layers(case[1], case[0]).map(terrain.add_ground_layer)
			if not loads_first:
				terrain.get_sculpt_layer().apply_bytes(bytes)
			check_eq(spots(terrain), [case[2], "sand"], "%s %s" % [case, loads_first])
			terrain.ground_layers.reverse()
			check_eq(spots(terrain), [case[2], "sand"], "%s %s, reversed" % [case, loads_first])


func test_a_save_has_the_indices_of_the_moment_for_layers_that_have_nothing_else():
	var terrain = painted(Land.layers(TITLES, "nothing"))
	var edits = terrain.get_sculpt_layer()
	terrain.ground_layers.remove_at(1)
	var later = Land.flat(self, Land.layers(["grass", "sand", "mud"], "nothing"))
	later.get_sculpt_layer().apply_bytes(edits.to_bytes())
	check_eq(spots(later), ["grass", "sand"])


func test_peers_with_their_own_layers_or_none_share_all_16():
	var titles = ["grass"] + range(1, 16).map(str)
	var server = Land.flat(self)
	var clients = range(3).map(func(_i): return Land.flat(self, Land.layers(titles, "nothing")))
	for turn in 45:
		var sender = clients[turn / 15]
		sender.paint(Vector3(turn * 12, 0, 0), 5.0, 1 + turn % 15)
		var area = Rect2(turn * 12 - 5, -5, 10, 10)
		server.get_sculpt_layer().apply_bytes(sender.get_sculpt_layer().to_bytes(area))
		for client in clients:
			client.get_sculpt_layer().apply_bytes(server.get_sculpt_layer().to_bytes(area))
	for client in clients:
		client.ground_layers.reverse()
		var found = range(45).map(
			func(turn): return Land.title_at(client, Vector3(turn * 12, 0, 0))
		)
		check_eq(found, range(45).map(func(turn): return titles[1 + turn % 15]))


func test_an_index_goes_to_the_first_layer_that_gets_there():
	var terrain = painted([])
	check_eq([Land.index_at(terrain, ROCK), Land.index_at(terrain, SAND)], [1, 2], "built in")
	Land.layers(TITLES).map(terrain.add_ground_layer)
	terrain.ground_layers.reverse()
	check_rock(terrain, "rock", "added and reversed")
	terrain.ground_layers.resize(2)
	terrain.paint(ROCK, 8.0, 2)
	terrain.add_ground_layer(Land.layer("snow"))
	terrain.ground_layers.reverse()
	check_eq(spots(terrain), ["snow", "sand"], "an index that another layer once had")


func test_terrains_that_share_a_field_each_have_their_own_list():
	var terrain = painted(Land.layers(TITLES))
	var other = Stage.terrain(self, terrain.height_field)
	other.ground_layers = Land.layers(["a", "b", "c"], "nothing")
	other.ground_layers[0].automatic = true
	check_eq(spots(other), ["b", "c"], "by index")
	other.ground_layers.reverse()
	terrain.ground_layers.push_front(Land.layer("snow"))
	other.paint(ROCK, 8.0, 0)
	check_eq(
		[spots(terrain), spots(other)], [["sand", "sand"], ["c", "c"]], "painted through the other"
	)


func test_a_17th_layer_takes_the_room_of_a_deleted_one():
	var terrain = Land.flat(self, Land.layers(["grass"] + range(1, 16).map(str)))
	for index in 16:
		terrain.paint(Vector3(index * 12, 0, 0), 5.0, index)
	terrain.ground_layers.remove_at(3)
	terrain.add_ground_layer(Land.layer("snow"))
	terrain.paint(Vector3(16 * 12, 0, 0), 5.0, 15)
	var found = range(17).map(func(index): return Land.title_at(terrain, Vector3(index * 12, 0, 0)))
	check_eq(found, ["grass", "1", "2", "grass"] + range(4, 16).map(str) + ["snow"])


func test_a_record_that_cannot_be_read_is_kept():
	var terrain = painted(Land.layers(TITLES))
	expect_error("damaged or from a newer version")
	terrain.set("_roster", PackedInt64Array([2, 7]))
	check_eq(terrain.get("_roster"), PackedInt64Array([2, 7]))
	check_rock(terrain, "rock", "by the layers' own ids")
