// How flat textures are laid on ground of any slope: from above, or from the nearest of eight sides.
// With four sides, as in triplanar mapping, a cliff between two of them stretches by 41 %. Here it is 8 %.

#ifndef WANDERING_PROJECTION
#define WANDERING_PROJECTION

// Textures repeat exactly after this many metres, so that a place modulo it is enough. The Rust side agrees.
const float _TEXTURE_PERIOD = 4096.0;

// The weights of the view from above and of two neighbouring sides, then the first side's number.
// `jitter`, about -1 to 1, makes the seams wander. `width`, up to 1, scales them.
vec4 _projection_weights(vec3 normal, float jitter, float width) {
	float top = smoothstep(-0.04, 0.04, (abs(normal.y) + 0.04 * jitter - 0.7) / width);
	if (top >= 1.0) {
		return vec4(1.0, 0.0, 0.0, 0.0);
	}
	float around = atan(normal.x, normal.z) * (4.0 / PI) + 0.1 * jitter;
	float second = smoothstep(-0.1, 0.1, (fract(around) - 0.5) / width);
	return vec4(top, (1.0 - top) * (1.0 - second), (1.0 - top) * second, floor(around));
}

// The world direction to the right, for one who faces the side with this number.
vec3 _side_right(float side) {
	return vec3(cos(side * PI / 4.0), 0.0, -sin(side * PI / 4.0));
}

// `axis` times `rate` repeats a metre, rounded to whole repeats in the period.
vec3 _periodic(vec3 axis, float rate) {
	return round(axis * (rate * _TEXTURE_PERIOD) + 0.01) / _TEXTURE_PERIOD;
}

#endif
