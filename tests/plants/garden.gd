extends RefCounted
## Plants for tests.

const Stage = preload("res://tests/support/stage.gd")


## A scatter of `child`, or of a small box.
static func scatter(parent, settings = {}, child = null):
	var node = configure(TerrainScatter.new(), settings)
	node.add_child(child if child else box())
	parent.add_child(node)
	return node


static func fern(settings = {}):
	return configure(configure(ProceduralFern.new(), {wind_strength = 0.0}), settings)


static func box(size = Vector3(0.4, 0.8, 0.4)):
	var node = MeshInstance3D.new()
	node.mesh = BoxMesh.new()
	node.mesh.size = size
	return node


static func tree(settings = {}):
	return configure(configure(ProceduralTree.new(), {wind_strength = 0.0}), settings)


static func painted(node, color, place = Vector3.ZERO, is_shaded = false):
	node.material_override = StandardMaterial3D.new()
	node.material_override.albedo_color = color
	node.material_override.shading_mode = int(is_shaded)
	node.position = place
	return node


## A scene as a modeller makes one: a root with a trunk and a crown below it.
static func fir():
	var root = Node3D.new()
	for part in [[0.3, 0.3, 4.0, 2.0, Color.SADDLE_BROWN], [0.0, 2.5, 9.0, 7.5, Color.SEA_GREEN]]:
		var node = painted(MeshInstance3D.new(), part[4], Vector3.UP * part[3], true)
		var shape = {top_radius = part[0], bottom_radius = part[1], height = part[2]}
		node.mesh = configure(CylinderMesh.new(), shape.merged({radial_segments = 12}))
		root.add_child(node)
	return root


static func ids(scatter, area):
	return Array(scatter.get_instances(area)).map(func(it): return it.id)


static func configure(node, settings):
	for property in settings:
		assert(property in node, property)
		node.set(property, settings[property])
	return node


static func places(transforms):
	return Array(transforms).map(func(it): return it.origin)


## The pixels that do not show the background.
static func covered(image):
	var found = []
	for y in image.get_height():
		for x in image.get_width():
			if not Stage.is_background(image.get_pixel(x, y)):
				found.append(Vector2(x + 0.5, y + 0.5))
	return found


static func draw_calls(viewport, pass_type = Viewport.RENDER_INFO_TYPE_VISIBLE):
	return viewport.get_render_info(pass_type, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)
