extends "res://tests/support/test_case.gd"
## Green ground in a small viewport, for what the renderer captures once.

const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")
const FAR = Vector3(3000, 0, 0)

var terrain
var camera
var view


func _ready():
	terrain = Stage.terrain(self, Fields.flat(), 200.0)
	terrain.resolution = 32
	terrain.add_ground_layer(GroundLayer.new())
	terrain.ground_layers[0].albedo_color = Color.GREEN
	# Small, as these tests need many frames.
	view = SubViewport.new()
	view.size = Vector2i(96, 54)
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(view)
	camera = Stage.camera(view, Color.BLACK)


func shot(after):
	await until(terrain.is_settled, "the terrain")
	await frames(after)
	return await picture(view)
