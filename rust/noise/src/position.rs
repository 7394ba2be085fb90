//! Positions, sixteen at a time, in two precisions.
//!
//! Godot's values depend on how it rounds positions: its default domain warp magnifies the last bit
//! of an `f32` many thousand times. So points near the origin are [`Floats`], and go through Godot's
//! operations in Godot's order. Farther out that rounding would show as steps in the ground, and
//! they are [`Doubles`].

use fearless_simd::{f64x8, mask32x16, prelude::*};

use crate::lattice::{Cells, Floats, Ints, SKEW};

pub type Doubles<S> = [f64x8<S>; 2];

/// Which cell a negative whole number is in. Only the last bits of a value depend on it.
#[derive(Clone, Copy)]
pub enum Edge {
    /// The one that it starts, which is quicker.
    Floor,
    /// The one that it ends.
    Godot,
}

/// One coordinate of each point.
pub trait Coordinate<S: Simd>: Copy {
    /// `values * scale`.
    fn from_ground(values: Doubles<S>, scale: f64) -> Self;
    fn from_floats(values: Floats<S>) -> Self;
    fn uniform(simd: S, value: f32) -> Self;
    fn as_doubles(self) -> Option<Doubles<S>>;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// The lattice cell, and the place in it from 0 to 1.
    fn split_cell(self, edge: Edge) -> (Ints<S>, Floats<S>);
}

impl<S: Simd> Coordinate<S> for Floats<S> {
    #[inline(always)]
    fn from_ground([low, high]: Doubles<S>, scale: f64) -> Self {
        low.narrow(high) * scale as f32
    }

    #[inline(always)]
    fn from_floats(values: Floats<S>) -> Self {
        values
    }

    #[inline(always)]
    fn uniform(simd: S, value: f32) -> Self {
        Self::splat(simd, value)
    }

    #[inline(always)]
    fn as_doubles(self) -> Option<Doubles<S>> {
        None
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self * other
    }

    #[inline(always)]
    fn split_cell(self, edge: Edge) -> (Ints<S>, Floats<S>) {
        let cell = match edge {
            Edge::Floor => self.floor(),
            Edge::Godot => self.simd_lt(0.0).select(self.ceil() - 1.0, self.floor()),
        };
        (cell.to_int(), self - cell)
    }
}

impl<S: Simd> Coordinate<S> for Doubles<S> {
    /// Values past the edge of any world, and NaN, count as zero.
    #[inline(always)]
    fn from_ground([low, high]: Doubles<S>, scale: f64) -> Self {
        let zero = f64x8::splat(low.simd, 0.0);
        [
            low.abs().simd_lt(1e18).select(low, zero) * scale,
            high.abs().simd_lt(1e18).select(high, zero) * scale,
        ]
    }

    #[inline(always)]
    fn from_floats(values: Floats<S>) -> Self {
        values.widen().into()
    }

    #[inline(always)]
    fn uniform(simd: S, value: f32) -> Self {
        [f64x8::splat(simd, f64::from(value)); 2]
    }

    #[inline(always)]
    fn as_doubles(self) -> Option<Doubles<S>> {
        Some(self)
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        [self[0] + other[0], self[1] + other[1]]
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        [self[0] * other[0], self[1] * other[1]]
    }

    #[inline(always)]
    fn split_cell(self, _: Edge) -> (Ints<S>, Floats<S>) {
        let (cell, [low, high]) = split_doubles(self);
        (cell, low.narrow(high))
    }
}

/// The lattice cell, and the place in it.
#[inline(always)]
pub fn split_doubles<S: Simd>([low, high]: Doubles<S>) -> (Ints<S>, Doubles<S>) {
    // Adding this leaves a whole number in the low bits, where it wraps as hashes do.
    const TO_LOW_BITS: f64 = (3u64 << 51) as f64;
    let (low_cell, high_cell) = (low.floor(), high.floor());
    let low_bits: Ints<S> = (low_cell + TO_LOW_BITS).bitcast();
    let high_bits: Ints<S> = (high_cell + TO_LOW_BITS).bitcast();
    (
        low_bits.unzip_low(high_bits),
        [low - low_cell, high - high_cell],
    )
}

/// Sixteen positions in the plane of the noise.
#[derive(Clone, Copy)]
pub struct Points<S, C> {
    pub simd: S,
    pub x: C,
    pub z: C,
}

impl<S: Simd, C: Coordinate<S>> Points<S, C> {
    #[inline(always)]
    fn plus(self, x: C, z: C) -> Self {
        Self {
            x: self.x.plus(x),
            z: self.z.plus(z),
            ..self
        }
    }

    #[inline(always)]
    pub fn times(self, factors: C) -> Self {
        Self {
            x: self.x.times(factors),
            z: self.z.times(factors),
            ..self
        }
    }

    #[inline(always)]
    pub fn scaled(self, factor: f32) -> Self {
        self.times(C::uniform(self.simd, factor))
    }

    #[inline(always)]
    pub fn moved(self, x: Floats<S>, z: Floats<S>) -> Self {
        self.plus(C::from_floats(x), C::from_floats(z))
    }

    /// Shears the plane so that two simplex triangles fill each square cell.
    #[inline(always)]
    pub fn skewed(self) -> Self {
        let shear = self.x.plus(self.z).times(C::uniform(self.simd, SKEW));
        self.plus(shear, shear)
    }

    #[inline(always)]
    pub fn cells(self, seed: Ints<S>, edge: Edge) -> Cells<S> {
        let ((column, x), (row, z)) = (self.x.split_cell(edge), self.z.split_cell(edge));
        Cells {
            seed,
            column,
            row,
            x,
            z,
        }
    }
}

/// How positions on the ground become positions in the plane of the noise.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    scale: f64,
    offset: [f32; 2],
    near_range: f32,
}

impl Placement {
    /// Metres within which an `f32` places a point to a quarter of a millimetre.
    const NEAR_RANGE: f64 = 2048.0;
    /// CPUs disagree on converting a cell that an integer cannot hold. This leaves room for a skew.
    const NEAR_CELLS: f64 = 1e9;

    /// No octave has more than `finest` cells to a unit, and no warp moves past `reach` units.
    pub fn new(scale: f64, offset: [f32; 2], finest: f64, reach: f64) -> Self {
        let scale = if scale.is_nan() {
            1.0
        } else {
            scale.clamp(-1e9, 1e9)
        };
        let units = (Self::NEAR_RANGE * scale.abs())
            .min(Self::NEAR_CELLS / finest.max(1.0) - reach)
            - f64::from(offset[0].abs().max(offset[1].abs()));
        Self {
            scale,
            offset,
            near_range: (units / scale.abs()).max(0.0) as f32,
        }
    }

    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// The points that are to be [`Floats`].
    #[inline(always)]
    pub fn near<S: Simd>(&self, xs: Doubles<S>, zs: Doubles<S>) -> mask32x16<S> {
        xs[0].narrow(xs[1]).abs().simd_lt(self.near_range)
            & zs[0].narrow(zs[1]).abs().simd_lt(self.near_range)
    }

    #[inline(always)]
    pub fn place<S: Simd, C: Coordinate<S>>(&self, xs: Doubles<S>, zs: Doubles<S>) -> Points<S, C> {
        let simd = xs[0].simd;
        let (x, z) = (
            C::from_ground(xs, self.scale),
            C::from_ground(zs, self.scale),
        );
        Points { simd, x, z }.plus(
            C::uniform(simd, self.offset[0]),
            C::uniform(simd, self.offset[1]),
        )
    }
}
