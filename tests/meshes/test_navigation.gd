extends "res://tests/meshes/navigation_case.gd"

const RUNS = ["headless"]

var region


func _ready():
	region = NavigationRegion3D.new()
	region.navigation_mesh = NavigationMesh.new()
	add_child(region)


func confine(bounds):
	region.navigation_mesh.filter_baking_aabb = bounds


func parsed():
	var source = NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(region.navigation_mesh, source, region)
	return source


func check_all_on_ground(source, terrain):
	var vertices = source.get_vertices()
	var worst = 0.0
	for i in range(0, vertices.size(), 3):
		var at = region.to_global(Vector3(vertices[i], vertices[i + 1], vertices[i + 2]))
		worst = maxf(worst, absf(at.y - terrain.get_height(at)))
	check(vertices.size() > 0, "there is ground")
	check_near(worst, 0.0, 0.01, "the distance from the ground")


func test_a_path_crosses_a_baked_hillside_and_avoids_a_cliff():
	var terrain = Stage.terrain(region, cliff_and_hillside())
	terrain.add_child(HeightCollision.new())
	confine(AABB(Vector3(-32, -10, -32), Vector3(64, 40, 64)))
	region.bake_navigation_mesh()
	await region.bake_finished
	await until(func(): return distance_to_mesh(on_ground(terrain, 10, -10)) < 0.8, "the map")
	check_path_takes_the_hillside(terrain)


func test_with_no_set_up_the_ground_around_the_region_is_parsed_and_the_flat_mesh_is_not():
	var terrain = Stage.terrain(region, Fields.flat(40.0))
	var mesh = terrain.mesh
	var source = parsed()
	check_eq(source.get_bounds(), AABB(Vector3(-128, 40, -128), Vector3(256, 0, 256)), "bounds")
	check_eq(source.get_indices().size(), 256 * 256 * 6, "indices")
	check_eq(terrain.mesh, mesh, "the terrain keeps its mesh")


func test_a_moved_and_turned_region_gets_the_ground_under_its_box():
	region.transform = Transform3D(Basis(Vector3.UP, 0.7), Vector3(500, 20, -300))
	var unturned = Node.new()
	region.add_child(unturned)
	var terrain = Stage.terrain(unturned, Fields.hills(0.5))
	terrain.position = Vector3(-77.25, 5, 12)
	confine(AABB(Vector3(10, -200, 0), Vector3(20, 400, 10)))
	region.navigation_mesh.filter_baking_aabb_offset = Vector3(100, 0, 0)
	var source = parsed()
	check_all_on_ground(source, terrain)
	var bounds = source.get_bounds()
	check(bounds.position.x <= 110 and bounds.end.x >= 130 and bounds.size.x < 50, "the box")


func test_a_terrain_in_the_source_group_joins_other_meshes_without_its_flat_one():
	var box = StaticBody3D.new()
	box.add_child(CollisionShape3D.new())
	box.get_child(0).shape = BoxShape3D.new()
	box.position.y = 40.0
	add_child(box)
	var terrain = Stage.terrain(self, Fields.flat(40.0))
	for node in [box, terrain]:
		node.add_to_group(region.navigation_mesh.geometry_source_group_name)
	region.navigation_mesh.geometry_source_geometry_mode = (
		NavigationMesh.SOURCE_GEOMETRY_GROUPS_EXPLICIT
	)
	confine(AABB(Vector3(-4, 0, -4), Vector3(8, 80, 8)))
	expect_warning("had to parse RenderingServer meshes")
	var source = parsed()
	check_eq(source.get_bounds(), AABB(Vector3(-4, 39.5, -4), Vector3(8, 1, 8)), "bounds")
	check_eq(source.get_indices().size(), 8 * 8 * 6 + 36, "indices")


func test_collision_with_a_field_of_its_own_is_parsed_as_a_collider():
	var body = HeightCollision.new()
	body.height_field = Fields.flat(3.0)
	region.add_child(body)
	confine(AABB(Vector3.ZERO, Vector3(8, 8, 8)))
	check_eq(parsed().get_bounds(), AABB(Vector3(0, 3, 0), Vector3(8, 0, 8)), "bounds")
	region.navigation_mesh.geometry_collision_mask = 2
	check(not parsed().has_data(), "another layer is left out")


func test_a_box_over_the_limit_is_refused():
	Stage.terrain(region)
	confine(AABB(Vector3.ZERO, Vector3(1e6, 10, 1e6)))
	expect_error("limit of 2048 by 2048 m")
	check(not parsed().has_data(), "nothing is added")
