extends "res://tests/support/bench_case.gd"

const RUNS = ["godot_physics", "jolt"]
const Fields = preload("res://tests/support/fields.gd")
const Shapers = preload("res://tests/support/shapers.gd")
const Stage = preload("res://tests/support/stage.gd")

var random = RandomNumberGenerator.new()


func anywhere(reach):
	return Vector3(random.randf_range(-reach, reach), 0, random.randf_range(-reach, reach))


## A terrain that is solid for 60 m around its origin, on a physics layer of its own.
func solid_terrain():
	var terrain = Stage.terrain(self, Fields.hills())
	terrain.position.y = 1000.0 * get_child_count()
	var collision = HeightCollision.new()
	collision.name = "Collision"
	collision.fixed_area = Rect2(-60, -60, 120, 120)
	terrain.add_child(collision)
	await until(collision.is_settled, "collision")
	return terrain


## The edit, the terrain's turn in the frame, collision's, and a ray that needs the new shapes.
func crater(terrain):
	var at = anywhere(50.0) + terrain.position
	terrain.raise(at, 8.0, -0.5)
	terrain.is_settled()
	terrain.get_node("Collision").is_settled()
	var query = PhysicsRayQueryParameters3D.create(at + Vector3.UP * 300, at + Vector3.DOWN * 300)
	get_world_3d().direct_space_state.intersect_ray(query)


func bench_a_crater_in_every_frame():
	random.seed = 1
	var terrains = {"fresh": await solid_terrain(), "after 10,000 edits": await solid_terrain()}
	for i in 10_000:
		terrains["after 10,000 edits"].raise(anywhere(2000.0), 8.0, -0.5)
	var layer = terrains["after 10,000 edits"].get_sculpt_layer()
	# This also leaves the workers nothing to compress while the craters are timed.
	report("to_bytes of 10,000 craters, all made in this frame", time_call(layer.to_bytes), "ms")
	terrains["among 1,000 stamps and paths"] = await solid_terrain()
	scatter_shapers(terrains["among 1,000 stamps and paths"])
	await physics_frames(5)
	var times = {}
	for i in 150:
		await physics_frames(1)
		# Whichever comes first after the wait finds the processor's caches cold.
		for turn in terrains.size():
			var title = terrains.keys()[(i + turn) % terrains.size()]
			times.get_or_add(title, []).append(time_call(crater.bind(terrains[title])))
	for title in terrains:
		report("Crater of radius 8 m with collision, " + title, median(times[title]), "ms", "< 1")
	var ratio = median(times["after 10,000 edits"]) / median(times["fresh"])
	report("Crater after 10,000 edits, against fresh", ratio, "x", "about 1")
	report("to_bytes of 10,000 craters, later", time_call(layer.to_bytes), "ms")
	report("10,000 craters as bytes", layer.to_bytes().size() / 1e6, "MB")
	for file in ["craters.tres", "craters.res"]:
		var save = func(): ResourceSaver.save(layer, scratch_path(file))
		report("First save of 10,000 craters to " + file, time_call(save), "ms")
		terrains["after 10,000 edits"].raise(anywhere(2000.0), 8.0, -0.5)
		report("Saving them again after a stroke, to " + file, time_call(save), "ms")
		var open = ResourceLoader.load.bind(scratch_path(file), "", ResourceLoader.CACHE_MODE_IGNORE)
		report("Loading them from " + file, time_call(open), "ms")


func scatter_shapers(terrain):
	for i in 500:
		var at = anywhere(5000.0)
		Shapers.path(terrain, [at, at + anywhere(200.0)])
		Shapers.stamp(terrain, [[0.0, 1.0], [1.0, 0.5]], anywhere(5000.0))


func bench_queries_among_edits():
	random.seed = 2
	var terrains = [Stage.terrain(self, Fields.hills()), Stage.terrain(self, Fields.hills())]
	scatter_shapers(terrains[1])
	for i in 2000:
		terrains[1].raise(anywhere(5000.0), 8.0, -0.5)
	for reach in [30.0, 5000.0]:
		var places = PackedVector3Array()
		for i in 20_000:
			places.append(anywhere(reach))
		var times = [[], []]
		for turn in 18:
			times[turn % 2].append(time_call(terrains[turn % 2].get_heights.bind(places)))
		var title = "get_heights within %d m, 3,000 edits, stamps and paths against none" % reach
		report(title, times[1].min() / times[0].min(), "x")
	var single = [[], []]
	for turn in 18:
		var ask = func():
			for i in 2000:
				terrains[turn % 2].get_height(Vector3(i, 0, -i))
		single[turn % 2].append(time_call(ask))
	report("get_height, the same", single[1].min() / single[0].min(), "x")
	var stamp = terrains[1].get_child(1)
	var moves = []
	for i in 100:
		var move = func():
			stamp.position.x += 1.0
			terrains[1].is_settled()
		moves.append(time_call(move))
	report("Moving one of 1,000 stamps and paths", median(moves), "ms")
