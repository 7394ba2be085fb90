extends Node
## The main scene of the game that test_export.gd exports. It prints what each way of loading gave.

const FOLDER = "res://named/"

@export var imported: Resource
@export var layer: Resource
@export_file var chosen_in_scene: String


func _ready():
	var unnamed := "res:/" + "/unnamed/"
	var from_texture := HeightMapLayer.new()
	from_texture.height_map = load(unnamed + "grey.png")
	var maps := {
		"imported resource": imported,
		"saved layer": layer.height_map,
		"texture given at run time": from_texture.height_map,
		"imported file": HeightMap.load_from_file(unnamed + "land.r16"),
		"imported file with options": HeightMap.load_from_file(FOLDER + "land.r16", {width = 48}),
		"dock options": HeightMap.load_from_file(FOLDER + "flipped.r32"),
		"grey texture": HeightMap.load_from_file(unnamed + "grey.png"),
		"colour texture named in a script": HeightMap.load_from_file(FOLDER + "colour.exr"),
		"colour texture named in a scene": HeightMap.load_from_file(chosen_in_scene),
	}
	var report := {"other pictures are added": FileAccess.file_exists(unnamed + "icon.png")}
	for way in maps:
		report[way] = maps[way].get_value(7, 9) if maps[way] else -1.0
	report["tiles"] = HeightMap.load_from_file(FOLDER + "set_x0_y0.png").get_size().x
	print("REPORT", JSON.stringify(report))
	# The export cannot know that these will be asked for.
	HeightMap.load_from_file(unnamed + "icon.png")
	HeightMap.load_from_file(unnamed + "land.r16", {flip_y = true})
	get_tree().quit()
