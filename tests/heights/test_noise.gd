extends "res://tests/support/test_case.gd"
## NoiseComponent against the engine's own FastNoiseLite.

const RUNS = ["headless"]
const AMPLITUDE = 100.0
const TOLERANCE = 1e-4 * AMPLITUDE
const ORIGINS = [Vector2(-10, -10), Vector2(-1000, 700), Vector2(1500, -1900)]


func test_every_type_and_fractal_gives_godots_values():
	for type in constants("NoiseType"):
		for fractal in constants("FractalType"):
			check_like_godot({"noise_type": type, "fractal_type": fractal})


func test_every_cellular_option_gives_godots_values():
	for distance in constants("CellularDistanceFunction"):
		for result in constants("CellularReturnType"):
			var properties = {"noise_type": FastNoiseLite.TYPE_CELLULAR}
			properties.cellular_distance_function = distance
			properties.cellular_return_type = result
			check_like_godot(properties)


func test_every_domain_warp_gives_godots_values():
	for type in constants("DomainWarpType"):
		for fractal in constants("DomainWarpFractalType"):
			var properties = {"domain_warp_enabled": true}
			properties.domain_warp_type = type
			properties.domain_warp_fractal_type = fractal
			check_like_godot(properties)
			check_like_godot(properties, 0.37)


func test_every_number_is_read():
	var properties = {
		"seed": 2147483646,
		"frequency": 0.023,
		"offset": Vector3(12.5, -30.25, 99.0),
		"fractal_octaves": 7,
		"fractal_lacunarity": 1.87,
		"fractal_gain": 0.61,
		"fractal_weighted_strength": 0.4,
		"fractal_ping_pong_strength": 1.3,
		"cellular_jitter": 0.7,
		"domain_warp_enabled": true,
		"domain_warp_amplitude": 17.0,
		"domain_warp_frequency": 0.011,
		"domain_warp_fractal_octaves": 3,
		"domain_warp_fractal_lacunarity": 2.6,
		"domain_warp_fractal_gain": 0.42,
	}
	for type in constants("NoiseType"):
		for fractal in constants("FractalType"):
			properties.merge({"noise_type": type, "fractal_type": fractal}, true)
			check_like_godot(properties, 0.8)


func test_godots_pattern_continues_far_from_the_origin():
	for type in constants("NoiseType"):
		var properties = {"noise_type": type, "frequency": 0.001}
		check_like_godot(properties, 1.0, [Vector2(2040, -2056), Vector2(-9000, 7000)])


func test_ground_1000_km_away_is_as_smooth_as_at_the_origin():
	var field = field_of(FastNoiseLite.new())
	field.cell_size = 0.25
	var ratio = roughness(field, Vector2(1e6, -1e6)) / roughness(field, Vector2.ZERO)
	check_near(ratio, 1.0, 0.2, "roughness far away, to that at the origin")


func test_a_bad_setting_is_named_and_replaced():
	for setting in [
		["frequency", NAN],
		["frequency", 0.0],
		["offset", Vector3(0, INF, 0)],
		["noise_type", 17],
		["fractal_type", -1],
		["fractal_octaves", 1_000_000_000],
		["fractal_octaves", -3],
		["fractal_gain", 1e30],
		["domain_warp_amplitude", NAN],
		["domain_warp_fractal_octaves", 1_000_000_000],
	]:
		var noise = FastNoiseLite.new()
		noise.domain_warp_enabled = true
		noise.set(setting[0], setting[1])
		expect_warning("noise.%s is" % setting[0])
		var height = field_of(noise).get_height(Vector2(31, 77))
		check(absf(height) <= AMPLITUDE, "%s gives a height of %s" % [setting, height])


func constants(enum_name):
	var names = ClassDB.class_get_enum_constants("FastNoiseLite", enum_name)
	check(names.size() >= 3, "FastNoiseLite has the enum %s" % enum_name)
	return Array(names).map(
		func(constant): return ClassDB.class_get_integer_constant("FastNoiseLite", constant)
	)


func field_of(noise, frequency = 1.0):
	var layer = NoiseComponent.new()
	layer.noise = noise
	layer.amplitude = AMPLITUDE
	layer.frequency = frequency
	var field = HeightField.new()
	field.add_layer(layer)
	return field


func check_like_godot(properties, frequency = 1.0, origins = ORIGINS):
	var noise = FastNoiseLite.new()
	for property in properties:
		noise.set(property, properties[property])
	var field = field_of(noise, frequency)
	var worst = 0.0
	var queries_match = true
	for origin in origins:
		var image = field.bake_image(origin, Vector2i(21, 21), 2.0)
		for y in 21:
			for x in 21:
				var xz = origin + Vector2(x, y) * 2.0
				var baked = image.get_pixel(x, y).r
				var expected = noise.get_noise_2dv(xz * frequency) * AMPLITUDE
				worst = maxf(worst, absf(baked - expected))
				queries_match = queries_match and field.get_height(xz) == baked
	check(worst <= TOLERANCE, "%s is %f m from Godot's value" % [properties, worst])
	check(queries_match, "%s: get_height equals bake_image" % properties)


## The sum of the bends along rows of points 0.25 m apart.
func roughness(field, origin):
	var sum = 0.0
	for row in 20:
		var image = field.bake_image(origin + Vector2(0, row * 40), Vector2i(1000, 1), 0.25)
		var heights = image.get_data().to_float32_array()
		for i in range(1, 999):
			sum += absf(heights[i - 1] - 2.0 * heights[i] + heights[i + 1])
	return sum
