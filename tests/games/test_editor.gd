@tool
extends "res://tests/support/test_case.gd"
## A scene with every node, open in the real editor.

const RUNS = ["editor"]
const Api = preload("res://tests/support/api.gd")
const EveryNode = preload("res://tests/support/every_node.gd")
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Stage = preload("res://tests/support/stage.gd")

var view = EditorInterface.get_editor_viewport_3d()


func test_the_ground_follows_the_editors_camera_and_its_settings():
	var terrain = (await open("follow")).get_node("ClipmapTerrain")
	terrain.material_override = Stage.unshaded("ALBEDO = vec3(1.0, 0.0, 1.0);")
	# Five times the view distance, so that ground which stayed behind could not be seen.
	var spot = Vector3(5000, 0, 0)
	spot.y = terrain.get_height(spot)
	view.get_camera_3d().look_at_from_position(spot + Vector3(0, 30, 1), spot)
	await settle()
	check(Stage.is_background(await centre()), "ground below the camera")
	terrain.height_field.layers[0].height_offset = 60.0
	var camera = view.get_camera_3d()
	await until(func(): return camera.position.y > spot.y + 60.0, "the camera is lifted")
	camera.position.y = spot.y + 30.0
	await settle()
	check(not Stage.is_background(await centre()), "the ground has risen past its old place")
	await close()


func test_the_ground_follows_what_the_view_in_use_shows():
	var terrain = (await open("views")).get_node("ClipmapTerrain")
	var material = terrain.mesh.surface_get_material(0).get_rid()
	var check_detail_at = func(x, what):
		await settle()
		check_near(RenderingServer.material_get_param(material, "_anchor").x, x, 40.0, what)
	var second = EditorInterface.get_editor_viewport_3d(2)
	second.disable_3d = true
	choose(EditorInterface.get_editor_main_screen(), "2 Viewports")
	await frames(2)
	view.get_camera_3d().position.x = 1000.0
	await check_detail_at.call(1000.0, "the first view has moved")
	var camera = second.get_camera_3d()
	choose(second.get_parent().get_parent(), "Orthogonal")
	await frames(2)
	check_eq(camera.projection, Camera3D.PROJECTION_ORTHOGONAL, "the projection")
	var spot = Vector3(3000, terrain.get_height(Vector3(3000, 0, 0)), 0)
	camera.look_at_from_position(spot + Vector3(1400, 1400, 0), spot)
	await check_detail_at.call(3000.0, "the second looks at the ground from 2 km")
	choose(EditorInterface.get_editor_main_screen(), "1 Viewport")
	second.disable_3d = false
	await check_detail_at.call(1000.0, "the second is closed")
	await close()


func choose(panel, title):
	for menu in panel.find_children("*", "PopupMenu", true, false):
		for item in menu.item_count:
			if menu.get_item_text(item) == title:
				menu.id_pressed.emit(menu.get_item_id(item))


func test_switching_tabs_leaves_nothing_behind():
	await open("empty", Node3D.new())
	var empty = instance_count()
	await open("full")
	var full = instance_count()
	check(full > empty + 10, "the scene is drawn")
	for i in 2:
		await open("empty")
		check_eq(instance_count(), empty, "instances in the empty scene")
		await open("full")
		check_eq(instance_count(), full, "instances on coming back")
	await close()
	await close()


func test_reloading_the_extension_keeps_the_scene_working():
	# A reload shuts the palette, which would change the view's size.
	var plugin = EditorPlugin.new()
	plugin.hide_bottom_panel()
	plugin.free()
	var root = await open("reload")
	var terrain = root.get_node("ClipmapTerrain")
	terrain.raise(Vector3.ZERO, 8.0, 2.0)
	view.get_camera_3d().look_at_from_position(Vector3(20, 30, 20), Vector3.ZERO)
	await settle()
	var before = {height = terrain.get_height(Vector3.ZERO), picture = await picture(view)}
	var instances = instance_count()
	var extension = Api.ADDON.path_join("wandering_terrain.gdextension")
	# Leaves work waiting for the end of the frame.
	terrain.hide()
	terrain.show()
	check_eq(GDExtensionManager.reload_extension(extension), GDExtensionManager.LOAD_STATUS_OK)
	await settle()
	check_eq(terrain.call("get_height", Vector3.ZERO), before.height, "the height, with its edit")
	check_eq(instance_count(), instances, "instances")
	check_near(Stage.difference(await picture(view), before.picture), 0.0, 0.003, "the picture")

	terrain.get("height_field").get("layers")[0].set("height_offset", 5.0)
	await settle()
	var ray = PhysicsRayQueryParameters3D.create(Vector3(0.3, 99, 0.3), Vector3(0.3, -99, 0.3))
	await physics_frames(2)
	var hit = root.get_world_3d().direct_space_state.intersect_ray(ray)
	check_near(hit.get("position", Vector3.INF).y, before.height + 5.0, 0.3, "collision follows")
	await close()


func test_a_far_copy_is_a_card_that_looks_like_its_meshes():
	var root = Node3D.new()
	Stage.terrain(root, Fields.flat(), 100.0).material_override = Stage.unshaded("discard;")
	var settings = {density = 0.0, radius = 500.0, impostor_distance = 20.0}
	Garden.scatter(root, settings, Garden.fir()).name = "Firs"
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scatter = (await open("impostors", root)).get_node("Firs")
	view.get_camera_3d().look_at_from_position(Vector3(0, 6, 35), Vector3(0, 6, 0))
	await settle()
	var bare = await picture(view)
	scatter.add_instance(scatter.get_child(0), Transform3D.IDENTITY)
	var seen = []
	for has_impostors in [true, false]:
		scatter.impostors_enabled = has_impostors
		await settle()
		var pixels = Stage.changed_pixels(await picture(view), bare, 0.08)
		seen.append([pixels, view.get_render_info(0, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME)])
	check(seen[1][0] > 200 and seen[1][1] > seen[0][1] + 100, "meshes, and a card: %s" % [seen])
	check_near(float(seen[0][0]) / seen[1][0], 1.0, 0.15, "its area")
	await close()


func test_a_wrong_set_up_shows_in_the_scene_dock_until_it_is_put_right():
	var root = await open("warnings")
	var warnings = await dock_warnings()
	check("use_occlusion_culling" in warnings, "an occluder that the project does not use")
	check("Press Generate" in warnings, "a patch with no mesh")
	for title in ["TerrainOccluder", "TerrainPatch"]:
		root.find_child(title).free()
	root.get_node("ClipmapTerrain").rotation.y = 1.0
	expect_warning("ClipmapTerrain: ")
	check("rotat" in (await dock_warnings()).to_lower(), "a turned terrain")
	root.get_node("ClipmapTerrain").rotation.y = 0.0
	check_eq(await dock_warnings(), "", "put right")
	await close()


func test_a_noise_layer_made_in_the_inspector_has_its_noise():
	var picker = EditorResourcePicker.new()
	picker.base_type = "NoiseComponent"
	add_child(picker)
	picker.get_children(true).filter(func(it): return it is Button)[-1].pressed.emit()
	var menu = picker.find_children("*", "PopupMenu", false, false)[0]
	for i in menu.item_count:
		if "NoiseComponent" in menu.get_item_text(i):
			menu.id_pressed.emit(menu.get_item_id(i))
			break
	menu.hide()
	check(picker.edited_resource.noise is FastNoiseLite, "noise")


func open(title, root = null):
	var path = "res://scratch/%s.tscn" % title
	if not FileAccess.file_exists(path):
		if root:
			root.name = title
		else:
			root = EveryNode.scene()
		save_scene(root, path)
		root.free()
	EditorInterface.open_scene_from_path(path)
	EditorInterface.set_main_screen_editor("3D")
	await settle()
	return EditorInterface.get_edited_scene_root()


func close():
	EditorInterface.close_scene()
	await frames(2)


func settle():
	# Software drawing is slow, so only the frames that are looked at are drawn.
	view.disable_3d = true
	await frames(3)
	await until(EveryNode.is_settled.bind(EditorInterface.get_edited_scene_root()), "settled")
	await frames(3)
	view.disable_3d = false


func centre():
	var image = await picture(view)
	return image.get_pixelv(image.get_size() / 2 + Vector2i(7, 7))


## What is in the world, and what is drawn: the rings belong to no node, so only drawing finds them.
func instance_count():
	var everywhere = AABB(-Vector3.ONE * 1e6, Vector3.ONE * 2e6)
	var owned = RenderingServer.instances_cull_aabb(everywhere, view.find_world_3d().scenario)
	RenderingServer.force_draw()
	var drawn = view.get_render_info(
		Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_OBJECTS_IN_FRAME
	)
	return owned.size() + drawn


## The tooltips of the buttons beside the nodes in the Scene dock that are warnings.
func dock_warnings():
	await settle()
	await get_tree().create_timer(0.7).timeout
	var dock = EditorInterface.get_base_control().find_children("*", "SceneTreeDock", true, false)
	var editor = dock[0].find_children("*", "SceneTreeEditor", true, false).filter(
		func(it): return it.is_visible_in_tree() and it.get_window() == get_window()
	)
	var item = editor[0].find_children("*", "Tree", false, false)[0].get_root()
	var text = ""
	while item:
		for button in item.get_button_count(0):
			if "warning" in item.get_button_tooltip_text(0, button):
				text += item.get_button_tooltip_text(0, button)
		item = item.get_next_in_tree()
	return text
