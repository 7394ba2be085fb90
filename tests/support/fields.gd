extends RefCounted
## Height fields for tests.


static func of(layers, cell_size = 1.0):
	var field = HeightField.new()
	field.cell_size = cell_size
	field.layers = layers
	return field


static func noise_layer(amplitude = 150.0, frequency = 0.002):
	var layer = NoiseComponent.new()
	layer.noise = FastNoiseLite.new()
	layer.noise.frequency = frequency
	layer.amplitude = amplitude
	return layer


static func hills(cell_size = 1.0):
	return of([noise_layer()], cell_size)


## `rows` of heights, `pixel` metres apart, whose edges go on for ever.
static func map_layer(rows, pixel = 1.0, corner = Vector2.ZERO):
	var image = Image.create_empty(rows[0].size(), rows.size(), false, Image.FORMAT_RF)
	for z in rows.size():
		for x in rows[z].size():
			image.set_pixel(x, z, Color(rows[z][x], 0, 0))
	var layer = HeightMapLayer.new()
	layer.height_map = HeightMap.create_from_image(image)
	layer.pixel_size = Vector2(pixel, pixel)
	layer.position = corner
	layer.edge = HeightMapLayer.EDGE_CLAMP
	return layer


static func flat(height = 0.0):
	return of([map_layer([[height]])])


## A plane through `height` at the origin that rises along X for 500 m either way.
static func slope(degrees, height = 0.0):
	var rise = tan(deg_to_rad(degrees)) * 500.0
	return of([map_layer([[height - rise, height + rise]], 1000.0, Vector2(-500, 0))])
