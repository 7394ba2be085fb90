// The shadows of mountains, and the sky light of valleys. End fragment() with
//
//     APPLY_FAR_LIGHT(far_light(world, false))
//
// for an object's world position, or with true for the terrain itself. One look-up, and two where one
// cascade fades into the next. One sampler. terrain_core::light makes the cascades.
//
// Only light() can dim the sun and leave lamps as they are, so this file has one. It shades as the
// engine does by default.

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

vec2 _light_in(int cascade, vec3 world, bool is_ground) {
	vec4 place = _light_places[cascade & 7];
	vec2 uv = ((world.xz - place.xz) / place.w + 0.5) / _LIGHT_SIDE + 0.5;
	vec4 texel = textureLod(_light_map, vec3(uv, float(cascade)), 0.0);
	float shade = smoothstep(-_PENUMBRA, _PENUMBRA, texel.x);
	if (!is_ground) {
		shade = min(shade, smoothstep(-texel.z, texel.z, texel.y + place.y - world.y));
	}
	return vec2(shade, texel.w);
}

// The shares of the sun and of the sky that the land leaves a world position. Any stage may call it.
vec2 far_light(vec3 world, bool is_ground) {
	if (_light_cascades == 0) {
		return vec2(1.0);
	}
	vec2 away = abs(world.xz - _light_center.xz);
	float level = log2(max(max(away.x, away.y) / (_LIGHT_USED * _light_places[0].w), 0.5)) + 1.0;
	int cascade = min(int(level), _light_cascades - 1);
	vec2 hidden = _light_in(cascade, world, is_ground);
	float next = (level - float(cascade) - 0.7) / 0.3;
	if (next > 0.0 && cascade + 1 < _light_cascades) {
		hidden = mix(hidden, _light_in(cascade + 1, world, is_ground), next);
	}
	return 1.0 - hidden * _light_strengths * step(next, 1.6);
}

// The cameras that take an impostor's pictures have the highest layer, and no other beyond the usual.
#define APPLY_FAR_LIGHT(shares) { vec2 _light_shares = shares; AO *= _light_shares.y; _light_input = vec2(CAMERA_VISIBLE_LAYERS >> 20u == 2048u ? 1.0 : _light_shares.x, SPECULAR); }

float _schlick(float cosine) {
	float rest = 1.0 - cosine;
	return rest * rest * rest * rest * rest;
}

// The GGX distribution. The sine is given apart, as the cosine of a narrow highlight rounds to 1.
float _ggx(vec3 facing, vec3 halfway, float width) {
	vec3 sine = cross(facing, halfway);
	float cosine = max(dot(facing, halfway), 0.0) * width;
	float ratio = width / max(dot(sine, sine) + cosine * cosine, 1e-8);
	return ratio * ratio / PI;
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
	bool is_sun = LIGHT_IS_DIRECTIONAL && dot(LIGHT, mat3(VIEW_MATRIX) * _light_sun) > 0.998;
	vec3 arriving = LIGHT_COLOR * (is_sun ? min(ATTENUATION, _light_input.x) : ATTENUATION);
	vec3 halfway = normalize(VIEW + LIGHT);
	float lit = max(dot(NORMAL, LIGHT), 0.0);
	float seen = max(dot(NORMAL, VIEW), 1e-4);
	float turn = clamp(dot(LIGHT, halfway), 0.0, 1.0);

#if defined(_USE_DIFFUSE_BURLEY)
	float grazing = 2.0 * turn * turn * ROUGHNESS - 0.5;
	float diffuse = lit * (1.0 + grazing * _schlick(seen)) * (1.0 + grazing * _schlick(lit));
#elif defined(_USE_DIFFUSE_WRAP)
	float diffuse = max(dot(NORMAL, LIGHT) + ROUGHNESS, 0.0) / ((1.0 + ROUGHNESS) * (1.0 + ROUGHNESS));
#elif defined(_USE_DIFFUSE_TOON)
	float diffuse = smoothstep(-ROUGHNESS, max(ROUGHNESS, 0.01), dot(NORMAL, LIGHT));
#else
	float diffuse = lit;
#endif
	DIFFUSE_LIGHT += arriving * mix(vec3(diffuse), vec3(1.0), BACKLIGHT) / PI;
#ifdef _USE_RIM
	float edge = pow(max(1.0 - seen, 1e-4), 16.0 * max(1.0 - ROUGHNESS, 0.0));
	DIFFUSE_LIGHT += LIGHT_COLOR * edge * _light_rim.x * mix(vec3(1.0), ALBEDO, _light_rim.y);
#endif

	arriving *= SPECULAR_AMOUNT;
#ifdef _USE_CLEARCOAT
	float coat = _ggx(_light_coat_normal, halfway, mix(0.001, 0.1, _light_coat.y)) * mix(0.04, 1.0, _schlick(turn));
	SPECULAR_LIGHT += arriving * lit * _light_coat.x * coat / (4.0 * turn * turn + 4e-4);
#endif
	if (ROUGHNESS > 0.0) {
#if defined(_USE_SPECULAR_TOON)
		float size = (1.0 - ROUGHNESS) * (1.0 - ROUGHNESS);
		DIFFUSE_LIGHT += arriving * size * smoothstep(-0.5, 0.5, (dot(reflect(-LIGHT, NORMAL), VIEW) - size) / ROUGHNESS);
#elif !defined(_USE_NO_SPECULAR)
		float width = ROUGHNESS * ROUGHNESS;
		vec3 mirrored = mix(vec3(0.16 * _light_input.y * _light_input.y), ALBEDO, METALLIC);
		vec3 fresnel = mix(mirrored, vec3(min(dot(mirrored, vec3(16.5)), 1.0)), _schlick(turn));
#if CURRENT_RENDERER == RENDERER_FORWARD_PLUS
		// It gives back the light that a rough surface reflects more than once.
		fresnel *= 1.0 + mirrored * width * ROUGHNESS * (0.5 + 1.6 * seen * ROUGHNESS);
#endif
		float hiding = 0.5 / mix(2.0 * lit * seen, lit + seen, max(width, 1e-6));
		SPECULAR_LIGHT += arriving * fresnel * min(_ggx(NORMAL, halfway, width) * hiding * lit, 6e4);
#endif
	}
}

#endif
