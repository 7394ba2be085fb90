extends "res://tests/support/test_case.gd"

const RUNS = ["forward_plus", "mobile", "gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")
const GROUND = Color(0.3, 0.6, 0.3)
const TINT = Color(0.8, 0.3, 0.1)
const TINTED = Vector3(-20, 0, 0)
const WET = Vector3(20, 0, 0)

var terrain
var camera


func settled_picture():
	await until_undrawn(terrain.is_settled, "the terrain")
	return await picture()


func at(image, position):
	return Stage.color_at(image, camera, position)


## Stripes, 4 m wide, that are a fifth lighter and darker than their mean.
func striped():
	var image = Stage.filled(Color(0.6, 0.6, 0.6), 64)
	image.fill_rect(Rect2i(0, 0, 32, 64), Color(0.9, 0.9, 0.9))
	return ImageTexture.create_from_image(image)


func test_tint_and_wetness_show_near_and_far_and_on_blended_objects_and_go():
	terrain = Stage.terrain(self, Fields.flat(), 400.0)
	terrain.resolution = 32
	var layer = GroundLayer.new()
	layer.albedo_color = GROUND
	terrain.add_ground_layer(layer)
	terrain.target = Node3D.new()
	add_child(terrain.target)
	camera = Stage.camera(self)
	camera.look_at_from_position(Vector3(0, 30, 0), Vector3.ZERO, Vector3.FORWARD)
	var sun = Stage.sun(self, Vector3(-90, 0, 0))
	var bare = await settled_picture()
	terrain.tint(TINTED, 16.0, TINT, 1.0)
	terrain.wet(WET, 16.0, 1.0, 1.0)
	for away in [150.0, 0.0]:
		terrain.target.position.z = away
		var image = await settled_picture()
		check_near(at(image, TINTED), TINT, 0.08, "tint from %d m" % away)
		check_near(at(image, WET), Color(GROUND * 0.65, 1.0), 0.06, "wetness from %d m" % away)
		check_near(at(image, Vector3(0, 0, 18)), at(bare, Vector3(0, 0, 18)), 0.01, "the rest")

	var blend = TerrainBlend.new()
	blend.blend_offset = 2.0
	add_child(blend)
	var slab = MeshInstance3D.new()
	slab.mesh = BoxMesh.new()
	slab.mesh.size = Vector3(4, 1, 4)
	slab.mesh.material = StandardMaterial3D.new()
	slab.position = TINTED
	blend.add_child(slab)
	await frames(2)
	check_near(at(await settled_picture(), TINTED), TINT, 0.08, "an object that blends")
	blend.free()

	sun.look_at_from_position(WET + Vector3(20, 30, 0), WET)
	check(at(await picture(), WET).b > 0.8, "wet ground mirrors the sun")
	terrain.get_sculpt_layer().clear()
	check(at(await settled_picture(), WET).b < 0.4, "dry ground does not")
	sun.rotation_degrees = Vector3(-90, 0, 0)
	check_eq(Stage.changed_pixels(bare, await picture()), 0, "cleared")

	layer.albedo_texture = striped()
	terrain.tint(Vector3.ZERO, 30.0, TINT, 1.0)
	camera.position.y = 8.0
	var image = await settled_picture()
	var reds = range(-60, 60).map(func(x): return at(image, Vector3(x / 10.0, 0, 0)).r)
	check(reds.min() < TINT.r - 0.1 and reds.max() > TINT.r + 0.1, "the texture's detail stays")
	keep_picture(image, "tinted_stripes")
