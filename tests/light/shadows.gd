extends RefCounted
## Compares the drawn far shadows with rays toward the sun.

const Stage = preload("res://tests/support/stage.gd")
const RINGS = [[300.0, 1500.0], [1500.0, 6000.0]]


## A viewport that looks down on the origin, around which the terrain has its detail.
static func overhead(case, terrain, side):
	var viewport = SubViewport.new()
	viewport.size = Vector2i(side, side)
	viewport.render_target_update_mode = SubViewport.UPDATE_DISABLED
	case.add_child(viewport)
	var camera = Stage.camera(viewport)
	camera.near = 10000.0
	camera.far = 60000.0
	camera.position.y = 40000.0
	camera.rotation_degrees.x = -90.0
	terrain.target = case
	return viewport


## Of seeded points from 300 m to 6 km: the share that agree, and the share in shadow.
static func agreement(case, terrain, sun, viewport, count = 600):
	var camera = viewport.get_camera_3d()
	var pictures = []
	for has_shadows in [false, true]:
		terrain.far_shadows = has_shadows
		await case.until(terrain.is_settled, "the shadows")
		for ring in RINGS:
			camera.fov = rad_to_deg(2.2 * ring[1] / camera.position.y)
			viewport.render_target_update_mode = SubViewport.UPDATE_ONCE
			await case.frames(1)
			pictures.append(await case.picture(viewport))
	case.keep_picture(pictures[3], "far_shadows_%d" % -sun.rotation_degrees.x)
	var random = RandomNumberGenerator.new()
	random.seed = 1
	var counts = Vector2.ZERO
	for i in count:
		var away = random.randf_range(300.0, 6000.0)
		var ring = int(away > RINGS[0][1])
		var at = Vector3.RIGHT.rotated(Vector3.UP, random.randf() * TAU) * away
		at.y = terrain.get_height(at) + 0.5
		camera.fov = rad_to_deg(2.2 * RINGS[ring][1] / camera.position.y)
		var plain = Stage.color_at(pictures[ring], camera, at).srgb_to_linear().g
		var shaded = Stage.color_at(pictures[2 + ring], camera, at).srgb_to_linear().g
		var is_hidden = not terrain.intersect_ray(at, at + sun.global_basis.z * 19000.0).is_empty()
		counts += Vector2(int(is_hidden == (shaded <= 0.5 * plain)), int(is_hidden))
	return counts / count
