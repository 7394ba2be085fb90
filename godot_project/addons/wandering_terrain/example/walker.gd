extends CharacterBody3D
## Arrow keys walk and turn, and Space jumps. It starts on the nearest dry, level ground.

const SPEED := 8.0
const JUMP_SPEED := 6.0
## Radians a second.
const TURN_SPEED := 1.8
## Places that are tried, in a spiral that reaches 10 km.
const TRIES := 400

@export var terrain: ClipmapTerrain


func _ready() -> void:
	var waters := terrain.find_children("*", "TerrainWater", true, false)
	for i in TRIES:
		var spot := global_position + Vector3.FORWARD.rotated(Vector3.UP, 2.4 * i) * i * i / 16.0
		var is_wet := waters.any(func(it: TerrainWater) -> bool: return it.get_depth(spot) > 0.0)
		if not is_wet and terrain.get_normal(spot).y > 0.9:
			global_position = spot
			break
	global_position.y = terrain.get_height(global_position) + 0.1
	reset_physics_interpolation()


func _physics_process(delta: float) -> void:
	rotate_y(Input.get_axis("ui_right", "ui_left") * TURN_SPEED * delta)
	var walk := global_basis.z * Input.get_axis("ui_up", "ui_down") * SPEED
	velocity = Vector3(walk.x, velocity.y, walk.z) + get_gravity() * delta
	if is_on_floor() and Input.is_action_pressed("ui_accept"):
		velocity.y = JUMP_SPEED
	move_and_slide()
