//! Where a grid's nodes lie. Each grid is bent in its own way, so that no direction shows.

use glam::DVec2;

use crate::math::{Area, Span};

/// Adding this rounds a number into the lowest bits, in vector registers too.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// The nearest whole number, and the rest.
#[inline(always)]
pub(super) fn nearest_whole(value: f64) -> (i64, f32) {
    let rounded = value + ROUNDER;
    (
        rounded.to_bits().wrapping_sub(ROUNDER.to_bits()) as i64,
        (value - (rounded - ROUNDER)) as f32,
    )
}

/// A smooth wave from -1 to 1 with a period of 1, close to a sine.
#[inline(always)]
pub(super) fn wave(turns: f64) -> f64 {
    let t = turns - ((turns + ROUNDER) - ROUNDER);
    t * (8.0 - 16.0 * t.abs())
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub cell: f64,
    /// In cells.
    bend: f64,
    /// Waves to a cell.
    frequency: f64,
}

impl Frame {
    pub fn of_level(cell: f64) -> Self {
        Self {
            cell,
            bend: 0.55,
            frequency: 1.0 / 9.0,
        }
    }

    /// Gently enough that straight lines between its nodes do not cross.
    pub fn of_lattice(cell: f64) -> Self {
        Self {
            cell,
            bend: 0.4,
            frequency: 1.0 / 13.0,
        }
    }

    /// A shear along one axis, which is undone exactly by taking it away.
    #[inline(always)]
    fn shear(self, along: f64) -> f64 {
        self.bend * (wave(along * self.frequency) + 1.5 * wave(along * (self.frequency * 0.413)))
    }

    #[inline(always)]
    pub fn to_cells(self, metres: DVec2) -> DVec2 {
        let (x, z) = (metres.x * (1.0 / self.cell), metres.y * (1.0 / self.cell));
        let x = x + self.shear(z);
        DVec2::new(x, z + self.shear(x))
    }

    #[inline]
    pub fn to_metres(self, mut cells: DVec2) -> DVec2 {
        cells.y -= self.shear(cells.x);
        cells.x -= self.shear(cells.y);
        cells * self.cell
    }

    /// Holds all nodes that lie in `area`.
    pub fn nodes_in(self, area: Area) -> Span {
        area.grown(2.5 * self.bend * self.cell).vertices(self.cell)
    }
}
