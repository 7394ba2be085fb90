extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Biomes = preload("biomes.gd")
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Stage = preload("res://tests/support/stage.gd")
const Waters = preload("res://tests/water/waters.gd")
const EAST = Vector3(50, 0, 0)
const WEST = Vector3(-50, 0, 0)
const AREA = Rect2(-60, -20, 120, 40)


func xs_of(scatter):
	return Array(scatter.get_transforms(AREA)).map(func(it): return it.origin.x)


func test_heights_ground_and_plants_share_one_border():
	var terrain = Stage.terrain(self, Fields.flat(5.0))
	var red = Biomes.ground(Color.RED)
	var biome = Biomes.add(terrain, Biomes.east_of(0.0), [red], [Fields.map_layer([[10.0]])])
	for x in range(-20, 21):
		var at = Vector3(x + 0.25, 0, 3)
		var share = clampf(0.5 + at.x / 20.0, 0.0, 1.0)
		check_near(terrain.get_height(at), 5.0 + 10.0 * share, 0.01, "height at %s" % at.x)
		check_near(terrain.get_biome_weights(at).get(biome, 0.0), share, 0.001, "share")
		check_near(terrain.get_ground_weights(at).get(red, 0.0), share, 0.001, "ground's share")
		check_eq(terrain.get_biome(at), biome if share > 0.5 else null, "biome")
		check_eq(terrain.get_ground_layer(at) == red, share > 0.5, "ground")
	var xs = xs_of(Garden.scatter(biome, {density = 1.0}))
	check(xs.min() > -10.0 and xs.min() < -5.0, "plants thin out across the border")
	check_near(xs.size(), 2400, 100, "plants")
	check_near(terrain.height_field.get_height(Vector2(50, 0)), 5.0, 0.0, "the field itself")


func test_later_biomes_lie_on_top_and_follow_the_tree():
	var terrain = Stage.terrain(self, Fields.flat())
	var all = Biomes.add(terrain, null, [], [Fields.map_layer([[1.0]])])
	var east = Biomes.add(terrain, Biomes.east_of(0.0), [], [Fields.map_layer([[7.0]])])
	var scatter = Garden.scatter(all, {density = 1.0})
	check_eq([terrain.get_biome(WEST), terrain.get_biome(EAST)], [all, east], "biomes")
	check_eq([terrain.get_height(WEST), terrain.get_height(EAST)], [1.0, 7.0], "heights")
	check(xs_of(scatter).max() < 10.0, "the lower one's plants stay out")
	terrain.move_child(east, 0)
	await frames(2)
	check_eq([terrain.get_biome(EAST), terrain.get_height(EAST)], [all, 1.0], "reordered")
	all.enabled = false
	check(terrain.get_biome(WEST) == null and terrain.get_biome(EAST) == east, "disabled")
	check_eq(xs_of(scatter), [], "plants of a disabled biome")
	east.free()
	check(terrain.get_biome(EAST) == null and terrain.get_height(EAST) == 0.0, "freed")


func test_cliffs_hold_unless_a_layer_has_slopes_of_its_own():
	var terrain = Stage.terrain(self, Fields.slope(60.0))
	var layer = Biomes.ground(Color.RED)
	var biome = Biomes.add(terrain, null, [layer])
	var scatter = Garden.scatter(biome, {ground_layer = 0})
	check_eq(terrain.get_ground_layer(EAST).resource_name, "Rock", "on a cliff")
	check_eq(xs_of(scatter), [], "plants of the biome's layer")
	layer.max_slope = 70.0
	check_eq(terrain.get_ground_layer(EAST), layer, "with a limit")
	check(xs_of(scatter).size() > 1000, "and its plants")
	biome.ground_layers = [GroundLayer.new(), GroundLayer.new()]
	terrain.height_field = Fields.slope(32.0)
	check_near(terrain.get_ground_weights(EAST).values()[0], 0.5, 0.01, "rock, at its border")


func test_paint_lies_on_a_biome_and_no_brush_moves_its_border():
	var terrain = Stage.terrain(self, Fields.flat())
	var low = TerrainMask.new()
	low.max_value = 5.0
	var biome = Biomes.add(terrain, low, [Biomes.ground(Color.RED)])
	terrain.raise(WEST, 10.0, 20.0)
	terrain.paint(EAST, 5.0, 4, 1.0)
	check_eq(terrain.get_biome(WEST), biome, "on a heap")
	check_eq(terrain.get_ground_layer(EAST).resource_name, "Dirt", "paint")


func test_a_saved_biome_drops_in_beside_a_terrain():
	var biome = TerrainBiome.new()
	biome.mask = Biomes.east_of(0.0)
	biome.add_ground_layer(Biomes.ground(Color.RED))
	biome.add_ground_layer(Biomes.ground(Color.BLUE))
	Garden.scatter(biome, {ground_layer = 1, name = "Plants"})
	biome.find_children("*", "", true, false).map(func(it): it.owner = biome)
	save_scene(biome, scratch_path("biome.tscn"))
	biome.free()
	biome = load(scratch_path("biome.tscn")).instantiate()
	add_child(biome)
	var terrain = Stage.terrain(self, Fields.flat())
	terrain.add_ground_layer(Biomes.ground(Color.WHITE))
	await frames(2)
	check_eq(terrain.get_ground_layer(EAST).albedo_color, Color.BLUE, "ground")
	check(xs_of(biome.get_node("Plants")).size() > 1000, "plants on its second layer")


func test_no_biome_dams_a_river():
	var water = Waters.add(self)
	var terrain = water.get_parent()
	var at = Waters.river(water)
	var depth = water.get_depth(at)
	Biomes.add(terrain, null, [], [Fields.map_layer([[30.0]])])
	check_near(water.get_depth(at), depth, 0.3, "depth")


func test_a_seed_gives_another_world_and_zero_the_old_one():
	var terrain = Stage.terrain(self)
	var biome = Biomes.add(terrain, Fields.noise_layer(8.0, 0.02))
	var scatter = Garden.scatter(terrain)
	var places = range(50).map(func(i): return Vector3(37 * i, 0, 11 * i))
	var world = func():
		var biomes = places.map(func(it): return terrain.get_biome(it) == biome)
		return [terrain.get_heights(places), biomes, xs_of(scatter)]
	var first = world.call()
	terrain.seed = 5
	var other = world.call()
	for part in 3:
		check(other[part] != first[part], "part %d differs" % part)
	terrain.seed = 0
	check_eq(world.call(), first, "seed 0")
	terrain.seed = 5
	check_eq(world.call(), other, "the same seed")


func test_bad_settings_are_named():
	var terrain = Stage.terrain(self, Fields.flat())
	var layers = range(28).map(func(_i): return GroundLayer.new())
	Biomes.add(terrain, null, layers, [ErosionLayer.new()]).name = "Moor"
	expect_warning("Moor.height_layers[0].ErosionLayer cannot be in a biome")
	expect_warning("Moor.ground_layers takes the terrain past 32 layers")
	await frames(2)
	check_eq(terrain.get_ground_layer(EAST), layers[26], "the last that fits")
	check_eq(terrain.get_biome(Vector3(NAN, 0, 0)), null, "NaN")
	terrain.free()
	expect_warning("no ancestor or sibling is a ClipmapTerrain")
	Biomes.add(self, null)
	await frames(2)


func test_plants_follow_their_biome_to_another_terrain():
	var terrains = [1.0, 2.0].map(func(it): return Stage.terrain(self, Fields.flat(it)))
	var biome = Biomes.add(self, null)
	var scatter = Garden.scatter(biome)
	for terrain in terrains:
		biome.terrain = terrain
		var copies = scatter.get_transforms(AREA)
		check(copies.size() > 0 and copies[0].origin.y == terrain.get_height(EAST), "plants")


func test_snow_lies_lower_in_hollows_and_facing_north():
	var rows = [[0.0], [100.0], [0.0], [100.0]]
	var terrain = Stage.terrain(self, Fields.of([Fields.map_layer(rows, 200.0)]))
	var line = TerrainMask.new()
	line.source = TerrainMask.SOURCE_SNOW_HEIGHT
	line.min_value = 60.0
	var snow = Biomes.add(terrain, line)
	var has_snow = func(z): return terrain.get_biome(Vector3(0, 0, z)) == snow
	# The north slope, the ridge, the south slope and the valley.
	check_eq([100, 200, 300, 400].map(has_snow), [true, false, false, true], "snow")
