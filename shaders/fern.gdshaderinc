// Places the vertices of a ProceduralFern from their numbers, with no look-up.
// Vertex (leaf * (segments + 1) + pair) * 2 + side is one end of a pair.

#include "copy.gdshaderinc"
#include "wind.gdshaderinc"

// Leaves, segments, and how often distance may halve each.
uniform ivec4 _strips = ivec4(1, 1, 0, 0);
uniform int _seed;
// In metres: length, width, radius of the base, and the distance up to which detail is whole.
uniform vec4 _size = vec4(1.0);
// In radians: pitch, its spread among leaves, and its growth from base to tip.
uniform vec3 _arch;
uniform float _taper;
uniform float _variation;
// Position and radius of the nodes that leaves bend away from.
uniform vec4 _pushers[8];
uniform int _pusher_count;

struct FernVertex {
	// These three are in model space.
	vec3 position;
	vec3 normal;
	vec3 across;
	// The tip is at the top.
	vec2 uv;
	// From -1 to 1, for each leaf and for each scattered plant.
	vec2 random;
	vec2 plant_random;
	// From -1 for the most upright leaf to 1 for the lowest.
	float age;
	// The distance from the viewer as a share of the scatter's radius.
	float remoteness;
	vec3 ground_normal;
};

// Four numbers from -1 to 1.
vec4 fern_random(int key) {
	uint bits = uint(key) * 747796405u + 2891336453u;
	bits = (bits ^ (bits >> 16u)) * 2246822519u;
	bits = (bits ^ (bits >> 13u)) * 3266489917u;
	bits ^= bits >> 16u;
	return vec4((uvec4(bits) >> uvec4(0u, 8u, 16u, 24u)) & uvec4(255u)) / 127.5 - 1.0;
}

// The lean of the whole plant down the wind in x and z, and the sway of a leaf in y.
vec3 fern_wind(vec4 wind, vec2 origin, vec3 root, float time, float phase, float along) {
	vec2 place = wind_place(wind.xy, origin, root);
	float gust = wind_gust(wind, place, time);
	// The tip does what the base did a moment ago.
	phase += dot(place, vec2(379.0, 283.0)) - 0.17 * along;
	vec3 sways = sin(TAU * (wind_turns(wind, time, vec3(0.47, 0.83, 1.57)) + phase * vec3(1.0, 2.0, 3.0)));
	return wind.z * vec3(wind.xy * 0.75 * gust * gust, dot(sways, vec3(0.12, 0.07, 0.03)) * (0.4 + gust)).xzy;
}

// The way in which a leaf whose middle is at `middle` gives way, in world space.
vec3 fern_push(vec3 middle, float length_m) {
	vec3 push = vec3(0.0);
	for (int i = 0; i < _pusher_count; i++) {
		vec3 away = middle - _pushers[i].xyz;
		// Height counts for less, as a body's origin may be at its feet or at its waist.
		away.y = max(abs(away.y) - _pushers[i].w, 0.0);
		float reach = _pushers[i].w + 0.5 * length_m;
		float press = 1.0 - smoothstep(0.25 * reach, reach, length(away));
		push += press * vec3(away.xz / (length(away.xz) + 0.02), -0.3).xzy;
	}
	return 1.5 * push;
}

// Where a pair lies once only every `2^halvings`th is left.
float fern_pair(int pair, int halvings) {
	return float(pair == _strips.y ? pair : (pair >> halvings) << halvings);
}

// `custom` is INSTANCE_CUSTOM.
FernVertex fern_vertex(int id, mat4 model, vec4 custom, float time, bool in_shadow_pass) {
	FernVertex result;
	int leaf = (id >> 1) / (_strips.y + 1);
	int pair = (id >> 1) - leaf * (_strips.y + 1);
	float side = float(id & 1) - 0.5;
	float scale = length(model[1].xyz);

	float size = 1.0;
	float level = 0.0;
	int key = _seed * 7919;
	result.remoteness = 0.0;
	result.plant_random = vec2(0.0);
	result.ground_normal = vec3(0.0, 1.0, 0.0);
	if (is_copy(custom)) {
		vec3 root = (model * vec4(_copy_origin, 1.0)).xyz;
		float away = copy_distance(root);
		result.remoteness = away / _scatter.w;
		size = _copy_fade(root, custom, in_shadow_pass).z;
		level = log2(max(away / _size.w, 1.0));
		key += int(fract(custom.y) * 256.0) * 1031;
		result.plant_random = fern_random(key - 1).xy;
		float up = sqrt(max(1.0 - dot(custom.zw, custom.zw), 0.0));
		result.ground_normal = vec3(custom.z, up, custom.w);
	}

	// Pairs slide onto those that the next level keeps, and dropped leaves narrow to nothing.
	float coarse = min(level, float(_strips.w));
	float along = mix(fern_pair(pair, int(coarse)), fern_pair(pair, int(coarse) + 1), fract(coarse));
	along /= float(_strips.y);
	float sparse = min(level, float(_strips.z));
	float last_level = (leaf & 1) != 0 ? 1.0 : ((leaf & 2) != 0 ? 2.0 : 3.0);
	float width = _size.y * pow(1.7, sparse) * clamp(last_level - sparse, 0.0, 1.0);

	vec4 random = fern_random(key + leaf);
	vec4 varied = random * _variation;
	result.random = fract(random.xy * 7.3 + random.zw * 3.1) * 2.0 - 1.0;
	result.age = fract(0.5 + float(leaf) * 0.381966) * 2.0 - 1.0;
	float shortened = 1.0 - 0.25 * (_variation + varied.x);
	float leaf_length = _size.x * shortened;
	width *= shortened * (1.0 - _taper * pow(along, 2.2));

	float yaw = TAU * (float(leaf) + 0.8 * varied.y) / float(_strips.x);
	vec3 outward = vec3(cos(yaw), 0.0, sin(yaw));
	vec3 across = vec3(-outward.z, 0.0, outward.x);
	// Roots fill the base's disc, the upright leaves in the middle.
	float ring = mix(1.0, sqrt(0.5 + 0.5 * result.age), min(2.0 * _variation, 1.0));
	vec3 base = outward * _size.z * ring;
	float pitch = _arch.x + _arch.y * result.age + 0.2 * varied.z;
	float bend = _arch.z * (1.0 + 0.5 * varied.w);

	vec3 lean = vec3(0.0);
	float phase = 0.5 * random.w + custom.y + model[0].x / scale;
	if (_wind.z > 0.0) {
		lean = fern_wind(_wind, _wind_origins.xy, model[3].xyz, time, phase, along);
	}
	if (_wind_before.z > 0.0) {
		lean += fern_wind(_wind_before, _wind_origins.zw, model[3].xyz, time, phase, along);
	}
	bend += lean.y;
	lean.y = 0.0;
	if (_pusher_count > 0) {
		vec3 middle = base + (outward * sin(pitch) + vec3(0.0, cos(pitch), 0.0)) * 0.5 * leaf_length;
		lean += fern_push((model * vec4(middle, 1.0)).xyz, leaf_length * scale);
	}
	lean = lean * mat3(model) / scale;

	pitch += bend * along;
	vec3 way = outward * sin(pitch) + vec3(0.0, cos(pitch), 0.0);
	vec3 onward = outward * cos(pitch) - vec3(0.0, sin(pitch), 0.0);
	way = normalize(way + lean * along);
	vec3 tangent = way + along * (onward * bend + lean - way * dot(lean, way));
	// A leaf twists a little along its length, so that few are seen exactly edge on.
	float twist = 0.9 * _variation * result.random.x * (0.3 + along);
	result.across = across * cos(twist) + onward * sin(twist);
	result.normal = normalize(cross(result.across, tangent));
	result.position = base + way * along * leaf_length + result.across * side * width;
	result.position = _copy_origin + (result.position - _copy_origin) * size;
	result.uv = vec2(side + 0.5, 1.0 - along);
	return result;
}
