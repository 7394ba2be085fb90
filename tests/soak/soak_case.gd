extends "res://tests/support/test_case.gd"
## Plays rounds that each end in the same state, and checks that memory does not grow over them.
## `cargo xtask soak` goes on for `plan.options.seconds`.

const Api = preload("res://tests/support/api.gd")
const EveryNode = preload("res://tests/support/every_node.gd")
const Memory = preload("memory.gd")

var random = RandomNumberGenerator.new()
var started = Time.get_ticks_msec()


func _ready():
	random.seed = 1
	# Software drawing is slow, so only `draw` draws.
	get_viewport().disable_3d = true


func _exit_tree():
	get_viewport().disable_3d = false


func draw():
	get_viewport().disable_3d = false
	await frames(2)
	get_viewport().disable_3d = true


## `play_round` must leave `root` as it found it.
func soak(root, play_round, least_rounds):
	var deadline = started + plan.options.get("seconds", 0) * 1000
	var readings = []
	while readings.size() < least_rounds or Time.get_ticks_msec() < deadline:
		await play_round.call()
		await settle(root)
		readings.append(Memory.read())
	for figure in Memory.SLACK:
		var values = readings.map(func(reading): return reading[figure])
		var text = "%s: %.1f, then %.1f, then %.1f" % ([figure] + Memory.quarters(values))
		text += ", in %d rounds" % values.size()
		check(Memory.is_flat(values, Memory.SLACK[figure]), text)
		if plan.options:
			print(text)
	if plan.options:
		for index in readings.size():
			print("round %d: %s" % [index + 1, readings[index]])


func settle(root):
	await physics_frames(3)
	# Impostors are taken again only once their materials have been still for 20 frames.
	for wait in [25 if plan.renderer else 3, 3]:
		await until(EveryNode.is_settled.bind(root), "every node settles")
		await physics_frames(wait)


## Those of `objects` whose class is the add-on's.
func ours(objects):
	var classes = Api.classes()
	return objects.filter(func(it): return it and it.get_class() in classes)


## A scatter that has been solid keeps its shapes until its children change. So that every round
## ends with the same objects, all are solid from the start.
func make_solid(root):
	for scatter in root.find_children("*", "TerrainScatter"):
		scatter.collision_enabled = true


## A switch may make a shader or a shape that is then kept, which in a late round looks like a leak.
func flip_every_switch(objects):
	for object in objects:
		for property in Api.properties(object.get_class()):
			if property.type == TYPE_BOOL:
				for turn in 2:
					object.set(property.name, not object.get(property.name))
					await frames(2)


## Shrinks a number or flips a switch of a node or resource, and returns what undoes that.
func change_a_setting(object):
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


## Saves `root` as it is now, and loads it into a world of its own. Free the copy's parent.
func reload(root, path):
	save_scene(root, path)
	var view = SubViewport.new()
	view.own_world_3d = true
	var copy = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate()
	view.add_child(copy)
	add_child(view)
	return copy


func around(reach):
	return Vector3(random.randf_range(-reach, reach), 0, random.randf_range(-reach, reach))


func pick(items):
	return items[random.randi() % items.size()]
