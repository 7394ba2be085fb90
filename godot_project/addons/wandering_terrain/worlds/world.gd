@tool
extends Node3D
## The root of a world. While the game has no camera, it lends one that walks.

const DryLand = preload("../_dry_land.gd")
const WALKER := "res://addons/wandering_terrain/example/walker.tscn"

## Turn it off if your game is ever meant to have no camera.
@export var lends_walker := true

## Press it after you change the seed or the land, and before you place anything on the ground.
@export_tool_button("Move Land to Start", "Marker3D") var _move_button := _move_land_with_undo

var _walker: Node3D

@onready var terrain: ClipmapTerrain = $Terrain
## Dry land with a view, at seed 0.
@onready var start: Marker3D = $Start


func _ready() -> void:
	if not Engine.is_editor_hint():
		# By then the rest of the scene is ready too.
		_lend_walker.call_deferred()


func _exit_tree() -> void:
	if get_tree().node_added.is_connected(_on_node_added):
		get_tree().node_added.disconnect(_on_node_added)


## Moves the terrain, so that the nearest dry, level ground lies at [member start].
func move_land_to_start() -> void:
	terrain.global_position += _way_to_start()


func _move_land_with_undo() -> void:
	# An exported game has no editor classes, so they cannot be named as types.
	var undo: Object = Engine.get_singleton(&"EditorInterface").call(&"get_editor_undo_redo")
	var moved := terrain.global_position + _way_to_start()
	undo.call(&"create_action", "Move Land to Start")
	undo.call(&"add_do_property", terrain, &"global_position", moved)
	undo.call(&"add_undo_property", terrain, &"position", terrain.position)
	undo.call(&"commit_action")


func _way_to_start() -> Vector3:
	var waters := find_children("*", "TerrainWater", true, false)
	var water: TerrainWater = waters[0] if waters else null
	return start.global_position - DryLand.find(terrain, water, start.global_position)


func _lend_walker() -> void:
	if not lends_walker or not is_inside_tree() or DisplayServer.get_name() == "headless":
		return
	if not get_tree().root.find_children("*", "Camera3D", true, false).any(_is_games_camera):
		_walker = (load(WALKER) as PackedScene).instantiate()
		_walker.transform = start.transform
		if get_tree().root.find_children("*", "OriginShifter", true, false).is_empty():
			var shifter := OriginShifter.new()
			shifter.level = get_viewport()
			_walker.add_child(shifter)
		add_child(_walker)
		get_tree().node_added.connect(_on_node_added)


func _is_games_camera(node: Node) -> bool:
	var camera := node as Camera3D
	return camera and camera.get_world_3d() == get_world_3d()


func _on_node_added(node: Node) -> void:
	if _is_games_camera(node):
		get_tree().node_added.disconnect(_on_node_added)
		if is_instance_valid(_walker):
			_walker.queue_free()
