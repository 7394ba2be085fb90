extends "capture_case.gd"

## With any probe, Godot's other renderers leak textures at exit, which fails a run.
const RUNS = ["gl_compatibility"]


func add_mirror(at):
	var probe = ReflectionProbe.new()
	probe.position = at
	add_child(probe)
	var ball = MeshInstance3D.new()
	ball.mesh = SphereMesh.new()
	ball.material_override = StandardMaterial3D.new()
	ball.material_override.metallic = 1.0
	ball.material_override.roughness = 0.0
	probe.add_child(ball)
	camera.position = at + Vector3.BACK
	# It takes its first picture before there is any ground.
	for node in [probe, camera]:
		node.force_update_transform()
	for frame in 2:
		RenderingServer.force_draw()


func check_mirror(channel, what):
	var color = (await shot(24)).get_pixel(48, 42)
	check(color[channel] > 0.3 and color[1 - channel] < 0.2, "%s: %s" % [what, color])


func test_a_probe_reflects_the_ground_after_a_start_a_change_and_a_teleport():
	Stage.sun(self, Vector3(-90, 0, 0))
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_BG
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_BG
	add_mirror(Vector3.UP * 2.0)
	await check_mirror(1, "at the start")
	terrain.ground_layers[0].albedo_color = Color.RED
	await check_mirror(0, "after a change")
	add_mirror(FAR + Vector3.UP * 2.0)
	await check_mirror(0, "after a teleport")
