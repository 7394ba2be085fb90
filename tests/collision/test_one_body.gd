extends "collision_case.gd"
## The ground acts as one ordinary StaticBody3D would.

const RUNS = ["godot_physics", "jolt"]


func test_every_contact_names_a_shape_and_its_owner():
	set_up(Fields.hills())
	terrain.set_hole(Vector3(20, 0, 22), 1.0)
	var runner = walker(Vector2.ONE)
	runner.wish = Vector3(15, 0, 9)
	var shapes = {}
	for tick in 400:
		await physics_frames(1)
		var contact = runner.move_and_collide(Vector3.DOWN * 30, true)
		check_eq(contact.get_collider_shape(), collision, "the owner")
		check_eq(contact.get_collider_rid(), collision.get_rid(), "the body")
		var owner_id = collision.shape_find_owner(contact.get_collider_shape_index())
		check_eq(collision.shape_owner_get_owner(owner_id), collision, "the owner found")
		shapes[contact.get_collider_shape_index()] = true
	check(shapes.size() > 2, "several tiles were crossed")


func test_exceptions_and_excludes_leave_the_ground_out():
	set_up(Fields.flat())
	var ghost = drop(Vector2(3, 3))
	ghost.add_collision_exception_with(collision)
	var spirit = walker(Vector2(300, 3))
	spirit.add_collision_exception_with(collision)
	var ball = drop(Vector2(6, 3))
	await physics_frames(90)
	check(ghost.position.y < -5.0 and spirit.position.y < -5.0, "they fell")
	check_near(ball.position.y, 0.5, 0.03, "the other rests")
	var query = PhysicsRayQueryParameters3D.create(Vector3(9, 5, 9.5), Vector3(9, -5, 9.5))
	check(not get_world_3d().direct_space_state.intersect_ray(query).is_empty(), "a hit")
	query.exclude = [collision.get_rid()]
	check(get_world_3d().direct_space_state.intersect_ray(query).is_empty(), "excluded")


func test_tiles_that_come_and_go_disturb_nothing_at_rest():
	set_up(Fields.flat())
	collision.fixed_area = Rect2(-200, -200, 400, 400)
	var tower = range(5).map(func(i): return drop(Vector2(7, 7), 0.5 + i, BoxShape3D.new()))
	var restless = drop(Vector2(-7, 7), 0.5)
	restless.can_sleep = false
	restless.contact_monitor = true
	restless.max_contacts_reported = 4
	await until(collision.is_settled, "the area")
	var area = place(Area3D.new(), BoxShape3D.new(), Vector3(7, 0, -7))
	await physics_frames(10)
	# On any height map, GodotPhysics may rock such a tower for many seconds.
	for box in tower:
		box.sleeping = true
	await physics_frames(1)
	var places = tower.map(func(box): return box.position)
	for lane in 12:
		walker(Vector2(200, lane * 90)).wish.x = 30.0
	await physics_frames(240)
	check(tower.all(func(box): return box.sleeping), "the tower sleeps")
	check(area.overlaps_body(collision), "the area has the ground")
	var events = []
	for node in [restless, area]:
		node.body_exited.connect(func(_body): events.append(node))
	tower[0].sleeping_state_changed.connect(func(): events.append("woke"))
	await physics_frames(120)
	check_eq(events, [], "events")
	check_eq(tower.map(func(box): return box.position), places, "the boxes' places")


func test_shapes_and_joints_of_the_users_own_hold_far_from_the_node():
	set_up(Fields.flat())
	var ball = drop(Vector2(3, 3))
	collision.position.x = -5120.0
	await physics_frames(5)
	var hanging = drop(Vector2(9, 3), 4.0)
	var joint = PinJoint3D.new()
	joint.position = hanging.position + Vector3.UP
	joint.exclude_nodes_from_collision = false
	add_child(joint)
	joint.node_a = hanging.get_path()
	joint.node_b = collision.get_path()
	await physics_frames(30)
	check_near(hanging.position, Vector3(9, 4, 3), 0.05, "the joint holds")
	joint.free()
	var own = with_shape(collision, BoxShape3D.new()).get_child(0)
	own.global_position = Vector3(-3, 2, 3)
	drop(Vector2(400, 3))
	await physics_frames(3)
	check_near(cast_down(-3, 3).position.y, 2.5, 0.01, "the shape")
	own.free()
	drop(Vector2(800, 3))
	await physics_frames(3)
	for x in [-3.3, 397.3, 797.3]:
		check_near(cast_down(x, 3.3).position.y, 0.0, 0.01, "the ground without it")
	check_near(ball.position.y, 0.5, 0.03, "the ball")


func test_a_disabled_node_is_not_solid():
	set_up(Fields.flat())
	collision.targets = [self]
	collision.process_mode = PROCESS_MODE_DISABLED
	collision.radius = 200.0
	await until(collision.is_settled, "tiles")
	check(cast_down(3.3, 3.3).is_empty(), "disabled")
	collision.process_mode = PROCESS_MODE_INHERIT
	await physics_frames(2)
	check(not cast_down(150.3, 3.3).is_empty(), "enabled")


func test_the_ground_and_three_forests_leave_jolts_bodies_to_the_game():
	set_up(null)
	for index in 3:
		var scatter = TerrainScatter.new()
		scatter.seed = index
		scatter.collision_enabled = true
		scatter.collision_layer = 2
		scatter.add_child(MeshInstance3D.new())
		scatter.get_child(0).mesh = BoxMesh.new()
		terrain.add_child(scatter)
	var runners = range(40).map(func(i): return walker(Vector2(i * 70, 0)))
	var props = []
	for i in 10_000 if plan.run == "jolt" else 0:
		props.append(PhysicsServer3D.body_create())
		PhysicsServer3D.body_set_mode(props[-1], PhysicsServer3D.BODY_MODE_STATIC)
		PhysicsServer3D.body_set_space(props[-1], get_world_3d().space)
	for runner in runners:
		runner.wish.z = 6.0
	await physics_frames(60)
	for runner in runners:
		check(clearance(runner) > 0.9 and runner.position.z > 4.0, "walking on the ground")
		var near = Rect2(runner.position.x - 5, runner.position.z - 5, 10, 10)
		for copy in terrain.get_child(0).get_transforms(near).slice(0, 3):
			var query = PhysicsPointQueryParameters3D.new()
			query.position = copy.origin
			query.collision_mask = 2
			check(get_world_3d().direct_space_state.intersect_point(query).size() > 0, "a copy")
	props.map(PhysicsServer3D.free_rid)


func test_late_arrivals_among_3000_spread_out_bodies_have_ground():
	set_up(Fields.flat())
	var shape = BoxShape3D.new()
	var bodies = []
	for wave in [3000, 200]:
		for i in wave:
			var index = bodies.size()
			bodies.append(drop(Vector2(index % 57 - 28, index / 57 - 28) * 97.0, 0.55, shape))
		await physics_frames(20)
	var resting = bodies.filter(func(body): return absf(body.position.y - 0.49) < 0.03)
	check_eq(resting.size(), 3200, "bodies at rest")
	# From the last, which is the quickest for Godot.
	bodies.reverse()
	bodies.map(func(body): body.free())
	await until(func(): return collision.get_tile_count() == 0, "the tiles go")
	var shapes = PhysicsServer3D.body_get_shape_count.bind(collision.get_rid())
	await until(func(): return shapes.call() < 64, "their shapes go")
