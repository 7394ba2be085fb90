extends "res://tests/support/test_case.gd"
## Scenery and questions for navigation tests.

const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")


## Rises by 10 m toward +X: as a cliff at x = 0 where z is below 8, and as a slope past z = 16.
static func cliff_and_hillside():
	var rows = []
	for z in range(-32, 33):
		var row = []
		for x in range(-32, 33):
			var cliff = 10.0 if x > 0 else 0.0
			row.append(cliff if z < 12 else clampf(5.0 + x * 0.25, 0.0, 10.0))
		rows.append(row)
	return Fields.of([Fields.map_layer(rows, 1.0, Vector2(-32, -32))])


func on_ground(terrain, x, z):
	var at = terrain.global_position + Vector3(x, 0, z)
	return Vector3(at.x, terrain.get_height(at), at.z)


func path_between(from, to):
	return NavigationServer3D.map_get_path(get_world_3d().navigation_map, from, to, true)


func distance_to_mesh(point):
	var map = get_world_3d().navigation_map
	if NavigationServer3D.map_get_iteration_id(map) == 0:
		return INF
	return NavigationServer3D.map_get_closest_point(map, point).distance_to(point)


func check_path_takes_the_hillside(terrain):
	var goal = on_ground(terrain, 10, -10)
	var path = path_between(on_ground(terrain, -10, -10), goal)
	if not check(path.size() > 2, "there is a path with turns"):
		return
	check_near(path[-1], goal, 0.8, "it reaches the top")
	for i in path.size() - 1:
		var from = path[i] - terrain.global_position
		var to = path[i + 1] - terrain.global_position
		if (from.x < 0.5) != (to.x < 0.5):
			check(from.lerp(to, inverse_lerp(from.x, to.x, 0.5)).z > 11.0, "it avoids the cliff")
		check_near(path[i].y, terrain.get_height(path[i]), 0.8, "it stays on the ground")
