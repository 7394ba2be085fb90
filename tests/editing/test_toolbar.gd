@tool
extends "res://tests/support/editor_case.gd"

const RUNS = ["editor"]
const Land = preload("land.gd")
const Shapers = preload("res://tests/support/shapers.gd")


func test_a_stroke_raises_the_ground_is_one_undo_step_and_is_saved():
	await open("res://scratch/stroke.tscn")
	check(toolbar.is_visible_in_tree(), "the toolbar shows")
	var start = spot(Vector2(0.35, 0.65))
	var end = spot(Vector2(0.65, 0.65))
	var places = [start[1], end[1]]
	var first = terrain.get_heights(places)
	await choose("Raise")
	setting("Size").value = 12.0
	await drag([start[0], start[0].lerp(end[0], 0.5), end[0]])
	var raised = terrain.get_heights(places)
	check(raised[0] > first[0] + 0.1 and raised[1] > first[1] + 0.1, "both ends rose")
	var with_ring = await photograph("toolbar_stroke")
	await key(KEY_Z, true)
	check_eq(terrain.get_heights(places), first, "after undo")
	await key(KEY_Z, true, true)
	check_eq(terrain.get_heights(places), raised, "after redo")
	await key(KEY_ESCAPE)
	var without = await photograph("toolbar_put_down")
	var dot = view.get_camera_3d().unproject_position(Vector3(end[1].x, raised[1], end[1].z))
	var near = Rect2i(view.get_parent().global_position + dot - Vector2(8, 8), Vector2i(16, 16))
	var metrics = with_ring.get_region(near).compute_image_metrics(without.get_region(near), false)
	check(metrics.max > 60, "the ring's centre was drawn on the ground")
	await close()
	await reopen("res://scratch/stroke.tscn")
	check_eq(terrain.get_heights(places), raised, "after saving and reopening")
	await close()


func test_each_tool_works_on_a_field_in_its_own_file_which_is_saved():
	ResourceSaver.save(HeightField.new(), "res://scratch/own_field.tres")
	await open("res://scratch/tools.tscn", load("res://scratch/own_field.tres"))
	var at = spot(Vector2(0.5, 0.7))
	await choose("Lower")
	await drag([at[0]])
	var pit = terrain.get_height(at[1])
	check(pit < -14.05, "lowered")
	await key(KEY_3)
	await drag([at[0]])
	check(terrain.get_height(at[1]) > pit, "smoothed")
	var size = setting("Size").value
	await key(KEY_BRACKETRIGHT)
	check(setting("Size").value > size, "] widens the brush")
	await key(KEY_6)
	await drag([at[0]])
	check(is_nan(terrain.get_height(at[1])), "a hole")
	await drag([at[0]], true)
	check(is_finite(terrain.get_height(at[1])), "closed with Ctrl")
	await choose("Flatten")
	var rim = spot(Vector2(0.05, 0.4))
	pit = terrain.get_height(at[1])
	await drag([rim[0], at[0]])
	check(absf(terrain.get_height(at[1]) - rim[1].y) < absf(pit - rim[1].y), "flattened")
	await choose("Paint")
	var unpainted = terrain.get_sculpt_layer().to_bytes()
	check_eq(setting("Layer").text, "Rock", "the layer")
	await drag([at[0]])
	var edits = terrain.get_sculpt_layer().to_bytes()
	check(edits != unpainted, "painted")
	await photograph("toolbar_paint")
	await key(KEY_B)
	await close()
	var mode = ResourceLoader.CACHE_MODE_IGNORE_DEEP
	var saved = ResourceLoader.load("res://scratch/own_field.tres", "", mode)
	check(saved.layers.size() == 1 and saved.layers[0].to_bytes() == edits, "the field's file")


func test_plants_ramps_and_the_other_tools_are_one_undo_step_each():
	await open("res://scratch/village.tscn")
	var scatter = TerrainScatter.new()
	scatter.name = "Posts"
	scatter.density = 0.0
	scatter.impostors_enabled = false
	terrain.add_child(scatter)
	scatter.owner = terrain.owner
	for title in ["Short", "Tall"]:
		var post = MeshInstance3D.new()
		post.name = title
		post.mesh = BoxMesh.new()
		scatter.add_child(post)
		post.owner = terrain.owner
	await select(scatter)
	check(toolbar.is_visible_in_tree(), "the toolbar shows for a scatter")
	var everywhere = Rect2(-200, -200, 400, 400)
	var left = spot(Vector2(0.3, 0.7))
	var right = spot(Vector2(0.7, 0.55))
	var size = view.size
	await choose("Plant")
	setting("Size").value = 16.0
	setting("Spacing").value = 2.0
	await drag([left[0], right[0]])
	var planted = scatter.get_instances(everywhere)
	check(planted.size() > 20, "planted")
	check_eq(view.size, size, "the view keeps its size")
	var ground = terrain.get_height(right[1])
	var slope = rad_to_deg(terrain.get_normal(right[1]).angle_to(Vector3.UP))
	check_eq(brush_plugin().get_readout(), "Height %.1f m    Slope %.0f°" % [ground, slope])
	await key(KEY_9)
	setting("Source").select(2)
	await drag([left[0], right[0]])
	var short = planted.filter(func(it): return it.source.name == "Short")
	check_eq(scatter.get_instances(everywhere), short, "only the chosen child is erased")
	await key(KEY_0)
	await drag([left[0]])
	var placed = scatter.get_transforms_of(scatter.get_node("Tall"), everywhere)
	check(placed.size() == 1 and placed[0].origin.distance_to(left[1]) < 0.05, "one is placed")
	for i in 2:
		await key(KEY_Z, true)
	check_eq(scatter.get_instances(everywhere), planted, "after two undos")

	var middle = left[1].lerp(right[1], 0.5)
	terrain.raise(middle, 3.0, -2.0)
	await key(KEY_7)
	await drag([left[0], right[0]])
	check_near(terrain.get_height(middle), middle.y, 0.02, "on the ramp")
	await key(KEY_4)
	await drag([right[0]], true)
	check_near(setting("Height").value, terrain.get_height(right[1]), 0.02, "the picked height")
	setting("Height").value = -20.0
	setting("Strength").value = 100.0
	await drag([left[0], left[0], left[0]])
	check(terrain.get_height(left[1]) < lerpf(left[1].y, -20.0, 0.7), "toward the typed height")
	var layer = terrain.get_sculpt_layer()
	for tool in ["Terrace", "Roughen", "Erode", "Tint", "Wet"]:
		var before = layer.to_bytes()
		toolbar.get_node(tool).button_pressed = true
		await drag([right[0]])
		check(layer.to_bytes() != before, tool + " changes the ground")
		await key(KEY_Z, true)
		check(layer.to_bytes() == before, tool + " is undone")
	await key(KEY_B)
	await close()


func test_a_stroke_that_the_worker_has_not_made_yet_is_saved_and_undone_whole():
	await open("res://scratch/hurry.tscn")
	var at = spot(Vector2(0.5, 0.7))
	var first = terrain.get_height(at[1])
	await choose("Raise")
	setting("Size").value = 20.0
	setting("Strength").value = 50.0
	await mouse(at[0])
	# No frame passes, so no worker has started. A click raises by a fixed amount.
	click(at[0], 1.0)
	click(at[0], 1.0)
	undo()
	var once = terrain.get_height(at[1]) - first
	check_near(once, 0.24, 1e-3, "the second of two clicks is undone")
	undo(true)
	check_near(terrain.get_height(at[1]) - first, 2.0 * once, 1e-3, "and redone")
	undo()
	undo()
	check_eq(terrain.get_height(at[1]), first, "both are undone")
	click(at[0], 0.25)
	await close()
	await reopen("res://scratch/hurry.tscn")
	check_near(terrain.get_height(at[1]) - first, once / 4.0, 1e-3, "a pen's light touch is saved")
	await key(KEY_B)
	await close()


func test_a_stroke_that_lags_keeps_its_layer_when_the_list_changes():
	await open("res://scratch/reordered.tscn")
	var layers = range(3).map(func(_index): return GroundLayer.new())
	layers.map(func(it): it.automatic = false)
	terrain.ground_layers = layers
	await select(terrain.owner)
	await select(terrain)
	var at = spot(Vector2(0.5, 0.7))
	await choose("Paint")
	await until(func(): return setting("Layer").item_count == 3, "the layers are offered")
	setting("Layer").select(1)
	await mouse(at[0])
	var editors = EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false)
	var list = editors.filter(func(it): return it.get_edited_property() == "ground_layers")[0]
	click(at[0], 1.0)
	list.emit_changed("ground_layers", [layers[0], layers[2], layers[1]])
	await brush_rests()
	var weights = terrain.get_ground_weights(at[1])
	check(weights.has(layers[1]) and not weights.has(layers[2]), "the chosen layer is painted")
	await key(KEY_B)
	await close()


## Within one frame.
func click(at, pressure):
	var motion = InputEventMouseMotion.new()
	motion.position = at
	motion.pressure = pressure
	Input.parse_input_event(motion)
	for pressed in [true, false]:
		var button = InputEventMouseButton.new()
		button.position = at
		button.button_index = MOUSE_BUTTON_LEFT
		button.pressed = pressed
		Input.parse_input_event(button)
	Input.flush_buffered_events()


func undo(redoes = false):
	for pressed in [true, false]:
		var event = InputEventKey.new()
		event.keycode = KEY_Z
		event.pressed = pressed
		event.command_or_control_autoremap = true
		event.shift_pressed = redoes
		Input.parse_input_event(event)
	Input.flush_buffered_events()


func test_stamps_and_paths_are_saved_as_nodes_and_snapping_can_be_undone():
	await open("res://scratch/nodes.tscn")
	var stamp = Shapers.stamp(terrain, [[0.1]], Vector3.ZERO)
	stamp.global_position = spot(Vector2(0.5, 0.6))[1]
	stamp.size = Vector2(20, 14)
	var road = Shapers.path(terrain, [Vector3(-40, 90, 0), Vector3(0, 90, -10)])
	stamp.owner = terrain.owner
	road.owner = terrain.owner
	await select(road)
	check(not toolbar.is_visible_in_tree(), "the toolbar hides")
	road.get("_snap_button").call()
	await frames(2)
	check(road.curve.get_point_position(0).y < 60.0, "snapped")
	await select(stamp)
	await photograph("stamp_outline")
	await key(KEY_Z, true)
	check_eq(road.curve.get_point_position(0).y, 90.0, "undone")
	var places = [stamp.global_position, Vector3(-20, 0, -5)]
	var heights = terrain.get_heights(places)
	await close()
	await reopen("res://scratch/nodes.tscn")
	check_eq(terrain.get_heights(places), heights, "after reopening")
	check_eq(terrain.height_field, null, "nothing went into a field")
	await close()


func test_an_older_scene_and_its_players_saves_outlive_a_reorder_in_the_editor():
	var folder = "res://tests/editing/fixtures/format_1/"
	var path = "res://scratch/older.tscn"
	DirAccess.copy_absolute(folder + "scene.tscn", path)
	EditorInterface.open_scene_from_path(path)
	view = EditorInterface.get_editor_viewport_3d()
	view.disable_3d = true
	terrain = EditorInterface.get_edited_scene_root()
	# It has no mesh, which the editor would warn of.
	terrain.get_node("Scree").free()
	terrain.ground_layers = terrain.ground_layers.slice(2) + terrain.ground_layers.slice(0, 2)
	var road = Shapers.path(terrain, [Vector3(-10, 7, -60), Vector3(-10, 7, -50)])
	road.priority = 1
	road.owner = terrain
	await frames(2)
	road.curve.add_point(Vector3(-10, 7, 9))
	await close()
	terrain = Land.opened(self, path)
	check_eq(terrain.get_height(Vector3(-10, 0, 0)), 7.0, "a crater under the new road")
	terrain.get_sculpt_layer().load_from_file(folder + "scene.edits")
	var spots = [Vector3(-20, 0, 20), Vector3(32, 0, 30)]
	check_eq(spots.map(func(at): return Land.title_at(terrain, at)), ["rock", "mud"])
	check_eq(terrain.get_node("Street").ground_layer, 1, "the street's mud")


func test_only_the_systems_own_command_key_inverts_a_brush():
	await open("res://scratch/command_key.tscn")
	var at = spot(Vector2(0.5, 0.65))
	await choose("Hole")
	await mouse(at[0])
	await mouse(at[0], true)
	var other = InputEventKey.new()
	other.keycode = KEY_CTRL if OS.has_feature("macos") else KEY_META
	other.pressed = true
	await send(other)
	await frames(3)
	await mouse(at[0], false)
	await brush_rests()
	check(is_nan(terrain.get_height(at[1])), "the hole stays open")
	other = other.duplicate()
	other.pressed = false
	await send(other)
	await key(KEY_ESCAPE)
	await close()
