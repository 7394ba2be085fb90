@tool
extends "res://tests/support/test_case.gd"
## Reads each class's page in the editor's own help.

const RUNS = ["editor"]
const Api = preload("res://tests/support/api.gd")
## What the editor shows for a missing description, and markup that it did not understand.
const FAULTS = ["There is currently no description", "`", "[member ", "[method ", "[code", "[br"]


func test_every_class_and_member_has_help_and_every_class_an_example():
	# Godot lays help out on a thread, and can crash when pages are opened this quickly.
	get_tree().node_added.connect(unthread)
	var titles = Api.classes() + Api.script_classes().map(func(entry): return str(entry.class))
	for title in titles:
		EditorInterface.get_script_editor().goto_help("class_name:" + title)
		if not await until(func(): return page(title) != "", title + "'s page", 60.0):
			continue
		var text = page(title)
		for fault in FAULTS:
			var at = text.find(fault)
			check(at < 0, "%s: %s" % [title, text.substr(maxi(at - 80, 0), 140).c_escape()])
		var description = text.get_slice("Description", 1).get_slice("\nProperties", 0)
		check("var " in description or "func " in description, title + " has an example")
	EditorInterface.set_main_screen_editor("3D")


func test_every_class_has_an_icon():
	var extension = ConfigFile.new()
	extension.load(Api.ADDON.path_join("wandering_terrain.gdextension"))
	for title in Api.classes():
		var path = Api.ADDON.path_join(extension.get_value("icons", title, "none"))
		check(ResourceLoader.exists(path, "Texture2D"), title)


func page(title):
	for help in EditorInterface.get_script_editor().find_children(title, "EditorHelp", true, false):
		return help.find_children("*", "RichTextLabel", true, false)[0].get_parsed_text()
	return ""


func unthread(node):
	if node is RichTextLabel and node.get_parent().is_class("EditorHelp"):
		node.threaded = false
