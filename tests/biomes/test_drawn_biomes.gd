extends "res://tests/support/test_case.gd"

const RUNS = ["gl_compatibility", "forward_plus"]
const Biomes = preload("biomes.gd")
const Fields = preload("res://tests/support/fields.gd")
const Patchwork = preload("res://tests/ground/patchwork.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")

var camera


func _ready():
	camera = Stage.camera(self)
	get_viewport().debug_draw = Viewport.DEBUG_DRAW_UNSHADED


func _exit_tree():
	get_viewport().debug_draw = Viewport.DEBUG_DRAW_DISABLED


func settled_picture(terrain):
	await until_undrawn(terrain.is_settled, "the ground is drawn")
	return await picture()


func test_the_picture_shows_the_layer_that_queries_name():
	var terrain = Stage.terrain(self, Fields.of([Fields.noise_layer(50.0, 0.006)]), 600.0)
	terrain.height_field.layers[0].noise.fractal_octaves = 1
	terrain.sky_occlusion = 0.0
	var cliffs = Biomes.ground(Color.BLACK)
	cliffs.min_slope = 35.0
	# Noise moves the border by about this much.
	cliffs.slope_blend = 1.0
	terrain.ground_layers = [Biomes.ground(Color.WHITE), cliffs]
	for index in 6:
		var mask = Fields.noise_layer(9.0, 0.005)
		mask.noise.seed = 10 + index
		mask.noise.fractal_octaves = 1
		mask.height_offset = -1.5
		var layers = [0.0, 0.5].map(
			func(it): return Biomes.ground(Color.from_hsv(index / 6.0, 1, 1 - it))
		)
		layers[1].mask = Biomes.east_of(0.0, 4.0)
		Biomes.add(terrain, mask, layers)
	camera.position.y = 250.0
	camera.rotation_degrees.x = -90.0
	var image = await settled_picture(terrain)
	keep_picture(image, "biomes")
	var seen = {}
	var wrong = 0
	var count = 0
	for i in 2000:
		var at = Vector3(i % 50 * 8 - 200, 0, i / 50 * 6 - 120)
		at.y = terrain.get_height(at)
		var layer = terrain.get_ground_layer(at)
		if Patchwork.is_away_from_borders(terrain, at, 3.0):
			seen[layer] = true
			count += 1
			wrong += int(Stage.gap(Stage.color_at(image, camera, at), layer.albedo_color) > 0.15)
	check(seen.size() >= 10 and count > 500, "%d layers at %d places" % [seen.size(), count])
	check_eq(wrong, 0, "places that differ")


func test_a_far_road_is_unbroken():
	var terrain = Stage.terrain(self, Fields.flat(), 6000.0)
	var tar = Biomes.ground(Color.BLACK)
	tar.automatic = false
	terrain.ground_layers = [Biomes.ground(Color.WHITE), tar]
	camera.position.y = 1500.0
	camera.fov = 30.0
	camera.look_at(Vector3(0, 0, -2600))
	await settled_picture(terrain)
	# One lies between two rows of far texels, and one crosses them.
	var ends = [[Vector3(-400, 0, 0), Vector3(-400, 0, -5000)], [Vector3.ZERO, Vector3(700, 0, -5000)]]
	for points in ends:
		var road = Shapers.path(terrain, points)
		road.width = 8.0
		road.ground_layer = 1
	var image = await settled_picture(terrain)
	keep_picture(image, "far_roads")
	for points in ends:
		var shades = range(100).map(
			func(i): return Stage.color_at(image, camera, points[0].lerp(points[1], 0.35 + i * 0.005)).g
		)
		check(shades.max() < 0.93, "the palest place is %s" % shades.max())
		for i in 99:
			check_near(shades[i], shades[i + 1], 0.2, "from one place to the next")
