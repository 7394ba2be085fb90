extends RefCounted
## Stamps and paths for tests.

const Fields = preload("fields.gd")


static func stamp(parent, rows, at):
	var node = TerrainStamp.new()
	node.height_map = Fields.map_layer(rows).height_map
	node.position = at
	parent.add_child(node)
	return node


static func path(parent, points):
	var node = TerrainPath.new()
	node.curve = Curve3D.new()
	for point in points:
		node.curve.add_point(point)
	parent.add_child(node)
	return node
