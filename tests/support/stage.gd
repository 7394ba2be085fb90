extends RefCounted
## Scenery and picture arithmetic for rendered tests.

const SHADERS = "res://addons/wandering_terrain/shaders/"
const INCLUDES = """
shader_type spatial;
render_mode skip_vertex_transform, unshaded;
#include "res://addons/wandering_terrain/shaders/clipmap.gdshaderinc"
varying vec3 world;
void vertex() {
	world = clipmap_vertex(VERTEX);
	VERTEX = (VIEW_MATRIX * vec4(world, 1.0)).xyz;
}
"""


static func terrain(parent, field = null, view_distance = 2000.0):
	var node = ClipmapTerrain.new()
	node.height_field = field
	node.view_distance = view_distance
	parent.add_child(node)
	return node


## A camera with a plain background and no ambient light or tone mapping.
static func camera(parent, background = Color.MAGENTA):
	var node = Camera3D.new()
	node.far = 10000.0
	node.environment = Environment.new()
	node.environment.background_mode = Environment.BG_COLOR
	node.environment.background_color = background
	node.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	node.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	parent.add_child(node)
	node.make_current()
	return node


static func sun(parent, degrees = Vector3(-35, 40, 0)):
	var node = DirectionalLight3D.new()
	node.rotation_degrees = degrees
	parent.add_child(node)
	return node


## An unshaded terrain material with this body for its fragment function.
static func unshaded(fragment):
	var material = ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = INCLUDES + "void fragment() { %s }" % fragment
	return material


## Puts `node` this far above the ground at `xz`.
static func stand(node, ground, xz, above):
	var at = Vector3(xz.x, 0, xz.y)
	node.global_position = at + Vector3.UP * (ground.get_height(at) + above)


## The mean difference of two pictures, from 0 to 1.
static func difference(a, b):
	return a.compute_image_metrics(b, false).mean / 255.0


## How many pixels differ by more than `tolerance` in some channel.
static func changed_pixels(a, b, tolerance = 0.03):
	var count = 0
	for y in a.get_height():
		for x in a.get_width():
			if gap(a.get_pixel(x, y), b.get_pixel(x, y)) > tolerance:
				count += 1
	return count


static func gap(a, b):
	return max(absf(a.r - b.r), absf(a.g - b.g), absf(a.b - b.b))


static func is_background(color):
	return gap(color, Color.MAGENTA) < 0.1


## The colour that `camera` shows at a world position.
static func color_at(image, eye, position):
	return image.get_pixelv(Vector2i(eye.unproject_position(position)))


static func filled(color, side = 8):
	var image = Image.create_empty(side, side, false, Image.FORMAT_RGB8)
	image.fill(color)
	return image


static func plain_texture(color):
	return ImageTexture.create_from_image(filled(color))
