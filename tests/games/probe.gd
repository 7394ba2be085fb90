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
		get_viewport().disable_3d = true
		(await far_tree()).save_png(folder.path_join("impostor.png"))
	get_tree().quit()


## A picture of one impostor, on nothing.
func far_tree():
	var view = SubViewport.new()
	view.own_world_3d = true
	view.transparent_bg = true
	view.size = Vector2i(96, 96)
	add_child(view)
	var eye = Camera3D.new()
	eye.fov = 6.0
	eye.cull_mask = 1
	eye.position = Vector3(0, 10, 300)
	view.add_child(eye)
	var terrain = ClipmapTerrain.new()
	terrain.height_field = HeightField.new()
	terrain.view_distance = 100.0
	terrain.layers = 2
	view.add_child(terrain)
	var scatter = TerrainScatter.new()
	scatter.density = 0.0
	scatter.radius = 1000.0
	scatter.add_child(ProceduralTree.new())
	scatter.get_child(0).variants = 1
	scatter.get_child(0).wind_strength = 0.0
	terrain.add_child(scatter)
	scatter.add_instance(scatter.get_child(0), Transform3D())
	await get_tree().process_frame
	while not scatter.is_settled():
		await get_tree().process_frame
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	for frame in 3:
		await RenderingServer.frame_post_draw
	if view.get_render_info(0, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME) != 2:
		push_error("the far tree is not one card")
	return view.get_texture().get_image()
