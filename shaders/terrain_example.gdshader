// A terrain shader of one's own: contour lines on paper. Copy it, and put it in a ShaderMaterial
// in the terrain's material_override.
shader_type spatial;
render_mode skip_vertex_transform;

#include "res://addons/wandering_terrain/shaders/clipmap.gdshaderinc"

uniform vec3 paper : source_color = vec3(0.9, 0.85, 0.7);
uniform vec3 ink : source_color = vec3(0.35, 0.2, 0.1);
uniform float contour_spacing = 5.0;

varying vec3 world;

void vertex() {
	world = clipmap_vertex(VERTEX);
	VERTEX = (VIEW_MATRIX * vec4(world, 1.0)).xyz;
	NORMAL = mat3(VIEW_MATRIX) * clipmap_normal(world);
}

void fragment() {
	float contours = world.y / contour_spacing;
	float pixels_from_line = abs(fract(contours) - 0.5) / max(fwidth(contours), 1e-6);
	ALBEDO = mix(ink, paper, min(pixels_from_line, 1.0));
	NORMAL = mat3(VIEW_MATRIX) * terrain_normal(world, dFdx(world), dFdy(world));
}
