extends "res://tests/support/test_case.gd"
## Layers 16 to 31, and format 3, which only they need.

const RUNS = ["headless"]
const Land = preload("land.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const FIXTURES = "res://tests/editing/fixtures/format_3/"
const ROAD = Vector3(0, 0, 30)
const ON_THE_ROAD = Vector3(20, 0, 30)


func titles():
	return ["grass"] + range(1, 32).map(str)


func site(index):
	return Vector3(10 * (index % 8) - 35, 0, 10 * (index >> 3) - 25)


func title_at(terrain, at):
	return terrain.get_ground_layer(at).get_meta("title")


func add_road(terrain):
	Shapers.path(terrain, [Vector3(-38, 0, 30), Vector3(38, 0, 30)]).ground_layer = 29


## The fixtures were saved from this.
func painted():
	var terrain = Land.flat(self, Land.layers(titles(), "name"))
	add_road(terrain)
	for index in 32:
		terrain.paint(site(index), 4.0, index)
	terrain.paint(ON_THE_ROAD, 4.0, 18)
	var scatter = TerrainScatter.new()
	scatter.name = "Scatter"
	scatter.ground_layer = 27
	terrain.add_child(scatter)
	return terrain


func check_shows(terrain, what):
	var places = range(32).map(site) + [ROAD, ON_THE_ROAD]
	check_eq(places.map(func(at): return title_at(terrain, at)), titles() + ["29", "18"], what)


func check_plants(terrain, what):
	var plants = terrain.get_node("Scatter").get_transforms(Rect2(-40, -40, 80, 80))
	var is_at_home = func(plant): return plant.origin.distance_to(site(27)) < 5.0
	check(plants and plants.all(is_at_home), what + ": plants")


func format_of(terrain):
	return terrain.get_sculpt_layer().to_bytes().decode_u32(4)


func test_paint_paths_and_scatters_stay_with_any_of_32_layers():
	var terrain = painted()
	for what in ["as made", "reversed and reopened"]:
		check_shows(terrain, what)
		check_plants(terrain, what)
		terrain.ground_layers.push_front(terrain.ground_layers.pop_back())
		terrain.ground_layers.reverse()
		terrain = Land.reopened(self, terrain, "many.tscn")


func test_a_packet_carries_high_layers_to_a_peer_with_paint_of_its_own():
	var peer = Land.flat(self, Land.layers(titles(), "name"))
	add_road(peer)
	peer.paint(Vector3(200, 0, 0), 4.0, 20)
	peer.ground_layers.reverse()
	var packet = painted().get_sculpt_layer().to_bytes(Rect2(-50, -50, 100, 100))
	check_eq(peer.get_sculpt_layer().apply_bytes(packet), OK)
	check_shows(peer, "the packet")
	check_eq(title_at(peer, Vector3(200, 0, 0)), "20", "its own")


func test_format_3_is_written_only_while_a_high_layer_is_painted():
	var terrain = Land.flat(self, Land.layers(titles(), "name"))
	for index in 16:
		terrain.paint(site(index), 4.0, index)
	check_eq(format_of(terrain), 2, "16 of 32 layers")
	terrain.paint(site(16), 4.0, 16)
	check_eq(format_of(terrain), 3, "the 17th")
	terrain.paint(site(16), 9.0, -1)
	check_eq(format_of(terrain), 2, "erased")


func test_the_fixtures_of_format_3_open():
	var terrain = Land.opened(self, FIXTURES + "scene.tscn")
	terrain.ground_layers.reverse()
	check_shows(terrain, "the scene")
	check_plants(terrain, "the scene")
	terrain = Land.flat(self, Land.layers(titles(), "name"))
	add_road(terrain)
	terrain.ground_layers.reverse()
	check_eq(terrain.get_sculpt_layer().load_from_file(FIXTURES + "script.edits"), OK)
	check_shows(terrain, "the save")
