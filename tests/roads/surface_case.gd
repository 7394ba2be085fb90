extends "res://tests/support/test_case.gd"
## Roads on plain green ground, and pictures of them.

const Fields = preload("res://tests/support/fields.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain
var camera
var roads = []


func set_up(field):
	terrain = Stage.terrain(self, field, 1500.0)
	terrain.resolution = 32
	terrain.far_shadows = false
	terrain.material_override = Stage.unshaded("ALBEDO = vec3(0.0, 1.0, 0.0);")
	camera = Stage.camera(self)


func plain(color):
	var material = StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.albedo_color = color
	return material


func road(points, material):
	roads.append(Shapers.path(terrain, points))
	roads[-1].surface_material = material
	return roads[-1]


func view(from, to):
	camera.look_at_from_position(terrain.position + from, terrain.position + to, Vector3.FORWARD)
	await frames(1)
	await until_undrawn(func(): return terrain.is_settled() and roads[-1].is_settled(), "the roads")
	return await picture()


func color_at(image, x, z):
	var at = terrain.position + Vector3(x, 0, z)
	at.y = terrain.get_height(at)
	return Stage.color_at(image, camera, at)


func shows(image, x, z, color):
	return Stage.gap(color_at(image, x, z), color) < 0.1
