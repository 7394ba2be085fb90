// One flat colour for each face, as an example of a terrain shader of one's own.
shader_type spatial;
render_mode skip_vertex_transform;

#include "res://addons/wandering_terrain/shaders/clipmap.gdshaderinc"

uniform vec3 sand : source_color = vec3(0.72, 0.64, 0.45);
uniform vec3 meadow : source_color = vec3(0.36, 0.48, 0.21);
uniform vec3 forest : source_color = vec3(0.17, 0.36, 0.19);
uniform vec3 rock : source_color = vec3(0.42, 0.39, 0.37);

varying vec3 world;

void vertex() {
	world = clipmap_vertex(VERTEX);
	VERTEX = (VIEW_MATRIX * vec4(world, 1.0)).xyz;
	NORMAL = mat3(VIEW_MATRIX) * clipmap_normal(world);
}

void fragment() {
	vec3 normal = terrain_normal(world, dFdx(world), dFdy(world));
	vec3 color = mix(meadow, forest, smoothstep(10.0, 130.0, world.y));
	color = mix(sand, color, smoothstep(3.5, 4.5, world.y));
	color = mix(rock, color, smoothstep(0.0, 0.03, normal.y - 0.72 - world.y / 2000.0));
	// Neighbouring faces differ a little in tone, even where they lie nearly alike.
	color *= 1.0 + 0.09 * sin(dot(normal.xz, vec2(23.0, 31.0)));
	ALBEDO = terrain_debug_albedo(world, color);
	NORMAL = mat3(VIEW_MATRIX) * normal;
	SPECULAR = 0.0;
}
