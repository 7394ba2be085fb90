extends "res://tests/meshes/navigation_case.gd"

const RUNS = ["headless"]
const HOLE = Vector3(10, 0, 12)

var terrain


func set_up(field, radius):
	terrain = Stage.terrain(self, field)
	terrain.set_hole(HOLE, radius, true)


func covers(faces, at):
	var mesh = TriangleMesh.new()
	mesh.create_from_faces(faces)
	return not mesh.intersect_ray(at + Vector3.UP * 500, Vector3.DOWN).is_empty()


func patch_of(step, side, max_error):
	var patch = TerrainPatch.new()
	add_child(patch)
	patch.height_field = terrain.height_field
	patch.triangle_size = step
	patch.vertex_count = Vector2i(side, side)
	patch.max_error = max_error
	return patch


func test_a_patch_is_open_exactly_where_the_ground_is():
	set_up(Fields.hills(), 3.3)
	for step in [1.0, 0.5]:
		for max_error in [0.0, 50.0]:
			var mesh = patch_of(step, 47, max_error).generate().generate_triangle_mesh()
			var wrong = 0
			for i in 900:
				var at = Vector3(4.07 + i % 30 * 0.41, 500, 6.11 + floorf(i / 30.0) * 0.41)
				var is_open = mesh.intersect_ray(at, Vector3.DOWN).is_empty()
				wrong += int(is_open != is_nan(terrain.get_height(at)))
			check_eq(wrong, 0, "wrong places at step %s and error %s" % [step, max_error])


func test_a_coarse_patch_misses_no_hole_and_one_inside_a_hole_is_empty():
	set_up(Fields.hills(), 2.0)
	for step in [7.0, 100000.0]:
		var faces = patch_of(step, 9, 0.0).generate().get_faces()
		check(not covers(faces, HOLE) and covers(faces, Vector3.ONE * step * 5.3), "step %s" % step)
	var inside = patch_of(0.25, 3, 0.0)
	inside.base_world_position = Vector2(HOLE.x, HOLE.z)
	check_eq(inside.generate().get_surface_count(), 0, "surfaces")


func test_paths_go_around_a_hole_until_it_is_closed():
	set_up(Fields.flat(), 4.0)
	var navigation = TerrainNavigation.new()
	navigation.radius = 24.0
	terrain.add_child(navigation)
	await until(navigation.is_settled, "it settles")
	check(distance_to_mesh(HOLE) > 4.0, "no mesh over the hole")
	check(path_between(HOLE + Vector3.LEFT * 8, HOLE + Vector3.RIGHT * 8).size() > 2, "a detour")
	terrain.set_hole(HOLE, 100.0, true)
	await until(navigation.is_settled, "it settles with no ground at all")
	check(path_between(HOLE, Vector3.ONE).is_empty(), "no path")
	terrain.set_hole(HOLE, 101.0, false)
	await until(navigation.is_settled, "it settles again")
	check(distance_to_mesh(HOLE) < 0.8, "closed")


func test_the_occluder_opens_around_a_hole():
	terrain = Stage.terrain(self, Fields.hills())
	var occluder = TerrainOccluder.new()
	occluder.size = Vector2(128, 128)
	terrain.add_child(occluder)
	await until(occluder.is_settled, "it settles")
	check(covers(occluder.get_faces(), HOLE), "closed at first")
	terrain.set_hole(HOLE, 1.0, true)
	check(occluder.get_faces().is_empty(), "the old one goes at once")
	await until(occluder.is_settled, "it settles again")
	var faces = occluder.get_faces()
	check(not covers(faces, HOLE) and not covers(faces, HOLE + Vector3.RIGHT * 9), "open")
	check(covers(faces, HOLE + Vector3.LEFT * 40), "closed elsewhere")
