extends "res://tests/support/test_case.gd"
## Rounds of hard use of every node. `cargo xtask soak` goes on for `plan.options.seconds`.

const RUNS = ["headless", "gl_compatibility"]
const Api = preload("res://tests/support/api.gd")
const EveryNode = preload("res://tests/support/every_node.gd")
const Stage = preload("res://tests/support/stage.gd")
const LEAST_ROUNDS = 8
const STEPS = 30
## How much each figure may grow. The allocator keeps some of what it is given back.
const SLACK = {objects = 0, video_mb = 1.0, engine_mb = 2.0, process_mb = 32.0}

var random = RandomNumberGenerator.new()
var world = EveryNode.scene()
var terrain = world.get_node("ClipmapTerrain")
var body = CharacterBody3D.new()


func test_memory_stays_flat_and_the_log_clean():
	random.seed = 1
	add_child(world)
	body.add_child(CollisionShape3D.new())
	body.get_child(0).shape = SphereShape3D.new()
	add_child(body)
	Stage.camera(body).rotation_degrees.x = -20.0
	Stage.sun(self)
	# Software drawing is slow, so one frame in each round is drawn.
	get_viewport().disable_3d = true
	await flip_every_switch()
	var deadline = Time.get_ticks_msec() + plan.options.get("seconds", 0) * 1000
	var readings = []
	while readings.size() < LEAST_ROUNDS or Time.get_ticks_msec() < deadline:
		await play_round()
		readings.append(await read_memory())
		if plan.options:
			print("round %d: %s" % [readings.size(), readings[-1]])
	get_viewport().disable_3d = false

	# Caches fill in the first half. A leak lifts even the lowest of the last readings above it.
	var early = readings.slice(0, readings.size() / 2)
	var late = readings.slice(-maxi(2, readings.size() / 10))
	for figure in SLACK:
		var before = early.map(func(reading): return reading[figure]).max()
		var after = late.map(func(reading): return reading[figure]).min()
		var text = "%s: %.1f, then %.1f, in %d rounds" % [figure, before, after, readings.size()]
		check(after <= before + SLACK[figure], text)
		if plan.options:
			print(text)


func play_round():
	var restore = []
	var copy = null
	var velocity = around(10.0)
	for step in STEPS:
		body.position += velocity
		if random.randf() < 0.1:
			body.position = around(pow(10.0, random.randf_range(1.0, 5.0)))
		body.position.y = terrain.position.y + 45.0
		edit(body.position + around(20.0))
		restore.push_front(change_a_setting())
		if step == STEPS / 2:
			copy = reload()
		get_viewport().disable_3d = step != STEPS - 1
		await frames(2)
	get_viewport().disable_3d = true
	# With its work unfinished, as when a player quits.
	copy.free()
	for undo in restore:
		undo.call()


func edit(at):
	var radius = random.randf_range(1.0, 12.0)
	var edits = [
		terrain.raise.bind(at, radius, random.randf_range(-3.0, 3.0)),
		terrain.flatten.bind(at * Vector3(1, 0, 1), radius),
		terrain.smooth.bind(at, radius),
		terrain.set_hole.bind(at, radius),
		terrain.paint.bind(at, radius, 0),
	]
	pick(edits).call()


func owners():
	var field = terrain.height_field
	var all = world.find_children("*") + [field, field.layers[0], terrain.ground_layers[0]]
	return all.filter(func(it): return it.get_class() in Api.classes())


## A switch may make a shader or a shape that is then kept, which in a late round looks like a leak.
func flip_every_switch():
	for object in owners():
		for property in Api.properties(object.get_class()):
			if property.type == TYPE_BOOL:
				for turn in 2:
					object.set(property.name, not object.get(property.name))
					await frames(2)


## Shrinks a number or flips a switch of any node or resource, and returns what undoes that.
func change_a_setting():
	var object = pick(owners())
	# A minimum that passed its maximum would rightly be warned of.
	var is_free = func(it): return it.name.left(4) not in ["min_", "max_"]
	var property = pick(Api.properties(object.get_class()).filter(is_free))
	var old = object.get(property.name)
	if property.type == TYPE_BOOL:
		object.set(property.name, not old)
	elif property.type in [TYPE_INT, TYPE_FLOAT] and property.hint == PROPERTY_HINT_RANGE:
		var least = float(property.hint_string.get_slice(",", 0))
		var value = maxf(least, old * random.randf_range(0.6, 1.0))
		object.set(property.name, type_convert(value, property.type))
	else:
		return func(): pass
	return func(): object.set(property.name, old)


## Saves the scene as it is now, and loads it into a world of its own.
func reload():
	save_scene(world, "res://scratch/soak.scn")
	var view = SubViewport.new()
	view.own_world_3d = true
	var scene = ResourceLoader.load("res://scratch/soak.scn", "", ResourceLoader.CACHE_MODE_IGNORE)
	view.add_child(scene.instantiate())
	add_child(view)
	return view


## At the start, with no edits, so that every round ends in the same state.
func read_memory():
	# Edits at each cell size have a layer of their own.
	var field = terrain.height_field
	field.layers = field.layers.filter(func(layer): return layer is not SculptLayer)
	body.position = Vector3(0, 45, 0)
	await physics_frames(3)
	# Impostors are taken again only once their materials have been still for 20 frames.
	for wait in [25, 3]:
		await until(EveryNode.is_settled.bind(world), "every node settles")
		await physics_frames(wait)
	return {
		objects = Performance.get_monitor(Performance.OBJECT_COUNT),
		video_mb = Performance.get_monitor(Performance.RENDER_VIDEO_MEM_USED) / 1e6,
		engine_mb = OS.get_static_memory_usage() / 1e6,
		process_mb = resident_megabytes(),
	}


## The engine does not count what Rust allocates. Only Linux tells the whole.
func resident_megabytes():
	var status = FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line = status.get_line()
		if line.begins_with("VmRSS"):
			return line.to_int() / 1000.0
	return 0.0


func around(reach):
	return Vector3(random.randf_range(-reach, reach), 0, random.randf_range(-reach, reach))


func pick(items):
	return items[random.randi() % items.size()]
