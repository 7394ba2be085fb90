extends "res://tests/support/test_case.gd"
## Work that has panicked on a worker is not reported as done, and is done later.

const RUNS = ["gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Stage = preload("res://tests/support/stage.gd")


func fail_jobs(failing):
	ClassDB.class_call_static("_TerrainFaults", "fail_jobs", failing)


func test_every_node_waits_for_failed_work_and_makes_it_again():
	if not ClassDB.class_exists("_TerrainFaults"):
		skip("only a development build can be made to fail")
		return
	var camera = Stage.camera(self)
	Stage.sun(self)
	camera.position.y = 20.0
	camera.rotation_degrees.x = -30.0
	var pictures = []
	for fails in [false, true]:
		fail_jobs(fails)
		var terrain = Stage.terrain(self, Fields.of([Fields.noise_layer(10.0)]), 500.0)
		var nodes = [HeightCollision.new(), TerrainNavigation.new(), TerrainOccluder.new()]
		nodes[0].fixed_area = Rect2(-40, -40, 80, 80)
		nodes[1].radius = 8.0
		nodes.map(terrain.add_child)
		nodes += [terrain, Garden.scatter(terrain, {density = 0.02})]
		var patch = TerrainPatch.new()
		patch.visible = false
		terrain.add_child(patch)
		patch.generate_in_background()
		if fails:
			await frames(30)
			for node in nodes:
				check(not node.is_settled(), "%s waits" % node.get_class())
			fail_jobs(false)
		for node in nodes:
			await until(node.is_settled, node.get_class())
		await until(func(): return patch.mesh != null, "the patch")
		await frames(3)
		pictures.append(await picture())
		terrain.free()
	check_eq(Stage.changed_pixels(pictures[0], pictures[1]), 0, "pixels that differ")


func test_an_edit_whose_tiles_failed_is_drawn_later():
	if not ClassDB.class_exists("_TerrainFaults"):
		skip("only a development build can be made to fail")
		return
	var camera = Stage.camera(self)
	camera.position.y = 20.0
	camera.rotation_degrees.x = -90.0
	var terrain = Stage.terrain(self, Fields.flat(), 500.0)
	await until(terrain.is_settled, "the ground")
	fail_jobs(true)
	terrain.set_hole(Vector3.ZERO, 5.0)
	await frames(20)
	check(not terrain.is_settled(), "it waits")
	fail_jobs(false)
	await until(terrain.is_settled, "the edit")
	check(Stage.is_background(Stage.color_at(await picture(), camera, Vector3.ZERO)), "the hole")
