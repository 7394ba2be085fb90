// The gusts that ferns and trees share. A change of speed or direction moves every wave, so for a
// moment a plant sways in two winds: the new one, and the one that it fades in over.

#ifndef WANDERING_WIND
#define WANDERING_WIND

// Direction in x and z, strength, speed. The second has no strength once it has faded out.
uniform vec4 _wind;
uniform vec4 _wind_before;
// Where the world's origin lies along and across each, so that gusts survive an origin shift.
uniform vec4 _wind_origins;
// The same along x and z.
uniform vec2 _wind_field_origin;

// How far waves of these frequencies have turned. Each fits a whole number of times into the hour
// after which TIME starts again.
vec3 wind_turns(vec4 wind, float time, vec3 hertz) {
	return fract(round(hertz * wind.w * 3600.0) * (time / 3600.0));
}

// Along and across a direction, from 0 to 1 over the 1024 m after which every wave repeats.
vec2 wind_place(vec2 way, vec2 origin, vec3 root) {
	return fract((vec2(dot(root.xz, way), dot(root.xz, vec2(-way.y, way.x))) + origin) / 1024.0);
}

// From 0 to 1.
float wind_gust(vec4 wind, vec2 place, float time) {
	vec3 fronts = place.x * vec3(59.0, 23.0, 131.0) + place.y * vec3(11.0, -13.0, 47.0);
	return 0.5 + dot(sin(TAU * (fronts - wind_turns(wind, time, vec3(0.29, 0.107, 0.61)))), vec3(0.24, 0.17, 0.09));
}

#endif
