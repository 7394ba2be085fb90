extends "res://tests/meshes/navigation_case.gd"

const RUNS = ["headless"]
const Garden = preload("res://tests/plants/garden.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Waters = preload("waters.gd")


func test_a_sea_level_alone_is_an_endless_sea():
	var water = Waters.add(self, Fields.slope(10.0))
	check(is_nan(water.get_surface_height(Vector3(-100, 0, 0))), "there is none by default")
	water.get_parent().height_field.sea_level = 0.0
	water.get_parent().position = Vector3(0, 5, 0)
	check_eq(water.get_surface_height(Vector3(-100, 999, 5e6)), 5.0)
	check_near(water.get_depth(Vector3(-100, 0, 0)), 17.63, 0.01)
	check_eq(water.get_flow(Vector3(-100, 0, 0)), Vector3.ZERO)
	for dry in [Vector3(1, 0, 0), Vector3.ONE * NAN, Vector3.INF]:
		check(is_nan(water.get_surface_height(dry)) and water.get_depth(dry) == 0.0)
		check_eq(water.get_flow(dry), Vector3.ZERO)


func test_a_river_runs_down_to_still_water():
	var water = Waters.add(self)
	var at = Waters.river(water, 0.3)
	var metres = 0
	while water.get_flow(at) and metres < 50000:
		var next = Waters.drift(water, at, 1)
		if not check(next.y <= at.y + 0.001, "it is wet and no higher at %s" % next):
			return
		at = next
		metres += 1
	check(metres > 100 and metres < 50000 and water.get_depth(at) > 0.0, "%d m" % metres)


func test_answers_follow_an_origin_shift_and_come_on_any_thread():
	var water = Waters.add(self)
	var at = Waters.river(water).round()
	var ask = func(place):
		return [water.get_surface_height(place), water.get_depth(place), water.get_flow(place)]
	var before = ask.call(at)
	var shift = Vector3(-2048, 0, 4096)
	water.get_parent().position = shift
	check_eq(ask.call(at + shift), before)
	var thread = start_thread(ask.bind(at + shift))
	await until(func(): return not thread.is_alive(), "the thread ends")
	check_eq(thread.wait_to_finish(), before)


func test_edits_lie_on_top_and_move_no_river():
	var water = Waters.add(self)
	var terrain = water.get_parent()
	var at = Waters.river(water)
	var below = Waters.drift(water, at, 30)
	var depth = water.get_depth(at)
	terrain.raise(at, 4.0, -2.0)
	check_near(water.get_depth(at), depth + 2.0, 0.3)
	check_eq(water.get_surface_height(at), at.y)
	terrain.raise(at, 15.0, 12.0)
	check_eq(water.get_depth(at), 0.0, "a dam")
	check_eq(water.get_surface_height(below), below.y, "the river beyond it")


func test_a_path_with_water_is_a_river():
	var water = Waters.add(self, Fields.flat())
	var path = Shapers.path(water.get_parent(), [Vector3(0, 0, 50), Vector3(0, 2, -50)])
	path.mode = TerrainPath.MODE_CUT
	check_eq(water.get_depth(Vector3.ZERO), 0.0)
	path.water = true
	check_near(water.get_surface_height(Vector3.ZERO), 0.8, 0.01)
	check_near(water.get_depth(Vector3.ZERO), 0.8, 0.01)
	check(water.get_flow(Vector3.ZERO).normalized().is_equal_approx(Vector3.BACK), "downhill")
	check_near(water.get_parent().get_height(Vector3(3, 0, 0)), 1.0, 0.01, "a bank holds it")
	path.free()
	check_eq(water.get_depth(Vector3.ZERO), 0.0)


func test_plants_keep_out_and_masks_find_the_bank():
	var water = Waters.add(self)
	var at = Waters.river(water)
	var area = Rect2(at.x - 40, at.z - 40, 80, 80)
	var scatter = Garden.scatter(water.get_parent(), {density = 1.0})
	var count = func(holds): return Array(scatter.get_transforms(area)).filter(holds).size()
	var is_wet = func(plant): return water.get_depth(plant.origin) > 0.001
	var all = count.call(func(_plant): return true)
	check(all > 3000 and count.call(is_wet) == 0)
	scatter.mask = TerrainMask.new()
	scatter.mask.source = TerrainMask.SOURCE_WATER_DISTANCE
	scatter.mask.max_value = 3.0
	var reeds = count.call(func(_plant): return true)
	check(reeds > 200 and reeds < all / 4.0, "%d of %d on the banks" % [reeds, all])
	scatter.avoid_water = false
	scatter.mask.source = TerrainMask.SOURCE_FLOW
	scatter.mask.min_value = 0.9
	scatter.mask.max_value = 1.0
	check(count.call(is_wet) > 500, "stones in the bed")


func test_the_built_in_ground_has_dirt_in_beds_and_sand_on_beaches():
	var water = Waters.add(self)
	var terrain = water.get_parent()
	var at = Waters.river(water)
	var aside = water.get_flow(at).normalized().cross(Vector3.UP) * 16.0
	var ground = func(place): return terrain.get_ground_layer(place).resource_name
	check_eq([at, Waters.lake(water), at + aside].map(ground), ["Dirt", "Dirt", "Grass"])
	terrain.height_field = Fields.slope(5.0, 20.0)
	terrain.height_field.sea_level = 20.0
	check_eq([Vector3.ZERO, Vector3(60, 0, 0)].map(ground), ["Sand", "Grass"])


func test_navigation_keeps_out_unless_it_may_wade():
	var terrain = Waters.add(self, Fields.slope(5.0)).get_parent()
	var navigation = TerrainNavigation.new()
	navigation.target = terrain
	navigation.radius = 24.0
	terrain.add_child(navigation)
	var has_mesh = func(x): return distance_to_mesh(on_ground(terrain, x, 0)) < 0.8
	for stage in [[-1e5, 0.0, true, true], [0.0, 0.0, false, false], [0.0, 1.0, true, false]]:
		terrain.height_field.sea_level = stage[0]
		navigation.wading_depth = stage[1]
		await until(navigation.is_settled, "it settles")
		check_eq([10, -5, -18].map(has_mesh), [true, stage[2], stage[3]], str(stage))


func test_bad_settings_are_named():
	var water = TerrainWater.new()
	expect_warning("terrain is empty")
	add_child(water)
	await frames(2)
	check_eq(water.get_depth(Vector3.ZERO), 0.0)
	Stage.terrain(self)
	for property in ["clarity", "waves", "foam"]:
		water.set(property, NAN)
		expect_warning(property + " is NaN")
	check(water.is_settled())
