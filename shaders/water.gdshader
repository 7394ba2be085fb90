// The surface of a TerrainWater. Its depth comes from the drawn ground and not from the screen, so it
// fades out exactly where it meets that ground. Seven look-ups a pixel.
shader_type spatial;
render_mode skip_vertex_transform, cull_disabled, depth_draw_never, diffuse_lambert;

#include "res://addons/wandering_terrain/shaders/water.gdshaderinc"
#include "res://addons/wandering_terrain/shaders/light.gdshaderinc"

varying vec3 world;
// The flow along X and Z, the slope, and how much is drawn.
varying vec4 current;
// The way across a river from -1 to 1, its depth, how far it is draped, and the metres beyond the edge.
varying vec4 section;

void vertex() {
	WaterVertex water = water_vertex(MODEL_MATRIX, VIEW_MATRIX, PROJECTION_MATRIX, VIEWPORT_SIZE, VERTEX, CUSTOM0, CUSTOM1);
	world = water.world;
	current = water.current;
	section = water.section;
	VERTEX = water.view;
	NORMAL = VIEW_MATRIX[1].xyz;
	POSITION = water_position(PROJECTION_MATRIX, VERTEX);
}

void fragment() {
	float draped = section.z;
	float depth = water_depth(world, section);
	vec2 place = world.xz - _anchor.xz + _anchor_in_field.xy;
	float footprint = length(fwidth(place));

	// Ripples drift with the flow. Two copies take turns to start afresh, so neither gets smeared.
	vec2 drift = current.xy + vec2(0.16, 0.09);
	float phase = fract(TIME * 0.5);
	vec4 first = texture(_ripples, (place - drift * 2.0 * phase) / 8.0);
	vec4 second = texture(_ripples, (place - drift * 2.0 * fract(phase + 0.5)) / 8.0 + 0.37);
	vec4 ripple = mix(first, second, abs(2.0 * phase - 1.0));
	vec4 swell = texture(_ripples, vec2(place.x + place.y, place.y - place.x) / 64.0 + TIME * vec2(0.015, 0.005));

	float rapids = smoothstep(0.025, 0.22, current.z);
	float open = smoothstep(0.5, 6.0, depth);
	vec2 slope = (ripple.xy - 0.502) * (0.36 + 0.12 * length(current.xy) + 0.6 * rapids) + (swell.xy - 0.502) * 0.3 * open;
	slope *= _waves;
	vec3 normal = mat3(VIEW_MATRIX) * normalize(vec3(-slope.x, 1.0, -slope.y));
	// Low over the water, the waves that lean away are hidden, so no reflection comes from below.
	float height = dot(VIEW, VIEW_MATRIX[1].xyz);
	float lean = dot(normal, VIEW) * sign(height);
	normal = normalize(normal + VIEW * sign(height) * 0.5 * (sqrt(lean * lean + 0.04 * _waves) - lean));

	float lapping = 0.16 + 0.08 * sin(TIME * 1.1519 + 14.0 * swell.w);
	float surf = (1.0 - smoothstep(0.0, lapping * (1.0 + 0.2 * length(current.xy)), depth)) * (1.0 - draped);
	float froth = max(0.5 * surf, 0.75 * rapids * (1.0 - 0.45 * draped)) * _foam;
	float foam = smoothstep(1.0 - froth, 1.45 - froth, ripple.z) * min(4.0 * froth, 1.0);
	// From afar the lace is only its mean.
	foam = mix(foam, 0.6 * froth * froth, smoothstep(0.15, 0.6, footprint));

	float facing = abs(dot(normal, VIEW));
	float grazing = 1.0 - facing;
	float mirror = 0.02 + 0.98 * grazing * grazing * grazing * grazing * grazing;
	// Where a bed dips below the sea's level, the sea has drawn that part.
	float above_sea = world.y - _sea_level;
	float own_depth = section.w > -999.0 ? mix(min(depth, above_sea), depth, draped) : depth;
	float murk = 1.0 - exp(-(2.2 + 1.5 * grazing) * max(own_depth, 0.0) / _clarity);
	float body = mix(murk, 1.0, 0.8 * draped);
	float alpha = 1.0 - (1.0 - body) * (1.0 - mirror);
	vec3 albedo = mix(_shallow_color.rgb, _deep_color.rgb, murk) * body / alpha;
	ROUGHNESS = 0.05 + 0.12 * min(_waves, 1.0) * smoothstep(0.05, 6.0, footprint) + 0.5 * foam;
	SPECULAR = 0.4;
	if (height < -2.0 * current.z && draped == 0.0) {
		// From below, the sky shows only within 49 degrees of straight up.
		alpha = mix(0.97, 0.12, smoothstep(0.58, 0.72, facing));
		albedo = mix(_deep_color.rgb, _shallow_color.rgb, 0.35 + 2.0 * length(slope));
		SPECULAR = 0.0;
	}
	ALBEDO = mix(albedo, vec3(0.8), foam);
	NORMAL = normal;
	ALPHA = max(alpha, foam) * water_coverage(world, depth, section) * current.w;
	// It mirrors the sky in any valley.
	APPLY_FAR_LIGHT(vec2(far_light(world, false).x, 1.0))
}
