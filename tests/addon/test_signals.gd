extends "res://tests/support/test_case.gd"
## Handlers of the add-on's signals may do anything, even free the node that emits.

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")


## Adds a node below `holder`, and gives its signal, which is about to be emitted.
func coming(title, holder):
	if title == "generated":
		var patch = TerrainPatch.new()
		holder.add_child(patch)
		patch.generate_in_background()
		return patch.generated
	if title == "shifted":
		var shifter = OriginShifter.new()
		holder.add_child(shifter)
		Stage.camera(holder).position.x = 5000.0
		return shifter.shifted
	var terrain = Stage.terrain(holder, Fields.flat())
	if title == "map_updated":
		var navigation = TerrainNavigation.new()
		navigation.radius = 8.0
		terrain.add_child(navigation)
		return navigation.map_updated
	terrain.raise(Vector3.ZERO, 3.0, 1.0)
	terrain.raise(Vector3(500, 0, 0), 3.0, 1.0)
	return Signal(terrain, title)


func test_a_handler_may_free_the_node_or_its_parent():
	for title in ["generated", "settled", "terrain_changed", "map_updated", "shifted"]:
		# Godot refuses to free a script's node directly while one of its functions runs.
		for frees_parent in [true] if title == "shifted" else [false, true]:
			var holder = Node3D.new()
			add_child(holder)
			var awaited = coming(title, holder)
			var emitter = awaited.get_object()
			await awaited
			(holder if frees_parent else emitter).free()
			await frames(2)
			check(not is_instance_valid(emitter), title)


func test_every_kind_of_connection_is_served_as_godot_would():
	var terrain = Stage.terrain(self, Fields.flat())
	var calls = []
	var changed = terrain.terrain_changed
	changed.connect(func(_area): calls.append("later"), CONNECT_DEFERRED)
	changed.connect(func(_area): calls.append("once"), CONNECT_ONE_SHOT)
	changed.connect((func(_area, word): calls.append(word)).bind("bound"))
	changed.connect((func(source): calls.append(source)).unbind(1), CONNECT_APPEND_SOURCE_OBJECT)
	for blocked in [false, true, false]:
		terrain.set_block_signals(blocked)
		terrain.raise(Vector3(9, 0, 9), 3.0, 1.0)
		await frames(2)
	check_eq(calls, ["once", "bound", terrain, "later", "bound", terrain, "later"])


func test_a_handler_with_the_wrong_arguments_is_reported():
	expect_error("Error calling from signal 'settled'")
	Stage.terrain(self, Fields.flat()).settled.connect(func(_extra): pass, CONNECT_ONE_SHOT)
	await frames(3)
