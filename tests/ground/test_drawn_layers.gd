extends "res://tests/support/test_case.gd"
## The picture against what queries say of it.

const RUNS = ["forward_plus", "mobile", "gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Patchwork = preload("patchwork.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain
var camera
var random = RandomNumberGenerator.new()


## From above and lit evenly, so that the picture shows the ground's own colours.
func look_down(size):
	random.seed = 1
	camera = Stage.camera(self)
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.set_orthogonal(size, 0.1, 500.0)
	camera.look_at_from_position(Vector3(0, 100, 0), Vector3.ZERO, Vector3.FORWARD)


func plain(field, count, view_distance = 200.0):
	terrain = Stage.terrain(self, field, view_distance)
	terrain.ground_layers = Patchwork.layers(count)
	return terrain.ground_layers


func view_from(position):
	if not terrain.target:
		terrain.target = Node3D.new()
		add_child(terrain.target)
	terrain.target.position = position


func settled_picture():
	terrain.sky_occlusion = 0.0
	await until(terrain.is_settled, "the terrain")
	return await picture()


## Gives how many of the points each layer had.
func check_agreement(count, what, area = Patchwork.AREA, reach = 1.5):
	var image = await settled_picture()
	keep_picture(image, what.replace(" ", "_"))
	var found = {}
	var wrong = []
	var checked = 0
	for attempt in 20 * count:
		var at = Patchwork.anywhere(random, area)
		if checked < count and Patchwork.is_away_from_borders(terrain, at, reach):
			var layer = terrain.get_ground_layer(at)
			var index = terrain.ground_layers.find(layer)
			found[index] = found.get(index, 0) + 1
			checked += 1
			if Stage.gap(Stage.color_at(image, camera, at), layer.albedo_color) > 0.06:
				wrong.append([at, index])
	check_eq(checked, count, what + ": points away from borders")
	check_eq(wrong, [], what + ": points that show another layer")
	return found


func test_the_layer_that_is_named_is_the_one_that_is_drawn():
	terrain = Patchwork.terrain(self)
	look_down(90.0)
	var found = await check_agreement(1000, "patchwork")
	for source in Patchwork.SHOWN:
		check(found.get(Patchwork.SHOWN[source], 0) >= 10, "%s among %s" % [source, found])
	terrain.flat_shading = true
	await check_agreement(200, "flat patchwork")


func test_each_of_32_layers_shows_by_its_rule_its_mask_and_its_paint():
	var layers = plain(Fields.slope(45.0), 32)
	look_down(76.0)
	var strip = Rect2(-64, -2, 128, 4)
	for index in 32:
		Patchwork.place(layers[index], {min_height = 4 * index - 64})
	check_eq((await check_agreement(400, "32 rules", strip, 1.0)).size(), 32, "rules")
	for index in 32:
		var band = {min_value = 4 * index - 64.5, max_value = 4 * index - 60.5, softness = 0}
		layers[index].min_height = -1000.0
		layers[index].mask = Patchwork.mask(TerrainMask.SOURCE_HEIGHT, band)
	check_eq((await check_agreement(400, "32 masks", strip, 0.5)).size(), 32, "masks")
	for index in 32:
		var at = Vector3(16 * (index % 8) - 56, 0, [-30, -14, 14, 30][index >> 3])
		terrain.paint(at, 7.0, 31 - index)
	var image = await settled_picture()
	keep_picture(image, "32_masks_and_paints")
	for index in 32:
		var at = Vector3(16 * (index % 8) - 56, 0, [-30, -14, 14, 30][index >> 3])
		var gap = Stage.gap(Stage.color_at(image, camera, at), Patchwork.color(31 - index))
		check(gap < 0.06, "paint of layer %d" % (31 - index))


func test_the_terrain_is_not_settled_until_a_changed_mask_is_drawn():
	var layers = plain(Fields.flat(), 3)
	look_down(90.0)
	await settled_picture()
	var mask = Patchwork.noise_mask(0.02, 0.0)
	var changes = {
		"a first mask": Patchwork.place.bind(layers[1], {mask = mask}),
		"inverted": mask.set.bind("invert", true),
		"another seed": mask.layer.noise.set.bind("seed", 7),
		"a second mask": Patchwork.place.bind(layers[2], {mask = Patchwork.noise_mask(0.03, 0.2)}),
		"one less": layers[1].set.bind("mask", null),
	}
	for what in changes:
		changes[what].call()
		check(not terrain.is_settled(), what)
		check((await check_agreement(100, what)).size() > 1, what + ": layers")


func test_no_other_layer_shows_between_two_masks_that_meet():
	var layers = plain(Fields.flat(), 3)
	layers[0].albedo_color = Color.WHITE
	for index in [1, 2]:
		var mask = Patchwork.noise_mask(0.02, 0.0)
		mask.softness = 0.4
		mask.invert = index == 2
		Patchwork.place(layers[index], {mask = mask, albedo_color = Color.BLACK})
	look_down(90.0)
	var image = await settled_picture()
	var black = Image.create_empty(image.get_width(), image.get_height(), false, image.get_format())
	check_eq(Stage.changed_pixels(image, black), 0, "pixels of the first layer")


func test_a_new_layer_does_not_cover_all_the_ground_while_its_mask_is_made():
	plain(Fields.flat(), 1)
	look_down(90.0)
	var before = await settled_picture()
	var layer = GroundLayer.new()
	layer.mask = Patchwork.mask(TerrainMask.SOURCE_HEIGHT, {min_value = 50.0})
	terrain.add_ground_layer(layer)
	for frame in 3:
		check_eq(Stage.changed_pixels(before, await picture()), 0, "frame %d" % frame)


func test_a_mask_follows_an_edit_as_far_as_it_reaches():
	var layers = plain(Fields.flat(), 2)
	var slope = {min_value = 1.0, radius = 30.0, softness = 0.1}
	Patchwork.place(layers[1], {mask = Patchwork.mask(TerrainMask.SOURCE_SLOPE, slope)})
	look_down(90.0)
	await settled_picture()
	# The origin is a corner of four tiles, and the mound lies in one of them.
	terrain.raise(Vector3(16, 0, 16), 10.0, 8.0)
	var image = await settled_picture()
	for at in [Vector3(-14, 0, 16), Vector3(16, 0, -14)]:
		check_eq(terrain.get_ground_layer(at), layers[1], "named at %s" % at)
		check(Stage.gap(Stage.color_at(image, camera, at), Patchwork.color(1)) < 0.06, str(at))


func test_a_mask_holds_far_from_the_viewer_and_100_km_from_the_origin():
	var layers = plain(Fields.flat(), 18, 4000.0)
	Patchwork.place(layers[17], {mask = Patchwork.noise_mask(0.004, 0.0)})
	look_down(900.0)
	var area = Rect2(Patchwork.AREA.position * 10.0, Patchwork.AREA.size * 10.0)
	view_from(Vector3(0, 0, 2500))
	check_eq((await check_agreement(200, "a far mask", area, 25.0)).size(), 2, "far")
	view_from(Vector3.ZERO)
	camera.size = 90.0
	layers[17].mask = Patchwork.noise_mask(0.03, 0.0)
	terrain.position = Vector3(-100_000, 0, 100_000)
	check_eq((await check_agreement(200, "a mask at 100 km")).size(), 2, "at 100 km")


func test_a_mask_fades_from_one_level_to_the_next():
	var layers = plain(Fields.flat(), 2, 2000.0)
	terrain.resolution = 64
	layers[0].albedo_color = Color.BLACK
	Patchwork.place(layers[1], {mask = Patchwork.noise_mask(0.3, 0.0), albedo_color = Color.WHITE})
	look_down(60.0)
	var pictures = []
	for away in range(90, 164, 2):
		view_from(Vector3(0, 0, away))
		pictures.append((await settled_picture()).get_region(Rect2i(100, 80, 120, 20)))
	check(Stage.changed_pixels(pictures[0], pictures[-1], 0.7) > 30, "the levels differ")
	for step in range(1, pictures.size()):
		check_eq(Stage.changed_pixels(pictures[step - 1], pictures[step], 0.4), 0, str(step))
