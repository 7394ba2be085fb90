//! A `StandardMaterial3D` or `ORMMaterial3D`, said again as a shader that can also show the ground.
//! The engine does not hand out the code of its own.

use godot::classes::BaseMaterial3D;
use godot::prelude::*;

use crate::servers::uniforms::SHADERS;

/// Properties that `standard_blend.gdshaderinc` has as uniforms of the same names.
pub const COPIED: [&str; 32] = [
    "albedo_color",
    "albedo_texture",
    "metallic",
    "metallic_specular",
    "metallic_texture",
    "metallic_texture_channel",
    "roughness",
    "roughness_texture",
    "roughness_texture_channel",
    "orm_texture",
    "normal_scale",
    "normal_texture",
    "emission",
    "emission_energy_multiplier",
    "emission_texture",
    "ao_texture",
    "ao_texture_channel",
    "ao_light_affect",
    "rim",
    "rim_tint",
    "rim_texture",
    "clearcoat",
    "clearcoat_roughness",
    "clearcoat_texture",
    "backlight",
    "backlight_texture",
    "alpha_scissor_threshold",
    "alpha_hash_scale",
    "uv1_scale",
    "uv1_offset",
    "uv1_triplanar_sharpness",
    "grow_amount",
];

/// Switches, and the macro that each defines for the shader.
const FEATURES: [(&str, &str); 11] = [
    ("vertex_color_use_as_albedo", "VERTEX_COLOR"),
    ("vertex_color_is_srgb", "VERTEX_SRGB"),
    ("normal_enabled", "NORMAL"),
    ("emission_enabled", "EMISSION"),
    ("ao_enabled", "AO"),
    ("rim_enabled", "RIM"),
    ("clearcoat_enabled", "CLEARCOAT"),
    ("backlight_enabled", "BACKLIGHT"),
    ("uv1_triplanar", "TRIPLANAR"),
    ("uv1_world_triplanar", "WORLD_TRIPLANAR"),
    ("grow", "GROW"),
];

/// Enums and switches, and the render mode for each of their values.
const RENDER_MODES: [(&str, &[&str]); 11] = [
    (
        "blend_mode",
        &[
            "blend_mix",
            "blend_add",
            "blend_sub",
            "blend_mul",
            "blend_premul_alpha",
        ],
    ),
    ("cull_mode", &["cull_back", "cull_front", "cull_disabled"]),
    (
        "depth_draw_mode",
        &["depth_draw_opaque", "depth_draw_always", "depth_draw_never"],
    ),
    (
        "diffuse_mode",
        &[
            "diffuse_burley",
            "diffuse_lambert",
            "diffuse_lambert_wrap",
            "diffuse_toon",
        ],
    ),
    (
        "specular_mode",
        &["specular_schlick_ggx", "specular_toon", "specular_disabled"],
    ),
    ("shading_mode", &["unshaded", "", "vertex_lighting"]),
    ("transparency", &["", "", "", "", "depth_prepass_alpha"]),
    ("no_depth_test", &["", "depth_test_disabled"]),
    ("disable_receive_shadows", &["", "shadows_disabled"]),
    ("disable_ambient_light", &["", "ambient_light_disabled"]),
    ("disable_fog", &["", "fog_disabled"]),
];

const FILTERS: [&str; 6] = [
    "filter_nearest",
    "filter_linear",
    "filter_nearest_mipmap",
    "filter_linear_mipmap",
    "filter_nearest_mipmap_anisotropic",
    "filter_linear_mipmap_anisotropic",
];

/// What the shader has no code for. Each is off when false or 0.
const LOST: [&str; 22] = [
    "anisotropy_enabled",
    "heightmap_enabled",
    "subsurf_scatter_enabled",
    "refraction_enabled",
    "detail_enabled",
    "bent_normal_enabled",
    "billboard_mode",
    "fixed_size",
    "use_point_size",
    "use_particle_trails",
    "use_z_clip_scale",
    "use_fov_override",
    "proximity_fade_enabled",
    "distance_fade_mode",
    "stencil_mode",
    "shadow_to_opacity",
    "ao_on_uv2",
    "emission_on_uv2",
    "albedo_texture_msdf",
    "alpha_antialiasing_mode",
    "depth_test",
    "disable_specular_occlusion",
];

fn number(material: &Gd<BaseMaterial3D>, property: &str) -> usize {
    material
        .get(property)
        .try_to_relaxed::<i64>()
        .unwrap_or_default() as usize
}

/// `samplers` is the macros that say where each texture is.
pub fn shader_code(material: &Gd<BaseMaterial3D>, samplers: &str) -> String {
    let number = |property| number(material, property);
    let modes = RENDER_MODES
        .iter()
        .filter_map(|(property, modes)| modes.get(number(property)).copied());
    let modes: Vec<&str> = modes.filter(|mode| !mode.is_empty()).collect();
    let mut code = format!("shader_type spatial;\nrender_mode {};\n", modes.join(", "));
    let switches = FEATURES
        .iter()
        .map(|&(property, name)| (number(property) != 0, name))
        .chain([
            (material.is_class("ORMMaterial3D"), "ORM"),
            (number("emission_operator") != 0, "EMISSION_MULTIPLY"),
            (number("diffuse_mode") == 0, "DIFFUSE_BURLEY"),
            (number("diffuse_mode") == 2, "DIFFUSE_WRAP"),
            (number("diffuse_mode") == 3, "DIFFUSE_TOON"),
            (number("specular_mode") == 1, "SPECULAR_TOON"),
            (number("specular_mode") == 2, "NO_SPECULAR"),
            (number("shading_mode") != 1, "NO_PIXEL_LIGHT"),
            (number("transparency") != 0, "ALPHA"),
            (number("transparency") == 2, "ALPHA_SCISSOR"),
            (number("transparency") == 3, "ALPHA_HASH"),
        ]);
    code.extend(
        switches
            .filter(|(on, _)| *on)
            .map(|(_, name)| format!("#define _USE_{name}\n")),
    );
    let filter = FILTERS[number("texture_filter").min(FILTERS.len() - 1)];
    let repeat = if number("texture_repeat") != 0 {
        "repeat_enable"
    } else {
        "repeat_disable"
    };
    code + &format!(
        "{samplers}#define _SAMPLING {filter}, {repeat}\n#include \"{SHADERS}/standard_blend.gdshaderinc\"\n"
    )
}

/// The properties of `material` that are in use and that its blended form cannot show.
pub fn lost_features(material: &Gd<BaseMaterial3D>) -> Vec<&'static str> {
    LOST.into_iter()
        .filter(|property| number(material, property) != 0)
        .collect()
}
