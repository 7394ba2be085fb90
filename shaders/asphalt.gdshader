// Asphalt with lane markings, for a TerrainPath's surface_material. It needs no textures, and its only
// look-up is that of far light.
shader_type spatial;

#include "res://addons/wandering_terrain/shaders/light.gdshaderinc"

group_uniforms asphalt;
uniform vec3 asphalt_color : source_color = vec3(0.26, 0.26, 0.27);
uniform float asphalt_roughness : hint_range(0.0, 1.0) = 0.88;
/** Stains, wheel tracks and flaking paint. */
uniform float wear : hint_range(0.0, 1.0) = 0.5;

group_uniforms markings;
/** At 0 there are as many as fit. */
uniform int lanes : hint_range(0, 12) = 0;
/** In metres. At 0 there are no markings. */
uniform float line_width : hint_range(0.0, 0.5, 0.01) = 0.14;
/** Of the lines at the edges and between lanes. */
uniform vec4 line_color : source_color = vec4(0.88, 0.88, 0.85, 1.0);
/** Of the line in the middle. */
uniform vec4 center_color : source_color = vec4(0.88, 0.88, 0.85, 1.0);
uniform bool solid_center = false;
uniform bool edge_lines = true;
/** Metres from each edge to its line. */
uniform float edge_margin : hint_range(0.0, 3.0, 0.01) = 0.25;
uniform float dash_length : hint_range(0.1, 20.0, 0.01) = 3.0;
uniform float dash_gap : hint_range(0.0, 20.0, 0.01) = 5.0;
group_uniforms;

varying vec3 world;
varying flat float half_width;

float lattice(vec2 cell) {
	uvec2 whole = uvec2(ivec2(cell) + 0x100000);
	uint bits = (whole.x * 0x9e3779b1u) ^ (whole.y * 0x85ebca6bu);
	bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
	return float((bits ^ (bits >> 13u)) & 0xffffu) / 32767.5 - 1.0;
}

// From -1 to 1, with bumps of `size` metres. It fades to 0 as those get smaller than a pixel.
float bumps(vec2 metres, vec2 size, vec2 footprint) {
	vec2 blur = footprint / size;
	float strength = 1.0 - smoothstep(0.5, 1.5, max(blur.x, blur.y));
	if (strength == 0.0) {
		return 0.0;
	}
	vec2 cell = floor(metres / size);
	vec2 way = smoothstep(0.0, 1.0, metres / size - cell);
	vec2 rows = mix(vec2(lattice(cell), lattice(cell + vec2(0.0, 1.0))),
			vec2(lattice(cell + vec2(1.0, 0.0)), lattice(cell + 1.0)), way.x);
	return mix(rows.x, rows.y, way.y) * strength;
}

// The share of a pixel that a line covers, whose middle is `away` from the pixel's.
float line(float away, float footprint) {
	return max(min(away + 0.5 * footprint, 0.5 * line_width) - max(away - 0.5 * footprint, -0.5 * line_width), 0.0) / footprint;
}

// The share of a pixel that dashes cover.
float dashes(float along, float footprint) {
	float period = dash_length + dash_gap;
	vec2 ends = mod(along, period) + vec2(-0.5, 0.5) * footprint;
	vec2 painted = floor(ends / period) * dash_length + min(mod(ends, period), dash_length);
	return clamp((painted.y - painted.x) / footprint, 0.0, 1.0);
}

void vertex() {
	world = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	half_width = CUSTOM0.w;
}

void fragment() {
	vec2 footprint = max(vec2(length(vec2(dFdx(UV2.x), dFdy(UV2.x))), length(vec2(dFdx(UV2.y), dFdy(UV2.y)))), 1e-4);
	float reach = max(half_width - edge_margin, 0.1);
	float count = lanes > 0 ? float(lanes) : (reach < 2.2 ? 1.0 : 2.0 * max(floor(reach / 3.0), 1.0));
	float lane_width = 2.0 * reach / count;
	float lane = (UV2.x + reach) / lane_width;

	float grain = 0.7 * bumps(UV2, vec2(0.01), footprint) + 0.3 * bumps(UV2, vec2(0.035), footprint);
	float stains = 0.45 * bumps(UV2, vec2(0.35, 0.7), footprint) + 0.55 * bumps(UV2, vec2(1.7, 9.0), footprint);
	float tracks = -cos(lane * 2.0 * TAU) * (1.0 - smoothstep(0.1, 0.4, footprint.x / lane_width));
	vec3 albedo = asphalt_color * (1.0 + 0.35 * grain + wear * (0.22 * stains + 0.12 * tracks));

	float border = clamp(round(lane), 0.0, count);
	bool is_edge = border == 0.0 || border == count;
	bool is_center = 2.0 * border == count;
	vec4 paint = is_center ? center_color : line_color;
	float share = line((lane - border) * lane_width, 1.3 * footprint.x) * paint.a;
	share *= is_edge ? float(edge_lines) : (is_center && solid_center ? 1.0 : dashes(UV2.y, 1.3 * footprint.y));
	share *= 1.0 - wear * smoothstep(-0.2, 0.9, -grain - 0.5 * stains);

	ALBEDO = mix(albedo, paint.rgb, share);
	ROUGHNESS = clamp(asphalt_roughness - 0.06 * wear * tracks - 0.15 * share, 0.0, 1.0);
	SPECULAR = 0.35;
	APPLY_FAR_LIGHT(far_light(world, true))
}
