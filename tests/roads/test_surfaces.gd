extends "surface_case.gd"

const RUNS = ["gl_compatibility", "mobile", "forward_plus"]


func test_a_surface_shows_whole_on_rough_ground_at_every_level_of_detail():
	set_up(Fields.of([Fields.noise_layer(12.0, 0.02)]))
	var track = road([Vector3(-300, 0, -100), Vector3(300, 0, 100)], plain(Color.RED))
	track.mode = TerrainPath.MODE_SURFACE
	track.width = 60.0
	camera.fov = 12.0
	for distance in [0.0, 150.0, 900.0]:
		# The camera stays, and the levels of detail follow this.
		terrain.target = Node3D.new()
		add_child(terrain.target)
		terrain.target.position.z = distance
		var image = await view(Vector3(0, 120, 60), Vector3.ZERO)
		var middle = image.get_region(Rect2i(60, 30, 200, 120))
		var red = Image.create_empty(200, 120, false, middle.get_format())
		red.fill(Color.RED)
		check_eq(Stage.changed_pixels(middle, red), 0, "buried pixels, %d m away" % distance)
		# Seen along the ground, whatever floated would show against the sky.
		camera.fov = 2.0
		image = await view(Vector3(-600, 25, -200), Vector3(0, 5, 0))
		track.hide()
		var bare = await picture()
		track.show()
		var skyline = func(it, x): return range(180).filter(is_sky.bind(it, x)).size()
		var gaps = range(0, 320, 16).map(func(x): return skyline.call(bare, x) - skyline.call(image, x))
		check(gaps.max() <= 1 and gaps.min() >= 0, "pixels above the skyline: %s" % [gaps])
		check(Stage.difference(image, bare) > 0.01, "it is in view")
		camera.fov = 12.0


func is_sky(y, image, x):
	return Stage.is_background(image.get_pixel(x, y))


func test_a_junction_has_the_main_road_on_top_through_edits_and_origin_shifts():
	set_up(Fields.flat())
	var main = road([Vector3(-60, -3, 0), Vector3(60, 3, 0)], plain(Color.RED))
	main.curve.set_point_tilt(0, 0.4)
	var own = ShaderMaterial.new()
	own.shader = Shader.new()
	# The add-on's own code has locals of these names.
	own.shader.code = """shader_type spatial;
render_mode unshaded, world_vertex_coords;
uniform float height = 0.0;
uniform float world = 7.0;
void fragment() { ALBEDO = vec3(0.0, step(0.5, UV.x) * step(54.0 / 6.0, UV.y), height); }"""
	road([Vector3(0, 0, -50), Vector3(0, 0, 50)], own)
	own.set_shader_parameter("height", 1.0)
	terrain.raise(Vector3(-10, 0, 0), 3.0, -1.5)
	terrain.set_hole(Vector3(10, 0, 0), 0.5)
	for shift in [Vector3.ZERO, Vector3(-3000, 40, 1000)]:
		terrain.position = shift
		var image = await view(Vector3(0, 14, 0), Vector3.ZERO)
		keep_picture(image, "road_junction")
		for at in [Vector2(0, 0), Vector2(2, 2.8), Vector2(-10, 0), Vector2(8, -2.8)]:
			check(shows(image, at.x, at.y, Color.RED), "the main road at %s" % at)
		check(shows(image, 8, 3.2, Color.GREEN) and shows(image, 3.2, 8, Color.GREEN), "crisp edges")
		check(shows(image, -2.8, -3.2, Color.BLUE) and shows(image, 2, 8, Color.BLUE), "the side road")
		check(shows(image, -2, 8, Color.CYAN), "its right half, farther along")
		var hole = Stage.color_at(image, camera, shift + Vector3(10, 0.5, 0))
		check(Stage.is_background(hole), "the hole is open")
	main.enabled = false
	var without = await view(Vector3(0, 14, 0), Vector3.ZERO)
	check(shows(without, 1, 0, Color.BLUE) and shows(without, 6, 0, Color.GREEN), "one road is left")
