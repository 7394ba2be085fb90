extends "res://tests/support/test_case.gd"

const RUNS = ["godot_physics", "jolt"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain
var collision


func set_up(field, solid = Rect2()):
	terrain = Stage.terrain(self, field)
	collision = HeightCollision.new()
	collision.fixed_area = solid
	add_child(collision)
	await until(collision.is_settled, "collision")


func drop(at, shape = SphereShape3D.new()):
	var body = RigidBody3D.new()
	var holder = CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	body.position = at
	add_child(body)
	return body


func cast_down(at):
	var query = PhysicsRayQueryParameters3D.create(at + Vector3.UP * 400, at + Vector3.DOWN * 400)
	return get_world_3d().direct_space_state.intersect_ray(query)


## The largest gap between collision and `get_height` in a square, or INF where only one is open.
func worst_gap(center, reach):
	var random = RandomNumberGenerator.new()
	random.seed = 5
	var worst = 0.0
	for i in 1500:
		var at = center + Vector3(random.randf_range(-1, 1), 0, random.randf_range(-1, 1)) * reach
		var hit = cast_down(at)
		var height = terrain.get_height(at)
		if hit.is_empty() != is_nan(height):
			return INF
		if hit:
			worst = max(worst, absf(hit.position.y - height))
	return worst


func test_a_sleeping_body_drops_into_a_crater_dug_under_it():
	await set_up(Fields.flat(10.0))
	var box = drop(Vector3(3, 10.6, 3), BoxShape3D.new())
	await until(func(): return box.sleeping, "the box sleeps")
	terrain.raise(box.position, 8.0, -3.0)
	await physics_frames(120)
	check_near(box.position.y, 7.55, 0.15, "it rests on the crater's floor")


func test_a_crater_over_a_tile_corner_at_negative_coordinates_is_solid_at_once_with_no_seam():
	# Tiles of collision and of edits share this corner. The larger area has large tiles.
	var corner = Vector3(-480, 0, -480)
	for reach in [20.0, 130.0]:
		await set_up(Fields.hills(), Rect2(-480 - reach, -480 - reach, 2 * reach, 2 * reach))
		var before = terrain.get_height(corner)
		terrain.raise(corner, 8.0, -4.0)
		await physics_frames(1)
		check_near(
			cast_down(corner + Vector3(0.01, 0, 0.02)).position.y, before - 4.0, 0.05, "floor"
		)
		check_near(worst_gap(corner, 10.0), 0.0, 0.04, "collision against get_height")
		collision.free()
		terrain.free()


func test_a_ball_falls_through_a_hole_and_another_rests_beside_it():
	await set_up(Fields.flat(5.0))
	terrain.set_hole(Vector3(-1, 0, 1), 3.0, true)
	var through = drop(Vector3(-1, 7, 1))
	var beside = drop(Vector3(3.6, 7, 1))
	var box = drop(Vector3(-1, 6, 5.2), BoxShape3D.new())
	await physics_frames(150)
	check(through.position.y < -5.0, "the first fell")
	check_near(beside.position, Vector3(3.6, 5.5, 1), 0.05, "the second rests")
	check_near(box.position.y, 5.5, 0.05, "a box rests on the rim")


func test_holes_open_and_close_for_physics_rays_where_they_do_for_queries():
	for cell_size in [1.0, 0.5]:
		await set_up(Fields.hills(cell_size), Rect2(-50, -50, 100, 100))
		for radius in [2.0, 36.0]:
			terrain.set_hole(Vector3(1, 0, -2), radius, true)
			await physics_frames(1)
			check(cast_down(Vector3(1, 0, -2)).is_empty(), "open")
			check_near(worst_gap(Vector3.ZERO, radius + 4.0), 0.0, 0.04, "radius %s" % radius)
		terrain.set_hole(Vector3(1, 0, -2), 36.0, false)
		await physics_frames(1)
		check(not cast_down(Vector3(1.1, 0, -2.2)).is_empty(), "closed")
		check_near(worst_gap(Vector3.ZERO, 40.0), 0.0, 0.04, "closed again")
		collision.free()
		terrain.free()
