// A far copy of a TerrainScatter: a card that shows the nearest of its pictures from many sides.
// terrain_core::scatter::impostor lays them out. One look-up a vertex, and two a pixel.
shader_type spatial;
render_mode cull_disabled;

#include "res://addons/wandering_terrain/shaders/copy.gdshaderinc"
#include "res://addons/wandering_terrain/shaders/light.gdshaderinc"

// Colour and coverage; then at half the size the normal in the copy's space, and the light that passes through.
uniform sampler2DArray _colors : source_color, filter_linear_mipmap, repeat_disable;
uniform sampler2DArray _surface_normals : filter_linear_mipmap, repeat_disable;
// For each layer: the middle of its pictures and half their width, in metres.
uniform vec4 _centers[32];
// How far it reaches sideways and up, in metres, then the distances between which it shows.
uniform vec4 _extents[32];
// Roughness, specular, metallic, and 1 if it glows rather than lets light through.
uniform vec4 _surfaces[32];
// The distances from which it casts a shadow, and at which that has gone.
uniform vec4 _shadows[32];

const float _COLUMNS = 6.0;
const float _FRAME = 128.0;

// The place in the nearest frame, and in the next nearest, from -1 to 1.
varying vec4 places;
// The numbers of those frames, the share of the second, and the layer.
varying flat vec4 frames;
varying flat vec4 surface;
varying vec2 light_shares;
// The copy's axes in view space.
varying flat vec3 axis_x;
varying flat vec3 axis_y;
varying flat vec3 axis_z;

// The frames of a ring: 12, 10, 8, 5 and 1, from the horizon up.
float ring_count(float ring) {
	return 12.0 - 2.0 * ring - max(2.0 * ring - 5.0, 0.0);
}

// Where a place on the card lies in the picture of a frame, and that frame's number. The copy is
// squeezed into a ball and turned from the one view to the other, so that a tall one stays upright.
vec3 in_frame(vec3 at, vec3 to_eye, vec3 radii, float ring, float index) {
	float count = ring_count(ring);
	float azimuth = TAU * index / count;
	float elevation = ring * (PI / 8.0);
	vec3 right = vec3(cos(azimuth), 0.0, -sin(azimuth));
	vec3 facing = vec3(-right.z * cos(elevation), sin(elevation), right.x * cos(elevation));
	vec3 from = normalize(to_eye / radii);
	vec3 to = normalize(facing / radii);
	at /= radii;
	at -= from * dot(at, from);
	at = (at - (from + to) * dot(at, to) / max(1.0 + dot(from, to), 0.1)) * radii;
	float first = ring * (13.0 - ring) - step(3.5, ring);
	return vec3(dot(at, right), dot(at, cross(facing, right)), first + mod(index + 0.5, count) - 0.5);
}

void vertex() {
	int layer = int(INSTANCE_CUSTOM.y);
	vec4 center = _centers[layer & 31];
	vec4 extent = _extents[layer & 31];
	vec2 shadow = _shadows[layer & 31].xy;
	float away = copy_distance(MODEL_MATRIX[3].xyz);
	vec2 band = _copy_band_at(away, vec2(IN_SHADOW_PASS ? shadow.x : extent.z, extent.w));
	float size = band.x < band.y ? copy_growth(away, INSTANCE_CUSTOM.x * _scatter.w) : 0.0;
	if (IN_SHADOW_PASS) {
		size *= copy_growth(away, shadow.y);
	}
	// With no size it has no pixels, and most copies of a chunk at the edge of its range have none.
	vec2 corner = VERTEX.xy;
	VERTEX = vec3(0.0);
	if (size > 0.0) {
		// In a shadow pass the eye is the light.
		vec3 to_eye = INV_VIEW_MATRIX[3].xyz - (MODEL_MATRIX * vec4(center.xyz * size, 1.0)).xyz;
		to_eye = PROJECTION_MATRIX[3][3] > 0.5 ? INV_VIEW_MATRIX[2].xyz : to_eye;
		to_eye = normalize(inverse(mat3(MODEL_MATRIX)) * to_eye + vec3(0.0, 0.0, 1e-6));
		float level = max(length(to_eye.xz), 1e-6);
		vec3 right = vec3(to_eye.z, 0.0, -to_eye.x) / level;
		float tall = min(extent.y * level + extent.x * abs(to_eye.y), center.w);
		vec3 at = right * corner.x * extent.x + cross(to_eye, right) * corner.y * tall;

		float height = max(atan(to_eye.y, level), 0.0) * (8.0 / PI);
		float ring = round(height);
		float turn = atan(to_eye.x, to_eye.z) / TAU + 1.0;
		float index = round(turn * ring_count(ring));
		vec2 off = vec2(turn * ring_count(ring) - index, height - ring);
		bool is_beside = abs(off.x) > abs(off.y) && ring < 3.5;
		float other_ring = is_beside ? ring : ring + sign(off.y);
		vec3 nearest = in_frame(at, to_eye, extent.xyx, ring, index);
		vec3 next = in_frame(at, to_eye, extent.xyx, other_ring, is_beside ? index + sign(off.x) : round(turn * ring_count(other_ring)));
		places = vec4(nearest.xy, next.xy) / center.w;
		frames = vec4(nearest.z, next.z, 0.5 * smoothstep(0.38, 0.5, abs(is_beside ? off.x : off.y)), float(layer));

		at += center.xyz;
		if (IN_SHADOW_PASS) {
			// Behind the copy, which would else lie half in its own shadow, but not below its foot.
			at -= to_eye * min(1.6 * extent.x, (at.y - center.y + 0.9 * extent.y) / max(to_eye.y, 0.2));
		}
		VERTEX = at * size;
	}
	light_shares = IN_SHADOW_PASS || size == 0.0 ? vec2(1.0) : far_light((MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz, false);
	_copy_band = band;
	_copy_tint = copy_tint(INSTANCE_CUSTOM);
	surface = _surfaces[layer & 31];
	axis_x = MODELVIEW_MATRIX[0].xyz;
	axis_y = MODELVIEW_MATRIX[1].xyz;
	axis_z = MODELVIEW_MATRIX[2].xyz;
	NORMAL = vec3(0.0, 1.0, 0.0);
}

void fragment() {
	vec2 dx = dFdx(places.xy);
	vec2 dy = dFdy(places.xy);
	// Beyond this mipmap, frames would run into one another.
	float mipmap = min(0.5 * log2(max(max(dot(dx, dx), dot(dy, dy)) * (_FRAME * _FRAME / 4.0), 1.0)), 5.0);
	bool is_next = _copy_dither(FRAGCOORD.yx) < frames.z;
	vec2 place = is_next ? places.zw : places.xy;
	float frame = round(is_next ? frames.y : frames.x);
	float row = floor((frame + 0.5) / _COLUMNS);
	vec3 uv = vec3((vec2(frame - row * _COLUMNS, row) + 0.5 + place * vec2(0.5, -0.5)) / _COLUMNS, frames.w);
	vec4 color = textureLod(_colors, uv, mipmap);
	if (color.a < 0.5 || max(abs(place.x), abs(place.y)) > 1.0) {
		discard;
	}
	vec4 texel = textureLod(_surface_normals, uv, mipmap - 1.0);
	ALBEDO = color.rgb;
	SCATTER_FRAGMENT
	NORMAL = normalize(mat3(axis_x, axis_y, axis_z) * (texel.xyz - 0.499));
	ROUGHNESS = surface.x;
	SPECULAR = surface.y;
	METALLIC = surface.z;
	float glow = texel.a * surface.w;
	BACKLIGHT = vec3(texel.a - glow);
	EMISSION = ALBEDO * glow;
	ALBEDO *= 1.0 - glow;
	APPLY_FAR_LIGHT(light_shares)
}
