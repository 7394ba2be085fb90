extends Label
## Frame time, position and the keys.

const Landscape = preload("landscape.gd")
const KEYS := "WASD move · Shift faster · Space jump or rise · C sink · F fly · Esc free the mouse"
## Microseconds between updates, so that the figures can be read.
const INTERVAL := 250_000

var landscape: Landscape
var scene_names: Array[String] = []

var _frame_count := 0
var _slowest := 0
@onready var _last_frame := Time.get_ticks_usec()
@onready var _last_update := _last_frame


func _process(_delta: float) -> void:
	# The engine smooths and caps the delta that it hands out, which would hide a hitch.
	var now := Time.get_ticks_usec()
	_slowest = maxi(_slowest, now - _last_frame)
	_last_frame = now
	_frame_count += 1
	if now - _last_update >= INTERVAL and landscape:
		text = _describe((now - _last_update) / 1000.0 / _frame_count)
		_last_update = now
		_frame_count = 0
		_slowest = 0


func _describe(frame_time: float) -> String:
	var place := landscape.player.global_position
	var origin := landscape.shifter.origin
	var scenes: PackedStringArray = []
	for i in scene_names.size():
		scenes.append("%d %s" % [i + 1, scene_names[i]])
	var lines: PackedStringArray = [
		"%.1f ms a frame, %.1f at worst" % [frame_time, _slowest / 1000.0],
		(
			"x %.0f   y %.0f   z %.0f   %.0f m/s"
			% [place.x + origin.x, place.y, place.z + origin.z, landscape.player.velocity.length()]
		),
		KEYS,
		"R and T time of day · Q dig · E heap · L levels of detail · H hide this",
		" · ".join(scenes),
		landscape.notice if landscape.has_started else "Making the ground…",
	]
	return "\n".join(lines)
