@tool
extends WorldEnvironment
## Sun, sky and haze for a time of day. The sun rises in +X and stands in +Z at noon.

const DUSK_SUN := Color(1.0, 0.62, 0.34)
const DUSK_HAZE := Color(0.78, 0.67, 0.6)
const DUSK_ZENITH := Color(0.3, 0.41, 0.6)
const MOON := Color(0.25, 0.3, 0.42)
const NIGHT_HAZE := Color(0.12, 0.15, 0.23)
const NIGHT_ZENITH := Color(0.06, 0.09, 0.18)
## Compatibility adds a light that has shadows in sRGB, where the same energy is far brighter.
const COMPATIBILITY_ENERGY := 0.44
## The far plane of a camera that nobody has set.
const DEFAULT_FAR := 4000.0

## In hours. The sun is up from 6 to 18.
@export_range(0.0, 24.0, 0.01, "suffix:h") var time_of_day := 14.5:
	set(value):
		time_of_day = fposmod(value, 24.0)
		_update()
## How long a day and a night last in a running game. At 0 the time stands still.
@export_range(0.0, 3600.0, 1.0, "or_greater", "suffix:s") var day_length := 0.0
## The sun's height at noon.
@export_range(10.0, 85.0, 0.1, "degrees") var noon_elevation := 48.0:
	set(value):
		noon_elevation = value
		_update()
@export_range(0.0, 8.0, 0.01) var sun_energy := 1.7:
	set(value):
		sun_energy = value
		_update()
## By day, as are the next two.
@export_color_no_alpha var haze_color := Color(0.64, 0.75, 0.88):
	set(value):
		haze_color = value
		_update()
@export_color_no_alpha var zenith_color := Color(0.22, 0.41, 0.73):
	set(value):
		zenith_color = value
		_update()
## What the ground reflects up into the shade.
@export_color_no_alpha var land_color := Color(0.38, 0.41, 0.31):
	set(value):
		land_color = value
		_update()
@export_range(0.0, 1.0, 0.01) var cloud_cover := 0.42:
	set(value):
		cloud_cover = value
		_update()
## In a running game the haze closes at its view distance, and a camera whose far plane is still
## the default is made to see that far. Without a terrain, the environment's fog stays as it is.
@export var terrain: ClipmapTerrain

@onready var sun: DirectionalLight3D = $Sun


## All instances share one sky: under Compatibility, Godot mishandles a copy's original being freed
## before its first frame.
func _enter_tree() -> void:
	_update()


func _ready() -> void:
	_update()
	set_process(not Engine.is_editor_hint())


func _process(delta: float) -> void:
	if day_length > 0.0:
		time_of_day += 24.0 * delta / day_length
	if not is_instance_valid(terrain) or not terrain.is_inside_tree():
		return
	# Of split screens, the one that sees farthest counts.
	var end := 0.0
	for viewport: Viewport in get_tree().get_nodes_in_group(&"_viewports"):
		var camera := viewport.get_camera_3d()
		if camera and viewport.find_world_3d() == terrain.get_world_3d():
			if camera.far == DEFAULT_FAR:
				camera.far = maxf(terrain.view_distance, DEFAULT_FAR)
			end = maxf(end, minf(terrain.view_distance, camera.far))
	if end > 0.0 and environment.fog_depth_end != end:
		environment.fog_depth_end = end


func _update() -> void:
	if not sun or not is_inside_tree():
		return
	var hour := (time_of_day - 6.0) / 12.0 * PI
	var tilt := deg_to_rad(noon_elevation)
	var way := Vector3(cos(hour), sin(hour) * sin(tilt), sin(hour) * cos(tilt))
	var day := smoothstep(0.03, 0.4, way.y)
	var dusk := smoothstep(-0.2, 0.06, way.y)
	var color := DUSK_SUN.lerp(Color(1.0, 0.95, 0.86), day) if way.y > 0.0 else MOON
	# The light is the moon at night, and is out as the two change places.
	var strength := smoothstep(0.0, 0.05, absf(way.y))
	var is_compatibility := RenderingServer.get_current_rendering_method() == "gl_compatibility"
	sun.basis = Basis.looking_at(-way if way.y > 0.0 else way)
	sun.light_color = color
	# A low sun is given more, as the eye opens at dusk.
	var energy := sun_energy * strength * (1.5 - 0.5 * day)
	sun.light_energy = energy * (COMPATIBILITY_ENERGY if is_compatibility else 1.0)

	var haze := NIGHT_HAZE.lerp(DUSK_HAZE, dusk).lerp(haze_color, day)
	environment.fog_light_color = haze
	# A dedicated server has a placeholder.
	var sky := environment.sky.sky_material as ShaderMaterial
	if not sky:
		return
	sky.set_shader_parameter("horizon", haze)
	sky.set_shader_parameter("zenith", NIGHT_ZENITH.lerp(DUSK_ZENITH, dusk).lerp(zenith_color, day))
	sky.set_shader_parameter("land", land_color * (0.2 + 0.6 * dusk + 0.2 * day))
	sky.set_shader_parameter("sunlight", color * strength)
	sky.set_shader_parameter("cloud_cover", cloud_cover)
