extends SceneTree
## Plays every node for a while. Godot warns of any call that waits for a thread in every frame.

const EveryNode = preload("res://tests/support/every_node.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Stage = preload("res://tests/support/stage.gd")


func _initialize():
	var scene = EveryNode.scene()
	root.add_child(scene)
	root.disable_3d = true
	var custom = Garden.box()
	custom.material_override = ShaderMaterial.new()
	custom.material_override.shader = Shader.new()
	custom.material_override.shader.code = (
		'shader_type spatial;\n#include "%sblend.gdshaderinc"\n' % Stage.SHADERS
		+ "void fragment() { BLEND_INTO_TERRAIN }"
	)
	var blend = TerrainBlend.new()
	blend.add_child(custom)
	scene.get_node("ClipmapTerrain").add_child(blend)
	var many = MultiMeshInstance3D.new()
	many.multimesh = MultiMesh.new()
	scene.add_child(many)
	Garden.scatter(scene.get_node("ClipmapTerrain"), {radius = 10.0, exclusions = [many]})
	var shared = Stage.unshaded("")
	for i in 2:
		Stage.terrain(scene, null, 100.0).material_override = shared
	for i in 60:
		await process_frame
	print("Played.")
	quit()
