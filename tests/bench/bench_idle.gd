extends "res://tests/support/bench_case.gd"
## A frame in which nothing changes, with thousands of exclusions and stamps and with none.

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Stage = preload("res://tests/support/stage.gd")
const COUNT = 5000

var terrain
var scatter
var stumps
var stamps


func _ready():
	terrain = Stage.terrain(self, Fields.hills())
	scatter = Garden.scatter(terrain, {density = 0.02, radius = 500.0, collision_enabled = true})
	stumps = Node3D.new()
	stamps = Node3D.new()
	add_child(stumps)
	var map = Fields.map_layer([[0.0, 1.0], [1.0, 0.0]]).height_map
	var random = RandomNumberGenerator.new()
	random.seed = 1
	for index in COUNT:
		var place = Vector3(random.randf_range(-500, 500), 0, random.randf_range(-500, 500))
		var stump = {shape = SphereShape3D.new(), position = place}
		stumps.add_child(Garden.configure(CollisionShape3D.new(), stump))
		var stamp = {height_map = map, size = Vector2(8, 8), height_scale = 1.0, position = place}
		stamps.add_child(Garden.configure(TerrainStamp.new(), stamp))


func use(exclusions, has_stamps):
	scatter.exclusions = exclusions
	if has_stamps and not stamps.is_inside_tree():
		terrain.add_child(stamps)
	elif stamps.is_inside_tree() and not has_stamps:
		terrain.remove_child(stamps)
	await until(func(): return terrain.is_settled() and scatter.is_settled())
	await frames(10)


func bench_idle():
	# A headless engine otherwise sleeps in each frame, which would hide any work.
	OS.low_processor_usage_mode_sleep_usec = 0
	var variants = {
		"none": use.bind([], false),
		"5,000 shapes below one exclusion": use.bind([stumps], false),
		"5,000 exclusions": use.bind(stumps.get_children(), false),
		"5,000 stamps": use.bind([], true),
		"5,000 exclusions and stamps": use.bind(stumps.get_children(), true),
	}
	var times = await time_frames(variants, 3, 100)
	report("idle frame, no exclusions or stamps", median(times.none), "ms")
	for title in variants.keys().slice(1):
		var ratio = median(times[title]) / median(times.none)
		report("idle frame, %s, against none" % title, ratio, "x", "< 1.2")

	await use([stumps], true)
	var query = scatter.get_transforms.bind(Rect2(0, 0, 3, 3))
	var queries = range(30).map(func(_turn): return time_call(query))
	report("get_transforms of 3 by 3 m, 5,000 exclusions", median(queries), "ms")
