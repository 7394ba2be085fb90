//! Noise on a lattice of triangles: OpenSimplex2 and its smooth variant.

use fearless_simd::prelude::*;

use crate::directions::{Compass, gradients};
use crate::lattice::{Cells, Floats, Ints, STEP_X, STEP_Z, UNSKEW};

/// The way along each axis across a cell's short diagonal.
const DIAGONAL: f32 = 1.0 - 2.0 * UNSKEW;

/// A lattice point as a sample sees it.
#[derive(Clone, Copy)]
pub struct Corner<S: Simd> {
    pub hash: Ints<S>,
    /// The way from the corner to the sample.
    pub x: Floats<S>,
    pub z: Floats<S>,
    pub weight: Floats<S>,
}

impl<S: Simd> Corner<S> {
    #[inline(always)]
    fn new(hash: Ints<S>, x: Floats<S>, z: Floats<S>) -> Self {
        let weight = falloff((0.5 - x * x - z * z).max(0.0));
        Self { hash, x, z, weight }
    }
}

#[inline(always)]
fn falloff<S: Simd>(nearness: Floats<S>) -> Floats<S> {
    (nearness * nearness) * (nearness * nearness)
}

/// The bits of a hash that pick a gradient.
#[inline(always)]
pub fn gradient_index<S: Simd>(hash: Ints<S>) -> Ints<S> {
    (hash >> 1) ^ (hash >> 16)
}

/// The sum of the corners' weighted slopes.
#[inline(always)]
fn blend<S: Simd, const N: usize>(compass: &Compass, corners: [Corner<S>; N]) -> Floats<S> {
    let (mut indices, mut slopes) = ([corners[0].hash; N], [corners[0].weight; N]);
    for (index, corner) in indices.iter_mut().zip(&corners) {
        *index = gradient_index(corner.hash);
    }
    for (i, &(x, z)) in gradients(compass, indices).iter().enumerate() {
        slopes[i] = corners[i].weight * (corners[i].x * x + corners[i].z * z);
    }
    let rest = if N == 4 {
        slopes[2] + slopes[N - 1]
    } else {
        slopes[2]
    };
    (slopes[0] + slopes[1]) + rest
}

/// The corners of each sample's triangle. Domain warp needs them rounded exactly as in Godot.
#[inline(always)]
pub fn triangle<S: Simd>(cells: Cells<S>) -> [Corner<S>; 3] {
    let simd = cells.x.simd;
    let (left, top) = cells.keys();
    let (right, bottom) = (left + STEP_X, top + STEP_Z);
    let shear = (cells.x + cells.z) * UNSKEW;
    let (x, z) = (cells.x - shear, cells.z - shear);

    // Across the diagonal, nearness differs from the first corner's by a linear term.
    let nearness = 0.5 - x * x - z * z;
    let rise = 2.0 * DIAGONAL * (1.0 / UNSKEW - 2.0);
    let across = shear * rise + (nearness + -2.0 * DIAGONAL * DIAGONAL);
    let opposite = Corner {
        hash: cells.hash(right, bottom),
        x: x - DIAGONAL,
        z: z - DIAGONAL,
        weight: falloff(across.max(0.0)),
    };

    let below = z.simd_gt(x);
    let (short, long) = (
        Floats::splat(simd, UNSKEW),
        Floats::splat(simd, UNSKEW - 1.0),
    );
    let side = Corner::new(
        cells.hash(below.select(left, right), below.select(bottom, top)),
        x + below.select(short, long),
        z + below.select(long, short),
    );
    [Corner::new(cells.hash(left, top), x, z), opposite, side]
}

#[inline(always)]
pub fn simplex<S: Simd>(cells: Cells<S>) -> Floats<S> {
    const COMPASS: &Compass = &Compass::new(0.0, 99.836_854_463_036_47);
    blend(COMPASS, triangle(cells))
}

/// Four corners reach a sample: both ends of the diagonal, and along each axis one neighbour of
/// the nearer end.
///
/// All is measured in the skewed plane, where a corner's nearness is `1 - (x² - xz + z²)`, and a
/// neighbour's differs from that by a linear term.
#[inline(always)]
pub fn simplex_smooth<S: Simd>(cells: Cells<S>) -> Floats<S> {
    // In the straight plane, nearness would be 2/3 of ours, and it is raised to the fourth power.
    const COMPASS: &Compass = &Compass::new(UNSKEW as f64, 18.241_961_944_860_65 * 16.0 / 81.0);
    let (left, top) = cells.keys();
    let (right, bottom) = (left + STEP_X, top + STEP_Z);
    let (x, z) = (cells.x, cells.z);
    let (far_x, far_z, lean) = (x - 1.0, z - 1.0, x - z);
    let distance = x * lean + z * z;
    let (to_first, to_opposite) = (1.0 - distance, (x + z) - distance);
    let first = Corner {
        hash: cells.hash(left, top),
        x,
        z,
        weight: falloff(to_first),
    };
    let opposite = Corner {
        hash: cells.hash(right, bottom),
        x: far_x,
        z: far_z,
        weight: falloff(to_opposite),
    };

    let past_middle = (x + z).simd_gt(1.0);
    let (key_x, key_z) = (
        past_middle.select(right, left),
        past_middle.select(bottom, top),
    );
    let (x, z) = (past_middle.select(far_x, x), past_middle.select(far_z, z));
    let distance = past_middle.select(1.0 - to_opposite, distance);
    let (next_key_x, next_x, weight) = neighbour(key_x, STEP_X, x, x + lean, distance);
    let along_x = Corner {
        hash: cells.hash(next_key_x, key_z),
        x: next_x,
        z,
        weight,
    };
    let (next_key_z, next_z, weight) = neighbour(key_z, STEP_Z, z, z - lean, distance);
    let along_z = Corner {
        hash: cells.hash(key_x, next_key_z),
        x,
        z: next_z,
        weight,
    };
    blend(COMPASS, [first, opposite, along_x, along_z])
}

/// The key, way and weight of the corner one step along an axis, on the side of `toward`'s sign.
#[inline(always)]
fn neighbour<S: Simd>(
    key: Ints<S>,
    step: i32,
    way: Floats<S>,
    toward: Floats<S>,
    distance: Floats<S>,
) -> (Ints<S>, Floats<S>, Floats<S>) {
    let back = toward.simd_lt(0.0);
    let weight = falloff((toward.abs() - distance).max(0.0));
    (
        back.select(key - step, key + step),
        back.select(way + 1.0, way - 1.0),
        weight,
    )
}
