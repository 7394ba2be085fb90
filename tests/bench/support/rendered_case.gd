extends "res://tests/support/bench_case.gd"
## The base of benchmarks that time whole frames of several rigs, taking turns.

const Products = preload("products.gd")
const Rig = preload("rig.gd")
const Scene = preload("scene.gd")

## A turn lasts this long and this many frames at least, so a fast GPU gives many samples.
const TURN_MSEC = 400
const TURN_FRAMES = 2

var scene := Scene.new()
var rigs := {}
## For each rig, the milliseconds of each frame: from start to start, and on the GPU.
var frame_times := {}
var gpu_times := {}

## Shows the active rig, so that a frame cannot end before its picture is done.
var _screen := TextureRect.new()


func _ready() -> void:
	_screen.expand_mode = TextureRect.EXPAND_IGNORE_SIZE
	_screen.size = get_window().size
	add_child(_screen)


func add_rig(title: String, view: Transform3D, ground: Node3D = null) -> Rig:
	var rig := Rig.new()
	rig.camera.transform = view
	add_child(rig)
	if ground:
		rig.ground = ground
		rig.add_child(ground)
	rigs[title] = rig
	return rig


func activate(title: String) -> void:
	for other: String in rigs:
		rigs[other].set_active(other == title)
	_screen.texture = rigs[title].get_texture()


## Lets every rig settle, keeps its picture as `<what>_<rig>`, and then times the rigs in turns.
func time_rigs(what: String) -> void:
	await physics_frames(3)
	await until(func(): return rigs.values().all(func(rig): return rig.is_settled()), "settled")
	for title: String in rigs:
		activate(title)
		await frames(2)
		keep_picture(await picture(rigs[title]), ("%s %s" % [what, title]).replace(" ", "_"))
	for turn in Scene.setting("BENCH_ROUNDS", 5):
		for title: String in rigs:
			await _time_turn(title)
	for title: String in rigs:
		var name_of := "%s, %s, " % [what, title]
		report(name_of + "frame median", median(frame_times[title]), "ms")
		report(name_of + "frame 99th percentile", percentile(frame_times[title], 99), "ms")
		if _has_gpu_time(title):
			report(name_of + "GPU median", median(gpu_times[title]), "ms")
			report(name_of + "GPU 99th percentile", percentile(gpu_times[title], 99), "ms")


func report_ratio(what: String, title: String, other: String, target: String) -> void:
	var name_of := "%s, %s / %s, " % [what, title, other]
	var ratio := median(frame_times[title]) / median(frame_times[other])
	report(name_of + "frame time", ratio, "x", target)
	if _has_gpu_time(title) and _has_gpu_time(other):
		ratio = median(gpu_times[title]) / median(gpu_times[other])
		report(name_of + "GPU time", ratio, "x", target)


func is_software() -> bool:
	return "llvmpipe" in RenderingServer.get_video_adapter_name()


func _has_gpu_time(title: String) -> bool:
	# The software rasteriser's timestamps span other frames' work.
	return not is_software() and median(gpu_times[title]) > 0.0


func _time_turn(title: String) -> void:
	activate(title)
	# Frames of the last rig are still in flight.
	await frames(3)
	var viewport: RID = rigs[title].get_viewport_rid()
	var end := Time.get_ticks_msec() + TURN_MSEC
	var count := 0
	while count < TURN_FRAMES or Time.get_ticks_msec() < end:
		var start := Time.get_ticks_usec()
		await get_tree().process_frame
		frame_times.get_or_add(title, []).append((Time.get_ticks_usec() - start) / 1000.0)
		var on_gpu := RenderingServer.viewport_get_measured_render_time_gpu(viewport)
		gpu_times.get_or_add(title, []).append(on_gpu)
		count += 1


func _engine_facts() -> Dictionary:
	var size := Scene.picture_size()
	return super().merged({"picture": [size.x, size.y]})
