extends "res://demo/landscape.gd"
## Any height map, mirrored without end, with noise for the detail that its pixels are too wide for.

## A map of values from 0 to 1 has no scale of its own. It is made at least this many metres wide,
const MIN_WIDTH := 4000.0
## and this high for each metre of its width.
const RELIEF := 0.12
## The map's range and summit are judged from this many samples along each side.
const SURVEY := 256

@export_global_file var path := ""

var _field: HeightField


func _prepare_ground() -> void:
	if path.is_empty():
		notice = "Drop a height map on this window."
		return
	var map := HeightMap.load_from_file(path)
	if map == null:
		notice = "%s cannot be read: the log says why. Drop another here." % path.get_file()
		return
	var layer := _lay_out(map)
	_field = HeightField.new()
	_field.add_layer(layer)
	_field.add_layer(_detail(layer.pixel_size.x))
	var size := map.get_size()
	notice = "%s: %d × %d pixels of %.1f m" % [path.get_file(), size.x, size.y, layer.pixel_size.x]


func _show_ground() -> void:
	terrain.height_field = _field


## Also moves the start to the map's summit.
func _lay_out(map: HeightMap) -> HeightMapLayer:
	var size := map.get_size()
	var side := maxi(size.x, size.y)
	var stride := ceili(float(side) / SURVEY)
	var lowest := INF
	var highest := -INF
	var summit := Vector2.ZERO
	for y in range(0, size.y, stride):
		for x in range(0, size.x, stride):
			var value := map.get_value(x, y)
			lowest = minf(lowest, value)
			if value > highest:
				highest = value
				summit = Vector2(x, y)

	var layer := HeightMapLayer.new()
	layer.height_map = map
	layer.pixel_size = map.pixel_size
	layer.edge = HeightMapLayer.EDGE_MIRROR
	layer.interpolation = HeightMapLayer.INTERPOLATION_CUBIC
	var is_in_metres := lowest < -1.0 or highest > 1.0
	if map.pixel_size == Vector2.ONE and not is_in_metres:
		layer.pixel_size = Vector2.ONE * maxf(1.0, MIN_WIDTH / side)
	elif map.pixel_size == Vector2.ONE:
		# Heights in metres but no spacing, as in a web map's tile: spread it to a likely steepness.
		layer.pixel_size = Vector2.ONE * maxf(1.0, (highest - lowest) / RELIEF / side)
	if not is_in_metres and highest > lowest:
		layer.height_scale = RELIEF * side * layer.pixel_size.x / maxf(highest - lowest, 0.01)
		layer.height_offset = -lowest * layer.height_scale
	start = summit * layer.pixel_size
	return layer


func _detail(pixel_size: float) -> NoiseComponent:
	var layer := NoiseComponent.new()
	layer.noise = FastNoiseLite.new()
	layer.noise.frequency = 0.3 / maxf(pixel_size, 4.0)
	layer.noise.fractal_octaves = clampi(ceili(log(pixel_size) / log(2.0)), 1, 7)
	layer.amplitude = 0.1 * pixel_size
	return layer
