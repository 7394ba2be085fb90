//! One step of a field: a source of heights, and how it meets the ground below.

use super::{BATCH, Below, MAX_HEIGHT, Mask, Mosaic, PlacedMap};
use crate::math::{Area, Bounds};
use crate::noise::Noise;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Blend {
    #[default]
    Add,
    Multiply,
    Min,
    Max,
    Replace,
}

impl Blend {
    /// In the order of their numbers, which scenes and saves store.
    pub const ALL: [Self; 5] = [
        Self::Add,
        Self::Multiply,
        Self::Min,
        Self::Max,
        Self::Replace,
    ];

    #[inline]
    pub fn of(self, below: f32, value: f32) -> f32 {
        let blended = match self {
            Self::Add => below + value,
            Self::Multiply => below * value,
            // Not `f32::min`: which zero it gives for -0 and 0 depends on the processor.
            Self::Min if value < below => value,
            Self::Max if value > below => value,
            Self::Min | Self::Max => below,
            Self::Replace => value,
        };
        blended.clamp(-MAX_HEIGHT, MAX_HEIGHT)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Noise {
        noise: Noise,
        amplitude: f32,
        offset: f32,
    },
    Map(PlacedMap),
    Mosaic(PlacedMap<Mosaic>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub source: Source,
    pub blend: Blend,
    pub mask: Option<Mask>,
}

impl Layer {
    pub fn new(source: Source) -> Self {
        Self {
            source,
            blend: Blend::Add,
            mask: None,
        }
    }

    /// Blends this layer into at most `BATCH` heights.
    pub(super) fn apply(&self, below: Below, xs: &[f64], zs: &[f64], heights: &mut [f32]) {
        let values = &mut [0.0; BATCH][..heights.len()];
        if self.covers_everything() {
            self.values(xs, zs, values);
            for (height, &value) in heights.iter_mut().zip(&*values) {
                *height = self.blend.of(*height, value);
            }
            return;
        }
        let weights = &mut [0.0; BATCH][..heights.len()];
        self.weights(below, xs, zs, weights);
        if weights.iter().all(|&weight| weight == 0.0) {
            return;
        }
        self.values(xs, zs, values);
        for ((height, &value), &weight) in heights.iter_mut().zip(&*values).zip(&*weights) {
            // The same bits as when the whole batch is skipped above.
            if weight > 0.0 {
                *height = *height * (1.0 - weight) + self.blend.of(*height, value) * weight;
            }
        }
    }

    fn covers_everything(&self) -> bool {
        self.mask.is_none() && self.area() == Area::EVERYWHERE
    }

    fn values(&self, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        match &self.source {
            Source::Noise {
                noise,
                amplitude,
                offset,
            } => {
                noise.sample(xs, zs, out);
                for value in out {
                    *value = *value * amplitude + offset;
                }
            }
            Source::Map(map) => map.sample(xs, zs, out),
            Source::Mosaic(map) => map.sample(xs, zs, out),
        }
    }

    fn weights(&self, below: Below, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        match &self.mask {
            None => out.fill(1.0),
            Some(mask) => mask.over(below, xs, zs, out),
        }
        match &self.source {
            Source::Noise { .. } => {}
            Source::Map(map) => map.fade(xs, zs, out),
            Source::Mosaic(map) => map.fade(xs, zs, out),
        }
    }

    /// Its height over flat ground, clamped to 0..1.
    pub(super) fn as_mask(&self, below: Below, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        let values = &mut [0.0; BATCH][..out.len()];
        self.weights(below, xs, zs, out);
        self.values(xs, zs, values);
        for (weight, value) in out.iter_mut().zip(values) {
            *weight = (*weight * *value).clamp(0.0, 1.0);
        }
    }

    /// Outside this, the layer changes nothing.
    pub fn area(&self) -> Area {
        match &self.source {
            Source::Noise { .. } => Area::EVERYWHERE,
            Source::Map(map) => map.area(),
            Source::Mosaic(map) => map.area(),
        }
    }

    /// The most that the ground rises in a metre with this layer, where that is known.
    pub(super) fn steepest_over(&self, below: f64) -> Option<f64> {
        let own = match &self.source {
            Source::Noise {
                noise, amplitude, ..
            } if self.mask.is_none() => noise.steepest()? * f64::from(amplitude.abs()),
            _ => return None,
        };
        match self.blend {
            Blend::Add => Some(below + own),
            Blend::Min | Blend::Max | Blend::Replace => Some(below.max(own)),
            Blend::Multiply => None,
        }
    }

    pub(super) fn bounds_over(&self, below: Bounds) -> Bounds {
        let own = match &self.source {
            Source::Noise {
                noise,
                amplitude,
                offset,
            } => Bounds::of([-1.0, 1.0].map(|sign| sign * noise.bound() * amplitude + offset)),
            Source::Map(map) => map.bounds(),
            Source::Mosaic(map) => map.bounds(),
        };
        // Each blend is monotonic in either argument, so its extremes lie at the corners.
        let corners = [below.low, below.high]
            .into_iter()
            .flat_map(|below| [own.low, own.high].map(|own| self.blend.of(below, own)));
        if self.covers_everything() {
            Bounds::of(corners)
        } else {
            Bounds::of(corners).union(below)
        }
    }
}
