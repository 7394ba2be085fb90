//! Noise from the distances to points that are scattered one to a cell.

use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

use fearless_simd::prelude::*;

use crate::directions::random_directions;
use crate::lattice::{Cells, Floats, Ints, STEP_X, STEP_Z, to_unit};
use crate::settings::{CellularDistance, CellularReturn, NoiseSettings};

/// How far a point lies from its place in the lattice at a jitter of 1.
const JITTER_RADIUS: f32 = 0.437_015_95;

/// The lattice line before the nearest one, and the way to it. Halves round away from zero.
#[inline(always)]
fn first_line<S: Simd>(cell: Ints<S>, fraction: Floats<S>) -> (Ints<S>, Floats<S>) {
    let up = fraction.simd_gt(0.5) | (fraction.simd_eq(0.5) & cell.simd_ge(0));
    (
        up.select(cell, cell - 1),
        up.select(-fraction, -1.0 - fraction),
    )
}

#[inline(always)]
pub fn cellular<S: Simd>(cells: Cells<S>, settings: &NoiseSettings) -> Floats<S> {
    let simd = cells.x.simd;
    let jitter = JITTER_RADIUS * settings.cellular_jitter;
    let (column, left) = first_line(cells.column, cells.x);
    let (row, top) = first_line(cells.row, cells.z);
    let (mut key_x, key_z) = Cells {
        column,
        row,
        ..cells
    }
    .keys();

    let mut nearest = Floats::splat(simd, f32::MAX);
    let mut second = nearest;
    let mut nearest_hash = Ints::splat(simd, 0);
    for step_x in 0..3 {
        let hashes = [
            cells.hash(key_x, key_z),
            cells.hash(key_x, key_z + STEP_Z),
            cells.hash(key_x, key_z + STEP_Z + STEP_Z),
        ];
        let directions = random_directions([hashes[0] >> 1, hashes[1] >> 1, hashes[2] >> 1]);
        for (step_z, &(along_x, along_z)) in directions.iter().enumerate() {
            let x = left + step_x as f32 + along_x * jitter;
            let z = top + step_z as f32 + along_z * jitter;
            let distance = match settings.cellular_distance_function {
                CellularDistance::Euclidean | CellularDistance::EuclideanSquared => x * x + z * z,
                CellularDistance::Manhattan => x.abs() + z.abs(),
                CellularDistance::Hybrid => (x.abs() + z.abs()) + (x * x + z * z),
            };
            second = second.min(distance).max(nearest);
            nearest_hash = distance
                .simd_lt(nearest)
                .select(hashes[step_z], nearest_hash);
            nearest = nearest.min(distance);
        }
        key_x += STEP_X;
    }
    if settings.cellular_distance_function == CellularDistance::Euclidean {
        (nearest, second) = (nearest.sqrt(), second.sqrt());
    }
    match settings.cellular_return_type {
        CellularReturn::CellValue => to_unit(nearest_hash),
        CellularReturn::Distance => nearest - 1.0,
        CellularReturn::Distance2 => second - 1.0,
        CellularReturn::Distance2Add => (second + nearest) * 0.5 - 1.0,
        CellularReturn::Distance2Sub => second - nearest - 1.0,
        CellularReturn::Distance2Mul => second * nearest * 0.5 - 1.0,
        CellularReturn::Distance2Div => nearest / second.max(f32::MIN_POSITIVE) - 1.0,
    }
}

/// No value of [`cellular`] is above this, or below -1.
pub fn highest(settings: &NoiseSettings) -> f32 {
    let measure = |length: f32| match settings.cellular_distance_function {
        CellularDistance::Euclidean => length,
        CellularDistance::EuclideanSquared => length * length,
        CellularDistance::Manhattan => SQRT_2 * length,
        CellularDistance::Hybrid => SQRT_2 * length + length * length,
    };
    // Before the jitter, one point is within half a diagonal and another within a cell's side.
    let jitter = JITTER_RADIUS * settings.cellular_jitter.abs();
    let (nearest, second) = (measure(FRAC_1_SQRT_2 + jitter), measure(1.0 + jitter));
    match settings.cellular_return_type {
        CellularReturn::CellValue => 1.0,
        CellularReturn::Distance => nearest - 1.0,
        CellularReturn::Distance2 | CellularReturn::Distance2Sub => second - 1.0,
        CellularReturn::Distance2Add => (second + nearest) * 0.5 - 1.0,
        CellularReturn::Distance2Mul => second * nearest * 0.5 - 1.0,
        CellularReturn::Distance2Div => 0.0,
    }
}
