@tool
extends RefCounted
## The palette's controls, and a texture set to drop on it.


static func dock():
	return EditorInterface.get_base_control().find_child("TerrainPalette", true, false)


static func list(title):
	return dock().find_child(title, true, false)


static func names(title):
	return range(list(title).item_count).map(list(title).get_item_text)


static func place_of(title, item):
	var shelf = list(title)
	return shelf.global_position + shelf.get_item_rect(names(title).find(item)).get_center()


## Picks an entry of the Add menu above a list.
static func add(case, title, entry):
	var menu = list(title).get_parent().find_child("Add", true, false).get_popup()
	menu.index_pressed.emit(range(menu.item_count).map(menu.get_item_text).find(entry))
	await case.frames(2)


## Brick-red, with the file names of a well-known library.
static func write_set(folder):
	DirAccess.make_dir_recursive_absolute(folder)
	var colors = {
		"Color": Color(0.8, 0.15, 0.1),
		"NormalDX": Color(0.5, 0.5, 1),
		"Roughness": Color.GRAY,
		"Metalness": Color.BLACK,
	}
	var paths = []
	for map in colors:
		var image = Image.create_empty(16, 16, false, Image.FORMAT_RGB8)
		image.fill(colors[map])
		paths.append(folder.path_join("Bricks004_1K-PNG_%s.png" % map))
		image.save_png(paths[-1])
	return paths
