@tool
extends "res://tests/support/editor_case.gd"

const Drop = preload("res://tests/support/editor_drop.gd")

var camera
var level
var first_place


func begin(file):
	await open(file)
	level = terrain.owner
	camera = view.get_camera_3d()
	first_place = camera.global_transform
	await select(level)


func end():
	camera.global_transform = first_place
	await frames(1)
	await close()


func look(from, at):
	camera.look_at_from_position(from, at)
	await frames(2)


## Switches between perspective and orthographic.
func switch_projection():
	view.get_parent().get_parent().get_child(1).grab_focus()
	await key(KEY_KP_5)


func on_ground(x, z):
	return Vector3(x, terrain.get_height(Vector3(x, 0, z)), z)


## The whole pixel of the window that shows `place`, and the ground that is seen at that pixel.
func aim(place):
	var corner = view.get_parent().global_position
	var pixel = (corner + camera.unproject_position(place)).round()
	var from = camera.project_ray_origin(pixel - corner)
	var hit = terrain.intersect_ray(from, from + camera.project_ray_normal(pixel - corner) * 9000)
	return [pixel, hit.position]


func add(node, parent = level):
	parent.add_child(node)
	node.owner = level
	return node


func box(size, at):
	var mesh = MeshInstance3D.new()
	mesh.mesh = BoxMesh.new()
	mesh.mesh.size = size
	mesh.position = at
	return mesh


func undo():
	await key(KEY_Z, true)


func redo():
	await key(KEY_Z, true, true)
