extends "support/rendered_case.gd"
## What far light and biomes add to a frame.

const Biomes = preload("res://tests/biomes/biomes.gd")
const Fields = preload("res://tests/support/fields.gd")
const Waters = preload("res://tests/water/waters.gd")

const RUNS = ["gl_compatibility", "forward_plus"]


func bench_far_light_frame():
	for title in ["off", "on"]:
		var terrain = Scene.terrain(Scene.endless_field())
		terrain.far_shadows = title == "on"
		add_rig(title, scene.view("summit"), terrain)
	await time_rigs("far light")
	report_ratio("far light", "on", "off", "<= 1.1")


## Each has a noise of its own, a height layer and two ground layers. The first is everywhere.
static func with_biomes(count):
	var terrain = Scene.terrain(Waters.field())
	for index in count:
		var mask = Fields.noise_layer(12.0, 0.0007)
		mask.noise.seed = 20 + index
		mask.noise.fractal_octaves = 2
		mask.height_offset = -3.0 if index > 0 else 20.0
		var layers = [GroundLayer.new(), GroundLayer.new()]
		layers[0].built_in = [1, 3, 5, 6][index % 4]
		layers[1].built_in = GroundLayer.BUILT_IN_SCREE
		layers[1].min_slope = 25.0
		Biomes.add(terrain, mask, layers, [Fields.noise_layer(2.0, 0.02)])
	return terrain


func bench_biomes_frame():
	for count in [1, 8]:
		var rig = add_rig(str(count), scene.view("flight"), with_biomes(count))
		rig.camera.position.y = rig.ground.get_height(rig.camera.position) + 150.0
	await time_rigs("biomes")
	report_ratio("biomes", "8", "1", "<= 1.3")
