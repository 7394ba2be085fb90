extends "res://tests/support/test_case.gd"

const RUNS = ["godot_physics", "jolt"]

var shifter
var terrain
var offsets = []


class Walker:
	extends CharacterBody3D

	var speed = 0.0
	var ticks_in_the_air = 0

	func _physics_process(_delta):
		velocity = Vector3(speed, -1.0, 0.0)
		move_and_slide()
		ticks_in_the_air += 0 if is_on_floor() else 1


func _ready():
	terrain = ClipmapTerrain.new()
	terrain.height_field = HeightField.new()
	terrain.add_child(HeightCollision.new())
	add_child(terrain)
	shifter = OriginShifter.new()
	shifter.shifted.connect(offsets.append)
	add_child(shifter)


func _exit_tree():
	get_tree().physics_interpolation = false
	Engine.physics_ticks_per_second = 60


func add_box(body, place, size = Vector3.ONE):
	var shape = CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = size
	body.add_child(shape)
	body.position = place
	add_child(body)
	return body


func test_every_node_moves_once_and_exactly():
	terrain.height_field = null
	var camera = Camera3D.new()
	var folder = Node.new()
	var loose = Node3D.new()
	var top = Node3D.new()
	var child = Node3D.new()
	var preview = SubViewport.new()
	var in_other_world = Node3D.new()
	preview.own_world_3d = true
	top.top_level = true
	for pair in [[self, camera], [camera, top], [camera, child], [self, folder], [folder, loose]]:
		pair[0].add_child(pair[1])
	add_child(preview)
	preview.add_child(in_other_world)
	shifter.distance = 1000
	check_eq(shifter.distance, 1024, "rounded to a power of two")

	camera.position = Vector3(1000.25, 7, -1000)
	await physics_frames(2)
	check_eq(offsets, [], "no shift within the distance")
	camera.position = Vector3(3000.25, 7, -1100)
	var height = terrain.get_height(camera.position)
	await physics_frames(2)
	var offset = Vector3(-3072, 0, 1024)
	check_eq(offsets, [offset], "one signal")
	check_eq(shifter.origin, Vector3i(-offset), "origin")
	check_eq(child.global_position, Vector3(-71.75, 7, -76), "a child of the camera")
	for node in [terrain, loose, top]:
		check_eq(node.global_position, offset, str(node))
	check_eq(in_other_world.position, Vector3.ZERO, "another world stays")
	check_eq(terrain.get_height(camera.position), height, "the ground under the camera")

	for i in 1000:
		shifter.recenter(Vector3(1030.3, 0, 0))
	check_eq(terrain.position.x, -3072.0 - 1024000.0, "after 1,000 km")


func test_bodies_carry_on_through_shifts():
	shifter.distance = 16
	var walker = add_box(Walker.new(), Vector3(0, 0.51, 0))
	var resting = add_box(RigidBody3D.new(), Vector3(0, 0.5, 5))
	var platform = add_box(AnimatableBody3D.new(), Vector3(0, 3, -8), Vector3(4, 1, 4))
	var rider = add_box(Walker.new(), Vector3(0, 4.01, -8))
	var cargo = add_box(RigidBody3D.new(), Vector3(1.3, 4, -8))
	shifter.target = walker
	await physics_frames(60)
	var still = [resting, platform, rider, cargo]
	var places = still.map(func(body): return body.position)
	walker.ticks_in_the_air = 0
	rider.ticks_in_the_air = 0
	walker.speed = 30.0
	await physics_frames(120)
	check_eq(offsets.size(), 3, "shifts")
	check_near(walker.position.x + shifter.origin.x, 60.0, 0.6, "the way walked")
	shifter.target = null
	# Much farther than the tiles around a body reach.
	shifter.recenter(Vector3(512, 0, 0))
	await physics_frames(10)
	check_eq([walker.ticks_in_the_air, rider.ticks_in_the_air], [0, 0], "ticks in the air")
	for i in still.size():
		var place = still[i].position + Vector3(shifter.origin)
		check_near(place, places[i], 0.02, still[i].get_class())


func test_interpolated_movement_stays_even():
	get_tree().physics_interpolation = true
	Engine.physics_ticks_per_second = 20
	shifter.distance = 16
	var walker = add_box(Walker.new(), Vector3(0, 0.51, 0))
	var flier = add_box(RigidBody3D.new(), Vector3(0, 9, 0))
	walker.speed = 30.0
	flier.gravity_scale = 0.0
	flier.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	flier.linear_velocity.x = 30.0
	shifter.target = walker
	var shown = []
	for i in 150:
		await frames(1)
		var places = [walker, flier].map(func(b): return b.get_global_transform_interpolated())
		shown.append(
			Vector2(places[0].origin.x, places[1].origin.x) - Vector2.ONE * terrain.position.x
		)
	check(offsets.size() >= 3, "shifts")
	for i in range(20, shown.size()):
		check_near(shown[i] - shown[i - 1], Vector2(0.5, 0.5), 0.02, "step in frame %d" % i)
