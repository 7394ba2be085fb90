extends "collision_case.gd"
## Ground is there for whatever looks for it, whenever it does.

const RUNS = ["godot_physics", "jolt"]


func _exit_tree():
	get_tree().paused = false


func above(x, z, height):
	return Vector3(x, terrain.get_height(Vector3(x, 0, z)) + height, z)


func add(node, at):
	node.position = at
	add_child(node)
	return node


func test_casts_and_spring_arms_find_ground_far_from_any_body():
	set_up(Fields.hills())
	var ray = add(RayCast3D.new(), above(40.3, 5.3, 0.5))
	var sweep = ShapeCast3D.new()
	sweep.shape = SphereShape3D.new()
	sweep.target_position = Vector3(200, -400, 0)
	add(sweep, above(900, 5, 100))
	var arm = add(SpringArm3D.new(), above(-700.3, 5.3, 3))
	arm.spring_length = 8.0
	arm.rotation_degrees.x = 90.0
	await physics_frames(2)
	check_near(ray.get_collision_point(), above(40.3, 5.3, 0), 0.02, "the ray")
	if check(sweep.is_colliding(), "the shape"):
		var point = sweep.get_collision_point(0)
		check_near(point, above(point.x, point.z, 0), 0.1, "its contact")
	check_near(arm.get_hit_length(), 3.0, 0.05, "the arm")


func test_a_long_ray_that_turns_hits_in_every_tick_with_few_tiles():
	set_up(Fields.hills())
	var ray = add(RayCast3D.new(), above(0, 0, 200))
	ray.target_position = Vector3(0, -900, -3000)
	for tick in 60:
		await physics_frames(1)
		ray.rotation.y += 0.3
		await frames(1)
		var hit = terrain.intersect_ray(ray.position, ray.to_global(ray.target_position))
		check_near(ray.get_collision_point(), hit.position, 0.5, "tick %d" % tick)
	check(collision.get_tile_count() < 200, "%d tiles" % collision.get_tile_count())


func test_casts_that_cannot_hit_the_ground_make_no_tiles():
	set_up(Fields.flat())
	add(RayCast3D.new(), Vector3(0, 1, 0)).collision_mask = 2
	add(RayCast3D.new(), Vector3(0, 2, 0)).target_position = Vector3(5000, 0, 0)
	add(RayCast3D.new(), Vector3(0, 2, 0)).target_position = Vector3(NAN, 1e30, 0)
	get_child(-1).enabled = false
	place(Area3D.new(), box_shape(Vector3.ONE * 500), Vector3.ZERO)
	await physics_frames(30)
	check_eq(collision.get_tile_count(), 0, "tiles")


func test_a_flying_area_meets_the_ground():
	set_up(Fields.flat())
	var bullet = place(Area3D.new(), SphereShape3D.new(), Vector3(0, 40, 0))
	var hits = []
	bullet.body_entered.connect(hits.append)
	for tick in 90:
		await physics_frames(1)
		bullet.position += Vector3(7, -0.5, 3)
	check_eq(hits.slice(0, 1), [collision], "hits")


func test_a_character_or_a_ray_has_ground_as_soon_as_it_is_added():
	set_up(Fields.flat())
	await physics_frames(2)
	var runner = place(CharacterBody3D.new(), CapsuleShape3D.new(), Vector3(5000, 5, 0))
	runner.move_and_collide(Vector3.DOWN * 10)
	check_near(runner.position.y, 1.0, 0.05, "the character")
	var ray = add(RayCast3D.new(), Vector3(-900.3, 0.5, 0.3))
	ray.force_raycast_update()
	check(ray.is_colliding(), "the ray")


func test_a_forced_update_gives_ground_right_after_a_teleport():
	set_up(Fields.flat())
	var runner = walker(Vector2.ZERO)
	await physics_frames(2)
	runner.position = Vector3(5000, 5, 0)
	collision.force_update()
	runner.move_and_collide(Vector3.DOWN * 10)
	check_near(runner.position.y, 1.0, 0.05)


func test_asking_from_a_contact_signal_logs_nothing():
	set_up(Fields.flat())
	var ball = drop(Vector2.ZERO)
	ball.contact_monitor = true
	ball.max_contacts_reported = 1
	var explode = func(_body):
		terrain.raise(Vector3.ZERO, 9.0, -2.0)
		terrain.set_hole(Vector3(9, 0, 9), 2.0)
		collision.force_update()
	ball.body_entered.connect(explode, CONNECT_ONE_SHOT)
	await physics_frames(120)
	check_near(ball.position.y, -1.5, 0.1, "in the crater")


func test_a_character_that_runs_in_a_paused_tree_has_ground():
	set_up(Fields.flat())
	var runner = walker(Vector2.ZERO)
	runner.process_mode = PROCESS_MODE_ALWAYS
	await physics_frames(10)
	get_tree().paused = true
	runner.wish.x = 20.0
	await physics_frames(300)
	check_near(runner.position, Vector3(100, 1, 0), 1.0)


func test_ground_follows_a_change_of_shapes_before_the_next_step():
	var changes = {
		resized = func(body): body.get_child(0).shape.size.x = 200.0,
		replaced = func(body): body.get_child(0).shape = box_shape(Vector3(200, 1, 1)),
		moved = func(body): body.get_child(0).position.x = 99.0,
		added = func(body): with_shape(body, box_shape(Vector3(200, 1, 1))),
	}
	for kind in [RigidBody3D, CharacterBody3D]:
		for change in changes:
			set_up(Fields.flat())
			var body = place(kind.new(), BoxShape3D.new(), Vector3(0, 50, 0))
			await physics_frames(3)
			changes[change].call(body)
			await physics_frames(1)
			check(not cast(Vector3(99, 5, 0.5), Vector3(99, -5, 0.5)).is_empty(), change)
			clear()
