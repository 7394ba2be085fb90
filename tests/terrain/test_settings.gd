extends "res://tests/support/test_case.gd"

const RUNS = ["headless", "gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")


func test_bad_numbers_give_a_warning_that_names_the_property():
	var noise = Fields.noise_layer()
	var map = Fields.map_layer([[1, 2], [3, 4]])
	var terrain = Stage.terrain(self, Fields.of([noise, map]), 100.0)
	var collision = HeightCollision.new()
	terrain.add_child(collision)
	collision.targets = [terrain]
	var cases = [
		[terrain, "view_distance", [NAN, 0.0, -1.0, 1e30]],
		[terrain, "resolution", [0, -8, 1 << 40]],
		[terrain, "snap_interval", [NAN, -1.0, INF]],
		[terrain, "snap_step", [NAN, -1.0, 1e30]],
		[terrain.height_field, "cell_size", [NAN, 0.0, -1.0, 1e30]],
		[noise, "amplitude", [NAN, 1e30]],
		[noise, "frequency", [NAN, 0.0, -1.0, 1e30]],
		[noise, "blend_mode", [-1, 99]],
		[map, "height_scale", [NAN, INF]],
		[map, "height_offset", [NAN]],
		[map, "pixel_size", [Vector2(NAN, 1), Vector2(1, -1), Vector2(1e30, 1)]],
		[map, "position", [Vector2(NAN, 0), Vector2(0, 1e30)]],
		[map, "fade_width", [NAN, -1.0]],
		[map, "edge", [7]],
		[collision, "radius", [NAN, -1.0, 1e30]],
		[collision, "fixed_area", [Rect2(NAN, 0, 1, 1), Rect2(0, 0, -5, 5), Rect2(0, 0, 1e6, 1e6)]],
	]
	for case in cases:
		var good = case[0].get(case[1])
		for bad in case[2]:
			expect_warning(case[1])
			case[0].set(case[1], bad)
			terrain.is_settled()
			await physics_frames(2)
			check(is_finite(terrain.get_height(Vector3(3.5, 0, 7.25))), "%s %s" % [case[1], bad])
		case[0].set(case[1], good)


func test_unusable_layers_are_named_and_passed_over():
	var foreign = Fields.noise_layer()
	var circular = Fields.map_layer([[1]])
	foreign.noise = null
	circular.mask = circular
	var layers = [null, foreign, HeightMapLayer.new(), Curve.new(), circular]
	for text in ["layers[0] is empty", "layers[1].noise", "layers[2].height_map", "Curve", "masks"]:
		expect_warning(text)
	check_eq(Fields.of(layers).get_height(Vector2.ZERO), 1.0)
	circular.mask = null


func test_a_turned_terrain_and_a_plain_material_are_warned_of():
	var terrain = Stage.terrain(self, null, 100.0)
	expect_warning("rotation and scale")
	expect_warning("material_override is a StandardMaterial3D")
	terrain.rotate_y(1.0)
	terrain.material_override = StandardMaterial3D.new()
	await frames(2)


func test_a_freed_target_falls_back_to_the_camera():
	var terrain = Stage.terrain(self, null, 100.0)
	terrain.target = Node3D.new()
	await frames(1)
	terrain.target.free()
	check_eq(terrain.target, null)
	await until(terrain.is_settled, "the terrain")


func test_a_saved_scene_is_small_and_loads_on_a_thread():
	var root = Node3D.new()
	add_child(root)
	var terrain = Stage.terrain(root, Fields.hills(), 100.0)
	terrain.add_child(HeightCollision.new())
	terrain.target = root
	terrain.get_child(0).targets = [root]
	terrain.owner = root
	terrain.get_child(0).owner = root
	await until(terrain.is_settled, "the terrain")
	check(terrain.mesh is ArrayMesh, "it has a mesh")
	var path = scratch_path("terrain.tscn")
	save_scene(root, path)
	check(FileAccess.get_file_as_bytes(path).size() < 2000, "size")
	var loaded = (await load_on_thread(path)).instantiate()
	add_child(loaded)
	var copy = loaded.get_child(0)
	check_eq(copy.get_height(Vector3(40, 0, 9)), terrain.get_height(Vector3(40, 0, 9)))
	check_eq([copy.target, copy.get_child(0).targets], [loaded, [loaded]])
	await until(copy.is_settled, "the loaded terrain")


func test_a_script_on_the_node_does_not_stop_it():
	var script = GDScript.new()
	script.source_code = "extends ClipmapTerrain\nfunc _process(_d): pass\nfunc _ready(): pass"
	script.reload()
	var terrain = script.new()
	terrain.view_distance = 100.0
	add_child(terrain)
	await terrain.settled
	check(terrain.is_settled())


func test_terrain_changed_names_the_area_and_its_handler_may_query():
	var island = Fields.map_layer([[5, 5], [5, 5]], 10.0, Vector2(20, 30))
	island.edge = HeightMapLayer.EDGE_NONE
	var terrain = Stage.terrain(self, Fields.of([island]), 100.0)
	terrain.position.x = 100.0
	var seen = []
	terrain.terrain_changed.connect(
		func(area): seen.append([area, terrain.get_height(area.get_center())])
	)
	island.height_scale = 2.0
	await frames(3)
	check_eq(seen, [[AABB(Vector3(120, 0, 30), Vector3(10, 10, 10)), 10.0]])
