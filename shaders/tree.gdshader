// The wood and leaves of a ProceduralTree. One look-up a vertex, and one a pixel.
//
// COLOR is how much sky a vertex sees, how far its branch sways, that branch's phase, and 0 for wood
// or a random number over 0.5 for leaves.
shader_type spatial;
render_mode cull_disabled;

#include "res://addons/wandering_terrain/shaders/copy.gdshaderinc"
#include "res://addons/wandering_terrain/shaders/light.gdshaderinc"
#include "res://addons/wandering_terrain/shaders/wind.gdshaderinc"

uniform sampler2D _leaf_texture : source_color, hint_default_transparent, filter_linear_mipmap, repeat_disable;
// Alpha is the slope around the limb.
uniform sampler2D _bark_texture : source_color, filter_linear_mipmap, repeat_enable;
uniform vec3 _leaf_color : source_color;
uniform vec3 _bark_color : source_color;
// Plain mipmaps average leaves with the gaps between them. A lower cut keeps their area.
uniform float _far_cut = 0.5;
uniform float _bark_relief;
uniform float _height = 1.0;
uniform float _translucency;
// Impostors read these two.
uniform float roughness = 0.9;
uniform float metallic_specular = 0.15;

varying vec3 tint;
varying flat float is_leaf;
varying vec2 light_shares;

// How far a wind moves a vertex, in heights of the tree. `flutter` is the way in which a leaf moves.
vec3 tree_wind(vec4 wind, vec2 origin, mat4 model, float time, float up, vec4 color, vec3 flutter) {
	vec2 place = wind_place(wind.xy, origin, model[3].xyz);
	float gust = wind_gust(wind, place, time);
	// Trunk, branch and leaf, each quicker than the one that carries it.
	vec3 phases = dot(place, vec2(379.0, 283.0)) + vec3(0.0, color.b, color.b + 9.0 * color.a);
	vec3 sways = sin(TAU * (wind_turns(wind, time, vec3(0.23, 0.61, 2.3)) + phases));
	vec3 downwind = normalize(vec3(wind.x, 0.0, wind.y) * mat3(model));
	vec3 moved = downwind * up * up * (0.07 * gust * gust + 0.012 * sways.x * gust);
	moved += (downwind * (0.5 + 0.5 * sways.y) + vec3(0.0, 0.8 * sways.y, 0.0)) * color.g * gust * 0.03;
	return (moved + flutter * sways.z * gust * 0.008) * wind.z;
}

void vertex() {
	is_leaf = step(0.25, COLOR.a);
	float up = max(VERTEX.y / _height, 0.0);
	vec3 flutter = NORMAL * is_leaf * (1.0 - UV.y);
	if (_wind.z > 0.0) {
		VERTEX += _height * tree_wind(_wind, _wind_origins.xy, MODEL_MATRIX, TIME, up, COLOR, flutter);
	}
	if (_wind_before.z > 0.0) {
		VERTEX += _height * tree_wind(_wind_before, _wind_origins.zw, MODEL_MATRIX, TIME, up, COLOR, flutter);
	}
	// Branches differ from bluish to yellowish. Compatibility shades in sRGB, where a factor must be gentler.
	vec3 shade = COLOR.r * (1.0 + is_leaf * (COLOR.a - 0.78) * vec3(2.0, 1.2, 0.2));
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	shade = sqrt(max(shade, 0.0));
#endif
	tint = mix(_bark_color, _leaf_color, is_leaf) * shade;
	SCATTER_VERTEX
	light_shares = IN_SHADOW_PASS ? vec2(1.0) : far_light((MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz, false);
}

void fragment() {
	vec2 dx = dFdx(UV);
	vec2 dy = dFdy(UV);
	float blur = 0.25 * log2(max(dot(dx, dx) * dot(dy, dy), 1e-20));
	// The engine has turned the normal of a back face over, but a card is lit as a part of its crown.
	NORMAL = FRONT_FACING ? NORMAL : -NORMAL;
	vec4 texel;
	if (is_leaf > 0.5) {
		float mipmap = blur + log2(float(textureSize(_leaf_texture, 0).x));
		// In fewer than 8 by 8 texels a twig has no shape left.
		texel = textureLod(_leaf_texture, UV, mipmap + min(-3.0 - blur, 0.0));
		if (texel.a < mix(0.5, _far_cut, smoothstep(-9.0, -5.0, blur))) {
			discard;
		}
	} else {
		texel = textureLod(_bark_texture, UV, blur + log2(float(textureSize(_bark_texture, 0).x)));
		NORMAL = normalize(NORMAL + TANGENT * (texel.a - 0.5) * _bark_relief);
	}
	ALBEDO = tint * texel.rgb;
	ROUGHNESS = roughness;
	SPECULAR = metallic_specular;
	BACKLIGHT = vec3(0.5 * _translucency * is_leaf);
	APPLY_FAR_LIGHT(light_shares)
	SCATTER_FRAGMENT
}
