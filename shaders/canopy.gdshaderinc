// Forests as a part of the ground's shading, as far as their scatters no longer draw the trees.
// No look-up near the viewer. Beyond, two of noise, and one or two for every four forests.

#ifndef WANDERING_CANOPY
#define WANDERING_CANOPY

#include "ground.gdshaderinc"

group_uniforms set_by_the_terrain;
uniform int _canopy_count;
// No forest has given way nearer than this.
uniform float _canopy_start;
// From the side and from above: the colour, and the square metres of tree on one of ground.
uniform vec4 _canopy_sides[8];
uniform vec4 _canopy_tops[8];
// The mean normal from the side, up and toward the eye; then from above; and the translucency.
uniform vec4 _canopy_normals[8];
// The radius, the share of it at which the first tree has gone, the far density, and the distance
// at which the first has given way to canopy.
uniform vec4 _canopy_fades[8];
// For an orthographic viewer: the radius of ground that it shows, and the distance of all trees there.
// Then the width of a crown.
uniform vec4 _canopy_spreads[8];
group_uniforms;

// The Rust side agrees.
const float _THINNING = 2.5;

// In fragment(), the world direction to the camera.
#define TO_EYE (PROJECTION_MATRIX[3][3] > 0.5 ? INV_VIEW_MATRIX[2].xyz : mat3(INV_VIEW_MATRIX) * normalize(-VERTEX))

// The share of a forest that its scatter draws. It inverts terrain_core::scatter::Fade.
float _drawn_share(vec4 fade, float away) {
	// A tree shows half its area at this share of the distance at which it vanishes.
	away /= 0.84;
	float place = away / fade.x;
	float by_radius = place > 0.7 ? fade.z * (1.0 - place) / 0.3 : pow(fade.z, log(max(place / fade.y, 1.0)) / log(0.7001 / fade.y));
	return clamp(min(by_radius, pow(max(away / fade.w, 1.0), -_THINNING)), 0.0, 1.0);
}

// Lays canopy over `ground`, and gives its BACKLIGHT. Pass what ground_at() was given, and TO_EYE.
float add_canopy(inout Ground ground, vec3 world, vec3 normal, vec3 dx, vec3 dy, float eye_distance, vec3 to_eye) {
	if (_canopy_count == 0 || (eye_distance < _canopy_start && _orthographic_distance == 0.0)) {
		return 0.0;
	}
	_Cell cell = _cell_at(world, dx, dy);
	float from_above = max(to_eye.y, 0.0);
	vec2 views = vec2(1.0 - from_above * from_above, from_above * from_above);
	// Sums that are weighted by how many trees a line of sight passes.
	float depth = 0.0;
	float crown = 0.0;
	vec3 color = vec3(0.0);
	vec3 light = vec3(0.0);
	for (int i = 0; i < _canopy_count; i++) {
		vec4 spread = _canopy_spreads[i];
		float off_center = length(world.xz - _anchor.xz - _viewer * _cell_size);
		float away = spread.x > 0.0 ? max(off_center - spread.x, 0.0) + spread.y : eye_distance;
		vec2 areas = vec2(_canopy_sides[i].a, _canopy_tops[i].a);
		float trees = _channel(cell, i) * (1.0 - _drawn_share(_canopy_fades[i], away)) * sqrt(dot(areas * areas, views));
		depth += trees;
		crown += trees * spread.z;
		color += trees * mix(_canopy_sides[i].rgb, _canopy_tops[i].rgb, from_above);
		light += trees * vec3(mix(_canopy_normals[i].xy, vec2(0.0, _canopy_normals[i].z), views.y), _canopy_normals[i].w);
	}
	if (depth < 1e-4) {
		return 0.0;
	}
	color /= depth;
	light /= depth;

	// Crowns, and from farther away groups of them, that stay a few pixels wide.
	float footprint = _footprint(dx, dy);
	float octave = log2(max(3.0 * footprint, 1.5 * crown / depth) * 16.0);
	_Spot spot = _Spot(world - _anchor, vec3(footprint, 0.0, 0.0), vec3(0.0), 0.0, vec4(0.0), vec4(0.0), vec4(0.0));
	float period = exp2(min(floor(octave), 11.0));
	vec2 shares = sqrt(vec2(1.0 - fract(octave), fract(octave)));
	vec4 noise = _noise_at(spot, period) * shares.x + _noise_at(spot, 2.0 * period) * shares.y;

	// Evenly spaced trees hide more than random ones would.
	depth *= normal.y / max(dot(normal, to_eye), 0.05);
	float cover = 1.0 - exp(-depth * (1.0 + 0.35 * depth));
	// A pixel is tree or ground. The noise is about normal, and this spreads it evenly.
	cover = clamp((cover * 1.25 - 1.0 / (1.0 + exp(11.0 * noise.r))) * 4.0, 0.0, 1.0);
	// At a slant the pattern would be streaks, where trees stand up.
	noise *= min(0.3 + 2.0 * max(dot(normal, to_eye), 0.0), 1.0);
	vec3 right = normalize(vec3(to_eye.z, 0.0, -to_eye.x) + vec3(1e-5, 0.0, 0.0));
	vec3 up = cross(to_eye, right);
	// As widely spread as those of the trees, which the length of their mean tells.
	float spread = sqrt(max(1.0 - dot(light.xy, light.xy), 0.0));
	vec3 leaves = up * light.x + to_eye * light.y + (right * noise.g + up * noise.b) * 3.5 * spread;
	// A slope shows more of its trees' sunny side when it faces the sun.
	leaves += 0.5 * (normal - vec3(0.0, 1.0, 0.0));
	color *= 1.0 + 0.7 * noise.r + vec3(0.5, 0.2, 0.0) * noise.a;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	ground.albedo = pow(mix(pow(ground.albedo, vec3(2.2)), max(color, 0.0), cover), vec3(1.0 / 2.2));
#else
	ground.albedo = mix(ground.albedo, color, cover);
#endif
	ground.normal = normalize(mix(ground.normal, normalize(leaves), cover));
	ground.roughness = mix(ground.roughness, 1.0, cover);
	ground.ao = mix(ground.ao, 1.0, cover);
	return light.z * cover;
}

#endif
