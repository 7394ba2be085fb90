// terrain.gdshader for ground that no shadow map reaches. Compatibility would read each of the sun's
// splits for every pixel there, which is 20 look-ups by default.
shader_type spatial;
render_mode skip_vertex_transform, shadows_disabled;

#include "res://addons/wandering_terrain/shaders/canopy.gdshaderinc"
#include "res://addons/wandering_terrain/shaders/light.gdshaderinc"

varying vec3 world;

void vertex() {
	world = clipmap_vertex(VERTEX);
	VERTEX = (VIEW_MATRIX * vec4(world, 1.0)).xyz;
	NORMAL = mat3(VIEW_MATRIX) * clipmap_normal(world);
}

void fragment() {
	vec3 dx = dFdx(world);
	vec3 dy = dFdy(world);
	vec3 normal = terrain_normal(world, dx, dy);
	Ground ground = ground_at(world, normal, dx, dy, EYE_DISTANCE);
	BACKLIGHT = vec3(add_canopy(ground, world, normal, dx, dy, EYE_DISTANCE, TO_EYE));
	ALBEDO = terrain_debug_albedo(world, ground.albedo);
	NORMAL = mat3(VIEW_MATRIX) * ground.normal;
	ROUGHNESS = ground.roughness;
	SPECULAR = ground_specular(ground);
	AO = ground.ao;
	APPLY_FAR_LIGHT(far_light(world, true))
}
