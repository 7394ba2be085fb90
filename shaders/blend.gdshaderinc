// Lets a shader of one's own melt into the ground below a TerrainBlend node. End fragment() with
//
//     BLEND_INTO_TERRAIN
//
// or, if it writes NORMAL_MAP, with BLEND_INTO_TERRAIN_WITH_NORMAL_MAP. Afterwards `object_share`
// is 1 on the bare object and 0 on the ground, for fading anything else.
// Three look-ups, and near the ground one more and those of ground.gdshaderinc.
// One sampler more than that file, unless WITHOUT_TRANSITION_MASK is defined.

#ifndef WANDERING_BLEND
#define WANDERING_BLEND

#include "ground.gdshaderinc"
#include "transition.gdshaderinc"

group_uniforms set_by_the_terrain;
// The fade's size and offset, the mask's size, and 1 if there is a mask.
uniform vec4 _blend_fade = vec4(0.5, 0.0, 4.0, 0.0);
#ifndef WITHOUT_TRANSITION_MASK
#ifndef _MASK_TEXEL
uniform sampler2D _blend_mask : filter_linear_mipmap, repeat_enable;
#define _MASK_TEXEL(at, along_x, along_y) textureGrad(_blend_mask, at, along_x, along_y)
#endif
#endif
group_uniforms;

// `surface` is roughness, metallic, specular and occlusion. Gives the object's share.
float _blend_into_terrain(vec3 vertex, mat4 to_world, float eye_distance, inout vec3 albedo, inout vec3 normal, inout vec4 surface) {
	vec3 world = (to_world * vec4(vertex, 1.0)).xyz;
	vec3 dx = dFdx(world);
	vec3 dy = dFdy(world);
	vec3 below = terrain_surface(world);
	// Measured square to the slope, so that the fade is as wide on a cliff as on a plain.
	float above = (world.y - below.x) * inversesqrt(1.0 + dot(below.yz, below.yz));
	float rise = (above - _blend_fade.y) / _blend_fade.x;
	if (rise >= 1.0 || !terrain_covers(world)) {
		return 1.0;
	}
	rise = max(rise, 0.0);
	vec3 face = normalize(vec3(-below.y, 1.0, -below.z));
	vec3 ground_normal = _flat_shading ? face : terrain_smooth_normal(world, dx, dy);
	// The ground's pattern is folded up the object like a cloth; projected, it would run in streaks.
	vec3 outward = normalize(cross(dx, dy));
	outward *= sign(dot(outward, mat3(to_world) * normal));
	vec3 place = world - (face + outward - face * dot(outward, face)) * max(above, 0.0);
	Ground ground = ground_at(place, ground_normal, dx, dy, eye_distance);

#ifdef WITHOUT_TRANSITION_MASK
#define _MASK_TEXEL(at, along_x, along_y) vec4(0.0)
	bool has_mask = false;
#else
	bool has_mask = _blend_fade.w > 0.0;
#endif
	float rate = _periodic(vec3(1.0), has_mask ? 1.0 / _blend_fade.z : 1.0 / (16.0 * _blend_fade.x)).x;
	vec2 uv = (place.xz - _anchor.xz) * rate + fract(_anchor_in_field.xy * rate);
	float mask = has_mask ? _MASK_TEXEL(uv, dx.xz * rate, dy.xz * rate).r
			: textureGrad(_ground_noise, uv, dx.xz * rate, dy.xz * rate).g * 1.6 - 0.3;
	float progress = transition_share(rise, clamp(mask, 0.0, 1.0));
	float share = smoothstep(0.3, 0.8, progress);

	albedo = mix(terrain_debug_albedo(place, ground.albedo), albedo, share);
	surface = mix(vec4(ground.roughness, 0.0, ground_specular(ground), ground.ao), surface, share);
	// The light turns more gently than the colour changes, as if the ground were heaped up.
	normal = normalize(mix(ground.normal * mat3(to_world), normal, smoothstep(0.15, 0.9, progress)));
	return share;
}

// Each macro is one line, as Godot cannot continue a line that ends in CRLF.
#define _BLEND_READ vec4 _surface = vec4(ROUGHNESS, METALLIC, SPECULAR, AO); vec3 _albedo = ALBEDO; vec3 _normal = NORMAL;
#define _BLEND_MIX float object_share = _blend_into_terrain(VERTEX, INV_VIEW_MATRIX, EYE_DISTANCE, _albedo, _normal, _surface);
#define _BLEND_WRITE ALBEDO = _albedo; NORMAL = _normal; ROUGHNESS = _surface.x; METALLIC = _surface.y; SPECULAR = _surface.z; AO = _surface.w;
#define BLEND_INTO_TERRAIN _BLEND_READ _BLEND_MIX _BLEND_WRITE EMISSION *= object_share;

#define _APPLY_NORMAL_MAP NORMAL = mapped_normal(NORMAL, TANGENT, BINORMAL, NORMAL_MAP.xy, NORMAL_MAP_DEPTH); NORMAL_MAP_DEPTH = 0.0;
#define BLEND_INTO_TERRAIN_WITH_NORMAL_MAP _APPLY_NORMAL_MAP BLEND_INTO_TERRAIN

#endif
