// A clear day with high cloud. It does not use TIME, so the engine lights the scene from it once.
shader_type sky;

uniform vec3 zenith : source_color = vec3(0.2, 0.39, 0.72);
uniform vec3 horizon : source_color = vec3(0.69, 0.78, 0.88);
uniform vec3 land : source_color = vec3(0.25, 0.27, 0.2);
// Seamless noise.
uniform sampler2D clouds : filter_linear_mipmap, repeat_enable, hint_default_black;
uniform float cloud_cover : hint_range(0.0, 1.0) = 0.45;

float cloud_density(vec2 place) {
	return 0.75 * texture(clouds, place).r + 0.25 * texture(clouds, place * 3.7).r;
}

void sky() {
	float up = max(EYEDIR.y, 0.0);
	float sunward = max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0);
	vec3 color = mix(horizon, zenith, 1.0 - exp(-5.0 * up));
	color += LIGHT0_COLOR * (0.15 * pow(sunward, 8.0) + 0.5 * pow(sunward, 200.0));
	color += LIGHT0_COLOR * 12.0 * smoothstep(0.99988, 0.99994, sunward);

	// A flat layer, bent a little so that it does not crowd together at the horizon.
	vec2 place = 0.14 * EYEDIR.xz / (up + 0.12);
	float density = cloud_density(place);
	float cover = smoothstep(1.0 - cloud_cover, 1.25 - cloud_cover, density);
	// Cloud is bright where it thins out towards the sun.
	float lit = clamp(0.7 + 5.0 * (density - cloud_density(place + 0.012 * LIGHT0_DIRECTION.xz)), 0.0, 1.0);
	vec3 cloud = mix(0.9 * horizon, 0.25 + 0.85 * LIGHT0_COLOR, lit);
	COLOR = mix(color, cloud, cover * smoothstep(0.01, 0.15, up));
	if (AT_CUBEMAP_PASS) {
		// As a light the sky is less blue and has dark land below it, so shaded slopes keep their form.
		COLOR = mix(COLOR, vec3(dot(COLOR, vec3(0.3, 0.5, 0.2))), 0.35) * (0.7 + 0.3 * EYEDIR.y + 0.4 * sunward);
		COLOR = mix(land, COLOR, smoothstep(-0.1, 0.05, EYEDIR.y));
	}
}
