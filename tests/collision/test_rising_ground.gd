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
	await check_ride([drone], terrain.flatten.bind(Vector3(0, 5, 0), 40.0), 3.6, "raised")


func test_a_body_put_under_new_ground_stays_and_one_put_before_it_rides():
	set_up(Fields.flat())
	await physics_frames(2)
	var before = place(CharacterBody3D.new(), CapsuleShape3D.new(), Vector3(3, 1, 0))
	terrain.flatten(Vector3(0, 20, 0), 40.0)
	var after = place(CharacterBody3D.new(), CapsuleShape3D.new(), Vector3(0, 5, 0))
	await physics_frames(2)
	check_near(before.position.y, 21.0, 0.01, "before")
	check_near(after.position.y, 5.0, 0.01, "after")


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
		check_near(sheet.get_point_transform(point).y, 2.1, 0.05)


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
