extends "res://tests/support/bench_case.gd"

const RUNS = ["headless"]
const Fields = preload("res://tests/support/fields.gd")
const SIDE = 513


func bench_patch_against_surface_tool():
	var patch = TerrainPatch.new()
	add_child(patch)
	patch.height_field = Fields.hills()
	patch.vertex_count = Vector2i(SIDE, SIDE)
	var ours = []
	var theirs = []
	for turn in 3:
		for i in 4:
			ours.append(time_call(patch.generate))
		theirs.append(time_call(through_surface_tool.bind(patch.height_field.layers[0])))
	report("513² patch", ours.min(), "ms")
	report("513² through SurfaceTool", theirs.min(), "ms")
	report("513² patch against SurfaceTool", theirs.min() / ours.min(), "times as fast", ">= 30")

	patch.max_error = 0.25
	report("513² patch within 0.25 m", [0, 1, 2].map(time_generate.bind(patch)).min(), "ms")
	var kept = patch.mesh.surface_get_array_index_len(0) / (6.0 * (SIDE - 1) ** 2)
	report("Triangles kept within 0.25 m", 100.0 * kept, "%")


func bench_main_thread_time_of_the_largest_patch():
	var patch = TerrainPatch.new()
	add_child(patch)
	patch.vertex_count = Vector2i(2049, 2049)
	var longest = time_call(patch.generate_in_background)
	while patch.mesh == null:
		var start = Time.get_ticks_usec()
		await frames(1)
		longest = maxf(longest, (Time.get_ticks_usec() - start) / 1000.0)
		OS.delay_msec(5)
	report("Longest frame while a 2049² patch is made in the background", longest, "ms")


func time_generate(_turn, patch):
	return time_call(patch.generate)


## Typed and indexed, as a careful script would be.
func through_surface_tool(layer: NoiseComponent) -> ArrayMesh:
	var noise: Noise = layer.noise
	var amplitude: float = layer.amplitude
	var tool := SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	for z in SIDE:
		for x in SIDE:
			tool.set_uv(Vector2(x, z) / (SIDE - 1))
			tool.add_vertex(Vector3(x, noise.get_noise_2d(x, z) * amplitude, z))
	for z in SIDE - 1:
		for x in SIDE - 1:
			var at := z * SIDE + x
			tool.add_index(at)
			tool.add_index(at + 1)
			tool.add_index(at + SIDE)
			tool.add_index(at + 1)
			tool.add_index(at + SIDE + 1)
			tool.add_index(at + SIDE)
	tool.generate_normals()
	tool.generate_tangents()
	return tool.commit()
