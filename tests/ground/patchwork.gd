extends RefCounted
## Ground of 32 plain colours, placed by rules, masks, a splat map, paint and a road.

const Fields = preload("res://tests/support/fields.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")

const AREA = Rect2(-76, -42, 152, 84)
## The layers that show, by what places them.
const SHOWN = {
	nothing = 0,
	slope = 3,
	height = 17,
	noise_mask = 8,
	facing_mask = 19,
	chained_mask = 30,
	red = 5,
	green = 24,
	low_paint = 2,
	high_paint = 31,
	road = 22,
}


static func color(index):
	return Color(0.1 + 0.27 * (index & 3), 0.1 + 0.27 * (index >> 2 & 3), 0.2 + 0.6 * (index >> 4))


## None is placed anywhere yet.
static func layers(count = 32):
	var made = []
	for index in count:
		var layer = GroundLayer.new()
		layer.albedo_color = color(index)
		layer.automatic = false
		layer.slope_blend = 1.0
		layer.height_blend = 0.2
		made.append(layer)
	return made


static func place(layer, settings):
	layer.automatic = true
	for property in settings:
		layer.set(property, settings[property])


static func mask(source, settings):
	var made = TerrainMask.new()
	made.source = source
	for property in settings:
		made.set(property, settings[property])
	return made


static func noise_mask(frequency, least, noise_seed = 0):
	var noise = Fields.noise_layer(1.0, frequency)
	noise.noise.seed = noise_seed
	noise.noise.fractal_octaves = 2
	return mask(TerrainMask.SOURCE_LAYER, {layer = noise, min_value = least, softness = 0.03})


static func splat_map():
	var image = Image.create_empty(32, 32, false, Image.FORMAT_RGB8)
	image.fill_rect(Rect2i(2, 2, 12, 28), Color.RED)
	image.fill_rect(Rect2i(18, 2, 12, 28), Color.GREEN)
	return ImageTexture.create_from_image(image)


static func terrain(parent):
	var hills = Fields.noise_layer(14.0, 0.012)
	hills.noise.fractal_octaves = 1
	var node = Stage.terrain(parent, Fields.of([hills]), 200.0)
	var list = layers()
	place(list[SHOWN.slope], {min_slope = 22.0})
	place(list[SHOWN.height], {max_height = -5.0})
	place(list[SHOWN.noise_mask], {mask = noise_mask(0.02, 0.1, 5)})
	var east = mask(TerrainMask.SOURCE_FACING, {min_value = 50, max_value = 120, softness = 4})
	place(list[SHOWN.facing_mask], {mask = east, min_slope = 6.0})
	var high = mask(TerrainMask.SOURCE_HEIGHT, {min_value = 3.0, softness = 0.2})
	high.mask = noise_mask(0.015, -0.1, 9)
	place(list[SHOWN.chained_mask], {mask = high})
	list[SHOWN.red].splat_channel = GroundLayer.SPLAT_RED
	list[SHOWN.green].splat_channel = GroundLayer.SPLAT_GREEN
	node.ground_layers = list
	node.map_area = Rect2(-74, -40, 40, 30)
	node.splat_map = splat_map()
	node.paint(Vector3(50, 0, -22), 18.0, SHOWN.low_paint)
	node.paint(Vector3(-40, 0, -12), 16.0, SHOWN.high_paint)
	var road = Shapers.path(node, [Vector3(-80, 0, 34), Vector3(80, 0, 20)])
	road.width = 8.0
	road.clear_plants = false
	road.ground_layer = SHOWN.road
	return node


static func anywhere(random, area = AREA):
	var at = area.position + area.size * Vector2(random.randf(), random.randf())
	return Vector3(at.x, 0, at.y)


## Whether one layer has all the ground within `reach` of a place.
static func is_away_from_borders(node, at, reach = 1.5):
	var layer = node.get_ground_layer(at)
	for step in 9:
		var near = at + Vector3(step % 3 - 1, 0, floori(step / 3.0) - 1) * reach
		if node.get_ground_weights(near).get(layer, 0.0) < 0.999:
			return false
	return true
