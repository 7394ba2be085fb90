extends "res://tests/support/test_case.gd"
## A terrain with collision, and bodies to put on it.

const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain
var collision


class Walker:
	extends CharacterBody3D

	var wish = Vector3.ZERO

	func _physics_process(delta):
		velocity = Vector3(wish.x, 0.0 if is_on_floor() else velocity.y - 9.8 * delta, wish.z)
		move_and_slide()


func set_up(field):
	terrain = Stage.terrain(self, field)
	collision = HeightCollision.new()
	add_child(collision)


func with_shape(body, shape):
	var holder = CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	return body


func drop(xz, above = 1.0, shape = SphereShape3D.new()):
	var body = with_shape(RigidBody3D.new(), shape)
	var at = Vector3(xz.x, 0, xz.y)
	body.position = at + Vector3.UP * (terrain.get_height(at) + above)
	add_child(body)
	return body


func clearance(body):
	return body.global_position.y - terrain.get_height(body.global_position)


func cast(from, to):
	return get_world_3d().direct_space_state.intersect_ray(
		PhysicsRayQueryParameters3D.create(from, to, 1)
	)


func cast_down(x, z):
	return cast(Vector3(x, 3000, z), Vector3(x, -1000, z))


func place(body, shape, at):
	with_shape(body, shape).position = at
	add_child(body)
	return body


func box_shape(size):
	var shape = BoxShape3D.new()
	shape.size = size
	return shape


func walker(xz):
	var at = Vector3(xz.x, 0, xz.y)
	return place(Walker.new(), CapsuleShape3D.new(), at + Vector3.UP * (terrain.get_height(at) + 1.1))


func car(at):
	var body = with_shape(VehicleBody3D.new(), box_shape(Vector3(1.8, 0.5, 4)))
	body.mass = 1000.0
	for corner in [Vector2(-1, -1), Vector2(-1, 1), Vector2(1, -1), Vector2(1, 1)]:
		var wheel = VehicleWheel3D.new()
		wheel.position = Vector3(corner.x * 0.9, -0.2, corner.y * 1.4)
		wheel.suspension_stiffness = 50.0
		wheel.suspension_max_force = 20000.0
		body.add_child(wheel)
	body.position = at
	add_child(body)
	return body


func cloth(at):
	var body = SoftBody3D.new()
	body.mesh = PlaneMesh.new()
	body.mesh.subdivide_width = 3
	body.mesh.subdivide_depth = 3
	body.position = at
	add_child(body)
	return body


func clear():
	for child in get_children():
		child.free()
