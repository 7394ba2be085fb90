extends "collision_case.gd"

# GodotPhysics trips fast bodies on the edges within one shape too.
const RUNS = ["jolt"]


## The highest hop of balls and frictionless boxes that cross 130 cells at 20 m/s.
func highest_hop(start):
	var bodies = []
	for lane in 16:
		var xz = start + Vector2(3.0, 3.0 + lane * 2.37)
		var body = drop(xz, 0.6, BoxShape3D.new() if lane % 2 else SphereShape3D.new())
		body.physics_material_override = PhysicsMaterial.new()
		body.physics_material_override.friction = 0.0 if lane % 2 else 1.0
		body.basis = Basis(Quaternion(Vector3.UP, terrain.get_normal(body.position)))
		body.collision_layer = 2
		body.can_sleep = false
		bodies.append(body)
	await physics_frames(20)
	for body in bodies:
		body.linear_velocity = Vector3(20, 0, 7).slide(terrain.get_normal(body.position))
	var highest = 0.0
	for tick in 240:
		await physics_frames(1)
		for body in bodies:
			highest = maxf(highest, clearance(body) - 0.5 / terrain.get_normal(body.position).y)
	for body in bodies:
		check(body.position.x > start.x + 35.0, "it travelled")
		body.free()
	return highest


func test_seams_kick_no_body():
	var cases = [
		{slope = 0.0, hills = 0.0, cell = 1.0, origin = Vector3.ZERO},
		{slope = 0.0, hills = 8.0, cell = 1.0, origin = Vector3.ZERO},
		{slope = -15.0, hills = 2.0, cell = 1.0, origin = Vector3(0, 900, 0)},
		{slope = -6.0, hills = 2.0, cell = 0.3, origin = Vector3(0.37, 0, -0.11)},
		{slope = -6.0, hills = 2.0, cell = 3.0, origin = Vector3.ZERO},
		{slope = 0.0, hills = 8.0, cell = 0.7, origin = Vector3(-5e6, 0, 3e6)},
	]
	for case in cases:
		set_up(Fields.slope(case.slope))
		terrain.height_field.add_layer(Fields.noise_layer(case.hills))
		terrain.height_field.cell_size = case.cell
		terrain.position = case.origin
		collision.position = case.origin
		var hop = await highest_hop(Vector2(-40, -30))
		check(hop < 0.02, "a hop of %f m with %s" % [hop, case])
		clear()
