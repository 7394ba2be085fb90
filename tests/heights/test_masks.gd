extends "res://tests/support/test_case.gd"
## TerrainMask, LayerGroup and CurveLayer, as scripts and scenes use them.

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")

const WEST_SIDE = Vector2(-50, 0)
const CREST = Vector2.ZERO
const EAST_SIDE = Vector2(100, 0)
const PLAIN = Vector2(500, 0)


## 100 m high, along Z. It falls at 45° to the west, and at 27° to the east.
func ridge():
	return Fields.map_layer([[0, 100, 50, 0]], 100.0, Vector2(-100, 0))


func mask(source, settings = {}):
	var made = Garden.configure(TerrainMask.new(), settings)
	made.source = source
	return made


func level(height, settings = {}):
	return Garden.configure(Fields.map_layer([[height]]), settings)


func curve(points):
	var made = Curve.new()
	for point in points:
		made.add_point(point)
	return made


func weights(of_mask):
	var bare = Fields.of([ridge()])
	var field = Fields.of([ridge(), level(1.0, {mask = of_mask}), level(500.0)])
	var rise = func(at): return field.get_height(at) - 500.0 - bare.get_height(at)
	return [WEST_SIDE, CREST, EAST_SIDE, PLAIN].map(func(at): return roundi(rise.call(at) * 100))


func test_each_source_reads_the_ground_below_its_layer():
	check_eq(weights(TerrainMask.new()), [100, 100, 100, 100], "open")
	var high = mask(TerrainMask.SOURCE_HEIGHT, {min_value = 50.0})
	check_eq(weights(high), [50, 100, 50, 0], "height")
	check_eq(weights(mask(TerrainMask.SOURCE_SLOPE, {min_value = 35.0})), [100, 0, 0, 0], "slope")
	var convex = mask(TerrainMask.SOURCE_CURVATURE, {min_value = 0.02})
	check_eq(weights(convex), [0, 100, 0, 0], "curvature")
	var west = mask(TerrainMask.SOURCE_FACING, {min_value = 200.0, max_value = 10.0, radius = 4.0})
	check_eq(weights(west), [100, 100, 0, 0], "facing, as the crest does on the whole")
	var ramp = Fields.map_layer([[0, 1000]], 1000.0)
	var far = mask(TerrainMask.SOURCE_LAYER, {layer = ramp, min_value = 75.0, softness = 100.0})
	check_eq(weights(far), [0, 0, 84, 100], "layer")
	far.invert = true
	far.mask = high
	check_eq(weights(far), [50, 100, 8, 0], "inverted and chained")


func test_one_mask_serves_heights_and_plants_and_a_change_is_seen_at_once():
	var steep = mask(TerrainMask.SOURCE_SLOPE, {min_value = 35.0, softness = 0.0})
	var terrain = Stage.terrain(self, Fields.of([ridge(), level(2.0, {mask = steep})]))
	var scatter = Garden.scatter(terrain, {mask = steep, replant_after_sculpting = true})
	var count = func(x): return scatter.get_transforms(Rect2(x, 100000, 20, 20)).size()
	check(count.call(-60) > 150, "plants on the steep side")
	check_eq([count.call(90), terrain.get_height(Vector3(100, 0, 0))], [0, 50.0])
	steep.min_value = 20.0
	check(count.call(90) > 150, "plants on the gentle side")
	check_eq(terrain.get_height(Vector3(100, 0, 0)), 52.0)
	check_eq(count.call(490), 0, "on the plain")
	terrain.raise(Vector3(500, 0, 100010), 10.0, 10.0)
	check(count.call(490) > 30, "on a mound that was raised there")


func test_an_edit_reaches_as_far_as_the_masks_above_it():
	var island = Fields.map_layer([[5, 5], [5, 5]], 10.0)
	island.edge = HeightMapLayer.EDGE_NONE
	var wide = mask(TerrainMask.SOURCE_SLOPE, {min_value = 8.0, softness = 0.0, radius = 30.0})
	var terrain = Stage.terrain(self, Fields.of([island, level(3.0, {mask = wide})]))
	var collision = HeightCollision.new()
	collision.fixed_area = Rect2(-60, -60, 120, 120)
	terrain.add_child(collision)
	await until(collision.is_settled, "collision")
	island.height_scale = 4.0
	await until(collision.is_settled, "the change")
	await physics_frames(2)
	var ray = PhysicsRayQueryParameters3D.create(Vector3(35, 50, 5), Vector3(35, -50, 5))
	var hit = get_world_3d().direct_space_state.intersect_ray(ray)
	check_near(hit.position.y, 3.0, 0.05, "25 m from the island")


func test_a_group_is_blended_and_masked_as_one():
	var group = LayerGroup.new()
	var field = Fields.of([ridge(), group])
	check_eq(field.get_height(PLAIN), 0.0, "empty")
	group.layers = [level(10.0), level(6.0, {blend_mode = HeightMapLayer.BLEND_MULTIPLY})]
	group.blend_mode = LayerGroup.BLEND_MAX
	var heights = func(): return [WEST_SIDE, CREST, PLAIN].map(field.get_height)
	check_eq(heights.call(), [60.0, 100.0, 60.0])
	group.layers.append(level(10.0))
	group.mask = mask(TerrainMask.SOURCE_HEIGHT, {min_value = 20.0})
	check_eq(heights.call(), [70.0, 100.0, 0.0])
	group.layers[2].height_scale = 2.0
	check_eq(heights.call(), [80.0, 100.0, 0.0])
	var terrain = Stage.terrain(self, field)
	var kept = group.layers
	await frames(1)
	kept.pop_back()
	await frames(2)
	check_eq(terrain.get_height(Vector3(-50, 0, 0)), 60.0, "through a kept array")
	group.enabled = false
	check_eq(heights.call(), [50.0, 100.0, 0.0])


func test_a_curve_layer_follows_godot_s_curve():
	var steps = CurveLayer.new()
	steps.curve = curve([Vector2(0, 0), Vector2(1, 1)])
	Garden.configure(steps, {min_height = 20.0, max_height = 80.0, repeats = 3})
	var field = Fields.of([ridge(), steps])
	field.get_height(CREST)
	steps.curve.add_point(Vector2(0.6, 0.2), 0.5, -0.3)
	steps.curve.set_point_offset(1, 0.5)
	for height in 101:
		var step = floorf(height / 20.0)
		var expected = (step + steps.curve.sample(height / 20.0 - step)) * 20.0
		expected = expected if height > 20 and height < 80 else float(height)
		check_near(field.get_height(Vector2(height - 100, 0)), expected, 1e-3, str(height))


func test_they_are_saved_and_loaded_on_a_thread():
	var steps = Garden.configure(CurveLayer.new(), {repeats = 7})
	steps.curve = curve([Vector2(0, 0), Vector2(1, 1)])
	steps.mask = mask(TerrainMask.SOURCE_SLOPE, {max_value = 30.0, radius = 5.0})
	steps.mask.mask = mask(TerrainMask.SOURCE_LAYER, {layer = Fields.noise_layer(1.0)})
	steps.mask.mask.max_value = 0.1
	var group = LayerGroup.new()
	group.layers = [Fields.noise_layer(), steps]
	var field = Fields.of([group])
	ResourceSaver.save(field, scratch_path("staged.tres"))
	var loaded = await load_on_thread(scratch_path("staged.tres"))
	var bake = func(it): return it.bake_image(Vector2.ZERO, Vector2i(64, 64), 9.0).get_data()
	check(bake.call(loaded) == bake.call(field), "the same heights")
	check(bake.call(loaded) != bake.call(Fields.hills()), "with steps")


func test_what_cannot_work_is_named_and_passed_over():
	var circle = LayerGroup.new()
	circle.layers = [level(1.0), circle, SculptLayer.new()]
	var flat = Garden.configure(CurveLayer.new(), {curve = curve([Vector2.ONE]), max_height = 0.0})
	var swapped = mask(TerrainMask.SOURCE_HEIGHT, {min_value = 9.0, max_value = -9.0})
	var cases = {
		"layers[0].layers[1].LayerGroup contains itself": circle,
		"layers[1].curve is empty": CurveLayer.new(),
		"layers[2].min_height must be below": flat,
		"layers[3].TerrainMask is not a layer": TerrainMask.new(),
		"layers[4].mask.layer is empty": level(2.0, {mask = mask(TerrainMask.SOURCE_LAYER)}),
		"layers[5].mask.min_value is above": level(4.0, {mask = swapped}),
		"layers[6].mask.softness": level(8.0, {mask = mask(0, {softness = NAN})}),
	}
	cases.keys().map(expect_warning)
	expect_warning("layers[0].layers[2].SculptLayer cannot")
	check_eq(Fields.of(cases.values()).get_height(Vector2.ZERO), 11.0)
	circle.layers = []


func test_masks_that_would_take_too_many_samples_are_refused():
	var layers = []
	for radius in [1.0, 2.0, 3.0, 4.0]:
		layers.append(level(1.0, {mask = mask(TerrainMask.SOURCE_SLOPE, {radius = radius})}))
	expect_warning("layers[3] is left out")
	check_eq(Fields.of(layers).get_height(Vector2.ZERO), 3.0)
	for layer in layers:
		layer.mask.radius = 0.0
	check_eq(Fields.of(layers + layers).get_height(Vector2.ZERO), 8.0, "with one radius")


func test_a_terrain_s_bake_and_patch_have_its_stamps_and_paths():
	var terrain = Stage.terrain(self, Fields.flat())
	terrain.position = Vector3(1000, 20, -500)
	Shapers.path(terrain, [Vector3(-50, 5, 0), Vector3(50, 5, 0)])
	Shapers.stamp(terrain, [[1.0]], Vector3(0, 0, 100))
	terrain.raise(terrain.position + Vector3(0, 0, -50), 5.0, -2.0)
	var image = terrain.bake_image(Vector2(1000, -550), Vector2i(2, 4), 50.0)
	check_eq(range(4).map(func(y): return image.get_pixel(0, y).r), [18.0, 25.0, 20.0, 50.0])
	expect_error("ClipmapTerrain.bake_image: size")
	check_eq(terrain.bake_image(Vector2.ZERO, Vector2i(0, 4), 1.0), null)

	var patch = TerrainPatch.new()
	patch.base_world_position = Vector2(-8, -8)
	patch.vertex_count = Vector2i(17, 17)
	var top = func(): return patch.generate().get_aabb().end.y
	terrain.add_child(patch)
	check_near(top.call(), 5.0, 1e-3, "below the terrain")
	patch.height_field = Fields.flat(3.0)
	check_near(top.call(), 3.0, 1e-3, "with a field of its own")
	patch.terrain = terrain
	check_near(top.call(), 5.0, 1e-3, "with the terrain named")
