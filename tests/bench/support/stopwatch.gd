extends Node
## Times what all nodes do in each frame and physics tick, deferred calls included. Unlike the time
## of a whole frame, it has none of the window system's waits, which on Xvfb reach 5 ms.
## Add it before the nodes that it times.

const STEP_USEC = 16667

var _began := 0
var _spent := 0


func _ready() -> void:
	process_priority = 1 << 30
	process_physics_priority = 1 << 30
	get_tree().process_frame.connect(_start)
	get_tree().physics_frame.connect(_start)


func _process(_delta: float) -> void:
	_stop.call_deferred()


func _physics_process(_delta: float) -> void:
	_stop.call_deferred()


## The milliseconds of each of `count` frames at 60 a second. `step` is called before each.
func time_work(count: int, step: Callable) -> Array[float]:
	var times: Array[float] = []
	await get_tree().process_frame
	var due := Time.get_ticks_usec()
	for i in count:
		due = maxi(due + STEP_USEC, Time.get_ticks_usec())
		OS.delay_usec(maxi(due - Time.get_ticks_usec(), 0))
		step.call()
		_spent = 0
		_start()
		await get_tree().process_frame
		times.append(_spent / 1000.0)
	return times


func _start() -> void:
	_began = Time.get_ticks_usec()


func _stop() -> void:
	_spent += Time.get_ticks_usec() - _began
