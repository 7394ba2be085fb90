//! The values of Godot's `FastNoiseLite`, sixteen at a time, and smooth at any distance.
//!
//! The kernels are compiled for each instruction set and chosen at run time. A server and its
//! clients must agree to the bit, so they use only operations that IEEE 754 defines exactly: no
//! fused multiply-add, no approximation and nothing from the system's maths library.

mod cellular;
mod directions;
mod fractal;
mod ladder;
mod lattice;
mod position;
mod settings;
mod simplex;
mod square;
#[cfg(test)]
mod tests;
mod warp;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use fractal::FEW_POINTS;
use lattice::{CacheLine, Floats, LANES};
use position::{Coordinate, Doubles, Placement};
pub use settings::{
    CellularDistance, CellularReturn, FractalType, MAX_OCTAVES, NoiseSettings, NoiseType,
    WarpFractalType, WarpType,
};

/// Noise that is ready to sample, on any thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Noise {
    settings: NoiseSettings,
    placement: Placement,
    octaves: (i32, f32),
    warp_amplitude: f32,
    bound: f32,
    steepest: Option<f64>,
}

impl Noise {
    /// Noise whose value at `xz` is Godot's `get_noise_2dv(xz * scale)`.
    ///
    /// Settings are [repaired](NoiseSettings::repair) silently.
    pub fn new(mut settings: NoiseSettings, scale: f64) -> Self {
        settings.repair(&mut Vec::new());
        let octaves = fractal::octaves(&settings);
        let finest = fractal::largest(settings.frequency, settings.fractal_lacunarity, octaves.0);
        let (finest_warp, reach) = warp::extremes(&settings);
        let placement = Placement::new(scale, settings.offset, finest.max(finest_warp), reach);
        let unwarped = fractal::steepest(&settings).map(|it| it * placement.scale().abs());
        Self {
            placement,
            bound: fractal::bound(&settings),
            steepest: unwarped.filter(|it| it.is_finite() && !settings.domain_warp_enabled),
            octaves,
            warp_amplitude: warp::amplitude(&settings),
            settings,
        }
    }

    /// Makes it another noise of the same kind.
    pub fn shift_seed(&mut self, shift: i32) {
        self.settings.seed = self.settings.seed.wrapping_add(shift);
    }

    /// No value is farther from zero than this.
    pub fn bound(&self) -> f32 {
        self.bound
    }

    /// The most that the value changes over a metre, where that is known.
    pub fn steepest(&self) -> Option<f64> {
        self.steepest
    }

    /// Writes the value at each point to `out`, as far as the shortest slice goes.
    ///
    /// A point's value is finite, and the same on every CPU and in every batch.
    pub fn sample(&self, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        self.sample_with(Level::new(), xs, zs, out);
    }

    /// [`Self::sample`] with a chosen instruction set, to compare one with another.
    pub fn sample_with(&self, level: Level, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        dispatch!(level, simd => self.sample_lanes(simd, xs, zs, out));
    }

    #[inline(always)]
    fn sample_lanes<S: Simd>(&self, simd: S, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        // Makes the compiler align the stack. Vectors that spill across cache lines cost a third.
        std::hint::black_box(&mut CacheLine(0u8));
        let count = out.len().min(xs.len()).min(zs.len());
        for start in (0..count).step_by(LANES) {
            let range = start..count.min(start + LANES);
            let (xs, zs) = (
                load(simd, &xs[range.clone()]),
                load(simd, &zs[range.clone()]),
            );
            let out = &mut out[range];
            let few = out.len() <= FEW_POINTS;
            let near = self.placement.near(xs, zs);
            let mut values = Floats::splat(simd, 0.0);
            if near.any_true() {
                values = self.values::<S, Floats<S>>(xs, zs, few);
            }
            if near.any_false() {
                values = near.select(values, self.values::<S, Doubles<S>>(xs, zs, few));
            }
            if out.len() == LANES {
                values.store_slice(out);
            } else {
                for (out, value) in out.iter_mut().zip(values.to_array()) {
                    *out = value;
                }
            }
        }
    }

    #[inline(always)]
    fn values<S: Simd, C: Coordinate<S>>(
        &self,
        xs: Doubles<S>,
        zs: Doubles<S>,
        few: bool,
    ) -> Floats<S> {
        let mut points = self.placement.place::<S, C>(xs, zs);
        if self.settings.domain_warp_enabled {
            points = warp::warp(points, &self.settings, self.warp_amplitude);
        }
        fractal::sum(points, &self.settings, self.octaves, few)
    }
}

/// Fills all lanes from one to sixteen values, in the pattern that [`fractal::sum`] expects.
#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f64]) -> Doubles<S> {
    if values.len() == LANES {
        return [
            f64x8::from_slice(simd, &values[..8]),
            f64x8::from_slice(simd, &values[8..]),
        ];
    }
    let last = values.len() - 1;
    if values.len() <= FEW_POINTS {
        let (a, b, c) = (values[0], values[last.min(1)], values[last]);
        return [
            [a, b, c, a, b, c, a, b].simd_into(simd),
            [c, a, b, c, a, b, c, c].simd_into(simd),
        ];
    }
    let mut padded = [values[last]; LANES];
    padded[..values.len()].copy_from_slice(values);
    [
        f64x8::from_slice(simd, &padded[..8]),
        f64x8::from_slice(simd, &padded[8..]),
    ]
}
