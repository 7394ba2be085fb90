extends "res://tests/support/test_case.gd"

const RUNS = ["forward_plus", "mobile", "gl_compatibility"]
const Stage = preload("res://tests/support/stage.gd")

var camera


func wall(shader, parameters):
	camera = Stage.camera(self)
	camera.set_orthogonal(2.0, 0.1, 10.0)
	camera.position = Vector3(0, 1, 5)
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	var node = MeshInstance3D.new()
	node.mesh = BoxMesh.new()
	node.mesh.size = Vector3(12, 12, 1)
	node.material_override = ShaderMaterial.new()
	node.material_override.shader = load(Stage.SHADERS + shader)
	for parameter in parameters:
		node.material_override.set_shader_parameter(parameter, parameters[parameter])
	add_child(node)
	return node


func at_height(height):
	return Stage.color_at(await picture(), camera, Vector3(0, height, 0))


func test_the_triplanar_pattern_stays_put_when_the_mesh_moves_and_turns():
	var pattern = ImageTexture.create_from_image(FastNoiseLite.new().get_seamless_image(128, 128))
	var node = wall("triplanar.gdshader", {albedo_texture = pattern})
	var before = await picture()
	node.position = Vector3(0.37, 0.61, 0)
	node.rotate_z(0.7)
	check_eq(Stage.changed_pixels(before, await picture()), 0)
	node.material_override.set_shader_parameter("triplanar_scale", 0.6)
	check(Stage.changed_pixels(before, await picture()) > 10000, "the scale changes it")


func test_a_triplanar_normal_map_tilts_the_right_way():
	wall("triplanar.gdshader", {normal_texture = Stage.plain_texture(Color(0.8, 0.8, 0.8))})
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	var sun = Stage.sun(self, Vector3(-50, 60, 0))
	var from_above_right = (await at_height(1.0)).r
	sun.rotation_degrees = Vector3(50, -60, 0)
	check(from_above_right > 0.8 and (await at_height(1.0)).r < 0.1)


func test_the_hand_made_blend_fades_from_its_offset_over_its_size():
	var settings = {
		main_albedo = Stage.plain_texture(Color.RED), blend_albedo = Stage.plain_texture(Color.BLUE)
	}
	var material = wall("terrain_blend.gdshader", settings).material_override
	material.set_shader_parameter("blend_offset", 0.5)
	material.set_shader_parameter("blend_size", 1.0)
	check_near(await at_height(0.45), Color.BLUE, 0.06, "below")
	check_near(await at_height(1.55), Color.RED, 0.06, "above")
	var middle = await at_height(1.0)
	check_near(middle.r, middle.b, 0.05, "halfway")
	material.set_shader_parameter("transition_mask", Stage.plain_texture(Color.WHITE))
	check_near(await at_height(1.0), Color.RED, 0.15, "a bright mask shows the object sooner")
	check_near(await at_height(0.45), Color.BLUE, 0.06, "but not below the offset")


func test_the_hand_made_blend_lights_its_foot_like_the_ground():
	var material = wall("terrain_blend.gdshader", {blend_size = 1.0}).material_override
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	Stage.sun(self, Vector3(-90, 0, 0))
	check((await at_height(0.02)).r > 0.85 and (await at_height(1.5)).r < 0.1, "normals")
	material.set_shader_parameter("main_normal", Stage.plain_texture(Color(0.5, 0.9, 0.8)))
	material.set_shader_parameter("blend_normal", Stage.plain_texture(Color(0.95, 0.5, 0.7)))
	check((await at_height(0.02)).r < 0.8 and (await at_height(1.5)).r > 0.7, "normal maps")
