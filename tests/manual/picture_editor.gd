@tool
extends "res://tests/placing/placing_case.gd"
## The manual's pictures of the editor.

const RUNS = ["editor"]
const Palette = preload("res://tests/editing/palette.gd")
const ADDON = "res://addons/wandering_terrain/"
const HIDDEN = ["View Grid", "View Origin", "View Gizmos", "View Transform Gizmo"]
const HOUSES = [Vector2(-24, -17), Vector2(2, -19), Vector2(-30, 18), Vector2(38, 19)]


func picture_village():
	await begin("res://scratch/village.tscn")
	level.get_node("Sun").free()
	add(load(ADDON + "worlds/daylight.tscn").instantiate())
	terrain.position.y = 0.0
	terrain.resolution = 144
	terrain.view_distance = 4000.0
	for menu in EditorInterface.get_editor_main_screen().find_children("*", "PopupMenu", 1, 0):
		for item in menu.item_count:
			if menu.get_item_text(item) in HIDDEN:
				menu.id_pressed.emit(menu.get_item_id(item))
	await build()
	await look(on_ground(-45, 70) + Vector3.UP * 42, on_ground(5, -5))
	await drag([Palette.place_of("Ground", "Gravel")])
	setting("Size").value = 14.0
	await mouse(aim(on_ground(-8, 22))[0])
	await keep("editor_village")

	await key(KEY_B)
	var steep = TerrainMask.new()
	steep.source = TerrainMask.SOURCE_SLOPE
	steep.min_value = 12.0
	EditorInterface.inspect_object(steep, "", true)
	terrain.debug_subject = steep
	terrain.debug_view = ClipmapTerrain.DEBUG_VIEW_SUBJECT
	await look(on_ground(-160, 220) + Vector3.UP * 170, on_ground(5, -5))
	await keep("editor_mask")
	await end()


func build():
	road("MainRoad", [Vector2(-400, 60), Vector2(-90, 0), Vector2(70, 0), Vector2(400, -160)], 7.0)
	road("Lane", [Vector2(20, 0), Vector2(24, -60), Vector2(-10, -220)], 5.0)
	var village = add(TerrainAnchor.new())
	village.name = "Village"
	for place in HOUSES:
		house(village, on_ground(place.x, place.y))
	await select(terrain)
	await Palette.add(self, "Ground", "Gravel")
	for place in HOUSES:
		for share in [0.3, 0.5, 0.7]:
			terrain.paint(on_ground(place.x, place.y * share), 4.0, 5)
	for plant in ["Oak", "Birch", "Spruce", "Boulder"]:
		await Palette.add(self, "Plants", plant)
	terrain.get_node("PlantedSpruce").plant(on_ground(110, -130), 80.0, 9.0)
	terrain.get_node("PlantedOak").plant(on_ground(-40, -70), 36.0, 15.0)
	terrain.get_node("PlantedBirch").plant(on_ground(70, 40), 24.0, 10.0)
	terrain.get_node("PlantedBoulder").plant(on_ground(10, 36), 10.0, 6.0)


func road(title, points, width):
	var path = add(TerrainPath.new(), terrain)
	path.name = title
	path.curve = Curve3D.new()
	for index in points.size():
		var way = points[mini(index + 1, points.size() - 1)] - points[maxi(index - 1, 0)]
		var handle = Vector3(way.x, 0, way.y).limit_length(200.0) / 6.0
		path.curve.add_point(on_ground(points[index].x, points[index].y), -handle, handle)
	path.width = width
	path.max_grade = 0.16
	path.surface_material = load(ADDON + "materials/asphalt.tres")
	path.snap_to_ground()


func house(parent, at):
	var walls = add(box(Vector3(11, 5, 8), at + Vector3.UP * 2.5), parent)
	walls.name = "House%d" % parent.get_child_count()
	var roof = MeshInstance3D.new()
	roof.mesh = PrismMesh.new()
	roof.mesh.size = Vector3(9.5, 3.5, 12)
	roof.transform = Transform3D(Basis(Vector3.UP, PI / 2), Vector3.UP * 4.25)
	walls.add_child(roof)
	for part in [[walls, Color(0.85, 0.8, 0.7)], [roof, Color(0.55, 0.25, 0.18)]]:
		part[0].material_override = StandardMaterial3D.new()
		part[0].material_override.albedo_color = part[1]
	var pad = TerrainStamp.new()
	pad.size = Vector2(22, 18)
	pad.position.y = -2.5
	walls.add_child(pad)


func keep(title):
	RenderingServer.render_loop_enabled = true
	for node in terrain.get_children():
		if node.has_method("is_settled"):
			await until(node.is_settled, node.name)
	await get_tree().create_timer(1.0).timeout
	var image = await photograph(title)
	var size = image.get_size() * 1440 / image.get_width()
	image.resize(size.x, size.y, Image.INTERPOLATE_LANCZOS)
	check_eq(image.save_jpg(plan.checkout.path_join("docs/pictures/%s.jpg" % title), 0.85), OK)
	RenderingServer.render_loop_enabled = false
