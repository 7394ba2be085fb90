extends "res://tests/soak/soak_case.gd"
## A player's hard use of a shipped world, with its erosion, water, biomes, forests and collision.
## The world lives through all rounds, so nothing that it holds is hidden by a reload.

const RUNS = ["headless"]
const Shapers = preload("res://tests/support/shapers.gd")
const WALKER = preload("res://addons/wandering_terrain/example/walker.tscn")
const WORLD = preload("res://addons/wandering_terrain/worlds/alpine.tscn")
const NEW_GAME = "res://scratch/new.edits"
const SAVED_GAME = "res://scratch/saved.edits"
const FOREST = "Terrain/ConiferForest/Trees"
const LEAST_ROUNDS = 4

var world = WORLD.instantiate()
var terrain = world.get_node("Terrain")
var forest = world.get_node(FOREST)
var shifter = OriginShifter.new()
var player
var felled_count = 0


func _ready():
	add_child(world)
	player = add_player(world)
	add_child(shifter)
	terrain.get_sculpt_layer().save_to_file(NEW_GAME)


## The field stays the same, so its caches are never emptied, and must be bounded.
func test_a_journey_without_end_keeps_memory_flat():
	await soak(world, travel, LEAST_ROUNDS)
	check(felled_count > 0, "trees were felled")


## A new seed empties the caches, so what is left has leaked.
func test_new_seeds_settings_and_reloads_keep_memory_flat():
	make_solid(world)
	if plan.options:
		var one_of_each = {}
		for object in owners():
			one_of_each[object.get_class()] = object
		await flip_every_switch(one_of_each.values())
	await soak(world, change_the_world, LEAST_ROUNDS)
	check(felled_count > 0, "trees were felled")


func travel():
	# The short form has no time to fill the caches, so it stays where they are full.
	for stop in 3 if plan.options else 1:
		var place = around(5e5 if plan.options else 50.0)
		if stop == 0:
			await terrain.prepare(place, 100.0)
		teleport(place)
		await play()
	await settle(world)
	await draw()
	start_again()


func change_the_world():
	show_plants(true)
	terrain.seed = random.randi_range(1, 1 << 30)
	teleport(around(5e4))
	var felled = await play()
	var copy = reload(world, "res://scratch/world.tscn")
	check_same(copy, felled)
	add_player(copy)
	var restore = []
	for change in 12:
		restore.push_front(change_a_setting(pick(owners())))
		await frames(1)
	await draw()
	# Mostly with its work unfinished, as when a player quits.
	if random.randf() < 0.3:
		await settle(copy)
	copy.get_parent().free()
	for undo in restore:
		undo.call()
	terrain.seed = 0
	start_again()
	# Spare MultiMeshes, and the channels of paint that is gone, differ by 14 MB and more from round
	# to round. Hiding the plants frees the first and makes the terrain choose its channels anew.
	await settle(world)
	show_plants(false)


## Walks, digs, builds a road, drops a crate, fells and plants trees, and then saves and loads.
## Returns the ids of the felled trees.
func play():
	var here = player.global_position
	var road = Shapers.path(terrain, [Vector3.ZERO, Vector3(40, 0, 10)])
	road.global_position = here + Vector3(-20, 0, 30)
	road.snap_to_ground()
	var crate = drop_crate(here + Vector3(3, 4, 0))
	forest.live_radius = pick([0.0, 20.0])
	Input.action_press("ui_up")
	for step in 6:
		edit(here + around(12.0) + Vector3(25, 0, 0))
		await physics_frames(2)
	Input.action_release("ui_up")
	here = player.global_position
	check(here.y > terrain.get_height(here) - 0.2, "the player has not fallen through")

	forest.plant(here + Vector3(0, 0, -20), 8.0, 4.0)
	var trees = forest.get_instances(Rect2(here.x, here.z, 0, 0).grow(40.0))
	var felled = PackedInt64Array(trees.slice(0, 20).map(func(it): return it.id))
	felled_count += forest.remove_instances(felled)
	await physics_frames(2)

	var edits = terrain.get_sculpt_layer()
	var saved = edits.to_bytes()
	check_eq(edits.save_to_file(SAVED_GAME), OK, "saving")
	check_eq(edits.load_from_file(NEW_GAME), OK, "a new game")
	await frames(1)
	check_eq(edits.load_from_file(SAVED_GAME), OK, "loading")
	check(edits.to_bytes() == saved, "the loaded game is the saved one")
	road.free()
	crate.free()
	return felled


func edit(at):
	at.y = player.global_position.y
	var radius = random.randf_range(2.0, 10.0)
	var edits = [
		terrain.raise.bind(at, radius, random.randf_range(-3.0, 3.0)),
		terrain.flatten.bind(at, radius),
		terrain.smooth.bind(at, radius),
		terrain.erode.bind(at, radius),
		terrain.set_hole.bind(at, radius),
		terrain.paint.bind(at, radius, 2),
		terrain.tint.bind(at, radius, Color.BLACK),
		terrain.wet.bind(at, radius),
	]
	pick(edits).call()


func check_same(copy, felled):
	var here = player.global_position
	check_eq(copy.terrain.get_height(here), terrain.get_height(here), "the reloaded ground")
	var is_gone = func(id): return copy.get_node(FOREST).get_instance(id).is_empty()
	check(Array(felled).all(is_gone), "felled trees stay felled in a reloaded scene")


func start_again():
	terrain.get_sculpt_layer().load_from_file(NEW_GAME)
	forest.live_radius = 0.0
	teleport(world.start.global_position)
	player.velocity = Vector3.ZERO


func show_plants(are_shown):
	for scatter in world.find_children("*", "TerrainScatter"):
		scatter.visible = are_shown


func teleport(place):
	place += shifter.recenter(place)
	player.global_position = Vector3(place.x, terrain.get_height(place) + 0.1, place.z)
	player.reset_physics_interpolation()


func owners():
	var masks = world.find_children("*", "TerrainBiome").map(func(it): return it.mask)
	var field = terrain.height_field
	return ours(world.find_children("*") + [field] + field.layers + terrain.ground_layers + masks)


func add_player(level):
	var walker = WALKER.instantiate()
	walker.terrain = level.terrain
	level.get_parent().add_child(walker)
	return walker


func drop_crate(place):
	var crate = RigidBody3D.new()
	crate.add_child(CollisionShape3D.new())
	crate.get_child(0).shape = BoxShape3D.new()
	crate.position = place
	add_child(crate)
	return crate
