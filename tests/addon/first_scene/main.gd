@tool
extends Node3D
## A user's first scene. The package's tests copy it into an empty project and wait for its line.


func _ready():
	var terrain = $Terrain
	var height = terrain.get_height(Vector3.ZERO)
	$Body.position.y = height + 1.0
	for i in 5:
		await get_tree().physics_frame
	while not terrain.is_settled():
		await get_tree().process_frame
	var lands = Engine.is_editor_hint() or $Body.move_and_collide(Vector3.DOWN * 2.0) != null
	if terrain.mesh is ArrayMesh and is_finite(height) and lands:
		print("The terrain works.")
	if Engine.is_editor_hint():
		await get_tree().create_timer(2.0).timeout
	get_tree().quit()
