extends "res://tests/plants/plant_case.gd"
## Children that are whole scenes, as they are drawn.

const RUNS = ["forward_plus", "gl_compatibility"]
const PARTS = {
	Color.RED: Vector3(0, 0.5, 0), Color.GREEN: Vector3(2, 1.5, 0), Color.BLUE: Vector3(0, 3, 1.5)
}


func three_boxes():
	var root = Node3D.new()
	var parent = root
	var below = Vector3.ZERO
	for color in PARTS:
		var part = Garden.painted(Garden.box(Vector3.ONE), color, PARTS[color] - below)
		parent.add_child(part)
		parent = part
		below = PARTS[color]
	# A mirrored part shows its outside too, and a hidden one nothing.
	parent.scale.x = -1.0
	root.add_child(Garden.painted(Garden.box(Vector3.ONE * 9), Color.WHITE))
	root.get_child(-1).hide()
	root.position.x = 5.0
	return root


func count(image, color):
	var pixels = Garden.covered(image)
	return pixels.filter(func(it): return Stage.gap(image.get_pixelv(it), color) < 0.1).size()


func test_a_scene_of_three_meshes_is_drawn_as_wholes():
	var scatter = Garden.scatter(terrain, {density = 0.004, radius = 400.0}, three_boxes())
	for copy in scatter.get_transforms(Rect2(20, 20, 60, 60)).slice(0, 3):
		eye.look_at_from_position(copy * Vector3(3, 7, 4), copy * Vector3(1, 1.5, 0))
		var image = await shot(scatter)
		for color in PARTS:
			check_near(Stage.color_at(image, eye, copy * PARTS[color]), color, 0.05, "a part")
		check_eq(count(image, Color.WHITE), 0, "the hidden part")
	scatter.density = 0.0
	eye.look_at_from_position(Vector3(5, 5, 9), Vector3(5, 1, 0))
	check_eq(Garden.covered(await shot(scatter)).size(), 0, "the child itself")


func test_each_authored_level_shows_in_its_own_range_with_any_material():
	var code = "shader_type spatial; render_mode unshaded%s; uniform vec3 tint;\n%s"
	var fragment = "void fragment() { ALBEDO = tint; }"
	var by_hand = '#include "%scopy.gdshaderinc"\n' % Stage.SHADERS
	by_hand += "void vertex() { SCATTER_VERTEX } " + fragment.replace("}", "SCATTER_FRAGMENT }")
	var shaders = {
		own = code % ["", "void vertex() { /* } */ VERTEX.y += 0.01; }" + fragment],
		world = code % [", world_vertex_coords", fragment],
		manual = code % ["", by_hand],
	}
	var target = viewer()
	eye.look_at_from_position(Vector3(0, 1, 3), Vector3.ZERO)
	for kind in ["standard", "billboard", "own", "world", "manual"]:
		var root = Node3D.new()
		for level in [[Color.RED, 0.0, 20.0], [Color.GREEN, 20.0, 50.0]]:
			var part = Garden.painted(Garden.box(), level[0], Vector3.UP * 0.2)
			part.material_override.billboard_mode = 2 * int(kind == "billboard")
			part.material_override.billboard_keep_scale = true
			if kind in shaders:
				part.material_override = ShaderMaterial.new()
				part.material_override.shader = Garden.configure(Shader.new(), {code = shaders[kind]})
				part.material_override.set_shader_parameter("tint", Vector3(level[0].r, level[0].g, 0))
				# As saving does, this gives every uniform a value.
				part.material_override.get_property_list()
			part.visibility_range_begin = level[1]
			part.visibility_range_end = level[2]
			root.add_child(part)
		var scatter = Garden.scatter(terrain, {name = kind, density = 0.0, target = target}, root)
		scatter.add_instance(root, Transform3D())
		for step in [[15.0, true, false], [25.0, false, true], [56.0, false, false]]:
			target.position.x = step[0]
			var image = await shot(scatter)
			var shown = [count(image, Color.RED) > 0, count(image, Color.GREEN) > 0]
			check_eq(shown, step.slice(1), "%s at %d m" % [kind, step[0]])
		scatter.free()


func test_copies_fade_in_the_very_frame_in_which_the_viewer_moves():
	var target = viewer()
	var settings = {density = 20.0, radius = 40.0, target = target, far_density = 1.0}
	var scatter = Garden.scatter(terrain, settings, Garden.box(Vector3.ONE * 0.1))
	eye.look_at_from_position(Vector3(0, 20, 0), Vector3(0, 0, -22))
	await shot(scatter)
	target.position.z = -1.0
	var at_once = await picture()
	check(scatter.get_instance_count() > 50000, "far more than the CPU could scale in a frame")
	check_eq(Stage.changed_pixels(at_once, await shot(scatter)), 0, "pixels that lag")


func test_tints_vary_and_keep_the_colours_of_vertices():
	var arrays = BoxMesh.new().get_mesh_arrays()
	arrays[Mesh.ARRAY_COLOR] = PackedColorArray()
	arrays[Mesh.ARRAY_COLOR].resize(arrays[Mesh.ARRAY_VERTEX].size())
	arrays[Mesh.ARRAY_COLOR].fill(Color.YELLOW)
	var child = Garden.painted(MeshInstance3D.new(), Color.WHITE)
	child.mesh = ArrayMesh.new()
	child.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	child.material_override.vertex_color_use_as_albedo = true
	var scatter = Garden.scatter(terrain, {density = 0.2}, child)
	eye.look_at_from_position(Vector3(0, 15, 5), Vector3.ZERO)
	var image = await shot(scatter)
	check_eq(count(image, Color.YELLOW), Garden.covered(image).size(), "no tint")
	scatter.tints = Gradient.new()
	scatter.tints.colors = [Color.MAGENTA, Color.CYAN]
	scatter.tints.interpolation_mode = Gradient.GRADIENT_INTERPOLATE_CONSTANT
	scatter.tints.offsets = [0.0, 0.5]
	image = await shot(scatter)
	check(mini(count(image, Color.RED), count(image, Color.GREEN)) > 1000, "both tints")


func test_a_felled_copy_goes_and_a_live_one_is_drawn_once():
	var child = Garden.painted(Garden.box(), Color.RED)
	var scatter = Garden.scatter(terrain, {density = 0.002, live_radius = 10.0}, child)
	var copy = scatter.get_instances(Rect2(0, 0, 50, 50))[0]
	var at = copy.transform.origin
	eye.look_at_from_position(at + Vector3(0, 5, 1), at)
	var whole = count(await shot(scatter), Color.RED)
	scatter.get_instance_node(copy.id).hide()
	check_eq(count(await shot(scatter), Color.RED), 0, "only its node drew it")
	scatter.target = viewer(at + Vector3.RIGHT * 13.0)
	check_near(count(await shot(scatter), Color.RED), whole, 4, "no node any more")
	scatter.remove_instance(copy.id)
	check_eq(count(await shot(scatter), Color.RED), 0, "felled")
	scatter.restore_instance(copy.id)
	check(whole > 50 and absi(count(await shot(scatter), Color.RED) - whole) <= 4, "restored")


func test_an_impostor_follows_a_change_of_its_material():
	var child = Garden.painted(Garden.box(), Color.RED)
	var scatter = Garden.scatter(terrain, {impostor_distance = 2.0, density = 0.1}, child)
	eye.look_at_from_position(Vector3(0, 8, 8), Vector3.ZERO)
	check(count(await shot(scatter), Color.RED) > 500, "unshaded, as its mesh is")
	child.material_override.albedo_color = Color.GREEN
	get_viewport().disable_3d = true
	await frames(30)
	var image = await shot(scatter)
	check(count(image, Color.GREEN) > 500 and count(image, Color.RED) == 0, "its new colour")
	scatter.hide()
	await frames(2)
	child.material_override.albedo_color = Color.BLUE
	scatter.show()
	image = await shot(scatter)
	check(count(image, Color.BLUE) > 500 and count(image, Color.GREEN) == 0, "a change while hidden")


func test_a_material_with_one_of_the_add_ons_shaders_follows_its_uniforms():
	Stage.sun(self)
	var child = Garden.box()
	child.material_override = ShaderMaterial.new()
	child.material_override.shader = load(Stage.SHADERS + "triplanar.gdshader")
	var scatter = Garden.scatter(terrain, {radius = 10.0}, child)
	var before = await shot(scatter)
	child.material_override.set_shader_parameter("albedo_color", Color.RED)
	check(Stage.changed_pixels(before, await shot(scatter)) > 500, "it has turned red")


func test_a_child_that_keeps_turning_stays_in_the_picture():
	var child = Garden.painted(Garden.box(), Color.RED)
	var scatter = Garden.scatter(terrain, {impostor_distance = 4.0, radius = 20.0}, child)
	var still = count(await shot(scatter), Color.RED)
	var counts = []
	for step in 40:
		child.rotate_y(0.1)
		get_viewport().disable_3d = true
		await frames(1)
		OS.delay_msec(5)
		counts.append(scatter.get_instance_count())
	check(counts.slice(20).min() > 0.5 * counts.max(), "copies in each frame: %s" % [counts])
	check_near(count(await shot(scatter), Color.RED), still, 0.3 * still, "and after it stops")


func test_a_forest_does_not_thin_out_over_a_shader_that_has_no_canopy():
	var settings = {density = 0.025, radius = 300.0, far_density = 1.0, canopy_distance = 50.0}
	var scatter = Garden.scatter(terrain, settings, Garden.fir())
	get_viewport().disable_3d = true
	var counts = []
	for file in ["terrain", "terrain_example"]:
		terrain.material_override = ShaderMaterial.new()
		terrain.material_override.shader = load(Stage.SHADERS + file + ".gdshader")
		await frames(2)
		await until(scatter.is_settled)
		counts.append(scatter.get_instance_count())
	get_viewport().disable_3d = false
	check(counts[1] > 5000 and counts[0] < counts[1] / 2, "copies: %s" % [counts])


func test_one_scatter_serves_both_players_of_a_split_screen():
	eye.free()
	var views = []
	for place in [Vector3(0, 3, 0), Vector3(3000, 3, -2500)]:
		var view = Garden.configure(SubViewport.new(), {size = Vector2i(96, 54)})
		view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		add_child(view)
		Garden.configure(Stage.camera(view), {position = place, cull_mask = 1})
		views.append(view)
	var scatter = Garden.scatter(terrain, {density = 0.05, impostor_distance = 20.0}, Garden.fern())
	scatter.add_child(Garden.box())
	await shot(scatter)
	var together = [await picture(views[0]), await picture(views[1])]
	for index in 2:
		scatter.target = views[index].get_camera_3d()
		await shot(scatter)
		check(Garden.covered(together[index]).size() > 100, "player %d sees plants" % index)
		check_eq(Stage.changed_pixels(together[index], await picture(views[index])), 0, "as alone")


func test_far_copies_take_a_meshs_own_levels_of_detail():
	var arrays = SphereMesh.new().get_mesh_arrays()
	var coarse = {0.05: arrays[Mesh.ARRAY_INDEX].slice(6000, 6030)}
	var child = Garden.configure(MeshInstance3D.new(), {mesh = ArrayMesh.new()})
	child.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], coarse)
	var settings = {density = 0.0, radius = 900.0, impostors_enabled = false, shadow_distance = 0.0}
	var scatter = Garden.scatter(terrain, settings, child)
	scatter.add_instance(child, Transform3D())
	for step in [[2.0, arrays[Mesh.ARRAY_INDEX].size() / 3], [400.0, 10]]:
		eye.look_at_from_position(Vector3(0, 1, step[0]), Vector3.ZERO)
		await shot(scatter)
		var drawn = get_viewport().get_render_info(0, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME)
		check_eq(drawn, step[1], "triangles from %d m" % step[0])


func test_more_variants_than_get_impostors_are_named():
	var scatter = Garden.scatter(terrain, {impostor_distance = 20.0})
	for extra in 32:
		scatter.add_child(Garden.box())
	expect_warning("only 32 of its children and variants get impostors")
	await frames(2)
	check(not scatter.get_instances(Rect2().grow(20.0)).is_empty(), "it still plants")
