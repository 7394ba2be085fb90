// A PBR material for any mesh, with no need of UVs or tangents. The pattern is fixed in the world,
// so it runs on from one mesh to the next and stays put when they move. 15 look-ups.
shader_type spatial;

#include "res://addons/wandering_terrain/shaders/triplanar.gdshaderinc"

uniform vec3 albedo_color : source_color = vec3(1.0);
uniform sampler2D albedo_texture : source_color, filter_linear_mipmap_anisotropic;
/** Repeats of the textures in a metre. */
uniform float triplanar_scale : hint_range(0.01, 16.0, 0.001) = 1.0;
/** Greater values make the seams between the three views narrower. */
uniform float triplanar_sharpness : hint_range(1.0, 64.0) = 8.0;
/** The world position of the pattern's origin. Move it with an origin shift. */
uniform vec3 triplanar_origin;

group_uniforms surface;
uniform sampler2D normal_texture : hint_normal, filter_linear_mipmap_anisotropic;
uniform float normal_strength : hint_range(0.0, 4.0) = 1.0;
uniform float roughness : hint_range(0.0, 1.0) = 1.0;
/** Red is occlusion, green roughness and blue metal: give grey maps, or one ORM texture to all three. */
uniform sampler2D roughness_texture : hint_default_white, filter_linear_mipmap;
uniform float metallic : hint_range(0.0, 1.0) = 0.0;
uniform sampler2D metallic_texture : hint_default_white, filter_linear_mipmap;
uniform sampler2D ao_texture : hint_default_white, filter_linear_mipmap;

void fragment() {
	vec3 at = ((INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xyz - triplanar_origin) * triplanar_scale;
	vec3 normal = normalize(mat3(INV_VIEW_MATRIX) * NORMAL);
	Triplanar views = triplanar_views(at, normal, triplanar_sharpness);
	ALBEDO = albedo_color * TRIPLANAR_TEXTURE(albedo_texture, views).rgb;
	ROUGHNESS = roughness * TRIPLANAR_TEXTURE(roughness_texture, views).g;
	METALLIC = metallic * TRIPLANAR_TEXTURE(metallic_texture, views).b;
	AO = TRIPLANAR_TEXTURE(ao_texture, views).r;
	NORMAL = mat3(VIEW_MATRIX) * triplanar_normal(normal_texture, views, normal, normal_strength);
}
