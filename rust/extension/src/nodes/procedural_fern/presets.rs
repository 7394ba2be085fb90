//! The properties that make one species of plant, and some sets of them.

use godot::prelude::*;

use super::ProceduralFern;
use crate::binding::presets::form;

form! {
    ProceduralFern;
    leaf_count: i64,
    segments: i64,
    leaf_length: f64,
    leaf_width: f64,
    leaf_taper: f64,
    pitch: f64,
    pitch_spread: f64,
    bend_strength: f64,
    base_radius: f64,
    variation: f64,
    leaf_shape: i32,
    leaf_color: Color,
    tip_color: Color,
    flower_share: f64,
    ground_blend: f64,
    translucency: f64,
    roughness: f64,
    flexibility: f64,
    detail_distance: f64,
}

pub const FERN: Form = Form {
    leaf_count: 20,
    segments: 8,
    leaf_length: 1.0,
    leaf_width: 0.32,
    leaf_taper: 0.0,
    pitch: 24.0,
    pitch_spread: 19.0,
    bend_strength: 0.62,
    base_radius: 0.03,
    variation: 0.6,
    leaf_shape: 0,
    leaf_color: Color::from_rgb(0.28, 0.46, 0.19),
    tip_color: Color::from_rgb(0.48, 0.63, 0.27),
    flower_share: 0.0,
    ground_blend: 0.1,
    translucency: 0.6,
    roughness: 0.65,
    flexibility: 1.0,
    detail_distance: 12.0,
};

const GRASS: Form = Form {
    leaf_count: 24,
    segments: 4,
    leaf_length: 0.46,
    leaf_width: 0.022,
    leaf_taper: 1.0,
    pitch: 10.0,
    pitch_spread: 10.0,
    bend_strength: 0.5,
    base_radius: 0.2,
    variation: 1.0,
    leaf_shape: 1,
    leaf_color: Color::from_rgb(0.31, 0.43, 0.14),
    tip_color: Color::from_rgb(0.48, 0.54, 0.25),
    flower_share: 0.0,
    ground_blend: 1.0,
    translucency: 0.5,
    roughness: 0.7,
    flexibility: 1.6,
    detail_distance: 7.0,
};

const MEADOW: Form = Form {
    leaf_count: 24,
    segments: 3,
    leaf_length: 0.5,
    leaf_width: 0.24,
    leaf_taper: 0.0,
    pitch: 12.0,
    pitch_spread: 12.0,
    bend_strength: 0.45,
    base_radius: 0.36,
    leaf_shape: 4,
    flower_share: 0.25,
    ..GRASS
};

const PALM: Form = Form {
    leaf_count: 28,
    segments: 12,
    leaf_length: 3.2,
    leaf_width: 1.2,
    leaf_taper: 0.0,
    pitch: 48.0,
    pitch_spread: 44.0,
    bend_strength: 0.55,
    base_radius: 0.1,
    variation: 0.6,
    leaf_shape: 2,
    leaf_color: Color::from_rgb(0.27, 0.41, 0.15),
    tip_color: Color::from_rgb(0.45, 0.55, 0.2),
    flower_share: 0.0,
    ground_blend: 0.0,
    translucency: 0.5,
    roughness: 0.45,
    flexibility: 0.6,
    detail_distance: 50.0,
};

const AGAVE: Form = Form {
    leaf_count: 36,
    segments: 8,
    leaf_length: 0.9,
    leaf_width: 0.2,
    leaf_taper: 1.0,
    pitch: 44.0,
    pitch_spread: 40.0,
    bend_strength: -0.12,
    base_radius: 0.04,
    variation: 0.35,
    leaf_shape: 3,
    leaf_color: Color::from_rgb(0.42, 0.57, 0.48),
    tip_color: Color::from_rgb(0.45, 0.61, 0.55),
    flower_share: 0.0,
    ground_blend: 0.0,
    translucency: 0.15,
    roughness: 0.55,
    flexibility: 0.05,
    detail_distance: 25.0,
};

const PRESETS: [(i32, Form); 5] = [
    (ProceduralFern::PRESET_FERN, FERN),
    (ProceduralFern::PRESET_GRASS, GRASS),
    (ProceduralFern::PRESET_PALM, PALM),
    (ProceduralFern::PRESET_AGAVE, AGAVE),
    (ProceduralFern::PRESET_MEADOW, MEADOW),
];
