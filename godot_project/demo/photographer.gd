extends RefCounted
## Takes pictures of the demo: the manual's, and a flight for machines with no display.

const FLIGHT_PICTURES := 5
## Metres between the pictures of a flight.
const FLIGHT_STEP := 300.0

var _demo: Node


func _init(demo: Node) -> void:
	_demo = demo


func fly(folder: String) -> void:
	await _started()
	var start: Vector2 = _demo.landscape.start
	var heading: float = _demo.landscape.start_heading
	for i in FLIGHT_PICTURES:
		var place := start + Vector2.UP.rotated(-deg_to_rad(heading)) * FLIGHT_STEP * i
		var image := await _picture(
			Vector3(place.x, 170.0 * i, place.y), Vector2(heading, -2.0 * i)
		)
		var path := folder.path_join("flight_%d.png" % i)
		_report(path, image.save_png(path))


## Saves a JPEG in `folder` for each section of `list` whose name contains `filter`.
func take_shots(list: String, filter: String, folder: String) -> void:
	var shots := ConfigFile.new()
	if shots.load(list) != OK:
		push_error("%s cannot be read as a list of shots." % list)
	var kept_scene := ""
	for title in shots.get_sections():
		if filter and filter not in title:
			continue
		var heightmap: String = shots.get_value(title, "heightmap", "")
		_demo.heightmap_path = list.get_base_dir().path_join(heightmap) if heightmap else ""
		var scene: String = shots.get_value(title, "scene")
		if scene != kept_scene:
			_demo.show_scene(scene)
		await _started()
		var landscape: Node = _demo.landscape
		var changes: Dictionary = shots.get_value(title, "set", {})
		kept_scene = "" if changes or heightmap else scene
		for property: String in changes:
			var path := NodePath(property)
			var node := landscape.get_node(NodePath(path.get_concatenated_names()))
			node.set_indexed(NodePath(path.get_concatenated_subnames()), changes[property])
		var start := Vector3(landscape.start.x, 0.0, landscape.start.y)
		var place: Vector3 = shots.get_value(title, "place", start)
		var view: Vector2 = shots.get_value(title, "view", Vector2(landscape.start_heading, 0.0))
		var usual_time: float = landscape.daylight.time_of_day
		landscape.daylight.time_of_day = shots.get_value(title, "time", usual_time)
		var image := await _picture(place, view)
		landscape.daylight.time_of_day = usual_time
		var file := folder.path_join(title + ".jpg")
		_report(file, image.save_jpg(file, 0.85))
		print("Brightness of %s: %f" % [title, _brightness(image)])


func _brightness(image: Image) -> float:
	image.resize(128, 64, Image.INTERPOLATE_LANCZOS)
	var sum := 0.0
	for i in 128 * 64:
		sum += image.get_pixel(i & 127, i >> 7).get_luminance()
	return sum / (128 * 64)


func _started() -> void:
	_demo.overlay.hide()
	# Frames are slow without a graphics card, so only those that are kept are drawn.
	_demo.get_viewport().disable_3d = true
	while not _demo.landscape.has_started:
		await _demo.get_tree().process_frame
	_demo.landscape.player.flying = true


func _picture(place: Vector3, view: Vector2) -> Image:
	var viewport := _demo.get_viewport()
	_demo.landscape.place_player(place, view)
	await _frames(2)
	while not _is_settled():
		await _frames(1)
	viewport.disable_3d = false
	await _frames(3)
	var image := viewport.get_texture().get_image()
	viewport.disable_3d = true
	return image


func _is_settled() -> bool:
	var nodes: Array[Node] = _demo.landscape.find_children("*", "Node3D")
	return nodes.all(
		func(node: Node) -> bool: return not node.has_method("is_settled") or node.is_settled()
	)


func _frames(count: int) -> void:
	for i in count:
		await RenderingServer.frame_post_draw


func _report(path: String, error: Error) -> void:
	if error == OK:
		print("Wrote ", path)
	else:
		push_error("%s cannot be written: %s." % [path, error_string(error)])
