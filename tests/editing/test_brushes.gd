extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")


func test_raise_moves_the_centre_by_its_amount_anywhere_and_nothing_beyond_the_radius():
	for cell_size in [0.3, 1.0, 4.0]:
		var terrain = Stage.terrain(self, Fields.hills(cell_size))
		terrain.position = Vector3(13.25, 40, -7)
		for at in [Vector3.ZERO, Vector3(-31.6, 9, -64.45), Vector3(90000.5, 0, -70000.25)]:
			for radius in [0.1, 3.0, 25.0]:
				var outside = at + Vector3.RIGHT * (radius + 2.5 * cell_size)
				var before = [terrain.get_height(at), terrain.get_height(outside)]
				terrain.raise(at, radius, -2.5)
				check_near(terrain.get_height(at), before[0] - 2.5, 1e-4, "the centre")
				check_eq(terrain.get_height(outside), before[1], "outside")
		check_eq(terrain.height_field.layers.size(), 2, "one SculptLayer was added")


func test_flatten_levels_to_the_centre_and_smooth_evens_out_a_spike():
	var terrain = Stage.terrain(self, Fields.slope(30.0))
	terrain.position.y = 5.0
	terrain.flatten(Vector3(10, 20, 0), 12.0)
	for x in [5.0, 10.0, 14.5]:
		check_near(terrain.get_height(Vector3(x, 0, 1)), 20.0, 1e-4, "level")
	var spike = Vector3(100, 0, 0)
	var plain = terrain.get_height(spike)
	terrain.raise(spike, 1.0, 10.0)
	terrain.smooth(spike, 8.0, 0.5)
	check_near(terrain.get_height(spike) - plain, 5.2, 0.01, "half of the way to the mean")
	terrain.smooth(spike, 8.0, 1.0)
	check(terrain.get_height(spike) - plain < 0.5, "evened out")


func test_a_hole_has_no_height_and_lets_rays_through_until_it_is_closed():
	var terrain = Stage.terrain(self, Fields.hills())
	var at = Vector3(-32.4, 0, 31.7)
	var before = terrain.get_height(at)
	var ray = func(): return terrain.intersect_ray(at + Vector3.UP * 500, at + Vector3.DOWN * 500)
	terrain.set_hole(at, 0.2, true)
	check(is_nan(terrain.get_height(at)) and is_nan(terrain.get_heights([at])[0]), "no height")
	check(ray.call().is_empty(), "the ray passes")
	check(is_finite(terrain.get_height(at + Vector3.RIGHT * 2)), "ground beside it")
	terrain.set_hole(at, 0.2, false)
	check_eq(terrain.get_height(at), before, "closed")
	check_near(ray.call().position.y, before, 1e-3, "the ray hits")
	check_eq(terrain.get_sculpt_layer().get_tile_count(), 0, "tiles left")


func test_edits_stay_on_top_when_the_layers_or_the_cell_size_change():
	var terrain = Stage.terrain(self, Fields.flat(10.0))
	var at = Vector3(40, 0, -8)
	terrain.raise(at, 16.0, 3.0)
	var lid = Fields.map_layer([[50.0]])
	lid.blend_mode = HeightMapLayer.BLEND_REPLACE
	terrain.height_field.add_layer(lid)
	check_near(terrain.get_height(at), 53.0, 1e-4, "over a later layer")
	var first = terrain.get_sculpt_layer()
	terrain.height_field.cell_size = 0.4
	check_near(terrain.get_height(at), 53.0, 1e-4, "on a finer grid")
	terrain.raise(at, 2.0, 1.0)
	check_near(terrain.get_height(at), 54.0, 1e-4, "with a new edit")
	first.mask = Fields.map_layer([[0.5]])
	check_near(terrain.get_height(at), 52.5, 1e-4, "with the first masked")
	first.enabled = false
	check_near(terrain.get_height(at), 51.0, 1e-4, "with the first disabled")


func test_a_terrain_without_a_field_keeps_its_hills_and_saves_its_edits():
	var terrain = Stage.terrain(self)
	var places = []
	for i in 200:
		places.append(Vector3(100 + i * 37.3, 0, -i * 91.7))
	var hills = terrain.get_heights(places)
	terrain.raise(Vector3.ZERO, 10.0, 5.0)
	check_eq(terrain.get_heights(places), hills, "the hills")
	save_scene(terrain, scratch_path("edited.tscn"))
	var loaded = load(scratch_path("edited.tscn")).instantiate()
	add_child(loaded)
	places.append(Vector3.ZERO)
	check_eq(loaded.get_heights(places), terrain.get_heights(places), "after loading")


func test_only_the_touched_areas_are_announced():
	var terrain = Stage.terrain(self, Fields.hills())
	await frames(2)
	var areas = []
	terrain.terrain_changed.connect(areas.append)
	terrain.raise(Vector3.ZERO, 8.0, 1.0)
	terrain.paint(Vector3(5000, 0, 0), 8.0, 1, 1.0)
	await frames(2)
	check_eq(areas.size(), 2, "areas")
	for area in areas:
		check_near(Vector2(area.size.x, area.size.z), Vector2(16, 16), 3.0, "its size")


func test_bad_arguments_are_refused_and_change_nothing():
	var terrain = Stage.terrain(self)
	var refusals = [
		["raise: center is NaN", terrain.raise.bind(Vector3(NAN, 0, 0), 5.0, 1.0)],
		["flatten: center is NaN", terrain.flatten.bind(Vector3(0, NAN, 0), 5.0)],
		["set_hole: center is NaN, or over", terrain.set_hole.bind(Vector3(1e20, 0, 0), 5.0)],
		["at most 512 m", terrain.raise.bind(Vector3.ZERO, 513.0, 1.0)],
		["radius is NaN", terrain.smooth.bind(Vector3.ZERO, NAN)],
		["radius is -1.0", terrain.set_hole.bind(Vector3.ZERO, -1.0)],
		["amount is inf", terrain.raise.bind(Vector3.ZERO, 5.0, INF)],
		["layer is 32", terrain.paint.bind(Vector3.ZERO, 5.0, 32)],
		["strength is 2.0", terrain.paint.bind(Vector3.ZERO, 5.0, 1, 2.0)],
	]
	for refusal in refusals:
		expect_error(refusal[0])
		refusal[1].call()
	check_eq(terrain.height_field, null, "the field")
