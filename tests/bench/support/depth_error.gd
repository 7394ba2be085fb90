extends Node3D
## How far a product's depth buffer is from the full-resolution surface, along a grid of pixels.
##
## A cell can be split along either diagonal, and products differ in that. So there are two
## reference surfaces, and a depth between theirs has no error.

const Fields = preload("res://tests/support/fields.gd")
const Rig = preload("rig.gd")
const Scene = preload("scene.gd")

const STEPS_PER_METRE = 4096.0
const BITS_PIXELS = 8
const ROWS = 135
## Nearer to the field's edge than this, products differ in what they draw beyond it.
const MARGIN = 64.0
const MIRROR = Vector3(-1, 1, 1)

var _eye: Vector3
var _samples: Array[Dictionary] = []


## Casts the rays of `rig`'s view. The rigs that are measured must have the same one.
func aim(scene: Scene, rig: Rig) -> void:
	var mirrored: Image = scene.heights.duplicate()
	mirrored.flip_x()
	var surface := _surface(scene.heights)
	var other_surface := _surface(mirrored)
	_eye = rig.camera.global_position
	for y in range(0, rig.size.y, maxi(rig.size.y / ROWS, 1)):
		for x in range(0, rig.size.x - BITS_PIXELS + 1, BITS_PIXELS):
			# One metre of depth long.
			var ray := rig.camera.project_position(Vector2(x + 0.5, y + 0.5), 1000.0) - _eye
			ray /= 1000.0
			var a := _depth(surface, _eye, ray)
			var b := _depth(other_surface, _eye * MIRROR, ray * MIRROR)
			_samples.append({"x": x, "y": y, "ray": ray, "near": minf(a, b), "far": maxf(a, b)})
	surface.free()
	other_surface.free()


## Each pixel's error as a percentage of its distance, at most 100. `rig` must be active.
func measure(rig: Rig) -> Array[float]:
	var cover := MeshInstance3D.new()
	cover.mesh = QuadMesh.new()
	cover.position.z = -1.0
	cover.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	cover.material_override = ShaderMaterial.new()
	cover.material_override.shader = preload("depth.gdshader")
	cover.material_override.set_shader_parameter("steps_per_metre", STEPS_PER_METRE)
	rig.camera.add_child(cover)
	for i in 2:
		await RenderingServer.frame_post_draw
	var image := rig.get_texture().get_image()
	cover.free()
	var errors: Array[float] = []
	for sample in _samples:
		var drawn := _decode(image, sample.x, sample.y)
		if _is_on_field(sample.ray, sample.near) or _is_on_field(sample.ray, drawn):
			var truth := clampf(drawn, sample.near, sample.far)
			errors.append(minf(absf(drawn - truth) / truth, 1.0) * 100.0)
	return errors


func _surface(heights: Image) -> ClipmapTerrain:
	var layer := HeightMapLayer.new()
	layer.height_map = HeightMap.create_from_image(heights)
	layer.pixel_size = Vector2.ONE
	layer.position = -Vector2.ONE * Scene.SIZE / 2
	layer.edge = HeightMapLayer.EDGE_NONE
	layer.fade_width = 0.0
	var terrain := ClipmapTerrain.new()
	terrain.height_field = Fields.of([layer])
	terrain.view_distance = 1.0
	terrain.add_ground_layer(GroundLayer.new())
	add_child(terrain)
	return terrain


func _depth(surface: ClipmapTerrain, from: Vector3, ray: Vector3) -> float:
	var hit := surface.intersect_ray(from, from + ray * Scene.FAR)
	return from.distance_to(hit.position) / ray.length() if hit else Scene.FAR


func _is_on_field(ray: Vector3, depth: float) -> bool:
	var at := (_eye + ray * depth).abs()
	return maxf(at.x, at.z) < Scene.SIZE / 2.0 - MARGIN and depth < Scene.FAR * 0.9


func _decode(image: Image, x: int, y: int) -> float:
	var bits := 0
	for place in BITS_PIXELS:
		var color := image.get_pixel(x + place, y)
		bits |= (roundi(color.r) | roundi(color.g) << 1 | roundi(color.b) << 2) << place * 3
	return bits / STEPS_PER_METRE
