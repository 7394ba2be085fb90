extends "res://tests/plants/plant_case.gd"

const RUNS = ["gl_compatibility"]
const CHANGES = {
	seed = 4,
	height = 15.0,
	stems = 3,
	trunk_width = 0.1,
	crown_start = 0.5,
	crown_width = 0.7,
	crown_roundness = 1.0,
	branch_count = 9,
	branch_angle = 40.0,
	branch_curve = -1.0,
	crookedness = 1.0,
	leaf_size = 0.03,
	leaf_droop = 2.0,
	leaf_color = Color.RED,
	translucency = 1.0,
	leaf_count = 0,
	bark_color = Color.BLUE,
}


func test_every_export_of_a_tree_shows_at_once_and_only_settings_are_saved():
	Stage.sun(self)
	var tree = Garden.tree()
	add_child(tree)
	eye.look_at_from_position(Vector3(0, 10, 16), Vector3(0, 10, 0))
	var last = await leafy(tree)
	for property in CHANGES:
		tree.set(property, CHANGES[property])
		var image = await picture_after(1)
		check(Stage.changed_pixels(last, image) > 10, property)
		last = image
	tree.wind_strength = 2.0
	last = await picture_after(1)
	check(Stage.changed_pixels(last, await picture_after(40)) > 10, "wind moves it")
	save_scene(tree, scratch_path("tree.tscn"))
	check(FileAccess.get_file_as_bytes(scratch_path("tree.tscn")).size() < 800, "no mesh is saved")


func test_each_preset_is_another_tree_of_its_height():
	var tree = Garden.tree()
	add_child(tree)
	var boxes = {}
	for preset in ProceduralTree.PRESET_CUSTOM:
		tree.preset = preset
		tree.height = 10.0
		await frames(2)
		check_eq(tree.preset, preset)
		check_near(tree.get_aabb().end.y, 10.0, 1.6, "the top of preset %d" % preset)
		boxes[tree.get_aabb()] = true
	check_eq(boxes.size(), 6)
	expect_error("must be a PRESET_ constant")
	tree.preset = 9
	for text in ["height is NaN", "leaf_count is 1000000", "variants is 0", "bark is 7"]:
		expect_warning(text)
	Garden.configure(tree, {height = NAN, leaf_count = 1000000, variants = 0, bark = 7})
	await frames(2)
	check(tree.get_aabb().is_finite() and tree.preset == tree.PRESET_CUSTOM, "it is still a tree")


func test_a_live_tree_is_the_variant_that_was_drawn():
	Stage.sun(self)
	var settings = {density = 0.005, radius = 200.0, impostors_enabled = false, canopy_enabled = false}
	var scatter = Garden.scatter(terrain, settings, Garden.tree({preset = 5}))
	scatter.get_child(0).lod_bias = 10.0
	eye.look_at_from_position(Vector3(0, 25, 0), Vector3(0, 0, -10))
	await leafy(scatter.get_child(0))
	var drawn = await shot(scatter)
	scatter.live_radius = 80.0
	var live = await shot(scatter)
	var nodes = Garden.ids(scatter, Rect2(-30, -30, 60, 60)).map(scatter.get_instance_node)
	for variant in 3:
		check(nodes.any(func(it): return it.seed == variant), "variant %d" % variant)
	check(Stage.changed_pixels(drawn, live, 0.2) < 0.02 * Garden.covered(drawn).size(), "alike")


func test_a_rock_takes_the_layer_of_the_cliffs():
	Stage.sun(self)
	for settings in [{albedo_color = Color.GREEN}, {albedo_color = Color.RED, min_slope = 40.0}]:
		terrain.add_ground_layer(Garden.configure(GroundLayer.new(), settings))
	var rock = ProceduralRock.new()
	var scatter = Garden.scatter(self, {density = 0.05}, rock)
	eye.look_at_from_position(Vector3(0, 6, 6), Vector3.ZERO)
	await until(terrain.is_settled)
	for layer in [-1, 0]:
		rock.ground_layer = layer
		var image = await shot(scatter)
		var color = mean_color(image, Garden.covered(image))
		check(absf(color.r - color.g) > 0.3 and (color.r > color.g) == (layer < 0), str(color))


func test_a_meadow_hides_the_ground_and_has_flowers():
	Stage.sun(self)
	var grass = Garden.fern({preset = ProceduralFern.PRESET_MEADOW, flower_color = Color.BLUE})
	var scatter = Garden.scatter(terrain, {density = 6.0, radius = 40.0}, grass)
	eye.fov = 30.0
	eye.look_at_from_position(Vector3(0, 1.7, 0), Vector3(0, 0, -3.5))
	var image = await shot(scatter)
	var pixels = Garden.covered(image)
	check(pixels.size() > 0.95 * 320 * 180, "%d pixels are grass" % pixels.size())
	var is_blue = func(it): return image.get_pixelv(it).b > image.get_pixelv(it).g + 0.2
	check(pixels.filter(is_blue).size() > 30, "petals")


func picture_after(count):
	await frames(count)
	return await picture()


func leafy(tree):
	var material = tree.get_active_material(0)
	var has = func(title): return material.get_shader_parameter(title) != null
	await until(func(): return has.call("_leaf_texture") and has.call("_bark_texture"))
	return await picture_after(2)
