extends "collision_case.gd"

const RUNS = ["godot_physics", "jolt"]


func test_200_bodies_over_8_km_and_one_at_300_metres_a_second_stay_above_ground():
	set_up(Fields.hills())
	var random = RandomNumberGenerator.new()
	random.seed = 3
	for cell_size in [0.25, 1.0, 4.0]:
		terrain.height_field.cell_size = cell_size
		var bodies = []
		for i in 200:
			bodies.append(drop(Vector2(random.randf() - 0.5, random.randf() - 0.5) * 8000.0))
		var big = SphereShape3D.new()
		big.radius = 1.0
		var fast = drop(Vector2(17, 5), 3.0, big)
		fast.continuous_cd = true
		fast.linear_velocity = Vector3(290, -40, 66)
		bodies.append(fast)
		await physics_frames(90)
		var sunk = bodies.filter(func(body): return clearance(body) < 0.0)
		check_eq(sunk.size(), 0, "bodies under %s m cells; fast: %s" % [cell_size, fast in sunk])
		check(fast.position.length() > 100.0, "the fast one travelled")
		for body in bodies:
			body.free()


func test_a_box_comes_to_rest_while_tiles_come_and_go():
	set_up(Fields.flat(12.0))
	var box = drop(Vector2(30, 15), 1.0, BoxShape3D.new())
	var runner = Node3D.new()
	add_child(runner)
	collision.targets = [runner]
	for tick in 180:
		runner.position.x += 2.0
		await physics_frames(1)
	check(box.sleeping, "asleep")
	check_near(box.position, Vector3(30, 12.5, 15), 0.05)


func test_long_slanting_rays_hit():
	set_up(Fields.hills())
	collision.fixed_area = Rect2(-250, -250, 500, 500)
	await until(collision.is_settled, "the area")
	await physics_frames(1)
	var random = RandomNumberGenerator.new()
	random.seed = 5
	var point = func(): return Vector3(random.randf() - 0.5, 0, random.randf() - 0.5) * 480.0
	var misses = 0
	var worst = 0.0
	for i in 2000:
		var from = point.call()
		var to = point.call()
		from.y = terrain.get_height(from) + 40.0
		to.y = terrain.get_height(to) - 5.0
		var hit = cast(from, to)
		if hit.is_empty():
			misses += 1
		else:
			worst = maxf(worst, absf(hit.position.y - terrain.get_height(hit.position)))
	check_eq(misses, 0, "misses")
	check(worst < 0.03, "%f m off the surface" % worst)
	check(cast_down(400.5, 0.5).is_empty(), "nothing outside the area")


func test_a_saddle_is_split_as_the_field_splits_it():
	set_up(Fields.of([Fields.map_layer([[0, 10], [10, 0]])]))
	collision.targets = [self]
	await physics_frames(2)
	check_near(cast_down(0.3, 0.4).position.y, 7.0, 0.02)
	check_near(cast_down(0.8, 0.6).position.y, 6.0, 0.02)


func test_spawned_and_teleported_bodies_have_ground_before_their_first_step():
	set_up(Fields.flat())
	await physics_frames(2)
	var body = drop(Vector2(5000, -3000), 0.48)
	var teleports = [
		func(): pass,
		func(): body.position = Vector3(-700, 0.48, 900),
		func():
			var place = Transform3D(Basis(), Vector3(300, 0.48, 2000))
			PhysicsServer3D.body_set_state(
				body.get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM, place
			),
	]
	for teleport in teleports:
		teleport.call()
		# It starts in contact, and would be through the ground after one step without it.
		body.linear_velocity = Vector3(0, -70, 0)
		await physics_frames(4)
		check(body.position.y > 0.3, "at %s" % body.position)


func test_a_character_walks_on_mount_washington():
	var path = shared_file("N44W072.hgt")
	if path == "":
		return
	var layer = HeightMapLayer.new()
	layer.height_map = HeightMap.load_from_file(path)
	set_up(Fields.of([layer]))
	var summit = Vector2(836, 875) * layer.height_map.pixel_size
	# The pixel is put on a grid vertex, 98 km from the field's origin.
	layer.position = summit.round() - summit
	terrain.position = -Vector3(summit.x, 0, summit.y).round()
	check_near(terrain.get_height(Vector3.ZERO), 1908.0, 0.02, "query")
	var runner = with_shape(CharacterBody3D.new(), CapsuleShape3D.new())
	runner.collision_layer = 2
	runner.position = Vector3(-10, terrain.get_height(Vector3(-10, 0, 0)) + 1.05, 0)
	add_child(runner)
	for tick in 600:
		await physics_frames(1)
		runner.velocity = Vector3(5, runner.velocity.y - 9.8 / 60.0, 0)
		runner.move_and_slide()
		if tick == 120:
			var hit = cast_down(0, 0)
			check_near(hit.position.y, 1908.0, 0.02, "physics ray")
			check_eq(hit.collider, collision, "the collider")
	check(runner.is_on_floor() and runner.position.x > 38.0, "walked to %s" % runner.position)
	check_near(clearance(runner), 1.0, 0.1, "standing")


func test_tiles_are_dropped_when_nothing_needs_them():
	set_up(Fields.hills())
	var body = drop(Vector2(900, 900))
	await until(collision.is_settled, "tiles")
	check(collision.get_tile_count() > 0, "tiles under the body")
	body.free()
	await physics_frames(30)
	check_eq(collision.get_tile_count(), 0, "without it")
	drop(Vector2.ZERO)
	collision.track_bodies = false
	await physics_frames(30)
	check_eq(collision.get_tile_count(), 0, "not tracking")


func test_works_alone_and_follows_its_node():
	collision = HeightCollision.new()
	collision.height_field = Fields.flat(4.0)
	collision.fixed_area = Rect2(0, 0, 20, 20)
	add_child(collision)
	await until(collision.is_settled, "the area")
	check_near(cast_down(5.5, 5.5).position.y, 4.0, 0.01)
	collision.position = Vector3(1000, 1, 0)
	await physics_frames(2)
	check_near(cast_down(1005.5, 5.5).position.y, 5.0, 0.01, "moved")
	collision.collision_layer = 2
	await physics_frames(2)
	check(cast_down(1005.5, 5.5).is_empty(), "on another layer")
	collision.collision_layer = 1
	remove_child(collision)
	await physics_frames(2)
	check(cast_down(1005.5, 5.5).is_empty(), "removed")
	add_child(collision)
	await until(collision.is_settled, "the area again")
	check_near(cast_down(1005.5, 5.5).position.y, 5.0, 0.01, "added again")


func test_a_sleeping_body_follows_sinking_ground():
	set_up(Fields.flat(5.0))
	var box = drop(Vector2(3, 3), 0.6, BoxShape3D.new())
	await until(func(): return box.sleeping, "sleep")
	terrain.height_field.layers[0].height_offset = -2.0
	await physics_frames(90)
	check_near(box.position.y, 3.5, 0.05)


func test_ground_reaches_under_a_large_body():
	set_up(Fields.flat())
	var deck = BoxShape3D.new()
	deck.size = Vector3(200, 1, 4)
	drop(Vector2.ZERO, 50.0, deck)
	await physics_frames(1)
	check(not cast(Vector3(99, 5, 0.5), Vector3(99, -5, 0.5)).is_empty())


func test_without_any_ground_it_warns():
	expect_warning("terrain and height_field are empty")
	add_child(HeightCollision.new())
	await physics_frames(3)
