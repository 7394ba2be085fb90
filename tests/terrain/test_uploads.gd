extends "res://tests/support/test_case.gd"
## A game's other threads upload textures too, as threaded loading does.

const RUNS = ["forward_plus", "mobile"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")

## A queue holds a power of two of bytes, so this leaves room for the layers.
var image = Image.create_empty(1100, 1100, false, Image.FORMAT_RGBA8)
## Freeing or drawing one would send its queue to the GPU.
var kept = []


func upload():
	return range(6).map(func(_i): return ImageTexture.create_from_image(image))


## It leaves several of the engine's upload queues open.
func upload_from_threads():
	var threads = [Thread.new(), Thread.new(), Thread.new()]
	for thread in threads:
		thread.start(upload)
	for thread in threads:
		kept.append(thread.wait_to_finish())


func settled_picture(terrain):
	await until(terrain.is_settled, "the terrain")
	return await picture()


func built_in(kind):
	var layer = GroundLayer.new()
	layer.built_in = kind
	# Only the first shows.
	layer.automatic = kind == GroundLayer.BUILT_IN_GRASS
	return layer


func test_no_layer_of_a_texture_array_is_lost():
	var camera = Stage.camera(self)
	camera.rotation_degrees = Vector3(-12, 30, 0)
	Stage.sun(self)
	var terrain = Stage.terrain(self, Fields.hills())
	Stage.stand(camera, terrain, Vector2(100, 100), 12.0)
	terrain.ground_layers = [built_in(GroundLayer.BUILT_IN_GRASS)]
	var expected = await settled_picture(terrain)
	for other in [GroundLayer.BUILT_IN_SNOW, GroundLayer.BUILT_IN_SAND, GroundLayer.BUILT_IN_DIRT]:
		upload_from_threads()
		terrain.ground_layers = [terrain.ground_layers[0], built_in(other)]
		var changed = Stage.changed_pixels(await settled_picture(terrain), expected)
		check(changed == 0, "%d pixels differ" % changed)
