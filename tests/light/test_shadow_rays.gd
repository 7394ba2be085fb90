extends "res://tests/support/test_case.gd"

const RUNS = ["gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Shadows = preload("shadows.gd")
const Stage = preload("res://tests/support/stage.gd")


func test_far_shadows_agree_with_rays_for_three_suns():
	var terrain = Stage.terrain(self, Fields.of([Fields.noise_layer(900.0, 0.0002)]), 8000.0)
	terrain.add_ground_layer(GroundLayer.new())
	terrain.sun = Stage.sun(self)
	var viewport = Shadows.overhead(self, terrain, 384)
	for degrees in [Vector3(-6, 20, 0), Vector3(-12, 125, 0), Vector3(-20, 262, 0)]:
		terrain.sun.rotation_degrees = degrees
		var shares = await Shadows.agreement(self, terrain, terrain.sun, viewport)
		check(shares.x >= 0.95, "%s agree for %s" % [shares.x, degrees])
		check(shares.y > 0.15 and shares.y < 0.85, "%s lie in shadow" % shares.y)
