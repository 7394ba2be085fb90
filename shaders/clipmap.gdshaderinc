// The shape of a ClipmapTerrain: its vertices, and its height and normal at any place in view.
// The terrain sets every uniform here. Names that begin with _ are not for use or setting.

#ifndef WANDERING_CLIPMAP
#define WANDERING_CLIPMAP

group_uniforms set_by_the_terrain;
// Sixteen tiles for each level. A texel holds its level's value and then the next level's. The rows
// below a tile's square hold the heights of the shadow casters.
uniform highp sampler2DArray _heights : filter_nearest, repeat_disable;
// Each layer is a row of squares: normals, then the masks and paint of ground layers.
uniform sampler2DArray _normals : filter_linear, repeat_disable;
uniform int _shading_squares = 1;
uniform float _cell_size = 1.0;
uniform float _resolution = 128.0;
// The finest and coarsest level of heights, then of normals. Negative while there is no ground.
uniform vec4 _shown = vec4(-1.0);
// A grid vertex near the viewer, at the field's height 0. Positions in cells count from it.
uniform vec3 _anchor;
// The anchor's place in the field: modulo the period of ground textures, then whole.
uniform vec4 _anchor_in_field;
uniform vec2 _viewer;
// A level's centre in cells, then its hole's offset in its own cells. From 16 on, those of the casters.
uniform vec4 _level_places[32];
// The anchor's texel in a level, then the scale and bias from distance in cells to its morph.
uniform vec4 _level_windows[32];
// What stands for every pixel's distance while the viewer is orthographic, or else 0.
uniform float _orthographic_distance;
// Never set. A compiler that assumes finite maths, as Metal's does, may fold away a NaN that it can see.
uniform uint _nan_bits = 0x7fc00000u;
uniform bool _flat_shading;
uniform bool _debug_levels;
group_uniforms;

// How far from the viewer a level's normals are used, in tiles. The Rust side agrees.
const float _NORMAL_REACH = 1.2;
// The height of a vertex in a hole. The Rust side agrees.
const float _HOLE = -1e9;

// In fragment(), the distance for ground_at(). An orthographic camera's is half of its view's height.
#define EYE_DISTANCE (PROJECTION_MATRIX[3][3] > 0.5 ? 1.0 / abs(PROJECTION_MATRIX[1][1]) : length(VERTEX))

bool _is_hole(float height) {
	return height < 0.1 * _HOLE;
}

// Levels are negative while there is no ground, and an index out of range is undefined on a GPU.
vec4 _level_place(float level) {
	return _level_places[int(level) & 31];
}

vec4 _level_window(float level) {
	return _level_windows[int(level) & 31];
}

float _viewer_distance(vec2 cells) {
	vec2 away = abs(cells - _viewer);
	return max(away.x, away.y);
}

// A texel's place in its tile, and the tile's layer.
vec3 _tile_address(vec2 texel, float tile_size, float level) {
	vec2 tile = floor(texel / tile_size);
	vec2 slot = tile - 4.0 * floor(tile * 0.25);
	return vec3(texel - tile * tile_size, level * 16.0 + slot.y * 4.0 + slot.x);
}

// The drawn height of a level's vertex. One look-up.
float _vertex_height(vec2 cells, float level, float spacing) {
	vec4 window = _level_window(level);
	vec3 address = _tile_address(cells / spacing + window.xy + 0.5, _resolution * 0.5, level);
	vec2 heights = texelFetch(_heights, ivec3(address), 0).xy;
	float morph = _viewer_distance(cells) * window.z + window.w;
	// Exactly the next level's height at the end, so that their shared vertices leave no crack.
	return morph >= 1.0 ? heights.y : mix(heights.x, heights.y, max(morph, 0.0));
}

// The height of a shadow caster's vertex before its morph. terrain_core::clipmap::casters makes them.
float _caster_texel(vec2 cells, float level) {
	float source = max(level - 2.0, 0.0);
	float side = _resolution * 0.5;
	vec3 address = _tile_address(cells / float(1 << int(source)) + _level_window(source).xy + 0.5, side, source);
	if (level > 0.0) {
		vec2 pair = floor(address.xy * 0.5);
		address.xy = vec2(pair.x + fract(pair.y * 0.5) * side, side + floor(pair.y * 0.5)) + 0.5;
	}
	vec2 heights = texelFetch(_heights, ivec3(address), 0).xy;
	return level > 1.0 ? heights.y : heights.x;
}

// `to_ends` leads to the ends of the next level's edge that the vertex halves. Up to three look-ups.
float _caster_height(vec2 cells, float level, vec2 to_ends) {
	float height = _caster_texel(cells, level);
	vec4 window = _level_window(level + 16.0);
	float morph = _viewer_distance(cells) * window.z + window.w;
	if (morph <= 0.0 || level > min(_shown.y + 1.0, 14.0)) {
		return height;
	}
	float next = 0.5 * (_caster_texel(cells + to_ends, level + 1.0) + _caster_texel(cells - to_ends, level + 1.0));
	return _is_hole(min(height, next)) ? height : (morph >= 1.0 ? next : mix(height, next, morph));
}

// The world position of a vertex of the clipmap's mesh. Needs skip_vertex_transform. One look-up.
vec3 clipmap_vertex(vec3 vertex) {
	// A vertex's y is its level or -1 for the finest, and 32 more in a shadow caster.
	bool is_caster = vertex.y > 16.0;
	float finest = max(_shown.x, 0.0);
	float level = is_caster ? max(vertex.y - 32.0, finest + 2.0 * sign(finest)) : max(vertex.y, finest);
	float spacing = float(1 << int(level));
	vec4 place = _level_place(is_caster ? level + 16.0 : level);
	float edge = _resolution * (is_caster ? 0.125 : 0.5);
	vec2 at = clamp(vertex.xz + place.zw, -edge, edge);
	// On the edge, odd vertices join their neighbours: a T-junction lets single pixels through.
	if (max(abs(at.x), abs(at.y)) == edge) {
		at = 2.0 * floor(at * 0.5);
	}
	vec2 cells = at * spacing + place.xy;
	vec3 offset = vec3(cells.x, 0.0, cells.y) * _cell_size;
	if (is_caster) {
		offset.y = _caster_height(cells, level, fract(at * 0.5) * vec2(2.0, -2.0) * spacing);
	} else {
		offset.y = _vertex_height(cells, level, spacing);
	}
	// The last level ends at a distance from the viewer, so that no snap moves the horizon.
	vec4 window = _level_window(_shown.y);
	bool is_beyond = _viewer_distance(cells) * window.z + window.w >= 1.0;
	// GPUs drop each triangle that has a NaN corner.
	return _shown.x < 0.0 || is_beyond || _is_hole(offset.y) ? vec3(uintBitsToFloat(_nan_bits)) : _anchor + offset;
}

// The level whose triangles give the ground its shape at a place.
float _level_at(vec2 cells) {
	float away = _viewer_distance(cells);
	float level = clamp(ceil(log2(max(away * 2.0 / _resolution, 0.5))), _shown.x, _shown.y);
	vec4 window = _level_window(level);
	return min(level + step(1.0, away * window.z + window.w), _shown.y);
}

// Whether a terrain supplies this material and has its ground drawn at a world position.
bool terrain_covers(vec3 world) {
	vec4 window = _level_window(_shown.y);
	return _shown.x >= 0.0 && _viewer_distance((world.xz - _anchor.xz) / _cell_size) * window.z + window.w < 1.0;
}

// The drawn triangle above or below a world position: its world height there, then its rise per
// metre along X and along Z. In a hole it is level, and far below any ground. Three look-ups.
vec3 terrain_surface(vec3 world) {
	vec2 cells = (world.xz - _anchor.xz) / _cell_size;
	float level = max(_level_at(cells), 0.0);
	float spacing = float(1 << int(level));
	vec2 center = _level_place(level).xy;
	vec2 at = (cells - center) / spacing;
	float far = step(1.0, dot(fract(at), vec2(1.0)));
	vec2 corner = (floor(at) + far) * spacing + center;
	float side = (1.0 - 2.0 * far) * spacing;
	float height = _vertex_height(corner, level, spacing);
	vec2 others = vec2(_vertex_height(corner + vec2(side, 0.0), level, spacing),
			_vertex_height(corner + vec2(0.0, side), level, spacing));
	if (_is_hole(min(height, min(others.x, others.y)))) {
		return vec3(_HOLE, 0.0, 0.0);
	}
	vec2 rise = (others - height) / side;
	return vec3(_anchor.y + height + dot(rise, cells - corner), rise / _cell_size);
}

// The level of normals for a pixel that is `footprint` metres across. Its fraction leads to the next.
float _normal_level(vec2 cells, float footprint) {
	float by_distance = _viewer_distance(cells) * 2.0 / (_NORMAL_REACH * _resolution);
	// Texels smaller than a pixel would shimmer.
	float level = log2(max(max(by_distance, footprint / _cell_size), 1.0));
	return clamp(level, _shown.z, _shown.w + 0.999);
}

// A place in the square of normals: in texels from the first, then the tile's layer.
vec3 _shading_texel(vec2 cells, float level) {
	return _tile_address(cells * exp2(-level) + _level_window(level).xy, _resolution, level);
}

vec3 _shading_uv(vec3 texel) {
	return vec3((texel.xy + 0.5) / ((_resolution + 1.0) * vec2(float(_shading_squares), 1.0)), texel.z);
}

// Metres across a pixel: between its width and its length on the ground, as the one shimmers and
// the other blurs.
float _footprint(vec3 dx, vec3 dy) {
	return sqrt(abs(dx.x * dy.z - dx.z * dy.x));
}

// The ground's smooth world normal. Pass dFdx(world) and dFdy(world). One look-up.
vec3 terrain_smooth_normal(vec3 world, vec3 dx, vec3 dy) {
	vec2 cells = (world.xz - _anchor.xz) / _cell_size;
	float detail = _normal_level(cells, 1.5 * _footprint(dx, dy));
	float level = floor(detail);
	vec4 both = textureLod(_normals, _shading_uv(_shading_texel(cells, level)), 0.0);
	vec2 xz = mix(both.xy, both.zw, smoothstep(0.3, 1.0, detail - level)) * (255.0 / 127.0) - 1.0;
	return normalize(vec3(xz.x, 1.0 - abs(xz.x) - abs(xz.y), xz.y));
}

// The world normal of a vertex from clipmap_vertex(). The Compatibility renderer offsets shadows along
// it, and without that cliffs shade themselves. One look-up there, and none in the others.
vec3 clipmap_normal(vec3 world) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return terrain_smooth_normal(world, vec3(0.0), vec3(0.0));
#else
	return vec3(0.0, 1.0, 0.0);
#endif
}

// The world normal of a pixel of the terrain itself, flat or smooth as the node says.
// Pass dFdx(world) and dFdy(world).
vec3 terrain_normal(vec3 world, vec3 dx, vec3 dy) {
	if (_flat_shading) {
		vec3 face = normalize(cross(dx, dy));
		return face.y < 0.0 ? -face : face;
	}
	return terrain_smooth_normal(world, dx, dy);
}

// `albedo`, or with debug_levels a colour for each level, chequered by its cells.
vec3 terrain_debug_albedo(vec3 world, vec3 albedo) {
	if (!_debug_levels) {
		return albedo;
	}
	vec2 cells = (world.xz - _anchor.xz) / _cell_size;
	float level = _level_at(cells);
	vec2 cell = floor((cells - _level_place(level).xy) * exp2(-level));
	vec3 hue = 0.4 + 0.35 * cos(level * 2.4 + vec3(0.0, 2.1, 4.2));
	return hue * (0.75 + 0.25 * mod(cell.x + cell.y, 2.0));
}

#endif
