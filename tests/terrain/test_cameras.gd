extends "res://tests/support/test_case.gd"
## Detail follows whichever camera draws the world.

const RUNS = ["gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Stage = preload("res://tests/support/stage.gd")

var terrain


func _ready():
	terrain = Stage.terrain(self, Fields.of([Fields.noise_layer(30.0, 0.01)]), 300.0)


func view_from(x, parent = self, view = SubViewport.new()):
	view.size = Vector2i(64, 36)
	parent.add_child(view)
	Stage.camera(view).position = Vector3(x, 50, 0)
	return view


func check_detail_at(x, what):
	await frames(2)
	var material = terrain.mesh.surface_get_material(0).get_rid()
	check_eq(RenderingServer.material_get_param(material, "_anchor").x, x, what)


func test_the_only_camera_in_a_subviewport_gets_the_picture_of_a_target():
	Stage.sun(self)
	var scatter = Garden.scatter(terrain, {density = 0.05})
	var view = view_from(0)
	view.size = Vector2i(160, 90)
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	Stage.stand(view.get_camera_3d(), terrain, Vector2(1500, 0), 2.0)
	var pictures = []
	for target in [null, view.get_camera_3d()]:
		terrain.target = target
		scatter.target = target
		await until(func(): return terrain.is_settled() and scatter.is_settled(), "settled")
		check(scatter.get_instance_count() > 100, "plants")
		pictures.append(await picture(view))
	check(Garden.covered(pictures[0]).size() > 3000, "ground")
	check_eq(Stage.changed_pixels(pictures[0], pictures[1]), 0, "pixels")


func test_it_follows_viewports_as_they_come_and_go():
	var nested = view_from(1000, view_from(0))
	nested.get_parent().disable_3d = true
	await check_detail_at(1000, "a nested viewport")
	Stage.camera(nested).position.x = 2000
	await check_detail_at(2000, "a camera that is made current")

	var container = SubViewportContainer.new()
	add_child(container)
	view_from(3000, container).size *= 2
	await check_detail_at(3000, "a larger viewport")
	container.hide()
	await check_detail_at(2000, "its container is hidden")
	nested.free()
	var window = view_from(4000, self, Window.new())
	await check_detail_at(4000, "a window")

	var own = Stage.camera(self)
	own.position.x = 5000
	window.size = Vector2i(400, 300)
	await check_detail_at(5000, "its own viewport comes first")
	own.cull_mask = 2
	await check_detail_at(4000, "unless that does not show it")
	own.cull_mask = 1
	get_viewport().disable_3d = true
	await check_detail_at(4000, "or draws no 3D")
	window.hide()
	await check_detail_at(5000, "the window is hidden")
	get_viewport().disable_3d = false


func test_a_viewport_that_does_not_draw_the_terrain_does_not_count():
	view_from(1000)
	var others = [2000, 3000, 4000, 5000, 6000].map(view_from)
	others[0].own_world_3d = true
	others[1].render_target_update_mode = SubViewport.UPDATE_DISABLED
	others[2].get_camera_3d().cull_mask = 2
	others[3].disable_3d = true
	others[4].render_target_update_mode = SubViewport.UPDATE_ONCE
	for other in others:
		other.size *= 2
	await check_detail_at(1000, "the small one that does")
	terrain.layers = 2
	await check_detail_at(4000, "on the other render layer")
