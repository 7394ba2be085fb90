extends CharacterBody3D
## A first-person player that walks, swims and flies. It needs no input map.
##
## W, A, S and D move, and the arrow keys walk and turn. A click takes the mouse for looking around,
## and Esc frees it. Shift runs, Space jumps or rises, C dives or sinks, and F flies.

const DryLand = preload("../_dry_land.gd")

## Radians for each pixel that the mouse moves.
const LOOK_SPEED := 0.0025
## Radians a second.
const TURN_SPEED := 1.8
## How far below the surface a swimmer's feet hang.
const DRAUGHT := 1.35

@export_range(0.0, 20.0, 0.1, "suffix:m/s") var walk_speed := 8.0
@export_range(0.0, 500.0, 1.0, "suffix:m/s") var fly_speed := 60.0
@export_range(0.0, 20.0, 0.1, "suffix:m/s") var jump_speed := 6.0
## Whether the F key turns [member flying] on and off.
@export var can_fly := true
@export var flying := false
## Whether it first moves to the nearest dry, level ground.
@export var starts_on_land := true
## Without one, it takes the nearest in the scene tree.
@export var terrain: ClipmapTerrain
## Without one, it takes the nearest in the scene tree.
@export var water: TerrainWater

## The mouse turns the camera, since a turn of the body would wait for the next physics tick.
@onready var camera: Camera3D = find_children("*", "Camera3D", true, false).pop_front()


func _ready() -> void:
	set_process_unhandled_input(camera != null)
	if not terrain:
		terrain = _find_nearest("ClipmapTerrain")
	if not water:
		water = _find_nearest("TerrainWater")
	if terrain and starts_on_land:
		global_position = DryLand.find(terrain, water, global_position) + Vector3.UP * 0.1
		reset_physics_interpolation()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed():
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		var turn: Vector2 = event.screen_relative * LOOK_SPEED
		camera.rotation.y -= turn.x
		camera.rotation.x = clampf(camera.rotation.x - turn.y, -1.55, 1.55)
	elif event is InputEventKey and event.is_pressed() and not event.is_echo():
		if event.physical_keycode == KEY_F and can_fly:
			flying = not flying
		elif event.physical_keycode == KEY_ESCAPE:
			Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _physics_process(delta: float) -> void:
	rotate_y(Input.get_axis("ui_right", "ui_left") * TURN_SPEED * delta)
	var back := _axis(KEY_W, KEY_S) + Input.get_axis("ui_up", "ui_down")
	var keys := Vector3(_axis(KEY_A, KEY_D), 0.0, back).limit_length()
	var view := camera.global_basis if camera else global_basis
	var is_hurrying := Input.is_physical_key_pressed(KEY_SHIFT)
	# NaN on dry land, which fails every comparison.
	var sunk := water.get_surface_height(global_position) - global_position.y if water else NAN
	var is_swimming := sunk > DRAUGHT - 0.1
	motion_mode = MOTION_MODE_FLOATING if flying or is_swimming else MOTION_MODE_GROUNDED
	if flying:
		var direction := view * keys + Vector3.UP * _axis(KEY_C, KEY_SPACE)
		var wanted := direction.normalized() * fly_speed * (6.0 if is_hurrying else 1.0)
		velocity = velocity.lerp(wanted, 1.0 - exp(-4.0 * delta))
	elif is_swimming:
		var stroke := view * keys + Vector3.UP * _axis(KEY_C, KEY_SPACE)
		_swim(stroke.normalized() * walk_speed * 0.5, sunk, delta)
	else:
		var direction := keys.rotated(Vector3.UP, view.get_euler().y)
		_walk(direction * walk_speed * (2.5 if is_hurrying else 1.0), delta)
	move_and_slide()


func _walk(wanted: Vector3, delta: float) -> void:
	var grip := 12.0 if is_on_floor() else 1.5
	wanted.y = velocity.y
	velocity = velocity.lerp(wanted, 1.0 - exp(-grip * delta))
	if not is_on_floor():
		velocity += get_gravity() * delta
	elif Input.is_physical_key_pressed(KEY_SPACE) or Input.is_action_pressed("ui_accept"):
		velocity.y = jump_speed


func _swim(stroke: Vector3, sunk: float, delta: float) -> void:
	var wanted := stroke + water.get_flow(global_position)
	wanted.y = minf(wanted.y + 0.8, 4.0 * (sunk - DRAUGHT))
	velocity = velocity.lerp(wanted, 1.0 - exp(-5.0 * delta))


func _axis(negative: Key, positive: Key) -> float:
	return (
		float(Input.is_physical_key_pressed(positive))
		- float(Input.is_physical_key_pressed(negative))
	)


## Looks below this node first, and then below each of its ancestors.
func _find_nearest(type: String) -> Node3D:
	var branch: Node = self
	while branch:
		for node: Node3D in branch.find_children("*", type, true, false):
			if node.is_inside_tree() and node.get_world_3d() == get_world_3d():
				return node
		branch = branch.get_parent()
	return null
