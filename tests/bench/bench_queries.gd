extends "res://tests/support/bench_case.gd"
## Heights, rays and baking from a script, beside Terrain3D or else the engine's own noise.

const Fields = preload("res://tests/support/fields.gd")
const Products = preload("support/products.gd")
const Scene = preload("support/scene.gd")

# Rendered, because a terrain that draws has the ground near its viewer at hand.
const RUNS = ["gl_compatibility"]
const VIEWER = Vector3(100, 0, 100)
const POINTS = 10000
const RAYS = 100
const RAY_LENGTH = 500.0
const ALPINE = "res://addons/wandering_terrain/worlds/alpine.tscn"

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
	var rays = long_rays(terrain)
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


func bench_rays_over_other_ground():
	await set_up()
	var grounds = await ray_grounds()
	var works = {}
	var firsts = {}
	for title in grounds:
		# So that grounds of one shape get the same rays.
		random.seed = 1
		works[title] = cast_each.bind(grounds[title], long_rays(grounds[title]))
		firsts[title] = INF
	for turn in 7:
		for title in grounds:
			forget_rays(grounds[title])
			firsts[title] = min(firsts[title], time_call(works[title]) * 1000.0 / RAYS)
	# As five seconds of a game would.
	for turn in 300:
		works.values().map(func(work): work.call())
	var times = race(works, 1000.0 / RAYS, "µs a ray")
	for title in grounds:
		report(title + ", first rays", firsts[title], "µs a ray")
	for title in grounds.keys().slice(1):
		var goal = "" if title == "the alpine world" else "<= 1.2"
		report("intersect_ray, %s / plain noise" % title, times[title] / times.noise, "x", goal)
		report("first rays, %s / plain noise" % title, firsts[title] / firsts.noise, "x")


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


## Terrains that are not drawn, by their titles.
func ray_grounds():
	var grounds = {}
	for title in ["noise", "a height map", "a mask", "300 craters"]:
		grounds[title] = Scene.terrain(Scene.endless_field())
	var map = HeightMapLayer.new()
	map.position = -Vector2.ONE * Scene.SIZE / 2
	var image = terrain.height_field.bake_image(map.position, Vector2i.ONE * (Scene.SIZE + 1), 1.0)
	map.height_map = HeightMap.create_from_image(image)
	grounds["a height map"].height_field.layers = [map]
	var mask = Fields.noise_layer(1.0, 0.001)
	mask.height_offset = 0.8
	grounds["a mask"].height_field.layers[0].mask = mask
	var world = load(ALPINE).instantiate()
	grounds["the alpine world"] = Scene.terrain(world.get_node("Terrain").height_field)
	grounds["the alpine world"].position = world.get_node("Terrain").position
	# Compatibility leaks a sky that is freed before its first frame.
	await frames(2)
	world.free()
	for ground in grounds.values():
		ground.visible = false
		add_child(ground)
	for i in 300:
		var at = Vector3(random.randf_range(-700, 700), 0, random.randf_range(-700, 700))
		grounds["300 craters"].raise(VIEWER + at, 8.0, -2.0)
	await until(func(): return grounds.values().all(func(it): return it.is_settled()), "settled")
	return grounds


## A change of the layers drops what earlier rays have left. One above the erosion keeps that.
func forget_rays(ground):
	var top = ground.height_field.layers.filter(func(it): return it is not SculptLayer).back()
	top["amplitude" if top is NoiseComponent else "height_offset"] += 0.001
	ground.get_height(VIEWER)


func cast_each(ground: ClipmapTerrain, rays):
	for ray in rays:
		ground.intersect_ray(ray[0], ray[1])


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
func long_rays(ground):
	var rays = []
	while rays.size() < RAYS:
		var from = VIEWER + Vector3(random.randf_range(-200, 200), 0, random.randf_range(-200, 200))
		var to = from + Vector3.FORWARD.rotated(Vector3.UP, random.randf() * TAU) * RAY_LENGTH
		from.y = ground.get_height(from) + random.randf_range(2, 100)
		to.y = ground.get_height(to)
		to = from.lerp(to, 1.05)
		var hit = ground.intersect_ray(from, to)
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
