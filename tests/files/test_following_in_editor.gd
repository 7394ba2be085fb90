@tool
extends "res://tests/support/test_case.gd"
## Textures that are dropped on layers and stamps, and what then happens to their files.

const RUNS = ["editor"]
const Maps = preload("maps.gd")

var files := EditorInterface.get_resource_filesystem()


func scan() -> void:
	files.scan()
	await files.sources_changed
	await frames(2)


func layer_following(path: String) -> HeightMapLayer:
	Maps.slope().save_to_file(path)
	await scan()
	var layer := HeightMapLayer.new()
	layer.set("height_map", load(path))
	return layer


## Drags a file onto one of the object's properties in the inspector.
func drop(path: String, object: Object, onto := "height_map") -> void:
	EditorInterface.inspect_object(object)
	await frames(3)
	var inspector := EditorInterface.get_inspector()
	for property in inspector.find_children("*", "EditorProperty", true, false):
		if property.get_edited_property() == onto:
			var section = property.get_parent().get_parent()
			if section.has_method("unfold"):
				section.unfold()
				await frames(2)
			var picker: Control = property.find_children("*", "EditorResourcePicker", true, false)[0]
			inspector.ensure_control_visible(picker)
			await frames(2)
			picker.force_drag({type = "files", files = [path]}, null)
			for event in [InputEventMouseMotion.new(), InputEventMouseButton.new()]:
				event.position = picker.global_position + Vector2(8, 8)
				event.set("button_index", MOUSE_BUTTON_LEFT)
				picker.get_viewport().push_input(event)
			break
	await frames(2)
	EditorInterface.inspect_object(null)


## Presses F2 on a file in the FileSystem dock, and types a name.
func rename(path: String, title: String) -> void:
	var dock := EditorInterface.get_file_system_dock()
	dock.navigate_to_path(path)
	await frames(3)
	for tree: Tree in dock.find_children("*", "Tree", true, false):
		if tree.get_selected() and tree.get_selected().get_text(0) == path.get_file():
			var key := InputEventKey.new()
			key.keycode = KEY_F2
			key.pressed = true
			tree.grab_focus()
			tree.gui_input.emit(key)
			await frames(2)
			var line: LineEdit = tree.find_children("*", "LineEdit", true, false)[0]
			line.text = title
			line.text_submitted.emit(title)
			break
	await until(func(): return not FileAccess.file_exists(path), "the file is renamed")
	await frames(3)
	await until(func(): return not files.is_scanning(), "the scan")


func test_a_dropped_texture_shapes_the_ground_and_follows_its_file():
	var path := "res://scratch/dropped.png"
	Maps.slope().save_to_file(path)
	await scan()
	var texture: Texture2D = load(path)
	var layer := HeightMapLayer.new()
	layer.height_scale = 100.0
	var terrain := ClipmapTerrain.new()
	terrain.view_distance = 60.0
	terrain.resolution = 32
	terrain.height_field = HeightField.new()
	terrain.height_field.add_layer(layer)
	var stamp := TerrainStamp.new()
	for object in [layer, stamp]:
		await drop(path, object)
		check_near(Maps.difference(object.height_map, Maps.slope()), 0.0, 1e-7, str(object))
	terrain.add_child(stamp)
	add_child(terrain)
	var before := terrain.get_height(Vector3.ZERO)
	Maps.slope(6000).save_to_file(path)
	await scan()
	check_near(terrain.get_height(Vector3.ZERO), before + 130.0 * 6000 / 65535, 1e-3)
	check(load(path) == texture and texture.get_width() == Maps.SIDE, "it is still a texture")


func test_a_file_is_followed_after_it_is_renamed():
	var saved := "res://scratch/renamed.tres"
	var layer := await layer_following("res://scratch/before.png")
	ResourceSaver.save(layer, saved)
	await rename("res://scratch/before.png", "after.png")
	Maps.slope(500).save_to_file("res://scratch/after.png")
	await scan()
	var again := ResourceLoader.load(saved, "", ResourceLoader.CACHE_MODE_IGNORE)
	for map in [layer.height_map, again.height_map]:
		check_near(Maps.difference(map, Maps.slope(500)), 0.0, 1e-7)
	ResourceSaver.save(layer, saved)
	check("after.png" in FileAccess.get_file_as_string(saved), "the new path is saved")


func test_a_deleted_file_is_reported_once_and_followed_when_it_returns():
	var path := "res://scratch/deleted.png"
	var layer := await layer_following(path)
	DirAccess.remove_absolute(path)
	expect_error("deleted.png: there is no such file. A HeightMap follows this file")
	await scan()
	await scan()
	check_near(Maps.difference(layer.height_map, Maps.slope()), 0.0, 1e-7, "the last heights")
	Maps.slope(500).save_to_file(path)
	await scan()
	check_near(Maps.difference(layer.height_map, Maps.slope(500)), 0.0, 1e-7)


func test_a_followed_file_takes_options_once_it_is_imported_as_a_height_map():
	var path := "res://scratch/converted.png"
	var layer := await layer_following(path)
	await frames(2)
	check(not ResourceLoader.has_cached(path), "the map does not keep the texture loaded")
	Maps.import_as_height_map(path, {flip_y = true})
	files.reimport_files([path])
	await frames(2)
	check_near(layer.height_map.get_value(5, 0), Maps.slope().get_value(5, Maps.SIDE - 1), 1e-7)


func test_project_settings_show_what_is_exported():
	check_eq(ProjectSettings.get("wandering_terrain/export/height_files"), PackedStringArray())
	check_eq(ProjectSettings.get("wandering_terrain/export/deep_grey_pictures"), true)


func test_a_dropped_splat_map_keeps_its_colours_where_alpha_is_zero():
	var image := Image.create_empty(8, 8, false, Image.FORMAT_RGBA8)
	image.fill(Color(0, 1, 0, 0))
	image.set_pixel(4, 4, Color(0, 0, 0, 1))
	image.save_png(scratch_path("weights.png"))
	await scan()
	var terrain := ClipmapTerrain.new()
	terrain.map_area = Rect2(0, 0, 8, 8)
	terrain.view_distance = 100.0
	# The 3D editor keeps a pointer to an inspected node until that leaves the tree.
	add_child(terrain)
	var texture: Texture2D = load("res://scratch/weights.png")
	check(texture.get_image().get_data() != image.get_data(), "Godot's default changes them")
	await drop(texture.resource_path, terrain, "splat_map")
	check_eq(terrain.splat_map, texture)
	await until(func(): return texture.get_image().get_data() == image.get_data(), "they are back")
	await frames(3)
