@tool
extends "res://tests/support/test_case.gd"
## Drives the real editor with mouse and key events.

var terrain
var toolbar
var view


func open(file, field = null):
	var root = Node3D.new()
	root.name = "Level"
	var ground = ClipmapTerrain.new()
	ground.name = "Terrain"
	ground.view_distance = 200.0
	ground.resolution = 64
	ground.height_field = field
	var sun = DirectionalLight3D.new()
	sun.name = "Sun"
	sun.rotation_degrees = Vector3(-35, 100, 0)
	sun.position.y = 500
	for child in [ground, sun]:
		root.add_child(child)
		child.owner = root
	# The editor's camera starts a few metres from the origin.
	ground.position.y = -14.0 - ground.get_height(Vector3.ZERO)
	save_scene(root, file)
	root.free()
	await reopen(file)


func reopen(file):
	EditorInterface.open_scene_from_path(file)
	EditorInterface.set_main_screen_editor("3D")
	terrain = EditorInterface.get_edited_scene_root().get_node("Terrain")
	view = EditorInterface.get_editor_viewport_3d()
	# Software drawing is slow, so only the frames that are looked at are drawn.
	view.disable_3d = true
	RenderingServer.render_loop_enabled = false
	await select(terrain)
	toolbar = EditorInterface.get_base_control().find_child("TerrainToolbar", true, false)


func select(node):
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	await frames(3)


func close():
	EditorInterface.save_scene_as(EditorInterface.get_edited_scene_root().scene_file_path, false)
	EditorInterface.close_scene()
	view.disable_3d = false
	await frames(2)
	RenderingServer.render_loop_enabled = true


func send(event):
	Input.parse_input_event(event)
	Input.flush_buffered_events()
	await frames(1)


func mouse(at, pressed = null, control = false):
	var event = InputEventMouseMotion.new() if pressed == null else InputEventMouseButton.new()
	if pressed != null:
		event.button_index = MOUSE_BUTTON_LEFT
		event.pressed = pressed
	event.position = at
	event.global_position = at
	event.command_or_control_autoremap = control
	await send(event)


func key(code, control = false, shift = false):
	for pressed in [true, false]:
		var event = InputEventKey.new()
		event.keycode = code
		event.physical_keycode = code
		event.pressed = pressed
		event.command_or_control_autoremap = control
		event.shift_pressed = shift
		await send(event)


func drag(points, control = false):
	await mouse(points[0], null, control)
	await mouse(points[0], true, control)
	for point in points:
		await mouse(point, null, control)
	await mouse(points[-1], false, control)
	await brush_rests()


func brush_plugin():
	var editor = EditorInterface.get_base_control().get_parent()
	return editor.find_children("*", "TerrainSculptingPlugin", false, false)[0]


## Waits for the workers that make strokes and find what is under the pointer.
func brush_rests():
	if brush_plugin().is_busy():
		await until(func(): return not brush_plugin().is_busy(), "the brush has caught up")


## A control of the current tool, such as "Size".
func setting(title):
	var bar = EditorInterface.get_base_control().find_child("TerrainBrushSettings", true, false)
	return bar.find_child(title, true, false)


func choose(tool):
	if not toolbar.get_node(tool).button_pressed:
		await drag([toolbar.get_node(tool).get_global_rect().get_center()])


## The window position at a fraction of the 3D view, and the ground that is seen there.
func spot(fraction):
	var inside = Vector2(view.size) * fraction
	var from = view.get_camera_3d().project_ray_origin(inside)
	var hit = terrain.intersect_ray(
		from, from + view.get_camera_3d().project_ray_normal(inside) * 900
	)
	return [view.get_parent().global_position + inside, hit.position]


func photograph(title):
	view.disable_3d = false
	await until(terrain.is_settled, "the ground is drawn")
	var image = await picture()
	view.disable_3d = true
	keep_picture(image, title)
	return image
