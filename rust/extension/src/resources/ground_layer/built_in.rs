//! The ground of a terrain with no `ground_layers`.

use godot::prelude::*;
use terrain_core::field::{Band, Field, MAX_SHELTER, Mask, Measure, SNOW_RADIUS};
use terrain_core::ground::textures::BuiltIn;
use terrain_core::ground::{HeightBands, Rule};

use super::{ANY_HEIGHT, GroundLayer, LayerSettings, TextureSet};

/// In the order of `GroundLayer`'s constants, from 1.
pub const NAMES: [&str; 5] = ["Grass", "Rock", "Sand", "Snow", "Dirt"];

/// What stands for each of [`layers`] in an answer to a script.
pub fn resources() -> Vec<Gd<GroundLayer>> {
    let named = |(kind, name): (i32, &str)| {
        let mut layer = GroundLayer::new_gd();
        layer.set_name(name);
        layer.bind_mut().built_in.set(kind);
        layer
    };
    (1..).zip(NAMES).map(named).collect()
}

/// Grass, rock, sand, snow and dirt, always in that order: paint refers to them by number.
pub fn layers(bands: HeightBands, field: &Field, flat_shading: bool) -> Vec<LayerSettings> {
    let any = ANY_HEIGHT as f32;
    let layer = |kind: BuiltIn, tile_size, color_variation, rule: Option<Rule>| LayerSettings {
        textures: TextureSet {
            built_in: Some(kind),
            ..TextureSet::default()
        },
        color: Color::WHITE,
        tile_size,
        color_variation,
        rule: rule.unwrap_or(Rule::NOWHERE),
        ..LayerSettings::absent()
    };
    let sand = |line| Rule::new([0.0, 28.0], 8.0, [-any, line], 2.5);
    let snow = |line| Rule::new([0.0, 41.0], 10.0, [line, any], 70.0);
    let mut layers = vec![
        layer(
            BuiltIn::Grass,
            3.0,
            1.0,
            Some(Rule::new([0.0, 90.0], 8.0, [-any, any], 1.0)),
        ),
        layer(
            BuiltIn::Rock,
            5.0,
            0.9,
            Some(Rule::new([32.0, 90.0], 10.0, [-any, any], 1.0)),
        ),
        layer(BuiltIn::Sand, 4.0, 0.25, bands.sand.map(sand)),
        layer(BuiltIn::Snow, 6.0, 0.05, bands.snow.map(snow)),
        layer(BuiltIn::Dirt, 3.0, 0.5, None),
    ];
    layers[1].strata = Vector2::new(0.35, 0.25);
    // A mask would move the plants of older scenes, and uneroded land has few hollows.
    if let Some(line) = bands.snow.filter(|_| field.layers.has_erosion()) {
        let softness = 30.0;
        let measure = Measure::SnowHeight {
            radius: SNOW_RADIUS,
        };
        layers[3].mask = Some(Mask::new(
            measure,
            Band::between(line, f32::INFINITY, softness),
        ));
        layers[3].rule = Rule::new([0.0, 43.0], 5.0, [line - MAX_SHELTER - softness, any], 1.0);
    }
    if let Some(dirt) = layers.last_mut().filter(|_| field.has_rivers()) {
        let bed = Band::between(0.0, 0.8, 1.6);
        dirt.mask = Some(Mask::new(Measure::WaterDistance { counts_sea: false }, bed));
        dirt.rule = Rule::new(
            [0.0, 45.0],
            10.0,
            [
                bands
                    .sand
                    .filter(|_| field.layers.sea_level().is_some())
                    .unwrap_or(-any),
                any,
            ],
            2.5,
        );
    }
    for (index, layer) in layers.iter_mut().enumerate() {
        // Faces of one colour are the point of flat shading, and unused textures slow the start.
        let unused = layer.rule == Rule::NOWHERE && index >= field.painted_layers();
        if let Some(kind) = layer.textures.built_in.take_if(|_| flat_shading || unused) {
            layer.color = average_color(kind);
        }
    }
    layers
}

pub fn average_color(kind: BuiltIn) -> Color {
    let color = kind.color();
    Color::from_rgb(color.x, color.y, color.z)
}
