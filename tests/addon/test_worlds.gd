extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const ADDON = "res://addons/wandering_terrain/"
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")


func places():
	return range(400).map(func(i): return Vector3(i * 9.0, 0, 0).rotated(Vector3.UP, 2.4 * i))


func test_each_world_starts_on_dry_land_and_has_all_its_biomes():
	for title in ["alpine", "islands", "desert"]:
		var world = load(ADDON + "worlds/%s.tscn" % title).instantiate()
		add_child(world)
		await frames(2)
		var terrain = world.terrain
		check_near(terrain.get_height(world.start.position), 0.0, 0.3, title + "'s start")
		check_eq(terrain.get_node("Water").get_depth(world.start.position), 0.0, "water there")
		var found = places().map(terrain.get_biome)
		for biome in terrain.find_children("*", "TerrainBiome"):
			check(biome in found or biome.name in ["Riverbank", "Oasis"], biome.name + " is near")
		world.free()


func test_land_is_moved_to_a_start_that_another_seed_has_flooded():
	var world = load(ADDON + "worlds/alpine.tscn").instantiate()
	world.position = Vector3(30, 5, -20)
	world.get_node("Terrain").seed = 1
	add_child(world)
	var water = world.get_node("Terrain/Water")
	check(water.get_depth(world.position) > 1.0, "the start is flooded")
	world.move_land_to_start()
	await frames(1)
	check_eq(water.get_depth(world.position), 0.0, "depth")
	check_near(world.terrain.get_height(world.position), 5.0, 0.01, "height")


func test_each_biome_drops_into_a_plain_terrain():
	var field = Fields.of([Fields.noise_layer(1500.0, 0.0004)])
	field.sea_level = 0.0
	var terrain = Stage.terrain(self, field)
	var files = ResourceLoader.list_directory(ADDON + "biomes")
	check_eq(files.size(), 7, "biomes")
	for file in files:
		var biome = load(ADDON + "biomes/" + file).instantiate()
		terrain.add_child(biome)
		await frames(2)
		var shown = places().map(terrain.get_ground_layer)
		check(shown.any(func(it): return it in biome.ground_layers), file + " shows")
		biome.free()


func test_the_sun_follows_the_time_of_day():
	var daylight = load(ADDON + "worlds/daylight.tscn").instantiate()
	add_child(daylight)
	daylight.time_of_day = 12.0
	var noon = daylight.sun.light_energy
	check_near(rad_to_deg(asin(daylight.sun.basis.z.y)), daylight.noon_elevation, 0.1, "noon")
	daylight.time_of_day = 30.5
	check(daylight.sun.basis.z.x > 0.95 and noon > 0.0, "the next morning it is in the east")
	daylight.day_length = 24.0
	await frames(61)
	check_near(daylight.time_of_day, 7.5, 0.05, "a second later")
