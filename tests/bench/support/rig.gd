extends SubViewport
## A world with a sky colour, a sun and a camera, for one product. It runs only while active.

const Scene = preload("scene.gd")

var camera := Camera3D.new()
var sun := DirectionalLight3D.new()
## The product's node.
var ground: Node3D


func _init() -> void:
	size = Scene.picture_size()
	own_world_3d = true
	camera.far = Scene.FAR
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color(0.5, 0.65, 0.85)
	camera.environment.ambient_light_energy = 0.4
	add_child(camera)
	sun.rotation_degrees = Vector3(-30, 110, 0)
	sun.shadow_enabled = true
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_PARALLEL_4_SPLITS
	sun.directional_shadow_max_distance = 250.0
	add_child(sun)
	render_target_update_mode = UPDATE_DISABLED
	RenderingServer.viewport_set_measure_render_time(get_viewport_rid(), true)


func set_active(active: bool) -> void:
	render_target_update_mode = UPDATE_ALWAYS if active else UPDATE_DISABLED
	process_mode = PROCESS_MODE_INHERIT if active else PROCESS_MODE_DISABLED


func is_settled() -> bool:
	return not ground is ClipmapTerrain or ground.is_settled()


## A count such as `RENDER_INFO_PRIMITIVES_IN_FRAME` in the last frame: the view's, the shadows'.
func counts(info: RenderInfo) -> Vector2i:
	return Vector2i(
		get_render_info(RENDER_INFO_TYPE_VISIBLE, info),
		get_render_info(RENDER_INFO_TYPE_SHADOW, info)
	)
