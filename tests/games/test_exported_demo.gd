extends "res://tests/support/test_case.gd"
## Exports the demo with the release template, which only Debian's Godot has beside it.

const RUNS = ["gl_compatibility"]
const Folders = preload("res://tests/support/folders.gd")
const Stage = preload("res://tests/support/stage.gd")
const WINDOW = ["--rendering-method", "gl_compatibility", "--resolution", "320x180"]
const PRESET = """[preset.0]
name="Game"
platform="Linux"
runnable=true
dedicated_server=%s
export_filter="%s"
customized_files={"res://": "strip"}
include_filter=""
exclude_filter=""
[preset.0.options]
custom_template/release="%s"
binary_format/architecture="%s"
"""

var godot = OS.get_executable_path()
var template = godot.get_base_dir().path_join("godot-template-release")


func test_release_and_server_exports_match_the_editors_build():
	if not FileAccess.file_exists(template):
		skip("this Godot has no release template beside it")
		return
	var project = write_project()
	var release = play(export_game(project, "release", false), WINDOW)
	var server = play(export_game(project, "server", true), [])
	var reference = play(godot, ["--path", project] + WINDOW)
	check(Array(reference.heights).max() - Array(reference.heights).min() > 100.0, "relief")
	check_eq(release.heights, reference.heights, "the release export's heights")
	check_eq(server.heights, reference.heights, "the server's heights")
	check(reference.ids.size() > 1000, "there are plants")
	check_eq([release.ids, server.ids], [reference.ids, reference.ids], "their ids")
	check_eq(server.picture, null, "the server's picture")
	keep_picture(release.picture, "release_export")
	check_near(Stage.difference(release.picture, reference.picture), 0.0, 0.002, "the picture")
	keep_picture(release.impostor, "release_impostor")
	check(release.impostor.get_used_rect().size.y > 40, "the export makes impostors")
	check_near(Stage.difference(release.impostor, reference.impostor), 0.0, 0.002, "the impostor")


func write_project():
	var project = scratch_path("demo")
	for part in ["addons", "demo"]:
		Folders.copy("res://" + part, project.path_join(part))
	var source = plan.checkout.path_join("godot_project/project.godot")
	var texts = {
		"project.godot":
		FileAccess.get_file_as_string(source) + '\n[autoload]\nProbe="res://probe.gd"\n',
		"probe.gd": FileAccess.get_file_as_string("res://tests/games/probe.gd"),
		"shrunk.gd": FileAccess.get_file_as_string("res://tests/demo/shrunk.gd"),
		".godot/extension_list.cfg":
		FileAccess.get_file_as_string("res://.godot/extension_list.cfg"),
	}
	for file in texts:
		Folders.write(project.path_join(file), texts[file])
	return project


func export_game(project, title, is_server):
	var filter = "customized" if is_server else "all_resources"
	var preset = PRESET % [is_server, filter, template, Engine.get_architecture_name()]
	Folders.write(project.path_join("export_presets.cfg"), preset)
	var game = scratch_path(title).path_join("game")
	DirAccess.make_dir_recursive_absolute(game.get_base_dir())
	run(godot, ["--headless", "--path", project, "--export-release", "Game", game])
	return game


func play(program, arguments):
	var folder = scratch_path("probe_%d" % Time.get_ticks_usec())
	DirAccess.make_dir_recursive_absolute(folder)
	OS.set_environment("PROBE_FOLDER", folder)
	run(program, arguments + ["--audio-driver", "Dummy"])
	var found = FileAccess.open(folder.path_join("heights"), FileAccess.READ).get_var()
	var results = {heights = found[0], ids = found[1]}
	for title in ["picture", "impostor"]:
		var file = folder.path_join(title + ".png")
		results[title] = Image.load_from_file(file) if FileAccess.file_exists(file) else null
	return results


## Passes the program's complaints on to this test's log.
func run(program, arguments):
	var output = []
	check_eq(OS.execute("timeout", ["120", program] + arguments, output, true), 0, program)
	for line in output[0].split("\n"):
		if ("ERROR" in line or "WARNING" in line) and not "V-Sync" in line:
			check(false, line)
