extends "res://tests/support/bench_case.gd"

const RUNS = ["headless"]


func bench_baking_around_a_moving_target():
	var terrain = ClipmapTerrain.new()
	add_child(terrain)
	var navigation = TerrainNavigation.new()
	terrain.add_child(navigation)
	var waits = []
	var calls = []
	for place in 5:
		navigation.position = Vector3(130, 0, -40) * place
		var start = Time.get_ticks_usec()
		var longest = 0.0
		var state = {"is_settled": false}
		while not state.is_settled:
			# Asking does the node's work, which leaves next to none for its own turn.
			OS.delay_msec(16)
			longest = maxf(longest, time_call(func(): state.is_settled = navigation.is_settled()))
			await physics_frames(1)
		waits.append((Time.get_ticks_usec() - start) / 1000.0)
		calls.append(longest)
	report("A new 128 m navigation mesh, until queries see it", median(waits), "ms")
	report("Its longest step on the main thread", median(calls), "ms")
