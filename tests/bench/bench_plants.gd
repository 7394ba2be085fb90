extends "res://tests/support/bench_case.gd"
## 100,000 ferns in range. Placements a second are in `rust/core/benches/scatter.rs`.

const RUNS = ["forward_plus", "gl_compatibility"]
const Garden = preload("res://tests/plants/garden.gd")
const Stage = preload("res://tests/support/stage.gd")
const RADIUS = 100.0

var terrain
var eye
var scatter


func _ready():
	terrain = Stage.terrain(self, null, 200.0)
	terrain.hide()
	eye = Stage.camera(self)
	Stage.stand(eye, terrain, Vector2(7, 3), 1.7)
	Stage.sun(self).shadow_enabled = true
	var settings = {density = 100000.0 / (PI * RADIUS * RADIUS), radius = RADIUS}
	scatter = Garden.scatter(self, settings, ProceduralFern.new())


func settle():
	get_viewport().disable_3d = true
	await until(scatter.is_settled)
	get_viewport().disable_3d = false
	check(scatter.get_instance_count() > 20000, "plants are drawn")


func bench_moving():
	await settle()
	get_viewport().disable_3d = true
	# The node's work for a frame is done by this call alone, so that it can be timed.
	scatter.process_mode = PROCESS_MODE_DISABLED
	var times = []
	for step in 600:
		Stage.stand(eye, terrain, Vector2(7, 3) + Vector2(0.4, -0.3) * step, 1.7)
		times.append(time_call(scatter.is_settled))
		# Workers get the time that they would have at 60 frames a second.
		OS.delay_msec(15)
		await frames(1)
	get_viewport().disable_3d = false
	report("scatter, main thread at 30 m/s, median", median(times), "ms")
	report("scatter, main thread at 30 m/s, p99", percentile(times, 99.0), "ms", "< 0.5")


func bench_drawing():
	await settle()
	await frames(2)
	var seen = Garden.draw_calls(get_viewport())
	var shadows = Garden.draw_calls(get_viewport(), Viewport.RENDER_INFO_TYPE_SHADOW)
	report("scatter, draw calls in view", seen, "calls")
	report("scatter, draw calls with shadows", seen + shadows, "calls", "< 100")

	# Without shadows, which would take a software renderer minutes at full detail.
	scatter.shadow_distance = 0.0
	var plain = full_detail()
	var scattered = await frame_time()
	scatter.hide()
	plain.show()
	var whole = await frame_time()
	report("scatter, frame", scattered, "ms")
	report("scatter, frame as full-detail MultiMeshes", whole, "ms")
	report("scatter, speed over full detail", whole / scattered, "times", "> 1")


func frame_time():
	await frames(2)
	var start = Time.get_ticks_usec()
	await frames(1)
	return (Time.get_ticks_usec() - start) / 1000.0


## The same plants, in MultiMeshes of 25 m that the camera culls.
func full_detail():
	var fern = ProceduralFern.new()
	fern.hide()
	add_child(fern)
	var group = Node3D.new()
	group.hide()
	add_child(group)
	for index in 64:
		var corner = Vector2(index & 7, index >> 3) * 25.0 - Vector2.ONE * RADIUS + Vector2(7, 3)
		var plants = scatter.get_transforms(Rect2(corner, Vector2(25, 25)))
		plants = plants.filter(func(it): return it.origin.distance_to(eye.position) < RADIUS)
		var node = MultiMeshInstance3D.new()
		node.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		node.multimesh = MultiMesh.new()
		node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
		node.multimesh.mesh = fern.mesh
		node.multimesh.instance_count = plants.size()
		for plant in plants.size():
			node.multimesh.set_instance_transform(plant, plants[plant])
		group.add_child(node)
	return group
