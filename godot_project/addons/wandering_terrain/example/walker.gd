extends CharacterBody3D
## Arrow keys walk and turn, and Space jumps.

const SPEED := 8.0
const JUMP_SPEED := 6.0
## Radians a second.
const TURN_SPEED := 1.8

@export var terrain: ClipmapTerrain


func _ready() -> void:
	global_position.y = terrain.get_height(global_position) + 0.1


func _physics_process(delta: float) -> void:
	rotate_y(Input.get_axis("ui_right", "ui_left") * TURN_SPEED * delta)
	var walk := global_basis.z * Input.get_axis("ui_up", "ui_down") * SPEED
	velocity = Vector3(walk.x, velocity.y, walk.z) + get_gravity() * delta
	if is_on_floor() and Input.is_action_pressed("ui_accept"):
		velocity.y = JUMP_SPEED
	move_and_slide()
