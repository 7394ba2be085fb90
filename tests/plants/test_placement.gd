extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("garden.gd")
const Stage = preload("res://tests/support/stage.gd")
const AREA = Rect2(-30, -30, 60, 60)


func count_near(scatter, center, reach):
	var places = Garden.places(scatter.get_transforms(AREA))
	return places.filter(func(at): return Vector2(at.x, at.z).distance_to(center) < reach).size()


func test_an_area_equals_the_union_of_any_split():
	var scatter = Garden.scatter(Stage.terrain(self), {density = 1.5, clumping = 0.5})
	var whole = Garden.places(scatter.get_transforms(AREA))
	whole.sort()
	for cut in [Vector2(0, 0), Vector2(-17.25, 4.5), Vector2(29.5, -29.875)]:
		var parts = []
		for corner in [Vector2(-30, -30), Vector2(30, -30), Vector2(-30, 30), Vector2(30, 30)]:
			parts += Garden.places(scatter.get_transforms(Rect2(cut, corner - cut).abs()))
		parts.sort()
		check(whole.size() > 1000 and parts == whole, "cut at %s" % cut)


func test_plants_stand_on_the_surface_at_the_asked_density_also_far_out():
	var terrain = Stage.terrain(self, Fields.hills())
	var scatter = Garden.scatter(terrain)
	for origin in [Vector3.ZERO, Vector3(-1e6, 40, 1e6)]:
		terrain.position = origin
		for density in [0.1, 3.0]:
			scatter.density = density
			var places = Garden.places(scatter.get_transforms(AREA))
			check_near(places.size() / (density * AREA.get_area()), 1.0, 0.05, "count")
			check(places.all(func(at): return absf(at.y - terrain.get_height(at)) < 0.01), "height")


func test_slope_height_scale_and_alignment_are_kept_to():
	var terrain = Stage.terrain(self, Fields.slope(30.0))
	var scatter = Garden.scatter(terrain, {min_height = 2.0, max_height = 6.0, align_to_normal = 1})
	var plants = scatter.get_transforms(AREA)
	check_near(plants.size(), 0.5 * 60 * 4 / tan(PI / 6), 20.0, "the band is filled")
	for plant in plants:
		check(plant.origin.y >= 2.0 and plant.origin.y <= 6.0, "height")
		check_near(plant.basis.y.normalized(), terrain.get_normal(plant.origin), 0.001, "up")
		check_near(plant.basis.y.length(), 1.0, 0.2001, "scale")
	for slopes in [[0.0, 29.0], [31.0, 90.0]]:
		Garden.configure(scatter, {min_slope = slopes[0], max_slope = slopes[1]})
		check_eq(scatter.get_transforms(AREA).size(), 0, "slopes %s" % [slopes])


func test_a_mask_and_weights_give_shares():
	var scatter = Garden.scatter(Stage.terrain(self), {density = 2.0, weights = [3.0, 1.0]})
	var second = Garden.fern()
	scatter.add_child(second)
	check_near(scatter.get_transforms_of(second, AREA).size(), 1800, 130.0, "a quarter")
	scatter.mask = Fields.map_layer([[0.0, 0.5]], 0.01)
	check_eq(scatter.get_transforms(Rect2(-30, -30, 30, 60)).size(), 0, "masked")
	check_near(scatter.get_transforms(AREA).size(), 1800, 130.0, "half of a half")


func test_plants_keep_out_of_shapes_meshes_and_other_scatters():
	var terrain = Stage.terrain(self, Fields.flat())
	var house = Garden.box(Vector3(8, 3, 8))
	var well = CollisionShape3D.new()
	well.shape = CylinderShape3D.new()
	well.shape.radius = 3.0
	well.position.x = 15.0
	add_child(house)
	add_child(well)
	var rocks = Garden.scatter(terrain, {density = 0.01, seed = 1}, Garden.box(Vector3.ONE * 3))
	var grass = Garden.scatter(terrain, {density = 2.0, exclusions = [house, well, rocks]})
	check_eq(count_near(grass, Vector2.ZERO, 4.0), 0, "house")
	check_eq(count_near(grass, Vector2(15, 0), 3.0), 0, "well")
	check(count_near(grass, Vector2(15, 0), 4.0) > 15, "beside the well")
	for rock in Garden.places(rocks.get_transforms(AREA)).slice(0, 5):
		check_eq(count_near(grass, Vector2(rock.x, rock.z), 1.2), 0, "rock")
	house.free()
	check(count_near(grass, Vector2.ZERO, 4.0) > 50, "grown back")


func test_plants_follow_edits_and_keep_out_of_holes_and_other_layers():
	var terrain = Stage.terrain(self, Fields.flat())
	var scatter = Garden.scatter(terrain, {density = 2.0, ground_layer = 0})
	terrain.raise(Vector3.ZERO, 8.0, 2.0)
	terrain.set_hole(Vector3(15, 0, 0), 4.0, true)
	terrain.paint(Vector3(-18, 0, 0), 8.0, 2, 1.0)
	var places = Garden.places(scatter.get_transforms(AREA))
	check(places.any(func(at): return at.y > 1.8), "raised")
	check(places.all(func(at): return absf(at.y - terrain.get_height(at)) < 0.01), "on the ground")
	check_eq(count_near(scatter, Vector2(15, 0), 3.0), 0, "hole")
	check(count_near(scatter, Vector2(-18, 0), 2.0) < 5, "little grass on the sand")
	scatter.ground_layer = 2
	check(count_near(scatter, Vector2(-18, 0), 2.0) > 18, "on the sand")
	check_eq(count_near(scatter, Vector2.ZERO, 8.0), 0, "and only there")


func test_plants_keep_off_roads():
	var terrain = Stage.terrain(self, Fields.flat())
	var scatter = Garden.scatter(terrain, {density = 2.0})
	var road = TerrainPath.new()
	road.curve = Curve3D.new()
	road.curve.add_point(Vector3(-40, 0, 0))
	road.curve.add_point(Vector3(40, 0, 0))
	terrain.add_child(road)
	await frames(3)
	check_eq(scatter.get_transforms(Rect2(-30, -1, 60, 2)).size(), 0, "on the road")
	check(scatter.get_transforms(Rect2(-30, 20, 60, 2)).size() > 200, "beside it")


func test_a_dense_scatter_saves_only_its_settings():
	var terrain = Stage.terrain(self)
	var grass = Garden.fern({preset = ProceduralFern.PRESET_GRASS})
	var scatter = Garden.scatter(terrain, {density = 15.0}, grass)
	scatter.owner = terrain
	grass.owner = terrain
	await until(scatter.is_settled)
	check_eq(scatter.get_instance_count(), 0, "a server draws nothing")
	save_scene(terrain, scratch_path("meadow.tscn"))
	check(FileAccess.get_file_as_bytes(scratch_path("meadow.tscn")).size() < 10000, "size")
	var copy = load(scratch_path("meadow.tscn")).instantiate()
	add_child(copy)
	check_eq(copy.get_child(0).get_child(0).preset, ProceduralFern.PRESET_GRASS, "species")
	var corner = Rect2(0, 0, 5, 5)
	check_eq(copy.get_child(0).get_transforms(corner), scatter.get_transforms(corner), "plants")


func test_bad_settings_are_named():
	var terrain = Stage.terrain(self)
	expect_warning("density is NaN")
	expect_warning("leaf_count is 0")
	expect_warning("exclusions lead back")
	var scatter = Garden.scatter(terrain, {density = NAN}, Garden.fern({leaf_count = 0}))
	scatter.exclusions = [scatter]
	await frames(2)
	check_eq(scatter.get_transforms(AREA).size(), 0, "no plants")
	scatter.density = 1.0
	expect_error("Ask for it in parts")
	scatter.get_transforms(Rect2(0, 0, 1e6, 1e6))


func test_a_picture_as_a_mask_is_not_mistaken_for_flat_ground():
	var row = range(32).map(func(x): return float(x >= 16))
	var mask = Fields.map_layer(range(32).map(func(_z): return row), 2.0, Vector2(-31, -31))
	var scatter = Garden.scatter(Stage.terrain(self, Fields.flat()), {mask = mask})
	await frames(2)
	var places = Garden.places(scatter.get_transforms(AREA))
	check(places.size() > 500, "plants grow on the white half")
	check(places.all(func(at): return at.x > -1.0), "and not on the black")


func test_scatters_with_default_settings_do_not_share_places_or_removals():
	var terrain = Stage.terrain(self, Fields.flat())
	var scatters = range(3).map(func(_index): return Garden.scatter(terrain))
	var places = {}
	var count = 0
	for scatter in scatters:
		for place in Garden.places(scatter.get_transforms(AREA)):
			places[place] = true
			count += 1
	check_eq(places.size(), count, "different places")
	check_eq(scatters[0].seed, 0, "the first stays as it is")
	var ids = Garden.ids(scatters[1], AREA)
	scatters[0].remove_instances(Garden.ids(scatters[0], AREA))
	check_eq(Garden.ids(scatters[1], AREA), ids, "after the first is felled")
	check_eq(Garden.scatter(terrain, {density = 0.1}).seed, 0, "at another density")
	for turn in 2:
		check_eq(Garden.scatter(terrain, {seed = 7}).seed, 7, "a chosen seed")
