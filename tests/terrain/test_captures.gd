extends "capture_case.gd"
## What the renderer captures once must end up with the settled ground.

const RUNS = ["forward_plus", "gl_compatibility"]


func test_rain_lands_on_the_ground_after_a_start_an_edit_a_teleport_and_a_journey():
	terrain.raise(Vector3.ZERO, 3.0, 4.0)
	add_height_field(Vector3.ZERO)
	await check_landing(Vector3.ZERO, "at the start")
	terrain.raise(Vector3.ZERO, 3.0, 3.0)
	await check_landing(Vector3.ZERO, "after an edit")

	terrain.raise(FAR, 3.0, 4.0)
	camera.position = FAR
	add_height_field(FAR)
	await check_landing(FAR, "after a teleport")

	var ahead = FAR + Vector3(101, 0, 3)
	terrain.raise(ahead, 3.0, 4.0)
	await shot(1)
	add_height_field(ahead)
	await shot(2)
	RenderingServer.render_loop_enabled = false
	while camera.position.x < ahead.x:
		camera.position.x += 1.0
		await until(terrain.is_settled, "the terrain")
	RenderingServer.render_loop_enabled = true
	await check_landing(ahead, "on coming near")


func add_height_field(at):
	var collider = GPUParticlesCollisionHeightField3D.new()
	collider.size = Vector3(8, 30, 8)
	collider.resolution = GPUParticlesCollisionHeightField3D.RESOLUTION_256
	collider.position = at
	add_child(collider)


## Drops one red particle on the top of the mound at `at`.
func check_landing(at, what):
	at.y = terrain.get_height(at)
	camera.look_at_from_position(at + Vector3(0, 0.3, 4), at + Vector3.UP * 0.3)
	await shot(2)
	var rain = GPUParticles3D.new()
	rain.amount = 1
	rain.lifetime = 100.0
	rain.preprocess = 2.0
	rain.fixed_fps = 60
	rain.collision_base_size = 0.4
	rain.position = at + Vector3.UP
	rain.process_material = ParticleProcessMaterial.new()
	rain.process_material.collision_mode = ParticleProcessMaterial.COLLISION_RIGID
	rain.process_material.collision_friction = 1.0
	rain.draw_pass_1 = BoxMesh.new()
	rain.material_override = StandardMaterial3D.new()
	rain.material_override.albedo_color = Color.RED
	rain.material_override.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	add_child(rain)
	check((await shot(3)).get_pixel(48, 27).r > 0.5, "the drop rests on the ground " + what)
	rain.free()


func test_a_lamps_shadow_follows_an_edit_and_is_not_redrawn_at_rest():
	var lamp = OmniLight3D.new()
	lamp.position = Vector3(-4, 2, 0)
	lamp.omni_range = 20.0
	lamp.light_energy = 10.0
	lamp.shadow_enabled = true
	add_child(lamp)
	view.positional_shadow_atlas_size = 512
	camera.look_at_from_position(Vector3(4, 8, 0), Vector3(4, 0, 0), Vector3.FORWARD)
	check((await shot(2)).get_pixel(48, 27).g > 0.2, "lit")
	terrain.raise(Vector3.ZERO, 2.0, 4.0)
	check((await shot(2)).get_pixel(48, 27).g < 0.05, "in the mound's shadow")
	await frames(3)
	var type = Viewport.RENDER_INFO_TYPE_SHADOW
	check_eq(view.get_render_info(type, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME), 0, "triangles")


func test_a_picture_taken_once_during_the_load_is_taken_again_and_then_kept():
	Stage.sun(self)
	camera.look_at_from_position(Vector3(0, 8, 0), Vector3.ZERO, Vector3.FORWARD)
	view.render_target_update_mode = SubViewport.UPDATE_ONCE
	RenderingServer.force_draw()
	check((await shot(1)).get_pixel(48, 27).g > 0.3, "the ground")
	terrain.set_hole(Vector3.ZERO, 3.0)
	check((await shot(3)).get_pixel(48, 27).g > 0.3, "as it was before the edit")
