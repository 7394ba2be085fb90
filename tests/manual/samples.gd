extends RefCounted
## Makes the files that an example loads.

const Fields = preload("res://tests/support/fields.gd")
const Maps = preload("res://tests/files/maps.gd")
const LOADS = r'(load|load_from_file)\("((?:res|user)://[^"]+)"'


## `code`, with each missing file that it loads replaced by a sample.
static func provide(code):
	for found in RegEx.create_from_string(LOADS).search_all(code):
		var path = found.get_string(2)
		if FileAccess.file_exists(path) or code.count(path) > code.count(found.get_string()):
			continue
		var sample = "res://scratch/" + path.get_file()
		if found.get_string(1) == "load":
			# A running game cannot import, so the sample is saved as the resource that it would be.
			sample += ".res"
			ResourceSaver.save(_resource(path), sample)
		else:
			_map().save_to_file(sample)
			if "big_endian = true" in code:
				_swap_bytes(sample)
		code = code.replace(path, sample)
	return code


static func _resource(path):
	match path.get_extension():
		"tscn", "scn", "glb", "gltf":
			var node = MeshInstance3D.new()
			node.mesh = BoxMesh.new()
			var scene = PackedScene.new()
			scene.pack(node)
			node.free()
			return scene
		"png", "jpg", "webp":
			return ImageTexture.create_from_image(FastNoiseLite.new().get_image(64, 64))
		"tres", "res":
			return Fields.hills()
		"hgt":
			return _tile(path.get_file())
	return _map()


## An SRTM tile is in metres, and has its place from its name.
static func _tile(file):
	var bytes = PackedByteArray()
	for i in 121 * 121:
		bytes.append_array([1, i % 121])
	var path = "res://scratch/" + file
	Maps.write(path, bytes)
	return HeightMap.load_from_file(path)


static func _map():
	var layer = Fields.noise_layer(0.4, 0.01)
	layer.height_offset = 0.5
	var image = Fields.of([layer]).bake_image(Vector2.ZERO, Vector2i(65, 65), 1.0)
	return HeightMap.create_from_image(image)


static func _swap_bytes(path):
	var bytes = FileAccess.get_file_as_bytes(path)
	bytes.bswap16()
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)
