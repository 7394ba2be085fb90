extends "res://tests/support/test_case.gd"
## Copies by their ids.

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("garden.gd")
const Stage = preload("res://tests/support/stage.gd")
const AREA = Rect2(0, 0, 60, 60)
const FIXTURE = "res://tests/editing/fixtures/format_4/"

var terrain
var forest


func _ready():
	forest = plant()
	terrain = forest.get_parent()


func plant():
	var ground = Stage.terrain(self, Fields.of([Fields.noise_layer(10.0)]))
	var settings = {name = "Forest", density = 0.02, max_slope = 32.0}
	var scatter = Garden.scatter(ground, settings, Garden.tree({name = "Spruce"}))
	scatter.add_child(Garden.configure(Garden.fir(), {name = "Fir"}))
	return scatter


## What stands, in the terrain's own space.
func census(scatter, area = AREA):
	var origin = scatter.get_parent().position
	var found = {}
	for copy in scatter.get_instances(Rect2(area.position + Vector2(origin.x, origin.z), area.size)):
		found[copy.id] = [copy.transform.translated(-origin), copy.source.name]
	return found


func check_same(found, expected, what):
	check_eq(found.size(), expected.size(), what)
	for id in expected:
		if check(id in found, what):
			check_near(found[id][0].origin, expected[id][0].origin, 1e-3, what)
			check_eq([found[id][0].basis, found[id][1]], [expected[id][0].basis, expected[id][1]], what)


func test_a_felled_tree_stays_gone_and_its_neighbours_stay():
	var expected = census(forest)
	var id = expected.keys()[7]
	var at = expected[id][0].origin
	var bushes = Garden.scatter(terrain, {seed = 3, exclusions = [forest], exclusion_margin = 2.0})
	var undergrowth = Garden.ids(bushes, AREA)
	check_eq([forest.remove_instance(id), forest.remove_instance(id)], [true, false])
	expected.erase(id)
	check_eq(census(forest), expected, "at once")
	check_eq(Garden.ids(bushes, AREA), undergrowth, "the plants that avoided it")
	bushes.free()
	remove_child(terrain)
	add_child(terrain)
	terrain.position = Vector3(-4096, 0, 2048)
	check_same(census(forest), expected, "after leaving, and a shift")

	var edits = terrain.get_sculpt_layer()
	edits.save_to_file(scratch_path("forest.edits"))
	var loaded = plant()
	loaded.get_parent().get_sculpt_layer().load_from_file(scratch_path("forest.edits"))
	check_eq(census(loaded), expected, "loaded")
	var client = plant()
	var own = Garden.ids(client, Rect2(200, 200, 20, 20))[0]
	client.remove_instance(own)
	var around = Rect2(at.x - 1, at.z - 1, 2, 2)
	check(edits.to_bytes(around).size() < 128, "the packet is small")
	client.get_parent().get_sculpt_layer().apply_bytes(edits.to_bytes(around))
	check_eq([census(client), client.get_instance(own)], [expected, {}], "on a client")
	check_eq([forest.restore_instance(id), forest.restore_instance(id)], [true, false])
	client.get_parent().get_sculpt_layer().apply_bytes(edits.to_bytes(around))
	check_eq(client.get_instance(id).transform.origin, at, "restored there too")


func test_undo_clearing_and_scenes_carry_the_changes():
	var edits = terrain.get_sculpt_layer()
	var before = [census(forest), edits.snapshot()]
	var told = []
	terrain.terrain_changed.connect(told.append)
	await frames(1)
	check_eq(forest.remove_instances(before[0].keys().slice(0, 5)), 5)
	forest.add_instance(forest.get_node("Fir"), Transform3D(Basis(), Vector3(5, 3, 5)))
	var after = [census(forest), edits.snapshot()]
	await frames(2)
	check(told.any(func(box): return box.has_point(Vector3(5, 0, 5))), "the terrain tells of it")
	for state in [before, after]:
		edits.restore(state[1])
		check_eq(census(forest), state[0], "undone or redone")
	forest.name = "Renamed"
	forest.get_node("Fir").name = "Pine"
	for node in terrain.find_children("*", "", true, false):
		node.owner = terrain
	save_scene(terrain, scratch_path("forest.tscn"))
	var reopened = load(scratch_path("forest.tscn")).instantiate()
	add_child(reopened)
	check_eq(census(reopened.get_node("Renamed")).keys(), after[0].keys(), "renamed and reopened")
	edits.clear(AREA)
	check_eq(census(forest).keys(), before[0].keys(), "cleared")


func test_a_scatter_that_gets_anothers_density_after_it_was_added_has_its_own_places():
	var own = Garden.ids(forest, AREA)
	var late = Garden.scatter(terrain)
	check_eq(late.seed, 0, "with another density")
	late.density = forest.density
	var places = Garden.places(forest.get_transforms(AREA))
	var others = Garden.places(late.get_transforms(AREA))
	check(others.size() > 20 and not others.any(places.has), "no place is shared")
	check_eq(Garden.ids(forest, AREA), own, "the first keeps its places")
	await frames(2)
	for density in [0.01, 0.5, 0.0, forest.density]:
		late.density = density
	check_eq(Garden.places(late.get_transforms(AREA)), others, "after a graphics option")


func test_a_graphics_option_that_is_undone_changes_no_plant():
	var grass = Garden.scatter(terrain, {density = 0.04})
	var before = [grass, forest].map(Garden.ids.bind(AREA))
	# Once while the level starts, and once in play. Each density passes through the other's.
	for turn in 2:
		for share in [0.0, 1.0, 0.5, 1.0, 2.0, 1.0]:
			grass.density = 0.04 * share
			forest.density = 0.02 * share
		check_eq([grass.seed, forest.seed], [0, 0], "the seeds")
		check_eq([grass, forest].map(Garden.ids.bind(AREA)), before, "the plants")
		await frames(2)


func test_an_added_copy_is_like_any_other_and_is_its_scatters_alone():
	var twin = Garden.scatter(terrain, {density = 0.02})
	twin.seed = forest.seed
	var others = Garden.ids(twin, AREA)
	var place = Transform3D(Basis(Vector3.UP, 1.0).scaled(Vector3.ONE * 30), Vector3(30, 20, 30))
	var id = forest.add_instance(forest.get_node("Fir"), place)
	check(forest.add_instance(forest.get_node("Fir"), place) != id, "another in the same place")
	check_eq(Garden.ids(twin, AREA), others, "a scatter with the same places")
	forest.seed = 5
	forest.density = 0.0
	forest.move_child(forest.get_node("Fir"), 0)
	check(forest.get_instance(id).transform.is_equal_approx(place), "with other settings")
	var hit = forest.intersect_ray(Vector3(80, 500, 30), Vector3(80, 0, 30))
	check_eq(hit.get("source"), forest.get_node("Fir"), "far from its origin")
	terrain.raise(Vector3(30, 0, 30), 5.0, 2.0)
	forest.remove_instance(id)
	check_eq(forest.get_instance(id), {}, "removed")
	forest.restore_instance(id)
	check_near(forest.get_instance(id).transform.origin.y, 22.0, 1e-3, "it has risen")


func test_digging_moves_a_tree_and_replants_only_ferns():
	var before = census(forest)
	var id = before.keys()[7]
	var at = before[id][0].origin
	var grass = Garden.scatter(terrain, {density = 9.0, max_slope = 32.0}, Garden.fern())
	var tufts = Garden.ids(grass, AREA).size()
	terrain.raise(at + Vector3.RIGHT, 2.0, -2.5)
	check_eq(census(forest).keys(), before.keys(), "the same trees")
	var dug = forest.get_instance(id).transform
	check(dug.origin.y < at.y - 0.5, "it has sunk")
	check_near(dug.origin.y, terrain.get_height(at), 1e-4, "on the ground")
	check(Garden.ids(grass, AREA).size() < tufts, "grass has left the pit's sides")
	forest.replant_after_sculpting = true
	check_eq(forest.get_instance(id), {}, "the option applies the slope rule")
	forest.replant_after_sculpting = false
	forest.remove_instance(id)
	terrain.flatten(at, 6.0)
	check_eq(forest.get_instance(id), {}, "levelling does not bring a felled tree back")


func test_a_ray_finds_a_tree_from_kilometres_away():
	forest.density = 0.00001
	var copy = forest.get_instances(Rect2(9000, 9000, 600, 600))[0]
	var aim = copy.transform * Vector3(0, 1, 0)
	var from = aim + Vector3(-5000, 400, -3000)
	var hit = forest.intersect_ray(from, aim + (aim - from) * 0.01)
	check_eq(hit.get("id"), copy.id)
	check(hit.position.distance_to(aim) < 5.0 and hit.normal.dot(from - aim) > 0.0, "its near side")
	check_eq(forest.intersect_ray(from, from.lerp(aim, 0.99)), {}, "a ray that ends before it")
	check_eq(forest.find_instance(aim + Vector3.UP * 60, 20.0), {}, "nothing so near")
	check_eq(JSON.parse_string(JSON.stringify(copy.id)), copy.id, "an id survives JSON")


func test_the_stored_format_opens():
	var scene = load(FIXTURE + "scene.tscn").instantiate()
	add_child(scene)
	terrain.get_sculpt_layer().load_from_file(FIXTURE + "script.edits")
	var expected = str_to_var(FileAccess.get_file_as_string(FIXTURE + "expected.txt"))
	check_same(census(forest, Rect2(0, 0, 24, 24)), expected, "a save")
	check_same(census(scene.get_node("Forest"), Rect2(0, 0, 24, 24)), expected, "a scene")
	var bytes = FileAccess.get_file_as_bytes(FIXTURE + "script.edits")
	check_eq(terrain.get_sculpt_layer().to_bytes(), bytes, "it is written as it was")


func test_damaged_data_is_refused_and_kept():
	var id = census(forest).keys()[0]
	forest.remove_instance(id)
	var edits = terrain.get_sculpt_layer()
	var bytes = edits.to_bytes()
	bytes[-3] ^= 1
	for method in ["apply_bytes", "SculptLayer", "passed over"]:
		(expect_warning if method == "passed over" else expect_error).call("damaged")
	check_eq(edits.apply_bytes(bytes), ERR_FILE_CORRUPT)
	check_eq(forest.get_instance(id), {}, "the tree is still gone")
	edits.set("_data", bytes)
	check(forest.remove_instance(id), "another layer takes new edits")
	check_eq(edits.get("_data"), bytes, "the damaged bytes are saved as they are")


func test_bad_calls_are_named_and_change_nothing():
	var before = census(forest)
	var fir = forest.get_node("Fir")
	for text in ["the id -5", "the id 1", "the id 3", "not a child", "at most 1000", "268,000 km"]:
		expect_error(text)
	check(not forest.remove_instance(-5) and not forest.restore_instance(1), "no such copies")
	check_eq(forest.remove_instances([before.keys()[0], 3]), 0)
	check_eq(forest.add_instance(terrain, Transform3D()), -1)
	check_eq(forest.add_instance(fir, Transform3D().scaled(Vector3.ONE * NAN)), -1)
	check_eq(forest.add_instance(fir, Transform3D().translated(Vector3.ONE * 1e9)), -1)
	for text in ["max_distance is inf", "from is (NaN", "Cast it in parts"]:
		expect_error(text)
	check_eq(forest.find_instance(Vector3.ZERO, INF), {})
	check_eq(forest.intersect_ray(Vector3.ONE * NAN, Vector3.ZERO), {})
	check_eq(forest.intersect_ray(Vector3.ZERO, Vector3.ONE * 1e9), {})
	check_eq(census(forest), before)


func test_a_stroke_after_a_felling_is_on_the_fields_own_grid():
	var heights = []
	for fells in [false, true]:
		var land = Stage.terrain(self, Fields.of([Fields.noise_layer(40.0)], 2.0))
		var scatter = Garden.scatter(land)
		if fells:
			scatter.remove_instance(Garden.ids(scatter, Rect2(0, 0, 9, 9))[0])
		land.flatten(Vector3(300, 5, 300), 10.0)
		heights.append(land.get_height(Vector3(302, 0, 301)))
	check_eq(heights[1], heights[0])


func test_scatters_of_one_name_beside_the_terrain_keep_their_added_copies_apart():
	var land = Stage.terrain(self)
	var scatters = []
	for title in ["Trees", "Rocks"]:
		add_child(Garden.configure(Node3D.new(), {name = title}))
		scatters.append(Garden.scatter(get_node(title), {name = "All", density = 0.0}))
		scatters[-1].terrain = land
	scatters[0].add_instance(scatters[0].get_child(0), Transform3D.IDENTITY)
	check_eq(scatters.map(func(it): return it.get_instances(Rect2(-1, -1, 2, 2)).size()), [1, 0])
