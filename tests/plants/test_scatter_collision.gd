extends "res://tests/support/test_case.gd"

const RUNS = ["godot_physics", "jolt"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("garden.gd")
const Stage = preload("res://tests/support/stage.gd")


func hit_above(place):
	var ray = PhysicsRayQueryParameters3D.create(place + Vector3.UP * 9, place + Vector3.DOWN)
	return get_world_3d().direct_space_state.intersect_ray(ray)


func test_copies_are_solid_near_bodies_and_follow_the_ground():
	var terrain = Stage.terrain(self, Fields.flat())
	var scatter = Garden.scatter(
		terrain, {density = 0.02, collision_enabled = true}, Garden.box(Vector3.ONE * 2)
	)
	var body = CharacterBody3D.new()
	add_child(body)
	var rock = scatter.get_transforms(Rect2(200, 200, 20, 20))[0]
	await physics_frames(3)
	check(hit_above(rock.origin).is_empty(), "nothing far from every body")
	body.position = rock.origin + Vector3(5, 0, 0)
	await physics_frames(3)
	check_eq(hit_above(rock.origin).get("collider"), scatter, "the scatter is hit")
	var top = rock.basis.y.length()
	check_near(hit_above(rock.origin).position.y, top, 0.05, "its scaled top")
	terrain.raise(rock.origin, 10.0, 2.0)
	await physics_frames(3)
	top += terrain.get_height(rock.origin)
	check_near(hit_above(rock.origin).position.y, top, 0.05, "raised")
	scatter.free()
	await physics_frames(2)
	check(hit_above(rock.origin).is_empty(), "freed")


func test_a_childs_own_shape_is_copied_and_is_not_solid_itself():
	var tree = Garden.box(Vector3(6, 6, 6))
	var trunk = CollisionShape3D.new()
	trunk.shape = CylinderShape3D.new()
	trunk.position.y = 1.0
	tree.add_child(StaticBody3D.new())
	tree.get_child(0).add_child(trunk)
	tree.position.x = -100.0
	var settings = {density = 0.01, collision_enabled = true, collision_radius = 30.0}
	var scatter = Garden.scatter(Stage.terrain(self, Fields.flat()), settings, tree)
	add_child(CharacterBody3D.new())
	await physics_frames(3)
	var copy = scatter.get_transforms(Rect2(-15, -15, 30, 30))[0]
	check_near(hit_above(copy.origin).position.y, 2.0 * copy.basis.y.length(), 0.05, "trunk")
	check(hit_above(copy.origin + Vector3.RIGHT).is_empty(), "under the crown")
	check(hit_above(tree.position).is_empty(), "the child")


func test_copies_stay_solid_for_characters_while_the_ground_is_edited():
	var terrain = Stage.terrain(self, Fields.flat())
	var scatter = Garden.scatter(terrain, {density = 0.05, collision_enabled = true})
	var rock = scatter.get_transforms(Rect2(0, 0, 20, 20))[0].origin
	var body = CharacterBody3D.new()
	body.position = rock + Vector3(3, 0, 0)
	add_child(body)
	await physics_frames(3)
	for stroke in 4:
		await get_tree().process_frame
		terrain.raise(rock, 4.0, 0.01)
		# Characters move right after this signal.
		await get_tree().physics_frame
		check_eq(hit_above(rock).get("collider"), scatter, "stroke %d" % stroke)


func test_copies_are_in_their_new_places_right_after_an_origin_shift():
	var terrain = Stage.terrain(self, Fields.flat())
	var scatter = Garden.scatter(terrain, {density = 0.05, collision_enabled = true})
	var rock = scatter.get_transforms(Rect2(2000, 0, 20, 20))[0].origin
	var body = CharacterBody3D.new()
	body.position = rock + Vector3(3, 0, 0)
	add_child(body)
	var shifter = OriginShifter.new()
	add_child(shifter)
	await physics_frames(3)
	rock += shifter.recenter(rock)
	check_eq(hit_above(rock).get("collider"), scatter, "the scatter is hit")


func test_copies_are_solid_for_a_character_in_a_paused_tree():
	var terrain = Stage.terrain(self, Fields.flat())
	var scatter = Garden.scatter(terrain, {density = 0.05, collision_enabled = true})
	var rock = scatter.get_transforms(Rect2(300, 0, 20, 20))[0].origin
	var body = CharacterBody3D.new()
	add_child(body)
	await physics_frames(3)
	get_tree().paused = true
	body.position = rock + Vector3(3, 0, 0)
	await physics_frames(3)
	get_tree().paused = false
	check_eq(hit_above(rock).get("collider"), scatter, "the scatter is hit")


func test_an_area_keeps_a_copy_while_others_come_and_go():
	var terrain = Stage.terrain(self, Fields.flat())
	var scatter = Garden.scatter(terrain, {collision_enabled = true, collision_radius = 30.0})
	var body = CharacterBody3D.new()
	add_child(body)
	await physics_frames(3)
	var area = Area3D.new()
	area.add_child(CollisionShape3D.new())
	area.get_child(0).shape = SphereShape3D.new()
	area.position = scatter.get_transforms(Rect2(10, 0, 4, 4))[0].origin
	add_child(area)
	await physics_frames(3)
	var exits = []
	area.body_exited.connect(exits.append)
	for tick in 30:
		body.position.x += 1.0
		await physics_frames(1)
	check(area.overlaps_body(scatter) and exits.is_empty(), "%d exits" % exits.size())
