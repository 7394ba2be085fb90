extends "paced_case.gd"
## The base of benchmarks that fly over a terrain: with a renderer to upload to, but with 3D drawing
## off wherever time is measured.

const Products = preload("products.gd")
const Stopwatch = preload("stopwatch.gd")

const START = Vector3(100, 0, 100)
const SPEED = 100.0

var camera = Camera3D.new()
var terrain: ClipmapTerrain
var collision: HeightCollision


func _ready():
	super()
	get_viewport().disable_3d = true
	camera.position = START
	camera.far = 40000.0
	camera.near = 0.25
	add_child(camera)


func add_ground(view_distance = null, layers = [], field = Scene.endless_field()):
	terrain = Scene.terrain(field)
	terrain.ground_layers = layers
	if view_distance:
		terrain.view_distance = view_distance
	collision = HeightCollision.new()
	collision.targets = [camera]
	terrain.add_child(collision)
	add_child(terrain)
	fly(0.0)


func settled():
	await until(func(): return terrain.is_settled() and collision.is_settled(), "settled")
	check(collision.get_tile_count() > 0, "the ground is solid")


## Low enough to need collision all the way.
func fly(metres):
	camera.position += Vector3(0.8, 0, -0.6) * metres
	camera.position.y = terrain.get_height(camera.position) + 2.0


func fill_peer():
	var noise: FastNoiseLite = Scene.endless_field().layers[0].noise
	var image := Image.create_empty(Scene.SIZE, Scene.SIZE, false, Image.FORMAT_RF)
	for z in Scene.SIZE:
		for x in Scene.SIZE:
			image.set_pixel(x, z, Color(noise.get_noise_2d(x, z) * Scene.AMPLITUDE, 0, 0))
	if Products.has_terrain3d():
		Products.terrain3d(image, camera)


## With one lit box, so that the renderer's own buffers and its shader compiler are counted in.
func empty_memory():
	if not FileAccess.file_exists("/proc/self/status"):
		skip("resident memory is read on Linux only")
		return NAN
	var box = MeshInstance3D.new()
	box.mesh = BoxMesh.new()
	box.position.z = -5.0
	camera.add_child(box)
	add_child(DirectionalLight3D.new())
	return await memory()


## Resident megabytes after drawing the scene. A software renderer's textures are among them.
func memory():
	get_viewport().disable_3d = false
	await frames(3)
	var status = FileAccess.open("/proc/self/status", FileAccess.READ).get_buffer(4096)
	get_viewport().disable_3d = true
	return (
		status.get_string_from_ascii().get_slice("VmRSS:", 1).get_slice("kB", 0).to_int() / 1024.0
	)


## The memory after each of these legs of 10 km.
func memory_in_flight(legs):
	var megabytes = []
	for leg in legs:
		for kilometre in 10:
			for i in 20:
				fly(50.0)
				await frames(1)
			await settled()
		megabytes.append(await memory())
	return megabytes


func video_memory():
	return Performance.get_monitor(Performance.RENDER_VIDEO_MEM_USED) / 1048576.0
