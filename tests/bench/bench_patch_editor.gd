@tool
extends "res://tests/support/bench_case.gd"

const RUNS = ["editor"]


func bench_longest_frame_after_the_generate_button():
	var original = TerrainPatch.new()
	original.name = "Patch"
	# No camera sees it, so that the frames hold no drawing by a software renderer.
	original.layers = 0
	save_scene(original, "res://scratch/patch.tscn")
	original.free()
	EditorInterface.open_scene_from_path("res://scratch/patch.tscn")
	await until(func(): return EditorInterface.get_edited_scene_root() is TerrainPatch, "opens")
	var patch = EditorInterface.get_edited_scene_root()
	await frames(20)
	for side in [65, 513, 1025]:
		patch.vertex_count = Vector2i(side, side)
		var old = patch.mesh
		var longest = time_call(patch._generate_button)
		var frames_left = 3
		while frames_left > 0:
			var start = Time.get_ticks_usec()
			await frames(1)
			longest = maxf(longest, (Time.get_ticks_usec() - start) / 1000.0)
			frames_left -= int(patch.mesh != old)
		report("Longest editor frame while a %d² patch is generated" % side, longest, "ms")
	EditorInterface.close_scene()
