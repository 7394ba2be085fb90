extends "res://tests/support/test_case.gd"

const RUNS = ["forward_plus", "gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain
var camera


func set_up():
	terrain = Stage.terrain(self, Fields.flat(), 500.0)
	terrain.material_override = Stage.unshaded("ALBEDO = vec3(0.0);")
	camera = Stage.camera(self)
	camera.look_at_from_position(Vector3(0, 150, 0), Vector3.ZERO, Vector3.FORWARD)


## The share of the picture that is ground.
func covered(viewport = null):
	var image = await picture(viewport)
	image.convert(Image.FORMAT_L8)
	return float(image.get_data().count(0)) / image.get_data().size()


func test_rings_follow_visibility_layers_and_the_tree():
	set_up()
	await until(terrain.is_settled, "the terrain")
	check_eq(await covered(), 1.0, "at first")
	hide()
	check_eq(await covered(), 0.0, "under a hidden parent")
	show()
	check_eq(await covered(), 1.0, "shown again")
	terrain.layers = 2
	camera.cull_mask = 1
	check_eq(await covered(), 0.0, "on another layer")
	camera.cull_mask = 2
	check_eq(await covered(), 1.0, "on the camera's layer")
	remove_child(terrain)
	check_eq(await covered(), 0.0, "removed")
	add_child(terrain)
	await terrain.settled
	check_eq(await covered(), 1.0, "added again")
	terrain.free()
	check_eq(await covered(), 0.0, "freed")


func test_hiding_works_while_paused():
	set_up()
	await until(terrain.is_settled, "the terrain")
	get_tree().paused = true
	terrain.hide()
	check_eq(await covered(), 0.0)
	get_tree().paused = false


func test_a_duplicate_outlives_its_original():
	set_up()
	await until(terrain.is_settled, "the terrain")
	expect_warning("material_override is in use by another terrain")
	var copy = terrain.duplicate()
	add_child(copy)
	await frames(1)
	terrain.free()
	await until(copy.is_settled, "the copy")
	check_eq(await covered(), 1.0)


func test_freeing_while_workers_are_busy_leaves_nothing():
	set_up()
	terrain.free()
	for turn in 6:
		var busy = Stage.terrain(self, Fields.hills(), 8000.0)
		busy.material_override = Stage.unshaded("ALBEDO = vec3(0.0);")
		check(not busy.is_settled(), "workers have tiles to make")
		await frames(turn % 2)
		busy.free()
	check_eq(await covered(), 0.0)


func test_terrains_in_separate_worlds_keep_apart():
	set_up()
	var other = SubViewport.new()
	other.own_world_3d = true
	other.size = Vector2i(64, 64)
	other.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(other)
	Stage.camera(other).transform = camera.transform.translated(Vector3(9000, 0, 0))
	await until(terrain.is_settled, "the terrain")
	check_eq(await covered(other), 0.0, "the other world")
	terrain.reparent(other)
	await until(terrain.is_settled, "the moved terrain")
	check_eq([await covered(), await covered(other)], [0.0, 1.0], "after the move")


func test_coarse_ground_shows_while_fine_ground_is_made():
	set_up()
	terrain.view_distance = 8000.0
	# Nothing tells when tiles have been fetched ahead, so the coarse ones come from a first visit.
	for x in [2500.0, 0.0]:
		camera.position.x = x
		await until_undrawn(terrain.is_settled, "the terrain")
	camera.position.x = 2500.0
	check(not terrain.is_settled(), "fine tiles are missing")
	check_eq(await covered(), 1.0)


func test_changed_settings_are_drawn():
	set_up()
	await until(terrain.is_settled, "the terrain")
	terrain.height_field.layers[0].height_offset = 200.0
	await terrain.settled
	check_eq(await covered(), 0.0, "the ground has risen past the camera")
	terrain.height_field = Fields.flat()
	terrain.height_field.cell_size = 0.5
	terrain.resolution = 40
	await terrain.settled
	check_eq(await covered(), 1.0, "another field and resolution")
