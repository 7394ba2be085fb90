extends "res://tests/support/test_case.gd"

const RUNS = ["jolt", "godot_physics"]
const Fields = preload("res://tests/support/fields.gd")
const Waters = preload("waters.gd")


func add_box(at, mass = 1.0, size = Vector3(0.8, 0.4, 0.8)):
	var box = RigidBody3D.new()
	var shape = CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = size
	box.add_child(shape)
	box.mass = mass
	box.position = at
	add_child(box)
	return box


func test_a_floating_box_drifts_downstream():
	var water = Waters.add(self)
	water.buoyancy = true
	water.get_parent().add_child(HeightCollision.new())
	var start = Waters.river(water)
	var box = add_box(start + Vector3.UP)
	await physics_frames(900)
	check_near(box.position.y, water.get_surface_height(box.position), 0.15, "it floats")
	var way = range(60).map(func(metres): return Waters.drift(water, start, metres))
	var gaps = way.map(func(at): return at.distance_to(box.position))
	check(gaps.min() < 3.0 and gaps.find(gaps.min()) > 7, "it is at %s" % (box.position - start))


func test_mass_says_how_deep_and_a_plank_rights_itself():
	var water = Waters.add(self, Fields.flat(-200.0))
	water.get_parent().height_field.sea_level = 0.0
	water.buoyancy = true
	var boxes = [800.0, 3000.0].map(func(it): return add_box(Vector3(it / 100, 0, 0), it))
	boxes[0].mass = 800.0 * 0.8 * 0.4 * 0.8
	var plank = add_box(Vector3(-9, 1, 0), 1.0, Vector3(1, 0.1, 3))
	plank.rotation_degrees.z = 70.0
	await physics_frames(500)
	check_near(boxes[0].position.y, -0.12, 0.02, "four fifths under")
	check(boxes[1].position.y < -20.0, "a heavy one sinks")
	check(absf(plank.basis.y.y) > 0.99 and plank.linear_velocity.length() < 0.02, "it lies flat")
	water.buoyancy = false
	plank.sleeping = false
	await physics_frames(60)
	check(plank.position.y < -3.0, "it is an option")
