//! Sums octaves, and bounds the sum.

use fearless_simd::prelude::*;

use crate::ladder::Ladder;
use crate::lattice::{Cells, Floats, Ints};
use crate::position::{Coordinate, Points};
use crate::settings::{FractalType, NoiseSettings, NoiseType};
use crate::{cellular, simplex, square};

/// A sum this large comes only from absurd settings, and may be on its way to infinity.
const LARGEST_VALUE: f32 = 1e6;

/// A query of so few points fills the lanes with several octaves of each, instead of with padding.
pub const FEW_POINTS: usize = 3;
const OCTAVES_OF_FEW: i32 = 5;
const OCTAVE_OF_LANE: [i32; 16] = [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 4];

/// The amplitude from which all octaves' amplitudes sum to 1.
pub fn first_amplitude(gain: f32, octaves: i32) -> f32 {
    let (mut amplitude, mut sum) = (1.0, 1.0);
    for _ in 1..octaves {
        amplitude *= gain.abs();
        sum += amplitude;
    }
    1.0 / sum
}

/// The largest size of `first` as `octaves` multiply it by `ratio` in turn.
pub fn largest(first: f32, ratio: f32, octaves: i32) -> f64 {
    let ratio = f64::from(ratio.abs().max(1.0));
    (1..octaves).fold(f64::from(first.abs()), |size, _| size * ratio)
}

/// The number of octaves, and the amplitude of the first.
pub fn octaves(settings: &NoiseSettings) -> (i32, f32) {
    let count = match settings.fractal_type {
        FractalType::None => 1,
        _ => settings.fractal_octaves,
    };
    (count, first_amplitude(settings.fractal_gain, count))
}

#[inline(always)]
fn octave<S: Simd>(cells: Cells<S>, settings: &NoiseSettings) -> Floats<S> {
    match settings.noise_type {
        NoiseType::Simplex => simplex::simplex(cells),
        NoiseType::SimplexSmooth => simplex::simplex_smooth(cells),
        NoiseType::Cellular => cellular::cellular(cells, settings),
        NoiseType::Perlin => square::perlin(cells),
        NoiseType::ValueCubic => square::value_cubic(cells),
        NoiseType::Value => square::value(cells),
    }
}

#[inline(always)]
fn shape<S: Simd>(noise: Floats<S>, settings: &NoiseSettings) -> Floats<S> {
    match settings.fractal_type {
        FractalType::None | FractalType::Fbm => noise,
        FractalType::Ridged => 1.0 - noise.abs() * 2.0,
        FractalType::PingPong => {
            let phase = (noise + 1.0) * settings.fractal_ping_pong_strength;
            let phase = phase - (phase * 0.5).trunc() * 2.0;
            phase.min(2.0 - phase) * 2.0 - 1.0
        }
    }
}

/// The noise at `points`. With `few`, they repeat every [`FEW_POINTS`] lanes, and only the first
/// lanes of the result count.
#[inline(always)]
pub fn sum<S: Simd, C: Coordinate<S>>(
    points: Points<S, C>,
    settings: &NoiseSettings,
    (mut octaves_left, amplitude): (i32, f32),
    few: bool,
) -> Floats<S> {
    let simd = points.simd;
    let mut points = points.scaled(settings.frequency);
    if matches!(
        settings.noise_type,
        NoiseType::Simplex | NoiseType::SimplexSmooth
    ) {
        points = points.skewed();
    }
    let mut ladder = Ladder::new(points, settings.fractal_lacunarity);
    let mut seed = Ints::splat(simd, settings.seed);
    if few {
        let ahead = Ints::simd_from(simd, OCTAVE_OF_LANE);
        for octave in 1..OCTAVES_OF_FEW {
            ladder.climb_where(ahead.simd_ge(octave));
        }
        seed += ahead;
    }

    let mut amplitude = Floats::splat(simd, amplitude);
    let mut sum = Floats::splat(simd, 0.0);
    let weighting = settings.fractal_weighted_strength * 0.5;
    let mut next = ladder.cells(seed);
    while octaves_left > 0 {
        let mut waiting = if few {
            OCTAVES_OF_FEW.min(octaves_left)
        } else {
            1
        };
        octaves_left -= waiting;
        let cells = next;
        // Finding cells is one long chain of work, which the CPU can overlap with this octave.
        if octaves_left > 0 {
            if few {
                ladder.climb(OCTAVES_OF_FEW as u32);
            } else {
                ladder.climb(1);
            }
            next = ladder.cells(cells.seed + waiting);
        }
        let mut values = shape(octave(cells, settings), settings);
        loop {
            sum += values * amplitude;
            if weighting != 0.0 {
                amplitude *= (values.min(1.0) - 1.0) * weighting + 1.0;
            }
            amplitude *= settings.fractal_gain;
            waiting -= 1;
            if waiting == 0 {
                break;
            }
            values = values.shift_elements_left::<FEW_POINTS>(0.0);
        }
    }
    sum.abs()
        .simd_le(LARGEST_VALUE)
        .select(sum, Floats::splat(simd, 0.0))
}

/// No value of [`sum`] is farther from zero than this.
pub fn bound(settings: &NoiseSettings) -> f32 {
    // The kernels are scaled to reach 1, and rounding may take them a little past it.
    const SLACK: f32 = 1.0001;
    let highest = match settings.noise_type {
        NoiseType::Cellular => cellular::highest(settings).max(1.0) * SLACK,
        _ => SLACK,
    };
    let (lowest, highest) = match settings.fractal_type {
        FractalType::None | FractalType::Fbm => (-SLACK, highest),
        FractalType::Ridged => (1.0 - 2.0 * highest, 1.0),
        // Only a positive phase is folded. A negative one falls to -2.
        FractalType::PingPong => match settings.fractal_ping_pong_strength {
            ..0.0 => (-5.0, 1.0),
            strength => (-1.0 - 2.0 * (SLACK - 1.0) * strength, 1.0),
        },
    };
    let weight = (1.0 + (lowest - 1.0) * 0.5 * settings.fractal_weighted_strength).abs();
    let growth = settings.fractal_gain.abs() * weight.max(1.0);
    let (count, mut amplitude) = octaves(settings);
    let mut sum = 0.0;
    for _ in 0..count {
        sum += amplitude;
        amplitude *= growth;
    }
    (sum * highest.max(-lowest) * SLACK).min(LARGEST_VALUE)
}

/// The most that [`sum`] changes over a unit of distance, where that is known.
pub fn steepest(settings: &NoiseSettings) -> Option<f64> {
    // The largest gradient for any choice of lattice values, found by search and rounded up.
    let kernel = match settings.noise_type {
        NoiseType::Simplex => 7.5,
        NoiseType::SimplexSmooth => 4.7,
        NoiseType::Perlin => 3.0,
        NoiseType::Value => 4.3,
        NoiseType::Cellular | NoiseType::ValueCubic => return None,
    };
    let shape = match settings.fractal_type {
        FractalType::None | FractalType::Fbm => 1.0,
        FractalType::Ridged => 2.0,
        FractalType::PingPong => return None,
    };
    let (count, amplitude) = octaves(settings);
    let first = f64::from(amplitude * settings.frequency).abs();
    let growth = f64::from(settings.fractal_gain * settings.fractal_lacunarity).abs();
    let slopes = std::iter::successors(Some(first), |slope| Some(slope * growth));
    let sum: f64 = slopes.take(count as usize).sum();
    (settings.fractal_weighted_strength == 0.0).then_some(kernel * shape * sum)
}
