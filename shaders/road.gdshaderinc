// Lays a TerrainPath's surface on the drawn ground. The path adds this file and its macro to a copy
// of its surface_material's shader. Four look-ups a vertex, none a pixel, and two samplers.
//
// UV.x runs from 0 at the left edge to 1 at the right, and UV.y counts the road's widths from its
// start. UV2 is in metres: to the right of the middle, and from the start. CUSTOM0 is the way to the
// right along X and Z, UV2.x again, and half of the width.

#ifndef WANDERING_ROAD
#define WANDERING_ROAD

#include "clipmap.gdshaderinc"

// The Rust side agrees.
const float _THINNING_PIXELS = 0.25;

// The world position at which to draw a vertex. The mesh is cut along the ground's triangles, so it
// lies in them at any level of detail. All else here moves it by less than a pixel.
vec3 _road_position(vec3 world, vec4 shape, mat4 to_world, mat4 projection, vec2 pixels) {
	if (!terrain_covers(world)) {
		return vec3(uintBitsToFloat(_nan_bits));
	}
	vec3 below = terrain_surface(world);
	world.y = _is_hole(below.x) ? world.y : below.x;

	bool is_orthographic = projection[3][3] > 0.5;
	float depth = max(dot(to_world[3].xyz - world, to_world[2].xyz), 0.0);
	vec3 to_eye = is_orthographic ? to_world[2].xyz : to_world[3].xyz - world;
	vec3 ray = to_eye / max(length(to_eye), 1e-4);
	float pixel = 2.0 / (abs(projection[1][1]) * max(pixels.y, 1.0)) * (is_orthographic ? 1.0 : depth);
	// Over the rounding of positions, in the world and on the screen, and over even ground that has
	// been thinned to fewer triangles.
	float steepness = min(length(vec3(below.yz, 1.0)), 4.0);
	world.y += (0.002 + 0.1 * pixel + 2e-7 * length(world)) * steepness + _THINNING_PIXELS * pixel * length(to_eye) / (is_orthographic ? 1.0 : max(depth, 0.3 * length(to_eye) + 1e-4));

	// Thinner than a pixel it would break into dots, so its upper edge on the screen moves out.
	vec3 right = vec3(shape.x, dot(shape.xy, below.yz), shape.y);
	vec3 across = cross(ray, vec3(shape.y, shape.y * below.y - shape.x * below.z, -shape.x));
	across /= max(length(across), 1e-4) * (dot(across, vec3(-below.y, 1.0, -below.z)) < 0.0 ? -1.0 : 1.0);
	float shown = dot(across, right) * 2.0 * shape.w;
	float missing = clamp(1.05 * pixel - abs(shown), 0.0, 8.0 * abs(shown));
	world += across * missing * (0.5 + 0.5 * sign(shown) * shape.z / max(shape.w, 1e-4));

#if CURRENT_RENDERER != RENDERER_FORWARD_PLUS
	// Depths have 24 fixed bits. A few steps of those toward the eye move nothing on the screen.
	world += is_orthographic ? to_eye * 3e-7 / abs(projection[2][2]) : to_eye * min(3e-7 * depth / abs(projection[3][2]), 0.05);
#endif
	return world;
}

// A road's mesh is only ever moved, so its directions are those of the world.
#define _ROAD_FRAME(world) NORMAL = terrain_smooth_normal(world, vec3(0.0), vec3(0.0)); BINORMAL = normalize(cross(NORMAL, vec3(CUSTOM0.x, 0.0, CUSTOM0.y))); TANGENT = cross(BINORMAL, NORMAL);
#define _ROAD_LAY(origin) { _ROAD_FRAME(VERTEX + origin) VERTEX = _road_position(VERTEX + origin, CUSTOM0, INV_VIEW_MATRIX, PROJECTION_MATRIX, VIEWPORT_SIZE) - origin; }
#define _ROAD_VERTEX _ROAD_LAY(MODEL_MATRIX[3].xyz)
#define _ROAD_WORLD_VERTEX _ROAD_LAY(vec3(0.0))

#endif
