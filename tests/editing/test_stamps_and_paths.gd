extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain


func height(x, z):
	return terrain.get_height(Vector3(x, 0, z))


func test_a_stamp_follows_its_transform_and_settings_at_once_and_leaves_no_trace():
	terrain = Stage.terrain(self, Fields.flat(10.0))
	var stamp = Shapers.stamp(terrain, [[0.0, 0.5, 1.0]], Vector3(200, 77, 0))
	stamp.edge_softness = 0.0
	check_near(height(200, 0), 25.0, 1e-4, "the centre")
	check_near(height(250, 0), 40.0, 1e-4, "the high edge")
	check_eq(height(251, 0), 10.0, "beyond it")
	check_eq(terrain.height_field.get_height(Vector2(200, 0)), 10.0, "the field itself")
	stamp.position.x = -300
	stamp.rotation_degrees.y = 90
	stamp.scale = Vector3(2, 3, 1)
	check_eq(height(200, 0), 10.0, "where it was")
	check_near(height(-300, -99), 99.5, 0.3, "the high edge, turned and scaled")
	stamp.blend_mode = TerrainStamp.BLEND_REPLACE
	check_near(height(-300, 0), 77.0 + 45.0, 1e-3, "from the node's height")
	var hit = terrain.intersect_ray(Vector3(-300, 900, 0), Vector3(-300, -900, 0))
	check_near(hit.position.y, 122.0, 1e-3, "a ray")
	stamp.edge_softness = 0.5
	check_near(height(-300, -99), 10.0, 0.3, "the soft edge")
	stamp.free()
	check_eq(height(-300, 0), 10.0, "after it is deleted")


func test_priority_orders_stamps_of_any_size():
	terrain = Stage.terrain(self, Fields.flat())
	var lid = Shapers.stamp(terrain, [[1.0]], Vector3.ZERO)
	lid.blend_mode = TerrainStamp.BLEND_REPLACE
	Shapers.stamp(terrain, [[0.1]], Vector3.ZERO).size = Vector2(9000, 9000)
	lid.priority = 1
	check_near(height(0, 0), 30.0, 1e-4, "replaced last")
	lid.priority = -1
	check_near(height(0, 0), 33.0, 1e-4, "added last")


func test_stamps_find_their_terrain_and_follow_it_and_their_parents():
	var group = Node3D.new()
	add_child(group)
	var stamp = Shapers.stamp(group, [[1.0]], Vector3.ZERO)
	terrain = Stage.terrain(group, Fields.flat())
	var other = Stage.terrain(self, terrain.height_field)
	check_eq(height(0, 0), 30.0, "a sibling that came later")
	check_eq(other.get_height(Vector3.ZERO), 0.0, "another terrain with the same field")
	terrain.position.x = 500
	check_eq([height(0, 0), height(500, 0)], [30.0, 0.0], "the terrain moved from under it")
	stamp.terrain = other
	check_eq(height(0, 0), 0.0, "given to the other")
	for x in [300, 900]:
		group.position.x = x
		await frames(2)
		check_eq(other.get_height(Vector3(x, 0, 0)), 30.0, "its parent moved")


func test_an_origin_shift_changes_nothing_and_a_move_only_two_places():
	terrain = Stage.terrain(self, Fields.flat())
	var stamps = []
	for i in 100:
		stamps.append(Shapers.stamp(terrain, [[1.0]], Vector3(i * 170.1, 0, 0.3)))
	await frames(2)
	var areas = []
	terrain.terrain_changed.connect(areas.append)
	terrain.position = Vector3(-4096.7, 0, 77.7)
	await frames(2)
	check_eq(areas, [], "after the shift")
	stamps[50].position.z = 900
	await frames(2)
	check_eq(areas.map(func(area): return roundi(area.size.x)), [102, 102], "after the move")


func test_a_path_levels_a_road_and_restores_the_ground():
	terrain = Stage.terrain(self, Fields.slope(20.0))
	var natural = [height(3, 50), height(6, 50), height(10, 50)]
	var road = Shapers.path(terrain, [Vector3(0, 4, 0), Vector3(0, 14, 100)])
	for x in [-3, 0, 3]:
		check_near(height(x, 50), 9.0, 1e-4, "level across")
	check_near(height(6, 50), (9.0 + natural[1]) / 2.0, 0.01, "half way down the shoulder")
	check_eq(height(10, 50), natural[2], "beyond the shoulder")
	road.curve.set_point_position(1, Vector3(0, 4, 100))
	check_near(height(0, 50), 4.0, 1e-4, "after a point moved")
	road.snap_to_ground()
	check_near(height(2, 50), 0.0, 1e-3, "snapped to the ground")
	terrain.remove_child(road)
	check_eq(height(3, 50), natural[0], "after it is removed")
	terrain.add_child(road)
	check_near(height(2, 50), 0.0, 1e-3, "after it is put back")


func test_a_long_slanting_road_changes_only_the_ground_near_it():
	terrain = Stage.terrain(self, Fields.flat())
	await frames(2)
	var areas = []
	terrain.terrain_changed.connect(areas.append)
	Shapers.path(terrain, [Vector3.ZERO, Vector3(3000, 9, 3000)])
	await frames(2)
	var size = areas.reduce(func(sum, area): return sum + area.size.x * area.size.z, 0.0)
	check(size > 70_000 and size < 450_000, "%d of the 9,000,000 square metres around it" % size)


func test_a_river_only_cuts():
	terrain = Stage.terrain(self, Fields.slope(20.0))
	var natural = height(-40, 0)
	var river = Shapers.path(terrain, [Vector3(-50, 0, 0), Vector3(50, 0, 0)])
	river.mode = TerrainPath.MODE_CUT
	river.depth = 2.0
	check_near(height(20, 0), -2.0, 1e-4, "the bed")
	check_near(height(20, 3), 0.0, 1e-4, "the bank")
	check_eq(height(-40, 0), natural, "lower ground")


func test_a_road_levels_older_edits_and_takes_newer_ones():
	terrain = Stage.terrain(self, Fields.flat())
	terrain.raise(Vector3(0, 0, 20), 10.0, 5.0)
	var road = Shapers.path(terrain, [Vector3(0, 1, 0), Vector3(0, 1, 100)])
	check_eq(height(0, 20), 1.0, "the mound is cut")
	for at in [Vector3(0, 0, 60), Vector3(6.4, 0, 80.2)]:
		var before = terrain.get_height(at)
		terrain.raise(at, 5.0, -2.0)
		check_near(terrain.get_height(at), before - 2.0, 1e-4, "a crater in the road")
	road.enabled = false
	check_eq([height(0, 20), height(0, 60)], [5.0, -2.0], "both edits without the road")


func test_collision_follows_a_stamp():
	terrain = Stage.terrain(self, Fields.flat())
	var collision = HeightCollision.new()
	collision.fixed_area = Rect2(-10, -10, 20, 20)
	terrain.add_child(collision)
	await until(collision.is_settled, "collision")
	Shapers.stamp(terrain, [[1.0]], Vector3.ZERO)
	await physics_frames(1)
	var query = PhysicsRayQueryParameters3D.create(Vector3(1.2, 99, 1.3), Vector3(1.2, -9, 1.3))
	check_near(get_world_3d().direct_space_state.intersect_ray(query).position.y, 30.0, 0.01)


func test_bad_settings_are_named():
	expect_warning("no ancestor or sibling is a ClipmapTerrain")
	var stamp = Shapers.stamp(self, [[1.0]], Vector3.ZERO)
	await frames(2)
	terrain = Stage.terrain(self, Fields.flat())
	check_eq(height(0, 0), 30.0, "once there is one")
	expect_warning("height_map has no samples")
	stamp.height_map = HeightMap.new()
	expect_warning("curve is over the limit")
	var road = Shapers.path(terrain, [Vector3(0, 5, 0), Vector3(1e9, 5, 0)])
	check_eq(height(0, 0), 0.0, "neither counts")
	expect_warning("width is NaN")
	road.curve.set_point_position(1, Vector3(9, 5, 0))
	road.width = NAN
	check_eq(height(0, 0), 5.0, "with the default width")
