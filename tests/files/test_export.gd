extends "res://tests/support/test_case.gd"
## Exports a small game as a pack, which holds what a whole export would, and runs it.

const RUNS = ["headless"]
const Maps = preload("maps.gd")
const Stage = preload("res://tests/support/stage.gd")

const ADDON = "addons/wandering_terrain"
const SETTING = "wandering_terrain/export/height_files"
const PROJECT = """config_version=5
[application]
run/main_scene="res://game.tscn"
run/flush_stdout_on_print=true
[wandering_terrain]
%s
"""
const LISTED = """export/height_files=PackedStringArray(
"res://listed/", "unlisted/COL*.exr", "res://gone.png")"""
const SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://game.gd" id="1"]
[ext_resource type="HeightMap" path="res://unlisted/land.r16" id="2"]
[ext_resource type="HeightMapLayer" path="res://layer.tres" id="3"]
[ext_resource type="HeightField" path="res://field.res" id="4"]
[ext_resource type="PackedScene" path="res://text.tscn" id="5"]
[ext_resource type="PackedScene" path="res://binary.scn" id="6"]
[node name="Game" type="Node"]
script = ExtResource("1")
imported = ExtResource("2")
layer = ExtResource("3")
field = ExtResource("4")
text = ExtResource("5")
binary = ExtResource("6")
"""
const PRESET = """[preset.%d]
name="%s"
platform="Linux"
runnable=false
dedicated_server=%s
export_filter="%s"
customized_files={"res://": "strip"}
export_files=PackedStringArray("res://game.tscn")
include_filter="%s"
exclude_filter="*secret*"
[preset.%d.options]
binary_format/architecture="%s"
"""
const LEVEL = """[gd_scene format=3]
[ext_resource type="Texture2D" path="res://unlisted/icon.png" id="1"]
[ext_resource type="Texture2D" path="res://levels/%s" id="2"]
[node name="Level" type="Node3D"]
metadata/picture = ExtResource("1")
[node name="Terrain" type="ClipmapTerrain" parent="."]
map_area = Rect2(-8, -8, 16, 16)
splat_map = ExtResource("2")
"""
const BRUSH = """[gd_resource type="TerrainBrush" format=3]
[ext_resource type="Texture2D" path="res://levels/shape.png" id="1"]
[resource]
shape = ExtResource("1")
"""
const EXACT_IMPORT = """[remap]
importer="texture"
[params]
compress/mode=0
detect_3d/compress_to=0
process/fix_alpha_border=false
"""
const FILTERS = {client = "all_resources", server = "customized", scenes = "scenes"}
const MOVED_UID = "uid://cmovedfile"
const NOT_LISTED = ["imported file", "grey texture", "texture given at run time", "failed import"]


func test_heights_survive_an_export_and_a_dedicated_server_export():
	var project := write_game("listing", LISTED)
	for preset in ["client", "server"]:
		var printed := export_and_run(project, preset)
		var report := report_in(printed, true)
		check_heights(report, report.heights.keys(), preset)
		check_listed_files(report, preset)
		var as_texture := "it only as a texture" if preset == "client" else "no pixels of it"
		check_names_setting(printed, "icon.png: this game holds " + as_texture)
		check_names_setting(printed, "land.r16: this game holds it only as it was imported")
		check_names_setting(printed, "tile.hgt: there is no such file in this game")
		check_names_setting(printed, 'No height file matches "res://gone.png"')


func test_an_export_of_selected_scenes_holds_followed_and_listed_files():
	var printed := export_and_run(write_game("selecting", LISTED), "scenes")
	check("leaves out the add-on's shaders" in printed, printed)
	var report := report_in(printed)
	var ways: Array = report.heights.keys().filter(func(way): return way not in NOT_LISTED)
	check_heights(report, ways, "scenes")
	check_listed_files(report, "scenes")


func test_with_no_setting_a_game_holds_grey_pictures_and_followed_files():
	var report := report_in(export_and_run(write_game("default", ""), "server"))
	check_heights(report, NOT_LISTED + followed_in(report), "server")
	for file in ["listed/land.r16", "listed/colour.exr", "unlisted/icon.png"]:
		check(file not in report.files, file + " is left out")


func test_grey_pictures_can_be_left_out():
	var project := write_game("sparing", "export/deep_grey_pictures=false")
	var printed := export_and_run(project, "client")
	var report := report_in(printed)
	check_heights(report, followed_in(report), "client")
	check_names_setting(printed, "grey.png: this game holds it only as a texture")


func test_a_server_has_the_pixels_of_splat_maps_and_brushes_and_of_no_other_texture():
	var project := write_game("serving", "")
	write_levels(project)
	check("Import it as Lossless" in export_and_run(project, "server"), "a script's map is named")
	Maps.write(project.path_join("levels/scripted.png.import"), EXACT_IMPORT.to_utf8_buffer())
	var report := report_in(export_and_run(project, "server"), true)
	for way in ["file.tscn", "built_in.scn", "resource.tscn", "scripted.tscn", "brush"]:
		check_near(report.get(way, 0.0), 1.0, 0.01, way)
	check_eq(report["other texture"], "PlaceholderTexture2D", "another texture")


## Terrains whose splat map is green, which is the second layer.
func write_levels(project: String) -> void:
	var folder := project.path_join("levels")
	var scripted := (LEVEL % "splat.png").replace("unlisted/icon.png", "levels/scripted.png")
	var texts := {
		"../game.gd": FileAccess.get_file_as_string("res://tests/files/exported_game/server.gd"),
		"file.tscn": LEVEL % "splat.png",
		"resource.tscn": LEVEL % "splat.tres",
		"brush.tres": BRUSH,
		"scripted.tscn": scripted.replace('splat_map = ExtResource("2")', ""),
	}
	for file in texts:
		Maps.write(folder.path_join(file).simplify_path(), texts[file].to_utf8_buffer())
	for file in ["splat.png", "scripted.png"]:
		Stage.filled(Color.GREEN).save_png(folder.path_join(file))
	Stage.filled(Color.WHITE).save_png(folder.path_join("shape.png"))
	ResourceSaver.save(Stage.plain_texture(Color.GREEN), folder.path_join("splat.tres"))
	var level := Node3D.new()
	level.name = "Level"
	var terrain: ClipmapTerrain = Stage.terrain(level)
	terrain.name = "Terrain"
	terrain.owner = level
	terrain.map_area = Rect2(-8, -8, 16, 16)
	terrain.splat_map = Stage.plain_texture(Color.GREEN)
	save_scene(level, folder.path_join("built_in.scn"))
	level.free()


func followed_in(report: Dictionary) -> Array:
	return report.heights.keys().filter(func(way): return way.begins_with("followed"))


func check_heights(report: Dictionary, ways: Array, preset: String) -> void:
	check_eq(followed_in(report).size(), 4, preset)
	for way in ways:
		var expected := Maps.slope().get_value(7, Maps.SIDE - 10 if "dock options" in way else 9)
		check_near(report.heights[way], expected, 1e-7, "%s, %s" % [preset, way])


func check_listed_files(report: Dictionary, preset: String) -> void:
	check_eq(report.tiles, 96, preset)
	for file in ["listed/tile.zip", "listed/tile.prj", "listed/both.dat.zip", "followed/a.jpg"]:
		check(file in report.files, "%s holds %s" % [preset, file])
	for file in ["unlisted/icon.png", "unlisted/tile.zip", "listed/secret.png", "listed/a.psd"]:
		check(file not in report.files, "%s leaves out %s" % [preset, file])


func check_names_setting(printed: String, cause: String) -> void:
	check(cause in printed and SETTING in printed.get_slice(cause, 1).get_slice("\n", 0), printed)


## What the export and then the game printed.
func export_and_run(project: String, preset: String) -> String:
	var folder := project + "_" + preset
	copy_library(folder)
	# Unlike a .pck, an archive shows a file that was added twice.
	var pack := folder.path_join("game.zip")
	var exporting := run_godot(["--path", project, "--export-pack", preset, pack])
	for line in exporting.split("\n"):
		check("ERROR" not in line or "wide.r16" in line, line)
	var archive := ZIPReader.new()
	archive.open(pack)
	var names := archive.get_files()
	check_eq(Array(names).filter(func(file): return names.count(file) > 1), [], "added twice")
	return run_godot(["--path", folder, "--main-pack", pack, "--quit-after", "5"]) + exporting


func report_in(printed: String, must_be_quiet := false) -> Dictionary:
	var before := printed.get_slice("REPORT", 0)
	check(before != printed, printed)
	check(not (must_be_quiet and ("ERROR" in before or "WARNING" in before)), printed)
	return JSON.parse_string(printed.get_slice("REPORT", 1).get_slice("\n", 0))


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


func write_game(title: String, settings: String) -> String:
	var project := scratch_path(title)
	var extension := ADDON.path_join("wandering_terrain.gdextension")
	var presets := ""
	for index in FILTERS.size():
		var preset: String = FILTERS.keys()[index]
		var cpu := Engine.get_architecture_name()
		var is_server := preset == "server"
		# Godot logs errors when a server's preset includes a file that is no resource.
		var included := "" if is_server else "*.gdextension,*.dat.zip"
		presets += PRESET % [index, preset, is_server, FILTERS[preset], included, index, cpu]
	var texts := {
		"project.godot": PROJECT % settings,
		".godot/extension_list.cfg": "res://%s\n" % extension,
		extension: FileAccess.get_file_as_string("res://" + extension),
		"game.gd": FileAccess.get_file_as_string("res://tests/files/exported_game/game.gd"),
		"game.tscn": SCENE,
		"export_presets.cfg": presets,
		"followed/moved.exr.import": '[remap]\nimporter="texture"\nuid="%s"\n' % MOVED_UID,
	}
	for file in texts:
		Maps.write(project.path_join(file), texts[file].to_utf8_buffer())
	copy_library(project)
	write_height_files(project)
	write_followers(project)
	return project


func write_height_files(project: String) -> void:
	var map := Maps.slope()
	var colours := Image.create_empty(Maps.SIDE, Maps.SIDE, false, Image.FORMAT_RGBF)
	colours.fill(Color(map.get_value(7, 9), 0, 0))
	for folder in [project.path_join("listed"), project.path_join("unlisted")]:
		for file in ["tile.zip", "tile.asc.gz", "tile.prj", "both.dat.zip", "a.psd"]:
			Maps.write(folder.path_join(file), [1])
		for file in ["land.r16", "grey.png", "flipped.r32", "set_x0_y0.png", "set_x1_y0.png"]:
			map.save_to_file(folder.path_join(file))
		Maps.import_as_height_map(folder.path_join("flipped.r32"), {flip_y = true})
		colours.save_exr(folder.path_join("colour.exr"))
	var rows := FileAccess.get_file_as_bytes(project.path_join("listed/land.r16"))
	Maps.write(project.path_join("unlisted/wide.r16"), rows.slice(0, 2 * Maps.SIDE * 11))
	var icon := Image.create_empty(4, 4, false, Image.FORMAT_RGB8)
	for file in ["unlisted/icon.png", "listed/secret.png"]:
		icon.save_png(project.path_join(file))
	icon.save_jpg(project.path_join("followed/a.jpg"))
	for file in ["text.exr", "binary.exr", "moved.exr"]:
		colours.save_exr(project.path_join("followed").path_join(file))
	map.save_to_file(project.path_join("followed/flipped.png"))
	Maps.import_as_height_map(project.path_join("followed/flipped.png"), {flip_y = true})


func write_followers(project: String) -> void:
	var layer := HeightMapLayer.new()
	layer.height_map = Maps.slope()
	ResourceSaver.save(layer, project.path_join("layer.tres"))
	var field := HeightField.new()
	for file in [["old.exr", MOVED_UID], ["flipped.png", ""], ["a.jpg", ""]]:
		layer = HeightMapLayer.new()
		layer.height_map = follower(file[0], file[1])
		field.add_layer(layer)
	ResourceSaver.save(field, project.path_join("field.res"), ResourceSaver.FLAG_COMPRESS)
	for scene in ["text.tscn", "binary.scn"]:
		var stamp := TerrainStamp.new()
		stamp.name = "Stamp"
		stamp.height_map = follower(scene.get_basename() + ".exr")
		stamp.set_meta("field", edited_field())
		save_scene(stamp, project.path_join(scene))
		stamp.free()


## Level at the origin with the height that the game reads from each map.
func edited_field() -> HeightField:
	var terrain := ClipmapTerrain.new()
	var field := HeightField.new()
	terrain.height_field = field
	terrain.flatten(Vector3.UP * Maps.slope().get_value(7, 9), 4.0)
	terrain.free()
	return field


## A map that follows a file of the game, which this project lacks.
func follower(file: String, uid := "") -> HeightMap:
	var map := HeightMap.new()
	expect_error(file + ": there is no such file")
	map.set("_file", {path = "res://followed/" + file, uid = uid})
	return map
