// Textures laid on from three sides, for meshes whose own UVs are missing or not wanted.

#ifndef WANDERING_TRIPLANAR
#define WANDERING_TRIPLANAR

// Where each axis's view reads a texture. Side views are upright, and none is mirrored.
struct Triplanar {
	vec2 x;
	vec2 y;
	vec2 z;
	vec3 weights;
};

// `at` is the position in repeats of the texture. Greater sharpness gives narrower seams.
Triplanar triplanar_views(vec3 at, vec3 normal, float sharpness) {
	vec3 facing = step(0.0, normal) * 2.0 - 1.0;
	vec3 size = abs(normal);
	vec3 weights = pow(size / max(size.x, max(size.y, size.z)), vec3(sharpness));
	weights /= weights.x + weights.y + weights.z;
	return Triplanar(vec2(-at.z * facing.x, -at.y), vec2(at.x * facing.y, at.z), vec2(at.x * facing.z, -at.y), weights);
}

// Three look-ups. A macro, as one function cannot take samplers with different hints.
#define TRIPLANAR_TEXTURE(map, views) (texture(map, views.x) * views.weights.x + texture(map, views.y) * views.weights.y + texture(map, views.z) * views.weights.z)

// A normal map's texel as a slope along its right and up.
vec2 normal_map_tilt(vec4 texel) {
	vec2 xy = texel.xy * 2.0 - 1.0;
	return xy * inversesqrt(max(1.0 - dot(xy, xy), 0.05));
}

// `normal`, bumped by an OpenGL normal map. Three look-ups.
vec3 triplanar_normal(sampler2D map, Triplanar views, vec3 normal, float strength) {
	vec3 facing = step(0.0, normal) * 2.0 - 1.0;
	vec2 x = normal_map_tilt(texture(map, views.x)) * views.weights.x;
	vec2 y = normal_map_tilt(texture(map, views.y)) * views.weights.y;
	vec2 z = normal_map_tilt(texture(map, views.z)) * views.weights.z;
	vec3 bump = vec3(y.x * facing.y + z.x * facing.z, x.y + z.y, -x.x * facing.x - y.y) * strength;
	return normalize(normal + bump - normal * dot(normal, bump));
}

#endif
