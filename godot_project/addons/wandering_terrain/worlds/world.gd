extends Node3D
## The root of a world. While the game has no camera, it lends one that walks.

const WALKER := "res://addons/wandering_terrain/example/walker.tscn"

## Turn it off if your game is ever meant to have no camera.
@export var lends_walker := true

var _walker: Node3D

@onready var terrain: ClipmapTerrain = $Terrain
## Dry land with a view, at seed 0.
@onready var start: Marker3D = $Start


func _ready() -> void:
	# By then the rest of the scene is ready too.
	_lend_walker.call_deferred()


func _exit_tree() -> void:
	if get_tree().node_added.is_connected(_on_node_added):
		get_tree().node_added.disconnect(_on_node_added)


func _lend_walker() -> void:
	if not lends_walker or not is_inside_tree() or DisplayServer.get_name() == "headless":
		return
	if not get_tree().root.find_children("*", "Camera3D", true, false).any(_is_games_camera):
		_walker = (load(WALKER) as PackedScene).instantiate()
		_walker.set("terrain", terrain)
		_walker.transform = start.transform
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
