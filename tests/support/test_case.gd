@tool
extends Node3D
## The base of every engine test. A case is made fresh, in the tree, for each `test_` function
## and freed after it. Each check returns whether it held.

const Events = preload("events.gd")

## Set by the runner. `plan.run` is the kind of run, such as "jolt".
var plan: Dictionary
## A test that ends with this unset fails.
var has_checked := false


func check(condition: bool, what: String = "") -> bool:
	has_checked = true
	if not condition:
		Events.fail(_caller() + what)
	return condition


func check_eq(actual: Variant, expected: Variant, what: String = "") -> bool:
	var types := [typeof(actual), typeof(expected)]
	var is_comparable: bool = (
		types[0] == types[1]
		or types.all(func(type: int) -> bool: return type in [TYPE_INT, TYPE_FLOAT])
		or types.all(func(type: int) -> bool: return type in [TYPE_STRING, TYPE_STRING_NAME])
		or types.all(func(type: int) -> bool: return type in [TYPE_NIL, TYPE_OBJECT])
	)
	if is_comparable and actual == expected:
		return check(true)
	var shown := [what, str(actual).left(200), str(expected).left(200)]
	return check(false, "%s: got %s, expected %s" % shown)


## For numbers, vectors and colours. NaN is near nothing.
func check_near(actual: Variant, expected: Variant, tolerance: float, what: String = "") -> bool:
	var gap: Variant = actual - expected
	if gap is Color:
		gap = Vector4(gap.r, gap.g, gap.b, gap.a)
	var distance: float = absf(gap) if gap is float or gap is int else gap.length()
	if distance <= tolerance:
		return check(true)
	return check(false, "%s: got %s, expected %s within %s" % [what, actual, expected, tolerance])


## One error that contains `text` must be logged during this test. Call it once for each.
func expect_error(text: String) -> void:
	has_checked = true
	Events.send("expect", {"level": "error", "text": text})


## One warning that contains `text` must be logged during this test. Call it once for each.
func expect_warning(text: String) -> void:
	has_checked = true
	Events.send("expect", {"level": "warning", "text": text})


## Marks the test as skipped. Return after calling it.
func skip(why: String) -> void:
	has_checked = true
	Events.send("skip", {"text": why})


func frames(count: int = 1) -> void:
	for i in count:
		await get_tree().process_frame


func physics_frames(count: int = 1) -> void:
	for i in count:
		await get_tree().physics_frame


## Lets frames pass until `condition` returns true. Fails after `seconds` of real time.
func until(condition: Callable, what: String = "", seconds: float = 90.0) -> bool:
	var deadline := Time.get_ticks_msec() + seconds * 1000.0
	while not condition.call():
		if Time.get_ticks_msec() > deadline:
			return check(false, "waited %s s for: %s" % [seconds, what])
		# Headless frames cost nothing, and would take a whole core from the workers.
		OS.delay_usec(500)
		await get_tree().process_frame
	return check(true)


func start_thread(work: Callable) -> Thread:
	var thread := Thread.new()
	thread.start(work)
	return thread


## Loads a resource afresh, off the main thread. Godot 4.6's `load_threaded_get` leaks an object
## when it returns before the worker has let go, which would fail a run now and then.
func load_on_thread(path: String) -> Resource:
	var thread := start_thread(ResourceLoader.load.bind(path, "", ResourceLoader.CACHE_MODE_IGNORE))
	await until(func() -> bool: return not thread.is_alive(), path + " loads")
	return thread.wait_to_finish()


## The next frame that the window, or `viewport`, draws.
func picture(viewport: Viewport = null) -> Image:
	if plan.renderer == null:
		check(false, "A headless run draws no picture.")
		return Image.create_empty(1, 1, false, Image.FORMAT_RGB8)
	if Engine.is_editor_hint():
		# The editor draws only when something has changed.
		await get_tree().process_frame
		RenderingServer.force_draw()
	else:
		await RenderingServer.frame_post_draw
	return (viewport if viewport else get_viewport()).get_texture().get_image()


## Waits with 3D drawing off, which is slow in software.
func until_undrawn(condition: Callable, what: String) -> void:
	get_viewport().disable_3d = true
	await frames(1)
	await until(condition, what)
	get_viewport().disable_3d = false


## Saves `target/pictures/<title>.<run>.png`, to be looked at.
func keep_picture(image: Image, title: String) -> void:
	DirAccess.make_dir_recursive_absolute(plan.pictures)
	image.save_png("%s/%s.%s.png" % [plan.pictures, title.trim_suffix(".png"), plan.run])


## The path of a sample in `../shared/heightmaps`, or "" after marking the test as skipped.
func shared_file(file: String) -> String:
	var path: String = plan.shared.path_join(file)
	if FileAccess.file_exists(path):
		return path
	skip("%s is not on this machine" % path)
	return ""


## An absolute path to write to. Its folder is `res://scratch`, which each run starts empty.
func scratch_path(file: String) -> String:
	return plan.scratch.path_join(file)


## Saves `root`, with the nodes that it owns, as a scene.
func save_scene(root: Node, path: String) -> void:
	var scene := PackedScene.new()
	scene.pack(root)
	ResourceSaver.save(scene, path)


func _caller() -> String:
	for frame: Dictionary in get_stack():
		if not frame.source.ends_with("_case.gd"):
			return "%s:%d: " % [frame.source.trim_prefix("res://"), frame.line]
	return ""
