// The terrain that one writes without an add-on: a subdivided plane, raised by a height map.
shader_type spatial;

uniform highp sampler2D heights : filter_nearest, repeat_disable;
uniform sampler2D normals : filter_linear, repeat_disable;
uniform sampler2D grass : source_color, filter_linear_mipmap_anisotropic;
uniform sampler2D grass_normal : filter_linear_mipmap_anisotropic;
uniform sampler2D rock : source_color, filter_linear_mipmap_anisotropic;
uniform sampler2D rock_normal : filter_linear_mipmap_anisotropic;
uniform float tile_size;
uniform float rock_slope;

varying vec2 texel;

void vertex() {
	texel = VERTEX.xz + vec2(textureSize(heights, 0)) * 0.5;
	VERTEX.y = texelFetch(heights, ivec2(texel), 0).r;
}

void fragment() {
	vec3 normal = texture(normals, texel / vec2(textureSize(normals, 0))).xzy * 2.0 - 1.0;
	float steep = smoothstep(-4.0, 4.0, degrees(acos(normal.y)) - rock_slope);
	vec2 uv = texel / tile_size;
	ALBEDO = mix(texture(grass, uv).rgb, texture(rock, uv).rgb, steep);
	normal.xz += mix(texture(grass_normal, uv).xy, texture(rock_normal, uv).xy, steep) * 2.0 - 1.0;
	NORMAL = mat3(VIEW_MATRIX) * normalize(normal * vec3(1.0, 1.0, -1.0));
}
