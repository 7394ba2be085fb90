extends "res://tests/support/test_case.gd"

const RUNS = ["forward_plus", "mobile", "gl_compatibility"]
## Frames after which TAA's jitter repeats. Only pictures this far apart can be compared.
const TAA_CYCLE = 16
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain
var camera


func set_up_walk(field = Fields.hills()):
	terrain = Stage.terrain(self, field)
	camera = Stage.camera(self)
	Stage.sun(self)
	Stage.stand(camera, terrain, Vector2(100, 100), 12.0)
	camera.rotation_degrees = Vector3(-12, 30, 0)


func settled_picture():
	await until(terrain.is_settled, "the terrain")
	return await picture()


func test_drawn_depth_ray_and_query_agree_on_a_saddle():
	terrain = Stage.terrain(self, Fields.of([Fields.map_layer([[0, 10], [10, 0]])]), 100.0)
	terrain.add_child(HeightCollision.new())
	terrain.get_child(0).fixed_area = Rect2(-2, -2, 4, 4)
	camera = Stage.camera(self)
	camera.set_orthogonal(1.0, 1.0, 50.0)
	camera.look_at_from_position(Vector3(0.5, 20, 0.5), Vector3(0.5, 0, 0.5), Vector3.FORWARD)
	terrain.material_override = Stage.unshaded("ALBEDO = vec3(0.0);")
	# The ground hides a level plane wherever it is higher, so the depth buffer itself answers.
	var gauge = MeshInstance3D.new()
	gauge.mesh = PlaneMesh.new()
	gauge.material_override = StandardMaterial3D.new()
	gauge.material_override.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	add_child(gauge)
	await until(terrain.get_child(0).is_settled, "collision")
	for case in [[Vector3(0.3, 0, 0.4), 7.0], [Vector3(0.8, 0, 0.6), 6.0]]:
		var at = case[0]
		check_near(terrain.get_height(at), case[1], 1e-4, "query")
		var ray = PhysicsRayQueryParameters3D.create(at + Vector3.UP * 20, at + Vector3.DOWN)
		var hit = get_world_3d().direct_space_state.intersect_ray(ray)
		# Jolt rounds heights to a 500th of their local range.
		check_near(hit.position.y, case[1], 10.0 / 500.0, "physics ray")
		for offset in [-0.1, 0.1]:
			gauge.position.y = case[1] + offset
			var image = await settled_picture()
			check_eq(Stage.color_at(image, camera, at).r > 0.5, offset > 0.0, "gauge shows")


func test_no_background_below_the_horizon_at_200_metres_a_second():
	terrain = Stage.terrain(self, Fields.of([Fields.noise_layer(60.0, 0.004)]), 8000.0)
	terrain.material_override = Stage.unshaded("ALBEDO = vec3(0.0);")
	camera = Stage.camera(self, Color.WHITE)
	camera.rotation_degrees = Vector3(-40, 63, 0)
	camera.position.y = 70.0
	await until(terrain.is_settled, "the terrain")
	# The top of the picture is 2.5 degrees below the horizon, where the ground is under 3 km away.
	for frame in 40:
		camera.position += Vector3(-0.8, 0, -0.6) * 200.0 / (60.0 if frame < 25 else 5.0)
		var image = await picture()
		image.convert(Image.FORMAT_L8)
		var bytes = image.get_data()
		check_eq(bytes.size() - bytes.count(0), 0, "background pixels in frame %d" % frame)


func test_peaks_stay_drawn_from_a_valley():
	var rows = [[0, 0, 0], [0, 900, 0], [0, 0, 0]]
	terrain = Stage.terrain(self, Fields.of([Fields.map_layer(rows, 256.0, Vector2(-256, -768))]))
	camera = Stage.camera(self)
	camera.fov = 20.0
	var near_top = Vector3(0, 860, -512)
	camera.look_at_from_position(Vector3(0, 2, 0), near_top)
	var image = await settled_picture()
	check(not Stage.is_background(Stage.color_at(image, camera, near_top)), "the peak is drawn")
	check(Stage.is_background(image.get_pixel(160, 0)), "with sky above it")


func test_a_snap_does_not_change_the_picture():
	set_up_walk()
	terrain.snap_interval = 1000.0
	terrain.snap()
	var sample = func(): return RenderingServer.material_get_param(material_rid(), "_anchor")
	camera.position += Vector3(7.5, 0, -7.5)
	var before = await settled_picture()
	var anchor = sample.call()
	terrain.snap()
	var after = await settled_picture()
	keep_picture(after, "walk")
	check(sample.call() != anchor, "the meshes moved")
	var changed = Stage.changed_pixels(before, after)
	check(changed <= 3, "%d pixels changed" % changed)


func material_rid():
	return terrain.mesh.surface_get_material(0).get_rid()


func test_snaps_wait_for_the_interval_and_the_step():
	set_up_walk()
	terrain.material_override = Stage.unshaded("")
	var anchor = func(): return RenderingServer.material_get_param(material_rid(), "_anchor").x
	terrain.snap_interval = 0.0
	terrain.snap()
	camera.position.x += 2.0
	await frames(2)
	check_eq(anchor.call(), 100.0, "within the step")
	terrain.snap_interval = 1000.0
	camera.position.x += 4.0
	await frames(2)
	check_eq(anchor.call(), 100.0, "within the interval")
	terrain.snap_interval = 0.0
	await frames(2)
	check_eq(anchor.call(), 106.0, "past both")
	terrain.snap_interval = 1000.0
	camera.position.x += 20.0
	await frames(2)
	check_eq(anchor.call(), 126.0, "about to be outrun")


func test_ground_1000_km_out_is_as_smooth_and_a_shift_changes_nothing():
	var layer = Fields.noise_layer(40.0, 0.004)
	layer.noise.fractal_octaves = 3
	set_up_walk(Fields.of([layer]))
	terrain.material_override = Stage.unshaded(
		"ALBEDO = terrain_normal(world, dFdx(world), dFdy(world)) * 0.5 + 0.5;"
	)
	camera.rotation_degrees.x = -89.0
	var near = roughness(await settled_picture())
	terrain.position = Vector3(-1e6, 0, 1e6)
	Stage.stand(camera, terrain, Vector2(100, 100), 12.0)
	var far = roughness(await settled_picture())
	check(far < near * 2.0 + 0.0005, "roughness %f far out, %f at the origin" % [far, near])

	terrain.material_override = null
	camera.rotation_degrees.x = -12.0
	var before = await settled_picture()
	for node in [terrain, camera]:
		node.position -= Vector3(1024, 0, -512)
	var after = await picture()
	check(Stage.changed_pixels(before, after) <= 10, "pixels changed by the shift")


## The mean second difference along a row, over about a cell.
func roughness(image):
	var sum = 0.0
	for x in range(10, 310):
		var values = [-10, 0, 10].map(func(step): return image.get_pixel(x + step, 90).r)
		sum += absf(values[0] - 2.0 * values[1] + values[2])
	return sum / 300.0


func test_physics_interpolation_does_not_change_the_picture():
	set_up_walk()
	var start = camera.position
	var pictures = []
	for interpolate in [true, false]:
		get_tree().physics_interpolation = interpolate
		camera.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
		camera.position = start
		await until(terrain.is_settled, "the terrain")
		for step in 3:
			camera.position.x += 5.0
			terrain.snap()
			pictures.append(await picture())
	for step in 3:
		check_eq(Stage.changed_pixels(pictures[step], pictures[step + 3]), 0, "step %d" % step)


func test_static_ground_has_no_motion_under_taa():
	if plan.run != "forward_plus":
		check(not get_viewport().use_taa, "only Forward+ has TAA")
		return
	set_up_walk()
	terrain.material_override = Stage.unshaded("ALBEDO = vec3(step(0.5, fract(world.x / 4.0)));")
	terrain.target = Node3D.new()
	add_child(terrain.target)
	terrain.target.position = camera.position
	get_viewport().use_taa = true
	await until(terrain.is_settled, "the terrain")
	await frames(TAA_CYCLE * 3)
	var before = await picture()
	var still = await taa_cycle(0.0)
	var drift = Stage.difference(before, still)
	var smear = Stage.difference(still, await taa_cycle(2.0))
	get_viewport().use_taa = false
	check(smear < drift + 0.001, "%f after snaps, %f without" % [smear, drift])


func taa_cycle(stride):
	var last
	for step in TAA_CYCLE:
		terrain.target.position.x += stride if step % 2 == 0 else -stride
		terrain.snap()
		last = await picture()
	return last


func test_distant_ground_does_not_shimmer():
	var layer = Fields.noise_layer(60.0, 0.004)
	layer.noise.fractal_octaves = 8
	set_up_walk(Fields.of([layer]))
	camera.position.y = 150.0
	var before = await settled_picture()
	camera.position.x += 0.25
	var changed = Stage.changed_pixels(before, await settled_picture(), 0.08)
	check(changed < 320 * 180 / 200, "%d pixels jumped" % changed)


func test_flat_shading_gives_each_triangle_one_colour():
	terrain = Stage.terrain(self, Fields.of([Fields.noise_layer(30.0, 0.02)], 8.0), 200.0)
	terrain.material_override = Stage.unshaded(
		"ALBEDO = terrain_normal(world, dFdx(world), dFdy(world)) * 0.5 + 0.5;"
	)
	camera = Stage.camera(self)
	camera.set_orthogonal(8.0, 1.0, 200.0)
	camera.look_at_from_position(Vector3(4, 100, 4), Vector3(4, 0, 4), Vector3.FORWARD)
	for flat in [true, false]:
		terrain.flat_shading = flat
		var image = await settled_picture()
		var a = Stage.color_at(image, camera, Vector3(1, 0, 1))
		check_eq(Stage.gap(a, Stage.color_at(image, camera, Vector3(6, 0, 1))) < 0.01, flat)
		check(a.g > 0.7, "it faces up")


func test_a_ridge_casts_a_shadow():
	var wall = Fields.map_layer([[0, 20, 0]], 8.0, Vector2(60, 0))
	terrain = Stage.terrain(self, Fields.of([wall]), 200.0)
	camera = Stage.camera(self)
	camera.look_at_from_position(Vector3(0, 30, 0), Vector3(40, 0, 0))
	Stage.sun(self, Vector3(-30, 90, 0)).shadow_enabled = true
	var behind = Vector3(50, 0, 0)
	var shadowed = Stage.color_at(await settled_picture(), camera, behind).get_luminance()
	terrain.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	var lit = Stage.color_at(await settled_picture(), camera, behind).get_luminance()
	check(shadowed < 0.03 and lit > 0.1, "%f in the shadow, %f without it" % [shadowed, lit])


func test_debug_levels_tints_the_levels():
	set_up_walk(Fields.flat())
	camera.look_at_from_position(Vector3(0, 300, 0), Vector3.ZERO, Vector3.FORWARD)
	terrain.debug_levels = true
	var image = await settled_picture()
	keep_picture(image, "levels")
	var hues = [10, 90, 180].map(func(x): return Stage.color_at(image, camera, Vector3(x, 0, 0)).h)
	check(absf(hues[0] - hues[1]) > 0.1 and absf(hues[1] - hues[2]) > 0.1, str(hues))


func test_the_ground_stays_sharp_while_room_is_made_for_paint():
	set_up_walk()
	terrain.material_override = Stage.unshaded(
		"ALBEDO = terrain_normal(world, dFdx(world), dFdy(world)) * 0.5 + 0.5;"
	)
	var before = await settled_picture()
	terrain.paint(camera.position, 4.0, 4)
	for frame in 3:
		check_eq(Stage.changed_pixels(before, await picture()), 0, "frame %d" % frame)
	check_eq(Stage.changed_pixels(before, await settled_picture()), 0, "once settled")
	check_eq(RenderingServer.material_get_param(material_rid(), "_shading_squares"), 2, "squares")


## Compatibility makes an OpenGL error of an invalid RID in every frame, seen only with --verbose.
func test_an_absent_texture_is_left_unset():
	var plain = Stage.terrain(self, null, 100.0)
	plain.material_override = Stage.unshaded("")
	await until(plain.is_settled, "the terrain")
	var material = plain.material_override.get_rid()
	check(RenderingServer.material_get_param(material, "_heights").is_valid(), "heights")
	check_eq(RenderingServer.material_get_param(material, "_splat_map"), null, "the splat map")
