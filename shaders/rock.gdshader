// A ProceduralRock, in one of its terrain's ground layers. Without a terrain it is plain stone.
shader_type spatial;

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
// Far light takes its sampler.
#define WITHOUT_TRANSITION_MASK
#endif
#include "res://addons/wandering_terrain/shaders/blend.gdshaderinc"
#include "res://addons/wandering_terrain/shaders/copy.gdshaderinc"
#include "res://addons/wandering_terrain/shaders/light.gdshaderinc"

uniform vec3 rock_color : source_color = vec3(1.0);
// -1 without a terrain.
uniform int rock_layer = -1;
// How many times smaller the layer's pattern is than on a cliff.
const float _DETAIL = 2.0;
// Impostors read these two.
uniform float roughness = 0.9;
uniform float metallic_specular = 0.18;

// In the rock's own space, so that the pattern stays on one that is moved. The axes are in view space.
varying vec3 place;
varying vec3 facing;
varying flat vec3 axis_x;
varying flat vec3 axis_y;

void vertex() {
	place = VERTEX * _DETAIL;
	facing = NORMAL;
	axis_x = normalize(MODELVIEW_MATRIX[0].xyz);
	axis_y = normalize(MODELVIEW_MATRIX[1].xyz);
	SCATTER_VERTEX
}

void fragment() {
	_Spot spot = _Spot(place, dFdx(place), dFdy(place), 1.0, _projection_weights(normalize(facing), 0.0, 1.0), vec4(0.0), vec4(0.0));
	// The layer's pattern counts from the terrain's anchor, which moves with the viewer.
	spot.at.xz -= _anchor_in_field.xy;
	vec3 grain = sin(place * 5.0 + 2.0 * sin(place.yzx * 7.0 + sin(place.zxy * 17.0)));
	_Texel texel = _Texel(vec4(_brightness(vec3(0.21, 0.2, 0.18) * (1.0 + 0.1 * dot(grain, vec3(1.0)))), 0.5), 0.12 * grain, vec2(1.0));
	if (rock_layer >= 0 && _listed_layers != 0u) {
		texel = _layer_texel(rock_layer, spot);
	}
	vec3 bump = mat3(axis_x, axis_y, cross(axis_x, axis_y)) * texel.bump;
	ALBEDO = texel.albedo.rgb * rock_color * _brightness(COLOR.rgb);
	NORMAL = normalize(NORMAL + bump - NORMAL * dot(NORMAL, bump));
	ROUGHNESS = roughness;
	SPECULAR = metallic_specular;
	AO = texel.roughness_ao.y;
	_COPY_TINT
	BLEND_INTO_TERRAIN
	APPLY_FAR_LIGHT(far_light((INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz, false))
	_COPY_DITHER
}
