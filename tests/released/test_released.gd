extends "res://tests/support/test_case.gd"
## What a user of commit 0a68b2b may have. The other files of this folder are copies from it, and
## change only together with an upgrade step in CHANGELOG.md. `mountains.tscn` is the demo's without
## its scripts, and `fern.gdshader` has whole paths to its includes. Saves are tested in `editing`.

const RUNS = ["headless"]
const Manual = preload("res://tests/manual/test_examples.gd")
const HERE = "res://tests/released/"
## Today's text in a line of the listing, and the released text.
const CHANGES = {
	# Released calls still fit these two.
	", brush: TerrainBrush = null": "",
	"get_transforms_of(child: Node3D": "get_transforms_of(child: MeshInstance3D",
	"resolution: int = 176": "resolution: int = 144",
}
## What the released manual names in its tables and has in no example.
const FUNCTIONS = """shader_type spatial;
#include "res://addons/wandering_terrain/shaders/blend.gdshaderinc"
uniform vec3 world;
void fragment() {
	vec3 normal = terrain_smooth_normal(world, dFdx(world), dFdy(world));
	ALBEDO = terrain_covers(world) ? terrain_surface(world) : normal;
	BLEND_INTO_TERRAIN_WITH_NORMAL_MAP
	ROUGHNESS = object_share;
}
"""

var manual = Manual.new()


func _ready():
	manual.plan = plan
	add_child(manual)


func test_every_released_name_is_still_public():
	var today = FileAccess.get_file_as_string("res://tests/api/listing.txt")
	for text in CHANGES:
		today = today.replace(text, CHANGES[text])
	var lines = today.split("\n")
	for line in FileAccess.get_file_as_string(HERE + "listing.txt").split("\n", false):
		check(line in lines, "removed or changed: " + line)


func test_the_released_examples_run():
	var examples = manual.blocks([HERE + "examples.md"], "gdscript")
	check_eq(examples.size(), 38, "examples")
	await manual.run_all(examples)


func test_released_shaders_compile():
	var codes = manual.blocks([HERE + "examples.md"], "glsl").values()
	check_eq(codes.size(), 2, "the manual's shaders")
	# The manual tells users to copy these.
	for file in ["terrain.gdshader", "fern.gdshader"]:
		codes.append(FileAccess.get_file_as_string(HERE + file))
	for code in codes + [FUNCTIONS]:
		var shader = Shader.new()
		shader.code = code + "\nuniform bool compiles;"
		var uniforms = shader.get_shader_uniform_list()
		check(uniforms.any(func(it): return it.name == "compiles"), code.left(200))


func test_the_released_example_scene_can_be_walked():
	var walker = open("example.tscn").get_node("Walker")
	Input.action_press("ui_up")
	await physics_frames(60)
	Input.action_release("ui_up")
	await until(walker.is_on_floor, "the walker stands")
	check(walker.position.z > 4.0 and walker.position.z < 9.0, "it has walked from the origin")
	check_near(walker.position.y, walker.terrain.get_height(walker.position), 0.3, "its feet")


func test_the_released_mountains_keep_their_road_and_plants():
	var terrain = open("mountains.tscn").get_node("Terrain")
	await frames(2)
	var road = terrain.get_node("Road")
	for index in road.curve.point_count:
		var point = road.to_global(road.curve.get_point_position(index))
		check_near(terrain.get_height(point), point.y - road.depth, 0.02, "the road's camber")
		var on_road = Rect2(point.x, point.z, 0, 0).grow(1.0)
		check_eq(terrain.get_node("Grass").get_transforms(on_road), [], "grass on the road")
	for title in ["Grass", "Ferns"]:
		var plants = terrain.get_node(title).get_transforms(Rect2(-30, -30, 60, 60))
		check(plants.size() > 20, title + " grow beside it")


## Godot passes over a stored property that no longer exists, and says nothing.
func open(file):
	var scene = load(HERE + file)
	var root = scene.instantiate()
	var state = scene.get_state()
	for node in state.get_node_count():
		var made = root.get_node(state.get_node_path(node))
		check_eq(made.get_class(), state.get_node_type(node), made.name)
		for index in state.get_node_property_count(node):
			var property = state.get_node_property_name(node, index)
			var stored = state.get_node_property_value(node, index)
			check(property in made, "%s has %s" % [made.name, property])
			if stored is float or stored is int:
				check_near(made.get(property), stored, 1e-5, "%s.%s" % [made.name, property])
	add_child(root)
	return root
