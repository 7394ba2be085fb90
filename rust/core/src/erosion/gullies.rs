//! Gullies that are too small for a grid: stripes that run down the slope, as phasor noise
//! (Tricard and others 2019). Each octave follows the slopes that the last has made, so they branch.

use glam::I64Vec2;

use super::Erosion;
use super::frame::nearest_whole;
use super::ground::Run;
use crate::math::ease;

/// From one gully to the next, in cells of the finest grid, and how steep their sides are.
const OCTAVES: [(f64, f32); 3] = [(1.8, 1.0), (0.7, 0.75), (0.27, 0.5)];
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
#[inline(always)]
fn wave(turns: f32) -> f32 {
    const ROUNDER: f32 = 12_582_912.0;
    let t = turns - ((turns + ROUNDER) - ROUNDER);
    t * (8.0 - 16.0 * t.abs())
}

impl Gullies {
    /// `cell` is the finest grid's.
    pub fn new(erosion: &Erosion, cell: f64, spacing: f64) -> Self {
        Self {
            octaves: (OCTAVES.iter().filter(|it| it.0 * cell > 3.0 * spacing)).count(),
            cell,
            steepness: 0.11 * erosion.strength.min(2.0),
            seed: erosion.bits(5, I64Vec2::ZERO) as u32,
        }
    }

    /// Its loop has no branch or call, so that the compiler vectorises it.
    #[inline(always)]
    pub fn cut(&self, run: &mut Run) {
        for (octave, &(cells, steepness)) in (0..).zip(&OCTAVES[..self.octaves]) {
            let (wavelength, seed) = (cells * self.cell, self.seed.wrapping_add(octave));
            let (per_metre, flow) = (
                1.0 / (PATCH * wavelength),
                if octave == 0 { 0.25 } else { 0.0 },
            );
            for at in run.lanes() {
                let (x, z) = (run.rises[0][at], run.rises[1][at]);
                let slope = (x * x + z * z).sqrt();
                let scale = 1.0 / (slope + 1e-6);
                let across = [-z * scale, x * scale];
                let (ridge, rise) =
                    stripes(run.xs[at] * per_metre, run.zs[at] * per_metre, across, seed);
                let exposed = (1.0 - run.sediments[at]) * (1.0 - 0.8 * run.flows[at]);
                let depth = self.steepness * steepness * slope.min(0.9) * exposed;
                run.heights[at] += (ridge - 0.65) * depth * wavelength as f32;
                run.rises[0][at] += across[0] * rise * depth;
                run.rises[1][at] += across[1] * rise * depth;
                run.flows[at] =
                    run.flows[at].max(flow * ease(1.0 - 2.2 * ridge) * ease(33.0 * depth));
            }
        }
    }
}

/// From 0 in a sharp gully to 1 on a round ridge, and its rise in a wavelength along `across`. The
/// place is in patches.
#[inline(always)]
fn stripes(x: f64, z: f64, across: [f32; 2], seed: u32) -> (f32, f32) {
    let ((column, u), (row, v)) = (nearest_whole(x), nearest_whole(z));
    let corner = |right: u32, down: u32| {
        let bits = (column as u32)
            .wrapping_add(right)
            .wrapping_mul(0x9e37_79b1)
            ^ (row as u32).wrapping_add(down).wrapping_mul(0x85eb_ca77)
            ^ seed;
        let phase = ((bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d) >> 16) as i32 as f32 / 65_536.0;
        let (u, v) = (u + 0.5 - right as f32, v + 0.5 - down as f32);
        let fade = |away: f32| 1.0 - away * away * (3.0 - 2.0 * away.abs());
        let (turns, weight) = (
            (u * across[0] + v * across[1]) * PATCH as f32 + phase,
            fade(u) * fade(v),
        );
        (wave(turns) * weight, wave(turns + 0.25) * weight)
    };
    let (a, b, c, d) = (corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1));
    let (sine, cosine) = ((a.0 + b.0) + (c.0 + d.0), (a.1 + b.1) + (c.1 + d.1));
    // Where the stripes cancel, a gully fades out instead of ending in a pit.
    let scale = 1.0 / (sine * sine + cosine * cosine + 0.04).sqrt();
    let ridge = (0.5 + 0.5 * cosine * scale).abs().sqrt();
    (ridge, -1.5 * sine * scale / (ridge + 0.25))
}
