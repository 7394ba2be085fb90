extends RefCounted
## Follows docs/tutorial.md, with the scripts that the page holds.

const Folders = preload("res://tests/support/folders.gd")
const ADDON = "res://addons/wandering_terrain/"
const STEP = (
	r"(?s)`(\w+)` below (the root|`Terrain`),\s+name it\s+`(\w+)`,[^`]*`(\w+\.gd)`[^`]*"
	+ r"```gdscript\n(.*?)```"
)


## Adds the finished scene to `parent`, and writes its scripts into `folder`.
static func build(page, folder, parent):
	var text = FileAccess.get_file_as_string(page)
	var game = load(ADDON + "worlds/alpine.tscn").instantiate()
	var terrain = game.get_node("Terrain")
	terrain.seed = _number(text, "Seed")
	# Other tests share the world's own field.
	terrain.height_field = terrain.height_field.duplicate_deep()
	terrain.height_field.layers[0].amplitude = _number(text, "Amplitude")
	game.lends_walker = false
	parent.add_child(game)
	game.move_land_to_start()
	parent.remove_child(game)

	var walker = load(ADDON + "example/walker.tscn").instantiate()
	walker.can_fly = false
	game.add_child(walker)
	var shifter = OriginShifter.new()
	shifter.name = "OriginShifter"
	game.add_child(shifter)
	for step in RegEx.create_from_string(STEP).search_all(text):
		var path = folder.path_join(step.get_string(4))
		Folders.write(path, step.get_string(5))
		var node = ClassDB.instantiate(step.get_string(1))
		node.name = step.get_string(3)
		node.set_script(load(path))
		(game if step.get_string(2) == "the root" else terrain).add_child(node)
	parent.add_child(game)
	return game


static func _number(text, property):
	var setting = RegEx.create_from_string(r"\*\*%s\*\* to\s+(\d+)" % property)
	return int(setting.search(text).get_string(1))
