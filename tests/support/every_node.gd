@tool
extends RefCounted
## A small scene in which every node of the add-on has something to do.

const Api = preload("api.gd")
const Fields = preload("fields.gd")


## Each node is named after its class. A class that is new to this file is added with its defaults.
static func scene():
	var root = Node3D.new()
	root.name = "EveryNode"
	var terrain = _add(root, ClipmapTerrain.new())
	terrain.view_distance = 1000.0
	terrain.resolution = 64
	terrain.height_field = Fields.of([Fields.noise_layer(40.0), SculptLayer.new()])
	var layer = GroundLayer.new()
	layer.albedo_color = Color.DARK_GREEN
	terrain.add_ground_layer(layer)
	for title in Api.classes():
		if ClassDB.is_parent_class(title, "Node") and title != "ClipmapTerrain":
			_give_work(_add(terrain, ClassDB.instantiate(title)))
	for node in root.find_children("*", "", true, false):
		node.owner = root
	return root


static func is_settled(root):
	var nodes = root.find_children("*", "Node3D", true, false)
	if Engine.is_editor_hint():
		# It bakes only in a game.
		nodes = nodes.filter(func(node): return not node.is_class("TerrainNavigation"))
	return nodes.all(func(node): return not node.has_method("is_settled") or node.is_settled())


static func _give_work(node):
	match node.get_class():
		"HeightCollision":
			node.targets = [node]
		"TerrainAnchor":
			_add(node, Node3D.new()).position = Vector3(3, 0, 3)
		"TerrainBiome":
			node.mask = Fields.noise_layer(6.0, 0.01)
			node.add_height_layer(Fields.noise_layer(1.0, 0.05))
			node.add_ground_layer(GroundLayer.new())
		"TerrainBlend":
			_add(node, MeshInstance3D.new()).mesh = BoxMesh.new()
		"TerrainScatter":
			node.radius = 24.0
			node.density = 0.1
			_add(node, MeshInstance3D.new()).mesh = BoxMesh.new()
			_add(node, ProceduralFern.new()).wind_strength = 0.0
			var tree = _add(node, ProceduralTree.new())
			tree.wind_strength = 0.0
			tree.variants = 1
			tree.height = 3.0
			node.impostor_distance = 12.0
		"ProceduralFern", "ProceduralTree":
			node.wind_strength = 0.0
		"TerrainNavigation":
			node.radius = 12.0
		"TerrainOccluder":
			node.size = Vector2(128, 128)
		"TerrainPatch":
			node.height_field = node.get_parent().height_field
			node.vertex_count = Vector2i(9, 9)
			node.position.y = -100.0
		"TerrainStamp":
			node.position = Vector3(60, 0, 60)
			node.size = Vector2(40, 40)
			node.height_map = Fields.map_layer([[0.0, 1.0], [1.0, 0.0]]).height_map
		"TerrainPath":
			node.curve = Curve3D.new()
			node.curve.add_point(Vector3(-60, 0, 40))
			node.curve.add_point(Vector3(-20, 2, 80))
			node.water = true
			node.surface_material = load("res://addons/wandering_terrain/materials/asphalt.tres")
		"TerrainWater":
			node.buoyancy = true
			node.waves = 0.0
			node.foam = 0.0
			node.get_parent().height_field.sea_level = -15.0


static func _add(parent, node):
	node.name = node.get_class()
	parent.add_child(node)
	return node
