//! Gullies that are too small for a grid: stripes that run down the slope, as phasor noise
//! (Tricard and others 2019). Each octave follows the slopes that the last has made, so they branch.

use glam::{DVec2, I64Vec2, Vec2, Vec4};

use super::{Eroded, Erosion};
use crate::math::{smoothstep, split};

/// From one gully to the next, in cells of the finest grid, and how steep their sides are.
const OCTAVES: [(f64, f32); 3] = [(2.2, 1.0), (0.9, 0.75), (0.35, 0.5)];
/// How far stripes keep their phase, in wavelengths.
const PATCH: f64 = 1.6;

pub(super) struct Gullies {
    /// Those that are long enough to show.
    octaves: usize,
    cell: f64,
    steepness: f32,
    seed: u32,
}

/// Close to the sine of whole turns.
#[inline]
fn waves(turns: Vec4) -> Vec4 {
    const ROUNDER: f32 = 12_582_912.0;
    let t = turns - ((turns + ROUNDER) - ROUNDER);
    t * (8.0 - 16.0 * t.abs())
}

impl Gullies {
    pub fn new(erosion: &Erosion, spacing: f64) -> Self {
        let cell = erosion.cell(erosion.levels() - 1);
        Self {
            octaves: (OCTAVES.iter().filter(|it| it.0 * cell > 2.5 * spacing)).count(),
            cell,
            steepness: 0.11 * erosion.strength.min(2.0),
            seed: erosion.bits(5, I64Vec2::ZERO) as u32,
        }
    }

    /// One octave at a time for all points, so that the processor can overlap them.
    pub fn cut(&self, xs: &[f64], zs: &[f64], gradients: &mut [Vec2], grounds: &mut [Eroded]) {
        for (octave, (cells, steepness)) in (0..).zip(&OCTAVES[..self.octaves]) {
            let wavelength = cells * self.cell;
            let per_metre = 1.0 / (PATCH * wavelength);
            let points = xs
                .iter()
                .zip(zs)
                .map(|(&x, &z)| DVec2::new(x, z) * per_metre);
            for ((patches, gradient), ground) in points.zip(&mut *gradients).zip(&mut *grounds) {
                let slope = gradient.length();
                let across = gradient.perp() / (slope + 1e-6);
                let (ridge, rise) = stripes(patches, across, self.seed.wrapping_add(octave));
                let exposed = (1.0 - ground.sediment) * (1.0 - 0.8 * ground.flow);
                let depth = self.steepness * steepness * slope.min(0.9) * exposed;
                ground.height += (ridge - 0.65) * depth * wavelength as f32;
                *gradient += across * (rise * depth);
                if octave == 0 {
                    let bed = smoothstep(0.45, 0.0, ridge) * smoothstep(0.0, 0.03, depth);
                    ground.flow = ground.flow.max(0.25 * bed);
                }
            }
        }
    }
}

/// From 0 in a sharp gully to 1 on a round ridge, and its rise in a wavelength along `across`.
#[inline]
fn stripes(patches: DVec2, across: Vec2, seed: u32) -> (f32, f32) {
    let ((x, u), (z, v)) = (split(patches.x), split(patches.y));
    let (u, v) = (u as f32, v as f32);
    let phase = |right: u32, down: u32| {
        let bits = (x as u32).wrapping_add(right).wrapping_mul(0x9e37_79b1)
            ^ (z as u32).wrapping_add(down).wrapping_mul(0x85eb_ca77)
            ^ seed;
        ((bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d) >> 16) as f32
    };
    let phases = Vec4::new(phase(0, 0), phase(1, 0), phase(0, 1), phase(1, 1)) * (1.0 / 65_536.0);
    let (right, down) = (
        u - Vec4::new(0.0, 1.0, 0.0, 1.0),
        v - Vec4::new(0.0, 0.0, 1.0, 1.0),
    );
    let fade = |away: Vec4| 1.0 - away * away * (3.0 - 2.0 * away.abs());
    let weights = fade(right) * fade(down);
    let turns = (right * across.x + down * across.y) * PATCH as f32 + phases;
    // Summed in a fixed order, which `dot` does not promise on every processor.
    let sum = |terms: Vec4| (terms.x + terms.y) + (terms.z + terms.w);
    let (sine, cosine) = (
        sum(waves(turns) * weights),
        sum(waves(turns + 0.25) * weights),
    );
    // Where the stripes cancel, a gully fades out instead of ending in a pit.
    let scale = 1.0 / (sine * sine + cosine * cosine + 0.04).sqrt();
    let ridge = (0.5 + 0.5 * cosine * scale).max(0.0).sqrt();
    (ridge, -1.5 * sine * scale / (ridge + 0.1))
}
