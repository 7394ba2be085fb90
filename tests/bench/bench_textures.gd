extends "support/rendered_case.gd"
## What compressing the ground's textures saves, and what it costs.

const RUNS = ["gl_compatibility", "forward_plus"]
const Stage = preload("res://tests/support/stage.gd")
const MODES = {
	"compressed": ClipmapTerrain.TEXTURE_COMPRESSION_ALWAYS,
	"uncompressed": ClipmapTerrain.TEXTURE_COMPRESSION_NEVER,
}


func bench_texture_memory():
	var terrain = Products.ours(scene, Scene.endless_field())
	add_child(terrain)
	var two = terrain.ground_layers.duplicate()
	var third = Products.ground_layer(scene.grass)
	third.normal_texture = scene.rock.normal
	for title in MODES:
		terrain.texture_compression = MODES[title]
		var before = await memory_with(terrain, two.duplicate())
		var added = await memory_with(terrain, two + [third]) - before
		var target = "<= 3" if title == "compressed" else ""
		report("video memory of a 1024² layer, %s" % title, added / 1e6, "MB", target)


func memory_with(terrain, layers):
	terrain.ground_layers = layers
	await until(terrain.is_settled, "settled")
	# Freed textures wait for the frames in flight.
	await frames(4)
	return Performance.get_monitor(Performance.RENDER_TEXTURE_MEM_USED)


func bench_texture_arrival():
	var terrain = Scene.terrain(Scene.endless_field())
	add_child(terrain)
	var sets = {"four built-in layers": [], "two 1024² layers": []}
	for kind in 4:
		sets["four built-in layers"].append(GroundLayer.new())
		sets["four built-in layers"][-1].built_in = kind + 1
	sets["two 1024² layers"] = [scene.grass, scene.rock].map(Products.ground_layer)
	for what in sets:
		var times = {}
		for turn in Scene.setting("BENCH_ROUNDS", 5):
			for title in MODES:
				terrain.texture_compression = MODES[title]
				await memory_with(terrain, [GroundLayer.new()])
				var start = Time.get_ticks_usec()
				terrain.ground_layers = sets[what].duplicate()
				await until(terrain.is_settled, "settled")
				times.get_or_add(title, []).append((Time.get_ticks_usec() - start) / 1000.0)
		for title in MODES:
			report("until %s arrive, %s" % [what, title], times[title].min(), "ms")


func bench_texture_frames():
	for title in MODES:
		var terrain = Products.ours(scene, Scene.endless_field())
		terrain.texture_compression = MODES[title]
		add_rig(title, scene.view("walking"), terrain)
	await time_rigs("textures")
	report_ratio("textures", "compressed", "uncompressed", "")
	var pictures = []
	for title in MODES:
		activate(title)
		pictures.append(await picture(rigs[title]))
	var difference = Stage.difference(pictures[0], pictures[1])
	report("textures, mean difference of the pictures", 100.0 * difference, "%", "<= 1")
