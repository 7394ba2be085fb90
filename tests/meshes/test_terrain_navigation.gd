extends "res://tests/meshes/navigation_case.gd"

const RUNS = ["headless"]
const Garden = preload("res://tests/plants/garden.gd")

var terrain
var navigation
var target


func set_up(field, radius = 16.0):
	terrain = Stage.terrain(self, field)
	target = Node3D.new()
	terrain.add_child(target)
	navigation = TerrainNavigation.new()
	navigation.target = target
	navigation.radius = radius
	terrain.add_child(navigation)
	await settle()


func settle():
	await until(navigation.is_settled, "it settles", 30.0)


func has_mesh_at(x, z):
	return distance_to_mesh(on_ground(terrain, x, z)) < 0.8


func test_paths_survive_an_origin_shift_without_a_new_bake():
	await set_up(cliff_and_hillside(), 30.0)
	check_path_takes_the_hillside(terrain)
	var mesh = navigation.get_child(0, true).navigation_mesh
	await physics_frames(2)
	terrain.position += Vector3(-2048, 0, 1024)
	check(not navigation.is_usable(), "the map is behind")
	await navigation.map_updated
	check(navigation.is_usable(), "the map has caught up")
	check_path_takes_the_hillside(terrain)
	check_eq(navigation.get_child(0, true).navigation_mesh, mesh, "the same mesh")


func test_the_mesh_follows_its_target_far_away_and_is_usable_meanwhile():
	await set_up(Fields.of([Fields.noise_layer(4.0)]))
	target.position.x = 3.0
	check(navigation.is_settled(), "a short walk needs no bake")
	target.position = Vector3(1e6, 0, -1e6)
	check(not navigation.is_settled() and navigation.is_usable(), "it bakes in the background")
	terrain.position = -target.position
	await settle()
	check(has_mesh_at(1e6 + 12, -1e6 - 12), "around the target")
	check(not has_mesh_at(1e6 + 20, -1e6), "beyond the radius")


func test_no_shift_is_lost_however_soon_it_follows_another():
	await set_up(Fields.flat())
	for gap in 8:
		for shift in 3:
			terrain.position.x += 256.0
			await physics_frames(gap)
		await settle()
		check(has_mesh_at(5, 5), "with %d ticks between them" % gap)


func test_changed_ground_is_baked_again():
	await set_up(Fields.flat())
	terrain.height_field.layers[0].height_offset = 20.0
	await settle()
	check(has_mesh_at(5, 5), "on the new ground")


func test_bodies_below_it_are_obstacles_and_its_settings_are_left_alone():
	await set_up(Fields.flat())
	target.position.x = 100.0
	var wall = StaticBody3D.new()
	wall.add_child(CollisionShape3D.new())
	wall.get_child(0).shape = BoxShape3D.new()
	wall.get_child(0).shape.size = Vector3(1, 6, 10)
	wall.position.x = 104.0
	navigation.add_child(wall)
	navigation.bake_settings = NavigationMesh.new()
	navigation.bake_settings.agent_radius = 2.0
	navigation.rebake()
	await settle()
	var path = path_between(Vector3(98, 0, 0), Vector3(110, 0, 0))
	check_near(path[-1], Vector3(110, 0, 0), 0.8, "it arrives")
	check(Array(path).any(func(point): return absf(point.z) > 6.5), "wide around the wall")
	check_eq(navigation.bake_settings.get_polygon_count(), 0, "the settings hold no mesh")


func test_it_may_leave_the_tree_and_be_freed_while_baking():
	await set_up(Fields.flat())
	terrain.remove_child(navigation)
	await until(func(): return not has_mesh_at(5, 5), "the mesh leaves the map")
	terrain.add_child(navigation)
	await settle()
	check(has_mesh_at(5, 5), "it is back")
	var copy = navigation.duplicate()
	check_eq(copy.get_child_count(true), 0, "a copy has no region yet")
	copy.free()
	navigation.rebake()
	await physics_frames(3)
	navigation.free()
	await physics_frames(3)


func test_bad_settings_are_named():
	await set_up(Fields.flat())
	navigation.radius = NAN
	navigation.bake_settings = Curve.new()
	add_child(Node.new())
	get_child(-1).add_child(TerrainNavigation.new())
	expect_warning("radius is NaN")
	expect_warning("bake_settings is not a NavigationMesh")
	expect_warning("terrain is empty")
	await physics_frames(3)
	await settle()
	check(has_mesh_at(60, 0), "the default radius")


func test_uneven_ground_gives_no_slivers_for_the_server_to_warn_of():
	await set_up(Fields.of([Fields.noise_layer(10.0, 0.01)]), 32.0)
	for place in 6:
		target.position.x += 70.0
		terrain.position += Vector3(0.1, 0.07, -0.03)
		await settle()
		var mesh = navigation.get_child(0, true).navigation_mesh
		var vertices = mesh.vertices
		var shortest = INF
		for corners in mesh.polygons:
			for i in 3:
				shortest = minf(
					shortest, vertices[corners[i]].distance_to(vertices[corners[i - 1]])
				)
		check(shortest > 0.24 and shortest < INF, "the shortest edge is %s m" % shortest)


func test_paint_needs_no_bake():
	await set_up(Fields.flat())
	terrain.paint(Vector3.ZERO, 8.0, 1)
	check(navigation.is_settled(), "after paint")
	terrain.raise(Vector3.ZERO, 8.0, 1.0)
	check(not navigation.is_settled(), "after a change of height")
	await settle()


func test_solid_copies_are_in_the_way_until_they_are_felled():
	await set_up(Fields.flat())
	var settings = {density = 0.01, collision_enabled = true}
	var scatter = Garden.scatter(terrain, settings, Garden.tree({trunk_width = 0.1}))
	var copy = scatter.get_instances(Rect2(-10, -10, 20, 20))[0]
	var at = copy.transform.origin
	await frames(2)
	await settle()
	var path = path_between(at + Vector3.LEFT * 3, at + Vector3.RIGHT * 3)
	check(path.size() > 2 and Array(path).all(func(it): return it.distance_to(at) > 1.0), "a detour")
	scatter.remove_instance(copy.id)
	await settle()
	check_eq(path_between(at + Vector3.LEFT * 3, at + Vector3.RIGHT * 3).size(), 2, "straight")

	var faces = []
	for is_solid in [false, true]:
		scatter.collision_enabled = is_solid
		var source = NavigationMeshSourceGeometryData3D.new()
		var mesh = NavigationMesh.new()
		mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
		mesh.filter_baking_aabb = AABB(Vector3.ONE * -20, Vector3.ONE * 40)
		NavigationServer3D.parse_source_geometry_data(mesh, source, self)
		faces.append(source.get_bounds().end.y)
	check(faces[0] < 1.0 and faces[1] > 10.0, "any other bake has the trunks too: %s" % [faces])


func wall_at(x, parent, body = StaticBody3D.new()):
	body.add_child(CollisionShape3D.new())
	body.get_child(0).shape = BoxShape3D.new()
	body.get_child(0).shape.size = Vector3(1.2, 6, 60)
	# Its origin lies outside the baked square.
	body.position = Vector3(x, 0, 25)
	parent.add_child(body)
	return body


func blocked():
	navigation.rebake()
	await settle()
	return range(-12, 13, 3).filter(func(x): return not has_mesh_at(x, 0))


func test_with_no_bodies_below_it_all_that_stand_still_in_the_world_are_obstacles():
	wall_at(-12, self)
	await set_up(Fields.flat())
	var anchor = TerrainAnchor.new()
	terrain.add_child(anchor)
	wall_at(-9, anchor).collision_layer = 2
	var blockout = CSGBox3D.new()
	blockout.size = Vector3(1.2, 6, 10)
	blockout.position.x = -6.0
	blockout.use_collision = true
	add_child(blockout)
	wall_at(-3, self, AnimatableBody3D.new())
	wall_at(0, self).add_child(NavigationAgent3D.new())
	wall_at(3, self).process_mode = PROCESS_MODE_DISABLED
	var carrier = CharacterBody3D.new()
	add_child(carrier)
	wall_at(6, carrier)
	await frames(2)
	check_eq(await blocked(), [-12, -9, -6], "by default")

	var own = wall_at(9, navigation)
	check_eq(await blocked(), [9], "bodies below it are the only ones")
	own.free()
	navigation.bake_settings = NavigationMesh.new()
	navigation.bake_settings.geometry_collision_mask = 2
	check_eq(await blocked(), [-9], "on the layers of the settings")
	wall_at(12, self).add_to_group("walls")
	navigation.bake_settings.geometry_collision_mask = 3
	navigation.bake_settings.geometry_source_group_name = "walls"
	navigation.bake_settings.geometry_source_geometry_mode = (
		NavigationMesh.SOURCE_GEOMETRY_GROUPS_EXPLICIT
	)
	check_eq(await blocked(), [12], "in the group of the settings")
