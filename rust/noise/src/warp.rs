//! Domain warp: noise that displaces the positions at which other noise is sampled.
//!
//! Each octave magnifies the rounding of those before it, so the order of operations here decides
//! whether the result is Godot's.

use fearless_simd::prelude::*;

use crate::directions::{Compass, gradients, random_directions};
use crate::fractal::{first_amplitude, largest};
use crate::lattice::{Cells, Floats, Ints};
use crate::position::{Coordinate, Edge, Points};
use crate::settings::{NoiseSettings, WarpFractalType, WarpType};
use crate::simplex::triangle;
use crate::square::{bilinear, corner_hashes, smoothstep};

/// The strength of the first octave. Godot scales it by the octave count even with no fractal.
pub fn amplitude(settings: &NoiseSettings) -> f32 {
    let (gain, octaves) = (
        settings.domain_warp_fractal_gain,
        settings.domain_warp_fractal_octaves,
    );
    settings.domain_warp_amplitude * first_amplitude(gain, octaves)
}

fn octaves(settings: &NoiseSettings) -> i32 {
    match settings.domain_warp_fractal_type {
        WarpFractalType::None => 1,
        _ => settings.domain_warp_fractal_octaves,
    }
}

/// The highest frequency of the warp, and a distance past which it moves no point.
pub fn extremes(settings: &NoiseSettings) -> (f64, f64) {
    if !settings.domain_warp_enabled {
        return (0.0, 0.0);
    }
    let (count, lacunarity) = (octaves(settings), settings.domain_warp_fractal_lacunarity);
    // The octaves' amplitudes sum to the setting, and none pushes 3 times as far as its own.
    let reach = 3.0 * f64::from(settings.domain_warp_amplitude.abs());
    (
        largest(settings.domain_warp_frequency, lacunarity, count),
        reach,
    )
}

#[inline(always)]
pub fn warp<S: Simd, C: Coordinate<S>>(
    start: Points<S, C>,
    settings: &NoiseSettings,
    mut amplitude: f32,
) -> Points<S, C> {
    let kind = settings.domain_warp_type;
    let strength = match kind {
        WarpType::Simplex => 38.283_688,
        WarpType::SimplexReduced => 16.0,
        WarpType::BasicGrid => 1.0,
    };
    let mut frequency = settings.domain_warp_frequency;
    let mut points = start;
    for octave in 0..octaves(settings) {
        let mut from = match settings.domain_warp_fractal_type {
            WarpFractalType::Independent => start,
            _ => points,
        };
        if kind != WarpType::BasicGrid {
            from = from.skewed();
        }
        let seed = Ints::splat(start.simd, settings.seed.wrapping_add(octave));
        let cells = from.scaled(frequency).cells(seed, Edge::Godot);
        let (x, z) = match kind {
            WarpType::BasicGrid => grid_push(cells),
            _ => simplex_push(cells, kind == WarpType::Simplex),
        };
        points = points.moved(x * (amplitude * strength), z * (amplitude * strength));
        amplitude *= settings.domain_warp_fractal_gain;
        // An infinite frequency would make NaN of a position of zero.
        frequency = (frequency * settings.domain_warp_fractal_lacunarity).clamp(-1e18, 1e18);
    }
    points
}

/// Each corner pushes in a random direction: by a ramp across it if `ramped`, or else evenly.
#[inline(always)]
fn simplex_push<S: Simd>(cells: Cells<S>, ramped: bool) -> (Floats<S>, Floats<S>) {
    let [a, b, c] = triangle(cells);
    let shift = if ramped { 8 } else { 1 };
    let mut pushes = random_directions([a.hash >> shift, b.hash >> shift, c.hash >> shift]);
    if ramped {
        let slopes = gradients(Compass::UNIT, [a.hash >> 1, b.hash >> 1, c.hash >> 1]);
        for (i, corner) in [a, b, c].iter().enumerate() {
            let ramp = corner.x * slopes[i].0 + corner.z * slopes[i].1;
            pushes[i] = (pushes[i].0 * ramp, pushes[i].1 * ramp);
        }
    }
    (
        a.weight * pushes[0].0 + b.weight * pushes[1].0 + c.weight * pushes[2].0,
        a.weight * pushes[0].1 + b.weight * pushes[1].1 + c.weight * pushes[2].1,
    )
}

#[inline(always)]
fn grid_push<S: Simd>(cells: Cells<S>) -> (Floats<S>, Floats<S>) {
    let [a, b, c, d] = corner_hashes(cells);
    let [a, b, c, d] = random_directions([a >> 1, b >> 1, c >> 1, d >> 1]);
    let (x, z) = (smoothstep(cells.x), smoothstep(cells.z));
    (
        bilinear([a.0, b.0, c.0, d.0], x, z),
        bilinear([a.1, b.1, c.1, d.1], x, z),
    )
}
