@tool
extends "res://tests/support/test_case.gd"

const RUNS = ["editor"]
const Maps = preload("maps.gd")

var files := EditorInterface.get_resource_filesystem()
var reimported := []


func _ready():
	files.resources_reimported.connect(func(paths): reimported.append_array(paths))


func scan() -> void:
	files.scan()
	await files.sources_changed
	await frames(2)


## Draws the editor with a terrain of this layer and, as a user might, the texture on a mesh.
func draw_with(layer: HeightMapLayer, texture: Texture2D = null) -> void:
	reimported.clear()
	layer.height_scale = 100.0
	var terrain := ClipmapTerrain.new()
	terrain.view_distance = 60.0
	terrain.resolution = 32
	terrain.height_field = HeightField.new()
	terrain.height_field.add_layer(layer)
	var box := MeshInstance3D.new()
	box.mesh = BoxMesh.new()
	box.material_override = StandardMaterial3D.new()
	box.material_override.albedo_texture = texture
	var view := SubViewport.new()
	view.size = Vector2i(64, 64)
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var camera := Camera3D.new()
	camera.position.z = 3.0
	for node in [camera, box, terrain]:
		view.add_child(node)
	add_child(view)
	for i in 3:
		await picture(view)
	if texture:
		# The editor compresses a texture once it has been drawn in 3D.
		await until(func(): return texture.resource_path in reimported, "the texture's reimport")
		await frames(3)
	view.free()


func test_png_and_exr_imported_as_height_maps_keep_every_level():
	var paths := ["res://scratch/chosen.png", "res://scratch/chosen.exr"]
	for path in paths:
		Maps.slope().save_to_file(path)
		Maps.import_as_height_map(path)
	await scan()
	for path in paths:
		var layer := HeightMapLayer.new()
		layer.height_map = load(path)
		await draw_with(layer)
		var again := ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
		check_near(Maps.difference(again, Maps.slope()), 0.0, 1e-7, path)


func test_pictures_stay_textures_and_a_layer_still_gets_every_level():
	var paths := ["res://scratch/texture.png", "res://scratch/texture.exr"]
	for path in paths:
		Maps.slope().save_to_file(path)
	await scan()
	for path in paths:
		var texture := load(path)
		check(texture is CompressedTexture2D, path)
		var layer := HeightMapLayer.new()
		layer.set("height_map", texture)
		await draw_with(layer, texture)
		check_near(Maps.difference(layer.height_map, Maps.slope()), 0.0, 1e-7, path)


func test_other_kinds_import_by_default_and_follow_their_file_and_options():
	var path := "res://scratch/Höhe.R16"
	Maps.slope().save_to_file(path)
	await scan()
	var map: HeightMap = load(path)
	check_near(Maps.difference(map, Maps.slope()), 0.0, 1e-7)

	Maps.slope(500).save_to_file(path)
	Maps.import_as_height_map(path, {flip_y = true})
	files.reimport_files([path])
	await frames(2)
	check_near(map.get_value(5, 0), Maps.slope(500).get_value(5, Maps.SIDE - 1), 1e-7)
	check_eq(Maps.difference(HeightMap.load_from_file(path), map), 0.0, "the dock's options")


func test_a_failed_reimport_leaves_the_map_in_use():
	var path := "res://scratch/spoiled.r16"
	Maps.slope().save_to_file(path)
	await scan()
	var map: HeightMap = load(path)
	Maps.write(path, [1, 2, 3, 4, 5, 6])
	expect_error("spoiled.r16: 6 bytes is not a square")
	# Godot adds these two to any failed import of a resource in use.
	expect_error("Error importing")
	expect_error("Failed loading resource")
	files.reimport_files([path])
	await frames(2)
	check_near(Maps.difference(map, Maps.slope()), 0.0, 1e-7)
	for file in [path, path + ".import"]:
		DirAccess.remove_absolute(file)


func test_the_inspector_shows_a_picture_the_size_and_the_range():
	var map := Maps.slope()
	EditorInterface.inspect_object(map)
	await frames(3)
	var previews := EditorInterface.get_inspector().find_children(
		"*", "HeightMapPreview", true, false
	)
	if check_eq(previews.size(), 1):
		var image: Image = previews[0].get_child(0).texture.get_image()
		check(image.get_pixel(250, 128).v > image.get_pixel(5, 128).v, "high ground is paler")
		var caption: Label = previews[0].get_child(1)
		check_eq(caption.text, "48 × 48, float\nValues 0.3 to 0.603")
		map.pixel_size = Vector2(10, 20)
		check(caption.text.ends_with("470 × 940 m"), caption.text)
	EditorInterface.inspect_object(null)


func test_a_grid_imports_with_its_header_and_archives_are_left_alone():
	var header := "NROWS 1\nNCOLS 2\nNBITS 16\nBYTEORDER I\nXDIM 10\nYDIM 10\n"
	Maps.write("res://scratch/survey.hdr", header.to_utf8_buffer())
	Maps.write("res://scratch/survey.bil", PackedByteArray([1, 0, 0, 1]))
	Image.create_empty(1, 1, false, Image.FORMAT_RGB8).save_webp("res://scratch/colours.webp")
	var sky := "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\nabcd"
	Maps.write("res://scratch/sky.hdr", sky.to_utf8_buffer())
	var archive := ZIPPacker.new()
	archive.open("res://scratch/mod.zip")
	archive.close()
	await scan()
	var map: HeightMap = load("res://scratch/survey.bil")
	check_eq([map.get_range(), map.pixel_size], [Vector2(1, 256), Vector2(10, 10)])
	check(load("res://scratch/colours.webp") is Texture2D)
	check(load("res://scratch/sky.hdr") is Texture2D)
	check(not FileAccess.file_exists("res://scratch/mod.zip.import"))


func test_a_file_that_an_older_version_imported_is_imported_again():
	var path := "res://scratch/old.r16"
	Maps.slope().save_to_file(path)
	await scan()
	var record := ConfigFile.new()
	record.load(path + ".import")
	var version = record.get_value("remap", "importer_version")
	record.set_value("remap", "importer_version", 1)
	record.save(path + ".import")
	reimported.clear()
	# As at the end of a scan that finds no file changed.
	files.sources_changed.emit(false)
	record.load(path + ".import")
	check_eq([reimported, record.get_value("remap", "importer_version")], [[path], version])
