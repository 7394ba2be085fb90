//! How much something counts at each place, from 0 to 1.

use super::{BATCH, Field, Layer};

/// The ground that a mask on a layer reads: the layers before that one.
#[derive(Clone, Copy)]
pub struct Below<'a> {
    pub cell_size: f64,
    pub layers: &'a [Layer],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mask(Box<Layer>);

impl Mask {
    /// The layer's height over flat ground, clamped to 0..1.
    pub fn of_layer(layer: Layer) -> Self {
        Self(Box::new(layer))
    }

    /// How far from a point the ground can change its weight, in metres.
    pub fn reach(&self, _cell_size: f64) -> f64 {
        0.0
    }

    /// The weights over the finished ground, for ground layers and plants.
    pub fn sample(&self, ground: &Field, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        let points = xs.chunks(BATCH).zip(zs.chunks(BATCH));
        for ((xs, zs), out) in points.zip(out.chunks_mut(BATCH)) {
            self.over(ground.below_edits(), xs, zs, out);
        }
    }

    /// At most `BATCH` weights.
    pub(super) fn over(&self, below: Below, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        self.0.as_mask(below, xs, zs, out);
    }
}
