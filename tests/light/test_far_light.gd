extends "res://tests/support/test_case.gd"

const RUNS = ["gl_compatibility", "forward_plus", "mobile"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")
const GROUND = Vector3(0, 0, -20)

var camera
var terrain
var sun


func _ready():
	camera = Stage.camera(self, Color.BLACK)
	camera.position.y = 8.0
	terrain = Stage.terrain(self, Fields.flat(), 4000.0)
	terrain.resolution = 32
	terrain.add_ground_layer(GroundLayer.new())
	sun = Stage.sun(self, Vector3(-10, 0, 0))
	sun.shadow_enabled = true
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	# So that no shadow map draws anything in view.
	sun.directional_shadow_max_distance = 1.0


func _exit_tree():
	get_viewport().disable_3d = false


## 800 m high and 2 km behind the camera.
func add_ridge():
	var ridge = Shapers.stamp(terrain, [[800.0]], Vector3(0, 0, 2400))
	ridge.size = Vector2(12000, 1000)
	ridge.height_scale = 1.0
	return ridge


func settled_picture():
	var nodes = find_children("*", "Node3D", true, false)
	nodes = nodes.filter(func(it): return it.has_method("is_settled"))
	await until_undrawn(func(): return nodes.all(func(it): return it.is_settled()), "all is drawn")
	return await picture()


func brightness(at = GROUND):
	return Stage.color_at(await settled_picture(), camera, at).g


func test_a_new_stamp_shades_the_ground_and_no_lamp():
	var lit = await brightness()
	check(lit > 0.3, "in the sun it is %s" % lit)
	var ridge = add_ridge()
	check_near(await brightness(), 0.0, 0.01, "in shadow")
	check_near(await brightness(Vector3(0, 0, -1500)), 0.0, 0.01, "1.5 km away")
	terrain.far_shadows = false
	check_near(await brightness(), lit, 0.01, "turned off")
	terrain.far_shadows = true
	sun.shadow_enabled = false
	check_near(await brightness(), lit, 0.01, "under a sun that has no shadows")
	sun.shadow_enabled = true
	sun.rotation_degrees.y = 180.0
	check(await brightness() > 0.3, "with the sun on the other side")
	sun.rotation_degrees.y = 0.0

	var lamp = OmniLight3D.new()
	lamp.position = GROUND + Vector3.UP * 3.0
	lamp.omni_range = 12.0
	add_child(lamp)
	var in_shadow = await brightness()
	ridge.free()
	sun.hide()
	check(in_shadow > 0.3, "the lamp gives %s" % in_shadow)
	check_near(in_shadow, await brightness(), 0.01, "the lamp alone")


func test_a_hill_that_a_hole_has_cut_away_casts_no_shadow():
	var hill = Vector3(0, 0, -160)
	camera.look_at_from_position(Vector3(0, 120, 160), Vector3(0, 0, -80))
	sun.rotation_degrees.y = 180.0
	var lit = await brightness()
	terrain.raise(hill, 60.0, 50.0)
	keep_picture(await settled_picture(), "far_light_hill")
	check_near(await brightness(), 0.0, 0.01, "behind the hill")
	terrain.set_hole(hill, 70.0)
	keep_picture(await settled_picture(), "far_light_hole")
	check(lit > 0.3, "in the sun it is %s" % lit)
	check_near(await brightness(), lit, 0.01, "behind the hole")


func test_water_plants_and_blended_objects_lie_in_the_shadow_and_a_mast_rises_out_of_it():
	terrain.height_field.layers = [Fields.map_layer([[0.0, -6.0]], 4.0, Vector2(12, 0))]
	terrain.height_field.sea_level = -1.0
	terrain.add_child(TerrainWater.new())
	var blend = TerrainBlend.new()
	add_child(blend)
	blend.add_child(Garden.painted(Garden.box(Vector3.ONE * 4), Color.WHITE, GROUND, true))
	var mast = Vector3(0, 0, -700)
	blend.add_child(Garden.painted(Garden.box(Vector3(60, 900, 20)), Color.WHITE, mast, true))
	var rock = ProceduralRock.new()
	var plants = [Garden.tree({height = 8.0}), Garden.fern({leaf_length = 4.0}), rock]
	for i in plants.size():
		plants[i].position = GROUND + Vector3.LEFT * 5.0 * (i + 1)
		add_child(plants[i])
	var settings = {density = 0.01, radius = 150.0, impostor_distance = 50.0, shadow_distance = 0.0}
	var crate = Garden.painted(Garden.box(Vector3.ONE * 3), Color.WHITE, Vector3.UP, true)
	Garden.scatter(terrain, settings, crate)
	var lit = await settled_picture()
	add_ridge()
	var shaded = await settled_picture()
	keep_picture(lit, "far_light_lit")
	keep_picture(shaded, "far_light_shaded")
	check(Stage.color_at(shaded, camera, mast + Vector3.UP * 420.0).g > 0.5, "the mast's top")
	check(Stage.color_at(shaded, camera, mast + Vector3.UP * 200.0).g < 0.02, "its middle")
	# The shadow ends before the horizon.
	var below = Rect2i(0, 92, 320, 88)
	var black = Image.create_empty(320, 88, false, lit.get_format())
	check(Stage.changed_pixels(lit.get_region(below), black) > 20000, "the sun lights them")
	check_eq(Stage.changed_pixels(shaded.get_region(below), black), 0, "lit pixels in the shadow")


func test_a_valley_gets_less_sky_than_a_ridge():
	sun.hide()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.GRAY
	terrain.height_field.layers = [Fields.map_layer([[0, 200, 0, 200]], 200.0, Vector2(-400, 0))]
	camera.position = Vector3(-100, 700, 0)
	camera.rotation_degrees.x = -90.0
	var ridge = await brightness(Vector3(-200, 200, 0))
	check(await brightness(Vector3.ZERO) < 0.85 * ridge, "the valley is darker")
	terrain.sky_occlusion = 0.0
	check_near(await brightness(Vector3.ZERO), ridge, 0.03, "turned off")


func test_a_terrain_settles_under_a_sun_that_never_rests():
	get_viewport().disable_3d = true
	var turn = func():
		sun.rotate_y(0.1)
		return terrain.is_settled()
	await until(turn, "settled", 20.0)
