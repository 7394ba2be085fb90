//! Which ground layer shows where. `ground_layers.gdshaderinc` makes the same choice for each pixel,
//! and roughens the borders with noise.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::{DVec2, Vec2, Vec4, Vec4Swizzles};

use super::Filter;
use crate::field::{Mask, PAINT_LAYERS};
use crate::ground::textures::Picture;
use crate::math::Area;

pub const MAX_GROUND_LAYERS: usize = PAINT_LAYERS;

/// The share of each layer at a place. They sum to 1.
pub type Weights = [f32; MAX_GROUND_LAYERS];

/// Four borders: the least and greatest slope, then the least and greatest height. A value times
/// `scale` plus `bias` runs from 0 outside a border to 1 inside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    pub scale: Vec4,
    pub bias: Vec4,
}

impl Rule {
    /// Far enough past a border that no noise brings it back.
    const CLEAR: f32 = 8.0;

    pub const NOWHERE: Self = Self {
        scale: Vec4::ZERO,
        bias: Vec4::splat(-Self::CLEAR),
    };

    /// Slopes are in degrees. Each border lies in the middle of its blend.
    pub fn new(slopes: [f32; 2], slope_blend: f32, heights: [f32; 2], height_blend: f32) -> Self {
        let limits = Vec4::new(slopes[0], slopes[1], heights[0], heights[1]);
        let scale = Vec4::new(slope_blend, -slope_blend, height_blend, -height_blend).recip();
        let mut rule = Self {
            scale,
            bias: 0.5 - limits * scale,
        };
        // Level ground is wholly inside a range that starts at 0 degrees, not on its border.
        for (border, open) in [(0, slopes[0] <= 0.0), (1, slopes[1] >= 90.0)] {
            if open {
                (rule.scale[border], rule.bias[border]) = (0.0, Self::CLEAR);
            }
        }
        rule
    }

    /// The slope from which it holds, if it is for cliffs: for all steeper ground, at any height.
    fn cliff_slope(self) -> Option<f32> {
        let is_for_cliffs = self.scale.x > 0.0
            && [-50_000.0, 50_000.0].map(|height| self.weight(180.0, height)) == [1.0; 2];
        is_for_cliffs.then(|| (0.5 - self.bias.x) / self.scale.x)
    }

    fn weight(self, slope: f32, height: f32) -> f32 {
        (Vec4::new(slope, slope, height, height) * self.scale + self.bias)
            .min_element()
            .clamp(0.0, 1.0)
    }
}

/// Decoded by whoever needs it first, so that no answer is ever given without it.
pub type LazyPicture = LazyLock<Option<Picture>, Box<dyn FnOnce() -> Option<Picture> + Send>>;

/// A picture whose channels place layers.
#[derive(Clone, Debug)]
pub struct Splat {
    pub picture: Arc<LazyPicture>,
    pub area: Area,
    /// The layer that red, green, blue and alpha each stand for.
    pub layers: [Option<usize>; 4],
}

#[derive(Clone, Debug, Default)]
pub struct Cover {
    /// One for each layer. Later layers lie on top, and the first shows where no rule holds.
    pub rules: Vec<Rule>,
    /// One for each layer, too. It multiplies with the layer's rule.
    pub masks: Vec<Option<Mask>>,
    /// The biome of each of the last layers. The layers before those are the terrain's own.
    pub biomes: Vec<usize>,
    pub splat: Option<Splat>,
    /// Whether rules read the slope of each triangle, and not that of the smooth ground.
    pub is_flat_shaded: bool,
}

impl Cover {
    /// How many layers are the terrain's own. Only those can be painted.
    pub fn own_layers(&self) -> usize {
        self.rules.len() - self.biomes.len()
    }

    pub fn biome_of(&self, layer: usize) -> Option<usize> {
        self.biomes
            .get(layer.checked_sub(self.own_layers())?)
            .copied()
    }

    /// The layers that a biome has added.
    pub fn layers_of(&self, biome: usize) -> Range<usize> {
        let end = |biome| self.own_layers() + self.biomes.partition_point(|&it| it < biome);
        end(biome)..end(biome + 1)
    }

    /// Lays a biome's layer on top. One with no limits of slope gives way to the terrain's cliffs.
    pub fn add_to_biome(&mut self, biome: usize, mut rule: Rule, mask: Option<Mask>) {
        let own = self.rules.iter().zip(&self.masks).take(self.own_layers());
        let cliffs = own.skip(1).filter(|it| it.1.is_none());
        let cliffs = cliffs.filter_map(|(rule, _)| Some((rule.cliff_slope()?, rule)));
        if let Some((_, cliff)) = cliffs.min_by(|a, b| a.0.total_cmp(&b.0))
            && rule.bias.xy() == Vec2::splat(Rule::CLEAR)
            && rule.scale.xy() == Vec2::ZERO
        {
            (rule.scale.y, rule.bias.y) = (-cliff.scale.x, 1.0 - cliff.bias.x);
        }
        self.rules.push(rule);
        self.masks.push(mask);
        self.biomes.push(biome);
    }

    /// The layers whose masks can hide them, in order. The first layer shows under any mask.
    pub fn masked_layers(&self) -> impl Iterator<Item = (usize, &Mask)> {
        let layers = self.rules.iter().zip(&self.masks).enumerate().skip(1);
        layers.filter_map(|(layer, (rule, mask))| {
            Some((layer, mask.as_ref().filter(|_| *rule != Rule::NOWHERE)?))
        })
    }

    /// How far from a point the ground can change one of its masks, in metres.
    pub fn mask_reach(&self, cell_size: f64) -> f64 {
        let reaches = self.masked_layers().map(|(_, mask)| mask.reach(cell_size));
        reaches.fold(0.0, f64::max)
    }

    /// The layer that has the greatest share, or the first of those that have.
    #[inline]
    pub fn strongest(&self, weights: &Weights) -> usize {
        let stronger = |best: usize, layer: usize| match weights[layer] > weights[best] {
            true => layer,
            false => best,
        };
        (1..self.rules.len()).fold(0, stronger)
    }

    /// The layer that the rules put on the steepest ground of a biome, or outside all, masks aside.
    pub fn cliff_layer(&self, biome: Option<usize>) -> usize {
        let mask = |layer| f32::from(self.masks.get(layer).is_none_or(Option::is_none));
        let share = |it| f32::from(Some(it) == biome);
        self.strongest(&self.weigh(None, Vec4::ZERO, (0.0, 0.2), mask, share))
    }

    /// Paint comes first, the splat map takes from what that leaves, and rules fill the rest from the
    /// last layer down. `up` is the normal's y, and `mask` is asked only for layers that could show.
    /// The layers of a biome together take no more than its `share`.
    #[inline]
    pub(super) fn weigh(
        &self,
        paint: Option<Weights>,
        splat: Vec4,
        (height, up): (f32, f32),
        mask: impl Fn(usize) -> f32,
        share: impl Fn(usize) -> f32,
    ) -> Weights {
        let (mut weights, mut left) = ([0.0; MAX_GROUND_LAYERS], 1.0);
        if let Some(paint) = paint {
            let paint = &paint[..self.own_layers()];
            weights[..paint.len()].copy_from_slice(paint);
            left = (1.0 - paint.iter().sum::<f32>()).max(0.0);
        }
        if let Some(Splat { layers, .. }) = &self.splat {
            let scale = left / splat.element_sum().max(1.0);
            for (layer, share) in layers.iter().zip((splat * scale).to_array()) {
                weights[layer.unwrap_or_default()] += share;
                left -= share;
            }
        }
        let slope = slope_degrees(up);
        let (mut biome, mut whole, mut room) = (None, 1.0, 1.0);
        for (layer, (weight, rule)) in weights.iter_mut().zip(&self.rules).enumerate().rev() {
            if biome != self.biome_of(layer) {
                biome = self.biome_of(layer);
                whole = biome.map_or(1.0, &share);
                room = whole;
            }
            let mut taken = rule.weight(slope, height) * whole;
            if taken > 0.0 && left > 0.0 {
                taken *= mask(layer);
            }
            if biome.is_some() {
                // What one layer leaves to a cliff, the next does not take.
                let gentle = (slope * rule.scale.y + rule.bias.y).clamp(0.0, 1.0);
                taken = taken.min(room - whole * (1.0 - gentle)).max(0.0);
            }
            taken = taken.min(left);
            *weight += taken;
            (left, room) = (left - taken, room - taken);
        }
        weights[0] += left;
        weights
    }
}

impl Splat {
    /// Zero outside the map, and in the channels that place no layer.
    pub(super) fn channels(&self, position: DVec2, filter: Filter) -> Vec4 {
        let Some(uv) = map_uv(self.area, position) else {
            return Vec4::ZERO;
        };
        let Some(picture) = &**self.picture else {
            return Vec4::ZERO;
        };
        let pixel = match filter {
            Filter::Nearest => picture.nearest(uv),
            Filter::Linear => picture.linear(uv),
        };
        Vec4::from(std::array::from_fn(|channel| {
            self.layers[channel].map_or(0.0, |_| pixel[channel] / 255.0)
        }))
    }
}

/// From 0 to 1 across a map that covers `area`. `None` outside it.
pub(super) fn map_uv(area: Area, position: DVec2) -> Option<DVec2> {
    let uv = (position - area.min) / (area.max - area.min);
    (uv.min_element() >= 0.0 && uv.max_element() <= 1.0).then_some(uv)
}

/// The arc cosine within 0.01 degrees, by arithmetic alone so that every machine places the same
/// plants. The coefficients are Abramowitz and Stegun's, 4.4.45.
fn slope_degrees(up: f32) -> f32 {
    let up = up.clamp(0.0, 1.0);
    ((1.0 - up).sqrt() * (1.570_728_8 + up * (-0.212_114_4 + up * (0.074_261 - up * 0.018_729_3))))
        .to_degrees()
}
