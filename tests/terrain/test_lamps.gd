extends "res://tests/support/test_case.gd"
## These renderers light each mesh with at most eight lamps of a kind.

const RUNS = ["gl_compatibility", "mobile"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain
var camera


func _ready():
	terrain = Stage.terrain(self, Fields.flat(), 300.0)
	terrain.add_ground_layer(GroundLayer.new())
	camera = Stage.camera(self)
	camera.look_at_from_position(Vector3(0, 90, 0), Vector3.ZERO, Vector3.FORWARD)


func add_lamps(kind, across, corner):
	var lamps = []
	for index in across * across:
		var lamp = kind.new()
		lamp.set_param(Light3D.PARAM_RANGE, 5.0)
		lamp.light_energy = 4.0
		lamp.rotation_degrees.x = -90.0
		lamp.position = corner + Vector3(index % across * 12, 3, floori(index / across) * 12)
		add_child(lamp)
		lamps.append(lamp)
	return lamps


func check_lit(lamps, what):
	await until(terrain.is_settled, "the terrain")
	var image = await picture()
	var is_lit = func(lamp):
		return Stage.color_at(image, camera, lamp.position * Vector3(1, 0, 1)).v > 0.1
	check_eq(lamps.filter(is_lit).size(), lamps.size(), what)
	check_eq(Garden.covered(image).size(), 320 * 180, "pixels of ground")


func test_lamps_that_do_not_overlap_all_light_the_ground():
	for kind in [OmniLight3D, SpotLight3D]:
		var lamps = add_lamps(kind, 5, Vector3(10, 0, -24))
		await check_lit(lamps, "near")
		camera.position.x += 30.0
		await check_lit(lamps, "after a snap")
		camera.position.x -= 30.0
		for lamp in lamps:
			lamp.position.x -= 90.0
		RenderingServer.render_loop_enabled = false
		await frames(32)
		RenderingServer.render_loop_enabled = true
		await check_lit(lamps, "after moving")
		for lamp in lamps:
			lamp.free()


func test_lamps_that_fit_cost_no_draw_call():
	await check_lit([], "none")
	var plain = Garden.draw_calls(get_viewport())
	var lamps = add_lamps(OmniLight3D, 2, Vector3.ZERO)
	lamps += add_lamps(OmniLight3D, 2, Vector3(50, 0, 10))
	lamps += add_lamps(OmniLight3D, 2, Vector3(-60, 0, 10))
	await check_lit(lamps, "twelve")
	check_eq(Garden.draw_calls(get_viewport()), plain, "draw calls")
