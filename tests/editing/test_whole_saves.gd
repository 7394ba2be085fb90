extends "res://tests/support/test_case.gd"
## One call covers the edits of all of a field's layers.

const RUNS = ["headless"]
const Land = preload("land.gd")
const PLACES = [Vector3(8, 0, 8), Vector3(-48, 0, -48), Vector3(64, 0, 0)]


func heights(terrain):
	return Array(terrain.get_heights(PLACES)).map(func(it): return snappedf(it, 0.001))


## Heights 5, 2 and 1, each in a layer of its own. Returns the first of those.
func edit_in_three_layers(terrain):
	var first = terrain.get_sculpt_layer()
	terrain.raise(PLACES[0], 12.0, 5.0)
	first.enabled = false
	terrain.raise(PLACES[1], 5.0, 2.0)
	first.enabled = true
	terrain.height_field.cell_size = 0.5
	terrain.raise(PLACES[2], 5.0, 1.0)
	return first


func test_loading_and_saving_at_each_launch_neither_loses_nor_doubles_an_edit():
	for keeps_reference in [true, false]:
		var file = scratch_path("launches_%s.edits" % keeps_reference)
		var launches = [1.0, 0.5, 0.5, 2.0, 1.0, 0.5]
		for launch in launches.size():
			var terrain = Land.flat(self, [], launches[launch])
			var kept = terrain.get_sculpt_layer()
			if launch > 0:
				check_eq(kept.load_from_file(file), OK)
				check_eq(terrain.get_sculpt_layer().load_from_file(file), OK)
			terrain.raise(PLACES[0], 12.0, 1.0)
			check_eq(heights(terrain)[0], launch + 1.0, "launch %d" % launch)
			check_eq(
				(kept if keeps_reference else terrain.get_sculpt_layer()).save_to_file(file), OK
			)
			check(terrain.height_field.layers.size() <= 3, "one layer for each cell size")


func test_any_layer_saves_snapshots_clears_and_restores_them_all():
	var terrain = Land.flat(self)
	for edits in [edit_in_three_layers(terrain), terrain.get_sculpt_layer()]:
		var snapshot = edits.snapshot()
		for bytes in [edits.to_bytes(), snapshot.to_bytes(), snapshot.duplicate().to_bytes()]:
			var other = Land.flat(self)
			other.get_sculpt_layer().apply_bytes(bytes)
			check_eq(heights(other), [5.0, 2.0, 1.0], "in another terrain")
		edits.clear(Rect2(-60, -60, 30, 30))
		check_eq(heights(terrain), [5.0, 0.0, 1.0], "a part cleared")
		edits.clear()
		check_eq([heights(terrain), edits.get_tile_count()], [[0.0, 0.0, 0.0], 0], "all cleared")
		terrain.height_field.cell_size = 4.0
		terrain.raise(PLACES[2], 9.0, 7.0)
		edits.restore(snapshot)
		check_eq(heights(terrain), [5.0, 2.0, 1.0], "restored")


func test_a_disabled_layer_is_saved_as_such_and_no_load_doubles_it():
	var terrain = Land.flat(self)
	var first = edit_in_three_layers(terrain)
	var shown = first.to_bytes()
	first.enabled = false
	var other = Land.flat(self)
	other.get_sculpt_layer().apply_bytes(terrain.get_sculpt_layer().to_bytes())
	check_eq(heights(other), [0.0, 2.0, 1.0], "as it was shown")
	other.height_field.layers[0].enabled = true
	check_eq(heights(other), [5.0, 2.0, 1.0], "enabled after loading")
	terrain.get_sculpt_layer().apply_bytes(shown)
	first.enabled = true
	check_eq(heights(terrain), [5.0, 2.0, 1.0], "loaded while it was disabled")


func test_a_save_may_be_loaded_before_its_layer_is_added():
	var file = scratch_path("player.edits")
	for launch in 4:
		var terrain = Land.flat(self)
		terrain.raise(PLACES[0], 12.0, 5.0)
		var player = SculptLayer.new()
		if launch > 0:
			player.load_from_file(file)
		if launch % 2:
			terrain.height_field.layers.append(player)
		else:
			terrain.height_field.add_layer(player)
		if launch > 0:
			terrain.raise(PLACES[1], 5.0, 1.0)
		check_eq(heights(terrain), [5.0, float(launch), 0.0], "launch %d" % launch)
		player.save_to_file(file)


func test_a_duplicate_of_a_layer_saves_that_layer_alone():
	var other = Land.flat(self)
	other.get_sculpt_layer().apply_bytes(
		edit_in_three_layers(Land.flat(self)).duplicate().to_bytes()
	)
	check_eq(heights(other), [5.0, 0.0, 0.0])


func test_a_save_from_another_thread_holds_every_layer():
	var thread = start_thread(edit_in_three_layers(Land.flat(self)).to_bytes)
	var other = Land.flat(self)
	other.get_sculpt_layer().apply_bytes(thread.wait_to_finish())
	check_eq(heights(other), [5.0, 2.0, 1.0])


func test_peers_with_different_cell_sizes_dig_in_turns():
	var peers = [Land.flat(self, [], 1.0), Land.flat(self, [], 0.5), Land.flat(self, [], 2.0)]
	for turn in 45:
		peers[turn % 3].raise(PLACES[0], 6.0, 1.0)
		peers[turn % 3].paint(PLACES[0], 6.0, 1 + turn % 4)
		var packet = peers[turn % 3].get_sculpt_layer().to_bytes(Rect2(2, 2, 12, 12))
		for peer in peers:
			check_eq(peer.get_sculpt_layer().apply_bytes(packet), OK)
			check_eq(heights(peer)[0], turn + 1.0, "turn %d" % turn)
			check_eq(Land.index_at(peer, PLACES[0]), 1 + turn % 4, "paint in turn %d" % turn)
			check(peer.height_field.layers.size() <= 12, "layers do not pile up")


func test_a_rectangle_of_a_brush_s_own_radius_covers_all_that_it_did():
	var random = RandomNumberGenerator.new()
	random.seed = 1
	for cell_size in [0.3, 1.0, 4.0]:
		var server = Land.flat(self, [], cell_size)
		var client = Land.flat(self, [], cell_size)
		var edits = server.get_sculpt_layer()
		for turn in 60:
			var at = Vector3(random.randfn(0, 9), 0, random.randfn(0, 9))
			var radius = random.randf_range(0.02, 1.5) * cell_size
			var area = Rect2(at.x - radius, at.z - radius, 2 * radius, 2 * radius)
			[server.raise, server.set_hole, server.paint][turn % 3].call(at, radius, 1)
			client.get_sculpt_layer().apply_bytes(edits.to_bytes(area))
			check(client.get_sculpt_layer().to_bytes() == edits.to_bytes(), "the packet")
			edits.clear(area)
			client.get_sculpt_layer().apply_bytes(edits.to_bytes(area))
			check_eq([edits.get_tile_count(), client.get_sculpt_layer().get_tile_count()], [0, 0])
