extends "collision_case.gd"

const RUNS = ["godot_physics", "jolt"]
const Shapers = preload("res://tests/support/shapers.gd")


## A ball, a character, a parked car and a tower of boxes, all at rest.
func crowd():
	var bodies = [drop(Vector2(3.3, 3.3), 0.5), walker(Vector2(3.3, -3)), car(Vector3(-4, 1, 0))]
	for level in 3:
		bodies.append(drop(Vector2(0.3, 0.3), 0.5 + level, BoxShape3D.new()))
	await physics_frames(150)
	return bodies


## Checks that `change` takes each body up by `rise` and no higher, at no speed.
func check_ride(bodies, change, rise, what):
	var places = bodies.map(func(body): return body.position + Vector3.UP * rise)
	await change.call()
	var highest = 0.0
	var fastest = 0.0
	for tick in 45:
		await physics_frames(1)
		for i in bodies.size():
			highest = maxf(highest, bodies[i].position.y - places[i].y)
			if bodies[i] is RigidBody3D:
				fastest = maxf(fastest, bodies[i].linear_velocity.length())
	check(highest < 0.05 and fastest < 0.5, "%s: %f m over, at %f m/s" % [what, highest, fastest])
	for i in bodies.size():
		check_near(bodies[i].position, places[i], 0.08, "%s, body %d" % [what, i])


func test_bodies_ride_up_whatever_raises_the_ground():
	set_up(Fields.flat())
	var edits = terrain.get_sculpt_layer()
	var bodies = await crowd()
	await check_ride(bodies, terrain.flatten.bind(Vector3(0, 0.6, 0), 60.0), 0.6, "a brush")
	var brushed = edits.snapshot()
	edits.save_to_file(scratch_path("risen.edits"))
	for redo in [edits.restore.bind(brushed), edits.load_from_file.bind(scratch_path("risen.edits"))]:
		edits.clear()
		await physics_frames(150)
		await check_ride(bodies, redo, 0.6, str(redo))
	var layer = terrain.height_field.layers[0]
	await check_ride(bodies, layer.set.bind("height_offset", 1.0), 1.0, "a layer")
	var stamp = func(): Shapers.stamp(terrain, [[1.0]], Vector3.ZERO).height_scale = 2.0
	await check_ride(bodies, stamp, 2.0, "a stamp")
	var road = func():
		Shapers.path(terrain, [Vector3(-50, 30, 0), Vector3(50, 30, 0)]).width = 30.0
	await check_ride(bodies, road, 26.4, "a path")
	await check_ride(bodies, terrain.translate.bind(Vector3.UP * 2), 2.0, "the terrain moved")
	var regrid = func():
		terrain.height_field.cell_size = 0.5
		terrain.get_child(-1).position.y += 3.0
	await check_ride(bodies, regrid, 3.0, "another grid")


func test_bodies_ride_up_without_tracking_and_when_much_ground_changes():
	set_up(Fields.flat())
	collision.fixed_area = Rect2(-200, -200, 400, 400)
	collision.track_bodies = false
	await until(collision.is_settled, "the area")
	var bodies = await crowd()
	var layer = terrain.height_field.layers[0]
	await check_ride(bodies, layer.set.bind("height_offset", 5.0), 5.0, "a layer")


func test_a_brush_held_under_bodies_does_not_throw_them():
	set_up(Fields.flat())
	var bodies = await crowd()
	var stroke = func():
		for step in 40:
			await frames(1)
			terrain.flatten(Vector3(0, (step + 1) * 0.1, 0), 60.0)
			collision.force_update()
	await check_ride(bodies, stroke, 4.0, "a stroke")


func test_bodies_in_a_cave_in_the_air_or_passing_through_stay():
	set_up(Fields.flat())
	place(StaticBody3D.new(), box_shape(Vector3(20, 1, 20)), Vector3(0, -3, 0))
	place(StaticBody3D.new(), box_shape(Vector3(2, 1, 2)), Vector3(6, 4, 0))
	var ghost = place(CharacterBody3D.new(), CapsuleShape3D.new(), Vector3(-6, 1, 0))
	ghost.collision_mask = 0
	var bodies = [
		drop(Vector2(3, 3), -2.0, BoxShape3D.new()),
		place(Walker.new(), CapsuleShape3D.new(), Vector3(0, -1.49, 0)),
		drop(Vector2(6, 0), 5.0, BoxShape3D.new()),
		ghost,
	]
	await physics_frames(60)
	await check_ride(bodies, terrain.raise.bind(Vector3.ZERO, 40.0, 3.0), 0.0, "raised")


func test_a_body_just_above_the_ground_is_lifted_only_clear_of_it():
	set_up(Fields.flat())
	var drone = drop(Vector2(3, 3), 2.0)
	drone.gravity_scale = 0.0
	await physics_frames(2)
	await check_ride([drone], terrain.flatten.bind(Vector3(0, 5, 0), 40.0), 3.5, "raised")


func floor_at(at):
	return place(StaticBody3D.new(), box_shape(Vector3(6, 1, 6)), at + Vector3.DOWN * 0.5)


func test_bodies_placed_in_the_tick_of_a_rise_ride_unless_they_have_a_floor():
	set_up(Fields.flat())
	var sent = walker(Vector2(500, 0))
	var moved = walker(Vector2(-9, 0))
	floor_at(Vector3(9, 2, 0))
	await physics_frames(20)
	var spawned = walker(Vector2(0, 9))
	terrain.flatten(Vector3(0, 20, 0), 60.0)
	moved.reparent(terrain)
	sent.position = Vector3(8, 3.01, 0)
	var crate = place(RigidBody3D.new(), BoxShape3D.new(), Vector3(10, 2.5, 0))
	await physics_frames(20)
	check_near(spawned.position.y, 21.0, 0.03, "spawned on the old ground")
	check_near(moved.position.y, 21.0, 0.03, "given another parent")
	check_near(sent.position.y, 3.0, 0.03, "teleported into a tunnel")
	check_near(crate.position.y, 2.5, 0.03, "spawned in it")


func test_a_rise_does_not_undo_a_move_that_a_script_has_just_made():
	set_up(Fields.flat())
	var near = drop(Vector2.ZERO, 0.5, BoxShape3D.new())
	var far = drop(Vector2(0, 9), 0.5, BoxShape3D.new())
	await physics_frames(30)
	far.position.x = 20.0
	terrain.flatten(Vector3(0, 3, 0), 90.0)
	collision.force_update()
	await physics_frames(5)
	near.position.x = 1.0
	terrain.flatten(Vector3(0, 6, 0), 90.0)
	await physics_frames(5)
	check_near(far.position, Vector3(20, 6.5, 9), 0.05, "teleported")
	check_near(near.position, Vector3(1, 6.5, 0), 0.05, "nudged")


func test_a_scene_starts_with_bodies_in_a_tunnel_under_a_later_stamp():
	set_up(Fields.flat())
	var bodies = [walker(Vector2.ZERO), drop(Vector2(2, 0), 0.6, BoxShape3D.new())]
	Shapers.stamp(terrain, [[1.0]], Vector3.ZERO)
	floor_at(Vector3(0, 0.1, 0))
	await physics_frames(20)
	check_near(bodies[0].position.y, 1.1, 0.03, "the player")
	check_near(bodies[1].position.y, 0.6, 0.03, "the crate")


func test_bodies_ride_up_ground_that_rose_while_they_were_out_of_the_tree():
	set_up(Fields.flat())
	var runner = walker(Vector2.ZERO)
	await physics_frames(20)
	var nodes = get_children()
	nodes.map(remove_child)
	terrain.flatten(Vector3(0, 5, 0), 40.0)
	await physics_frames(2)
	nodes.map(add_child)
	await physics_frames(20)
	check_near(runner.position.y, 6.0, 0.03)


func test_a_shift_and_a_teleport_from_a_signal_end_in_a_cave():
	set_up(Fields.flat())
	terrain.flatten(Vector3(4096, 100, 0), 100.0)
	floor_at(Vector3(4096, 20, 0))
	add_child(OriginShifter.new())
	var shifter = get_child(-1)
	var runner = walker(Vector2.ZERO)
	await physics_frames(5)
	var portal = place(Area3D.new(), BoxShape3D.new(), runner.position)
	await portal.body_entered
	shifter.recenter(Vector3(4096, 0, 0))
	runner.position = Vector3(0, 21.01, 0)
	await physics_frames(20)
	check_near(runner.position.y, 21.0, 0.03)


func test_bodies_that_joints_hold_together_rise_as_one():
	set_up(Fields.flat())
	var parts = [drop(Vector2.ZERO, 1.2, box_shape(Vector3(1, 0.3, 3)))]
	for corner in [Vector2(-1.5, -1), Vector2(-1.5, 1), Vector2(1.5, -1), Vector2(1.5, 1)]:
		parts.append(drop(corner, 0.5))
		var joint = Generic6DOFJoint3D.new()
		joint.position = parts[-1].position
		joint.node_a = parts[0].get_path()
		joint.node_b = parts[-1].get_path()
		add_child(joint)
	await physics_frames(90)
	await check_ride(parts, terrain.flatten.bind(Vector3(0, 2, 0), 40.0), 2.0, "a cart")


func test_only_what_is_on_a_body_rises_with_it():
	set_up(Fields.flat())
	var truck = drop(Vector2.ZERO, 1.5, box_shape(Vector3(14, 3, 2)))
	truck.rotation_degrees.y = 45.0
	truck.lock_rotation = true
	var cargo = place(RigidBody3D.new(), BoxShape3D.new(), Vector3(4, 3.5, -4))
	floor_at(Vector3(6, 0.3, 6))
	var bystander = place(Walker.new(), CapsuleShape3D.new(), Vector3(4, 1.31, 4))
	await physics_frames(30)
	terrain.raise(Vector3.ZERO, 3.0, 3.0)
	await physics_frames(2)
	check_near(cargo.position.y, 6.5, 0.1, "the cargo")
	check_near(bystander.position.y, 1.3, 0.03, "the bystander")


func test_exceptions_with_the_ground_count_and_those_with_freed_bodies_do_not():
	set_up(Fields.flat())
	var shooter = walker(Vector2(9, 9))
	var grenade = drop(Vector2.ZERO, 0.5)
	var spirit = place(CharacterBody3D.new(), CapsuleShape3D.new(), Vector3(3, 1, 0))
	grenade.add_collision_exception_with(shooter)
	spirit.add_collision_exception_with(collision)
	shooter.free()
	await physics_frames(30)
	await check_ride([grenade], terrain.flatten.bind(Vector3(0, 2, 0), 40.0), 2.0, "the grenade")
	check_eq(spirit.position.y, 1.0, "the spirit")


func test_a_spike_under_the_middle_of_a_plank_lifts_it():
	set_up(Fields.flat())
	var plank = drop(Vector2(0, 0), 0.1, box_shape(Vector3(16, 0.2, 2)))
	await physics_frames(30)
	terrain.raise(Vector3.ZERO, 2.0, 3.0)
	await physics_frames(2)
	check_near(plank.position.y, 3.1, 0.1)


func test_a_soft_body_rides_up():
	set_up(Fields.flat())
	var sheet = cloth(Vector3(3, 0.2, 3))
	await physics_frames(2)
	terrain.flatten(Vector3(0, 2, 0), 40.0)
	await physics_frames(2)
	for point in 25:
		check_near(sheet.get_point_transform(point).y, 2.0, 0.05)


func test_an_origin_shift_lifts_nothing():
	set_up(Fields.hills())
	add_child(OriginShifter.new())
	var shifter = get_child(-1)
	var buried = place(CharacterBody3D.new(), CapsuleShape3D.new(), Vector3.ZERO)
	buried.position.y = terrain.get_height(Vector3.ZERO) - 3.0
	await physics_frames(2)
	for turn in 8:
		shifter.recenter(Vector3(1024, 0, 0))
		await physics_frames(1)
	check_near(clearance(buried), -3.0, 1e-3)
