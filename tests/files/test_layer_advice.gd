extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Maps = preload("maps.gd")


func layer_of(map: HeightMap, height_scale := 1.0) -> HeightMapLayer:
	var layer := HeightMapLayer.new()
	layer.height_map = map
	layer.height_scale = height_scale
	return layer


func height_of(layer: HeightMapLayer) -> float:
	var field := HeightField.new()
	field.add_layer(layer)
	return field.get_height(Vector2(10, 10))


func ramp() -> HeightMap:
	var levels := PackedByteArray(range(32 * 32).map(func(index): return index % 32 * 8))
	return HeightMap.create_from_image(
		Image.create_from_data(32, 32, false, Image.FORMAT_L8, levels)
	)


func test_a_unit_map_at_scale_one_warns_that_it_will_look_flat():
	expect_warning("height_scale is 1 and the map's values are 0 to 1")
	height_of(layer_of(Maps.slope()))


func test_eight_bits_over_a_tall_range_warn_of_terraces():
	expect_warning("height_map has only 256 levels")
	height_of(layer_of(ramp(), 300.0))


func test_masks_factors_and_low_relief_draw_no_warning():
	var masked := layer_of(Maps.slope(), 300.0)
	masked.mask = layer_of(ramp())
	check(height_of(masked) > 0.0)
	var factor := layer_of(ramp())
	factor.blend_mode = HeightMapLayer.BLEND_MULTIPLY
	check_eq(height_of(factor), 0.0)
	check(height_of(layer_of(ramp(), 5.0)) > 0.0)


func test_a_field_follows_its_maps_pixel_size():
	var field := HeightField.new()
	var map := Maps.slope()
	field.add_layer(layer_of(map, 300.0))
	var before := field.get_height(Vector2(10, 10))
	map.pixel_size = Vector2(2, 2)
	check_near(field.get_height(Vector2(20, 20)), before, 1e-4)
