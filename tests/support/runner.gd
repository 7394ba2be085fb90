@tool
extends Node
## Runs the cases that `cargo xtask` lists in its plan, in a game or inside the editor.

const Events = preload("events.gd")
const TestCase = preload("test_case.gd")


func _ready() -> void:
	var plan: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://.plan.json"))
	# Without this, a headless engine sleeps 7 ms in every frame.
	OS.low_processor_usage_mode_sleep_usec = 1
	await get_tree().process_frame
	if Engine.is_editor_hint():
		await _editor_loaded()
	var renderer := RenderingServer.get_current_rendering_method()
	if plan.renderer != null and plan.renderer != renderer:
		Events.fail("The engine fell back from %s to %s." % [plan.renderer, renderer])
	for entry: Array in plan.cases:
		Events.send("begin")
		await _run_case(plan, "res://" + entry[0], entry[1])
		Events.send("end")
	get_tree().quit()


func _editor_loaded() -> void:
	var editor: Object = Engine.get_singleton("EditorInterface")
	var files: Object = editor.get_resource_filesystem()
	await files.sources_changed
	while files.is_scanning():
		await get_tree().process_frame
	for i in 5:
		await get_tree().process_frame


func _run_case(plan: Dictionary, path: String, function: String) -> void:
	var script: GDScript = load(path)
	if script == null or not script.can_instantiate():
		Events.fail("%s must parse and, to run in the editor, start with @tool." % path)
		return
	var root := get_tree().root
	var orphans := Node.get_orphan_node_ids().size()
	var window_size := root.size
	var case: TestCase = script.new()
	case.plan = plan
	root.add_child(case)
	await case.call(function)
	if not case.has_checked:
		Events.fail("The test checks nothing.")
	case.queue_free()
	await get_tree().process_frame
	await get_tree().process_frame
	# The editor keeps nodes of its own outside the tree, so only its exit can tell a leak.
	if Engine.is_editor_hint():
		return
	root.size = window_size
	orphans = Node.get_orphan_node_ids().size() - orphans
	if orphans > 0:
		Events.fail("%d nodes were left outside the tree and not freed." % orphans)
