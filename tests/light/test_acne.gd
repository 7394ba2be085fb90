extends "res://tests/support/test_case.gd"
## Only the Compatibility renderer offsets shadows by the normal of a vertex.

const RUNS = ["gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")


func test_a_sunny_cliff_does_not_shade_itself():
	var cliff = Fields.map_layer([[0, 24]], 4.0, Vector2(10, 0))
	var terrain = Stage.terrain(self, Fields.of([cliff]), 200.0)
	terrain.add_ground_layer(GroundLayer.new())
	terrain.far_shadows = false
	var camera = Stage.camera(self)
	camera.look_at_from_position(Vector3(-2, 8, 0), Vector3(12, 8, 0))
	var sun = Stage.sun(self)
	await until_undrawn(terrain.is_settled, "the terrain")
	for degrees in [Vector3(-35, -70, 0), Vector3(-75, -90, 0), Vector3(-30, -20, 0)]:
		sun.rotation_degrees = degrees
		var pictures = []
		for has_shadows in [false, true]:
			sun.shadow_enabled = has_shadows
			pictures.append(await picture())
		keep_picture(pictures[1], "acne_%d" % -degrees.x)
		check_near(Stage.difference(pictures[0], pictures[1]), 0.0, 0.004, "sun at %s" % degrees)
