extends "res://demo/landscape.gd"
## A low-poly island from a 2048² height map, which is made at the first run and then kept.

const PIXELS := 2048
## Metres across the map.
const SIZE := 4096.0
const SEA_BED := -40.0
const FACET_SIZE := 8.0
## Raise the number after changing how the map is made.
const SAVED_MAP := "user://island_1.res"

var _field := HeightField.new()
var _sea_bed: Image


func _prepare_ground() -> void:
	var image := _load_or_make_map()
	var layer := HeightMapLayer.new()
	layer.height_map = HeightMap.create_from_image(image)
	layer.pixel_size = Vector2.ONE * SIZE / PIXELS
	layer.position = -Vector2.ONE * SIZE / 2.0
	# The map's rim is sea bed, so this surrounds the island with it.
	layer.edge = HeightMapLayer.EDGE_CLAMP
	_field.add_layer(layer)
	_field.cell_size = FACET_SIZE

	_sea_bed = image.duplicate()
	_sea_bed.shrink_x2()
	# Every renderer can filter half floats.
	_sea_bed.convert(Image.FORMAT_RH)


func _show_ground() -> void:
	terrain.height_field = _field
	var water := $Sea.material_override as ShaderMaterial
	# A dedicated-server export has placeholders for materials.
	if water == null:
		return
	water.set_shader_parameter("ground", ImageTexture.create_from_image(_sea_bed))
	water.set_shader_parameter("ground_size", SIZE)


static func _load_or_make_map() -> Image:
	var image: Image = load(SAVED_MAP) if FileAccess.file_exists(SAVED_MAP) else null
	if image == null:
		var corner := -Vector2.ONE * SIZE / 2.0
		image = _recipe().bake_image(corner, Vector2i.ONE * PIXELS, SIZE / PIXELS)
		ResourceSaver.save(image, SAVED_MAP)
	return image


static func _recipe() -> HeightField:
	var field := HeightField.new()
	field.add_layer(_dome(1.0, SEA_BED, 66.0))
	var coast := _noise(5, 0.0014, 95.0, FastNoiseLite.FRACTAL_FBM)
	coast.mask = _dome(1.0, 0.0, 2.5)
	field.add_layer(coast)
	var peaks := _noise(11, 0.0014, 230.0, FastNoiseLite.FRACTAL_RIDGED)
	peaks.height_offset = 90.0
	peaks.mask = _dome(0.72, 0.0, 1.0)
	field.add_layer(peaks)
	return field


static func _noise(
	noise_seed: int, frequency: float, amplitude: float, fractal: FastNoiseLite.FractalType
) -> NoiseComponent:
	var layer := NoiseComponent.new()
	layer.noise = FastNoiseLite.new()
	layer.noise.seed = noise_seed
	layer.noise.frequency = frequency
	layer.noise.fractal_type = fractal
	layer.noise.fractal_octaves = 7
	layer.amplitude = amplitude
	return layer


## A round hill in the middle of the map, across `extent` of its width.
static func _dome(extent: float, rim: float, rise: float) -> HeightMapLayer:
	var image := Image.create_empty(65, 65, false, Image.FORMAT_RF)
	for y in 65:
		for x in 65:
			var from_middle := Vector2(x - 32, y - 32).length() / 31.0
			image.set_pixel(x, y, Color(1.0 - smoothstep(0.0, 1.0, from_middle), 0.0, 0.0))
	var layer := HeightMapLayer.new()
	layer.height_map = HeightMap.create_from_image(image)
	layer.height_scale = rise
	layer.height_offset = rim
	layer.pixel_size = Vector2.ONE * SIZE * extent / 64.0
	layer.position = -Vector2.ONE * SIZE * extent / 2.0
	layer.edge = HeightMapLayer.EDGE_CLAMP
	layer.interpolation = HeightMapLayer.INTERPOLATION_CUBIC
	return layer
