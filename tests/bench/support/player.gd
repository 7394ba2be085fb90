extends CharacterBody3D
## A player who runs along +X at a steady speed, on collision or else set on the queried height.

const SPEED = 8.0

var terrain: ClipmapTerrain
var collides := false


func _init(ground: ClipmapTerrain, at: Vector3) -> void:
	terrain = ground
	position = Vector3(at.x, ground.get_height(at) + 1.0, at.z)
	floor_max_angle = deg_to_rad(80.0)
	var shape := CollisionShape3D.new()
	shape.shape = CapsuleShape3D.new()
	add_child(shape)


func _physics_process(delta: float) -> void:
	if collides:
		velocity = Vector3(SPEED, 0.0 if is_on_floor() else velocity.y - 9.8 * delta, 0.0)
		move_and_slide()
	else:
		position.x += SPEED * delta
		position.y = terrain.get_height(position) + 1.0


func is_above_ground() -> bool:
	return position.y > terrain.get_height(position)
