extends "support/paced_case.gd"
## The work of workers and of the main thread in a world, with drawing off.

const Shadows = preload("res://tests/light/shadows.gd")
const Stage = preload("res://tests/support/stage.gd")
const Worlds = preload("bench_worlds.gd")

const RUNS = ["gl_compatibility"]
const WORLDS = "res://addons/wandering_terrain/worlds/%s.tscn"


func _ready():
	super()
	get_viewport().disable_3d = true
	Engine.max_fps = 60


func seconds_until(condition, start):
	while not condition.call():
		await frames(1)
	return (Time.get_ticks_usec() - start) / 1e6


func bench_world_start():
	RenderingServer.render_loop_enabled = false
	# Kept, as Compatibility leaks a sky that is freed before it has been drawn.
	set_meta("sky", load(WORLDS % "daylight"))
	for title in ["alpine", "islands", "desert"]:
		var start = Time.get_ticks_usec()
		var world = load(WORLDS % title).instantiate()
		add_child(world)
		var stands = func(): return world.has_node("Walker") and world.get_node("Walker").is_on_floor()
		report(title + ", walkable", await seconds_until(stands, start), "s", "<= 1")
		for node in world.find_children("*", "Node3D"):
			if node.has_method("is_settled"):
				await seconds_until(node.is_settled, start)
		report(title + ", complete", (Time.get_ticks_usec() - start) / 1e6, "s", "<= 5")
		world.free()
	RenderingServer.render_loop_enabled = true
	await frames(2)


func bench_biome_tiles():
	var times = {1: [], 8: []}
	for count in times:
		var terrain = Worlds.with_biomes(count)
		terrain.target = Node3D.new()
		terrain.add_child(terrain.target)
		add_child(terrain)
		await until(terrain.is_settled, "the first view")
		for turn in 5:
			terrain.target.position.x += 30000.0
			times[count].append(await seconds_until(terrain.is_settled, Time.get_ticks_usec()))
		terrain.free()
	report("tiles of a new view, 8 biomes / 1", median(times[8]) / median(times[1]), "x", "<= 1.3")


func bench_moving_sun():
	var terrain = Stage.terrain(self, Scene.endless_field(), 8000.0)
	var sun = Stage.sun(self)
	sun.shadow_enabled = true
	await until(terrain.is_settled, "the ground")
	var still = []
	var moving = []
	for turn in 3:
		await frames(30)
		still.append_array(await paced_frames(120))
		moving.append_array(await paced_frames(120, sun.rotate_y.bind(0.002)))
	report("a moving sun, main thread", mean(moving) - mean(still), "ms", "<= 0.2")


func bench_shadows_in_the_alpine_world():
	var world = load(WORLDS % "alpine").instantiate()
	var terrain = Stage.terrain(self, world.get_node("Terrain").height_field, 19000.0)
	terrain.resolution = world.get_node("Terrain").resolution
	terrain.position = world.get_node("Terrain").position
	# Compatibility leaks a sky that is freed before its first frame.
	await frames(2)
	world.free()
	terrain.add_ground_layer(GroundLayer.new())
	terrain.sun = Stage.sun(self)
	var viewport = Shadows.overhead(self, terrain, 1024)
	for degrees in [Vector3(-6, 20, 0), Vector3(-12, 125, 0), Vector3(-25, 262, 0)]:
		terrain.sun.rotation_degrees = degrees
		var shares = await Shadows.agreement(self, terrain, terrain.sun, viewport, 3000)
		report("agreement with rays, sun at %d°" % -degrees.x, 100.0 * shares.x, "%", ">= 95")
