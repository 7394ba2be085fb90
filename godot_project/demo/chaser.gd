extends Node3D
## Runs after its prey along the navigation mesh. It needs no physics: the terrain gives its height.

## Seconds between two path queries.
const REPATH_INTERVAL := 0.3

@export var prey: Node3D
@export var terrain: ClipmapTerrain
@export var navigation: TerrainNavigation
@export_range(0.0, 20.0, 0.1, "suffix:m/s") var speed := 7.0
## How near it comes.
@export_range(0.0, 10.0, 0.1, "suffix:m") var distance := 3.0

var _until_repath := 0.0

@onready var _agent: NavigationAgent3D = $Agent


func _ready() -> void:
	navigation.map_updated.connect(_repath)


func _physics_process(delta: float) -> void:
	# After an origin shift, the map and the agent's path are out of place for a few ticks.
	if not navigation.is_usable():
		return
	var to_prey := (prey.global_position - global_position).slide(Vector3.UP)
	if to_prey.length() > navigation.radius * 0.75 and navigation.is_settled():
		_appear_near_prey(to_prey.normalized())
	_until_repath -= delta
	if _until_repath <= 0.0:
		_repath()
	if to_prey.length() > distance and not _agent.is_navigation_finished():
		_run(_agent.get_next_path_position(), delta)
	global_position = _below(global_position)


func _repath() -> void:
	_until_repath = REPATH_INTERVAL
	_agent.target_position = _below(prey.global_position)


func _run(waypoint: Vector3, delta: float) -> void:
	var way := (waypoint - global_position).slide(Vector3.UP)
	global_position += way.limit_length(speed * delta)
	rotation.y = lerp_angle(rotation.y, atan2(-way.x, -way.z), minf(10.0 * delta, 1.0))


## There is a mesh only around the prey, so a chaser that is left behind would be stuck.
func _appear_near_prey(direction: Vector3) -> void:
	var spot := prey.global_position - direction * navigation.radius * 0.5
	# The end of a path from the prey is sure to have a way back.
	var map := _agent.get_navigation_map()
	var path := NavigationServer3D.map_get_path(
		map, _below(prey.global_position), _below(spot), true
	)
	if not path.is_empty():
		global_position = _below(path[-1])
		reset_physics_interpolation()
		_repath()


func _below(place: Vector3) -> Vector3:
	return Vector3(place.x, terrain.get_height(place), place.z)
