extends "res://tests/soak/soak_case.gd"
## Rounds of hard use of every node.

const RUNS = ["headless", "gl_compatibility"]
const Stage = preload("res://tests/support/stage.gd")
const STEPS = 30

var world = EveryNode.scene()
var terrain = world.get_node("ClipmapTerrain")
var body = CharacterBody3D.new()


func test_memory_stays_flat_and_the_log_clean():
	add_child(world)
	body.add_child(CollisionShape3D.new())
	body.get_child(0).shape = SphereShape3D.new()
	add_child(body)
	Stage.camera(body).rotation_degrees.x = -20.0
	Stage.sun(self)
	make_solid(world)
	await flip_every_switch(owners())
	await soak(world, play_round, 8)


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
		restore.push_front(change_a_setting(pick(owners())))
		if step == STEPS / 2:
			copy = reload(world, "res://scratch/soak.scn")
		if step < STEPS - 1:
			await frames(2)
	await draw()
	# With its work unfinished, as when a player quits.
	copy.get_parent().free()
	for undo in restore:
		undo.call()
	# Edits at each cell size have a layer of their own.
	var field = terrain.height_field
	field.layers = field.layers.filter(func(layer): return layer is not SculptLayer)
	body.position = Vector3(0, 45, 0)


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
	return ours(world.find_children("*") + [field, field.layers[0], terrain.ground_layers[0]])
