extends RefCounted
## Moves the joints that hold a body to the world, for an [OriginShifter].
##
## Godot fixes such a joint in world space when it is made, and takes the pose of its body then as
## the zero of its limits. So a joint is made again from that same pose, which is kept here.


class Pose:
	var ends: Array[NodePath]
	var body: PhysicsBody3D
	var of_body: Transform3D
	var of_joint: Transform3D


## Every joint of the tree. The pose of one between two bodies has no body.
var _poses: Dictionary[Joint3D, Pose] = {}


func add(node: Node) -> void:
	var joint := node as Joint3D
	if joint and not _poses.has(joint):
		_poses[joint] = null
		joint.tree_exiting.connect(_remove.bind(joint), CONNECT_ONE_SHOT)
		# Its ends are often set right after it is added.
		_note.call_deferred(joint)


## Notices joints whose ends have been changed, of which no signal tells.
func update() -> void:
	for joint: Joint3D in _poses:
		_note(joint)


## Call it once the nodes in [param moved] have had [param offset] added to their positions.
func shift(offset: Vector3, moved: Dictionary) -> void:
	for joint: Joint3D in _poses:
		var pose := _poses[joint]
		if pose == null or not is_instance_valid(pose.body) or not moved.has(pose.body):
			continue
		pose.of_body.origin += offset
		pose.of_joint.origin += offset
		var body_now := pose.body.transform
		var joint_now := joint.transform
		pose.body.global_transform = pose.of_body
		joint.global_transform = pose.of_joint
		# Changing this is the only way to have the node make its joint again.
		for turn in 2:
			joint.exclude_nodes_from_collision = not joint.exclude_nodes_from_collision
		pose.body.transform = body_now
		joint.transform = joint_now


func _remove(joint: Joint3D) -> void:
	_poses.erase(joint)


## Untyped, as it may have been freed before a deferred call.
func _note(joint: Variant) -> void:
	if not is_instance_valid(joint) or not _poses.has(joint):
		return
	var ends: Array[NodePath] = [joint.node_a, joint.node_b]
	if _poses[joint] != null and _poses[joint].ends == ends:
		return
	var pose := Pose.new()
	pose.ends = ends
	var a := joint.get_node_or_null(ends[0]) as PhysicsBody3D
	var b := joint.get_node_or_null(ends[1]) as PhysicsBody3D
	if (a == null) != (b == null):
		pose.body = a if a else b
		pose.of_body = pose.body.global_transform
		pose.of_joint = joint.global_transform
	_poses[joint] = pose
