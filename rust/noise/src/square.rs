//! Noise that is interpolated over a square lattice: Perlin, value and cubic value.

use fearless_simd::prelude::*;

use crate::directions::{Compass, gradients};
use crate::lattice::{Cells, Floats, Ints, STEP_X, STEP_Z, to_unit};
use crate::simplex::gradient_index;

/// Long enough for the noise to reach 1.
const PERLIN_COMPASS: &Compass = &Compass::new(0.0, 1.424_769_110_467_781_3);

/// The hashes of a cell's corners, row by row.
#[inline(always)]
pub fn corner_hashes<S: Simd>(cells: Cells<S>) -> [Ints<S>; 4] {
    let (left, top) = cells.keys();
    let (right, bottom) = (left + STEP_X, top + STEP_Z);
    [
        cells.hash(left, top),
        cells.hash(right, top),
        cells.hash(left, bottom),
        cells.hash(right, bottom),
    ]
}

#[inline(always)]
pub fn bilinear<S: Simd>([a, b, c, d]: [Floats<S>; 4], x: Floats<S>, z: Floats<S>) -> Floats<S> {
    let (top, bottom) = (a + x * (b - a), c + x * (d - c));
    top + z * (bottom - top)
}

#[inline(always)]
pub fn smoothstep<S: Simd>(t: Floats<S>) -> Floats<S> {
    t * t * (3.0 - (t + t))
}

#[inline(always)]
fn smootherstep<S: Simd>(t: Floats<S>) -> Floats<S> {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

#[inline(always)]
pub fn perlin<S: Simd>(cells: Cells<S>) -> Floats<S> {
    let [a, b, c, d] = corner_hashes(cells);
    let (x, z) = (cells.x, cells.z);
    let (far_x, far_z) = (x - 1.0, z - 1.0);
    let [a, b, c, d] = gradients(
        PERLIN_COMPASS,
        [
            gradient_index(a),
            gradient_index(b),
            gradient_index(c),
            gradient_index(d),
        ],
    );
    let ramps = [
        x * a.0 + z * a.1,
        far_x * b.0 + z * b.1,
        x * c.0 + far_z * c.1,
        far_x * d.0 + far_z * d.1,
    ];
    bilinear(ramps, smootherstep(x), smootherstep(z))
}

#[inline(always)]
fn level<S: Simd>(hash: Ints<S>) -> Floats<S> {
    let square = hash * hash;
    to_unit(square ^ (square << 19))
}

#[inline(always)]
pub fn value<S: Simd>(cells: Cells<S>) -> Floats<S> {
    let [a, b, c, d] = corner_hashes(cells);
    let levels = [level(a), level(b), level(c), level(d)];
    bilinear(levels, smoothstep(cells.x), smoothstep(cells.z))
}

/// The weights of four points in a row at `t` between the middle two. Their sizes sum to 1.5 at most.
#[inline(always)]
fn cubic_weights<S: Simd>(t: Floats<S>) -> [Floats<S>; 4] {
    let rest = 1.0 - t;
    let (before, after) = (t * rest * rest, t * t * rest);
    [-before, rest + before, t + after, -after]
}

#[inline(always)]
pub fn value_cubic<S: Simd>(cells: Cells<S>) -> Floats<S> {
    let (left, top) = cells.keys();
    let along_x = cubic_weights(cells.x);
    let mut sum = Floats::splat(cells.x.simd, 0.0);
    let mut key_z = top - STEP_Z;
    for weight in cubic_weights(cells.z) {
        let row = along_x[0] * level(cells.hash(left - STEP_X, key_z))
            + along_x[1] * level(cells.hash(left, key_z))
            + along_x[2] * level(cells.hash(left + STEP_X, key_z))
            + along_x[3] * level(cells.hash(left + 2 * STEP_X, key_z));
        sum += row * weight;
        key_z += STEP_Z;
    }
    sum * (1.0 / 2.25)
}
