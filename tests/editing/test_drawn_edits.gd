extends "res://tests/support/test_case.gd"

const RUNS = ["forward_plus", "mobile", "gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain
var camera


func set_up(colors):
	terrain = Stage.terrain(self, Fields.flat(), 400.0)
	for color in colors:
		var layer = GroundLayer.new()
		layer.albedo_color = color
		layer.automatic = false
		terrain.add_ground_layer(layer)
	camera = Stage.camera(self)
	camera.look_at_from_position(Vector3(0, 30, 0), Vector3.ZERO, Vector3.FORWARD)
	Stage.sun(self, Vector3(-90, 0, 0)).shadow_enabled = colors.size() == 1


func color_at(position):
	await until(terrain.is_settled, "the terrain")
	return Stage.color_at(await picture(), camera, position)


func strongest(position):
	var color = await color_at(position)
	return ["red", "green", "blue"][Vector3(color.r, color.g, color.b).max_axis_index()]


func test_a_hole_is_open_in_the_picture_and_lets_the_sun_through():
	set_up([Color.GREEN])
	check(not Stage.is_background(await color_at(Vector3.ZERO)), "closed")
	terrain.set_hole(Vector3.ZERO, 4.0, true)
	check(Stage.is_background(await color_at(Vector3.ZERO)), "open")
	check_eq(await strongest(Vector3(7, 0, 0)), "green", "the ground beside it")
	var cellar = MeshInstance3D.new()
	cellar.mesh = PlaneMesh.new()
	cellar.mesh.size = Vector2(60, 60)
	cellar.position.y = -10.0
	add_child(cellar)
	camera.position.y = -1.0
	check((await color_at(Vector3(0, -10, 0))).v > 0.5, "lit under the hole")
	check((await color_at(Vector3(9, -10, 0))).v < 0.1, "shaded elsewhere")


func test_a_far_hole_is_never_wider_than_it_was_dug():
	set_up([Color.GREEN, Color.RED])
	terrain.target = Node3D.new()
	add_child(terrain.target)
	terrain.target.position.x = 300.0
	terrain.set_hole(Vector3.ZERO, 14.0, true)
	check(Stage.is_background(await color_at(Vector3(1, 0, 1))), "open")
	for turn in 8:
		var beside = Vector3(16, 0, 0).rotated(Vector3.UP, turn * PI / 4.0)
		check(not Stage.is_background(await color_at(beside)), "at %s" % beside)


func test_paint_shows_any_layer_near_and_far():
	var colors = range(16).map(func(i): return Color.from_hsv(i * 0.38, 0.7, 0.8))
	set_up(colors)
	terrain.paint(Vector3(-15, 0, 0), 10.0, 2, 1.0)
	check_near(await color_at(Vector3(-15, 0, 0)), colors[2], 0.08, "the first stroke")
	terrain.paint(Vector3(15, 0, 0), 10.0, 15, 1.0)
	terrain.target = Node3D.new()
	add_child(terrain.target)
	for away in [0.0, 300.0]:
		terrain.target.position.z = away
		for case in [[-15, 2], [0, 0], [15, 15]]:
			check_near(await color_at(Vector3(case[0], 0, 0)), colors[case[1]], 0.08, str(away))


func test_paint_and_roads_keep_their_colours_when_the_layers_change():
	set_up([Color.GREEN, Color.RED, Color.BLUE])
	terrain.paint(Vector3(-15, 0, 0), 10.0, 1, 1.0)
	Shapers.path(terrain, [Vector3(15, 0, -40), Vector3(15, 0, 40)]).ground_layer = 2
	check_eq(await strongest(Vector3(-15, 0, 0)), "red", "paint")
	var red = terrain.ground_layers.pop_at(1)
	check_eq(await strongest(Vector3(-15, 0, 0)), "green", "the paint of a deleted layer")
	check_eq(await strongest(Vector3(15, 0, 0)), "blue", "the road")
	terrain.add_ground_layer(red)
	check_eq(await strongest(Vector3(-15, 0, 0)), "red", "paint whose layer is back")
	check_eq(await strongest(Vector3(15, 0, 0)), "blue", "the road again")
	keep_picture(await picture(), "reordered_layers")


func test_paint_and_roads_show_and_go():
	set_up([Color.GREEN, Color.RED, Color.BLUE])
	await until(terrain.is_settled, "the terrain")
	terrain.paint(Vector3(-15, 0, 0), 10.0, 1, 1.0)
	var road = Shapers.path(terrain, [Vector3(-40, 0, 0), Vector3(40, 0, 0)])
	road.width = 3.0
	road.ground_layer = 2
	terrain.paint(Vector3(15, 0, 0), 4.0, 1, 1.0)
	check_eq(await strongest(Vector3(-15, 0, 4)), "red", "paint")
	check_eq(await strongest(Vector3(-15, 0, 0)), "blue", "a road on it")
	check_eq(await strongest(Vector3(15, 0, 0)), "red", "paint on the road")
	check_eq(await strongest(Vector3(0, 0, 9)), "green", "no paint")
	road.free()
	terrain.paint(Vector3(15, 0, 0), 9.0, -1, 1.0)
	check_eq(await strongest(Vector3(-15, 0, 4)), "red", "the first paint stays")
	check_eq(await strongest(Vector3(-15, 0, 0)), "red", "also where the road was")
	check_eq(await strongest(Vector3(15, 0, 0)), "green", "the second is taken away")
	check_eq(await strongest(Vector3(0, 0, 9)), "green", "still no paint")
