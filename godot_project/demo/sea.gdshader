// Faceted water whose colour follows the depth of the island's own map below it.
shader_type spatial;

uniform vec3 deep : source_color = vec3(0.02, 0.22, 0.42);
uniform vec3 shallow : source_color = vec3(0.16, 0.68, 0.68);
// Heights in metres, centred on this mesh.
uniform sampler2D ground : filter_linear, repeat_disable, hint_default_black;
uniform float ground_size = 4096.0;
uniform float facet_size = 6.0;

varying vec2 place;

void vertex() {
	place = VERTEX.xz;
}

void fragment() {
	float depth = -texture(ground, place / ground_size + 0.5).r;
	vec2 cell = place / facet_size;
	vec2 facet = floor(cell) + 0.5 * step(1.0, fract(cell.x) + fract(cell.y));
	vec2 phase = fract(sin(vec2(dot(facet, vec2(12.99, 78.23)), dot(facet, vec2(39.35, 11.14)))) * 437.585);
	// Facets smaller than a pixel would sparkle.
	float ripple = 0.05 * (1.0 - smoothstep(0.1, 0.6, length(fwidth(cell))));
	vec2 tilt = ripple * sin(TIME + TAU * phase);
	float foam = 1.0 - smoothstep(0.3, 0.9, depth + 0.25 * sin(TIME + TAU * phase.x));
	ALBEDO = mix(mix(deep, shallow, exp(-max(depth, 0.0) / 9.0)), vec3(0.85), foam) * (1.0 + tilt.x);
	NORMAL = mat3(VIEW_MATRIX) * normalize(vec3(tilt.x, 1.0, tilt.y));
	ROUGHNESS = 0.3;
	SPECULAR = 0.3;
}
