extends "res://tests/support/bench_case.gd"
## The base of benchmarks that time the main thread's work in a game at 60 frames a second.

const Player = preload("player.gd")
const Scene = preload("scene.gd")

const STEP = 1.0 / 60.0

var _draw_began := 0
var _draw_usec := 0


func _ready() -> void:
	RenderingServer.frame_pre_draw.connect(_on_pre_draw)
	RenderingServer.frame_post_draw.connect(_on_post_draw)


## The milliseconds of each of `count` frames, less drawing. `step` is called before each.
## The rest of each 1/60 s is slept, so workers get the time that a game would leave them.
func paced_frames(count: int, step: Callable = func() -> void: pass) -> Array[float]:
	var times: Array[float] = []
	await frames(1)
	var due := Time.get_ticks_usec()
	for i in count:
		due = maxi(due + roundi(STEP * 1e6), Time.get_ticks_usec())
		OS.delay_usec(maxi(due - Time.get_ticks_usec(), 0))
		step.call()
		_draw_usec = 0
		var start := Time.get_ticks_usec()
		await get_tree().process_frame
		times.append((Time.get_ticks_usec() - start - _draw_usec) / 1000.0)
	return times


func _on_pre_draw() -> void:
	_draw_began = Time.get_ticks_usec()


func _on_post_draw() -> void:
	_draw_usec += Time.get_ticks_usec() - _draw_began
