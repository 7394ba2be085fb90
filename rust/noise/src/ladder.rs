//! The cells of the same points in one octave after another.

use fearless_simd::{mask32x16, prelude::*, u32x16};

use crate::lattice::{Cells, Floats, Ints, to_unit};
use crate::position::{Coordinate, Doubles, Edge, Points, split_doubles};

/// A coordinate in fixed point, which doubles at half the cost of splitting an `f64` anew.
#[derive(Clone, Copy)]
struct Fixed<S: Simd> {
    cell: Ints<S>,
    fraction: u32x16<S>,
}

impl<S: Simd> Fixed<S> {
    #[inline(always)]
    fn new(value: Doubles<S>) -> Self {
        // Adding this leaves 32 bits of a fraction in the low word, if it cannot round up to 1.
        const TO_LOW_BITS: f64 = (1u64 << 20) as f64;
        const ALMOST_ONE: f64 = 1.0 - 1.0 / (1u64 << 32) as f64;
        let (cell, [low, high]) = split_doubles(value);
        let low: u32x16<S> = (low.min(ALMOST_ONE) + TO_LOW_BITS).bitcast();
        let high: u32x16<S> = (high.min(ALMOST_ONE) + TO_LOW_BITS).bitcast();
        Self {
            cell,
            fraction: low.unzip_low(high),
        }
    }

    #[inline(always)]
    fn doubled(self, times: u32) -> Self {
        let carry: Ints<S> = (self.fraction >> (32 - times)).bitcast();
        Self {
            cell: (self.cell << times) | carry,
            fraction: self.fraction << times,
        }
    }

    #[inline(always)]
    fn doubled_where(self, lanes: mask32x16<S>) -> Self {
        let doubled = self.doubled(1);
        Self {
            cell: lanes.select(doubled.cell, self.cell),
            fraction: lanes.select(doubled.fraction, self.fraction),
        }
    }

    #[inline(always)]
    fn place_in_cell(self) -> Floats<S> {
        to_unit((self.fraction >> 1).bitcast())
    }
}

/// Points whose frequency rises by the lacunarity with each step.
pub struct Ladder<S: Simd, C> {
    points: Points<S, C>,
    lacunarity: f32,
    /// Takes over from far `points` at the usual lacunarity of 2.
    fixed: Option<[Fixed<S>; 2]>,
}

impl<S: Simd, C: Coordinate<S>> Ladder<S, C> {
    #[inline(always)]
    pub fn new(points: Points<S, C>, lacunarity: f32) -> Self {
        let fixed = match (points.x.as_doubles(), points.z.as_doubles()) {
            (Some(x), Some(z)) if lacunarity == 2.0 => Some([Fixed::new(x), Fixed::new(z)]),
            _ => None,
        };
        Self {
            points,
            lacunarity,
            fixed,
        }
    }

    /// One factor at a time, so that every way to an octave rounds alike.
    #[inline(always)]
    pub fn climb(&mut self, steps: u32) {
        if let Some([x, z]) = self.fixed {
            self.fixed = Some([x.doubled(steps), z.doubled(steps)]);
        } else {
            for _ in 0..steps {
                self.points = self.points.scaled(self.lacunarity);
            }
        }
    }

    #[inline(always)]
    pub fn climb_where(&mut self, lanes: mask32x16<S>) {
        if let Some([x, z]) = self.fixed {
            self.fixed = Some([x.doubled_where(lanes), z.doubled_where(lanes)]);
        } else {
            let simd = self.points.simd;
            let factors = lanes.select(
                Floats::splat(simd, self.lacunarity),
                Floats::splat(simd, 1.0),
            );
            self.points = self.points.times(C::from_floats(factors));
        }
    }

    #[inline(always)]
    pub fn cells(&self, seed: Ints<S>) -> Cells<S> {
        match self.fixed {
            Some([x, z]) => Cells {
                seed,
                column: x.cell,
                row: z.cell,
                x: x.place_in_cell(),
                z: z.place_in_cell(),
            },
            None => self.points.cells(seed, Edge::Floor),
        }
    }
}
