extends "res://tests/support/test_case.gd"

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")


func patch_of(field, count, base = Vector2.ZERO, step = 1.0):
	var patch = TerrainPatch.new()
	patch.height_field = field
	patch.vertex_count = count
	patch.base_world_position = base
	patch.triangle_size = step
	add_child(patch)
	return patch


func test_vertices_lie_on_the_field_with_uvs_across_the_patch():
	var field = Fields.hills()
	var patch = patch_of(field, Vector2i(20, 11), Vector2(-30.5, 400), 2.5)
	check_eq(patch.generate(), patch.mesh, "it returns its mesh")
	var arrays = patch.mesh.surface_get_arrays(0)
	check_eq(arrays[Mesh.ARRAY_VERTEX].size(), 220, "vertices")
	check_eq(arrays[Mesh.ARRAY_INDEX].size(), 19 * 10 * 6, "indices")
	for i in 220:
		var uv = Vector2(i % 20 / 19.0, floorf(i / 20.0) / 10.0)
		var xz = patch.base_world_position + uv * Vector2(19, 10) * 2.5
		var expected = Vector3(xz.x, field.get_height(xz), xz.y)
		check_near(arrays[Mesh.ARRAY_VERTEX][i], expected, 0.001, "vertex")
		check_near(arrays[Mesh.ARRAY_TEX_UV][i], uv, 0.0001, "UV")
		check_near(arrays[Mesh.ARRAY_TEX_UV2][i], uv, 0.0001, "UV2")
	patch.start_at_node = true
	var first = patch.generate().surface_get_arrays(0)[Mesh.ARRAY_VERTEX][0]
	check_near(first, Vector3.UP * arrays[Mesh.ARRAY_VERTEX][0].y, 0.001, "from the node")


func test_normals_and_tangents_are_those_that_godot_would_make():
	for rise in [Vector2(30, 50), Vector2(-30, 50), Vector2(300, -50), Vector2(-5, -400)]:
		var plane = Fields.map_layer([[0, rise.x], [rise.y, rise.x + rise.y]], 100.0)
		check_frame(patch_of(Fields.of([plane]), Vector2i(4, 4), Vector2(20, 20)))


func check_frame(ours):
	var tool = SurfaceTool.new()
	tool.create_from(ours.generate(), 0)
	tool.generate_normals()
	tool.generate_tangents()
	var theirs = tool.commit_to_arrays()
	var arrays = ours.mesh.surface_get_arrays(0)
	check_near(arrays[Mesh.ARRAY_NORMAL][0], theirs[Mesh.ARRAY_NORMAL][0], 0.001, "normal")
	for i in 4:
		check_near(arrays[Mesh.ARRAY_TANGENT][i], theirs[Mesh.ARRAY_TANGENT][i], 0.001, "tangent")


func test_indices_and_bounds_are_right_on_both_sides_of_65536_vertices():
	for count in [Vector2i(256, 256), Vector2i(256, 257)]:
		var mesh = patch_of(Fields.hills(), count, Vector2(-9, 30)).generate()
		var arrays = mesh.surface_get_arrays(0)
		check_eq(arrays[Mesh.ARRAY_INDEX][-2], count.x * count.y - 1, "the last vertex")
		var theirs = ArrayMesh.new()
		theirs.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		check(mesh.get_aabb().is_equal_approx(theirs.get_aabb()), "bounds")
		check_eq(mesh.surface_get_format(0), theirs.surface_get_format(0), "format")


func test_neighbours_of_different_errors_share_their_edge():
	var field = Fields.hills()
	var edges = []
	for side in 2:
		var patch = patch_of(field, Vector2i(50, 40), Vector2(49 * (side - 1), 7))
		patch.max_error = 0.5 * side
		var arrays = patch.generate().surface_get_arrays(0)
		var edge = {}
		for i in arrays[Mesh.ARRAY_VERTEX].size():
			if arrays[Mesh.ARRAY_VERTEX][i].x == 0.0:
				edge[arrays[Mesh.ARRAY_VERTEX][i]] = arrays[Mesh.ARRAY_NORMAL][i]
		edges.append(edge)
		check_eq(arrays[Mesh.ARRAY_VERTEX].size() < 1000, side == 1, "simplified")
	check_eq(edges[0].size(), 40, "vertices on the edge")
	check_eq(edges[0], edges[1], "positions and normals")


func test_bad_settings_are_named_and_the_mesh_is_kept():
	for setting in [
		["vertex_count", Vector2i(1, 9)],
		["vertex_count", Vector2i(2147483647, 2147483647)],
		["vertex_count", Vector2i(2050, 2049)],
		["triangle_size", 0.0],
		["triangle_size", NAN],
		["max_error", -1.0],
		["max_error", NAN],
		["base_world_position", Vector2(INF, 0)],
	]:
		var patch = patch_of(null, Vector2i(3, 3))
		var before = patch.generate()
		patch.set(setting[0], setting[1])
		expect_error(setting[0] + " is")
		check_eq(patch.generate(), null, "refused")
		check_eq(patch.mesh, before, "kept")


func test_the_newest_request_wins_and_keeps_the_material():
	var patch = patch_of(null, Vector2i(200, 200))
	var material = StandardMaterial3D.new()
	patch.generate().surface_set_material(0, material)
	var sizes = []
	patch.generated.connect(func(): sizes.append(patch.generate().surface_get_array_len(0)))
	patch.generate_in_background()
	patch.vertex_count = Vector2i(5, 5)
	patch.generate_in_background()
	check_eq(patch.mesh.surface_get_array_len(0), 40000, "the old mesh stays meanwhile")
	await until(func(): return not sizes.is_empty(), "it arrives")
	await frames(5)
	check_eq(sizes, [25], "meshes")
	check_eq(patch.mesh.surface_get_material(0), material, "material")
	patch.generate_in_background()
	patch.free()


func test_the_mesh_is_saved_and_exported_as_gltf():
	var patch = patch_of(Fields.hills(), Vector2i(33, 33))
	patch.max_error = 0.2
	var faces = patch.generate().get_faces()
	save_scene(patch, scratch_path("patch.tscn"))
	var loaded = load(scratch_path("patch.tscn")).instantiate()
	add_child(loaded)
	check_eq(loaded.mesh.get_faces(), faces, "saved")

	var document = GLTFDocument.new()
	var written = GLTFState.new()
	document.append_from_scene(patch, written)
	var read = GLTFState.new()
	document.append_from_buffer(document.generate_buffer(written), "", read)
	check_eq(read.meshes[0].mesh.get_mesh().get_faces().size(), faces.size(), "exported")
