extends "support/rendered_case.gd"
## What water over half of the picture adds to a frame.

const Waters = preload("res://tests/water/waters.gd")

const RUNS = ["gl_compatibility", "forward_plus"]


func bench_water_frame():
	var field = Waters.field()
	field.sea_level = -25.0
	for title in ["dry", "wet"]:
		add_rig(title, Transform3D.IDENTITY, Scene.terrain(field))
	var water = TerrainWater.new()
	rigs.wet.ground.add_child(water)
	var is_open = func(at):
		return range(0, 600, 30).all(func(it): return water.get_depth(at + Vector3(0, 0, -it)) > 3.0)
	var eye = Waters.find(water, is_open) + Vector3.UP * 3.0
	for rig in rigs.values():
		rig.camera.position = eye
	await until(func(): return rigs.wet.ground.is_settled() and water.is_settled(), "the water")
	await time_rigs("water")
	report_ratio("water over half of the picture", "wet", "dry", "<= 1.3")
