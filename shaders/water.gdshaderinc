// The shape of a TerrainWater, and how deep it is at a pixel. The node sets every uniform here.

#ifndef WANDERING_WATER
#define WANDERING_WATER

#include "res://addons/wandering_terrain/shaders/clipmap.gdshaderinc"

group_uniforms set_by_the_water;
// The slope along X and Z, a lace for foam, and the height.
uniform sampler2D _ripples : filter_linear_mipmap_anisotropic, repeat_enable;
uniform vec4 _shallow_color : source_color;
uniform vec4 _deep_color : source_color;
uniform float _clarity = 1.0;
uniform float _waves;
uniform float _foam;
// A world height, far below all ground if there is no sea.
uniform float _sea_level = -1e9;
group_uniforms;

struct WaterVertex {
	vec3 world;
	vec3 view;
	// The flow along X and Z, the slope, and how much of it is drawn.
	vec4 current;
	// The way across a river from -1 to 1, its depth, how far it is draped, and the metres beyond the edge.
	vec4 section;
};

// Needs skip_vertex_transform. Pass CUSTOM0 and CUSTOM1 last. Three look-ups on a far river.
WaterVertex water_vertex(mat4 model, mat4 view, mat4 projection, vec2 pixels, vec3 vertex, vec4 shape, vec4 look) {
	vec3 world = (model * vec4(vertex, 1.0)).xyz;
	vec3 seen = (view * vec4(world, 1.0)).xyz;
	float half_width = abs(shape.z);
	if (half_width == 0.0) {
		return WaterVertex(world, seen, vec4(0.0, 0.0, 0.0, 1.0), vec4(0.0, 0.0, 0.0, shape.w));
	}
	// Where the ground's cells are too wide to show a bed, the river is laid over the ground instead.
	float ground_cell = _viewer_distance((world.xz - _anchor.xz) / _cell_size) * _cell_size * 3.0 / _resolution;
	float draped = smoothstep(0.9, 1.6, ground_cell / max(half_width, _cell_size));
	if (draped > 0.0) {
		float ground = terrain_surface(world).x;
		world.y = _is_hole(ground) ? world.y : mix(world.y, clamp(world.y, ground, ground + look.y), draped);
	}
	vec3 side = vec3(-shape.y, 0.0, shape.x) * sign(shape.z);
	float reach = half_width + shape.w * (1.0 - draped);
	world += side * reach;
	seen = (view * vec4(world, 1.0)).xyz;

	// It is never thinner than a pixel and a half, or it would break into dots.
	bool is_orthographic = projection[3][3] > 0.5;
	vec3 ray = is_orthographic ? vec3(0.0, 0.0, -1.0) : normalize(seen);
	float pixel = 2.0 / (abs(projection[1][1]) * pixels.y) * (is_orthographic ? 1.0 : abs(seen.z));
	vec3 across = cross(ray, mat3(view) * vec3(shape.x, -look.w, shape.y));
	across /= max(length(across), 1e-4);
	float shown = dot(across, mat3(view) * side) * reach;
	float missing = max(0.75 * pixel - abs(shown), 0.0) * draped;
	seen += across * (shown < 0.0 ? -missing : missing);
	// Toward the eye, which moves nothing on screen, so that the ground between its vertices cannot hide it.
	seen -= ray * draped * min(2.0 * ground_cell, 0.5 * length(seen));
	// A far shore is drawn only roughly, so there a river goes on through its mouth.
	float share = mix(look.z, 1.0, draped) * (1.0 - 0.4 * missing / (0.75 * pixel + 1e-6));
	return WaterVertex(world, seen, vec4(shape.xy * look.x, look.w, share),
			vec4(sign(shape.z) * reach / half_width, look.y, draped, -1.0));
}

// For POSITION.
vec4 water_position(mat4 projection, vec3 view) {
	vec4 position = projection * vec4(view, 1.0);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// Its depths have 24 fixed bits, too few to tell a far shallow from its bed.
	position.z += 4e-7 * position.w;
#endif
	return position;
}

// Metres of water under a pixel, and less than none over dry ground. Three look-ups.
float water_depth(vec3 world, vec4 section) {
	float real = min(world.y - terrain_surface(world).x, 1000.0);
	return mix(real, section.y * (1.1 - section.x * section.x), section.z);
}

// From 0 on dry land and beyond the view, to 1 a little way in from the shore.
float water_coverage(vec3 world, float depth, vec4 section) {
	return section.w < 0.0 && terrain_covers(world) ? smoothstep(0.0, 0.05, depth) : 0.0;
}

#endif
