@tool
extends "res://tests/support/test_case.gd"

const RUNS = ["editor"]


func test_the_generate_button_works_in_the_background_and_can_be_undone():
	var original = TerrainPatch.new()
	original.name = "Patch"
	save_scene(original, "res://scratch/patch.tscn")
	original.free()
	EditorInterface.open_scene_from_path("res://scratch/patch.tscn")
	await until(func(): return EditorInterface.get_edited_scene_root() is TerrainPatch, "opens")
	var patch = EditorInterface.get_edited_scene_root()
	patch._generate_button.call()
	check_eq(patch.mesh, null, "the button returns before the work is done")
	await until(func(): return patch.mesh != null, "the mesh arrives")
	check_eq(patch.mesh.surface_get_array_len(0), 129 * 129, "vertices")
	var manager = EditorInterface.get_editor_undo_redo()
	manager.get_history_undo_redo(manager.get_object_history_id(patch)).undo()
	check_eq(patch.mesh, null, "undone")
	EditorInterface.close_scene()
