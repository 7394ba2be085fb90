@icon("icons/origin_shifter.svg")
class_name OriginShifter
extends Node
## Keeps the player near the origin by moving the whole world, so that an endless world stays exact.
##
## Positions are 32-bit numbers: 10 km out a character already moves wrongly. Add this node to the
## root of a level. Whenever [member target] strays too far, every 3D node in the level, terrain
## included, moves back by the same amount along X and Z. Nothing visible changes and bodies keep
## their speed. Positions that your scripts remember are yours to move:
## [codeblock]
## func _ready() -> void:
##     $OriginShifter.shifted.connect(func(offset: Vector3) -> void: waypoint += offset)
## [/codeblock]

## Every node has just had [param offset] added to its global position.
signal shifted(offset: Vector3)

## The node to keep near the origin. Without one it is the viewport's camera.
@export var target: Node3D
## The 3D nodes below this node are moved. Without one it is the shifter's parent.
@export var level: Node
## How far [member target] may stray along X or Z. Shifts are whole multiples of it, and it is
## rounded up to a power of two, so that the terrain's position never gathers rounding errors.
@export_range(16, 8192, 1, "exp", "suffix:m") var distance: int = 1024:
	set(value):
		distance = nearest_po2(clampi(value, 1, 1 << 20))

## Where the present origin lies in the world as it was before any shift, in metres. Add it to a
## global position for coordinates to show or to save.
var origin := Vector3i.ZERO


func _init() -> void:
	# Before any script moves a node in this tick, so that no movement is lost to interpolation.
	process_physics_priority = -1_000_000


func _physics_process(_delta: float) -> void:
	var followed: Node3D = target if is_instance_valid(target) else get_viewport().get_camera_3d()
	if followed == null or not followed.is_inside_tree():
		return
	var place := followed.global_position
	if place.is_finite() and maxf(absf(place.x), absf(place.z)) > distance:
		recenter(place)


## Moves the world now, so that the global position [param place] comes to lie near the origin.
## Call it before a far teleport, and add the offset that it returns to your destination.
func recenter(place: Vector3) -> Vector3:
	var offset := Vector3(-place.x, 0.0, -place.z).snappedf(distance)
	if offset == Vector3.ZERO or not offset.is_finite():
		return Vector3.ZERO
	var nodes: Array[Node3D] = []
	_collect(level if is_instance_valid(level) else get_parent(), nodes)
	# A platform that is synchronised to physics would undo a move made from here.
	var platforms := nodes.filter(_is_synchronised)
	for platform: AnimatableBody3D in platforms:
		platform.sync_to_physics = false
	var moved: Dictionary = {}
	for node in nodes:
		if node.top_level or not moved.has(node.get_parent_node_3d()):
			node.global_position += offset
		moved[node] = true
	for node in nodes:
		_arrive(node)
	_restart_interpolation(nodes)
	for platform: AnimatableBody3D in platforms:
		platform.sync_to_physics = true
	for node in nodes:
		if node is HeightCollision or (node is TerrainScatter and node.collision_enabled):
			# Asking brings its bodies up to date, before any character moves over them.
			node.is_settled()
	origin -= Vector3i(offset)
	shifted.emit(offset)
	return offset


## Parents come before their children.
func _collect(parent: Node, nodes: Array[Node3D]) -> void:
	for child in parent.get_children(true):
		if child is Node3D:
			nodes.append(child)
		if not (child is Viewport and child.find_world_3d() != get_viewport().find_world_3d()):
			_collect(child, nodes)


func _is_synchronised(node: Node3D) -> bool:
	return node is AnimatableBody3D and node.sync_to_physics


## Tells the servers at once, and as a jump rather than as a very fast movement.
func _arrive(node: Node3D) -> void:
	if node is PhysicsBody3D:
		var body: RID = node.get_rid()
		if PhysicsServer3D.body_get_mode(body) == PhysicsServer3D.BODY_MODE_KINEMATIC:
			PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_STATIC)
			node.force_update_transform()
			PhysicsServer3D.body_set_mode(body, PhysicsServer3D.BODY_MODE_KINEMATIC)
	node.force_update_transform()


## Otherwise the next frames would show the node flying from its old place to its new one.
func _restart_interpolation(nodes: Array[Node3D]) -> void:
	for node in nodes:
		node.reset_physics_interpolation()
	for node in nodes:
		if node is RigidBody3D and node.is_physics_interpolated_and_enabled():
			# A rigid body has already made this tick's move, which must still be shown.
			var place := node.global_position
			node.global_position -= node.linear_velocity * get_physics_process_delta_time()
			node.reset_physics_interpolation()
			node.global_position = place
