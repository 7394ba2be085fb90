extends Node
## An autoload for the exported demo. It saves heights, ids and any picture, and quits.


func _ready():
	var folder = OS.get_environment("PROBE_FOLDER")
	get_viewport().disable_3d = true
	await get_tree().process_frame
	var demo = get_tree().current_scene
	demo.overlay.hide()
	var heights = PackedFloat32Array()
	var ids = PackedInt64Array()
	demo.child_entered_tree.connect(preload("res://shrunk.gd").shrink)
	# The last is for the picture.
	for title in demo.scene_names.slice(3) + demo.scene_names.slice(0, 3):
		demo.show_scene(title)
		while not demo.landscape.has_started:
			await get_tree().process_frame
		var terrain = demo.landscape.terrain
		for i in 500:
			var at = Vector3(i * 3.7, 0, 0).rotated(Vector3.UP, i)
			heights.append(terrain.get_height(terrain.global_position + at))
		for scatter in terrain.find_children("*", "TerrainScatter"):
			var area = Rect2().grow(minf(10.0 / sqrt(scatter.density), 200.0))
			ids.append_array(scatter.get_instances(area).map(func(it): return it.id))
	while not demo.landscape.player.is_on_floor():
		await get_tree().physics_frame
	FileAccess.open(folder.path_join("heights"), FileAccess.WRITE).store_var([heights, ids])
	if DisplayServer.get_name() != "headless":
		var photographer = demo.Photographer.new(demo)
		await photographer._started()
		var start = demo.landscape.start
		var image = await photographer._picture(Vector3(start.x, 60, start.y), Vector2(-25, -10))
		image.save_png(folder.path_join("picture.png"))
	get_tree().quit()
