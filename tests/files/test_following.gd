extends "res://tests/support/test_case.gd"
## Textures that a script gives to layers and stamps, in a running game.

const RUNS = ["headless"]
const Maps = preload("maps.gd")
const FIXTURES = "res://tests/files/fixtures/"


## What a dedicated server loads for a picture: a path and no pixels.
func texture_at(path: String) -> Texture2D:
	var texture := PlaceholderTexture2D.new()
	texture.take_over_path(path)
	return texture


func layer_following(path: String) -> HeightMapLayer:
	var layer := HeightMapLayer.new()
	layer.set("height_map", texture_at(path))
	return layer


func opened(path: String) -> Resource:
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)


func test_a_saved_layer_is_small_and_reads_its_file_again():
	var path := "res://scratch/changing.png"
	for saved in ["res://scratch/follower.tres", "res://scratch/follower.res"]:
		Maps.slope().save_to_file(path)
		var layer := layer_following(path)
		ResourceSaver.save(layer.duplicate(true), saved)
		check(FileAccess.get_size(saved) < 1000, saved + " holds no samples")
		Maps.slope(500).save_to_file(path)
		var again: HeightMapLayer = await load_on_thread(saved)
		check_near(Maps.difference(again.height_map, Maps.slope(500)), 0.0, 1e-7, saved)
		check_near(Maps.difference(layer.height_map, Maps.slope()), 0.0, 1e-7, "a map in use")


func test_a_stamp_takes_a_texture_as_it_takes_its_map():
	var path := "res://scratch/stamp.png"
	Maps.slope().save_to_file(path)
	var terrain := ClipmapTerrain.new()
	terrain.height_field = HeightField.new()
	var stamp := TerrainStamp.new()
	stamp.height_map = Maps.slope(9000)
	terrain.add_child(stamp)
	add_child(terrain)
	var before := terrain.get_height(Vector3.ZERO)
	var texture: Resource = texture_at(path)
	stamp.height_map = texture
	check_near(terrain.get_height(Vector3.ZERO), before - 30.0 * 9000 / 65535, 1e-3)


func test_maps_of_one_file_share_one_reading():
	var path := shared_file("terrarium.png")
	if path == "":
		return
	expect_warning('"terrarium"')
	var layers := range(5).map(func(_index): return layer_following(path))
	layers[0].height_map.pixel_size = Vector2(2, 2)
	check_eq(layers[4].height_map.pixel_size, Vector2.ONE)
	check_eq(Maps.difference(layers[0].height_map, layers[4].height_map), 0.0)


func test_pixel_size_follows_the_file_until_it_is_set():
	var path := "res://scratch/spaced.asc"
	var saved := "res://scratch/spaced.tres"
	var grid := "ncols 2\nnrows 2\nxllcorner 5000\nyllcorner 5000\ncellsize %d\n1 2\n3 4\n"
	for case in [[Vector2(10, 10), Vector2(200, 200)], [Vector2.ONE, Vector2.ONE]]:
		Maps.write(path, (grid % 10).to_utf8_buffer())
		Maps.write(path.get_basename() + ".prj", 'LOCAL_CS["a",UNIT["metre",1]]'.to_utf8_buffer())
		var layer := layer_following(path)
		layer.height_map.pixel_size = case[0]
		ResourceSaver.save(layer, saved)
		Maps.write(path, (grid % 200).to_utf8_buffer())
		check_eq(opened(saved).height_map.pixel_size, case[1])


func test_a_missing_file_is_named_and_nothing_is_lost():
	var path := "res://scratch/absent.png"
	var saved := "res://scratch/absent.tres"
	Maps.slope().save_to_file(path)
	var layer := layer_following(path)
	layer.height_map.pixel_size = Vector2(2, 3)
	ResourceSaver.save(layer, saved)
	DirAccess.rename_absolute(path, path + ".away")
	expect_error("absent.png: there is no such file. A HeightMap follows this file. Restore it")
	var broken := opened(saved)
	check_eq(broken.height_map.get_size(), Vector2i.ZERO)
	ResourceSaver.save(broken, saved)
	expect_error("absent.png: there is no such file")
	var map := layer.height_map
	layer.set("height_map", texture_at(path))
	check_eq(layer.height_map, map, "a refused texture leaves the map")
	DirAccess.rename_absolute(path + ".away", path)
	map = opened(saved).height_map
	check_near(Maps.difference(map, Maps.slope()), 0.0, 1e-7)
	check_eq(map.pixel_size, Vector2(2, 3))


func test_a_jpeg_is_followed_too():
	var path := "res://scratch/photo.jpg"
	var image := Image.create_empty(8, 8, false, Image.FORMAT_RGB8)
	image.save_jpg(path)
	ResourceSaver.save(layer_following(path), "res://scratch/photo.tres")
	image.fill(Color.WHITE)
	image.save_jpg(path)
	check_near(opened("res://scratch/photo.tres").height_map.get_value(3, 3), 1.0, 0.01)


func test_a_texture_with_no_file_gives_its_pixels():
	var image := Image.create_from_data(2, 1, false, Image.FORMAT_L8, [0, 51])
	var stamp := TerrainStamp.new()
	stamp.set("height_map", ImageTexture.create_from_image(image))
	ResourceSaver.save(stamp.height_map, "res://scratch/pixels.tres")
	stamp.free()
	check_near(opened("res://scratch/pixels.tres").get_value(1, 0), 0.2, 1e-6)
	check("_file" not in FileAccess.get_file_as_string("res://scratch/pixels.tres"))


func test_a_saved_copy_of_a_texture_opens_whole_without_its_file():
	var map: HeightMap = opened(FIXTURES + "layer_with_copied_texture.tres").height_map
	check_eq(Maps.difference(map, load(FIXTURES + "height_map_format_1.tres")), 0.0)
	check_eq(map.pixel_size, Vector2(2, 3))


func test_a_saved_follower_still_opens_by_path_and_by_uid():
	var fixture := FIXTURES + "layer_following_a_file.tres"
	Maps.slope().save_to_file("res://scratch/fixture.png")
	var map: HeightMap = opened(fixture).height_map
	check_near(Maps.difference(map, Maps.slope()), 0.0, 1e-7)
	check_eq(map.pixel_size, Vector2(2, 3))
	var uid := ResourceUID.text_to_id("uid://cfixturefile")
	Maps.slope(500).save_to_file("res://scratch/fixture_moved.png")
	ResourceUID.add_id(uid, "res://scratch/fixture_moved.png")
	check_near(Maps.difference(opened(fixture).height_map, Maps.slope(500)), 0.0, 1e-7)
	ResourceUID.remove_id(uid)


func test_a_saved_follower_of_elevation_in_colours_decodes_them():
	var image := Image.create_from_data(2, 1, false, Image.FORMAT_RGB8, [128, 9, 0, 129, 0, 128])
	image.save_png("res://scratch/fixture_colours.png")
	check_eq(opened(FIXTURES + "map_following_colours.tres").get_range(), Vector2(9, 256.5))
