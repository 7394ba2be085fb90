extends RefCounted
## Maps for the tests of height files.

const SIDE = 48


## Smooth ground whose every sample is a 16-bit level that 8 bits cannot hold.
static func slope(lift := 0) -> HeightMap:
	var image := Image.create_empty(SIDE, SIDE, false, Image.FORMAT_RF)
	for y in SIDE:
		for x in SIDE:
			var level := (
				20000 + lift + x * 401 + y * 7 + roundi(3000.0 * sin(x * 0.2) * sin(y * 0.15))
			)
			image.set_pixel(x, y, Color(level / 65535.0, 0, 0))
	return HeightMap.create_from_image(image)


## The largest difference between two maps. It is infinite if they are not of one size.
static func difference(a: HeightMap, b: HeightMap) -> float:
	if a == null or b == null or a.get_size() != b.get_size():
		return INF
	var largest := 0.0
	for y in a.get_size().y:
		for x in a.get_size().x:
			largest = maxf(largest, absf(a.get_value(x, y) - b.get_value(x, y)))
	return largest


static func write(path: String, bytes: PackedByteArray) -> void:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)


## Chooses an importer and its options for a file, as the Import dock does.
static func import_as_height_map(path: String, options := {}) -> void:
	var config := ConfigFile.new()
	config.set_value("remap", "importer", "wandering_terrain.height_map")
	for key in options:
		config.set_value("params", key, options[key])
	config.save(path + ".import")
