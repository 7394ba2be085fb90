@tool
extends RefCounted
## Drags files out of the editor's FileSystem dock with the pointer. `case` is the running test, and
## places are positions in the editor's window.


## Has the editor list and import files that a test has just written.
static func announce(case, paths):
	var files = EditorInterface.get_resource_filesystem()
	await case.until(func(): return not files.is_scanning(), "the last scan ends")
	files.scan()
	var is_listed = func(path): return files.get_file_type(path) != ""
	await case.until(
		func(): return not files.is_scanning() and paths.all(is_listed), "the files are listed"
	)
	await case.frames(3)


static func drop(case, paths, at):
	await pick_up(case, paths)
	await move(case, at)
	await release(case, at)


## Selects the files, which are in one folder, and starts to drag them.
static func pick_up(case, paths):
	var dock = EditorInterface.get_file_system_dock()
	dock.navigate_to_path(paths[0])
	await case.frames(2)
	var tree = dock.find_children("*", "Tree", true, false).filter(_lists_files)[0]
	tree.scroll_to_item(tree.get_next_selected(null), true)
	await case.frames(1)
	# The dock makes its items anew whenever a file changes, so none is kept over a frame.
	var first = tree.get_next_selected(null)
	for item in first.get_parent().get_children():
		if item.get_metadata(0) in paths:
			item.select(0)
	var at = row_center(tree, first)
	await _button(case, at, true)
	await _motion(case, at + Vector2(20, 0), Vector2(20, 0))
	case.check(dock.get_viewport().gui_is_dragging(), "the drag begins")


## Returns once the 3D view has moved its preview, which it does in a physics tick.
static func move(case, to):
	# The editor asks the system where the pointer is, not the event.
	Input.warp_mouse(to)
	await _motion(case, to, Vector2.ONE)
	await case.physics_frames(2)


static func release(case, at):
	await _button(case, at, false)
	# With no window manager, a dock's tooltip under the real pointer would take it away for good.
	Input.warp_mouse(case.get_tree().root.size / 2)
	await case.frames(2)


## The place of a node's row in the Scene dock.
static func scene_row(node):
	var base = EditorInterface.get_base_control()
	var dock = base.find_children("*", "SceneTreeDock", true, false)[0]
	for tree in dock.find_children("*", "Tree", true, false):
		var item = tree.get_root() if tree.is_visible_in_tree() else null
		while item:
			if item.get_metadata(0) is NodePath and item.get_metadata(0) == node.get_path():
				return row_center(tree, item)
			item = item.get_next_in_tree()
	return null


static func row_center(tree, item):
	return tree.global_position + tree.get_item_area_rect(item).get_center()


static func _lists_files(tree):
	return tree.is_visible_in_tree() and tree.get_next_selected(null) != null


static func _button(case, at, pressed):
	var event = InputEventMouseButton.new()
	event.button_index = MOUSE_BUTTON_LEFT
	event.pressed = pressed
	await _send(case, event, at)


static func _motion(case, at, relative):
	var event = InputEventMouseMotion.new()
	event.button_mask = MOUSE_BUTTON_MASK_LEFT
	event.relative = relative
	await _send(case, event, at)


static func _send(case, event, at):
	event.position = at
	event.global_position = at
	Input.parse_input_event(event)
	Input.flush_buffered_events()
	await case.frames(1)
