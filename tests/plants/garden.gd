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
