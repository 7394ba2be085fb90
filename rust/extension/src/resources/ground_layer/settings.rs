//! A ground layer's properties as plain, checked data.

use godot::prelude::*;
use terrain_core::field::{MAX_HEIGHT, Mask};
use terrain_core::ground::Rule;

use super::built_in::{self, Zone};
use super::{ANY_HEIGHT, GroundLayer, TextureSet};
use crate::binding::problems::Problems;
use crate::resources::layers;

/// A layer's settings, checked.
#[derive(Clone, PartialEq)]
pub struct LayerSettings {
    pub textures: TextureSet,
    pub color: Color,
    pub tile_size: f32,
    pub normal_strength: f32,
    pub roughness: f32,
    pub break_tiling: bool,
    pub color_variation: f32,
    /// The strength of the strata, and how far they fall in a metre.
    pub strata: Vector2,
    pub rule: Rule,
    pub mask: Option<Mask>,
    /// [`built_in::place`] turns it into a rule and a mask.
    pub zone: Option<Zone>,
    pub splat_channel: Option<usize>,
}

impl LayerSettings {
    /// What stands in for an empty entry, so that the layers after it keep their numbers.
    pub fn absent() -> Self {
        Self {
            textures: TextureSet::default(),
            color: Color::GRAY,
            tile_size: 4.0,
            normal_strength: 1.0,
            roughness: 1.0,
            break_tiling: true,
            color_variation: 0.5,
            strata: Vector2::ZERO,
            rule: Rule::NOWHERE,
            mask: None,
            zone: None,
            splat_channel: None,
        }
    }
}

impl GroundLayer {
    pub fn read(&self, problems: &mut Problems) -> LayerSettings {
        let kinds = Vec::from_iter(
            [None]
                .into_iter()
                .chain(built_in::KINDS.map(|it| Some(it.1))),
        );
        let zones = [None, Some(Zone::Shore), Some(Zone::Snow), Some(Zone::Beds)];
        let maps = [
            &*self.albedo_texture,
            &*self.normal_texture,
            &*self.roughness_texture,
            &*self.ao_texture,
            &*self.height_texture,
        ];
        LayerSettings {
            textures: TextureSet {
                built_in: problems.choice("built_in", *self.built_in, &kinds),
                maps: maps.map(Clone::clone),
                directx_normals: *self.directx_normals,
            },
            color: *self.albedo_color,
            tile_size: problems.number("tile_size", *self.tile_size, 0.01..=2048.0, 4.0) as f32,
            normal_strength: problems.number(
                "normal_strength",
                *self.normal_strength,
                0.0..=16.0,
                1.0,
            ) as f32,
            roughness: problems.number("roughness", *self.roughness, 0.0..=1.0, 1.0) as f32,
            break_tiling: *self.break_tiling,
            color_variation: problems.number(
                "color_variation",
                *self.color_variation,
                0.0..=2.0,
                0.5,
            ) as f32,
            strata: Vector2::new(
                problems.number("strata", *self.strata, 0.0..=2.0, 0.0) as f32,
                problems
                    .number("strata_dip", *self.strata_dip, -80.0..=80.0, 0.0)
                    .to_radians()
                    .tan() as f32,
            ),
            rule: if self.has_own_rule() {
                self.rule(problems)
            } else {
                Rule::NOWHERE
            },
            mask: layers::read_mask(self.mask.clone().filter(|_| self.has_own_rule()), problems),
            zone: (problems.choice("zone", *self.zone, &zones)).filter(|_| *self.automatic),
            splat_channel: problems.choice(
                "splat_channel",
                *self.splat_channel,
                &[None, Some(0), Some(1), Some(2), Some(3)],
            ),
        }
    }

    fn rule(&self, problems: &mut Problems) -> Rule {
        // An infinite limit is a fair way to say "none".
        let most = 2.0 * f64::from(MAX_HEIGHT);
        let mut number = |property, value, allowed, fallback| {
            problems.number(property, value, allowed, fallback) as f32
        };
        let slopes = [
            number("min_slope", *self.min_slope, 0.0..=90.0, 0.0),
            number("max_slope", *self.max_slope, 0.0..=90.0, 90.0),
        ];
        let heights = [
            number(
                "min_height",
                self.min_height.clamp(-most, most),
                -most..=most,
                -ANY_HEIGHT,
            ),
            number(
                "max_height",
                self.max_height.clamp(-most, most),
                -most..=most,
                ANY_HEIGHT,
            ),
        ];
        let slope_blend = number("slope_blend", *self.slope_blend, 0.01..=90.0, 8.0);
        let height_blend = number("height_blend", *self.height_blend, 0.01..=1e5, 4.0);
        for (what, [min, max]) in [("slope", slopes), ("height", heights)] {
            if min > max {
                problems.add(format!(
                    "min_{what} is above max_{what}, so the layer lies nowhere. Swap them."
                ));
            }
        }
        Rule::new(slopes, slope_blend, heights, height_blend)
    }
}
