// What TerrainBlend, TerrainScatter and TerrainPath draw in place of a StandardMaterial3D or ORMMaterial3D. It defines a _USE_
// macro for each feature that is on, and copies each property into the uniform of its name.
// It defines a map's _TEXEL macro when that map needs no sampler of its own: when it is absent, is
// the same texture as another, or is a layer of `_packed_maps`.

#ifdef _USE_PACKED_MAPS
uniform sampler2DArray _packed_maps : _SAMPLING;
uniform bool _is_packed;
#endif

#ifdef _BLENDS
#include "blend.gdshaderinc"
#else
#include "transition.gdshaderinc"
#define BLEND_INTO_TERRAIN float object_share = 1.0;
#endif
#ifdef _SCATTERED
#include "copy.gdshaderinc"
#else
#define SCATTER_VERTEX
#define _COPY_TINT
#define _COPY_DITHER
#endif
#ifdef _DRAPED
#include "road.gdshaderinc"
#define _IS_GROUND true
#else
#define _ROAD_VERTEX
#define _IS_GROUND false
#endif
#if !defined(_WITHOUT_FAR_LIGHT) && !defined(_USE_NO_PIXEL_LIGHT)
#include "light.gdshaderinc"
#endif

uniform vec4 albedo_color : source_color;
#ifndef _ALBEDO_TEXEL
uniform sampler2D albedo_texture : source_color, _SAMPLING;
#define _ALBEDO_TEXEL _READ(albedo_texture)
#endif
uniform float metallic;
uniform float metallic_specular;
uniform float roughness;
uniform vec3 uv1_scale;
uniform vec3 uv1_offset;
uniform float uv1_triplanar_sharpness;
uniform float grow_amount;
uniform float alpha_scissor_threshold;
uniform float alpha_hash_scale;
#ifdef _USE_ORM
#ifndef _ORM_TEXEL
uniform sampler2D orm_texture : hint_default_white, _SAMPLING;
#define _ORM_TEXEL _READ(orm_texture)
#endif
#else
#ifndef _METALLIC_TEXEL
uniform sampler2D metallic_texture : hint_default_white, _SAMPLING;
#define _METALLIC_TEXEL _READ(metallic_texture)
#endif
uniform int metallic_texture_channel;
#ifndef _ROUGHNESS_TEXEL
uniform sampler2D roughness_texture : hint_default_white, _SAMPLING;
#define _ROUGHNESS_TEXEL _READ(roughness_texture)
#endif
uniform int roughness_texture_channel;
#endif
#ifdef _USE_NORMAL
#ifndef _NORMAL_TEXEL
uniform sampler2D normal_texture : hint_normal, _SAMPLING;
#define _NORMAL_TEXEL _READ(normal_texture)
#endif
uniform float normal_scale;
#endif
#ifdef _USE_EMISSION
uniform vec3 emission : source_color;
uniform float emission_energy_multiplier;
#ifndef _EMISSION_TEXEL
uniform sampler2D emission_texture : source_color, hint_default_black, _SAMPLING;
#define _EMISSION_TEXEL _READ(emission_texture)
#endif
#endif
#ifdef _USE_AO
#ifndef _USE_ORM
#ifndef _AO_TEXEL
uniform sampler2D ao_texture : hint_default_white, _SAMPLING;
#define _AO_TEXEL _READ(ao_texture)
#endif
#endif
uniform int ao_texture_channel;
uniform float ao_light_affect;
#endif
#ifdef _USE_RIM
uniform float rim;
uniform float rim_tint;
#ifndef _RIM_TEXEL
uniform sampler2D rim_texture : hint_default_white, _SAMPLING;
#define _RIM_TEXEL _READ(rim_texture)
#endif
#endif
#ifdef _USE_CLEARCOAT
uniform float clearcoat;
uniform float clearcoat_roughness;
#ifndef _CLEARCOAT_TEXEL
uniform sampler2D clearcoat_texture : hint_default_white, _SAMPLING;
#define _CLEARCOAT_TEXEL _READ(clearcoat_texture)
#endif
#endif
#ifdef _USE_BACKLIGHT
uniform vec3 backlight : source_color;
#ifndef _BACKLIGHT_TEXEL
uniform sampler2D backlight_texture : hint_default_black, _SAMPLING;
#define _BACKLIGHT_TEXEL _READ(backlight_texture)
#endif
#endif

#ifdef _USE_TRIPLANAR
varying vec3 place;
varying vec3 sides;
#define _READ(map) (texture(map, place.xy) * sides.z + texture(map, place.xz) * sides.y + texture(map, place.zy * vec2(-1.0, 1.0)) * sides.x)
#define _LAYER(layer) (texture(_packed_maps, vec3(place.xy, layer)) * sides.z + texture(_packed_maps, vec3(place.xz, layer)) * sides.y + texture(_packed_maps, vec3(place.zy * vec2(-1.0, 1.0), layer)) * sides.x)
#else
#define _READ(map) texture(map, UV)
#define _LAYER(layer) texture(_packed_maps, vec3(UV, layer))
#endif

// Red, green, blue, alpha or grey, in the order of BaseMaterial3D.TextureChannel.
float _channel(vec4 texel, int channel) {
	return channel < 4 ? texel[channel & 3] : (texel.r + texel.g + texel.b) / 3.0;
}

void vertex() {
	_ROAD_VERTEX
#if defined(_USE_VERTEX_SRGB) && CURRENT_RENDERER != RENDERER_COMPATIBILITY
	COLOR.rgb = mix(COLOR.rgb / 12.92, pow((COLOR.rgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, COLOR.rgb));
#endif
#ifdef _USE_TRIPLANAR
#ifdef _USE_WORLD_TRIPLANAR
	mat3 to_model = inverse(MODEL_NORMAL_MATRIX);
	vec3 facing = abs(normalize(MODEL_NORMAL_MATRIX * NORMAL));
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
#else
	mat3 to_model = mat3(1.0);
	vec3 facing = abs(NORMAL);
	place = VERTEX;
#endif
	place = (place * uv1_scale + uv1_offset) * vec3(1.0, -1.0, 1.0);
	sides = pow(facing, vec3(uv1_triplanar_sharpness));
	sides /= sides.x + sides.y + sides.z;
	TANGENT = to_model * normalize(vec3(facing.y + facing.z, 0.0, -facing.x));
	BINORMAL = to_model * normalize(vec3(0.0, facing.x + facing.z, -facing.y));
#else
	UV = UV * uv1_scale.xy + uv1_offset.xy;
#endif
#ifdef _USE_GROW
	VERTEX += NORMAL * grow_amount;
#endif
	SCATTER_VERTEX
}

void fragment() {
#if defined(WANDERING_LIGHT) && defined(_USE_CLEARCOAT)
	_light_coat_normal = NORMAL;
#endif
	vec4 color = albedo_color * _ALBEDO_TEXEL;
#ifdef _USE_VERTEX_COLOR
	color *= COLOR;
#endif
	ALBEDO = color.rgb;
#ifdef _USE_ORM
	vec4 orm = _ORM_TEXEL;
	ROUGHNESS = orm.g;
	METALLIC = orm.b;
#else
	SPECULAR = metallic_specular;
	METALLIC = metallic * _channel(_METALLIC_TEXEL, metallic_texture_channel);
	ROUGHNESS = roughness * _channel(_ROUGHNESS_TEXEL, roughness_texture_channel);
#endif
#ifdef _USE_NORMAL
	NORMAL = mapped_normal(NORMAL, TANGENT, BINORMAL, _NORMAL_TEXEL.xy, normal_scale);
#endif
#if defined(_USE_EMISSION) && defined(_USE_EMISSION_MULTIPLY)
	EMISSION = emission * _EMISSION_TEXEL.rgb * emission_energy_multiplier;
#elif defined(_USE_EMISSION)
	EMISSION = (emission + _EMISSION_TEXEL.rgb) * emission_energy_multiplier;
#endif
#if defined(_USE_AO) && defined(_USE_ORM)
	AO = orm.r;
#elif defined(_USE_AO)
	AO = _channel(_AO_TEXEL, ao_texture_channel);
#endif
#ifdef _USE_ALPHA
	ALPHA = color.a;
#endif
#ifdef _USE_ALPHA_SCISSOR
	ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
#ifdef _USE_ALPHA_HASH
	ALPHA_HASH_SCALE = alpha_hash_scale;
#endif

	_COPY_TINT
	BLEND_INTO_TERRAIN

#ifdef _USE_AO
	AO_LIGHT_AFFECT = ao_light_affect * object_share;
#endif
#ifdef _USE_RIM
	vec2 rim_texel = _RIM_TEXEL.xy;
	RIM = rim * rim_texel.x * object_share;
	RIM_TINT = rim_tint * rim_texel.y;
#endif
#ifdef _USE_CLEARCOAT
	vec2 coat_texel = _CLEARCOAT_TEXEL.xy;
	CLEARCOAT = clearcoat * coat_texel.x * object_share;
	CLEARCOAT_ROUGHNESS = clearcoat_roughness * coat_texel.y;
#endif
#ifdef _USE_BACKLIGHT
	BACKLIGHT = (backlight + _BACKLIGHT_TEXEL.rgb) * object_share;
#endif
#ifdef WANDERING_LIGHT
	APPLY_FAR_LIGHT(far_light((INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz, _IS_GROUND))
#ifdef _USE_RIM
	_light_rim = vec2(RIM, RIM_TINT);
#endif
#ifdef _USE_CLEARCOAT
	_light_coat = vec2(CLEARCOAT, CLEARCOAT_ROUGHNESS);
#endif
#endif
	_COPY_DITHER
}
