extends Node
## The main scene of the game that test_export.gd exports. It prints what each way of loading gave.

const LISTED = "res://listed/"
const UNLISTED = "res://unlisted/"

@export var imported: Resource
@export var layer: Resource
@export var field: Resource
@export var text: PackedScene
@export var binary: PackedScene


func _ready():
	var from_texture := HeightMapLayer.new()
	from_texture.height_map = load(UNLISTED + "grey.png")
	var maps := {
		"imported resource": imported,
		"saved layer": layer.height_map,
		"texture given at run time": from_texture.height_map,
		"imported file": HeightMap.load_from_file(UNLISTED + "land.r16"),
		"imported file with options": HeightMap.load_from_file(LISTED + "land.r16", {width = 48}),
		"failed import": HeightMap.load_from_file(UNLISTED + "wide.r16", {width = 48}),
		"dock options": HeightMap.load_from_file(LISTED + "flipped.r32"),
		"grey texture": HeightMap.load_from_file(UNLISTED + "grey.png"),
		"colour texture in a listed folder": HeightMap.load_from_file(LISTED + "colour.exr"),
		"colour texture that a pattern matches": HeightMap.load_from_file(UNLISTED + "colour.exr"),
		"followed in a text scene": map_of(text),
		"followed in a binary scene": map_of(binary),
		"followed after a move": field.layers[0].height_map,
		"followed with dock options": field.layers[1].height_map,
	}
	var tiles := HeightMap.load_from_file(LISTED + "set_x0_y0.png")
	var report := {heights = {}, files = [], tiles = tiles.get_size().x if tiles else 0}
	for way in maps:
		report.heights[way] = maps[way].get_value(7, 9) if maps[way] else -1.0
	for scene in [text, binary]:
		var stamp: Node = scene.instantiate()
		var edited: HeightField = stamp.get_meta("field")
		report.heights["edits in " + scene.resource_path] = edited.get_height(Vector2.ZERO)
		stamp.free()
	for folder in DirAccess.get_directories_at("res://"):
		for file in DirAccess.get_files_at("res://" + folder):
			report.files.append(folder.path_join(file))
	print("REPORT", JSON.stringify(report))
	HeightMap.load_from_file(UNLISTED + "icon.png")
	HeightMap.load_from_file(UNLISTED + "land.r16", {flip_y = true})
	HeightMap.load_from_file(UNLISTED + "tile.hgt")
	get_tree().quit()


func map_of(scene: PackedScene) -> HeightMap:
	var stamp: TerrainStamp = scene.instantiate()
	var map := stamp.height_map
	stamp.free()
	return map
