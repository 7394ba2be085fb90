extends "res://tests/support/bench_case.gd"
## What a frame costs with no terrain in it: the floor under every other frame time.

const RUNS = ["headless", "gl_compatibility"]


func bench_empty_frame():
	add_child(Camera3D.new())
	var times = await time_frames({"empty": func(): pass}, 1, 60)
	report("empty frame, median", median(times.empty), "ms")
