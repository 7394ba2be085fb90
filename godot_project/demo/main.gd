extends Node
## Shows one scene of `demo/scenes` at a time. After `--` on the command line it takes
## `--scene=NAME` and `--heightmap=FILE`, and `--flight=FOLDER` or `--shots=FILE` to take pictures.
## Shots go beside their list, or `--into=FOLDER`.

const Landscape = preload("landscape.gd")
const Overlay = preload("overlay.gd")
const Photographer = preload("photographer.gd")
const SCENES := "res://demo/scenes"
## Hours that pass in a second while a key turns the clock.
const CLOCK_SPEED := 1.5

## In the order of the number keys. Any other scene in the folder follows these.
var scene_names: Array[String] = ["alpine", "islands", "desert"]
var heightmap_path := ""
var landscape: Landscape

@onready var overlay: Overlay = $Overlay


func _ready() -> void:
	for file in ResourceLoader.list_directory(SCENES):
		if file.ends_with(".tscn") and file.get_basename() not in scene_names:
			scene_names.append(file.get_basename())
	overlay.scene_names = scene_names
	get_window().files_dropped.connect(_on_files_dropped)

	var options: Dictionary[String, String] = {}
	for argument in OS.get_cmdline_user_args():
		options[argument.get_slice("=", 0)] = argument.substr(argument.find("=") + 1)
	heightmap_path = options.get("--heightmap", "")
	if options.has("--shots"):
		var folder: String = options.get("--into", options["--shots"].get_base_dir())
		await Photographer.new(self).take_shots(options["--shots"], options.get("--only", ""), folder)
		get_tree().quit()
		return
	show_scene(options.get("--scene", "heightmap" if heightmap_path else "alpine"))
	if options.has("--flight"):
		await Photographer.new(self).fly(options["--flight"])
		get_tree().quit()


func _process(delta: float) -> void:
	var turn := int(Input.is_physical_key_pressed(KEY_T)) - int(Input.is_physical_key_pressed(KEY_R))
	if turn != 0 and landscape:
		landscape.daylight.time_of_day += turn * CLOCK_SPEED * delta


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if not key.pressed or key.echo:
		return
	var number := key.physical_keycode - KEY_1
	if number >= 0 and number < scene_names.size():
		show_scene(scene_names[number])
	elif key.physical_keycode == KEY_Q:
		landscape.dig(1.5)
	elif key.physical_keycode == KEY_E:
		landscape.dig(-1.5)
	elif key.physical_keycode == KEY_L:
		landscape.terrain.debug_levels = not landscape.terrain.debug_levels
	elif key.physical_keycode == KEY_H:
		overlay.visible = not overlay.visible


func show_scene(scene_name: String) -> void:
	if landscape:
		remove_child(landscape)
		landscape.queue_free()
	var scene: PackedScene = load("%s/%s.tscn" % [SCENES, scene_name])
	landscape = scene.instantiate()
	if scene_name == "heightmap":
		landscape.set("path", heightmap_path)
	add_child(landscape)
	overlay.landscape = landscape


func _on_files_dropped(files: PackedStringArray) -> void:
	heightmap_path = files[0]
	show_scene("heightmap")
