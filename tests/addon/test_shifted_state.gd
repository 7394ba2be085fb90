extends "res://tests/collision/collision_case.gd"
## What an origin shift does to the positions that the engine keeps beside those of nodes.

const RUNS = ["godot_physics", "jolt"]
const OFFSET = Vector3(-1024, 0, 1024)

var shifter = OriginShifter.new()


func _ready():
	set_up(Fields.flat())
	add_child(shifter)


func _exit_tree():
	get_tree().physics_interpolation = false
	Engine.physics_ticks_per_second = 60


func shift():
	check_eq(shifter.recenter(-OFFSET), OFFSET, "the offset")


## A rod that starts level and swings down from its end.
func pendulum(joint, z, is_child):
	var rod = place(RigidBody3D.new(), box_shape(Vector3(2, 0.2, 0.2)), Vector3(1, 5, z))
	(rod if is_child else self).add_child(joint)
	joint.global_position = Vector3(0, 5, z)
	joint.set("node_b" if is_child else "node_a", rod.get_path())
	return rod


func test_joints_to_the_world_keep_their_place_and_their_limits():
	var rods = []
	for kind in [PinJoint3D, HingeJoint3D, ConeTwistJoint3D, Generic6DOFJoint3D]:
		for is_child in [false, true]:
			rods.append(pendulum(kind.new(), rods.size() * 3.0, is_child))
	var hinge = HingeJoint3D.new()
	hinge.set_flag(HingeJoint3D.FLAG_USE_LIMIT, true)
	hinge.set_param(HingeJoint3D.PARAM_LIMIT_LOWER, -0.5)
	hinge.set_param(HingeJoint3D.PARAM_LIMIT_UPPER, 0.5)
	var flap = pendulum(hinge, -3.0, false)
	await physics_frames(90)
	var tilt = flap.rotation.z
	var speed = rods[0].linear_velocity
	shift()
	await physics_frames(1)
	check_near(rods[0].linear_velocity, speed, 0.5, "the swing goes on")
	await physics_frames(90)
	for i in rods.size():
		var end = rods[i].to_global(Vector3.LEFT)
		check_near(end, Vector3(0, 5, i * 3.0) + OFFSET, 0.1, "the end of rod %d" % i)
	check_near(absf(tilt), 0.5, 0.1, "the flap was at its limit")
	check_near(flap.rotation.z, tilt, 0.05, "and still is")


func test_soft_bodies_keep_their_shape_speed_and_pins():
	var falling = cloth(Vector3(3, 60, 3))
	var flag = cloth(Vector3(9, 5, 3))
	var mark = Node3D.new()
	flag.add_child(mark)
	await physics_frames(1)
	flag.set_point_pinned(0, true)
	await physics_frames(40)
	var before = falling.get_point_transform(7)
	await physics_frames(1)
	var at = falling.get_point_transform(7)
	var pin = flag.get_point_transform(0)
	var marked = mark.global_position
	shift()
	await physics_frames(1)
	check_near(falling.get_point_transform(7), at + OFFSET + (at - before), 0.02, "falling on")
	await physics_frames(30)
	check_near(flag.get_point_transform(0), pin + OFFSET, 0.01, "the pin")
	check(flag.get_point_transform(24).distance_to(pin + OFFSET) < 4.0, "the far corner")
	check_near(mark.global_position, marked + OFFSET, 0.01, "a child")


func test_navigation_targets_move_once_and_idle_agents_stay_idle():
	var agents = range(3).map(func(_i): return NavigationAgent3D.new())
	agents.map(add_child)
	agents[0].target_position = Vector3(5, 0, 5)
	agents[1].target_position = Vector3(5, 0, 5)
	shifter.shifted.connect(func(offset): agents[1].target_position += offset)
	shift()
	check_eq(agents[0].target_position, Vector3(5, 0, 5) + OFFSET, "left to the shifter")
	check_eq(agents[1].target_position, Vector3(5, 0, 5) + OFFSET, "moved by a handler")
	check_eq(agents[2].target_position, Vector3.ZERO, "idle")


func test_an_ik_target_moves():
	var ik = SkeletonIK3D.new()
	add_child(ik)
	shift()
	check_eq(ik.target.origin, OFFSET)


func test_interpolated_wheels_stay_on_their_car():
	get_tree().physics_interpolation = true
	Engine.physics_ticks_per_second = 20
	var body = car(Vector3(0, 1, 0))
	await physics_frames(20)
	shift()
	for frame in 12:
		await frames(1)
		check(body.get_child(1).position.length() < 3.0, "frame %d" % frame)
	check(body.is_processing_internal(), "the wheels turn again")


func test_it_follows_a_camera_in_another_viewport_of_its_world():
	var view = SubViewport.new()
	view.add_child(Camera3D.new())
	add_child(view)
	view.get_child(0).position = -OFFSET * 1.2
	await physics_frames(2)
	check_eq(terrain.position, OFFSET, "the terrain")
