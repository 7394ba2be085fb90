extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Maps = preload("maps.gd")


func test_every_sample_file_gives_its_expected_values():
	var listing := shared_file("expected.json")
	if listing == "":
		return
	var entries: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(listing))
	for file in entries:
		var entry: Dictionary = entries[file]
		var map := HeightMap.load_from_file(shared_file(file), entry.options)
		check_eq(map.get_size(), Vector2i(entry.size[0], entry.size[1]), file)
		check_near(map.get_range().x, entry["min"], entry.tolerance, file)
		check_near(map.get_range().y, entry["max"], entry.tolerance, file)
		for sample in entry.samples:
			check_near(map.get_value(sample[0], sample[1]), sample[2], entry.tolerance, file)
		var spacing: Array = entry.get("pixel_size_about", [1, 1])
		check_near(map.pixel_size, Vector2(spacing[0], spacing[1]), 0.1, file)


func test_sample_files_without_their_options_name_the_option():
	if shared_file("big.raw") == "":
		return
	expect_warning("big.raw: it is noise in this byte order")
	expect_warning('"terrain_rgb"')
	expect_warning('"terrarium"')
	expect_error("wide.r16: 25026 bytes is not a square of 16-bit samples. Set the width")
	for file in ["big.raw", "fuji_terrain_rgb.png", "terrarium.png", "wide.r16"]:
		HeightMap.load_from_file(shared_file(file))


func test_saved_files_load_back_from_any_kind_of_path():
	var map := Maps.slope()
	for folder in [scratch_path(""), "user://", "res://scratch"]:
		for file in ["Höhe 山.PNG", "land.exr", "land.R16", "land.raw", "land.r32"]:
			var path: String = folder.path_join(file)
			check_eq(map.save_to_file(path), OK, path)
			check_near(Maps.difference(HeightMap.load_from_file(path), map), 0.0, 1e-7, path)
			DirAccess.remove_absolute(path)


func test_a_set_of_tiles_loads_as_one_map():
	for x in 2:
		Maps.slope(x).save_to_file(scratch_path("set_x%d_y0.png" % x))
	var first := scratch_path("set_x0_y0.png")
	check_eq(HeightMap.load_from_file(first).get_size(), Vector2i(96, 48))
	check_eq(HeightMap.load_from_file(first, {single_tile = true}).get_size(), Vector2i(48, 48))


func test_a_failed_save_leaves_the_old_file():
	var path := scratch_path("kept.png")
	Maps.slope().save_to_file(path)
	expect_error("kept.png was not saved: the height map is empty")
	check_eq(HeightMap.new().save_to_file(path), ERR_INVALID_PARAMETER)
	check(HeightMap.load_from_file(path) != null)
	expect_error('cannot be saved as ".jpg"')
	check_eq(Maps.slope().save_to_file(scratch_path("a.jpg")), ERR_INVALID_PARAMETER)
	expect_error("its folder does not exist")
	check_eq(Maps.slope().save_to_file(scratch_path("nowhere/a.png")), ERR_FILE_CANT_WRITE)
	var folder := scratch_path("folder.png")
	DirAccess.make_dir_absolute(folder)
	expect_error("what is at that path cannot be replaced")
	check_eq(Maps.slope().save_to_file(folder), ERR_FILE_CANT_WRITE)
	var files := Array(DirAccess.get_files_at(folder.get_base_dir()))
	check(not files.any(func(it): return it.ends_with(".tmp")), "the draft is removed")
	DirAccess.remove_absolute(folder)


func test_threads_that_save_to_one_path_at_once_leave_a_whole_file():
	var path := scratch_path("contested.png")
	var save_often = func():
		var map := Maps.slope()
		return range(40).map(func(_turn): return map.save_to_file(path)).count(OK)
	var threads = range(3).map(func(_index): return start_thread(save_often))
	await until(func(): return not threads.any(func(it): return it.is_alive()), "all have saved")
	check_eq(threads.map(func(it): return it.wait_to_finish()), [40, 40, 40], "saves")
	check_near(HeightMap.load_from_file(path).get_value(7, 9), Maps.slope().get_value(7, 9), 1e-7)


func test_bad_input_gives_null_and_one_error_that_names_file_and_cause():
	var good := scratch_path("good.png")
	Maps.slope().save_to_file(good)
	var png := FileAccess.get_file_as_bytes(good)
	for case in [
		["empty.r16", PackedByteArray(), "the file is empty"],
		["cut.png", png.slice(0, 200), "the file is cut short"],
		["cut.tif", PackedByteArray([73, 73, 42, 0, 200, 0, 0, 0]), "the file is cut short"],
		["picture.exr", png, "it is named .exr but is a PNG"],
		["huge.asc", "ncols 90000\nnrows 90000\n1\n".to_utf8_buffer(), "its size of 90000 x 90000"],
	]:
		Maps.write(scratch_path(case[0]), case[1])
		expect_error("%s: %s" % [case[0], case[2]])
		check_eq(HeightMap.load_from_file(scratch_path(case[0])), null)
	for case in [
		["res://absent.png", {}, "there is no such file"],
		[good, {flip = true}, 'there is no option "flip"'],
		[good, {width = -3}, "the width option must be"],
		[good, {encoding = "mapbox"}, 'the encoding option is "mapbox"'],
	]:
		expect_error("%s: %s" % [case[0], case[2]])
		check_eq(HeightMap.load_from_file(case[0], case[1]), null)


func test_images_of_every_uncompressed_format_give_their_red():
	for format in range(Image.FORMAT_RGBE9995 + 1) + range(39, mini(Image.FORMAT_MAX, 43)):
		var image := Image.create_empty(3, 2, true, format)
		image.set_pixel(2, 1, Color(0.8, 0.4, 0.2))
		var map := HeightMap.create_from_image(image)
		check_eq(map.get_size(), Vector2i(3, 2))
		check_near(map.get_value(2, 1), image.get_pixel(2, 1).r, 0.005, "format %d" % format)
		check_eq([image.get_format(), map.get_value(0, 0)], [format, 0.0])


func test_an_image_may_hold_voids_or_encoded_elevation():
	var bytes := PackedFloat32Array([-40, NAN, 60]).to_byte_array()
	var floats := Image.create_from_data(3, 1, false, Image.FORMAT_RF, bytes)
	check_near(HeightMap.create_from_image(floats).get_value(1, 0), 10.0, 0.001)
	var colours := Image.create_from_data(1, 1, false, Image.FORMAT_RGB8, [129, 4, 128])
	check_eq(HeightMap.create_from_image(colours, {encoding = "terrarium"}).get_value(0, 0), 260.5)


func test_misuse_is_named():
	expect_error("the image is null or empty")
	check_eq(HeightMap.create_from_image(null), null)
	var map := Maps.slope()
	expect_error("(48, -1) is outside the map of 48 x 48")
	check(is_nan(map.get_value(48, -1)))
	expect_warning("pixel_size must be above zero")
	map.pixel_size = Vector2(NAN, 0)
	check_eq(map.pixel_size, Vector2.ONE)


func test_a_map_survives_saving_duplicating_and_threaded_loading():
	var map := Maps.slope()
	map.pixel_size = Vector2(2, 3)
	check_eq(Maps.difference(map.duplicate(), map), 0.0)
	for file in ["res://scratch/map.tres", "res://scratch/map.res"]:
		ResourceSaver.save(map, file)
		var loaded: HeightMap = await load_on_thread(file)
		check_eq([Maps.difference(loaded, map), loaded.pixel_size], [0.0, Vector2(2, 3)], file)


func test_format_1_still_opens():
	var map: HeightMap = load("res://tests/files/fixtures/height_map_format_1.tres")
	check_eq([map.get_size(), map.pixel_size], [Vector2i(3, 2), Vector2(2, 3)])
	var levels := [0, 1, 257, 32768, 65534, 65535]
	for i in 6:
		check_eq(roundi(map.get_value(i % 3, floori(i / 3.0)) * 65535.0), levels[i])


func test_format_1_is_written_byte_for_byte():
	var path := "res://tests/files/fixtures/height_map_format_1.tres"
	var stored = str_to_var(FileAccess.get_file_as_string(path).get_slice("_data = ", 1))
	check_eq(load(path).get("_data"), stored)


func test_damaged_or_newer_data_is_refused_and_saved_back_unchanged():
	for case in [[4, "stored in format 9"], [30, "stored heights are damaged"]]:
		var data: PackedByteArray = Maps.slope().get("_data")
		data[case[0]] ^= 8
		var text := (
			'[gd_resource type="HeightMap" format=3]\n[resource]\n_data = ' + var_to_str(data)
		)
		var path := scratch_path("unread_%d.tres" % case[0])
		Maps.write(path, text.to_utf8_buffer())
		expect_error(case[1])
		var map: HeightMap = load(path)
		check_eq(map.get_size(), Vector2i.ZERO)
		ResourceSaver.save(map, path + ".res")
		expect_error(case[1])
		check_eq(load(path + ".res").get("_data"), data)
