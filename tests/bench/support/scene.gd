extends RefCounted
## What every product is given: one height field, two ground textures and three views.

const Fields = preload("res://tests/support/fields.gd")

## The peers' field is this many metres across, centred on the origin.
const SIZE = 2048
const AMPLITUDE = 150.0
const FREQUENCY = 0.002
const FAR = 4000.0
const TEXTURE_SIZE = 1024
const TILE_SIZE = 10.0
## Where Terrain3D's automatic texturing is half way from grass to rock, in degrees.
const ROCK_SLOPE = 41.4

## SIZE + 1 samples each way, in metres.
var heights := endless_field().bake_image(-Vector2.ONE * SIZE / 2, Vector2i.ONE * (SIZE + 1), 1.0)
var grass := ground_textures(1, Color(0.13, 0.25, 0.07), Color(0.4, 0.52, 0.2))
var rock := ground_textures(2, Color(0.25, 0.22, 0.2), Color(0.62, 0.57, 0.5))


## A whole number from the environment.
static func setting(variable: String, default: int) -> int:
	return int(OS.get_environment(variable)) if OS.has_environment(variable) else default


static func picture_size() -> Vector2i:
	return Vector2i(setting("BENCH_WIDTH", 960), setting("BENCH_HEIGHT", 540))


static func endless_field() -> HeightField:
	return Fields.of([Fields.noise_layer(AMPLITUDE, FREQUENCY)])


## The same noise, with a plain at height 0 beyond the peers' field, as Terrain3D draws there.
static func finite_field() -> HeightField:
	var mask: HeightMapLayer = Fields.map_layer([[1, 1], [1, 1]], SIZE, -Vector2.ONE * SIZE / 2)
	mask.edge = HeightMapLayer.EDGE_NONE
	mask.fade_width = 0.0
	var field := endless_field()
	field.layers[0].mask = mask
	return field


## A terrain at its default settings, unless the environment asks for another resolution.
static func terrain(field: HeightField) -> ClipmapTerrain:
	var node := ClipmapTerrain.new()
	node.height_field = field
	node.resolution = setting("BENCH_RESOLUTION", node.resolution)
	return node


## `albedo` has the height in its alpha, as the peers want it.
static func ground_textures(noise_seed: int, low: Color, high: Color) -> Dictionary:
	var noise := FastNoiseLite.new()
	noise.seed = noise_seed
	noise.noise_type = FastNoiseLite.TYPE_PERLIN
	noise.frequency = 0.03
	noise.fractal_octaves = 3
	var height := noise.get_seamless_image(TEXTURE_SIZE, TEXTURE_SIZE)
	var palette := PackedInt32Array()
	for level in 256:
		palette.append(Color(low.lerp(high, level / 255.0), level / 255.0).to_abgr32())
	var pixels := PackedInt32Array()
	for level in height.get_data():
		pixels.append(palette[level])
	var albedo := Image.create_from_data(
		TEXTURE_SIZE, TEXTURE_SIZE, false, Image.FORMAT_RGBA8, pixels.to_byte_array()
	)
	var normal: Image = height.duplicate()
	normal.bump_map_to_normal_map(8.0)
	var textures := {"albedo": albedo, "normal": normal, "height": height}
	for role: String in textures:
		textures[role].generate_mipmaps()
		textures[role] = ImageTexture.create_from_image(textures[role])
	return textures


## The camera of "walking", "summit" or "flight".
func view(title: String) -> Transform3D:
	match title:
		"walking":
			return _eye(Vector2i(100, 100), 2.0, -10.0, 30.0)
		"summit":
			var top := _summit()
			return _eye(top, 2.0, -10.0, rad_to_deg(atan2(top.x, top.y)))
	return _eye(Vector2i(500, 700), 300.0, -25.0, 30.0)


func _height(at: Vector2i) -> float:
	return heights.get_pixelv(at + Vector2i.ONE * SIZE / 2).r


func _eye(at: Vector2i, above: float, pitch: float, turn: float) -> Transform3D:
	var turned := Basis.from_euler(Vector3(deg_to_rad(pitch), deg_to_rad(turn), 0))
	return Transform3D(turned, Vector3(at.x, _height(at) + above, at.y))


func _summit() -> Vector2i:
	var top := Vector2i.ZERO
	for z in range(-700, 700, 4):
		for x in range(-700, 700, 4):
			if _height(Vector2i(x, z)) > _height(top):
				top = Vector2i(x, z)
	return top
