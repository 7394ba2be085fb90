//! The ground of a terrain with no `ground_layers`.

use godot::prelude::*;
use terrain_core::field::{Band, Field, MAX_SHELTER, Mask, Measure, SNOW_RADIUS, Traits};
use terrain_core::ground::textures::BuiltIn;
use terrain_core::ground::{HeightBands, Rule};

use super::{ANY_HEIGHT, GroundLayer, LayerSettings, TextureSet};

/// In the order of `GroundLayer`'s constants, from 1.
pub const KINDS: [(&str, BuiltIn); 10] = [
    ("Grass", BuiltIn::Grass),
    ("Rock", BuiltIn::Rock),
    ("Sand", BuiltIn::Sand),
    ("Snow", BuiltIn::Snow),
    ("Dirt", BuiltIn::Dirt),
    ("Forest Floor", BuiltIn::ForestFloor),
    ("Gravel", BuiltIn::Gravel),
    ("Scree", BuiltIn::Scree),
    ("Mud", BuiltIn::Mud),
    ("Sandstone", BuiltIn::Sandstone),
];

/// The tile size, colour variation and zone of the first kinds, which are a terrain's built-in layers.
const LAYERS: [(f32, f32, Option<Zone>); 5] = [
    (3.0, 1.0, None),
    (5.0, 0.9, None),
    (4.0, 0.25, Some(Zone::Shore)),
    (6.0, 0.05, Some(Zone::Snow)),
    (3.0, 0.5, Some(Zone::Beds)),
];
const ROCK: usize = 1;
/// The least slope and its blend.
const ROCK_SLOPE: [f32; 2] = [32.0, 10.0];
const ROCK_STRATA: Vector2 = Vector2::new(0.35, 0.25);

/// The names of a terrain's built-in layers.
pub const NAMES: [&str; 5] = [KINDS[0].0, KINDS[1].0, KINDS[2].0, KINDS[3].0, KINDS[4].0];

/// In the order of `GroundLayer`'s constants, from 1.
#[derive(Clone, Copy, PartialEq)]
pub enum Zone {
    Shore = 1,
    Snow,
    Beds,
}

/// The fixed id by which a terrain recognises a copy of its built-in layer with this index.
pub fn id(index: usize) -> u64 {
    Traits::hash(format!("built-in {}", NAMES[index]).as_bytes())
}

/// New resources that look and lie as [`layers`] do.
pub fn resources(flat_shading: bool) -> Vec<Gd<GroundLayer>> {
    let make = |(index, (tile_size, color_variation, zone)): (usize, (f32, f32, Option<Zone>))| {
        let mut resource = GroundLayer::new_gd();
        resource.set_name(NAMES[index]);
        let mut layer = resource.bind_mut();
        layer.set_id(id(index));
        match flat_shading {
            true => layer.albedo_color.set(average_color(KINDS[index].1)),
            false => layer.built_in.set(index as i32 + 1),
        }
        layer.tile_size.set(tile_size.into());
        layer.color_variation.set(color_variation.into());
        layer.zone.set(zone.map_or(0, |it| it as i32));
        if index == ROCK {
            layer.min_slope.set(ROCK_SLOPE[0].into());
            layer.slope_blend.set(ROCK_SLOPE[1].into());
            layer.strata.set(ROCK_STRATA.x.into());
            (layer.strata_dip).set(f64::from(ROCK_STRATA.y).atan().to_degrees());
        }
        drop(layer);
        resource
    };
    LAYERS.into_iter().enumerate().map(make).collect()
}

/// Gives a layer that has a zone its rule and its mask on this field.
pub fn place(layer: &mut LayerSettings, bands: impl Fn() -> HeightBands, field: &Field) {
    let Some(zone) = layer.zone else { return };
    let (any, bands) = (ANY_HEIGHT as f32, bands());
    (layer.rule, layer.mask) = match (zone, bands.sand, bands.snow) {
        (Zone::Shore, Some(line), _) => (Rule::new([0.0, 28.0], 8.0, [-any, line], 2.5), None),
        (Zone::Snow, _, Some(line)) if field.layers.has_erosion() => {
            let (softness, radius) = (30.0, SNOW_RADIUS);
            let band = Band::between(line, f32::INFINITY, softness);
            (
                Rule::new([0.0, 43.0], 5.0, [line - MAX_SHELTER - softness, any], 1.0),
                Some(Mask::new(Measure::SnowHeight { radius }, band)),
            )
        }
        // A mask would move the plants of older scenes, and uneroded land has few hollows.
        (Zone::Snow, _, Some(line)) => (Rule::new([0.0, 41.0], 10.0, [line, any], 70.0), None),
        (Zone::Beds, sand, _) if field.has_rivers() => {
            let beach = sand.filter(|_| field.layers.sea_level().is_some());
            let bed = Band::between(0.0, 0.8, 1.6);
            (
                Rule::new([0.0, 45.0], 10.0, [beach.unwrap_or(-any), any], 2.5),
                Some(Mask::new(Measure::WaterDistance { counts_sea: false }, bed)),
            )
        }
        _ => (Rule::NOWHERE, None),
    };
}

/// Grass, rock, sand, snow and dirt, always in that order: paint refers to them by number.
pub fn layers(bands: HeightBands, field: &Field, flat_shading: bool) -> Vec<LayerSettings> {
    let heights = [-ANY_HEIGHT as f32, ANY_HEIGHT as f32];
    let make = |((_, kind), (tile_size, color_variation, zone))| {
        let mut layer = LayerSettings {
            textures: TextureSet {
                built_in: Some(kind),
                ..TextureSet::default()
            },
            color: Color::WHITE,
            tile_size,
            color_variation,
            rule: Rule::new([0.0, 90.0], 8.0, heights, 1.0),
            zone,
            ..LayerSettings::absent()
        };
        place(&mut layer, || bands, field);
        layer
    };
    let mut layers = Vec::from_iter(KINDS.into_iter().zip(LAYERS).map(make));
    layers[ROCK].rule = Rule::new([ROCK_SLOPE[0], 90.0], ROCK_SLOPE[1], heights, 1.0);
    layers[ROCK].strata = ROCK_STRATA;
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
