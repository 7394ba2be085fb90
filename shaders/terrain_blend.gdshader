// An object that fades into level ground, set up by hand with no terrain node. Give the ground
// triplanar.gdshader with the same textures and scale. On a ClipmapTerrain, use TerrainBlend instead.
// 15 look-ups.
shader_type spatial;

#include "res://addons/wandering_terrain/shaders/transition.gdshaderinc"
#include "res://addons/wandering_terrain/shaders/triplanar.gdshaderinc"

group_uniforms object;
uniform sampler2D main_albedo : source_color, filter_linear_mipmap_anisotropic;
uniform sampler2D main_normal : hint_normal, filter_linear_mipmap_anisotropic;
uniform sampler2D main_roughness : hint_default_white, filter_linear_mipmap;

group_uniforms ground;
uniform sampler2D blend_albedo : source_color, filter_linear_mipmap_anisotropic;
uniform sampler2D blend_normal : hint_normal, filter_linear_mipmap_anisotropic;
uniform sampler2D blend_roughness : hint_default_white, filter_linear_mipmap;
/** Repeats of the ground's textures and of the mask in a metre. */
uniform float triplanar_scale : hint_range(0.01, 16.0, 0.001) = 1.0;
/** Greater values make the seams between the three views narrower. */
uniform float triplanar_sharpness : hint_range(1.0, 64.0) = 8.0;
/** The world position of the pattern's origin. Move it with an origin shift. */
uniform vec3 triplanar_origin;

group_uniforms fade;
/** The height over which the ground fades into the object, in metres. */
uniform float blend_size = 0.5;
/** The world height at which the fade starts: that of the ground. */
uniform float blend_offset = 0.0;
/** Breaks up the fade: the object shows sooner where its red is bright. */
uniform sampler2D transition_mask : hint_default_transparent, filter_linear_mipmap;

void fragment() {
	vec3 world = (INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
	vec3 at = (world - triplanar_origin) * triplanar_scale;
	vec3 own_normal = normalize(mat3(INV_VIEW_MATRIX) * NORMAL);
	float rise = clamp((world.y - blend_offset) / max(blend_size, 1e-4), 0.0, 1.0);
	Triplanar own_views = triplanar_views(at, own_normal, triplanar_sharpness);
	vec4 mask = TRIPLANAR_TEXTURE(transition_mask, own_views);
	float share = transition_share(rise, mix(0.5, mask.r, mask.a));

	// At the ground the surface faces up as the ground does, so that light and pattern run on.
	vec3 normal = normalize(mix(vec3(0.0, 1.0001, 0.0), own_normal, smoothstep(0.0, 0.6, rise)));
	Triplanar views = triplanar_views(at, normal, triplanar_sharpness);
	vec3 ground_normal = mat3(VIEW_MATRIX) * triplanar_normal(blend_normal, views, normal, 1.0);
	ALBEDO = mix(TRIPLANAR_TEXTURE(blend_albedo, views).rgb, texture(main_albedo, UV).rgb, share);
	ROUGHNESS = mix(TRIPLANAR_TEXTURE(blend_roughness, views).g, texture(main_roughness, UV).g, share);
	NORMAL = normalize(mix(ground_normal, mapped_normal(NORMAL, TANGENT, BINORMAL, texture(main_normal, UV).xy, 1.0), share));
}
