extends "res://tests/support/test_case.gd"
## Flat ground that the camera does not see, so that every pixel is a plant's.

const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("garden.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain
var eye


func _ready():
	terrain = Stage.terrain(self, Fields.flat(), 100.0)
	terrain.resolution = 32
	terrain.layers = 2
	eye = Stage.camera(self)
	eye.cull_mask = 1
	eye.position = Vector3(0, 2, 0)


func shot(scatter):
	await until_undrawn(scatter.is_settled, "the plants are drawn")
	await frames(2)
	return await picture()


## A node for a scatter to follow, so that only its choices change the picture.
func viewer(place = Vector3.ZERO):
	var node = Node3D.new()
	node.position = place
	add_child(node)
	return node


func mean_color(image, pixels):
	var sum = Color(0, 0, 0, 0)
	for pixel in pixels:
		sum += image.get_pixelv(pixel)
	return sum / pixels.size()
