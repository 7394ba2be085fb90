extends RefCounted
## The keyboard of a running game.


static func press(keycode: Key) -> void:
	set_pressed(keycode, true)
	set_pressed(keycode, false)


static func set_pressed(keycode: Key, pressed: bool) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = keycode
	event.pressed = pressed
	Input.parse_input_event(event)
	Input.flush_buffered_events()
