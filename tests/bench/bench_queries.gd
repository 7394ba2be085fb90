extends "res://tests/support/bench_case.gd"
## Heights, rays and baking from a script, beside Terrain3D or else the engine's own noise.

const Products = preload("support/products.gd")
const Scene = preload("support/scene.gd")

# Rendered, because a terrain that draws has the ground near its viewer at hand.
const RUNS = ["gl_compatibility"]
const VIEWER = Vector3(100, 0, 100)
const POINTS = 10000
const RAYS = 100
const RAY_LENGTH = 500.0

var random = RandomNumberGenerator.new()
var terrain: ClipmapTerrain
var noise: FastNoiseLite
var peer: Node3D


func bench_heights():
	await set_up()
	var points = PackedVector3Array()
	for i in POINTS:
		points.append(VIEWER + Vector3(random.randf_range(-30, 30), 0, random.randf_range(-30, 30)))
	var scattered = PackedVector3Array(
		Array(points).map(func(point): return (point - VIEWER) * 30.0)
	)
	var other = "Terrain3D get_height" if peer else "FastNoiseLite get_noise_2d"
	var works = {
		"get_height": ask_each.bind(terrain, points),
		"get_heights": terrain.get_heights.bind(points),
		"get_heights, points far apart": terrain.get_heights.bind(scattered),
		other: ask_each.bind(peer.data, points) if peer else ask_noise.bind(points),
	}
	var times = race(works, 1000.0 / POINTS, "µs a point")
	if peer:
		check_near(
			peer.data.get_height(VIEWER), terrain.get_height(VIEWER), 0.01, "the same ground"
		)
	report("get_height / " + other, times.get_height / times[other], "x", target("<= 0.7"))
	report("get_heights / " + other, times.get_heights / times[other], "x", target("<= 0.03"))


func bench_rays():
	await set_up()
	var rays = long_rays()
	var other = "Terrain3D get_intersection" if peer else "a script's march over FastNoiseLite"
	var works = {
		"intersect_ray": func(): rays.map(func(ray): return terrain.intersect_ray(ray[0], ray[1])),
		other: func(): rays.map(peer_hit),
	}
	var times = race(works, 1000.0 / RAYS, "µs a ray")
	var gaps = rays.map(
		func(ray): return peer_hit(ray).distance_to(terrain.intersect_ray(ray[0], ray[1]).position)
	)
	check(median(gaps) < 2.0, "both find the same hits")
	report("intersect_ray / " + other, times.intersect_ray / times[other], "x", target("<= 0.05"))


func bench_bake_image():
	var field = Scene.endless_field()
	var works = {
		"bake_image 1024²": field.bake_image.bind(Vector2.ZERO, Vector2i(1024, 1024), 1.0),
		"get_image 1024²": field.layers[0].noise.get_image.bind(1024, 1024, false, false, false),
	}
	var times = race(works, 1.0, "ms").values()
	var title = "bake_image on %d cores, speed / FastNoiseLite.get_image" % OS.get_processor_count()
	report(title, times[1] / times[0], "x", ">= 15")


func set_up():
	random.seed = 1
	get_viewport().disable_3d = true
	var camera = Camera3D.new()
	camera.position = VIEWER
	add_child(camera)
	terrain = Scene.terrain(Scene.endless_field())
	noise = terrain.height_field.layers[0].noise
	add_child(terrain)
	if Products.has_terrain3d():
		var size = Vector2i.ONE * Scene.SIZE
		peer = Products.terrain3d(terrain.height_field.bake_image(-size / 2, size, 1.0), camera)
	await until(terrain.is_settled, "settled")


## The targets are set against Terrain3D.
func target(text):
	return text if peer else ""


## Runs the works in turns, reports them in milliseconds times `factor`, and returns the medians.
func race(works, factor, unit):
	var times = {}
	for turn in Scene.setting("BENCH_ROUNDS", 15):
		for title in works:
			times.get_or_add(title, []).append(time_call(works[title]) * factor)
	for title in works:
		report(title + ", median", median(times[title]), unit)
		report(title + ", 99th percentile", percentile(times[title], 99), unit)
		times[title] = median(times[title])
	return times


## Untyped for both, as the peer's class is not known when this script is compiled.
func ask_each(ground, points: PackedVector3Array):
	for point in points:
		ground.get_height(point)


func ask_noise(points: PackedVector3Array):
	for point in points:
		noise.get_noise_2d(point.x, point.z)


## Rays from 2 to 100 m above the viewer's surroundings, which first meet the ground 500 m away.
func long_rays():
	var rays = []
	while rays.size() < RAYS:
		var from = VIEWER + Vector3(random.randf_range(-200, 200), 0, random.randf_range(-200, 200))
		var to = from + Vector3.FORWARD.rotated(Vector3.UP, random.randf() * TAU) * RAY_LENGTH
		from.y = terrain.get_height(from) + random.randf_range(2, 100)
		to.y = terrain.get_height(to)
		to = from.lerp(to, 1.05)
		var hit = terrain.intersect_ray(from, to)
		if hit and from.distance_to(hit.position) > RAY_LENGTH * 0.98:
			rays.append([from, to])
	return rays


func peer_hit(ray):
	var at: Vector3 = ray[0]
	var direction := at.direction_to(ray[1])
	if peer:
		return peer.get_intersection(at, direction, false)
	for metre in RAY_LENGTH * 2:
		if at.y <= noise.get_noise_2d(at.x, at.z) * Scene.AMPLITUDE:
			break
		at += direction
	return at
