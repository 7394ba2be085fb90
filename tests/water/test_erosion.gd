extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")
const Waters = preload("waters.gd")


func test_bad_settings_are_named_and_leave_usable_ground():
	var field = Waters.field()
	for property in ["strength", "scale", "talus_angle", "river_density"]:
		for value in [NAN, 0.0, 1e30, -INF]:
			if property == "river_density" and value == 0.0:
				continue
			field.layers = [field.layers[0], ErosionLayer.new()]
			field.layers[1].set(property, value)
			expect_warning("layers[1].%s is " % property)
			check(absf(field.get_height(Vector2(5, 5))) < 200.0, "%s %s" % [property, value])
	field.layers = [field.layers[0]]
	for value in [NAN, 1e30]:
		field.sea_level = value
		expect_warning("sea_level is ")
		check(is_finite(field.get_height(Vector2.ZERO)))


func test_too_many_layers_and_one_in_a_mask_are_refused():
	var field = Waters.field()
	field.layers[0].mask = ErosionLayer.new()
	expect_warning("layers[0].mask.ErosionLayer cannot be in a mask")
	var height = field.get_height(Vector2.ZERO)
	check_eq(height, Waters.field().get_height(Vector2.ZERO))
	field.layers[0].mask = null
	for i in 2:
		field.add_layer(ErosionLayer.new())
	expect_warning("layers[3].ErosionLayer is past the limit of 2")
	check(absf(field.get_height(Vector2.ZERO) - height) < 100.0)


func test_each_setting_changes_the_ground_and_survives_saving():
	var field = Waters.field()
	var seen = []
	var changes = {strength = 0.5, scale = 900.0, talus_angle = 12.0, river_density = 2.0, seed = 7}
	changes.enabled = false
	for property in changes:
		field.layers[1].set(property, changes[property])
		var image = field.bake_image(Vector2.ZERO, Vector2i(32, 32), 40.0).get_data()
		check(image not in seen, property)
		seen.append(image)
	field.layers[1].enabled = true
	field.sea_level = -20.0
	ResourceSaver.save(field, scratch_path("eroded.tres"))
	var loaded = await load_on_thread(scratch_path("eroded.tres"))
	check_eq(loaded.sea_level, -20.0)
	check_eq(loaded.get_height(Vector2(5e6, 77)), field.get_height(Vector2(5e6, 77)))


func test_in_a_group_it_makes_dry_valleys():
	var group = LayerGroup.new()
	group.layers = Waters.field().layers
	var dry = Waters.field()
	dry.layers[1].river_density = 0.0
	var water = Waters.add(self, Fields.of([group]))
	var at = Waters.river(Waters.add(self))
	check_eq(water.get_depth(at), 0.0)
	check_eq(water.get_parent().get_height(at), dry.get_height(Vector2(at.x, at.z)))


func test_real_land_keeps_its_summit_and_gains_gullies():
	var path = shared_file("N44W072.hgt")
	if path.is_empty():
		return
	var layer = HeightMapLayer.new()
	layer.height_map = HeightMap.load_from_file(path)
	var field = Fields.of([layer])
	var summit = highest(field.bake_image(Vector2.ONE * -6e4, Vector2i(900, 900), 200.0))
	var corner = Vector2(summit.x, summit.z) * 200.0 - Vector2.ONE * (6e4 + 800.0)
	var before = field.bake_image(corner, Vector2i(400, 400), 4.0)
	field.add_layer(ErosionLayer.new())
	field.layers[1].scale = 200.0
	var after = field.bake_image(corner, Vector2i(400, 400), 4.0)
	check(highest(before).y > 1880.0, "Mount Washington")
	check_near(highest(after).y, highest(before).y, 15.0, "the summit")
	check(hollows(after) > 10 * hollows(before) + 1000, "gullies: %d" % hollows(after))


func highest(image):
	var heights = image.get_data().to_float32_array()
	var top = Array(heights).max()
	var index = heights.find(top)
	return Vector3(index % image.get_width(), top, floori(index / float(image.get_width())))


## How many samples lie a metre below the line between those 12 m to either side.
func hollows(image):
	var heights = image.get_data().to_float32_array()
	var count = 0
	for at in range(3, heights.size() - 3):
		if (at + 3) % image.get_width() >= 6:
			count += int(heights[at - 3] + heights[at + 3] - 2.0 * heights[at] > 2.0)
	return count


func test_prepare_can_be_awaited_and_changes_no_height():
	var terrain = Stage.terrain(self, Waters.field())
	var far = Vector3(5e6, 0, -5e6)
	await terrain.prepare(far, 200.0)
	check_eq(terrain.get_height(far), Waters.field().get_height(Vector2(far.x, far.z)))
	var outside = ClipmapTerrain.new()
	await outside.prepare(Vector3.ZERO, 1e9)
	outside.prepare(Vector3.ZERO, 1.0)
	outside.free()
	expect_warning("prepare: radius is NaN")
	await terrain.prepare(far, NAN)
	expect_warning("prepare: radius is 1000000000.0, but must be from 0 to 3000")
	expect_warning("prepare: position is NaN")
	await terrain.prepare(Vector3.ONE * NAN, 1e9)
