extends "capture_case.gd"

const RUNS = ["forward_plus"]


func test_sdfgi_is_as_if_it_were_turned_on_afterwards():
	var environment = camera.environment
	environment.background_color = Color.WHITE
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_BG
	environment.sdfgi_cascades = 1
	environment.sdfgi_min_cell_size = 0.25
	environment.sdfgi_enabled = true
	view.debug_draw = Viewport.DEBUG_DRAW_SDFGI
	RenderingServer.environment_set_sdfgi_ray_count(RenderingServer.ENV_SDFGI_RAY_COUNT_4)
	camera.position.y = 2.0
	Stage.sun(self)
	RenderingServer.force_draw()
	RenderingServer.render_loop_enabled = false
	var pictures = []
	for step in ["start", "edit"]:
		await until(terrain.is_settled, "the terrain")
		RenderingServer.force_draw()
		pictures.append(view.get_texture().get_image())
		keep_picture(pictures[-1], "sdfgi_" + step)
		if step == "start":
			terrain.raise(Vector3(0, 0, -6), 4.0, 5.0)
	for is_on in [false, true]:
		environment.sdfgi_enabled = is_on
		RenderingServer.force_draw()
	var afterwards = view.get_texture().get_image()
	RenderingServer.render_loop_enabled = true
	var rays = ProjectSettings.get_setting("rendering/global_illumination/sdfgi/probe_ray_count")
	RenderingServer.environment_set_sdfgi_ray_count(rays)
	check(pictures[0].get_pixel(48, 50).g > 0.1, "it holds the ground from the start")
	check(Stage.changed_pixels(pictures[0], pictures[1]) > 200, "and then the mound")
	check(Stage.changed_pixels(pictures[1], afterwards) < 20, "as a fresh one does")
	check_eq(environment.sdfgi_min_cell_size, 0.25, "the resource is untouched")
