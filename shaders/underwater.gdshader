// Murk over the whole picture of a camera that is under water. The instance stands on the surface
// above that camera. One look-up a pixel.
shader_type spatial;
render_mode skip_vertex_transform, cull_disabled, depth_test_disabled, depth_draw_never, specular_disabled, shadows_disabled, fog_disabled, diffuse_lambert;

uniform highp sampler2D _scene_depth : hint_depth_texture, filter_nearest, repeat_disable;
uniform vec4 _shallow_color : source_color;
uniform vec4 _deep_color : source_color;
uniform float _clarity = 1.0;

varying flat float eye_depth;

void vertex() {
	vec3 above = MODEL_MATRIX[3].xyz - INV_VIEW_MATRIX[3].xyz;
	eye_depth = above.y;
	// Any other camera sees nothing of it.
	bool is_for_this_camera = length(above.xz) < 0.5 && above.y > 0.0;
	POSITION = vec4(is_for_this_camera ? VERTEX.xy : vec2(2.0), 0.5, 1.0);
	vec4 view = INV_PROJECTION_MATRIX * POSITION;
	VERTEX = view.xyz / view.w;
	NORMAL = VIEW_MATRIX[1].xyz;
}

void fragment() {
	float stored = texture(_scene_depth, SCREEN_UV).x;
	vec4 view = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, mix(CLIP_SPACE_FAR, 1.0, stored), 1.0);
	float rise = dot(normalize(view.xyz), VIEW_MATRIX[1].xyz);
	float way = min(length(view.xyz) / max(view.w, 1e-6), eye_depth / max(rise, 1e-4));
	// Light is lost on its way down, too.
	float light = exp(-eye_depth / _clarity) * (0.45 + 0.4 * rise);
	ALBEDO = mix(_deep_color.rgb, _shallow_color.rgb, light);
	ALPHA = 1.0 - 0.85 * exp(-0.6 * way / _clarity);
}
