extends "res://tests/support/test_case.gd"
## The tools beyond raising and painting, and a TerrainBrush.

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")
const Land = preload("land.gd")
const EVERYWHERE = Rect2(-200, -200, 400, 400)


func bare_scatter(terrain):
	var scatter = TerrainScatter.new()
	scatter.name = "Planted"
	scatter.density = 0.0
	for title in ["Oak", "Birch"]:
		var child = MeshInstance3D.new()
		child.name = title
		child.mesh = BoxMesh.new()
		scatter.add_child(child)
	terrain.add_child(scatter)
	return scatter


func test_ramp_terrace_roughen_and_erode_take_global_positions():
	var terrain = Stage.terrain(self, Fields.slope(15.0))
	terrain.position = Vector3(100, 7, -50)
	terrain.ramp(Vector3(80, 10, -50), Vector3(120, 20, -30), 6.0)
	check_near(terrain.get_height(Vector3(90, 0, -45)), 12.5, 1e-3, "on the ramp")
	var treads = 0
	terrain.terrace(Vector3(100, 0, 0), 30.0, 5.0)
	for x in range(88, 112):
		treads += int(is_zero_approx(wrapf(terrain.get_height(Vector3(x, 0, 0)) - 7.0, -2.5, 2.5)))
	check(treads > 14, "most of a terrace is at a multiple of its step")
	var spot = Vector3(103, 0, 60)
	var plain = terrain.get_height(spot)
	terrain.roughen(spot, 10.0, 2.0)
	check(absf(terrain.get_height(spot) - plain) > 0.01, "rough")
	terrain.roughen(spot, 10.0, -2.0)
	check_eq(terrain.get_height(spot), plain, "the opposite amount")
	terrain.erode(spot, 20.0)
	check(terrain.get_height(spot) != plain, "eroded")


func test_tint_and_wetness_are_edits_that_can_be_taken_away():
	var terrain = Land.flat(self)
	var layer = terrain.get_sculpt_layer()
	terrain.tint(Vector3.ZERO, 5.0, Color.RED)
	terrain.wet(Vector3(100, 0, 0), 5.0)
	check_eq(layer.get_tile_count(), 6, "tiles")
	terrain.tint(Vector3.ZERO, 12.0, Color.TRANSPARENT)
	terrain.wet(Vector3(100, 0, 0), 12.0, 0.0)
	check_eq(layer.get_tile_count(), 0, "tiles afterwards")


func test_a_brush_gives_a_falloff_a_turned_shape_and_a_slope_filter():
	var terrain = Land.flat(self)
	var brush = TerrainBrush.new()
	brush.falloff = 0.0
	var image = Image.create(8, 8, false, Image.FORMAT_RGBA8)
	image.fill_rect(Rect2i(0, 0, 8, 4), Color.WHITE)
	brush.shape = ImageTexture.create_from_image(image)
	terrain.raise(Vector3.ZERO, 10.0, 2.0, brush)
	var corners = [Vector3(9, 0, -9), Vector3(-9, 0, 9), Vector3(9, 0, 9)]
	check_eq(Array(terrain.get_heights(corners)), [2.0, 0.0, 0.0], "its top is toward -Z")
	brush.rotation = 90.0
	start_thread(terrain.raise.bind(Vector3.ZERO, 10.0, 1.0, brush)).wait_to_finish()
	check_eq(Array(terrain.get_heights(corners)), [2.0, 1.0, 0.0], "turned, on a thread")
	brush.shape = null
	brush.min_slope = 30.0
	terrain.set_hole(Vector3.ZERO, 30.0, true, brush)
	check(is_nan(terrain.get_height(Vector3(5, 0, -10))), "a hole in the cliff")
	check_eq(terrain.get_height(Vector3(5, 0, -5)), 2.0, "and none above it")


func test_a_scatter_with_no_density_is_planted_by_hand_and_saved():
	var terrain = Stage.terrain(self, Fields.hills())
	terrain.position = Vector3(10, 5, 10)
	var scatter = bare_scatter(terrain)
	Shapers.path(terrain, [Vector3(-60, 0, -10), Vector3(60, 0, -10)]).width = 6.0
	var birch = scatter.get_node("Birch")
	var count = scatter.plant(Vector3.ZERO, 20.0, 2.0)
	var planted = scatter.get_transforms(EVERYWHERE)
	check(count > 40 and planted.size() == count, "planted")
	check(planted.all(func(it): return absf(it.origin.z) > 3.0), "none on the road")
	var scales = planted.map(func(it): return it.basis.get_scale().x)
	check(scales.min() > 0.79 and scales.max() < 1.21 and scales.max() > scales.min() + 0.2, "sizes")
	var birches = scatter.get_transforms_of(birch, EVERYWHERE).size()
	check(birches > 0 and birches < count, "both children")
	check_eq(scatter.erase(Vector3.ZERO, 21.0, 1.0, birch), birches, "erased")
	var spot = Vector3(70, 900, 3)
	var placed = scatter.get_instance(scatter.place(spot, birch))
	check_eq(placed.source, birch, "the placed one's source")
	check_near(placed.transform.origin.y, terrain.get_height(spot), 1e-4, "on the ground")
	var left = scatter.get_transforms(EVERYWHERE)
	check_eq(left.size(), count - birches + 1, "left")
	scatter.name = "Renamed"
	var opened = Land.reopened(self, terrain, "planted.tscn")
	check_eq(opened.get_node("Renamed").get_transforms(EVERYWHERE), left, "after reopening")


func test_bad_arguments_are_named_and_change_nothing():
	var terrain = Land.flat(self)
	var scatter = bare_scatter(terrain)
	var brush = TerrainBrush.new()
	expect_error("ramp: from and to must be finite, and at most 4096 m apart")
	terrain.ramp(Vector3.ZERO, Vector3(1e6, 0, 0), 4.0)
	expect_error("terrace: step is 0.0")
	terrain.terrace(Vector3.ZERO, 4.0, 0.0)
	expect_error("tint: color.g is 2.0")
	terrain.tint(Vector3.ZERO, 4.0, Color(0, 2, 0))
	expect_error("plant: spacing is NaN")
	scatter.plant(Vector3.ZERO, 4.0, NAN)
	expect_error("is not a child with a mesh")
	scatter.place(Vector3.ZERO, terrain)
	brush.shape = ImageTexture.new()
	expect_error("raise: brush.shape has no pixels")
	terrain.raise(Vector3.ZERO, 4.0, 1.0, brush)
	brush.shape = null
	brush.falloff = -1.0
	expect_error("erase: brush.falloff is -1.0")
	scatter.erase(Vector3.ZERO, 4.0, 1.0, null, brush)
	check(terrain.height_field.layers.is_empty(), "no edits")


func test_two_scatters_are_planted_at_different_places():
	var terrain = Stage.terrain(self, Fields.flat())
	var places = []
	for title in ["Spruces", "Oaks"]:
		var scatter = bare_scatter(terrain)
		scatter.name = title
		scatter.plant(Vector3.ZERO, 20.0, 4.0)
		places.append(scatter.get_transforms(EVERYWHERE).map(func(it): return it.origin))
	check(places[0].size() > 10, "planted")
	check_eq(places[0].filter(func(it): return it in places[1]), [], "on one spot")
