// The material of a ClipmapTerrain's ground at a place.
//
// Look-ups on ordinary ground, with the terrain's normal: 5. They are that normal, two of noise,
// and two for the one layer that shows, however many are defined. Those last two double on each
// kind of seam: between two layers, two projections, two patches or two sizes of a texture.
// Strata and the splat and colour maps add one each. Masks, biomes and paint add one for up to four channels. With more
// they add one, and one for each layer that has any in this cell. Those double between two levels.
// Tint and wetness are such channels too, and tinted ground adds one for each layer that shows.
//
// Under Compatibility it declares 6 samplers, of the 7 that a shader may have on every GPU.
// Define WITHOUT_SPLAT_MAP or WITHOUT_COLOR_MAP before the include to free one.

#ifndef WANDERING_GROUND
#define WANDERING_GROUND

#include "ground_layers.gdshaderinc"
#include "projection.gdshaderinc"

group_uniforms set_by_the_terrain;
// Colour and height; then roughness, the normal's y, occlusion and the normal's x.
uniform sampler2DArray _ground_albedo : source_color, filter_linear_mipmap_anisotropic, repeat_enable;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
// It decodes no sRGB, so one array holds both, in turns.
#define _ground_surface _ground_albedo
#define _SURFACE_LAYER 1.0
#else
uniform sampler2DArray _ground_surface : filter_linear_mipmap, repeat_enable;
#define _SURFACE_LAYER 0.0
#endif
// Of both. Asking a texture for it costs as much as a look-up on some drivers.
uniform int _ground_side = 1;
// Red picks texture offsets, green roughens borders, blue changes brightness and alpha hue.
uniform sampler2D _ground_noise : filter_linear_mipmap, repeat_enable;
#ifndef WITHOUT_COLOR_MAP
uniform sampler2D _color_map : source_color, filter_linear_mipmap, repeat_disable;
#endif
// Colour, then roughness.
uniform vec4 _layer_colors[32] : source_color;
// The layer in the arrays or -1, repeats a metre (negative to keep its tiling), normal strength,
// colour variation.
uniform vec4 _layer_textures[32];
// Their strength, and their fall in a metre along X.
uniform vec2 _layer_strata[32];
// The sea's level in the field.
uniform float _shore_height = -1e9;
// The first of the tint's four channels, and that of wetness, or -1.
uniform ivec2 _tint_channels = ivec2(-1);
// Mixes the layers' colours by their weights alone.
uniform bool _debug_weights;
group_uniforms;

// Beyond this many tiles from the camera a texture grows, by this factor each time.
const float _GROW_AFTER = 14.0;
const float _GROWTH = 6.0;
// The Rust side agrees.
const int _NOISE_SIDE = 256;
// The share of its sRGB colour that soaked ground loses, and its roughness.
const float _WET_DARKENING = 0.35;
const float _WET_ROUGHNESS = 0.2;

struct Ground {
	vec3 albedo;
	// In world space.
	vec3 normal;
	float roughness;
	float ao;
};

// A pixel's place: metres from the anchor, and the steps to its neighbours.
struct _Spot {
	vec3 at;
	vec3 dx;
	vec3 dy;
	float eye_distance;
	vec4 projections;
	// Noise with features of about 8 m and 130 m, from -0.5 to 0.5.
	vec4 near;
	vec4 far;
};

struct _Texel {
	// Colour, then height.
	vec4 albedo;
	vec3 bump;
	vec2 roughness_ao;
};

// The mipmap that textureGrad would pick without anisotropy. Naming it makes a look-up cheaper.
float _mipmap(vec2 dx, vec2 dy, int side) {
	return 0.5 * log2(max(max(dot(dx, dx), dot(dy, dy)) * float(side * side), 1.0));
}

// Mixes two mipmaps only around the change from one to the next. Elsewhere a look-up reads half as much.
float _brilinear(float mipmap) {
	return floor(mipmap) + clamp(fract(mipmap) * 5.0 - 2.0, 0.0, 1.0);
}

// Adds the textures' colour and bump along two world directions, at one size.
void _add_projection(inout _Texel sum, _Spot spot, vec4 layer, vec3 right, vec3 up, float size, float weight) {
	float rate = abs(layer.y) * pow(_GROWTH, -size);
	vec3 u = _periodic(right, rate);
	vec3 v = _periodic(-up, rate);
	vec2 origin = vec2(dot(_anchor_in_field.xy, u.xz), dot(_anchor_in_field.xy, v.xz));
	vec2 uv = vec2(dot(spot.at, u), dot(spot.at, v)) + fract(origin);
	vec2 dx = vec2(dot(spot.dx, u), dot(spot.dx, v));
	vec2 dy = vec2(dot(spot.dy, u), dot(spot.dy, v));
	// Enlarged textures are far away, where anisotropic filtering costs the most and shows the least.
	if (size > 0.5) {
		vec2 lengths = vec2(dot(dx, dx), dot(dy, dy));
		dx = vec2(sqrt(max(min(lengths.x, lengths.y), 0.3 * max(lengths.x, lengths.y))), 0.0);
		dy = dx.yx;
	}
	// Each band between two contours of the noise shifts the texture in its own way.
	float bands = size < 0.5 ? spot.near.r * 7.0 : spot.far.r * (size < 1.5 ? 9.0 : 2.5);
	bands = layer.y < 0.0 ? 0.0 : bands + 0.4 * spot.at.y * v.y;
	float band = floor(bands + 0.5);
	float across = bands - band;
	// Nor does a hard seam show from there.
	float seam = size > 0.5 ? 0.0 : smoothstep(0.42, 0.58, abs(across));
	float mipmap = _brilinear(_mipmap(dx, dy, _ground_side));
	for (int patch_index = 0; patch_index < (seam > 0.0 ? 2 : 1); patch_index++) {
		vec3 at = vec3(fract(uv + fract((band + float(patch_index) * sign(across)) * vec2(0.755, 0.57))), layer.x);
		float share = weight * (patch_index == 0 ? 1.0 - seam : seam);
		vec4 surface = textureLod(_ground_surface, at + vec3(0.0, 0.0, _SURFACE_LAYER), mipmap);
		vec2 tilt = (surface.ag - vec2(128.0, 130.0) / 255.0) * 2.0;
		tilt *= inversesqrt(max(1.0 - dot(tilt, tilt), 0.1));
		if (size > 0.5) {
			sum.albedo += textureLod(_ground_albedo, at, mipmap) * share;
		} else {
			sum.albedo += textureGrad(_ground_albedo, at, dx, dy) * share;
		}
		sum.bump += (right * tilt.x + up * tilt.y) * share;
		sum.roughness_ao += surface.rb * share;
	}
}

// Compatibility shades in sRGB, where a factor must be gentler to look the same.
vec3 _brightness(vec3 factor) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return sqrt(max(factor, 0.0));
#else
	return max(factor, 0.0);
#endif
}

// Hue drifts where there is hue, as from lush grass to dry. Grey stone only lightens and darkens.
vec3 _varied(vec3 albedo, float amount, vec4 near, vec4 far) {
	float vivid = 1.0 - albedo.b / max(albedo.g, max(albedo.b, 1e-3));
	float bright = near.b * 0.5 + far.b * (1.3 - vivid);
	float warm = (near.a * 0.6 + far.a) * (0.15 + vivid);
	return albedo * _brightness(1.0 + amount * (bright + warm * vec3(1.0, 0.45, 0.25)));
}

// Beds of rock, which waver a little and come and go. One look-up.
void _add_strata(inout _Texel texel, _Spot spot, vec2 strata) {
	const float PERIOD = 512.0;
	vec3 across = vec3(_periodic(vec3(strata.y), 1.0 / PERIOD).x, 1.0 / PERIOD, 0.0);
	float place = dot(spot.at, across) + _anchor_in_field.x * across.x + (14.0 * spot.far.r + 2.0 * spot.near.b) / PERIOD;
	float mipmap = _mipmap(vec2(dot(spot.dx, across), 0.0), vec2(dot(spot.dy, across), 0.0), _NOISE_SIDE);
	vec4 beds = textureLod(_ground_noise, vec2(fract(place), 0.3 + 0.05 * spot.far.a), mipmap) - 0.5;
	beds *= strata.x * (1.0 + 1.5 * spot.far.b);
	texel.albedo.rgb *= _brightness(1.0 + beds.g * vec3(1.5, 1.7, 1.9) + beds.a * vec3(0.1, 0.4, 0.6));
	texel.bump.y += 2.5 * beds.g;
}

_Texel _layer_texel(int index, _Spot spot) {
	vec4 layer = _layer_textures[index & 31];
	vec4 color = _layer_colors[index & 31];
	if (layer.x < 0.0) {
		return _Texel(vec4(color.rgb, 0.5), vec3(0.0), vec2(color.a, 1.0));
	}
	float growth = log2(max(spot.eye_distance * layer.y / _GROW_AFTER, 1.0)) / log2(_GROWTH);
	float size = min(floor(growth), 1.0);
	// Patches change at different distances, so that few pixels need both sizes and no ring shows.
	float start = clamp(0.1 + 0.5 * (size < 0.5 ? spot.near.b : spot.far.a), 0.001, 0.2);
	float larger = smoothstep(start, start + 0.07, growth - size);
	_Texel sum = _Texel(vec4(0.0), vec3(0.0), vec2(0.0));
	// One loop over what counts here, so that the look-ups are compiled once and skipped as one.
	// It counts in bits, as a loop over floats may never end on a NaN.
	ivec3 counts = ivec3(greaterThan(spot.projections.xyz, vec3(0.0)));
	for (int left = counts.x + 2 * counts.y + 4 * counts.z; left != 0; left &= left - 1) {
		bool is_top = (left & 1) != 0;
		bool is_second = (left & 3) == 0;
		float weight = is_top ? spot.projections.x : (is_second ? spot.projections.z : spot.projections.y);
		vec3 right = is_top ? vec3(1.0, 0.0, 0.0) : _side_right(spot.projections.w + float(is_second));
		vec3 up = is_top ? vec3(0.0, 0.0, -1.0) : vec3(0.0, 1.0, 0.0);
		for (int grown = int(larger >= 1.0); grown <= int(larger > 0.0); grown++) {
			_add_projection(sum, spot, layer, right, up, size + float(grown), weight * (1.0 - abs(float(grown) - larger)));
		}
	}
	sum.albedo.rgb = color.rgb * _varied(sum.albedo.rgb, layer.w, spot.near, spot.far);
	sum.bump *= layer.z;
	sum.roughness_ao.x *= color.a;
	if (_layer_strata[index & 31].x > 0.0) {
		_add_strata(sum, spot, _layer_strata[index & 31]);
	}
	return sum;
}

vec4 _noise_at(_Spot spot, float period) {
	// Wrapped here, as samplers round negative coordinates differently and a snap would show.
	vec2 uv = spot.at.xz / period + fract(_anchor_in_field.xy / period);
	float mipmap = _mipmap(spot.dx.xz / period, spot.dy.xz / period, _NOISE_SIDE);
	// Its smallest features are too faint to show where one mipmap gives way to the next.
	return textureLod(_ground_noise, fract(uv), round(mipmap)) - 0.5;
}

// From the renderer's colours to about sRGB, in which all renderers mix tint alike.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
const float _GAMMA = 1.0;
#else
const float _GAMMA = 2.2;
#endif

vec3 _mean_color(int index) {
	float layer = _layer_textures[index & 31].x;
	vec3 color = _layer_colors[index & 31].rgb;
	return layer < 0.0 ? color : color * textureLod(_ground_albedo, vec3(0.5, 0.5, layer), 16.0).rgb;
}

// Adds what brushes have tinted and wetted. `shown` is two layers and the share of the second.
void _add_tint(inout vec3 albedo, inout _Texel texel, _Cell cell, vec3 shown) {
	float wetness = _tint_channels.y < 0 ? 0.0 : _channel(cell, _tint_channels.y);
	float opacity = _tint_channels.x < 0 ? 0.0 : _channel(cell, _tint_channels.x + 3);
	if (opacity + wetness <= 0.0) {
		return;
	}
	vec3 color = pow(max(albedo, 1e-6), vec3(1.0 / _GAMMA));
	if (opacity > 0.0) {
		// The tint gives the mean colour, and the textures stay as much lighter and darker as they are.
		const vec3 LUMA = vec3(0.3, 0.6, 0.1);
		vec3 mean = _mean_color(int(shown.x));
		if (shown.z > 0.0) {
			mean = mix(mean, _mean_color(int(shown.y)), shown.z);
		}
		float detail = max(dot(texel.albedo.rgb, LUMA), 1e-3) / max(dot(mean, LUMA), 1e-3);
		color = min(color * (1.0 - opacity) + cell.channels.rgb * pow(detail, 1.0 / _GAMMA), 1.0);
	}
	albedo = pow(color * (1.0 - _WET_DARKENING * wetness), vec3(_GAMMA));
	// Ground darkens before it shines. Water gathers where the texture is low, and fills its bumps.
	float film = _roughened(wetness * wetness, 5.0 * (0.5 - texel.albedo.a));
	texel.roughness_ao.x = mix(texel.roughness_ao.x, min(texel.roughness_ao.x, _WET_ROUGHNESS), film);
	texel.bump *= 1.0 - 0.6 * film;
}

// The ground at a world position with this world normal. Pass dFdx(world), dFdy(world) and EYE_DISTANCE.
Ground ground_at(vec3 world, vec3 normal, vec3 dx, vec3 dy, float eye_distance) {
	eye_distance = _orthographic_distance > 0.0 ? _orthographic_distance : eye_distance;
	_Spot spot = _Spot(world - _anchor, dx, dy, eye_distance, vec4(0.0), vec4(0.0), vec4(0.0));
	spot.near = _noise_at(spot, 128.0);
	spot.far = _noise_at(spot, 2048.0);
	spot.projections = _projection_weights(normal, spot.near.g * 2.0, min(25.0 / eye_distance, 1.0));
	vec2 jitter = vec2(spot.near.g * 1.1 + spot.far.g * 0.9, spot.near.g * 0.5 + spot.far.g * 1.5);
	vec4 choice = _choose_layers(world, normal, dx, dy, _flat_shading || _debug_weights ? vec2(0.0) : jitter);
	if (_debug_weights) {
		return Ground(mix(_layer_colors[int(choice.x) & 31].rgb, _layer_colors[int(choice.y) & 31].rgb, choice.z), normal, 1.0, 1.0);
	}
	// A border that is thinner than a pixel would crawl as the camera moves.
	float soft = min(0.12 + 0.4 * length(abs(dx) + abs(dy)), 0.4);

	_Texel texel = _Texel(vec4(0.0), vec3(0.0), vec2(0.0));
	float second = 0.0;
	for (int turn = 0; turn < (choice.z > (choice.w > 0.0 ? 0.01 : 0.15) ? 2 : 1); turn++) {
		_Texel next = _layer_texel(int(turn == 0 ? choice.x : choice.y), spot);
		// The second layer shows first where it is the higher: stones through grass, sand in cracks.
		float lead = choice.z - 0.5 + (next.albedo.a - texel.albedo.a) * 1.6 * choice.z;
		float share = smoothstep(-soft, soft, lead) * clamp((choice.z - 0.15) * 10.0, 0.0, 1.0);
		share = turn == 0 ? 1.0 : mix(share, choice.z, choice.w);
		second = float(turn) * share;
		texel.albedo = mix(texel.albedo, next.albedo, share);
		texel.bump = mix(texel.bump, next.bump, share);
		texel.roughness_ao = mix(texel.roughness_ao, next.roughness_ao, share);
	}

	vec3 albedo = texel.albedo.rgb;
#ifndef WITHOUT_COLOR_MAP
	if (_map_strengths.y > 0.0) {
		vec3 map = _map_uv(world);
		vec4 color = textureGrad(_color_map, map.xy, dx.xz * _map_place.zw, dy.xz * _map_place.zw);
		// The map gives the colour, and the layers' heights keep their detail in it.
		albedo = mix(albedo, color.rgb * _brightness(vec3(0.4 + 1.2 * texel.albedo.a)), color.a * map.z * _map_strengths.y);
	}
#endif
	if (max(_tint_channels.x, _tint_channels.y) >= 0) {
		_add_tint(albedo, texel, _cell_at(world, dx, dy), vec3(choice.xy, second));
	}
	// Waves wet the shore, and the sea takes the red out of the light on its bed.
	float ashore = spot.at.y - _shore_height;
	if (ashore < 0.8 && !_flat_shading) {
		float wet = smoothstep(-0.8, 0.0, ashore) - smoothstep(0.25, 0.55, ashore + 0.4 * spot.near.b);
		albedo *= _brightness((1.0 - 0.42 * wet) * exp(clamp(ashore, -4.0, 0.0) * vec3(0.42, 0.06, 0.02)));
		texel.roughness_ao.x *= 1.0 - 0.55 * wet * smoothstep(-0.1, 0.0, ashore);
	}
	vec3 bumped = normalize(normal + texel.bump - normal * dot(normal, texel.bump));
	return Ground(albedo, bumped, texel.roughness_ao.x, texel.roughness_ao.y);
}

// Rough ground shadows its own highlights, and would look wet with the default of 0.5.
float ground_specular(Ground ground) {
	return 0.5 - 0.4 * ground.roughness * ground.roughness;
}

#endif
