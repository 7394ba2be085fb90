extends RefCounted
## Biomes for tests.

const Fields = preload("res://tests/support/fields.gd")


static func ground(color):
	var layer = GroundLayer.new()
	layer.albedo_color = color
	return layer


## Rises from 0 to 1 along X, over `width` metres around `border`.
static func east_of(border, width = 20.0):
	return Fields.map_layer([[0.0, 1.0]], width, Vector2(border - width / 2.0, 0))


static func add(parent, mask, ground_layers = [], height_layers = []):
	var biome = TerrainBiome.new()
	biome.mask = mask
	biome.ground_layers = ground_layers
	biome.height_layers = height_layers
	parent.add_child(biome)
	return biome
