extends "res://tests/support/test_case.gd"

const RUNS = ["forward_plus", "mobile", "gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")
const CENTER = Vector3(0, 40, 0)

var terrain
var camera
var blend
var sun


func set_up():
	terrain = Stage.terrain(self, Fields.slope(30.0, CENTER.y), 100.0)
	var ground = GroundLayer.new()
	ground.albedo_color = Color(0.3, 0.6, 0.3)
	terrain.add_ground_layer(ground)
	blend = TerrainBlend.new()
	add_child(blend)
	sun = Stage.sun(self, Vector3(-60, -50, 0))
	camera = Stage.camera(self)
	camera.fov = 35.0
	camera.look_at_from_position(CENTER + Vector3(-3, 3, 2), CENTER)


func painted(color):
	var material = StandardMaterial3D.new()
	material.albedo_color = color
	return material


func sphere(material, parent = blend):
	var node = MeshInstance3D.new()
	node.mesh = SphereMesh.new()
	node.mesh.radius = 1.0
	node.mesh.height = 2.0
	node.mesh.material = material
	node.position = CENTER
	parent.add_child(node)
	return node


func settled_picture():
	await until(terrain.is_settled, "the terrain")
	await frames(2)
	return await picture()


## A place on the sphere, this far from the ground and this far around it.
func on_sphere(above, angle):
	var up = terrain.get_normal(CENTER)
	return CENTER + up * above + Vector3.BACK.rotated(up, angle) * sqrt(1.0 - above * above)


func foot_color():
	return Stage.color_at(await settled_picture(), camera, on_sphere(0.05, -1.0))


func is_ground(color):
	return color.g > color.r + 0.1 and color.g > color.b + 0.1


func test_a_buried_sphere_meets_a_slope_in_the_ground_colour_under_sun_and_lamp():
	set_up()
	var ball = sphere(painted(Color.RED))
	var lamp = OmniLight3D.new()
	lamp.position = CENTER + Vector3(-1.5, 1.5, 1)
	lamp.omni_range = 8.0
	add_child(lamp)
	var up = terrain.get_normal(CENTER)
	for light in [sun, lamp]:
		sun.visible = light == sun
		lamp.visible = light == lamp
		for side in 4:
			var outward = (on_sphere(0.0, side * PI / 2.0) - CENTER).normalized()
			camera.look_at_from_position(CENTER + outward * 3.0 + up * 2.0, CENTER + up * 0.3)
			ball.hide()
			var bare = await settled_picture()
			ball.show()
			var blended = await picture()
			for turn in [-0.8, -0.4, 0.0, 0.4, 0.8]:
				var angle = side * PI / 2.0 + turn
				var foot = Stage.color_at(blended, camera, on_sphere(0.05, angle))
				var ground = Stage.color_at(bare, camera, on_sphere(0.0, angle))
				check(Stage.gap(foot, ground) < 0.05, "%s against %s at %s" % [foot, ground, angle])
		var top = on_sphere(0.9, 1.5 * PI)
		var with = await picture()
		keep_picture(with, "sphere_" + light.get_class())
		ball.reparent(self)
		check_near(
			Stage.color_at(with, camera, top), Stage.color_at(await picture(), camera, top), 0.01
		)
		ball.reparent(blend)


func noise_texture(as_normals = false, side = 64):
	var noise = FastNoiseLite.new()
	noise.frequency = 0.1
	var image = noise.get_image(side, side)
	if as_normals:
		image.bump_map_to_normal_map(4.0)
	image.generate_mipmaps()
	return ImageTexture.create_from_image(image)


func test_materials_keep_their_look_above_the_fade():
	set_up()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.DIM_GRAY
	blend.blend_offset = -5.0
	var grey = noise_texture()
	var maps = {
		albedo_color = Color.ORANGE,
		albedo_texture = grey,
		normal_enabled = true,
		normal_texture = noise_texture(true),
		ao_enabled = true,
		emission_enabled = true,
		emission = Color(0, 0, 0.5),
		emission_energy_multiplier = 0.6,
		uv1_scale = Vector3(2, 1, 1),
	}
	var cases = [
		[
			StandardMaterial3D.new(),
			maps.merged(
				{roughness = 0.7, roughness_texture = grey, metallic = 0.4, ao_texture = grey}
			)
		],
		[ORMMaterial3D.new(), maps.merged({orm_texture = grey, uv1_triplanar = true})],
		[painted(Color.DARK_RED), {clearcoat_enabled = true, clearcoat_roughness = 1.0}],
		[null, {}],
	]
	for case in cases:
		for property in case[1]:
			case[0].set(property, case[1][property])
		var ball = sphere(case[0], self)
		var plain = await settled_picture()
		ball.reparent(blend)
		var changed = Stage.changed_pixels(plain, await settled_picture())
		check(changed < 60, "%d pixels differ for %s" % [changed, case[0]])
		ball.free()


func test_a_material_with_more_textures_than_samplers_keeps_them_all():
	set_up()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.DIM_GRAY
	terrain.map_area = Rect2(50, 50, 1, 1)
	terrain.splat_map = noise_texture()
	terrain.color_map = noise_texture()
	blend.transition_mask = noise_texture(false, 32)
	blend.blend_offset = -5.0
	var material = painted(Color.RED)
	for map in ["albedo", "normal", "emission", "roughness", "metallic", "ao", "backlight"]:
		if map + "_enabled" in material:
			material.set(map + "_enabled", true)
		material.set(map + "_texture", noise_texture(map == "normal"))
	material.metallic = 0.5
	material.emission_energy_multiplier = 0.2
	var ball = sphere(material, self)
	var plain = await settled_picture()
	ball.reparent(blend)
	await frames(2)
	await until_picture(func(image): return Stage.changed_pixels(plain, image) < 60, "its look")
	material.emission_texture.set_image(noise_texture(true).get_image())
	await until_picture(func(image): return Stage.changed_pixels(plain, image) > 999, "a change")
	blend.blend_offset = 0.0
	check(is_ground(await foot_color()), "blended")


func until_picture(condition, what):
	for attempt in 30:
		if condition.call(await picture()):
			return check(true)
	return check(false, what)


func test_it_follows_changes_and_leaves_no_trace():
	set_up()
	var material = painted(Color.RED)
	var ball = sphere(material)
	check(is_ground(await foot_color()), "blended")
	material.albedo_color = Color.BLUE
	terrain.height_field.layers[0].height_offset = -2.0
	check((await foot_color()).b > 0.3, "the ground has sunk, and the material has changed")
	terrain.height_field.layers[0].height_offset = 0.0
	ball.material_override = painted(Color.RED)
	check(is_ground(await foot_color()), "blended with an override")
	ball.position.y += 2.0
	camera.position.y += 2.0
	check((await settled_picture()).get_pixel(160, 90).g < 0.2, "lifted out of the ground")
	ball.position.y -= 2.0
	camera.position.y -= 2.0
	ball.material_override = null
	check_eq(ball.mesh.material, material)
	check_eq(ball.get_surface_override_material(0), null)
	blend.replace_by(Node3D.new())
	blend.free()
	check((await foot_color()).b > 0.3, "the node is gone")


func two_surfaces():
	var mesh = ArrayMesh.new()
	for color in [Color.RED, Color.BLUE]:
		var part = SphereMesh.new()
		part.radius = 1.0 if color == Color.RED else 0.3
		part.height = 2.0 if color == Color.RED else 2.6
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, part.get_mesh_arrays())
		mesh.surface_set_material(mesh.get_surface_count() - 1, painted(color))
	return mesh


func multimesh_node():
	var many = MultiMeshInstance3D.new()
	many.multimesh = MultiMesh.new()
	many.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	many.multimesh.mesh = two_surfaces()
	many.multimesh.instance_count = 1
	many.multimesh.set_instance_transform(0, Transform3D(Basis(), CENTER))
	return many


func test_a_shared_multimesh_blends_only_in_the_nodes_below_the_blend():
	set_up()
	var inside = multimesh_node()
	var second = inside.duplicate()
	var outside = inside.duplicate()
	blend.add_child(inside)
	blend.add_child(second)
	await frames(2)
	second.free()
	check(is_ground(await foot_color()), "after another node of it has gone")
	add_child(outside)
	inside.hide()
	check(not is_ground(await foot_color()), "the node outside")
	inside.show()
	outside.hide()
	check(is_ground(await foot_color()), "the node inside")
	inside.multimesh.set_instance_transform(0, Transform3D(Basis(), CENTER + Vector3.UP * 50))
	var middle = Stage.color_at(await settled_picture(), camera, on_sphere(0.9, -1.0))
	check(is_ground(middle), "it follows the MultiMesh: %s" % middle)
	inside.multimesh.set_instance_transform(0, Transform3D(Basis(), CENTER))
	inside.reparent(self)
	check(not is_ground(await foot_color()), "and is restored")


func test_multimeshes_and_gltf_scenes_blend():
	set_up()
	var many = multimesh_node()
	var model = Node3D.new()
	sphere(null, model).mesh = two_surfaces()
	var document = GLTFDocument.new()
	var state = GLTFState.new()
	document.append_from_scene(model, state)
	var bytes = document.generate_buffer(state)
	model.free()
	state = GLTFState.new()
	document.append_from_buffer(bytes, "", state)
	for node in [many, document.generate_scene(state)]:
		blend.add_child(node)
		check(is_ground(await foot_color()), "%s blends" % node)
		var tip = Stage.color_at(await picture(), camera, CENTER + Vector3.UP * 1.2)
		check(tip.b > tip.r + 0.2, "its second surface is its own: %s" % tip)
		node.reparent(self)
		check(not is_ground(await foot_color()), "and is restored")
		node.free()


func test_a_custom_shader_blends_through_the_include_and_others_are_named():
	set_up()
	var material = ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = (
		"""shader_type spatial;
#include "%sblend.gdshaderinc"
uniform vec3 tint;
void fragment() {
	ALBEDO = tint;
	NORMAL_MAP = vec3(0.5, 0.5, 1.0);
	BLEND_INTO_TERRAIN_WITH_NORMAL_MAP
}"""
		% Stage.SHADERS
	)
	material.set_shader_parameter("tint", Vector3(1, 0, 0))
	var ball = sphere(material)
	check(is_ground(await foot_color()), "its foot")
	check(Stage.color_at(await picture(), camera, on_sphere(0.9, 0.0)).r > 0.5, "its top")

	expect_warning("has a shader of its own")
	if plan.renderer != "gl_compatibility":
		# Godot 4.6 logs errors and leaks if code changes while its pipelines are still compiling.
		material.shader = Shader.new()
	material.shader.code = "shader_type spatial;"
	await frames(3)
	expect_warning("without detail_enabled")
	ball.mesh.material = painted(Color.RED)
	ball.mesh.material.detail_enabled = true
	await frames(3)
