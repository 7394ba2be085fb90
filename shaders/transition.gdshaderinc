// The fade from the ground to an object.

#ifndef WANDERING_TRANSITION
#define WANDERING_TRANSITION

// How much of the object shows, where `rise` runs from 0 to 1 through the fade. The mask is laid
// over it as in an overlay blend, which leaves both ends as they are and a mask of 0.5 without effect.
float transition_share(float rise, float mask) {
	return rise < 0.5 ? 2.0 * rise * mask : 1.0 - 2.0 * (1.0 - rise) * (1.0 - mask);
}

// A normal bumped by a texel of an OpenGL normal map, as the engine does it for NORMAL_MAP.
vec3 mapped_normal(vec3 normal, vec3 tangent, vec3 binormal, vec2 texel, float depth) {
	vec2 xy = texel * 2.0 - 1.0;
	vec3 bumped = tangent * xy.x + binormal * xy.y + normal * sqrt(max(0.0, 1.0 - dot(xy, xy)));
	return normalize(mix(normal, bumped, depth));
}

#endif
