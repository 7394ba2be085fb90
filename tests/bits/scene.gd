extends RefCounted
## The parts of a scene that uses everything which shapes the ground or places plants.
## `expected.json` holds their hashes, so leave them as they are, and add new ones beside them.

const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Shapers = preload("res://tests/support/shapers.gd")

const BLENDS = {add = 0, multiply = 1, min = 2, max = 3, replace = 4}


## Rough values from 0 to 1, from whole numbers so that every machine makes the same.
static func rows(width, depth, salt = 0):
	var value = func(x, z): return (x * x * 7 + z * 13 + x * z * 5 + salt * 11) % 33 / 32.0
	return range(depth).map(func(z): return range(width).map(func(x): return value.call(x, z)))


static func map(salt, settings = {}):
	var layer = Fields.map_layer(rows(9, 7, salt), 6.5, Vector2(-27, -19))
	layer.edge = HeightMapLayer.EDGE_MIRROR
	return Garden.configure(layer, settings)


static func noise(noise_seed, settings = {}, noise_settings = {}):
	var layer = Fields.noise_layer(8.0, 0.015)
	layer.noise.seed = noise_seed
	Garden.configure(layer.noise, noise_settings)
	return Garden.configure(layer, settings)


## A noise, masked by a map, masked by a noise. The first two go beyond 0 and 1.
static func nested_mask(salt):
	var inner = noise(salt, {amplitude = 0.5, height_offset = 0.8})
	var middle = map(salt, {height_scale = 1.5, height_offset = 0.1, mask = inner})
	return noise(salt + 1, {amplitude = 1.5, height_offset = 0.8, frequency = 2.0, mask = middle})


static func field(cell_size = 1.0):
	var layers = [
		noise(1, {amplitude = 14.0}),
		map(2, {height_scale = 5.0, interpolation = 1, mask = nested_mask(3)}),
		noise(4, {amplitude = 0.3, height_offset = 1.0, blend_mode = BLENDS.multiply}),
		noise(5, {amplitude = 500.0, enabled = false}),
		noise(6, {height_offset = 9.0, blend_mode = BLENDS.min}),
		map(7, {height_offset = -5.0, blend_mode = BLENDS.max}),
		map(8, {edge = 3, fade_width = 9.0, height_scale = 4.0, blend_mode = BLENDS.replace}),
	]
	return Fields.of(layers, cell_size)


## Saved bytes hold each layer's id, which is otherwise random.
static func ground_layers():
	var settings = [
		{resource_name = "grass", splat_channel = GroundLayer.SPLAT_RED},
		{resource_name = "rock", min_slope = 25.0, slope_blend = 6.0},
		{albedo_color = Color.YELLOW, max_height = -1.0, height_blend = 2.0},
		{automatic = false, splat_channel = GroundLayer.SPLAT_GREEN},
		{min_height = 3.0, max_slope = 20.0, splat_channel = GroundLayer.SPLAT_BLUE},
		{resource_name = "mud", automatic = false},
	]
	var layers = []
	for entry in settings:
		layers.append(Garden.configure(GroundLayer.new(), entry))
		layers[-1].set("_id", 1000 + layers.size())
	return layers


static func splat_map():
	var image = Image.create_empty(8, 8, false, Image.FORMAT_RGB8)
	var channels = [rows(8, 8, 1), rows(8, 8, 2), rows(8, 8, 3)]
	for z in 8:
		for x in 8:
			var values = channels.map(func(it): return maxf(it[z][x] * 2.0 - 1.0, 0.0))
			image.set_pixel(x, z, Color(values[0], values[1], values[2]))
	return ImageTexture.create_from_image(image)


## `across` and `along` are the node's X and Z from above. Angles would need the system's sine.
static func turned(node, across, along):
	node.basis = Basis(Vector3(across.x, 0, across.y), Vector3.UP, Vector3(along.x, 0, along.y))
	return node


static func add_stamps(terrain):
	for blend in BLENDS.values():
		var stamp = Shapers.stamp(terrain, rows(5, 6, blend), Vector3(blend * 13 - 26, 1, -22))
		turned(stamp, Vector2(0.8, 0.6), Vector2(-0.9, 1.2))
		stamp.size = Vector2(20, 14)
		stamp.blend_mode = blend
		stamp.height_scale = 3.0
		stamp.height_offset = 0.25
		stamp.edge_softness = 0.2 * blend
		stamp.priority = blend % 2


static func add_paths(terrain):
	for mode in 4:
		var z = mode * 11 - 8
		var points = [Vector3(-36, 1, z), Vector3(-3, 2 - mode, z + 14), Vector3(35, 3, 9 - z)]
		var path = Shapers.path(terrain, points)
		path.curve.set_point_in(1, Vector3(-9, 0, 2))
		path.curve.set_point_out(1, Vector3(9, 0, -2))
		path.mode = mode
		path.width = 2.0 + mode
		path.shoulder = 3.5
		path.depth = 0.4 * (mode - 1)
		path.ground_layer = [4, -1, 2, 1][mode]
		path.clear_plants = mode != 2
		path.priority = mode % 2
		terrain.get_height(Vector3.ZERO)


## The name of each stroke, and its method and arguments. `shift` moves them all.
static func strokes(shift = Vector3.ZERO):
	return {
		raise = ["raise", Vector3(-10.3, 0, 4.6) + shift, 9.0, 3.5],
		lower = ["raise", Vector3(20, 0, -20) + shift, 6.5, -2.25],
		flatten = ["flatten", Vector3(-4, 1.5, 9) + shift, 7.0, 0.7],
		smooth = ["smooth", Vector3(-14, 0, -16) + shift, 10.0, 0.9],
		paint = ["paint", Vector3(2, 0, 3) + shift, 12.0, 3, 0.8],
		paint_over = ["paint", Vector3(8, 0, 7) + shift, 8.0, 1, 0.5],
		unpaint = ["paint", Vector3(-2, 0, 0) + shift, 4.0, -1, 0.6],
		hole = ["set_hole", Vector3(18, 0, 21) + shift, 4.0, true],
		close_hole = ["set_hole", Vector3(20, 0, 22) + shift, 2.0, false],
	}


## An exclusion of each kind, by its name.
static func add_obstacles(parent):
	var hull = ConvexPolygonShape3D.new()
	hull.points = [Vector3(-3, 0, -2), Vector3(4, 0, -1), Vector3(0, 0, 3), Vector3(0, 2, 0)]
	var shapes = {
		box = Garden.configure(BoxShape3D.new(), {size = Vector3(7, 2, 3)}),
		sphere = Garden.configure(SphereShape3D.new(), {radius = 3.0}),
		cylinder = Garden.configure(CylinderShape3D.new(), {radius = 2.0, height = 6.0}),
		capsule = Garden.configure(CapsuleShape3D.new(), {radius = 1.5, height = 9.0}),
		hull = hull,
	}
	var nodes = {mesh = Garden.box(Vector3(6, 2, 4)), house = Node3D.new()}
	for title in shapes:
		nodes[title] = Garden.configure(CollisionShape3D.new(), {shape = shapes[title]})
	nodes.mesh.add_child(Garden.configure(Garden.box(Vector3(2, 2, 9)), {position = Vector3.RIGHT}))
	# The shape counts, and the larger mesh does not.
	nodes.house.add_child(Garden.box(Vector3.ONE * 20))
	nodes.house.add_child(Garden.configure(nodes.box.duplicate(), {position = Vector3(1, 0, 2)}))
	var index = 0
	for node in nodes.values():
		turned(node, Vector2(0.6, 0.8), Vector2(-0.8, 0.6))
		node.position = Vector3(index * 8.5 - 26, 0, index % 2 * 9 - 27)
		parent.add_child(node)
		index += 1
	nodes.capsule.basis = Basis(Vector3.UP, Vector3(0.8, 0, 0.6), Vector3(0.6, 0, -0.8))
	return nodes
