//! The hashed lattice that every kind of noise is built on.

use fearless_simd::{f32x16, i32x16, prelude::*};

pub const LANES: usize = 16;
pub type Floats<S> = f32x16<S>;
pub type Ints<S> = i32x16<S>;

/// A value that starts a cache line, so that no vector in it lies across two.
#[repr(align(64))]
pub struct CacheLine<T>(pub T);

/// What one cell along each axis adds to a hash's input.
pub const STEP_X: i32 = 501_125_321;
pub const STEP_Z: i32 = 1_136_930_381;

const SQRT_3: f32 = 1.732_050_8;
pub const SKEW: f32 = 0.5 * (SQRT_3 - 1.0);
pub const UNSKEW: f32 = (3.0 - SQRT_3) / 6.0;

/// The lattice cell of each point, and the place in it from 0 to 1.
#[derive(Clone, Copy)]
pub struct Cells<S: Simd> {
    pub seed: Ints<S>,
    pub column: Ints<S>,
    pub row: Ints<S>,
    pub x: Floats<S>,
    pub z: Floats<S>,
}

impl<S: Simd> Cells<S> {
    /// The keys of the cell's first corner. A neighbour's are [`STEP_X`] and [`STEP_Z`] away.
    #[inline(always)]
    pub fn keys(self) -> (Ints<S>, Ints<S>) {
        (self.column * STEP_X, self.row * STEP_Z)
    }

    #[inline(always)]
    pub fn hash(self, key_x: Ints<S>, key_z: Ints<S>) -> Ints<S> {
        (self.seed ^ key_x ^ key_z) * 0x27d4_eb2d
    }
}

/// Spreads all integers over -1 to 1.
#[inline(always)]
pub fn to_unit<S: Simd>(bits: Ints<S>) -> Floats<S> {
    bits.to_float::<Floats<S>>() * (1.0 / 2_147_483_648.0)
}
