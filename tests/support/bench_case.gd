@tool
extends "res://tests/support/test_case.gd"
## The base of every engine benchmark. Frames run in real time, as fast as they can.


## Adds a row to the table. `target` says what would be good enough, such as "< 0.5".
func report(title: String, value: float, unit: String, target: String = "") -> void:
	if check(is_finite(value), "%s is not a number" % title):
		var figure := {"name": title, "value": value, "unit": unit, "target": target}
		Events.send("report", {"figure": figure})
		Events.send("engine", {"facts": _engine_facts()})


## `samples` is any array of numbers.
func median(samples: Variant) -> float:
	return percentile(samples, 50.0)


func mean(samples: Variant) -> float:
	var sum := 0.0
	for sample: float in samples:
		sum += sample
	return sum / samples.size()


## The value that `percent` (0 to 100) of the samples do not exceed.
func percentile(samples: Variant, percent: float) -> float:
	var sorted := Array(samples).duplicate()
	if sorted.is_empty():
		return NAN
	sorted.sort()
	return sorted[clampi(ceili(percent / 100.0 * sorted.size()) - 1, 0, sorted.size() - 1)]


## The milliseconds that one call of `work` takes.
func time_call(work: Callable) -> float:
	var start := Time.get_ticks_usec()
	work.call()
	return (Time.get_ticks_usec() - start) / 1000.0


## Times whole frames of several variants of a scene, taking turns so that a drift in the
## machine's speed touches all alike. `variants` maps a name to a callable, which may await, that
## switches to it. The result maps each name to an array of frame times in milliseconds.
func time_frames(variants: Dictionary, rounds: int = 3, frames_each: int = 5) -> Dictionary:
	var times := {}
	for turn in rounds:
		for title: Variant in variants:
			await variants[title].call()
			# Shaders compile, and frames of the last variant are still in flight.
			await frames(3)
			for i in frames_each:
				var start := Time.get_ticks_usec()
				await get_tree().process_frame
				times.get_or_add(title, []).append((Time.get_ticks_usec() - start) / 1000.0)
	return times


func _engine_facts() -> Dictionary:
	return {
		"godot": Engine.get_version_info().string,
		"processor": OS.get_processor_name(),
		"memory_bytes": OS.get_memory_info().physical,
		"renderer": plan.renderer,
		"adapter": RenderingServer.get_video_adapter_name(),
		"graphics_api": RenderingServer.get_video_adapter_api_version(),
		"window": [get_window().size.x, get_window().size.y],
	}
