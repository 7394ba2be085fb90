extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")


func along_x(field, xs):
	return xs.map(func(x): return field.get_height(Vector2(x, 0)))


func test_blend_modes_masks_and_enabled():
	var top = Fields.map_layer([[3]])
	var field = Fields.of([Fields.map_layer([[8]]), top])
	var results = {
		HeightMapLayer.BLEND_ADD: 11.0,
		HeightMapLayer.BLEND_MULTIPLY: 24.0,
		HeightMapLayer.BLEND_MIN: 3.0,
		NoiseComponent.BLEND_MAX: 8.0,
		NoiseComponent.BLEND_REPLACE: 3.0,
	}
	for mode in results:
		top.blend_mode = mode
		check_eq(field.get_height(Vector2.ZERO), results[mode], "mode %d" % mode)
	top.mask = Fields.map_layer([[-1, 0.5, 2]])
	check_eq(along_x(field, [0, 1, 2]), [8.0, 5.5, 3.0], "masked")
	top.enabled = false
	check_eq(along_x(field, [2]), [8.0], "disabled")


func test_edges():
	var layer = Fields.map_layer([[1, 2, 4]])
	var field = Fields.of([layer])
	var results = {
		HeightMapLayer.EDGE_REPEAT: [2.0, 4.0, 1.0, 4.0, 1.0, 2.0],
		HeightMapLayer.EDGE_MIRROR: [4.0, 2.0, 1.0, 4.0, 2.0, 1.0],
		HeightMapLayer.EDGE_CLAMP: [1.0, 1.0, 1.0, 4.0, 4.0, 4.0],
		HeightMapLayer.EDGE_NONE: [0.0, 0.0, 1.0, 4.0, 0.0, 0.0],
	}
	for edge in results:
		layer.edge = edge
		check_eq(along_x(field, [-2, -1, 0, 2, 3, 4]), results[edge], "edge %d" % edge)
	layer.fade_width = 4.0
	check_eq(along_x(field, [2, 4, 6]), [4.0, 2.0, 0.0], "faded")


func test_placement_scale_and_interpolation():
	var layer = Fields.map_layer([[0, 0, 1, 0, 0]], 0.0, Vector2(-8, 0))
	layer.height_map.pixel_size = Vector2(4, 4)
	layer.height_scale = 16.0
	layer.height_offset = 1.0
	var field = Fields.of([layer])
	check_eq(along_x(field, [-4, 0, 2]), [1.0, 17.0, 9.0], "the map's own pixel size")
	layer.interpolation = HeightMapLayer.INTERPOLATION_CUBIC
	check_eq(along_x(field, [-4, 0, 2]), [1.0, 17.0, 10.0], "cubic")
	layer.pixel_size = Vector2(2, 2)
	check_eq(along_x(field, [-4]), [17.0], "the layer's pixel size")


func test_typed_arrays_and_add_layer():
	var typed: Array[HeightMapLayer] = [Fields.map_layer([[2]])]
	var field := HeightField.new()
	field.layers = typed
	field.add_layer(Fields.noise_layer(0.0))
	check_eq([field.layers.size(), field.get_height(Vector2.ONE)], [2, 2.0])


func test_bake_image_holds_the_heights_on_and_off_the_grid():
	var field = Fields.hills(2.0)
	for case in [[Vector2(-40, 16), 4.0], [Vector2(-3.25, 0.5), 0.75]]:
		var image = field.bake_image(case[0], Vector2i(131, 70), case[1])
		check_eq([image.get_format(), image.get_size()], [Image.FORMAT_RF, Vector2i(131, 70)])
		for pixel in [Vector2i(0, 0), Vector2i(130, 0), Vector2i(57, 33), Vector2i(130, 69)]:
			check_eq(image.get_pixelv(pixel).r, field.get_height(case[0] + pixel * case[1]))


func test_bake_image_refuses_nonsense():
	var field = Fields.hills()
	for text in ["size", "size", "step", "origin"]:
		expect_error(text)
	check_eq(field.bake_image(Vector2.ZERO, Vector2i(0, 4), 1.0), null)
	check_eq(field.bake_image(Vector2.ZERO, Vector2i(100000, 100000), 1.0), null)
	check_eq(field.bake_image(Vector2.ZERO, Vector2i(4, 4), NAN), null)
	check_eq(field.bake_image(Vector2(NAN, 0), Vector2i(4, 4), 1.0), null)


func test_a_16_bit_png_keeps_all_of_its_levels():
	var path = shared_file("grey16.png")
	if path == "":
		return
	var layer = HeightMapLayer.new()
	layer.height_map = HeightMap.load_from_file(path)
	layer.height_scale = 65535.0
	var heights = Fields.of([layer]).bake_image(Vector2.ZERO, Vector2i(129, 97), 1.0)
	var levels = {}
	var worst = 0.0
	for y in 97:
		for x in 129:
			var height = heights.get_pixel(x, y).r
			levels[roundi(height)] = true
			worst = maxf(worst, absf(height - layer.height_map.get_value(x, y) * 65535.0))
	check(levels.size() > 1000 and worst < 0.01, "%d levels, off by %f" % [levels.size(), worst])
