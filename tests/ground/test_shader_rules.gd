extends "res://tests/support/test_case.gd"
## Rules that real GPUs enforce and the software rasteriser does not. They hold for every shader
## file of the add-on and the demo, and for those that TerrainBlend generates.

const RUNS = ["gl_compatibility"]
const Fields = preload("res://tests/support/fields.gd")
const Folders = preload("res://tests/support/folders.gd")
const Garden = preload("res://tests/plants/garden.gd")
const Stage = preload("res://tests/support/stage.gd")
## With 16 texture units, Compatibility's own samplers begin at unit 7.
const SAMPLER_BUDGET = 7
const MAPS = [
	"albedo", "normal", "emission", "roughness", "metallic", "ao", "rim", "clearcoat", "backlight"
]


func shader_files():
	var files = Folders.files("res://addons") + Folders.files("res://demo")
	return files.filter(func(path): return path.get_extension().begins_with("gdshader"))


## A shader that uses the file at `path`, or is it.
func shader_of(path):
	if path.get_extension() == "gdshader":
		return load(path)
	var shader = Shader.new()
	var body = ""
	if path.get_file() == "blend.gdshaderinc":
		body = "void fragment() { BLEND_INTO_TERRAIN_WITH_NORMAL_MAP }"
	var code = 'shader_type spatial;\n#define _SAMPLING filter_linear\n#include "%s"\n%s\n'
	shader.code = code % [path, body] + "uniform bool compiles;"
	return shader


func samplers(shader):
	var uniforms = shader.get_shader_uniform_list()
	check(not uniforms.any(func(it): return it.type == TYPE_ARRAY), "no array of samplers")
	return uniforms.filter(func(it): return it.type == TYPE_OBJECT).size()


func each_match(pattern, rule):
	var count = 0
	var comments = RegEx.create_from_string("//.*")
	for path in shader_files():
		var code = comments.sub(FileAccess.get_file_as_string(path), "", true)
		for found in RegEx.create_from_string(pattern).search_all(code):
			check(rule.call(found), "%s: %s" % [path.get_file(), found.get_string()])
			count += 1
	return count


func test_every_shader_compiles_with_crlf_line_ends():
	var copies = {}
	for path in shader_files():
		copies[path] = "res://scratch/crlf/" + path.get_file()
		var code = FileAccess.get_file_as_string(path).replace(Stage.SHADERS, "res://scratch/crlf/")
		Folders.write(copies[path], code.replace("\n", "\r\n"))
	for path in copies:
		var uniforms = shader_of(copies[path]).get_shader_uniform_list()
		check_eq(uniforms.size(), shader_of(path).get_shader_uniform_list().size(), path)
	# Also in the code that these shaders leave out.
	check_eq(each_match(r"\\\s*\n", func(_found): return false), 0, "continued lines")


func test_every_shader_can_be_copied_to_another_folder():
	for path in shader_files().filter(func(it): return it.get_extension() == "gdshader"):
		var code = FileAccess.get_file_as_string(path)
		check_eq(code.count("#include"), code.count('#include "res://'), path + ": whole paths")


func test_every_shader_file_keeps_to_the_sampler_budget():
	for path in shader_files():
		# TerrainBlend decides what that one declares.
		if path.get_file() != "standard_blend.gdshaderinc":
			var count = samplers(shader_of(path))
			check(count <= SAMPLER_BUDGET, "%s declares %d samplers" % [path, count])


func test_every_generated_shader_keeps_to_the_sampler_budget():
	var terrain = Stage.terrain(self, Fields.flat(), 100.0)
	terrain.map_area = Rect2(0, 0, 8, 8)
	var blend = TerrainBlend.new()
	terrain.add_child(blend)
	# Drawing would compile them all.
	blend.hide()
	for count in [0, 1, 2, 3, 4, 9]:
		for material in [StandardMaterial3D.new(), ORMMaterial3D.new()]:
			for map in MAPS.slice(0, count):
				if map + "_enabled" in material:
					material.set(map + "_enabled", true)
				material.set(map + "_texture", texture())
			material.orm_texture = texture()
			blend.add_child(Garden.box())
			blend.get_child(-1).material_override = material
	for extras in 8:
		terrain.splat_map = texture() if extras & 1 else null
		terrain.color_map = texture() if extras & 2 else null
		blend.transition_mask = texture() if extras & 4 else null
		await frames(2)
	# Each shader listens to the files that it includes.
	var users = load(Stage.SHADERS + "standard_blend.gdshaderinc").changed.get_connections()
	check(users.size() >= 8 * 11, "%d shaders" % users.size())
	for shader in users.map(func(it): return it.callable.get_object()):
		var count = samplers(shader)
		check(count in range(4, SAMPLER_BUDGET + 1), "%d samplers in %s" % [count, shader.code])


func texture():
	return ImageTexture.create_from_image(Image.create_empty(4, 4, false, Image.FORMAT_RGB8))


func test_every_loop_counts_in_integers_so_that_no_nan_keeps_it_going():
	var is_counted = func(found): return found.get_string().begins_with("for (int ")
	check(each_match(r"\b(for|while|do)\b.*", is_counted) > 5, "there are loops")


func test_no_shader_relies_on_a_nan_that_fast_maths_could_fold_away():
	var is_from_a_uniform = func(found): return found.get_string() == "uintBitsToFloat(_nan_bits)"
	var pattern = r"\bisnan|\bisinf|\w*BitsToFloat\(\w*\)?|/ 0\.0\b"
	check(each_match(pattern, is_from_a_uniform) > 0, "vertices are dropped with a NaN")


func test_no_index_can_be_negative():
	var bounded = RegEx.create_from_string(r"^\d+$|& \d+$")
	var is_safe = func(found):
		var index = found.get_string(1)
		return bounded.search(index) != null or "for (int %s = 0;" % index in found.subject
	check(each_match(r"\[(.*?)\]", is_safe) > 20, "there are indices")


func test_no_texture_is_cleared_as_direct3d_cannot_do_that_to_srgb():
	for path in Folders.files(plan.checkout.path_join("rust/extension/src")):
		check("texture_clear" not in FileAccess.get_file_as_string(path), path)
