extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Land = preload("land.gd")
const Repository = preload("repository.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const FIXTURE = "res://tests/editing/fixtures/format_5/"
const SITE = Repository.SITES[0]


func level():
	var terrain = Land.flat(self, Land.layers(["grass", "rock", "sand", "mud"]))
	terrain.name = "Terrain"
	terrain.view_distance = 50.0
	Garden.scatter(terrain, {name = "Forest", density = 0.05})
	var road = Shapers.path(terrain, [SITE + Vector3(-9, 1, -30), SITE + Vector3(-9, 1, 30)])
	road.name = "Road"
	for child in terrain.find_children("*", "", true, false):
		child.owner = terrain
	return terrain


func repository_of(terrain, title, has_crlf = false):
	var repository = Repository.new(scratch_path(title), has_crlf)
	save_scene(terrain, repository.scene)
	terrain.free()
	check(repository.commit(), "Git commits")
	return repository


## Makes a branch for each of two changes, and gives what each then shows at its site.
func fork(repository, change):
	var looks = []
	for side in 2:
		repository.branch("side%d" % side)
		var terrain = Land.opened(self, repository.scene)
		change.call(terrain, side)
		looks.append(Repository.look(terrain, side))
		save_scene(terrain, repository.scene)
		terrain.free()
		check(repository.commit(), "the branch has changes")
	return looks


func check_shows(terrain, looks, what):
	for side in 2:
		check_eq(Repository.look(terrain, side), looks[side], "%s, site %d" % [what, side])


func test_branches_merge_whether_or_not_the_base_has_edits():
	for base in ["unedited", "edited", "crlf"]:
		var terrain = level()
		if base != "unedited":
			terrain.paint(SITE, 30.0, 3)
			terrain.raise(SITE + Vector3(-9, 0, 0), 4.0, -1.0)
		var repository = repository_of(terrain, base, base == "crlf")
		var looks = fork(repository, Repository.edit)
		check(repository.git("merge side0"), base + ": a clean merge")
		var bytes = FileAccess.get_file_as_bytes(repository.scene)
		check_eq(bytes.has(13), base == "crlf", "carriage returns")
		terrain = Land.opened(self, repository.scene)
		check_shows(terrain, looks, base)
		save_scene(terrain, repository.scene)
		check(repository.git("diff --exit-code"), base + ": saving again changes nothing")
		terrain.free()


func test_a_small_stroke_changes_one_line():
	var terrain = level()
	Repository.edit(terrain, 0)
	Repository.edit(terrain, 1)
	var repository = repository_of(terrain, "small")
	terrain = Land.opened(self, repository.scene)
	terrain.raise(Repository.SITES[1], 2.0, 1.0)
	save_scene(terrain, repository.scene)
	var output = []
	repository.git("diff --numstat", output)
	check_eq(output[0].strip_edges(), "1\t1\tlevel.tscn")


func test_a_reload_keeps_nothing_of_the_branch_before():
	var repository = repository_of(level(), "reload")
	var terrain = load(repository.scene).instantiate()
	add_child(terrain)
	var field = terrain.height_field
	field.cell_size = 2.0
	terrain.raise(SITE, 6.0, 1.0)
	ResourceLoader.load(repository.scene, "", ResourceLoader.CACHE_MODE_REPLACE)
	check_eq([terrain.get_height(SITE), field.cell_size, field.layers], [0.0, 1.0, []])


func test_a_conflict_is_reported_and_kept_until_a_side_is_picked():
	var repository = repository_of(level(), "conflict")
	fork(repository, func(terrain, side): terrain.raise(SITE, 3.0, 5.0 + side))
	check(not repository.git("merge side0"), "Git reports it")
	var markers = FileAccess.get_file_as_string(repository.scene).get_slice('_edits = "', 1)
	expect_error("is a marker of a merge conflict")
	expect_warning("data is passed over")
	var terrain = Land.opened(self, repository.scene)
	terrain.raise(Vector3(500, 0, 0), 3.0, 1.0)
	save_scene(terrain, repository.scene)
	terrain.free()
	check(markers.get_slice('"', 0) in FileAccess.get_file_as_string(repository.scene), "kept")
	repository.git("reset --hard")
	check(repository.git("merge -X theirs side0"), "a side is picked")
	check_eq(Land.opened(self, repository.scene).get_height(SITE), 5.0)


func test_edits_at_another_cell_size_survive_a_merge():
	var base = level()
	base.get_sculpt_layer()
	var repository = repository_of(base, "cells")
	var change = func(terrain, side):
		terrain.height_field.cell_size = [0.5, 1.0][side]
		terrain.raise(Repository.SITES[side], 3.0, 2.0)
	fork(repository, change)
	check(repository.git("merge side0"), "a clean merge")
	var terrain = Land.opened(self, repository.scene)
	for copy in [terrain, Land.reopened(self, terrain, "cells.tscn")]:
		check_eq(Array(copy.get_heights(Repository.SITES)), [2.0, 2.0])


func test_edits_that_a_merge_leaves_in_the_spare_layer_are_not_lost():
	var edited = Land.flat(self)
	edited.raise(SITE, 3.0, 2.0)
	var terrain = ClipmapTerrain.new()
	add_child(terrain)
	var hill = terrain.get_height(SITE)
	terrain.set("_spare_layer", edited.get_sculpt_layer().duplicate())
	check_near(terrain.get_height(SITE), hill + 2.0, 1e-4, "on a terrain")
	var field = Fields.of([])
	field.set("_spare_layer", edited.get_sculpt_layer().duplicate())
	check_eq(field.get_height(Vector2(SITE.x, SITE.z)), 2.0, "on a field")


func test_the_fixture_opens_and_is_written_as_it_was():
	var expected = JSON.parse_string(FileAccess.get_file_as_string(FIXTURE + "expected.json"))
	var terrain = Land.opened(self, FIXTURE + "scene.tscn")
	check_shows(terrain, expected, "the scene")
	for file in ["copy.tscn", "copy.scn"]:
		check_shows(Land.reopened(self, terrain, file), expected, file)
	var edits = terrain.get_sculpt_layer()
	var text = edits.get("_edits")
	check(text in FileAccess.get_file_as_string(FIXTURE + "scene.tscn"), "the same lines")
	edits.clear()
	check_eq(edits.load_from_file(FIXTURE + "script.edits"), OK)
	check_shows(terrain, expected, "the save")
	check(edits.to_bytes() == FileAccess.get_file_as_bytes(FIXTURE + "script.edits"), "its bytes")
	check(edits.get("_edits") == text, "the same lines from tiles that are packed anew")
