// Covers the picture with its own depth buffer. Each run of 8 pixels spells the 24 bits of its
// first pixel's depth, a bit to a channel, which no renderer's colour conversion can spoil.
shader_type spatial;
render_mode unshaded, depth_test_disabled, cull_disabled, fog_disabled;

uniform highp sampler2D depths : hint_depth_texture, filter_nearest;
uniform float steps_per_metre;

void vertex() {
	POSITION = vec4(VERTEX.xy * 2.0, 0.5, 1.0);
}

void fragment() {
	float place = mod(floor(FRAGCOORD.x), 8.0);
	vec2 uv = SCREEN_UV - vec2(place / VIEWPORT_SIZE.x, 0.0);
	float depth = textureLod(depths, uv, 0.0).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	depth = depth * 2.0 - 1.0;
#endif
	vec4 view = INV_PROJECTION_MATRIX * vec4(0.0, 0.0, depth, 1.0);
	uint bits = uint(-view.z / view.w * steps_per_metre + 0.5) >> uint(place * 3.0);
	ALBEDO = vec3(uvec3(bits, bits >> 1u, bits >> 2u) & uvec3(1u));
	ALPHA = 1.0;
}
