extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Land = preload("land.gd")
const Stage = preload("res://tests/support/stage.gd")
const MOUND = Vector3(99, 0, 0)


func edited():
	var terrain = Land.flat(self)
	terrain.raise(MOUND, 5.0, 2.0)
	terrain.get_sculpt_layer().mask = Fields.map_layer([[0.5]])
	terrain.get_sculpt_layer().resource_name = "Level"
	return terrain


func check_apart(a, b, what):
	a.raise(Vector3.ZERO, 5.0, 6.0)
	check_eq([a.get_height(Vector3.ZERO), b.get_height(Vector3.ZERO)], [3.0, 0.0], what)
	check_eq([a.get_height(MOUND), b.get_height(MOUND)], [1.0, 1.0], what + ": the masked mound")
	check_eq(a.get_sculpt_layer().resource_name, "Level", what)
	a.get_sculpt_layer().clear()
	check_eq(b.get_height(MOUND), 1.0, what + ": after the other was cleared")


func test_each_instance_of_a_local_field_has_its_own_edits():
	for layer_has_file in [false, true]:
		var terrain = edited()
		terrain.height_field.resource_local_to_scene = true
		if layer_has_file:
			ResourceSaver.save(terrain.get_sculpt_layer(), scratch_path("own.tres"))
			terrain.get_sculpt_layer().take_over_path("res://scratch/own.tres")
		var twin = Stage.terrain(terrain, terrain.height_field)
		twin.owner = terrain
		var packed = PackedScene.new()
		packed.pack(terrain)
		var file = scratch_path("local_%s.tscn" % layer_has_file)
		ResourceSaver.save(packed, file)
		for scene in [packed, load(file)]:
			var instances = [scene.instantiate(), scene.instantiate()]
			instances.map(add_child)
			check_apart(instances[0], instances[1], "two instances")
			check_eq(
				instances[0].get_child(0).get_height(MOUND), 0.0, "a terrain of the same instance"
			)
			check_eq(terrain.get_height(MOUND), 1.0, "the original")


func test_every_kind_of_duplicate_of_a_field_has_its_own_edits():
	for how in [
		["duplicate", false], ["duplicate", true], ["duplicate_deep", 0], ["duplicate_deep", 2]
	]:
		var terrain = edited()
		check_apart(
			Stage.terrain(self, terrain.height_field.callv(how[0], [how[1]])), terrain, str(how)
		)
		check_apart(
			terrain, Stage.terrain(self, terrain.height_field.callv(how[0], [how[1]])), str(how)
		)


func test_a_field_or_a_layer_that_is_shared_on_purpose_stays_shared():
	var terrain = edited()
	var sharing = [terrain.duplicate(), Stage.terrain(self, Fields.of(terrain.height_field.layers))]
	add_child(sharing[0])
	terrain.raise(Vector3.ZERO, 5.0, 6.0)
	for other in sharing:
		check_eq(other.get_height(Vector3.ZERO), 3.0)
	var holder = Resource.new()
	holder.set_meta("fields", [terrain.height_field, sharing[1].height_field])
	for file in ["both.tres", "both.res"]:
		ResourceSaver.save(holder, scratch_path(file))
		var fields = load(scratch_path(file)).get_meta("fields")
		check(fields[0].layers[0] == fields[1].layers[0], "after loading " + file)
