// The gusts that ferns and trees share.

#ifndef WANDERING_WIND
#define WANDERING_WIND

// Direction in x and z, strength, speed.
uniform vec4 _wind;
// Where the world's origin lies along and across the wind, so that gusts survive an origin shift.
uniform vec2 _wind_origin;

// How far waves of these frequencies have turned. Each fits a whole number of times into the hour
// after which TIME starts again.
vec3 wind_turns(float time, vec3 hertz) {
	return fract(round(hertz * _wind.w * 3600.0) * (time / 3600.0));
}

// Along and across the wind, from 0 to 1 over the 1024 m after which every wave repeats.
vec2 wind_place(vec3 root) {
	return fract((vec2(dot(root.xz, _wind.xy), dot(root.xz, vec2(-_wind.y, _wind.x))) + _wind_origin) / 1024.0);
}

// From 0 to 1.
float wind_gust(vec2 place, float time) {
	vec3 fronts = place.x * vec3(59.0, 23.0, 131.0) + place.y * vec3(11.0, -13.0, 47.0);
	return 0.5 + dot(sin(TAU * (fronts - wind_turns(time, vec3(0.29, 0.107, 0.61)))), vec3(0.24, 0.17, 0.09));
}

#endif
