extends "res://tests/support/bench_case.gd"
## 250 trees a hectare on the default hills, with a sun that casts shadows to 250 m.

const RUNS = ["forward_plus", "gl_compatibility"]
const Garden = preload("res://tests/plants/garden.gd")
const Scene = preload("support/scene.gd")
const Stage = preload("res://tests/support/stage.gd")
const PRIMITIVES = Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME
const CALLS = Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME
const FOREST = {density = 0.025, radius = 4000.0, far_density = 1.0, weights = [3, 1]}
const MESHES = {radius = 2000.0, impostors_enabled = false, canopy_enabled = false}
## A place, metres above the ground there, and the pitch.
const VIEWS = {walking = [Vector2(7, 3), 1.7, 0.0], summit = [Vector2(7, 3), 150.0, -15.0]}

var view := SubViewport.new()
var terrain
var eye


func _ready():
	view.size = Vector2i(Scene.setting("BENCH_WIDTH", 960), Scene.setting("BENCH_HEIGHT", 540))
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add_child(view)
	# So that a frame cannot end before its picture is done.
	add_child(Garden.configure(TextureRect.new(), {texture = view.get_texture()}))
	eye = Stage.camera(view, Color.SKY_BLUE)
	eye.environment.ambient_light_source = Environment.AMBIENT_SOURCE_BG
	var shadows = {shadow_enabled = true, directional_shadow_max_distance = 250.0}
	Garden.configure(Stage.sun(self), shadows)
	terrain = Stage.terrain(self, null, 8000.0)
	terrain.target = eye
	stand("walking")


func stand(title):
	Stage.stand(eye, terrain, VIEWS[title][0], VIEWS[title][1])
	eye.rotation_degrees = Vector3(VIEWS[title][2], 30, 0)


## Spruce and birch, in three variants each.
func generated(settings = {}):
	var scatter = Garden.scatter(terrain, FOREST.merged(settings, true), ProceduralTree.new())
	scatter.add_child(Garden.configure(ProceduralTree.new(), {preset = 3}))
	scatter.target = eye
	return scatter


## A modelled tree of 144 triangles, as many as the mesh forest can be drawn with in a few seconds.
func modelled(settings = {}):
	return Garden.scatter(terrain, FOREST.merged(settings.merged({target = eye}), true), Garden.fir())


func settle(scatter):
	view.disable_3d = true
	for turn in 2:
		await frames(2)
		await until(func(): return (not scatter or scatter.is_settled()) and terrain.is_settled())
	view.disable_3d = false


func counted(info):
	return view.get_render_info(0, info) + view.get_render_info(1, info)


func show_only(shown, all):
	for scatter in all:
		scatter.visible = scatter == shown
	await settle(shown)


## Resident memory, which under a software driver includes the GPU's.
func megabytes():
	var output = []
	OS.execute("ps", ["-o", "rss=", "-p", OS.get_process_id()], output)
	return float(output[0]) / 1024.0


## What the engine counts, on the GPU and off it.
func engine_megabytes():
	var video = Performance.get_monitor(Performance.RENDER_VIDEO_MEM_USED)
	return (video + OS.get_static_memory_usage()) / 1048576.0


func bench_budget():
	await settle(null)
	# A first forest has the driver compile its shaders, which is no part of a forest's size.
	var first = generated({radius = 300.0})
	await settle(first)
	await frames(3)
	first.free()
	await settle(null)
	await frames(3)
	var before = [megabytes(), engine_megabytes()]
	var alone = [counted(PRIMITIVES) / 1e6, counted(CALLS)]
	report("terrain alone, walking, primitives with shadows", alone[0], "million")
	report("terrain alone, walking, draw calls with shadows", alone[1], "calls")
	var start = Time.get_ticks_msec()
	var scatter = generated()
	await settle(scatter)
	report("forest, complete with drawing off", (Time.get_ticks_msec() - start) / 1000.0, "s")
	for title in VIEWS:
		stand(title)
		await settle(scatter)
		await frames(3)
		keep_picture(await picture(view), "forest_" + title)
		var name_of = "forest and terrain, %s, " % title
		var primitives = counted(PRIMITIVES) / 1e6
		report(name_of + "primitives with shadows", primitives, "million", "<= 1")
		var calls = counted(CALLS)
		report(name_of + "draw calls with shadows", calls, "calls", "<= 250")
		report("forest, %s, memory" % title, megabytes() - before[0], "MB", "<= 200")
		report("forest, %s, the engine's part of that" % title, engine_megabytes() - before[1], "MB")


func bench_frames():
	var scatters = {
		meshes = modelled(MESHES),
		modelled = modelled(),
		generated = generated(),
		near = generated({radius = 400.0}),
	}
	var variants = {}
	for title in scatters:
		variants[title] = show_only.bind(scatters[title], scatters.values())
	for title in VIEWS:
		stand(title)
		var times = await time_frames(variants, 2, 2)
		for variant in times:
			times[variant] = median(times[variant])
			report("forest, %s, frame, %s" % [title, variant], times[variant], "ms")
		var name_of = "forest, %s, " % title
		report(name_of + "4 km over 2 km of meshes", times.modelled / times.meshes, "times", "< 0.167")
		report(name_of + "4 km over 400 m", times.generated / times.near, "times", "< 1.5")


func bench_felling_and_travel():
	var scatter = generated()
	await settle(scatter)
	view.disable_3d = true
	var ids = Garden.ids(scatter, Rect2(100, -1000, 2000, 2000))
	var edits = terrain.get_sculpt_layer()
	var whole = edits.snapshot()
	report("forest, felling one tree", time_call(scatter.remove_instance.bind(ids[0])), "ms")
	report("forest, felling %d" % ids.size(), time_call(scatter.remove_instances.bind(ids)), "ms")
	report("forest, their edits", edits.to_bytes().size() / 1e6, "MB")
	var states = {standing = whole, felled = edits.snapshot()}
	var variants = {}
	for title in states:
		variants[title] = func():
			edits.restore(states[title])
			await settle(scatter)
			view.disable_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_DISABLED
	RenderingServer.render_loop_enabled = false
	OS.low_processor_usage_mode_sleep_usec = 0
	var times = await time_frames(variants, 9, 400)
	report("forest, idle frame", median(times.standing), "ms")
	var ratio = median(times.felled) / median(times.standing)
	report("forest, idle frame with those felled", ratio, "times", "< 1.05")
	edits.restore(whole)
	await settle(scatter)
	var from = eye.position + Vector3.UP * 200.0
	scatter.intersect_ray(from, eye.position)
	var ray = scatter.intersect_ray.bind(from, from + Vector3(3000, 0, 0))
	report("forest, a ray of 3 km that misses", time_call(ray), "ms")
	await travel("forest and terrain")
	scatter.free()
	await settle(null)
	times = await time_frames({idle = frames}, 1, 400)
	report("terrain alone, idle frame", median(times.idle), "ms")
	await travel("terrain alone")


func travel(title):
	var times = []
	for step in 600:
		Stage.stand(eye, terrain, Vector2(7, 3) + Vector2(0.4, -0.3) * step, 1.7)
		var before = Time.get_ticks_usec()
		await frames(1)
		times.append((Time.get_ticks_usec() - before) / 1000.0)
		# Workers get the time that they would have at 60 frames a second.
		OS.delay_msec(15)
	stand("walking")
	report(title + ", main thread at 30 m/s, median", median(times), "ms")
	report(title + ", main thread at 30 m/s, p99", percentile(times, 99.0), "ms")
