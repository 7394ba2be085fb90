//! The unit vectors that hashes pick, and each CPU's quickest way to look them up.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod random;

use fearless_simd::{prelude::*, u64x8};

use crate::lattice::{Floats, Ints};
use random::RANDOM_DIRECTIONS;

/// The `x` and `z` of a vector in each lane.
pub type Direction<S> = (Floats<S>, Floats<S>);

/// The sine of `7.5 + 15 * step` degrees, by its series, as `sin` differs between systems.
const fn compass_sine(step: usize) -> f64 {
    let angle = (step as f64 + 0.5) * std::f64::consts::PI / 12.0;
    let (mut sum, mut term, mut power) = (0.0, angle, 1.0);
    while power < 60.0 {
        sum += term;
        term *= -angle * angle / ((power + 1.0) * (power + 2.0));
        power += 2.0;
    }
    sum
}

/// Which of 24 compass steps each gradient takes: five full turns, then every third step.
const GRADIENT_STEPS: [u8; 128] = {
    let mut steps = [0; 128];
    let mut index = 0;
    while index < 128 {
        steps[index] = if index < 120 {
            index % 24
        } else {
            (index - 120) * 3 + 1
        } as u8;
        index += 1;
    }
    steps
};

/// The 24 gradients, laid out for each way of looking them up.
#[repr(C, align(64))]
pub struct Compass {
    by_index: [[f32; 2]; 128],
    #[cfg(target_arch = "x86_64")]
    by_step: [[f32; 32]; 2],
    #[cfg(target_arch = "x86_64")]
    planes: [[u8; 16]; 8],
}

impl Compass {
    /// Unit vectors, exactly as Godot has them.
    pub const UNIT: &Self = &Self::new(0.0, 1.0);

    /// Gradients of size `length`, for ways measured in a plane that `unskew` would straighten.
    pub const fn new(unskew: f64, length: f64) -> Self {
        let mut by_step = [[0.0; 32]; 2];
        let mut step = 0;
        while step < 12 {
            let (x, z) = (compass_sine(step), compass_sine(step + 6));
            by_step[0][step] = ((x - (x + z) * unskew) * length) as f32;
            by_step[1][step] = ((z - (x + z) * unskew) * length) as f32;
            by_step[0][step + 12] = -by_step[0][step];
            by_step[1][step + 12] = -by_step[1][step];
            step += 1;
        }
        let mut by_index = [[0.0; 2]; 128];
        let mut index = 0;
        while index < 128 {
            let step = GRADIENT_STEPS[index] as usize;
            by_index[index] = [by_step[0][step], by_step[1][step]];
            index += 1;
        }
        Self {
            by_index,
            #[cfg(target_arch = "x86_64")]
            by_step,
            #[cfg(target_arch = "x86_64")]
            planes: byte_planes(&by_index),
        }
    }
}

/// The gradients that the low 7 bits of up to four `indices` pick.
#[inline(always)]
pub fn gradients<S: Simd, const N: usize>(
    compass: &Compass,
    indices: [Ints<S>; N],
) -> [Direction<S>; N] {
    #[cfg(target_arch = "x86_64")]
    match indices[0].simd.level() {
        fearless_simd::Level::Avx512(simd) => {
            return avx512::gradients(simd, &compass.by_step, indices);
        }
        fearless_simd::Level::Avx2(simd) => return avx2::gradients(simd, &compass.planes, indices),
        _ => {}
    }
    load_pairs(&compass.by_index, indices)
}

/// The random directions that the low 8 bits of up to four `indices` pick.
#[inline(always)]
pub fn random_directions<S: Simd, const N: usize>(indices: [Ints<S>; N]) -> [Direction<S>; N] {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = indices[0].simd.level().as_avx512() {
        return avx512::random_directions(simd, indices);
    }
    load_pairs(&RANDOM_DIRECTIONS, indices)
}

/// One load for each lane. Gather instructions are slower than that on many CPUs.
#[inline(always)]
fn load_pairs<S: Simd, const N: usize, const SIZE: usize>(
    table: &[[f32; 2]; SIZE],
    indices: [Ints<S>; N],
) -> [Direction<S>; N] {
    let simd = indices[0].simd;
    let mut lanes = [[0; 16]; N];
    for (lanes, index) in lanes.iter_mut().zip(&indices) {
        *lanes = index.to_array();
    }
    // Indices come out of memory faster than out of vector registers.
    let lanes = std::hint::black_box(&lanes);
    let mut directions = zeros(simd);
    for (direction, lanes) in directions.iter_mut().zip(lanes) {
        let mut pairs = [[0u64; 8]; 2];
        for (pair, &lane) in pairs.as_flattened_mut().iter_mut().zip(lanes) {
            *pair = bytemuck::cast(table[lane as usize % SIZE]);
        }
        let low: Floats<S> = u64x8::simd_from(simd, pairs[0]).bitcast();
        let high: Floats<S> = u64x8::simd_from(simd, pairs[1]).bitcast();
        *direction = low.deinterleave(high);
    }
    directions
}

#[inline(always)]
fn zeros<S: Simd, const N: usize>(simd: S) -> [Direction<S>; N] {
    [(Floats::splat(simd, 0.0), Floats::splat(simd, 0.0)); N]
}

/// The first `N` vectors of `table` as eight tables of bytes, as byte shuffles are the widest
/// look-ups: the four bytes of `x`, then those of `z`.
#[cfg(target_arch = "x86_64")]
const fn byte_planes<const N: usize>(table: &[[f32; 2]]) -> [[u8; N]; 8] {
    let mut planes = [[0; N]; 8];
    let mut byte = 0;
    while byte < 8 * N {
        let (index, plane) = (byte / 8, byte % 8);
        planes[plane][index] = table[index][plane / 4].to_le_bytes()[plane % 4];
        byte += 1;
    }
    planes
}
