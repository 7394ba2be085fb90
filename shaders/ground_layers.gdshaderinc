// Which two ground layers show at a place. terrain_core::ground makes the same choice for plants.

#ifndef WANDERING_GROUND_LAYERS
#define WANDERING_GROUND_LAYERS

#include "clipmap.gdshaderinc"

group_uniforms set_by_the_terrain;
uniform int _layer_count;
// Times (slope, slope, height, height), plus the bias: 0 outside each of a layer's borders, 1 inside.
uniform vec4 _rule_scales[16];
uniform vec4 _rule_biases[16];
#ifndef WITHOUT_SPLAT_MAP
uniform sampler2D _splat_map : filter_linear_mipmap, repeat_disable;
#endif
// The layer of each channel, or -1.
uniform vec4 _splat_layers;
// The maps' corner in the field, then their repeats a metre.
uniform vec4 _map_place;
// Of the splat map and of the colour map; 0 without one.
uniform vec2 _map_strengths;
group_uniforms;

// The three greatest weights so far, in order, and the layers of the first two.
struct _Leaders {
	vec3 weights;
	ivec2 layers;
};

void _consider(inout _Leaders leaders, int layer, float weight) {
	vec3 old = leaders.weights;
	leaders.layers.y = weight > old.x ? leaders.layers.x : (weight > old.y ? layer : leaders.layers.y);
	leaders.layers.x = weight > old.x ? layer : leaders.layers.x;
	leaders.weights = vec3(max(old.x, weight), clamp(weight, old.y, old.x), clamp(weight, old.z, old.y));
}

// A place's coordinates in the splat and colour maps, then 1 inside them and 0 outside.
vec3 _map_uv(vec3 world) {
	vec2 uv = (world.xz - _anchor.xz + (_anchor_in_field.zw - _map_place.xy)) * _map_place.zw;
	return vec3(uv, step(max(abs(uv.x - 0.5), abs(uv.y - 0.5)), 0.5));
}

// The weights of all 16 layers by paint and by the splat map. One look-up for each four layers up
// to the last painted one, and one for the splat map.
mat4 _placed_weights(vec3 world, vec3 dx, vec3 dy, float jitter) {
	mat4 weights = mat4(0.0);
	float left = 1.0;
	vec2 cells = (world.xz - _anchor.xz) / _cell_size;
	vec3 address = _shading_address(cells, floor(_normal_level(cells, 0.0)));
	// A mask on this index doubles the software rasteriser's frame time, even with no paint.
	for (int group = 0; group < _paint_groups; group++) {
		address.x += 1.0 / float(_paint_groups + 1);
		vec4 paint = textureLod(_normals, address, 0.0);
		paint = clamp(paint + 1.5 * jitter * paint * (1.0 - paint), 0.0, 1.0);
		weights[group] = paint * vec4(lessThan(ivec4(0, 1, 2, 3) + 4 * group, ivec4(_layer_count)));
		left -= dot(weights[group], vec4(1.0));
	}
#ifndef WITHOUT_SPLAT_MAP
	if (_map_strengths.x > 0.0) {
		vec3 map = _map_uv(world);
		vec4 splat = textureGrad(_splat_map, map.xy, dx.xz * _map_place.zw, dy.xz * _map_place.zw);
		splat *= map.z * step(0.0, _splat_layers);
		splat *= max(left, 0.0) / max(dot(splat, vec4(1.0)), 1.0);
		for (int group = 0; group < 4; group++) {
			vec4 layers = vec4(0.0, 1.0, 2.0, 3.0) + 4.0 * float(group);
			weights[group] += splat.r * vec4(equal(layers, _splat_layers.rrrr))
					+ splat.g * vec4(equal(layers, _splat_layers.gggg))
					+ splat.b * vec4(equal(layers, _splat_layers.bbbb))
					+ splat.a * vec4(equal(layers, _splat_layers.aaaa));
		}
	}
#endif
	return weights;
}

// The leading layer, the second, and the second's share, which is 0.5 at most.
// `jitter`, about -0.5 to 0.5, moves the borders of slope and of height.
vec3 _choose_layers(vec3 world, vec3 normal, vec3 dx, vec3 dy, vec2 jitter) {
	bool is_placed = _paint_groups > 0 || _map_strengths.x > 0.0;
	mat4 placed = mat4(0.0);
	float left = 1.0;
	if (is_placed) {
		placed = _placed_weights(world, dx, dy, jitter.x);
		left = max(1.0 - dot(placed * vec4(1.0), vec4(1.0)), 0.0);
	}
	vec4 place = vec2(degrees(acos(min(normal.y, 1.0))), world.y - _anchor.y).xxyy;
	vec4 shift = jitter.xxyy * vec4(1.0, -1.0, 1.0, -1.0);
	_Leaders leaders = _Leaders(vec3(0.0), ivec2(0));
	for (int layer = _layer_count - 1; layer > 0; layer--) {
		vec4 inside = place * _rule_scales[layer & 15] + _rule_biases[layer & 15] + shift;
		float weight = clamp(min(min(inside.x, inside.y), min(inside.z, inside.w)), 0.0, left);
		left -= weight;
		if (is_placed) {
			weight += placed[(layer >> 2) & 3][layer & 3];
		}
		_consider(leaders, layer, weight);
	}
	_consider(leaders, 0, left + placed[0][0]);
	// Less the third's weight, the second has faded out by the time that the two change places.
	vec2 weights = leaders.weights.xy - leaders.weights.z;
	return vec3(vec2(leaders.layers), weights.y / max(weights.x + weights.y, 1e-5));
}

#endif
