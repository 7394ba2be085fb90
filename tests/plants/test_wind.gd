extends "res://tests/support/test_case.gd"

const RUNS = ["forward_plus", "gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("garden.gd")
const Stage = preload("res://tests/support/stage.gd")
## At this speed the gusts stand still, so a plant moves only if its wind changes.
const FROZEN = {wind_strength = 3.0, wind_speed = 0.0, wind_direction = Vector2(1, 0.4)}

var shifter = OriginShifter.new()
var camera


func _ready():
	var terrain = Stage.terrain(self, Fields.flat(), 100.0)
	terrain.hide()
	add_child(shifter)
	camera = Stage.camera(self)
	camera.look_at_from_position(Vector3(0, 0.8, 1.6), Vector3.UP * 0.5)


func plants():
	return [Garden.fern(FROZEN), Garden.tree(FROZEN.merged({height = 1.4}))]


func first_picture_of(plant):
	add_child(plant)
	if plant is ProceduralTree:
		var material = plant.get_active_material(0)
		var textures = ["_leaf_texture", "_bark_texture"]
		await until(func(): return textures.all(material.get_shader_parameter), "its textures")
	await frames(3)
	var image = await picture()
	check(Garden.covered(image).size() > 1000, "it is drawn")
	return image


func test_a_lone_plant_keeps_its_pose_in_an_origin_shift():
	shifter.distance = 64
	shifter.process_mode = PROCESS_MODE_DISABLED
	for plant in plants():
		var before = await first_picture_of(plant)
		await get_tree().process_frame
		# After every node's turn in this frame.
		shifter.recenter.call_deferred(Vector3(128, 0, 64))
		var after = await picture()
		check_eq(plant.global_position, Vector3(-128, 0, -64), "it has shifted")
		var changed = Stage.changed_pixels(before, after, 0.25)
		check(changed < 30, "%d pixels of the %s" % [changed, plant.get_class()])
		shifter.recenter(Vector3(-128, 0, -64))
		plant.free()


func test_a_scattered_plant_takes_a_new_direction():
	for plant in plants():
		var scatter = Garden.scatter(self, {density = 0.0, impostors_enabled = false}, plant)
		# This stops a tree's own processing.
		scatter.live_radius = 0.01
		scatter.add_instance(plant, Transform3D.IDENTITY)
		await until(scatter.is_settled, "the scatter")
		await frames(8)
		var before = await picture()
		plant.wind_direction = Vector2(-1, 0.2)
		await frames(72)
		var after = await picture()
		check(Stage.changed_pixels(before, after, 0.25) > 100, "it leans another way")
		await frames(8)
		check_eq(Stage.changed_pixels(after, await picture()), 0, "the fade has ended")
		scatter.free()


func test_a_new_direction_or_speed_fades_in():
	for change in [{wind_direction = Vector2(-1, 0.2)}, {wind_speed = 0.05}]:
		for plant in plants():
			plant.position.x = 0.1
			var before = await first_picture_of(plant)
			Garden.configure(plant, change)
			var step = Stage.changed_pixels(before, await picture(), 0.25)
			await frames(62)
			var last = await picture()
			var whole = Stage.changed_pixels(before, last, 0.25)
			var text = "%s, %s: %d pixels, then %d" % [plant.get_class(), change, step, whole]
			check(whole > 100 and step < whole / 4, text)
			if "wind_direction" in change:
				var fresh = plant.duplicate()
				plant.free()
				plant = fresh
				var same = await first_picture_of(fresh)
				check_eq(Stage.changed_pixels(last, same, 0.25), 0, "as if it had always blown")
			plant.free()
