extends "res://tests/support/test_case.gd"
## Saved games and peers rely on heights, plants and bytes staying the same to the bit.
## `expected.json` has a hash for each item of each test. A test that finds others writes them to
## `target/projects`, and its failure says where.

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Land = preload("res://tests/editing/land.gd")
const Scene = preload("scene.gd")
const Stage = preload("res://tests/support/stage.gd")
const Waters = preload("res://tests/water/waters.gd")
const EXPECTED = "res://tests/bits/expected.json"
const AREA = Rect2(-32, -32, 64, 64)

var found := {}


func note(item, bytes):
	check(not bytes.is_empty() and not found.has(item), item + " is new and holds something")
	found[item] = Land.digest(bytes)


## On and between the vertices near `center`, and then ever farther from it.
func note_heights(item, terrain, center = Vector3.ZERO):
	var places = PackedVector3Array()
	for step in [0.875, 61.25, 30011.0]:
		var reach = 48 if step < 1.0 else 12
		for z in range(-reach, reach):
			for x in range(-reach, reach):
				places.append(center + Vector3(x, 0, z) * step)
	var heights = terrain.get_heights(places)
	for index in heights.size():
		# A hole is any NaN.
		if is_nan(heights[index]):
			heights[index] = INF
	note(item + ": heights", heights.to_byte_array())


func is_edited(terrain):
	return terrain.height_field and terrain.height_field.layers.any(func(it): return it is SculptLayer)


func note_plants(item, scatter, area = AREA):
	# On edited ground the released plants are those that were planted again.
	var terrains = find_children("*", "ClipmapTerrain", true, false)
	scatter.replant_after_sculpting = terrains.any(is_edited)
	var plants = Array(scatter.get_transforms(area))
	check(plants.size() > 0, item + " has plants")
	plants.sort_custom(func(a, b): return a.origin < b.origin)
	var columns = PackedVector3Array()
	for plant in plants:
		columns.append_array([plant.basis.x, plant.basis.y, plant.basis.z, plant.origin])
	note(item + ": plants", columns.to_byte_array())


func note_bytes(item, terrain):
	var edits = terrain.get_sculpt_layer()
	note(item + ": bytes", edits.to_bytes())
	note(item + ": bytes of an area", edits.to_bytes(Rect2(-13.5, -6, 30, 21.25)))


func note_layers(item, terrain, layers):
	var scatter = Garden.scatter(terrain, {density = 0.7})
	for layer in layers:
		scatter.ground_layer = layer
		note_plants("%s, on layer %d" % [item, layer], scatter)
	scatter.free()


func compare(group):
	var expected = JSON.parse_string(FileAccess.get_file_as_string(EXPECTED)).get(group, {})
	for item in found.merged(expected):
		check_eq(found.get(item, "nothing"), expected.get(item, "nothing"), item)
	if found != expected:
		var path = scratch_path("bits_%s.json" % group)
		FileAccess.open(path, FileAccess.WRITE).store_string(JSON.stringify(found, "\t"))
		check(false, "today's hashes are in " + path)


## Ground layers that were saved without an id would get a random one.
func open_with_ids(path):
	var scene = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE_DEEP)
	var state = scene.get_state()
	for property in state.get_node_property_count(0):
		if state.get_node_property_name(0, property) == "ground_layers":
			var layers = state.get_node_property_value(0, property)
			for index in layers.size():
				if layers[index].get("_id") == 0:
					layers[index].set("_id", 1000 + index)
	add_child(scene.instantiate())
	return get_child(-1)


func apply(terrain, stroke):
	terrain.callv(stroke[0], stroke.slice(1))


func edited_terrain(ground_layers):
	var terrain = Stage.terrain(self, Scene.field())
	terrain.ground_layers = ground_layers
	Scene.add_stamps(terrain)
	Scene.add_paths(terrain)
	for stroke in Scene.strokes().values():
		apply(terrain, stroke)
	return terrain


func test_the_demo_is_unchanged():
	Scene.map(0).height_map.save_to_file(scratch_path("bits.exr"))
	for title in ["chase", "fern", "heightmap", "island", "rocks"]:
		var landscape = load("res://demo/scenes/%s.tscn" % title).instantiate()
		if title == "heightmap":
			landscape.path = scratch_path("bits.exr")
		add_child(landscape)
		await until(func(): return landscape.has_started, title + " starts")
		note_heights(title, landscape.terrain)
		for scatter in landscape.find_children("*", "TerrainScatter"):
			var area = Rect2(-8, -24, 32, 32)
			note_plants("%s, %s" % [title, scatter.name], scatter, area)
		landscape.free()
	var fields = {
		"mountains' field": load("res://tests/bits/ridges.tres"),
		# The scene may have its map from an earlier run.
		"island's recipe": load("res://demo/scenes/island.gd").call("_recipe"),
	}
	for title in fields:
		var image = fields[title].bake_image(Vector2(-2000, -2000), Vector2i(128, 128), 31.5)
		note(title + ": image", image.get_data())
	compare("demo")


func test_the_worlds_are_unchanged():
	for title in ["alpine", "islands", "desert"]:
		var world = load("res://addons/wandering_terrain/worlds/%s.tscn" % title).instantiate()
		add_child(world)
		for world_seed in [0, 7]:
			world.terrain.seed = world_seed
			var corner = Vector2(-400, -400)
			var image = world.terrain.bake_image(corner, Vector2i(64, 64), 12.5)
			note("%s, seed %d: image" % [title, world_seed], image.get_data())
		world.terrain.seed = 0
		var ids = PackedInt64Array()
		for scatter in world.find_children("*", "TerrainScatter"):
			var area = Rect2().grow(minf(15.0 / sqrt(scatter.density), 200.0))
			ids.append_array(scatter.get_instances(area).map(func(it): return it.id))
		note(title + ": ids", ids.to_byte_array())
		world.free()
	compare("worlds")


func test_erosion_and_its_water_are_unchanged():
	var water = Waters.add(self)
	var terrain = water.get_parent()
	terrain.height_field.sea_level = -50.0
	var places = PackedVector3Array()
	for center in [Waters.river(water), Vector3(5e6, 0, -5e6)]:
		for index in 4096:
			places.append(center.round() + Vector3(index % 64 - 32, 0, (index >> 6) - 32) * 13.0)
	note("eroded: heights", terrain.get_heights(places).to_byte_array())
	var flow_and_depth = func(at): return water.get_flow(at) + Vector3.UP * water.get_depth(at)
	var flows = Array(places).map(flow_and_depth)
	note("eroded: depths and flows", PackedVector3Array(flows).to_byte_array())
	compare("erosion")


func test_the_default_hills_are_unchanged():
	var terrain = Stage.terrain(self)
	note_heights("hills", terrain)
	var scatter = Garden.scatter(terrain)
	note_plants("hills", scatter)
	terrain.position = Vector3(-1e6, 40, 2e6)
	note_heights("far out", terrain)
	note_plants("far out", scatter)
	terrain.position = Vector3.ZERO
	terrain.raise(Vector3.ZERO, 9.0, 2.0)
	note_heights("edited", terrain)
	note_bytes("edited", terrain)
	compare("hills")


func test_the_stored_fixtures_are_unchanged():
	for format in ["format_1", "format_2"]:
		var folder = "res://tests/editing/fixtures/%s/" % format
		var terrain = open_with_ids(folder + "scene.tscn")
		note_plants(format, terrain.get_node("Scree"))
		for file in ["scene.tscn", "scene.edits", "packet.edits", "script.edits"]:
			var item = "%s/%s" % [format, file]
			if file == "packet.edits":
				terrain.get_sculpt_layer().apply_bytes(FileAccess.get_file_as_bytes(folder + file))
			elif file != "scene.tscn":
				terrain.get_sculpt_layer().load_from_file(folder + file)
			note_heights(item, terrain)
			note(item + ": cover", JSON.stringify(Land.cover(terrain)).to_utf8_buffer())
			note_bytes(item, terrain)
		terrain.free()
	var maps = "res://tests/files/fixtures/"
	var map = load(maps + "height_map_format_1.tres")
	note("height_map_format_1: bytes", map.get("_data"))
	var fields = {
		height_map_format_1 = Fields.of([Scene.map(0, {height_map = map})]),
		layer_with_copied_texture = Fields.of([load(maps + "layer_with_copied_texture.tres")]),
		tiles_with_places = load(maps + "tiles_with_places.tres"),
	}
	for title in fields:
		note_heights(title, Stage.terrain(self, fields[title]))
	compare("fixtures")


func test_layers_blends_and_masks_are_unchanged():
	var tops = {}
	for blend in Scene.BLENDS:
		var settings = {blend_mode = Scene.BLENDS[blend], height_offset = 0.5}
		tops["noise, " + blend] = Scene.noise(2, settings)
		tops["map, " + blend] = Scene.map(2, settings)
		settings.mask = Scene.nested_mask(3)
		tops["masked noise, " + blend] = Scene.noise(2, settings)
		tops["masked map, " + blend] = Scene.map(2, settings)
	for edge in 4:
		for interpolation in 2:
			var settings = {edge = edge, interpolation = interpolation, fade_width = 5.0}
			tops["map, edge %d, interpolation %d" % [edge, interpolation]] = Scene.map(1, settings)
	for type in 6:
		var settings = {noise_type = type, fractal_type = type % 4, domain_warp_enabled = type < 2}
		tops["noise of type %d" % type] = Scene.noise(2, {}, settings)
	tops["disabled mask"] = Scene.noise(2, {mask = Scene.noise(3, {enabled = false})})
	var terrain = Stage.terrain(self)
	for title in tops:
		terrain.height_field = Fields.of([Scene.noise(1), tops[title]])
		note_heights(title, terrain)
	for cell_size in [0.3, 1.0, 4.0]:
		terrain.height_field = Scene.field(cell_size)
		note_heights("all, cells of %.1f m" % cell_size, terrain)
	compare("layers")


func test_stamps_paths_and_brushes_are_unchanged():
	var terrain = Stage.terrain(self, Scene.field())
	terrain.ground_layers = Scene.ground_layers()
	Scene.add_stamps(terrain)
	note_heights("stamps", terrain)
	var strokes = Scene.strokes()
	for title in strokes:
		apply(terrain, strokes[title])
		note_heights(title, terrain)
		note_bytes(title, terrain)
	Scene.add_paths(terrain)
	note_heights("paths", terrain)
	for stroke in Scene.strokes(Vector3(3, 0, -2)).values():
		apply(terrain, stroke)
	note_heights("edits on paths", terrain)
	note_bytes("edits on paths", terrain)
	var edits = terrain.get_sculpt_layer()
	edits.mask = Scene.nested_mask(5)
	note_layers("masked edits", terrain, [1, 3])
	for blend in Scene.BLENDS:
		edits.blend_mode = Scene.BLENDS[blend]
		note_heights("masked edits, " + blend, terrain)
	edits.blend_mode = SculptLayer.BLEND_ADD
	terrain.height_field.add_layer(Scene.noise(9, {amplitude = 0.2, height_offset = 1.0}))
	terrain.height_field.layers[-1].blend_mode = NoiseComponent.BLEND_MULTIPLY
	note_heights("a layer over edits", terrain)
	terrain.height_field.cell_size = 0.5
	for stroke in Scene.strokes(Vector3(-5, 0, 1)).values():
		apply(terrain, stroke)
	note_heights("two cell sizes", terrain)
	note_bytes("two cell sizes", terrain)
	compare("edits")


func test_each_path_alone_is_unchanged():
	var terrain = Stage.terrain(self, Scene.field())
	Scene.add_paths(terrain)
	var paths = terrain.get_children()
	for path in paths:
		paths.map(func(it): it.enabled = it == path)
		note_heights("mode %d" % path.mode, terrain)
		path.mode = TerrainPath.MODE_LEVEL
		terrain.raise(path.curve.get_point_position(1), 6.0, -1.0)
		note_heights("width %d, level and with a crater" % path.width, terrain)
	compare("lone paths")


func test_plants_on_ground_layers_are_unchanged():
	var terrain = edited_terrain([])
	terrain.paint(Vector3(-20, 0, -24), 7.0, 4, 0.7)
	note_bytes("built in", terrain)
	note_layers("built in", terrain, [0, 1, 2, 3, 4])
	terrain.free()
	terrain = Stage.terrain(self, Fields.of([Scene.noise(1, {amplitude = 400.0})]))
	terrain.height_field.layers[0].frequency = 0.1
	var scatter = Garden.scatter(terrain, {density = 0.002})
	for layer in [0, 1, 3]:
		scatter.ground_layer = layer
		note_plants("mountains, on layer %d" % layer, scatter, Rect2(-600, -600, 1200, 1200))
	terrain.free()
	terrain = edited_terrain(Scene.ground_layers())
	note_layers("own", terrain, range(5))
	terrain.splat_map = Scene.splat_map()
	terrain.map_area = Rect2(-25, -28, 48, 52)
	await frames(2)
	await until(terrain.is_settled, "the splat map is read")
	note_layers("splat map", terrain, range(5))
	check(found["own, on layer 3: plants"] != found["splat map, on layer 3: plants"], "it shows")
	compare("ground")


func test_scatter_rules_and_exclusions_are_unchanged():
	var terrain = edited_terrain(Scene.ground_layers())
	var obstacles = Scene.add_obstacles(self)
	var rocks = Garden.scatter(terrain, {density = 0.02, seed = 1}, Garden.box(Vector3.ONE * 3))
	rocks.exclusions = [obstacles.sphere]
	var rules = {
		plain = {},
		slopes = {min_slope = 10.0, max_slope = 28.0},
		heights = {min_height = 0.5, max_height = 3.0},
		clumps = {clumping = 0.8, clump_size = 7.0},
		pose = {align_to_normal = 0.6, height_offset = -0.2, min_scale = 0.3, random_yaw = false},
		mask = {mask = Scene.nested_mask(6)},
		scatter = {exclusions = [rocks]},
		margin = {exclusions = obstacles.values() + [rocks], exclusion_margin = 0.75},
	}
	for title in obstacles:
		rules[title] = {exclusions = [obstacles[title]]}
	var all = {ground_layer = 0, weights = [1.0, 3.0], density = 6.0}
	for title in rules:
		var scatter = Garden.scatter(terrain, rules[title].merged({density = 0.8, seed = 7}))
		note_plants(title, scatter)
		scatter.free()
		all.merge(rules[title], title == "margin")
	var mixed = Garden.scatter(terrain, all)
	mixed.add_child(Scene.turned(Garden.box(), Vector2(0, 2), Vector2(-1, 0)))
	note_plants("all", mixed)
	terrain.position = Vector3(3.25, -2, -7.5)
	await frames(2)
	note_plants("all, with the terrain moved", mixed)
	compare("plants")
