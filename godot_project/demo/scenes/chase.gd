extends "res://demo/landscape.gd"
## An agent chases the player over endless ground, on a navigation mesh that is baked around them.


func _show_ground() -> void:
	notice = "Run! It goes around what is too steep for it."
	var chaser: Node3D = $Chaser
	chaser.position.y = terrain.get_height(chaser.position)
	chaser.reset_physics_interpolation()
