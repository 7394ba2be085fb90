@icon("icons/origin_shifter.svg")
class_name OriginShifter
extends Node
## Keeps the player near the origin by moving the whole world, so that an endless world stays exact.
##
## Positions are 32-bit numbers: 10 km out a character already moves wrongly. Add this node to the
## root of a level. Whenever [member target] strays too far, every 3D node in the level, terrain
## included, moves back by the same amount along X and Z, and so do joints to the world, soft bodies
## and the targets of navigation agents. Nothing visible changes and bodies keep their speed.
## Positions that your scripts remember are yours to move:
## [codeblock]
## func _ready() -> void:
##     $OriginShifter.shifted.connect(func(offset: Vector3) -> void: waypoint += offset)
## [/codeblock]

## Every node has just had [param offset] added to its global position.
@warning_ignore("unused_signal")
signal shifted(offset: Vector3)

const _WORLD_JOINTS := preload("_world_joints.gd")

## The node to keep near the origin. Without one it is the camera that shows this world.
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

var _joints := _WORLD_JOINTS.new()


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE:
		# Before any script moves a node in a tick, so that no movement is lost to interpolation.
		get_tree().physics_frame.connect(_follow)
		get_tree().node_added.connect(_joints.add)
		for joint in get_tree().root.find_children("", "Joint3D", true, false):
			if joint.is_inside_tree():
				_joints.add(joint)
	elif what == NOTIFICATION_EXIT_TREE:
		get_tree().physics_frame.disconnect(_follow)
		get_tree().node_added.disconnect(_joints.add)


func _follow() -> void:
	_joints.update()
	if not can_process():
		return
	var followed: Node3D = target if is_instance_valid(target) else _find_camera()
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
	var targets: Dictionary[NavigationAgent3D, Vector3] = {}
	_collect(level if is_instance_valid(level) else get_parent(), nodes, targets)
	_joints.update()
	# A platform that is synchronised to physics would undo a move made from here.
	var platforms := nodes.filter(_is_synchronised)
	for platform: AnimatableBody3D in platforms:
		platform.sync_to_physics = false
	var moved: Dictionary = {}
	for node in nodes:
		if node is SoftBody3D and _move_points(node, offset):
			continue
		if node.top_level or not moved.has(node.get_parent_node_3d()):
			node.global_position += offset
		moved[node] = true
	_joints.shift(offset, moved)
	for node in nodes:
		_arrive(node)
		_update_memory(node, offset)
	_restart_interpolation(nodes)
	for platform: AnimatableBody3D in platforms:
		platform.sync_to_physics = true
	for node in nodes:
		if node is HeightCollision or (node is TerrainScatter and node.collision_enabled):
			# Asking brings its bodies up to date, before any character moves over them.
			node.is_settled()
	origin -= Vector3i(offset)
	# Unlike `emit`, this lets a handler free the level, so nothing of this node is used after it.
	ClassDB.class_call_static(&"_TerrainDeferred", &"emit_safely", self, "shifted", offset)
	for agent: Variant in targets.keys():
		# A target that a handler has just set is in the new space already.
		if is_instance_valid(agent) and agent.target_position == targets[agent]:
			agent.target_position += offset
	return offset


func _find_camera() -> Camera3D:
	var own := get_viewport()
	if own.get_camera_3d() and not own.disable_3d:
		return own.get_camera_3d()
	for other: Viewport in get_tree().get_nodes_in_group(&"_viewports"):
		if other.get_camera_3d() and not other.disable_3d and _shares_world(other):
			return other.get_camera_3d()
	return own.get_camera_3d()


func _shares_world(viewport: Viewport) -> bool:
	return viewport.find_world_3d() == get_viewport().find_world_3d()


## Parents come before their children.
func _collect(
	parent: Node, nodes: Array[Node3D], targets: Dictionary[NavigationAgent3D, Vector3]
) -> void:
	for child in parent.get_children(true):
		if child is Node3D:
			nodes.append(child)
		elif child is NavigationAgent3D and _has_target(child):
			targets[child as NavigationAgent3D] = child.target_position
		if not child is Viewport or _shares_world(child):
			_collect(child, nodes, targets)


## Setting the target of an agent that has none would send it on its way.
func _has_target(agent: NavigationAgent3D) -> bool:
	return agent.target_position != Vector3.ZERO or not agent.is_navigation_finished()


## A soft body's node stays at the origin, and moving that would stop its points dead. False if it
## has none.
func _move_points(soft: SoftBody3D, offset: Vector3) -> bool:
	var is_removed := (
		soft.disable_mode == SoftBody3D.DISABLE_MODE_REMOVE
		and not (soft.can_process() or get_tree().paused)
	)
	if soft.mesh == null or is_removed:
		return false
	soft.force_update_transform()
	# All are read first, since vertices in one place are one point. Jolt has only those of faces.
	var points: Dictionary[int, Vector3] = {}
	for index: int in soft.mesh.surface_get_arrays(0)[Mesh.ARRAY_INDEX]:
		points[index] = soft.get_point_transform(index)
	for index in points:
		PhysicsServer3D.soft_body_move_point(soft.get_physics_rid(), index, points[index] + offset)
	return true


## For nodes that keep a global position beside their own.
func _update_memory(node: Node3D, offset: Vector3) -> void:
	if node is Camera3D or node is AudioStreamPlayer3D or node is AudioListener3D:
		# The jump would be heard as an enormous speed. Turning tracking on starts it afresh.
		var tracking: Variant = node.get(&"doppler_tracking")
		if tracking:
			node.set(&"doppler_tracking", 0)
			node.set(&"doppler_tracking", tracking)
	elif node is SpringBoneSimulator3D:
		node.reset()
	elif node is SkeletonIK3D:
		node.target = node.target.translated(offset)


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
		if node is VehicleBody3D and node.is_physics_interpolated_and_enabled():
			# Until its next step it would draw its wheels where they were in the world.
			node.set_process_internal(false)
			var resume := node.set_process_internal.bind(true)
			if not get_tree().physics_frame.is_connected(resume):
				get_tree().physics_frame.connect(resume, CONNECT_ONE_SHOT)
