// The ground of a ClipmapTerrain. One look-up a vertex, and 5 a pixel on ordinary ground:
// ground.gdshaderinc counts them.
shader_type spatial;
render_mode skip_vertex_transform;

#include "res://addons/wandering_terrain/shaders/ground.gdshaderinc"

varying vec3 world;

void vertex() {
	world = clipmap_vertex(VERTEX);
	VERTEX = (VIEW_MATRIX * vec4(world, 1.0)).xyz;
	NORMAL = VIEW_MATRIX[1].xyz;
}

void fragment() {
	vec3 dx = dFdx(world);
	vec3 dy = dFdy(world);
	Ground ground = ground_at(world, terrain_normal(world, dx, dy), dx, dy, length(VERTEX));
	ALBEDO = terrain_debug_albedo(world, ground.albedo);
	NORMAL = mat3(VIEW_MATRIX) * ground.normal;
	ROUGHNESS = ground.roughness;
	SPECULAR = ground_specular(ground);
	AO = ground.ao;
}
