// The leaves of a ProceduralFern. To shade them your own way, give the fern a material_override
// that starts as a copy of this file. The node sets every uniform whose name begins with `_`.
shader_type spatial;
render_mode cull_disabled;

#define WITHOUT_SPLAT_MAP
#include "res://addons/wandering_terrain/shaders/fern.gdshaderinc"
#include "res://addons/wandering_terrain/shaders/ground.gdshaderinc"
#include "res://addons/wandering_terrain/shaders/light.gdshaderinc"

uniform sampler2D _leaf_texture : filter_linear_mipmap_anisotropic, repeat_disable;
// Colours and the texture are sRGB, which is what the Compatibility renderer wants for ALBEDO.
uniform vec3 _leaf_color;
uniform vec3 _tip_color;
uniform vec3 _ground_color;
uniform float _ground_blend;
uniform float _translucency;
uniform float _roughness;
// How steeply the two halves of a leaf rise from its rib.
uniform float _fold;
// The colour of petals, and the share of plants that have a flower.
uniform vec4 _flowers;

varying vec3 tint;
// The ground's colour, and how much of it shows.
varying vec4 soil;
// The ground's normal in view space, and how much the leaf is lit like it.
varying vec4 lie;
varying vec3 across;
varying vec2 light_shares;
// The colour of this leaf's petals, and 1 if it is a flower.
varying flat vec4 bloom;

// From what the renderer shades in.
vec3 _to_srgb(vec3 color) {
#if CURRENT_RENDERER != RENDERER_COMPATIBILITY
	color = max(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, 0.0);
#endif
	return color;
}

// What the terrain draws at `root` from afar, in sRGB: 3 look-ups, and one for a colour map.
vec3 soil_color(vec3 root, int index) {
	vec4 layer = _layer_textures[index & 31];
	vec3 color = _layer_colors[index & 31].rgb;
	if (layer.x >= 0.0) {
		vec2 place = root.xz - _anchor.xz;
		vec4 near = textureLod(_ground_noise, place / 128.0 + fract(_anchor_in_field.xy / 128.0), 0.0) - 0.5;
		vec4 far = textureLod(_ground_noise, place / 2048.0 + fract(_anchor_in_field.xy / 2048.0), 0.0) - 0.5;
		vec3 mean = textureLod(_ground_albedo, vec3(0.5, 0.5, layer.x), 16.0).rgb;
		color *= _varied(mean, layer.w, near, far);
	}
	if (_map_strengths.y > 0.0) {
		vec3 map = _map_uv(root);
		vec4 mapped = textureLod(_color_map, map.xy, 0.0);
		color = mix(color, mapped.rgb, mapped.a * map.z * _map_strengths.y);
	}
	return _to_srgb(color);
}

void vertex() {
	FernVertex leaf = fern_vertex(VERTEX_ID, MODEL_MATRIX, INSTANCE_CUSTOM, TIME, IN_SHADOW_PASS);
	VERTEX = leaf.position;
	NORMAL = leaf.normal;
	UV = leaf.uv;
	light_shares = IN_SHADOW_PASS ? vec2(1.0) : far_light((MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz, false);
	across = normalize(mat3(MODELVIEW_MATRIX) * leaf.across);

	float along = 1.0 - leaf.uv.y;
	tint = mix(_leaf_color, _tip_color, along * along * (1.0 - 0.35 * leaf.age));
	// Leaves and plants differ in lightness, and from bluish to yellowish.
	vec2 shift = (leaf.random * 0.6 + leaf.plant_random * 0.5) * _variation;
	tint *= (1.0 + 0.22 * shift.x) * (1.0 + vec3(0.22, 0.04, -0.2) * shift.y);
	// The heart of a plant sees little sky.
	tint *= mix(0.72, 1.0, smoothstep(0.0, 0.55, along));

	tint *= _to_srgb(copy_tint(INSTANCE_CUSTOM));

	// The first leaf, which no level of detail drops. Flowers come in drifts, and some are white.
	vec2 place = wind_place(vec2(1.0, 0.0), _wind_field_origin, MODEL_MATRIX[3].xyz) * TAU;
	float drift = 1.0 + sin(dot(place, vec2(67.0, 41.0))) * sin(dot(place, vec2(-29.0, 83.0)));
	bool is_flower = VERTEX_ID < 2 * (_strips.y + 1) && 0.5 + 0.5 * leaf.plant_random.x < _flowers.w * drift * drift;
	bloom = vec4(leaf.plant_random.y > 0.2 ? vec3(0.93, 0.93, 0.88) : _flowers.rgb, float(is_flower));

	// Far plants turn into the ground that they stand on, so that their edge does not show.
	float far = smoothstep(0.1, 0.7, leaf.remoteness);
	vec3 ground = _ground_color;
	if (is_copy(INSTANCE_CUSTOM) && _ground_blend > 0.0 && !IN_SHADOW_PASS) {
		ground = soil_color(MODEL_MATRIX[3].xyz, int(INSTANCE_CUSTOM.y));
	}
	ground *= mix(0.8, 1.0, max(along, smoothstep(0.05, 0.3, leaf.remoteness)));
	soil = vec4(ground, _ground_blend * mix(1.0 - smoothstep(0.0, 1.1, along), 1.0, far));
	lie = vec4(mat3(VIEW_MATRIX) * leaf.ground_normal, mix(0.25, mix(0.6, 1.0, far), _ground_blend));
}

void fragment() {
	vec4 texel = texture(_leaf_texture, UV);
	// Mipmaps average leaflets with the gaps between them. A lower cut keeps the leaf's area.
	vec2 size = vec2(textureSize(_leaf_texture, 0));
	float blur = sqrt(length(dFdx(UV) * size) * length(dFdy(UV) * size));
	ALPHA = texel.a;
	ALPHA_SCISSOR_THRESHOLD = mix(0.5, 0.27, smoothstep(2.5, 6.0, log2(max(blur, 1.0))));

	vec3 color = mix(tint * texel.rgb, soil.rgb, soil.a);
	if (bloom.a > 0.0) {
		// Metres from the middle of the blossom.
		vec2 at = (UV - vec2(0.5, 0.1)) * _size.yx;
		float petals = length(at) / (0.07 * _size.x * (0.75 + 0.25 * cos(6.0 * atan(at.y, at.x + 1e-6))));
		ALPHA = float(petals < 1.0 || (abs(at.x) < 0.005 * _size.x && at.y > 0.0));
		color = petals < 0.3 ? vec3(0.9, 0.68, 0.12) : (petals < 1.0 ? bloom.rgb : color);
	}
#if CURRENT_RENDERER != RENDERER_COMPATIBILITY
	color *= color * (color * 0.305306 + 0.682171) + 0.012523;
#endif
	ALBEDO = color;

	float slant = _fold * clamp((0.5 - UV.x) * 5.0, -1.0, 1.0);
	vec3 normal = normalize(NORMAL + across * (FRONT_FACING ? slant : -slant));
	// The sky shines through a leaf, so its underside is not lit as if it saw only the ground.
	normal -= lie.xyz * min(dot(normal, lie.xyz), 0.0) * min(2.5 * _translucency, 1.5);
	NORMAL = normalize(mix(normal, lie.xyz, lie.w));
	ROUGHNESS = mix(_roughness, 1.0, soil.a);
	SPECULAR = 0.25;
	// The renderer multiplies this by the albedo. Light that has passed a leaf is yellower.
	BACKLIGHT = vec3(1.0, 1.0, 0.45) * 0.7 * _translucency * (1.0 - soil.a);
	APPLY_FAR_LIGHT(light_shares)
}
