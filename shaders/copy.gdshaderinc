// Fades and tints the copies of a TerrainScatter. A scatter adds these two lines to a shader by itself,
// unless that sets POSITION or includes files of yours. Then end vertex() and fragment() with
//
//     SCATTER_VERTEX
//     SCATTER_FRAGMENT
//
// With world_vertex_coords use SCATTER_WORLD_VERTEX, and with skip_vertex_transform SCATTER_VIEW_VERTEX.
// Outside a scatter they do nothing. No look-up.
//
// INSTANCE_CUSTOM is the share of the radius at which a copy has vanished, its ground layer plus a
// random fraction, and the ground's normal in x and z.
//
// Local names begin with _c_, as Godot reads a uniform of the same name in their place.

#ifndef WANDERING_COPY
#define WANDERING_COPY

group_uniforms set_by_the_scatter;
uniform vec4 _copy_viewers[4];
uniform int _copy_viewer_count;
// For an orthographic viewer, the radius of ground that it shows and the distance of all copies there.
// Then how far shadows reach, and the radius, which is 0 outside a scatter.
uniform vec4 _scatter;
uniform vec4 _copy_tints[8] : source_color;
// Where a copy's origin lies in this mesh's space, and the distances between which the mesh shows.
uniform vec3 _copy_origin;
uniform vec2 _copy_range = vec2(0.0, 1e9);
group_uniforms;

// One form fades into the next within this share of their border's distance. The Rust side agrees.
const float _COPY_BAND = 0.06;

varying flat vec3 _copy_tint;
// A pixel shows if its dither lies between these.
varying flat vec2 _copy_band;

// False outside a scatter, and while the pictures of an impostor are taken.
bool is_copy(vec4 _c_custom) {
	return _scatter.w > 0.0 && _c_custom.x > 0.0;
}

// As terrain_core::orthographic::Eye measures it, from the nearest viewer.
float copy_distance(vec3 _c_root) {
	float _c_away = 1e9;
	for (int _c_i = 0; _c_i < _copy_viewer_count; _c_i++) {
		vec3 _c_offset = _c_root - _copy_viewers[_c_i].xyz;
		_c_away = min(_c_away, _scatter.x > 0.0 ? max(length(_c_offset.xz) - _scatter.x, 0.0) + _scatter.y : length(_c_offset));
	}
	return _c_away;
}

// From 1 to 0, as a copy nears the distance at which it vanishes.
float copy_growth(float _c_away, float _c_end) {
	return clamp(1.0 - smoothstep(0.75 * _c_end, _c_end, _c_away), 0.0, 1.0);
}

vec3 copy_tint(vec4 _c_custom) {
	float _c_place = min(fract(_c_custom.y) / 0.95, 0.999) * 7.0;
	vec3 _c_tint = mix(_copy_tints[int(_c_place) & 7].rgb, _copy_tints[(int(_c_place) + 1) & 7].rgb, fract(_c_place));
	return is_copy(_c_custom) ? _c_tint : vec3(1.0);
}

vec2 _copy_band_at(float _c_away, vec2 _c_range) {
	vec2 _c_passed = clamp((max(_c_away, 1e-3) / max(_c_range, 1e-6) - 1.0) / (2.0 * _COPY_BAND) + 0.5, 0.0, 1.0);
	return _c_passed.yx;
}

// The band, and the size, of a copy whose origin is at `_c_root` in the world.
vec3 _copy_fade(vec3 _c_root, vec4 _c_custom, bool _c_is_shadow) {
	if (!is_copy(_c_custom)) {
		return vec3(0.0, 1.0, 1.0);
	}
	float _c_away = copy_distance(_c_root);
	vec2 _c_band = _copy_band_at(_c_away, _copy_range);
	float _c_scale = _c_band.x < _c_band.y ? copy_growth(_c_away, _c_custom.x * _scatter.w) : 0.0;
	// A mesh whose range ends sooner hands its shadow to the next form.
	if (_c_is_shadow && _copy_range.y > _scatter.z) {
		_c_scale *= copy_growth(_c_away, _scatter.z);
	}
	return vec3(_c_band, _c_scale);
}

// From 0 to 1, and even in any small patch of pixels.
float _copy_dither(vec2 _c_pixel) {
	return fract(dot(floor(_c_pixel), vec2(0.7548777, 0.5698403)));
}

#define _COPY_ROOT (MODEL_MATRIX * vec4(_copy_origin, 1.0))
#define _COPY_SHRINK(center) { vec3 _c_fade = _copy_fade(_COPY_ROOT.xyz, INSTANCE_CUSTOM, IN_SHADOW_PASS); _copy_band = _c_fade.xy; _copy_tint = copy_tint(INSTANCE_CUSTOM); VERTEX = center + (VERTEX - center) * _c_fade.z; }
#define SCATTER_VERTEX _COPY_SHRINK(_copy_origin)
#define SCATTER_WORLD_VERTEX _COPY_SHRINK(_COPY_ROOT.xyz)
#define SCATTER_VIEW_VERTEX _COPY_SHRINK((VIEW_MATRIX * _COPY_ROOT).xyz)
#define _COPY_TINT ALBEDO *= _copy_tint;
// Derivatives are undefined after it, so it comes last.
#ifdef _WITHOUT_DITHER
#define _COPY_DITHER {}
#else
#define _COPY_DITHER { float _c_dither = _copy_dither(FRAGCOORD.xy); if (_c_dither < _copy_band.x || _c_dither >= _copy_band.y) { discard; } }
#endif
#define SCATTER_FRAGMENT _COPY_TINT _COPY_DITHER

#endif
