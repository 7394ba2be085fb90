extends Node3D
## The root of a demo scene: it makes the ground ready and stands the player on it.

const Player = preload("res://addons/wandering_terrain/example/walker.gd")
const Daylight = preload("res://addons/wandering_terrain/worlds/daylight.gd")

## Where the player starts, in the height field's X and Z.
@export var start := Vector2.ZERO
## The way that the player first faces, anticlockwise from -Z.
@export_range(-180.0, 180.0, 1.0, "degrees") var start_heading := 0.0
## How far the player first looks up.
@export_range(-90.0, 90.0, 1.0, "degrees") var start_pitch := 0.0
## The ground layer that digging lays bare: dirt, among the built-in ones.
@export var dug_layer := 4

## A line for the overlay.
var notice := ""
## Whether the ground exists and the player has been put on it.
var has_started := false

var _task := -1

@onready var terrain: ClipmapTerrain = find_child("Terrain")
@onready var daylight: Daylight = find_child("Daylight")
@onready var player: Player = $Player
@onready var shifter: OriginShifter = $OriginShifter


func _ready() -> void:
	player.set_physics_process(false)
	_task = WorkerThreadPool.add_task(_prepare_ground)


func _process(_delta: float) -> void:
	if has_started or not WorkerThreadPool.is_task_completed(_task):
		return
	WorkerThreadPool.wait_for_task_completion(_task)
	_show_ground()
	place_player(Vector3(start.x, 0.1, start.y), Vector2(start_heading, start_pitch))
	player.set_physics_process(true)
	has_started = true


func _exit_tree() -> void:
	if not has_started:
		WorkerThreadPool.wait_for_task_completion(_task)


## `place` is in the height field's X and Z, and its Y is the height above the ground. `view` is
## the heading and the pitch in degrees.
func place_player(place: Vector3, view: Vector2) -> void:
	var spot := terrain.global_position + place
	spot += shifter.recenter(spot)
	spot.y = terrain.get_height(spot) + place.y
	player.global_position = spot
	player.velocity = Vector3.ZERO
	player.rotation = Vector3.ZERO
	player.camera.rotation_degrees = Vector3(view.y, view.x, 0.0)
	player.reset_physics_interpolation()


## Digs where the player looks, or heaps ground there if `depth` is negative.
func dig(depth: float) -> void:
	var eye := player.camera.global_transform
	var hit := terrain.intersect_ray(eye.origin, eye * Vector3(0.0, 0.0, -300.0))
	if hit.is_empty() or not has_started:
		return
	terrain.raise(hit.position, 4.0, -depth)
	terrain.paint(hit.position, 4.0, dug_layer, 0.8)


## For scenes that must first make or load their ground. It runs on another thread while frames go
## on, so it must leave nodes alone.
func _prepare_ground() -> void:
	pass


## Runs on the main thread after `_prepare_ground`.
func _show_ground() -> void:
	pass
