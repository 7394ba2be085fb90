extends "res://tests/support/test_case.gd"
## Godot as other teams build and start it.

const RUNS = ["gl_compatibility"]
const Folders = preload("res://tests/support/folders.gd")


func log_of(project, arguments):
	var output = []
	var godot = ["120", OS.get_executable_path(), "--audio-driver", "Dummy", "--path", project]
	check_eq(OS.execute("timeout", godot + arguments, output, true), 0, "the exit code")
	return output[0]


func test_a_double_precision_godot_declines_the_library_and_says_why():
	var project = scratch_path("double")
	Folders.copy("res://addons", project.path_join("addons"))
	var texts = {
		# The engine and the binding both go by this feature.
		"project.godot": 'config_version=5\n_custom_features="double"\n',
		"main.gd": "extends SceneTree\nfunc _initialize():\n\tquit()\n",
		".godot/extension_list.cfg": FileAccess.get_file_as_string("res://.godot/extension_list.cfg"),
	}
	for file in texts:
		Folders.write(project.path_join(file), texts[file])
	var output = log_of(project, ["--headless", "--script", "main.gd"])
	check("needs a single-precision build of Godot" in output, output)
	check("godot-rust" not in output and "panic" not in output, output)


func test_no_node_waits_for_the_render_thread_in_every_frame():
	var arguments = ["--rendering-method", plan.run, "--render-thread", "separate"]
	arguments += ["--script", "res://tests/games/threaded_scene.gd"]
	var output = log_of(ProjectSettings.globalize_path("res://"), arguments)
	check("Played." in output and "synchronizations on every frame" not in output, output)
