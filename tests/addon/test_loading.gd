@tool
extends "res://tests/support/test_case.gd"

const RUNS = ["headless", "gl_compatibility", "mobile", "forward_plus", "editor"]
const EXTENSION = "res://addons/wandering_terrain/wandering_terrain.gdextension"


func test_the_extension_loads():
	check(GDExtensionManager.is_extension_loaded(EXTENSION), "the extension is loaded")
	check_eq(Engine.is_editor_hint(), plan.run == "editor", "inside the editor")
	if plan.run == "editor":
		check(EditorInterface.get_editor_viewport_3d().get_camera_3d() != null, "a 3D view")
	if plan.renderer:
		check((await picture()).get_width() >= 320, "a picture is drawn")
