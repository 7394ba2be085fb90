// A clear sky with high cloud, whose colours daylight.gd sets. At the horizon and below it has the
// haze's colour, so the end of the ground does not show. It does not use TIME, so the engine lights
// the scene from it only when the sun moves.
shader_type sky;

uniform vec3 zenith : source_color = vec3(0.2, 0.39, 0.72);
uniform vec3 horizon : source_color = vec3(0.66, 0.76, 0.88);
// What the ground reflects up.
uniform vec3 land : source_color = vec3(0.25, 0.27, 0.2);
uniform vec3 sunlight : source_color = vec3(1.0);
// Seamless noise.
uniform sampler2D clouds : filter_linear_mipmap, repeat_enable, hint_default_black;
uniform float cloud_cover : hint_range(0.0, 1.0) = 0.4;

// Compatibility hands a sky its colours in sRGB, and wants them back so.
vec3 linear(vec3 color) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return pow(color, vec3(2.2));
#else
	return color;
#endif
}

float cloud_density(vec2 place) {
	return 0.75 * texture(clouds, place).r + 0.25 * texture(clouds, place * 3.7).r;
}

void sky() {
	float up = max(EYEDIR.y, 0.0);
	float sunward = max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0);
	vec3 haze = linear(horizon);
	vec3 sun = linear(sunlight);
	vec3 color = mix(haze, linear(zenith), 1.0 - exp(-5.5 * up * smoothstep(0.0, 0.12, up)));
	vec3 glow = sun * (0.25 * pow(sunward, 6.0) + 0.6 * pow(sunward, 120.0));
	glow += sun * 12.0 * smoothstep(0.99988, 0.99994, sunward);
	color += glow * smoothstep(0.0, 0.08, up);

	// A flat layer, bent a little so that it does not crowd together at the horizon.
	vec2 place = 0.14 * EYEDIR.xz / (up + 0.12);
	float density = cloud_density(place);
	float cover = smoothstep(1.0 - cloud_cover, 1.25 - cloud_cover, density);
	// Cloud is bright where it thins out toward the sun.
	float lit = clamp(0.7 + 5.0 * (density - cloud_density(place + 0.012 * LIGHT0_DIRECTION.xz)), 0.0, 1.0);
	color = mix(color, mix(0.9 * haze, 0.4 * haze + 0.9 * sun, lit), cover * smoothstep(0.01, 0.15, up));
	if (AT_CUBEMAP_PASS) {
		// As a light the sky is less blue and has dark land below it, so shaded slopes keep their form.
		color = mix(color, vec3(dot(color, vec3(0.3, 0.5, 0.2))), 0.58) * (0.85 + 3.8 * up * up + 0.4 * sunward);
		color = mix(linear(land), color, smoothstep(-0.1, 0.05, EYEDIR.y));
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
		// It tone-maps the sun's light and the sky's apart, which darkens dark ground.
		color *= 1.5;
#endif
	}
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	color = pow(color, vec3(1.0 / 2.2));
#endif
	COLOR = color;
}
