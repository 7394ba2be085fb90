extends "res://tests/support/test_case.gd"

const RUNS = ["forward_plus", "mobile", "gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain
var camera


## From above, under a low sun.
func set_up(layer):
	terrain = Stage.terrain(self, Fields.flat(), 100.0)
	terrain.far_shadows = false
	terrain.resolution = 32
	terrain.add_ground_layer(layer)
	camera = Stage.camera(self)
	camera.look_at_from_position(Vector3(0, 1, 0), Vector3.ZERO, Vector3.FORWARD)
	Stage.sun(self, Vector3(-20, 150, 0)).light_energy = 2.0


func picture_with(compression):
	terrain.texture_compression = compression
	await until_undrawn(terrain.is_settled, "the terrain")
	return await picture()


## The bytes that the textures of one more layer take.
func memory_of(layer):
	var used = []
	for layers in [terrain.ground_layers, terrain.ground_layers + [layer]]:
		terrain.ground_layers = layers
		await until_undrawn(terrain.is_settled, "the terrain")
		# Freed textures wait for the frames in flight.
		await frames(4)
		used.append(Performance.get_monitor(Performance.RENDER_TEXTURE_MEM_USED))
	terrain.ground_layers = terrain.ground_layers.slice(0, -1)
	return used[1] - used[0]


func plain_layer(color, side):
	var layer = GroundLayer.new()
	layer.albedo_texture = ImageTexture.create_from_image(Stage.filled(color, side))
	return layer


func test_compressed_ground_looks_alike_down_to_its_last_mipmap():
	var layer = GroundLayer.new()
	layer.built_in = GroundLayer.BUILT_IN_GRAVEL
	layer.break_tiling = false
	set_up(layer)
	var pictures = []
	for compression in [terrain.TEXTURE_COMPRESSION_NEVER, terrain.TEXTURE_COMPRESSION_ALWAYS]:
		for tile_size in [4.0, 0.1]:
			layer.tile_size = tile_size
			camera.position.y = 4.0 / tile_size
			pictures.append(await picture_with(compression))
	keep_picture(pictures[2], "compressed")
	var near = Stage.difference(pictures[0], pictures[2])
	check(near > 0.0 and near < 0.02, "a difference of %f from near" % near)
	var far = Stage.difference(pictures[1], pictures[3])
	check(far < 0.008, "a difference of %f from far" % far)


func test_a_compressed_layer_takes_a_quarter_of_the_memory():
	set_up(plain_layer(Color.RED, 256))
	# An array has two layers at least.
	terrain.add_ground_layer(plain_layer(Color.GREEN, 256))
	camera.cull_mask = 0
	var layer = plain_layer(Color.BLUE, 256)
	terrain.texture_compression = terrain.TEXTURE_COMPRESSION_NEVER
	var whole = await memory_of(layer)
	terrain.texture_compression = terrain.TEXTURE_COMPRESSION_ALWAYS
	var compressed = await memory_of(layer)
	check_near(compressed / whole, 0.25, 0.03, "%d bytes of %d" % [compressed, whole])


func test_an_unknown_compression_warns_and_small_textures_stay_exact():
	expect_warning("texture_compression is 3")
	# No block can hold three unrelated colours.
	var art = Stage.filled(Color.RED, 4)
	art.fill_rect(Rect2i(0, 0, 2, 4), Color.GREEN)
	art.fill_rect(Rect2i(0, 0, 4, 1), Color.BLUE)
	var layer = GroundLayer.new()
	layer.albedo_texture = ImageTexture.create_from_image(art)
	layer.tile_size = 1.0
	set_up(layer)
	var exact = await picture_with(terrain.TEXTURE_COMPRESSION_NEVER)
	check_eq(Stage.difference(exact, await picture_with(3)), 0.0, "the difference")
	var compressed = await picture_with(terrain.TEXTURE_COMPRESSION_ALWAYS)
	check(Stage.difference(exact, compressed) > 0.01, "blocks would have spoilt it")
