@tool
extends "res://tests/support/bench_case.gd"
## Strokes of a 100 m brush in the real editor. A frame's time runs from the pointer's event to the
## last deferred call, so it has the editor's own work and the terrain's uploads, but no drawing.

signal frame_ended

const RUNS = ["editor"]
const Editor = preload("res://tests/support/editor_case.gd")
const Fields = preload("res://tests/support/fields.gd")
const TOOLS = [
	"Raise",
	"Smooth",
	"Flatten",
	"Ramp",
	"Terrace",
	"Roughen",
	"Erode",
	"Paint",
	"Tint",
	"Wet",
	"Plant",
	"Erase",
	"Hole"
]

var editor
## Of the frames of one stroke, without the time that others had the core.
var own_times = []


func _process(_delta):
	(func(): frame_ended.emit.call_deferred()).call_deferred()


func bench_strokes_on_hills():
	await strokes(Fields.hills(), "hills")


func bench_strokes_on_eroded_ground():
	var field = Fields.of([Fields.noise_layer(300.0, 0.0004), ErosionLayer.new()])
	await strokes(field, "eroded ground")


func strokes(field, title):
	process_priority = 1000
	editor = Editor.new()
	editor.plan = plan
	add_child(editor)
	await editor.open("res://scratch/strokes.tscn", field)
	var terrain = editor.terrain
	var defaults = ClipmapTerrain.new()
	terrain.view_distance = defaults.view_distance
	terrain.resolution = defaults.resolution
	defaults.free()
	terrain.position.y -= 200.0
	var forest = TerrainScatter.new()
	forest.density = 0.005
	forest.radius = 1000.0
	forest.add_child(ProceduralTree.new())
	terrain.add_child(forest)
	await until(func(): return terrain.is_settled() and forest.is_settled(), "loaded", 600.0)
	var idle = []
	for i in 30:
		idle.append(await timed(null))
	report("A frame with no stroke, on " + title, median(idle), "ms")
	for tool in TOOLS:
		await editor.choose(tool)
		editor.setting("Size").value = 100.0
		own_times.clear()
		var times = await stroke()
		var name_start = "%s, 100 m, on %s: " % [tool, title]
		report(name_start + "median frame", median(times), "ms")
		report(name_start + "longest frame", times.max(), "ms", "< 4")
		report(name_start + "the same without waits for a core", own_times.max(), "ms", "< 4")
	await editor.key(KEY_B)
	await editor.close()


## It rests, crosses the view slowly, and then darts back and forth.
func stroke():
	var way = [0.2, 0.2, 0.2, 0.2]
	way += range(20).map(func(step): return 0.2 + 0.03 * step)
	way += [0.6, 0.4, 0.2, 0.4, 0.6, 0.8]
	var corner = editor.view.get_parent().global_position
	var points = way.map(func(x): return corner + Vector2(x, 0.9 - x / 2) * Vector2(editor.view.size))
	await editor.mouse(points[0])
	var times = [await timed(event(points[0], true))]
	for point in points:
		times.append(await timed(event(point)))
	times.append(await timed(event(points[-1], false)))
	while editor.brush_plugin().is_busy():
		times.append(await timed(null))
	return times


func event(at, pressed = null):
	var made = InputEventMouseMotion.new() if pressed == null else InputEventMouseButton.new()
	if pressed != null:
		made.button_index = MOUSE_BUTTON_LEFT
		made.pressed = pressed
	made.position = at
	return made


## The milliseconds of the next frame, which begins with `input`.
func timed(input):
	await frames(1)
	var waited = waited_for_a_core()
	var start = Time.get_ticks_usec()
	if input:
		Input.parse_input_event(input)
		Input.flush_buffered_events()
	await frame_ended
	var time = (Time.get_ticks_usec() - start) / 1000.0
	own_times.append(time - (waited_for_a_core() - waited))
	return time


## Milliseconds so far, on Linux. With few cores the workers take the main thread's.
func waited_for_a_core():
	var file = FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ)
	return file.get_line().get_slice(" ", 1).to_int() / 1e6 if file else 0.0
