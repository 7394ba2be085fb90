extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")


func edit_at_random(terrain, count, random_seed):
	var random = RandomNumberGenerator.new()
	random.seed = random_seed
	for i in count:
		var at = Vector3(random.randfn(0, 30), random.randfn(0, 9), random.randfn(0, 30))
		var radius = random.randf_range(0.5, 14.0)
		match random.randi() % 5:
			0:
				terrain.raise(at, radius, random.randfn(0, 4))
			1:
				terrain.flatten(at, radius)
			2:
				terrain.smooth(at, radius, random.randf())
			3:
				terrain.set_hole(at, radius / 3.0, random.randf() < 0.6)
			4:
				terrain.paint(at, radius, random.randi() % 16, random.randf())


## The bits of the heights around the origin, holes included.
func bits(terrain):
	var places = PackedVector3Array()
	for z in range(-100, 100):
		for x in range(-100, 100):
			places.append(Vector3(x, 0, z))
	return terrain.get_heights(places).to_byte_array()


func test_undo_gives_back_the_first_heights_and_loading_the_last_bit_for_bit():
	var terrain = Stage.terrain(self, Fields.hills())
	var layer = terrain.get_sculpt_layer()
	var history = []
	for step in 10:
		history.append([layer.snapshot(), bits(terrain)])
		edit_at_random(terrain, 30, step)
	var last = bits(terrain)
	check(last != history[0][1], "the edits did something")
	for file in ["field.tres", "field.res"]:
		ResourceSaver.save(terrain.height_field, scratch_path(file))
		check(bits(Stage.terrain(self, load(scratch_path(file)))) == last, file)
	check_eq(layer.save_to_file(scratch_path("game.edits")), OK, "saving")
	var bytes = layer.to_bytes()
	history.reverse()
	for step in history:
		layer.restore(step[0])
		check(bits(terrain) == step[1], "a step of undo")
	check_eq(layer.load_from_file(scratch_path("game.edits")), OK, "loading")
	check(bits(terrain) == last and layer.to_bytes() == bytes, "the save game")


func test_ten_craters_100_km_apart_save_in_under_200_kb():
	var terrain = Stage.terrain(self)
	for i in 10:
		terrain.raise(Vector3(i * 1e5, 0, i * -1e5), 8.0, -3.0)
	ResourceSaver.save(terrain.height_field, scratch_path("craters.tres"))
	var size = FileAccess.get_size(scratch_path("craters.tres"))
	check(size > 2000 and size < 30_000, "%d bytes" % size)


func test_a_client_follows_the_bytes_of_each_changed_area():
	var server = Stage.terrain(self, Fields.hills())
	var client = Stage.terrain(self, Fields.hills())
	client.raise(Vector3(500, 0, 0), 5.0, 2.0)
	var own = client.get_height(Vector3(500, 0, 0))
	var send = func(box):
		var area = Rect2(box.position.x, box.position.z, box.size.x, box.size.z)
		client.get_sculpt_layer().apply_bytes(server.get_sculpt_layer().to_bytes(area))
	server.terrain_changed.connect(send)
	for step in 6:
		edit_at_random(server, 8, step)
		if step == 4:
			server.get_sculpt_layer().clear(Rect2(-20, -20, 45, 45))
		await frames(2)
		check(bits(client) == bits(server), "step %d" % step)
	check_eq(client.get_height(Vector3(500, 0, 0)), own, "the client's edit elsewhere")


func test_an_empty_rectangle_names_no_edits():
	var terrain = Stage.terrain(self, Fields.flat())
	var layer = terrain.get_sculpt_layer()
	var missed = Rect2(0, 0, 5, 5).intersection(Rect2(50, 50, 5, 5))
	var nothing = layer.to_bytes(missed)
	terrain.raise(Vector3.ZERO, 8.0, 2.0)
	layer.clear(missed)
	check_eq(terrain.get_height(Vector3.ZERO), 2.0, "after clearing it")
	check_eq(layer.apply_bytes(nothing), OK)
	check_eq(terrain.get_height(Vector3.ZERO), 2.0, "after applying its bytes")
	layer.clear()
	check_eq(layer.get_tile_count(), 0, "with the area left out")


func spoiled_saves():
	var terrain = Stage.terrain(self, Fields.flat())
	terrain.raise(Vector3.ZERO, 8.0, 2.0)
	var good = terrain.get_sculpt_layer().to_bytes()
	var flipped = good.duplicate()
	flipped[100] ^= 1
	var newer = good.duplicate()
	newer[4] = 6
	return [["damaged", flipped], ["damaged", good.slice(0, -5)], ["format 6", newer]]


func test_a_damaged_or_newer_file_is_refused_and_not_overwritten():
	var terrain = Stage.terrain(self, Fields.flat())
	terrain.raise(Vector3.ZERO, 8.0, 7.0)
	var path = scratch_path("spoiled.edits")
	for save in spoiled_saves():
		FileAccess.open(path, FileAccess.WRITE).store_buffer(save[1])
		expect_error(save[0])
		check(terrain.get_sculpt_layer().load_from_file(path) != OK, "loading fails")
		check_eq(terrain.get_height(Vector3.ZERO), 7.0, "the edits that were there")
		expect_error("was not overwritten")
		check(terrain.get_sculpt_layer().save_to_file(path) != OK, "saving fails")
		check(FileAccess.get_file_as_bytes(path) == save[1], "the file")
	expect_error("cannot be written")
	check(
		terrain.get_sculpt_layer().save_to_file(scratch_path("absent/a.edits")) != OK, "no folder"
	)


func test_a_resource_with_damaged_or_newer_edits_keeps_them_through_editing_and_saving():
	var saves = spoiled_saves()
	for i in saves.size():
		var layer = SculptLayer.new()
		expect_error(saves[i][0])
		layer.set("_data", saves[i][1])
		expect_warning("layers[0].data is passed over")
		var terrain = Stage.terrain(self, Fields.of([layer]))
		terrain.raise(Vector3.ZERO, 4.0, 1.0)
		check_eq(terrain.get_height(Vector3.ZERO), 1.0, "only the new edit")
		var path = scratch_path("kept%d.tres" % i)
		ResourceSaver.save(terrain.height_field, path)
		expect_error(saves[i][0])
		check(load(path).layers[0].get("_data") == saves[i][1], "the saved data")


func test_the_fixture_of_format_1_opens():
	var terrain = Stage.terrain(self, Fields.flat())
	terrain.height_field.cell_size = 0.5
	check_eq(terrain.get_sculpt_layer().load_from_file("res://tests/editing/format_1.edits"), OK)
	check_eq(terrain.get_height(Vector3(-16, 0, -16)), -3.0, "a crater")
	check_eq(terrain.get_height(Vector3(100000, 0, 40)), 1.5, "a mound on a road")
	check(is_nan(terrain.get_height(Vector3(20, 0, 4))), "a hole")
