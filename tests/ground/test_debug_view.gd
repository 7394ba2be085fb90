extends "res://tests/support/test_case.gd"

const RUNS = ["gl_compatibility", "forward_plus"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")
const NONE = Color(0.1, 0.14, 0.3)
const FULL = Color(1.0, 0.8, 0.1)

var terrain
var camera


func shown_at(xs):
	await until_undrawn(terrain.is_settled, "the terrain")
	var image = await picture()
	return xs.map(func(x): return Stage.color_at(image, camera, Vector3(x, 0, 0)))


func check_shown(xs, colors, what):
	var shown = await shown_at(xs)
	for index in xs.size():
		check(Stage.gap(shown[index], colors[index]) < 0.05, "%s: %s" % [what, shown])


func test_masks_and_weights_are_drawn_as_they_are_tuned():
	camera = Stage.camera(self)
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.set_orthogonal(40.0, 0.1, 500.0)
	camera.look_at_from_position(Vector3(0, 100, 0), Vector3.ZERO, Vector3.FORWARD)
	terrain = Stage.terrain(self, Fields.slope(10.0), 60.0)
	terrain.sky_occlusion = 0.0
	terrain.flat_shading = true
	terrain.paint(Vector3(-20, 0, 0), 6.0, 1)
	terrain.paint(Vector3(20, 0, 0), 6.0, 4)
	var ground = await shown_at([-20, 0, 20])

	var high = TerrainMask.new()
	high.min_value = 0.0
	terrain.debug_subject = high
	terrain.debug_view = ClipmapTerrain.DEBUG_VIEW_SUBJECT
	await check_shown([-20, 20], [NONE, FULL], "a mask, over paint")
	var fade = (await shown_at([-4, 0, 4])).map(func(it): return it.r)
	check(fade[0] + 0.1 < fade[1] and fade[1] + 0.1 < fade[2], "its fade shows: %s" % [fade])
	check_eq(terrain.get_ground_layer(Vector3(20, 0, 0)).resource_name, "Dirt", "a query")
	high.invert = true
	await check_shown([-20, 20], [FULL, NONE], "the mask, changed")

	# It reads the ground below its layer, which is still low where the layer has raised it.
	var plateau = Fields.map_layer([[8.0]])
	plateau.mask = high
	terrain.height_field.add_layer(plateau)
	await check_shown([-20, 20], [FULL, NONE], "the mask of a height layer")
	plateau.enabled = false

	terrain.debug_subject = terrain.get_ground_layer(Vector3(20, 0, 0))
	await check_shown([-20, 0, 20], [NONE, NONE, FULL], "one layer")
	terrain.debug_view = ClipmapTerrain.DEBUG_VIEW_LAYERS
	var all = await shown_at([-20, 0, 20])
	for index in 3:
		check(Stage.gap(all[index], all[index - 1]) > 0.2, "a colour for each layer: %s" % [all])
	terrain.debug_view = ClipmapTerrain.DEBUG_VIEW_FLOW
	await check_shown([-20, 20], [NONE, NONE], "no flow without erosion")
	terrain.debug_view = ClipmapTerrain.DEBUG_VIEW_OFF
	await check_shown([-20, 0, 20], ground, "the ground again")
