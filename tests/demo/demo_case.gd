extends "res://tests/support/test_case.gd"
## Starts the demo, and plays it by its keys.

const Keys = preload("res://tests/support/keys.gd")
const Shrunk = preload("shrunk.gd")

var demo


func _ready():
	# Software drawing is slow, so only the frames that are looked at are drawn.
	get_viewport().disable_3d = true
	demo = load("res://demo/main.tscn").instantiate()
	demo.child_entered_tree.connect(Shrunk.shrink)
	add_child(demo)


func _exit_tree():
	get_viewport().disable_3d = false


func hold(keycode, ticks = 1):
	for pressed in [true, false]:
		Keys.set_pressed(keycode, pressed)
		await physics_frames(ticks if pressed else 1)


func clearance():
	var place = demo.landscape.player.global_position
	return place.y - demo.landscape.terrain.get_height(place)


func check_player_stands():
	await until(func(): return demo.landscape.has_started, "the scene starts")
	await physics_frames(30)
	check(demo.landscape.player.is_on_floor(), "the player stands")
	check_near(clearance(), 0.0, 0.2, "the feet are on the ground")
	if plan.renderer:
		await until(demo.landscape.terrain.is_settled, "the ground is drawn")
		get_viewport().disable_3d = false
		var image = await picture()
		get_viewport().disable_3d = true
		keep_picture(image, "demo_" + demo.landscape.name.to_lower())
		var sky = image.get_pixel(319, 0)
		check(sky.b > sky.r and sky.b > 0.4, "sky above")
