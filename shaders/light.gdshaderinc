// The shadows of mountains, and the sky light of valleys. End fragment() with
//
//     APPLY_FAR_LIGHT(far_light(world, false))
//
// for an object's world position, or with true for the terrain itself. One look-up, and two where one
// cascade fades into the next. One sampler. terrain_core::light makes the cascades.
//
// Only light() can dim the sun and leave lamps as they are, so this file has one. It shades as the
// engine does by default.
//
// Local names begin with _l_, as Godot reads a uniform of the same name in their place.

#ifndef WANDERING_LIGHT
#define WANDERING_LIGHT

group_uniforms set_by_the_terrain;
uniform sampler2DArray _light_map : filter_linear, repeat_disable;
uniform int _light_cascades;
// The world position of each one's middle, and the metres between its texels.
uniform vec4 _light_places[8];
// Near the viewer.
uniform vec3 _light_center;
// The way to the sun.
uniform vec3 _light_sun;
// Of shadows, and of the sky's occlusion.
uniform vec2 _light_strengths;
group_uniforms;

// The Rust side agrees on these.
const float _LIGHT_SIDE = 256.0;
const float _LIGHT_USED = 112.0;
const float _PENUMBRA = 0.015;

// The share of the sun that arrives, and SPECULAR, which light() is not given.
varying vec2 _light_input;

vec2 _light_in(int _l_cascade, vec3 _l_world, bool _l_is_ground) {
	vec4 _l_place = _light_places[_l_cascade & 7];
	vec2 _l_uv = ((_l_world.xz - _l_place.xz) / _l_place.w + 0.5) / _LIGHT_SIDE + 0.5;
	vec4 _l_texel = textureLod(_light_map, vec3(_l_uv, float(_l_cascade)), 0.0);
	float _l_shade = smoothstep(-_PENUMBRA, _PENUMBRA, _l_texel.x);
	if (!_l_is_ground) {
		_l_shade = min(_l_shade, smoothstep(-_l_texel.z, _l_texel.z, _l_texel.y + _l_place.y - _l_world.y));
	}
	return vec2(_l_shade, _l_texel.w);
}

// The shares of the sun and of the sky that the land leaves a world position. Any stage may call it.
vec2 far_light(vec3 _l_world, bool _l_is_ground) {
	if (_light_cascades == 0) {
		return vec2(1.0);
	}
	vec2 _l_away = abs(_l_world.xz - _light_center.xz);
	float _l_level = log2(max(max(_l_away.x, _l_away.y) / (_LIGHT_USED * _light_places[0].w), 0.5)) + 1.0;
	int _l_cascade = min(int(_l_level), _light_cascades - 1);
	vec2 _l_hidden = _light_in(_l_cascade, _l_world, _l_is_ground);
	float _l_next = (_l_level - float(_l_cascade) - 0.7) / 0.3;
	if (_l_next > 0.0 && _l_cascade + 1 < _light_cascades) {
		_l_hidden = mix(_l_hidden, _light_in(_l_cascade + 1, _l_world, _l_is_ground), _l_next);
	}
	return 1.0 - _l_hidden * _light_strengths * step(_l_next, 1.6);
}

// The cameras that take an impostor's pictures have the highest layer, and no other beyond the usual.
#define APPLY_FAR_LIGHT(shares) { vec2 _l_shares = CAMERA_VISIBLE_LAYERS >> 20u == 2048u ? vec2(1.0) : shares; AO *= _l_shares.y; _light_input = vec2(_l_shares.x, SPECULAR); }

float _schlick(float _l_cosine) {
	float _l_rest = 1.0 - _l_cosine;
	return _l_rest * _l_rest * _l_rest * _l_rest * _l_rest;
}

// The GGX distribution. The sine is given apart, as the cosine of a narrow highlight rounds to 1.
float _ggx(vec3 _l_facing, vec3 _l_halfway, float _l_width) {
	vec3 _l_sine = cross(_l_facing, _l_halfway);
	float _l_cosine = dot(_l_facing, _l_halfway) * _l_width;
	float _l_ratio = _l_width / max(_l_cosine > 0.0 ? dot(_l_sine, _l_sine) + _l_cosine * _l_cosine : 1.0, 1e-8);
	return _l_ratio * _l_ratio / PI;
}

// The _USE_ macros are those of standard_blend.gdshaderinc.
#ifdef _USE_RIM
varying vec2 _light_rim;
#endif
#ifdef _USE_CLEARCOAT
varying vec2 _light_coat;
varying vec3 _light_coat_normal;
#endif

void light() {
	bool _l_is_sun = LIGHT_IS_DIRECTIONAL && dot(LIGHT, mat3(VIEW_MATRIX) * _light_sun) > 0.998;
	vec3 _l_arriving = LIGHT_COLOR * (_l_is_sun ? min(ATTENUATION, _light_input.x) : ATTENUATION);
	vec3 _l_halfway = normalize(VIEW + LIGHT);
	float _l_lit = max(dot(NORMAL, LIGHT), 0.0);
	float _l_seen = max(dot(NORMAL, VIEW), 1e-4);
	float _l_turn = clamp(dot(LIGHT, _l_halfway), 0.0, 1.0);

#if defined(_USE_DIFFUSE_BURLEY)
	float _l_grazing = 2.0 * _l_turn * _l_turn * ROUGHNESS - 0.5;
	float _l_diffuse = _l_lit * (1.0 + _l_grazing * _schlick(_l_seen)) * (1.0 + _l_grazing * _schlick(_l_lit));
#elif defined(_USE_DIFFUSE_WRAP)
	float _l_diffuse = max(dot(NORMAL, LIGHT) + ROUGHNESS, 0.0) / ((1.0 + ROUGHNESS) * (1.0 + ROUGHNESS));
#elif defined(_USE_DIFFUSE_TOON)
	float _l_diffuse = smoothstep(-ROUGHNESS, max(ROUGHNESS, 0.01), dot(NORMAL, LIGHT));
#else
	float _l_diffuse = _l_lit;
#endif
	DIFFUSE_LIGHT += _l_arriving * mix(vec3(_l_diffuse), vec3(1.0), BACKLIGHT) / PI;
#ifdef _USE_RIM
	float _l_edge = pow(max(1.0 - _l_seen, 1e-4), 16.0 * max(1.0 - ROUGHNESS, 0.0));
	DIFFUSE_LIGHT += LIGHT_COLOR * _l_edge * _light_rim.x * mix(vec3(1.0), ALBEDO, _light_rim.y);
#endif

	_l_arriving *= SPECULAR_AMOUNT;
#ifdef _USE_CLEARCOAT
	float _l_coat = _ggx(_light_coat_normal, _l_halfway, mix(0.001, 0.1, _light_coat.y)) * mix(0.04, 1.0, _schlick(_l_turn));
	SPECULAR_LIGHT += _l_arriving * _l_lit * _light_coat.x * _l_coat / (4.0 * _l_turn * _l_turn + 4e-4);
#endif
	if (ROUGHNESS > 0.0) {
#if defined(_USE_SPECULAR_TOON)
		float _l_size = (1.0 - ROUGHNESS) * (1.0 - ROUGHNESS);
		DIFFUSE_LIGHT += _l_arriving * _l_size * smoothstep(-0.5, 0.5, (dot(reflect(-LIGHT, NORMAL), VIEW) - _l_size) / ROUGHNESS);
#elif !defined(_USE_NO_SPECULAR)
		float _l_width = ROUGHNESS * ROUGHNESS;
		vec3 _l_mirrored = mix(vec3(0.16 * _light_input.y * _light_input.y), ALBEDO, METALLIC);
		vec3 _l_fresnel = mix(_l_mirrored, vec3(min(dot(_l_mirrored, vec3(16.5)), 1.0)), _schlick(_l_turn));
#if CURRENT_RENDERER == RENDERER_FORWARD_PLUS
		// It gives back the light that a rough surface reflects more than once.
		_l_fresnel *= 1.0 + _l_mirrored * _l_width * ROUGHNESS * (0.5 + 1.6 * _l_seen * ROUGHNESS);
#endif
		float _l_hiding = 0.5 / mix(2.0 * _l_lit * _l_seen, _l_lit + _l_seen, max(_l_width, 1e-6));
		SPECULAR_LIGHT += _l_arriving * _l_fresnel * min(_ggx(NORMAL, _l_halfway, _l_width) * _l_hiding * _l_lit, 6e4);
#endif
	}
}

#endif
