// Which two ground layers show at a place. terrain_core::ground makes the same choice for plants and
// queries. A set of layers is a uint with a bit for each.

#ifndef WANDERING_GROUND_LAYERS
#define WANDERING_GROUND_LAYERS

#include "clipmap.gdshaderinc"

group_uniforms set_by_the_terrain;
// The terrain's own layers, those that have a mask, and those that are painted anywhere.
uniform uint _listed_layers;
uniform uint _masked_layers;
uniform uint _painted_layers;
// It has at most four, and no biome has any.
uniform bool _has_few_layers;
// Their masks or biomes are still being made. Without those they would cover all the ground.
uniform uint _layers_awaiting_masks;
// The channel of each layer's mask, that of its paint, and that of its biome or -1.
uniform ivec3 _layer_channels[32];
// Times (slope, slope, height, height), plus the bias: 0 outside each of a layer's borders, 1 inside.
uniform vec4 _rule_scales[32];
uniform vec4 _rule_biases[32];
// The layers whose rules can hold in each band of slope, and in each band of height.
uniform ivec2 _rule_bands[32];
// The scale, then the bias, from slope and height to their bands.
uniform vec4 _rule_band_place;
#ifndef WITHOUT_SPLAT_MAP
uniform sampler2D _splat_map : filter_linear_mipmap, repeat_disable;
#endif
// The layer of each channel, or -1.
uniform ivec4 _splat_layers;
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

// The last layer of a set that is not empty. Compatibility has no findMSB().
int _top_layer(uint set) {
	// With no two bits in a row, the float cannot round up to the next power of two.
	return (floatBitsToInt(float(set & ~(set >> 1u))) >> 23) - 127;
}

uint _bit(int layer) {
	return 1u << uint(layer & 31);
}

// A pixel's place among the masks and paint. terrain_core::clipmap::Channels lays them out.
struct _Cell {
	// In its level and in the next, and the share of the next.
	vec3 uv;
	vec3 next_uv;
	float next_share;
	// From 0 where paint is as it was laid, to 1 where it is the share of a texel that a layer covers.
	float coarse;
	// The layers that may have some mask, paint or biome here.
	uint present;
	// The square that was read last, and its four channels.
	int square;
	vec4 channels;
};

uint _present_at(vec3 texel) {
	ivec3 at = ivec3(texel) + ivec3((int(_resolution) + 1) * (_shading_squares - 1), 0, 0);
	uvec4 bytes = uvec4(texelFetch(_normals, at, 0) * 255.0 + 0.5);
	return bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u);
}

_Cell _cell_at(vec3 world, vec3 dx, vec3 dy) {
	vec2 cells = (world.xz - _anchor.xz) / _cell_size;
	float detail = min(_normal_level(cells, _footprint(dx, dy)), _shown.w);
	float level = floor(detail);
	vec3 texel = _shading_texel(cells, level);
	// Each level fades into the next, so that no border jumps as the viewer moves.
	float next_share = max(detail - level - 0.4, 0.0) / 0.6;
	_Cell cell = _Cell(_shading_uv(texel), vec3(0.0), next_share, min(level + next_share, 1.0), ~0u, 0, vec4(0.0));
	bool has_sets = _shading_squares > 2;
	if (has_sets) {
		cell.present = _present_at(texel);
	}
	if (cell.next_share > 0.0) {
		texel = _shading_texel(cells, level + 1.0);
		cell.next_uv = _shading_uv(texel);
		if (has_sets) {
			cell.present |= _present_at(texel);
		}
	}
	return cell;
}

float _channel(inout _Cell cell, int channel) {
	int square = 1 + (channel >> 2);
	if (square != cell.square) {
		vec3 offset = vec3(float(square) / float(_shading_squares), 0.0, 0.0);
		cell.square = square;
		cell.channels = textureLod(_normals, cell.uv + offset, 0.0);
		if (cell.next_share > 0.0) {
			cell.channels = mix(cell.channels, textureLod(_normals, cell.next_uv + offset, 0.0), cell.next_share);
		}
	}
	return dot(cell.channels, vec4(equal(ivec4(channel & 3), ivec4(0, 1, 2, 3))));
}

// Moves a border in or out by noise, and leaves 0 and 1 as they are.
float _roughened(float weight, float noise) {
	return clamp(weight + noise * weight * (1.0 - weight), 0.0, 1.0);
}

// Four layers or -1, and the weights that they are given whatever their rules say.
struct _Placed {
	ivec4 layers;
	vec4 weights;
};

float _weight_in(_Placed placed, int layer) {
	return dot(placed.weights, vec4(equal(placed.layers, ivec4(layer))));
}

uint _set_of(_Placed placed) {
	uvec4 bits = uvec4(greaterThan(placed.weights, vec4(0.0))) << uvec4(max(placed.layers, ivec4(0)));
	return bits.x | bits.y | bits.z | bits.w;
}

// The four layers that are painted most. All paint is taken from `left`.
_Placed _paint(inout _Cell cell, float jitter, inout float left) {
	_Placed most = _Placed(ivec4(-1), vec4(0.0));
	uint untried = cell.present & _painted_layers & _listed_layers;
	for (int turn = 0; turn < 32 && untried != 0u; turn++) {
		int layer = _top_layer(untried);
		untried ^= _bit(layer);
		float weight = _roughened(_channel(cell, _layer_channels[layer & 31].y), 1.5 * jitter * (1.0 - cell.coarse));
		left -= weight;
		// In falling order: those that it beats move down by one.
		ivec4 beaten = ivec4(greaterThan(vec4(weight), most.weights));
		ivec4 moved = ivec4(0, beaten.xyz);
		most.layers += beaten * (layer + moved * (most.layers.xxyz - layer) - most.layers);
		most.weights = max(most.weights, min(vec4(weight), vec4(1.0, most.weights.xyz)));
	}
	left = max(left, 0.0);
	return most;
}

// What the splat map takes from `left`.
_Placed _splat(vec3 world, vec3 dx, vec3 dy, inout float left) {
	vec4 splat = vec4(0.0);
#ifndef WITHOUT_SPLAT_MAP
	if (_map_strengths.x > 0.0) {
		vec3 map = _map_uv(world);
		splat = textureGrad(_splat_map, map.xy, dx.xz * _map_place.zw, dy.xz * _map_place.zw);
		splat *= map.z * step(0.0, vec4(_splat_layers));
		splat *= left / max(dot(splat, vec4(1.0)), 1.0);
		left = max(left - dot(splat, vec4(1.0)), 0.0);
	}
#endif
	return _Placed(_splat_layers, splat);
}

// How far `place`, a slope and a height, is inside each border of a layer's rules.
vec4 _inside(int layer, vec2 place, vec2 jitter) {
	return place.xxyy * _rule_scales[layer & 31] + _rule_biases[layer & 31] + jitter.xxyy * vec4(1.0, -1.0, 1.0, -1.0);
}

float _least(vec4 inside) {
	return clamp(min(min(inside.x, inside.y), min(inside.z, inside.w)), 0.0, 1.0);
}

vec3 _two_leaders(_Leaders leaders) {
	// Less the third's weight, the second has faded out by the time that the two change places.
	vec2 weights = leaders.weights.xy - leaders.weights.z;
	return vec3(vec2(leaders.layers), weights.y / max(weights.x + weights.y, 1e-5));
}

// For up to four layers with nothing but rules. Trying all is quicker than finding which to try,
// as every pixel then reads the same uniforms.
vec3 _choose_among_few(vec2 place, vec2 jitter) {
	_Leaders leaders = _Leaders(vec3(0.0), ivec2(0));
	float left = 1.0;
	for (int turn = 0; turn < 3; turn++) {
		float weight = min(_least(_inside(3 - turn, place, jitter)), left);
		left -= weight;
		_consider(leaders, 3 - turn, weight);
	}
	_consider(leaders, 0, left);
	return _two_leaders(leaders);
}

// The leading layer, the second, and the second's share, which is 0.5 at most. Then 1 if that share
// is one of area, as on a far road, and 0 if it says which of the two is winning.
// `jitter`, about -0.5 to 0.5, moves the borders of slope and of height.
vec4 _choose_layers(vec3 world, vec3 normal, vec3 dx, vec3 dy, vec2 jitter) {
	vec2 place = vec2(degrees(acos(min(normal.y, 1.0))), world.y - _anchor.y);
	if (_has_few_layers && _shading_squares == 1 && _layers_awaiting_masks == 0u && _map_strengths.x == 0.0) {
		return vec4(_choose_among_few(place, jitter), 0.0);
	}
	float left = 1.0;
	_Cell cell = _Cell(vec3(0.0), vec3(0.0), 0.0, 0.0, 0u, 0, vec4(0.0));
	_Placed paint = _Placed(ivec4(-1), vec4(0.0));
	if (_shading_squares > 1) {
		cell = _cell_at(world, dx, dy);
		paint = _paint(cell, jitter.x, left);
	}
	_Placed splat = _splat(world, dx, dy, left);
	uint placed = _set_of(paint) | _set_of(splat);

	ivec2 band = ivec2(clamp(place * _rule_band_place.xy + _rule_band_place.zw, 0.0, 31.0));
	uint ruled = uint(_rule_bands[band.x & 31].x & _rule_bands[band.y & 31].y);
	ruled &= (cell.present | (_listed_layers & ~_masked_layers)) & ~_layers_awaiting_masks;
	_Leaders leaders = _Leaders(vec3(0.0), ivec2(0));
	float masked = 0.0;
	// The biome's channel, its share, what is left of that, and the shares of all so far.
	int biome = -1;
	float whole = 1.0;
	float room = 1.0;
	float biomes = 0.0;
	// Only the layers that can show here are tried, from the top down until nothing is left.
	uint untried = (placed | (left > 0.0 ? ruled : 0u)) & ~1u;
	for (int turn = 0; turn < 32 && untried != 0u; turn++) {
		int layer = _top_layer(untried);
		ivec3 channels = _layer_channels[layer & 31];
		if (channels.z != biome) {
			biome = channels.z;
			if (biome >= 0) {
				float before = _roughened(biomes, 2.0 * jitter.x);
				biomes = min(biomes + _channel(cell, biome), 1.0);
				whole = _roughened(biomes, 2.0 * jitter.x) - before;
			}
			room = whole;
			masked = 0.0;
		}
		vec4 inside = _inside(layer, place, jitter);
		float weight = _least(inside);
		if ((_masked_layers & _bit(layer)) != 0u && weight > 0.0) {
			// Noise moves the border of all the masks so far, so that two that meet leave no gap.
			float before = _roughened(masked, 4.0 * jitter.x);
			masked = min(masked + weight * _channel(cell, channels.x), 1.0);
			weight = max(_roughened(masked, 4.0 * jitter.x) - before, 0.0);
		}
		if (biome >= 0) {
			// What one layer leaves to a cliff, the next does not take.
			weight = max(min(weight * whole, room - whole * (1.0 - clamp(inside.y, 0.0, 1.0))), 0.0);
		}
		weight = min(weight, left);
		room -= weight;
		left -= weight;
		_consider(leaders, layer, weight + _weight_in(paint, layer) + _weight_in(splat, layer));
		untried &= ~_bit(layer) & (left > 0.0 ? ~0u : placed);
	}
	_consider(leaders, 0, left + _weight_in(paint, 0) + _weight_in(splat, 0));
	bool has_paint = (_set_of(paint) & (_bit(leaders.layers.x) | _bit(leaders.layers.y))) != 0u;
	return vec4(_two_leaders(leaders), has_paint ? cell.coarse : 0.0);
}

#endif
