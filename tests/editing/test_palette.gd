@tool
extends "res://tests/support/editor_case.gd"

const RUNS = ["editor"]
const Drop = preload("res://tests/support/editor_drop.gd")
const Fields = preload("res://tests/support/fields.gd")
const Palette = preload("palette.gd")
const BUILT_IN = ["Grass", "Rock", "Sand", "Snow", "Dirt"]
const PAINTED = Vector3(10, 0, 0)
const ON_PATH = Vector3(30, 0, 40)


func history():
	var manager = EditorInterface.get_editor_undo_redo()
	return manager.get_history_undo_redo(manager.get_object_history_id(terrain))


## The inspector joins changes that follow quickly, so their number is not known.
func undo_all():
	while history().has_undo():
		history().undo()


func editor_of(property):
	var all = EditorInterface.get_inspector().find_children("*", "EditorProperty", true, false)
	return all.filter(func(it): return it.get_edited_property() == property)[0]


func button(text):
	var all = EditorInterface.get_inspector().find_children("*", "Button", true, false)
	return all.filter(func(it): return it.text == text)[0]


func offered(node):
	var properties = node.get_property_list()
	return properties.filter(func(it): return it.name == "ground_layer")[0].hint_string


func adopt(node):
	terrain.add_child(node, true)
	node.owner = terrain.owner
	return node


## The names of the layers on a grid over the land, and on the paint and the path.
func ground():
	var places = [PAINTED, ON_PATH]
	for index in 400:
		places.append(Vector3(index % 20, 0, floori(index / 20.0)) * 170.0)
	return places.map(func(at): return terrain.get_ground_layer(at).resource_name)


func test_added_layers_leave_the_built_in_ground_and_its_paint():
	await open(scratch_path("palette.tscn"), Fields.of([Fields.noise_layer(300.0)]))
	terrain.paint(PAINTED, 4.0, 3)
	var path = TerrainPath.new()
	path.curve = Curve3D.new()
	path.curve.add_point(Vector3(0, 0, 40))
	path.curve.add_point(Vector3(60, 0, 40))
	path.ground_layer = 4
	adopt(path)
	var before = ground()
	check_eq(before.slice(0, 2), ["Snow", "Dirt"], "paint and path")
	check(before.has("Sand") and before.has("Rock"), "the rules place some")

	# What Add Element does, and then New GroundLayer.
	editor_of("ground_layers").emit_changed("ground_layers", [null])
	await frames(2)
	check_eq(terrain.ground_layers.size(), 6, "layers")
	check_eq(ground(), before, "after Add Element")
	var second = GroundLayer.new()
	second.resource_name = "Moss, wet: deep"
	editor_of("ground_layers").emit_changed("ground_layers", terrain.ground_layers + [second])
	check_eq(ground(), before, "after a second layer")
	check(offered(path).begins_with("None:-1,Grass:0,Rock:1"), offered(path))
	check(offered(path).ends_with("Dirt:4,Layer:5,Moss  wet  deep:6"), offered(path))
	undo_all()
	check_eq([terrain.ground_layers, ground()], [[], before], "undone")
	history().redo()
	check_eq(ground(), before, "redone")
	undo_all()
	var other = ClipmapTerrain.new()
	other.add_ground_layer(GroundLayer.new())
	editor_of("ground_layers").emit_changed("ground_layers", other.ground_layers)
	check_eq([terrain.ground_layers.size(), other.ground_layers.size()], [1, 1], "Paste Value")
	other.free()
	undo_all()
	check_eq(ground(), before, "the paste is undone")

	var files = Palette.write_set("res://scratch/palette_set")
	await Drop.announce(self, files)
	await until(func(): return Palette.names("Ground") == BUILT_IN, "the built-in layers show")
	await Drop.drop(self, files, Palette.list("Ground").get_global_rect().get_center())
	check_eq(Palette.names("Ground"), BUILT_IN + ["Bricks004"], "the palette")
	var bricks = terrain.ground_layers[5]
	var maps = [bricks.albedo_texture, bricks.normal_texture, bricks.roughness_texture]
	check_eq(maps.map(func(it): return it.resource_path), files.slice(0, 3), "the maps")
	check(bricks.directx_normals and not bricks.automatic, "DirectX normals, for painting only")
	check_eq(ground(), before, "after the drop")

	# From the desktop, which the editor copies into the project.
	var download = OS.get_user_data_dir().path_join("paving")
	Palette.write_set(download)
	# The editor knows a changed folder by its time, in whole seconds.
	OS.delay_msec(1100)
	Input.warp_mouse(Palette.list("Ground").get_global_rect().get_center())
	get_tree().root.files_dropped.emit(PackedStringArray([download]))
	await frames(1)
	Input.warp_mouse(get_tree().root.size / 2)
	await until(func(): return Palette.names("Ground").has("Bricks004 2"), "the folder is a layer")

	for plant in ["Oak", "Boulder", "Fern"]:
		await Palette.add(self, "Plants", plant)
	await until(func(): return Palette.names("Plants") == ["Oak", "Boulder", "Fern"], "plants")
	check(offered(terrain.get_node("PlantedOak")).begins_with("Any:-1,Grass:0"), "for a scatter")
	RenderingServer.render_loop_enabled = true
	for index in 3:
		var is_drawn = func(): return Palette.list("Plants").get_item_icon(index).get_image()
		await until(func(): return is_drawn.call().get_used_rect().size.x > 40, "a thumbnail")

	bricks.automatic = true
	bricks.mask = TerrainMask.new()
	bricks.mask.source = TerrainMask.SOURCE_SLOPE
	bricks.mask.min_value = 10.0
	EditorInterface.inspect_object(bricks, "", true)
	await frames(2)
	button("Show Mask on Ground").button_pressed = true
	check_eq(terrain.debug_view, ClipmapTerrain.DEBUG_VIEW_SUBJECT, "the view")
	check_eq(terrain.debug_subject, bricks.mask, "what it shows")
	await photograph("palette")
	bricks.automatic = false

	terrain.height_field.layers += [null]
	await frames(2)
	terrain.height_field.layers = terrain.height_field.layers.slice(0, -1)
	await close()
	await reopen(scratch_path("palette.tscn"))
	check_eq(ground(), before, "saved and opened")
	check_eq(terrain.debug_view, ClipmapTerrain.DEBUG_VIEW_OFF, "the view is not saved")
	await close()


func test_a_terrain_that_the_scene_would_not_save_is_left_alone():
	var world = Node3D.new()
	world.name = "World"
	world.add_child(ClipmapTerrain.new(), true)
	world.get_child(0).owner = world
	world.get_child(0).view_distance = 50.0
	save_scene(world, "res://scratch/closed_world.tscn")
	world.free()
	await open("res://scratch/holder.tscn")
	var root = terrain.owner
	world = load("res://scratch/closed_world.tscn").instantiate()
	root.add_child(world)
	world.owner = root
	world.position = terrain.position
	EditorInterface.get_selection().clear()
	await frames(1)
	terrain.free()
	terrain = world.get_child(0)
	await select(terrain)
	for is_editable in [false, true]:
		root.set_editable_instance(world, is_editable)
		await Palette.add(self, "Ground", "Mud")
		await choose("Raise")
		await drag([spot(Vector2(0.5, 0.7))[0]])
		check_eq(terrain.ground_layers.size() == 6, is_editable, "a layer is added")
		check_eq(terrain.height_field != null, is_editable, "a stroke is made")
	await key(KEY_B)
	await close()
