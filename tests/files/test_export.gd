extends "res://tests/support/test_case.gd"
## Exports a small game as a pack, which holds what a whole export would, and runs it.

const RUNS = ["headless"]
const Maps = preload("maps.gd")

const ADDON = "addons/wandering_terrain"
const FLUSH = "run/flush_stdout_on_print=true\n"
const SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://game.gd" id="1"]
[ext_resource type="HeightMap" path="res://unnamed/land.r16" id="2"]
[ext_resource type="HeightMapLayer" path="res://layer.tres" id="3"]
[node name="Game" type="Node"]
script = ExtResource("1")
imported = ExtResource("2")
layer = ExtResource("3")
chosen_in_scene = "res://unnamed/colour.exr"
"""
const PRESET = """[preset.%d]
name="%s"
platform="Linux"
runnable=false
dedicated_server=%s
export_filter="%s"
customized_files={"res://": "strip"}
include_filter=""
exclude_filter=""
[preset.%d.options]
binary_format/architecture="%s"
"""


func test_heights_survive_an_export_and_a_dedicated_server_export():
	var project := scratch_path("game")
	write_game(project)
	for preset in ["client", "server"]:
		var folder := scratch_path(preset)
		copy_library(folder)
		var pack := folder.path_join("game.pck")
		var exporting := run_godot(["--path", project, "--export-pack", preset, pack])
		check(not "ERROR" in exporting, exporting)
		var printed := run_godot(["--path", folder, "--main-pack", pack, "--quit-after", "5"])
		var before := printed.get_slice("REPORT", 0)
		if not check(not ("ERROR" in before or "WARNING" in before) and before != printed, printed):
			continue
		var as_texture := "it only as a texture" if preset == "client" else "no pixels of it"
		check("icon.png: this game holds " + as_texture in printed, printed)
		check("land.r16: this game holds it only as it was imported" in printed, printed)
		var report: Dictionary = JSON.parse_string(
			printed.get_slice("REPORT", 1).get_slice("\n", 0)
		)
		check_eq(report["other pictures are added"], false, preset)
		check_eq(report["tiles"], 96, preset)
		for way in report.keys().filter(
			func(key): return not key in ["other pictures are added", "tiles"]
		):
			var expected := Maps.slope().get_value(
				7, Maps.SIDE - 10 if way == "dock options" else 9
			)
			check_near(report[way], expected, 1e-7, "%s, %s" % [preset, way])


func run_godot(arguments: Array) -> String:
	var output := []
	var code := OS.execute(OS.get_executable_path(), ["--headless"] + arguments, output, true)
	check(code == 0, output[0])
	return output[0]


func copy_library(folder: String) -> void:
	var bin := ADDON.path_join("bin")
	DirAccess.make_dir_recursive_absolute(folder.path_join(bin))
	for file in DirAccess.get_files_at("res://" + bin):
		DirAccess.copy_absolute(
			"res://" + bin.path_join(file), folder.path_join(bin).path_join(file)
		)


func write_game(project: String) -> void:
	var extension := ADDON.path_join("wandering_terrain.gdextension")
	var cpu := Engine.get_architecture_name()
	var client := PRESET % [0, "client", false, "all_resources", 0, cpu]
	var texts := {
		"project.godot":
		'config_version=5\n[application]\nrun/main_scene="res://game.tscn"\n' + FLUSH,
		".godot/extension_list.cfg": "res://%s\n" % extension,
		extension: FileAccess.get_file_as_string("res://" + extension),
		"game.gd": FileAccess.get_file_as_string("res://tests/files/exported_game/game.gd"),
		"game.tscn": SCENE,
		"export_presets.cfg": client + PRESET % [1, "server", true, "customized", 1, cpu],
	}
	for file in texts:
		Maps.write(project.path_join(file), texts[file].to_utf8_buffer())
	copy_library(project)

	var map := Maps.slope()
	var colours := Image.create_empty(Maps.SIDE, Maps.SIDE, false, Image.FORMAT_RGBF)
	colours.fill(Color(map.get_value(7, 9), 0, 0))
	for folder in [project.path_join("named"), project.path_join("unnamed")]:
		DirAccess.make_dir_absolute(folder)
		for file in ["land.r16", "grey.png", "flipped.r32", "set_x0_y0.png", "set_x1_y0.png"]:
			map.save_to_file(folder.path_join(file))
		Maps.import_as_height_map(folder.path_join("flipped.r32"), {flip_y = true})
		colours.save_exr(folder.path_join("colour.exr"))
	Image.create_empty(4, 4, false, Image.FORMAT_RGB8).save_png(
		project.path_join("unnamed/icon.png")
	)
	var layer := HeightMapLayer.new()
	layer.height_map = map
	ResourceSaver.save(layer, project.path_join("layer.tres"))
