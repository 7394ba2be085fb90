@tool
extends "placing_case.gd"

const RUNS = ["editor"]
const ISLAND = "res://scratch/dropped_island.png"
const PEAKS = "res://scratch/dropped_peaks.r32"
const ENCODED = "res://scratch/dropped_terrarium.png"
const BRICKS = "res://scratch/dropped_bricks.png"
const MATERIAL = "res://scratch/dropped_bricks.tres"


func test_files_and_menus_do_for_a_terrain_what_was_meant():
	await make_files()
	await begin("res://scratch/files.tscn")
	await look(on_ground(0, 30) + Vector3.UP * 25, on_ground(0, 0))
	await drag_a_picture()
	await drop_height_files()
	await use_the_mesh_menu()
	await search_for_nodes()
	await follow_in_an_instance()
	await end()


func make_files():
	var floats = Image.create_empty(65, 65, false, Image.FORMAT_RF)
	var metres = floats.duplicate()
	var colors = Image.create_empty(65, 65, false, Image.FORMAT_RGB8)
	var bricks = colors.duplicate()
	bricks.fill(Color.FIREBRICK)
	for y in 65:
		for x in 65:
			var share = 0.5 + 0.5 * cos((x - 32) * 0.2) * cos((y - 32) * 0.15)
			floats.set_pixel(x, y, Color(share, 0, 0))
			metres.set_pixel(x, y, Color(900.0 + 400.0 * share, 0, 0))
			colors.set_pixel(x, y, Color8(128, roundi(200 * share), x))
	HeightMap.create_from_image(floats).save_to_file(ISLAND)
	HeightMap.create_from_image(metres).save_to_file(PEAKS)
	colors.save_png(ENCODED)
	bricks.save_png(BRICKS)
	ResourceSaver.save(StandardMaterial3D.new(), MATERIAL)
	await Drop.announce(self, [ISLAND, PEAKS, ENCODED, BRICKS, MATERIAL])


func drag_a_picture():
	var record = FileAccess.get_file_as_string(BRICKS + ".import")
	var at = aim(on_ground(0, 0))[0]
	await Drop.pick_up(self, [BRICKS, MATERIAL])
	await Drop.move(self, at)
	check_eq(terrain.material_override, null, "no preview")
	await picture()
	await Drop.release(self, at)
	check(terrain.material_override == null and terrain.height_field == null, "nothing changes")
	check_eq(FileAccess.get_file_as_string(BRICKS + ".import"), record, "nor is it imported again")
	var wall = add(box(Vector3.ONE * 4, on_ground(0, 0) + Vector3.DOWN))
	await frames(2)
	await Drop.drop(self, [BRICKS], aim(on_ground(0, 0))[0])
	check(wall.material_override != null and terrain.material_override == null, "a prop takes it")
	await picture()
	var is_compressed = func(): return FileAccess.get_file_as_string(BRICKS + ".import") != record
	await until(is_compressed, "for which the editor does import it again")


func drop_height_files():
	var hills = on_ground(0, 0).y
	await Drop.drop(self, [ISLAND], aim(on_ground(0, 0))[0])
	var relief = on_ground(0, 0).y - on_ground(16, 0).y
	check(relief > 3.0 and relief < 17.0, "64 m of land is %s m high" % relief)
	check_eq(terrain.height_field.layers[0].height_map.file, ISLAND, "it follows the file")
	await undo()
	check_eq([terrain.height_field, on_ground(0, 0).y], [null, hills], "one step undoes it")
	await redo()
	await Drop.drop(self, [PEAKS], Drop.scene_row(terrain))
	check_near(on_ground(0, 0).y - terrain.position.y, 1300.0, 0.5, "metres, on the node")
	await until(is_over_the_ground, "the camera is brought up")
	await frames(3)
	check(is_over_the_ground(), "and stays")
	terrain.height_field.layers[1].height_offset = 700.0
	await until(is_over_the_ground, "also after a change in the inspector")
	await undo()
	check_eq(terrain.height_field.layers.size(), 1, "layers after undo")
	await Drop.drop(self, [ENCODED], view.get_parent().get_global_rect().get_center())
	check_near(on_ground(0, 0).y - terrain.position.y, 200.125, 0.5, "elevation in colours")
	check_eq(terrain.height_field.layers[1].height_map.file, ENCODED, "which is followed too")


func is_over_the_ground():
	var clearance = camera.global_position.y - terrain.get_height(camera.global_position)
	return clearance > 10.0 and clearance < 500.0


func editor_nodes(type):
	return EditorInterface.get_base_control().find_children("*", type, true, false)


func use_the_mesh_menu():
	var menu = editor_nodes("MenuButton").filter(func(it): return it.text == "Mesh")[0].get_popup()
	for turn in 2:
		await select(terrain)
		menu.id_pressed.emit(menu.get_item_id(0))
	var classes = terrain.get_children().map(func(it): return it.get_class())
	check_eq(classes, ["HeightCollision"], "Create Collision Shape, twice")
	check_eq(terrain.get_child(0).owner, level, "it is saved")
	await undo()
	check_eq(terrain.get_child_count(), 0, "after undo")
	for node in [terrain, level.get_child(-1)]:
		await select(node)
		menu.about_to_popup.emit()
		check_eq(menu.is_item_disabled(menu.item_count - 1), node == terrain, "Unwrap UV2 is off")


func search_for_nodes():
	var dock = editor_nodes("SceneTreeDock")[0]
	var dialog = dock.find_children("*", "CreateDialog", true, false)[0]
	await key(KEY_A, true)
	await until(func(): return dialog.visible, "Create Node opens")
	var field = dialog.gui_get_focus_owner()
	var tree = dialog.find_children("*", "Tree", true, false).filter(shows_nodes)[0]
	for search in [["terrain", "ClipmapTerrain"], ["terrainp", "TerrainPath"]]:
		field.text = search[0]
		field.text_changed.emit(field.text)
		check_eq(tree.get_selected().get_text(0), search[1], "selected for " + search[0])
		if search[0] == "terrain":
			var rows = [tree.get_root()]
			while rows[-1].get_next_in_tree() and rows.size() < 12:
				rows.append(rows[-1].get_next_in_tree())
			check(rows.any(func(it): return it.get_text(0).begins_with("HeightCollision")), "listed")
	dialog.hide()
	await frames(1)


func shows_nodes(tree):
	return tree.get_root() != null and tree.get_root().get_text(0) == "Node"


func follow_in_an_instance():
	var village = TerrainAnchor.new()
	village.name = "Village"
	var house = Node3D.new()
	house.name = "House"
	village.add_child(house)
	house.owner = village
	save_scene(village, "res://scratch/village.tscn")
	village.free()
	add(load("res://scratch/village.tscn").instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE))
	await frames(2)
	terrain.raise(Vector3.ZERO, 10.0, 4.0)
	await frames(2)
	EditorInterface.save_scene_as(level.scene_file_path, false)
	var saved = ResourceLoader.load(level.scene_file_path, "", ResourceLoader.CACHE_MODE_IGNORE)
	var copy = saved.instantiate()
	check_near(copy.get_node("Village/House").position.y, 4.0, 1e-3, "a village's move is saved")
	copy.free()
