extends "support/rendered_case.gd"
## What many ground layers, their masks, and blending objects into the ground add to a frame.

const RUNS = ["gl_compatibility", "forward_plus"]
const Fields = preload("res://tests/support/fields.gd")
const ROCKS = 500


func bench_many_layers():
	for count in [2, 16, 32]:
		var terrain = Products.ours(scene, Scene.endless_field())
		for extra in count - 2:
			# Placed by rules like the others, but above the highest ground: the view stays the same.
			var layer = Products.ground_layer(scene.rock if extra % 2 else scene.grass)
			layer.min_height = Scene.AMPLITUDE + 100.0 * (extra + 1)
			layer.max_height = layer.min_height + 100.0
			terrain.add_ground_layer(layer)
		add_rig("%d layers" % count, scene.view("walking"), terrain)
	add_rig("32 masked layers", scene.view("walking"), masked_terrain())
	await time_rigs("layers")
	for title in ["16 layers", "32 layers", "32 masked layers"]:
		report_ratio("layers", title, "2 layers", "<= 1.25")


## Each of 30 layers lies in patches all over the view, by a mask of its own.
func masked_terrain():
	var terrain = Products.ours(scene, Scene.endless_field())
	for extra in 30:
		var layer = Products.ground_layer(scene.rock if extra % 2 else scene.grass)
		layer.mask = Fields.noise_layer(30.0, 0.004)
		layer.mask.noise.seed = 10 * extra + 10
		layer.mask.height_offset = -15.0
		terrain.add_ground_layer(layer)
	return terrain


func bench_blended_rocks():
	for title in ["no rocks", "plain rocks", "blended rocks"]:
		var terrain = Products.ours(scene, Scene.endless_field())
		var rig = add_rig(title, scene.view("walking"), terrain)
		if title != "no rocks":
			var parent = TerrainBlend.new() if title == "blended rocks" else Node3D.new()
			add_rocks(parent, terrain, rig.camera)
			terrain.add_child(parent)
	await time_rigs("rocks")
	report_ratio("rocks", "blended rocks", "plain rocks", "<= 1.5")


## Half-buried, within 60 m in front of the camera.
func add_rocks(parent, terrain, camera):
	var mesh = SphereMesh.new()
	mesh.radial_segments = 16
	mesh.rings = 8
	mesh.material = StandardMaterial3D.new()
	mesh.material.albedo_texture = scene.rock.albedo
	mesh.material.normal_enabled = true
	mesh.material.normal_texture = scene.rock.normal
	var random = RandomNumberGenerator.new()
	random.seed = 1
	for i in ROCKS:
		var ahead = Vector3.FORWARD.rotated(
			Vector3.UP, camera.rotation.y + random.randf() * 1.6 - 0.8
		)
		var rock = MeshInstance3D.new()
		rock.mesh = mesh
		rock.scale = Vector3.ONE * random.randf_range(0.8, 2.5)
		rock.position = camera.position + ahead * random.randf_range(5.0, 60.0)
		rock.position.y = terrain.get_height(rock.position)
		parent.add_child(rock)
