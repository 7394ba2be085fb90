extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Maps = preload("maps.gd")

const SIDE = 121


## Metres at a column and row, counted from the north-west corner of N44W072.
static func survey(x: int, y: int) -> int:
	return roundi(900.0 + 300.0 * sin(x * 0.05) * cos(y * 0.04) + x)


static func srtm(east: int, south: int) -> PackedByteArray:
	var stream := StreamPeerBuffer.new()
	stream.big_endian = true
	for y in SIDE:
		for x in SIDE:
			stream.put_16(survey(east * (SIDE - 1) + x, south * (SIDE - 1) + y))
	return stream.data_array


func tile(east: int, south: int) -> HeightMapLayer:
	var name_of_tile := "N%02dW%03d.hgt" % [44 - south, 72 - east]
	var path := scratch_path(name_of_tile + ".zip")
	var archive := ZIPPacker.new()
	archive.open(path)
	archive.start_file(name_of_tile)
	archive.write_file(srtm(east, south))
	archive.close()
	var layer := HeightMapLayer.new()
	layer.height_map = HeightMap.load_from_file(path)
	return layer


func field_of(layers: Array) -> HeightField:
	var field := HeightField.new()
	for layer in layers:
		field.add_layer(layer)
	return field


func check_is_the_survey(field: HeightField, columns: Array, rows: Array) -> void:
	var pixel: Vector2 = field.layers[0].height_map.pixel_size
	for y in rows:
		for x in columns:
			var height := field.get_height(Vector2(x, y) * pixel)
			check_near(height, float(survey(x, y)), 0.05, "%d, %d" % [x, y])


func test_every_gis_sample_gives_what_gdal_reads():
	var listing := shared_file("gis/expected.json")
	if listing == "":
		return
	var entries: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(listing))
	for file in entries:
		var entry: Dictionary = entries[file]
		var map := HeightMap.load_from_file(shared_file("gis/" + file), entry.options)
		check_eq(map.get_size(), Vector2i(entry.size[0], entry.size[1]), file)
		check_near(map.get_range(), Vector2(entry["range"][0], entry["range"][1]), 2e-4, file)
		for sample in entry.samples:
			check_near(map.get_value(sample[0], sample[1]), sample[2], 2e-4, file)
		var size := Vector2(entry.pixel_size[0], entry.pixel_size[1])
		check_near(map.pixel_size / size, Vector2.ONE, 0.001, file)


func test_neighbouring_tiles_meet_with_nothing_set():
	var field := field_of([tile(0, 0), tile(1, 1), tile(-1, 0), tile(1, 0), tile(0, 1)])
	check_is_the_survey(field, [0, 119, 120, 121, 239], [0, 119, 120, 121, 239])
	check_is_the_survey(field, [-119, -1], [5, 120])


func test_a_set_ends_as_its_first_layer_says():
	var field := field_of([tile(0, 0), tile(1, 0)])
	field.layers[0].edge = HeightMapLayer.EDGE_NONE
	check_is_the_survey(field, [1, 120, 239], [60])
	check_eq(field.get_height(Vector2(241, 60) * field.layers[0].height_map.pixel_size), 0.0)


func test_a_tile_with_a_position_of_its_own_stays_there():
	var field := field_of([tile(0, 0), tile(1, 0)])
	for layer in field.layers:
		layer.edge = HeightMapLayer.EDGE_NONE
	field.layers[1].position = Vector2(0, 200000)
	check_near(field.get_height(Vector2(0, 200000)), float(survey(120, 0)), 0.01)
	check_eq(field.get_height(Vector2(100000, 100)), 0.0)


func test_tiles_still_meet_in_a_saved_scene():
	for path in ["res://scratch/tiles.tres", "res://scratch/tiles.res"]:
		ResourceSaver.save(field_of([tile(0, 0), tile(1, 0)]), path)
		check_is_the_survey(load(path).duplicate_deep(), [119, 120, 121], [60])


func test_a_map_follows_an_archive_and_keeps_its_heights_if_a_file_is_bad():
	var field := field_of([tile(0, 0), tile(1, 0)])
	for i in 2:
		field.layers[i].height_map = HeightMap.new()
		field.layers[i].height_map.file = "res://scratch/N44W07%d.hgt.zip" % (2 - i)
	expect_error("absent.zip: there is no such file")
	field.layers[1].height_map.file = "res://scratch/absent.zip"
	check_eq(field.layers[1].height_map.file, "res://scratch/N44W071.hgt.zip")
	ResourceSaver.save(field, "res://scratch/following.tres")
	check(FileAccess.get_size("res://scratch/following.tres") < 2000)
	check_is_the_survey(load("res://scratch/following.tres"), [119, 120, 121], [60])


func test_clearing_the_file_undoes_setting_it():
	tile(0, 0)
	for map in [Maps.slope(), HeightMap.new()]:
		var before := [map.get_size(), map.get_range(), map.pixel_size]
		map.file = "res://scratch/N44W072.hgt.zip"
		check_eq(map.get_size(), Vector2i(SIDE, SIDE))
		map.file = ""
		check_eq([map.get_size(), map.get_range(), map.pixel_size], before)


func test_a_stored_place_still_opens():
	var field: HeightField = load("res://tests/files/fixtures/tiles_with_places.tres")
	# The west tile's last column is a void, which lies under the east tile's first.
	var heights := [0, 10, 20, 30, 40].map(func(x): return field.get_height(Vector2(x, 0)))
	check_eq(heights, [1.0, 2.0, 50.0, 6.0, 7.0])


func test_bodies_and_queries_meet_the_same_ground_across_a_seam():
	var terrain := ClipmapTerrain.new()
	terrain.height_field = field_of([tile(0, 0), tile(1, 0)])
	terrain.height_field.layers[0].pixel_size = Vector2(2, 2)
	add_child(terrain)
	var collision := HeightCollision.new()
	collision.fixed_area = Rect2(230, 10, 20, 20)
	terrain.add_child(collision)
	await until(collision.is_settled, "the ground is solid")
	await physics_frames(2)
	for x in [118, 120, 122]:
		var above := Vector3(x * 2, 3000, 20)
		var ray := PhysicsRayQueryParameters3D.create(above, above * Vector3(1, 0, 1))
		var hit := get_world_3d().direct_space_state.intersect_ray(ray)
		check_near(terrain.get_height(above), float(survey(x, 10)), 0.01)
		check_near(hit.position.y, float(survey(x, 10)), 0.2)


func test_tiles_that_are_not_joined_are_not_summed_in_silence():
	var moved := tile(1, 0)
	moved.position.x = 1.0
	for other in [tile(2, 0), moved]:
		expect_warning("two layers of real land lie on top of each other")
		check(field_of([tile(0, 0), other]).get_height(Vector2.ZERO) > 0.0)


func test_levels_that_were_stretched_are_not_taken_for_mountains_in_silence():
	Maps.slope().save_to_file(scratch_path("stretched.raw"))
	var header := "ENVI\nsamples = 48\nlines = 48\ndata type = 12\n"
	Maps.write(scratch_path("stretched.hdr"), header.to_utf8_buffer())
	var layer := HeightMapLayer.new()
	layer.height_map = HeightMap.load_from_file(scratch_path("stretched.raw"))
	layer.height_scale = 600.0
	expect_warning("are not 0 to 1")
	check(field_of([layer]).get_height(Vector2.ZERO) > 0.0)
