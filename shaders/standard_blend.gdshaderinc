// What TerrainBlend draws in place of a StandardMaterial3D or ORMMaterial3D. It defines a _USE_
// macro for each feature that is on, and copies each property into the uniform of its name.

#include "blend.gdshaderinc"

uniform vec4 albedo_color : source_color;
uniform sampler2D albedo_texture : source_color, _SAMPLING;
uniform float metallic;
uniform float metallic_specular;
uniform float roughness;
uniform vec3 uv1_scale;
uniform vec3 uv1_offset;
uniform float uv1_triplanar_sharpness;
uniform float grow_amount;
uniform float alpha_scissor_threshold;
uniform float alpha_hash_scale;
uniform sampler2D orm_texture : hint_default_white, _SAMPLING;
uniform sampler2D metallic_texture : hint_default_white, _SAMPLING;
uniform int metallic_texture_channel;
uniform sampler2D roughness_texture : hint_default_white, _SAMPLING;
uniform int roughness_texture_channel;
#ifdef _USE_NORMAL
uniform sampler2D normal_texture : hint_normal, _SAMPLING;
uniform float normal_scale;
#endif
#ifdef _USE_EMISSION
uniform vec3 emission : source_color;
uniform float emission_energy_multiplier;
uniform sampler2D emission_texture : source_color, hint_default_black, _SAMPLING;
#endif
#ifdef _USE_AO
uniform sampler2D ao_texture : hint_default_white, _SAMPLING;
uniform int ao_texture_channel;
uniform float ao_light_affect;
#endif
#ifdef _USE_RIM
uniform float rim;
uniform float rim_tint;
uniform sampler2D rim_texture : hint_default_white, _SAMPLING;
#endif
#ifdef _USE_CLEARCOAT
uniform float clearcoat;
uniform float clearcoat_roughness;
uniform sampler2D clearcoat_texture : hint_default_white, _SAMPLING;
#endif
#ifdef _USE_BACKLIGHT
uniform vec3 backlight : source_color;
uniform sampler2D backlight_texture : hint_default_black, _SAMPLING;
#endif

#ifdef _USE_TRIPLANAR
varying vec3 place;
varying vec3 sides;
#define _READ(map) (texture(map, place.xy) * sides.z + texture(map, place.xz) * sides.y + texture(map, place.zy * vec2(-1.0, 1.0)) * sides.x)
#else
#define _READ(map) texture(map, UV)
#endif

// Red, green, blue, alpha or grey, in the order of BaseMaterial3D.TextureChannel.
float _channel(vec4 texel, int channel) {
	return channel < 4 ? texel[channel] : (texel.r + texel.g + texel.b) / 3.0;
}

void vertex() {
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
}

void fragment() {
	vec4 color = albedo_color * _READ(albedo_texture);
#ifdef _USE_VERTEX_COLOR
	color *= COLOR;
#endif
	ALBEDO = color.rgb;
#ifdef _USE_ORM
	vec4 orm = _READ(orm_texture);
	ROUGHNESS = orm.g;
	METALLIC = orm.b;
#else
	SPECULAR = metallic_specular;
	METALLIC = metallic;
	ROUGHNESS = roughness;
#ifdef _USE_METALLIC_TEXTURE
	METALLIC *= _channel(_READ(metallic_texture), metallic_texture_channel);
#endif
#ifdef _USE_ROUGHNESS_TEXTURE
	ROUGHNESS *= _channel(_READ(roughness_texture), roughness_texture_channel);
#endif
#endif
#ifdef _USE_NORMAL
	NORMAL = mapped_normal(NORMAL, TANGENT, BINORMAL, _READ(normal_texture).xy, normal_scale);
#endif
#if defined(_USE_EMISSION) && defined(_USE_EMISSION_MULTIPLY)
	EMISSION = emission * _READ(emission_texture).rgb * emission_energy_multiplier;
#elif defined(_USE_EMISSION)
	EMISSION = (emission + _READ(emission_texture).rgb) * emission_energy_multiplier;
#endif
#if defined(_USE_AO) && defined(_USE_ORM)
	AO = orm.r;
#elif defined(_USE_AO)
	AO = _channel(_READ(ao_texture), ao_texture_channel);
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

	BLEND_INTO_TERRAIN

#ifdef _USE_AO
	AO_LIGHT_AFFECT = ao_light_affect * object_share;
#endif
#ifdef _USE_RIM
	vec2 rim_texel = _READ(rim_texture).xy;
	RIM = rim * rim_texel.x * object_share;
	RIM_TINT = rim_tint * rim_texel.y;
#endif
#ifdef _USE_CLEARCOAT
	vec2 coat_texel = _READ(clearcoat_texture).xy;
	CLEARCOAT = clearcoat * coat_texel.x * object_share;
	CLEARCOAT_ROUGHNESS = clearcoat_roughness * coat_texel.y;
#endif
#ifdef _USE_BACKLIGHT
	BACKLIGHT = (backlight + _READ(backlight_texture).rgb) * object_share;
#endif
}
