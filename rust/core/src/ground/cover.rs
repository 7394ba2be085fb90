//! Which ground layer shows where. `ground.gdshaderinc` makes the same choice for each pixel, and
//! roughens the borders with noise.

use std::sync::{Arc, LazyLock};

use glam::{DVec2, Vec3, Vec4};

use crate::field::{Field, Layer, Mask, PAINT_LAYERS};
use crate::ground::textures::Picture;
use crate::math::{Area, Bounds};

pub const MAX_GROUND_LAYERS: usize = PAINT_LAYERS;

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

    fn weight(self, slope: f32, height: f32) -> f32 {
        (Vec4::new(slope, slope, height, height) * self.scale + self.bias)
            .min_element()
            .clamp(0.0, 1.0)
    }
}

/// Decoded by whoever needs it first, so that no answer is ever given without it.
pub type LazyPicture = LazyLock<Option<Picture>, Box<dyn FnOnce() -> Option<Picture> + Send>>;

/// A picture whose channels place layers.
#[derive(Clone)]
pub struct Splat {
    pub picture: Arc<LazyPicture>,
    pub area: Area,
    /// The layer that red, green, blue and alpha each stand for.
    pub layers: [Option<usize>; 4],
}

#[derive(Clone, Default)]
pub struct Cover {
    /// One for each layer. Later layers lie on top, and the first shows where no rule holds.
    pub rules: Vec<Rule>,
    /// One for each layer, too.
    pub masks: Vec<Option<Mask>>,
    pub splat: Option<Splat>,
}

impl Cover {
    /// The share of each layer at a place, summing to 1. `paint` is the field's paint there.
    #[inline]
    pub fn weights(
        &self,
        position: DVec2,
        height: f32,
        normal: Vec3,
        paint: [u8; MAX_GROUND_LAYERS],
    ) -> [f32; MAX_GROUND_LAYERS] {
        let (mut weights, mut left) = ([0.0; MAX_GROUND_LAYERS], 1.0);
        if paint != [0; MAX_GROUND_LAYERS] {
            weights = paint.map(|weight| f32::from(weight) / 255.0);
            weights[self.rules.len()..].fill(0.0);
            left = (1.0 - weights.iter().sum::<f32>()).max(0.0);
        }
        if let Some(splat) = &self.splat {
            let channels = splat.channels(position);
            let scale = left / channels.element_sum().max(1.0);
            for (layer, share) in splat.layers.iter().zip((channels * scale).to_array()) {
                weights[layer.unwrap_or_default()] += share;
                left -= share;
            }
        }
        let slope = slope_degrees(normal.y);
        for (weight, rule) in weights.iter_mut().zip(&self.rules).rev() {
            let share = rule.weight(slope, height).min(left);
            *weight += share;
            left -= share;
        }
        weights[0] += left;
        weights
    }
}

impl Splat {
    fn channels(&self, position: DVec2) -> Vec4 {
        let uv = (position - self.area.min) / (self.area.max - self.area.min);
        if uv.min_element() < 0.0 || uv.max_element() > 1.0 {
            return Vec4::ZERO;
        }
        let Some(picture) = &**self.picture else {
            return Vec4::ZERO;
        };
        let size = DVec2::new(picture.width as f64, picture.height as f64);
        let at = (uv * size).min(size - 1.0).as_usizevec2();
        let pixel = picture.pixels[at.y * picture.width + at.x];
        Vec4::from(std::array::from_fn(|channel| {
            self.layers[channel].map_or(0.0, |_| f32::from(pixel[channel]) / 255.0)
        }))
    }
}

/// The arc cosine within 0.01 degrees, by arithmetic alone so that every machine places the same
/// plants. The coefficients are Abramowitz and Stegun's, 4.4.45.
fn slope_degrees(up: f32) -> f32 {
    let up = up.clamp(0.0, 1.0);
    ((1.0 - up).sqrt() * (1.570_728_8 + up * (-0.212_114_4 + up * (0.074_261 - up * 0.018_729_3))))
        .to_degrees()
}

/// The rectangle of the field's first height map.
pub fn mapped_area(field: &Field) -> Option<Area> {
    field.layers.iter().find_map(Layer::pixel_area)
}

/// Where the built-in sand ends and the built-in snow begins, for a terrain with no layers of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeightBands {
    pub sand: Option<f32>,
    pub snow: Option<f32>,
}

impl HeightBands {
    /// Sand takes the lowest land, and snow the highest where that is far above it.
    pub fn of(field: &Field) -> Self {
        let mut heights = Self::survey(field);
        heights.sort_by(f32::total_cmp);
        let share = |percent: usize| heights[heights.len() * percent / 100];
        let relief = Bounds::of([share(1), share(99)]);
        Self {
            sand: (relief.high - relief.low > 10.0).then(|| share(2) + 2.0),
            snow: (relief.high - relief.low > 300.0)
                .then(|| share(85).max(relief.low + 0.65 * (relief.high - relief.low))),
        }
    }

    /// Heights from all over the field's maps, or else from 60 km around its origin.
    fn survey(field: &Field) -> Vec<f32> {
        const SIDE: usize = 32;
        let area = mapped_area(field).unwrap_or(Area::around(DVec2::ZERO, 30_000.0));
        let place = |index: usize| {
            (DVec2::new((index % SIDE) as f64, (index / SIDE) as f64) + 0.5) / SIDE as f64
        };
        let (xs, zs): (Vec<f64>, Vec<f64>) = (0..SIDE * SIDE)
            .map(|index| <(f64, f64)>::from(area.min + (area.max - area.min) * place(index)))
            .unzip();
        let mut heights = vec![0.0; xs.len()];
        // Without edits, which would move the bands at the next load.
        Field::new(field.cell_size, field.layers.clone()).sample(&xs, &zs, &mut heights);
        heights
    }
}
