//! The samples that tiles are made from. A tile of normals covers the same ground as one of the
//! next level's heights, so the two share them.

use std::iter::zip;
use std::sync::Arc;

use glam::Vec2;

use super::{HeightTile, TileKey};
use crate::field::{Field, Grid};
use crate::memo::TileCache;

/// Twice the tiles of a level, whose jobs wait side by side.
const KEPT: usize = 32;

pub struct Samples {
    pub field: Arc<Field>,
    /// Cells across a tile of normals. One of heights has half as many.
    pub resolution: usize,
    squares: TileCache<TileKey, [Square; 2]>,
}

impl Samples {
    pub fn new(field: impl Into<Arc<Field>>, resolution: usize) -> Self {
        Self {
            field: field.into(),
            resolution,
            squares: TileCache::new(KEPT),
        }
    }

    /// The samples of a tile of normals and of the next level, with the margin that heights read.
    pub(super) fn of(&self, key: TileKey) -> Arc<[Square; 2]> {
        self.squares.get_or_make(key, || {
            let (cells, margin) = (self.resolution, HeightTile::MARGIN);
            let fine = Square::sample(&self.field, grid(key, cells, 2 * margin));
            let level = key.level + 1;
            let coarse = fine.coarser(
                &self.field,
                grid(TileKey { level, ..key }, cells / 2, margin),
            );
            [fine, coarse]
        })
    }
}

/// A tile's vertices, and `margin` more on every side.
pub(super) fn grid(key: TileKey, cells: usize, margin: usize) -> Grid {
    let stride = 1 << key.level;
    let first = (key.index * cells as i64 - margin as i64) * stride;
    Grid::square(first, stride, cells + 1 + 2 * margin)
}

/// A square of heights.
pub(super) struct Square {
    pub side: usize,
    pub heights: Vec<f32>,
}

impl Square {
    pub fn sample(field: &Field, grid: Grid) -> Self {
        Self {
            side: grid.columns,
            heights: field.for_stride(grid.stride).sample_grid(grid),
        }
    }

    /// What sampling `grid`, which is every other vertex of this square, would give.
    fn coarser(&self, field: &Field, grid: Grid) -> Self {
        if field.layers.has_erosion() {
            return Self::sample(field, grid);
        }
        let rows = self.heights.chunks(self.side).step_by(2);
        Self {
            side: grid.columns,
            heights: rows
                .flat_map(|row| row.iter().step_by(2))
                .copied()
                .collect(),
        }
    }

    /// Without `margin` vertices on any side.
    pub fn cropped(&self, margin: usize) -> Self {
        let side = self.side - 2 * margin;
        let rows = self.heights.chunks(self.side).skip(margin).take(side);
        Self {
            side,
            heights: Vec::from_iter(rows.map(|row| &row[margin..][..side])).concat(),
        }
    }

    /// The same triangles with twice the vertices each way.
    pub fn doubled(&self) -> Self {
        let side = 2 * self.side - 1;
        let mut heights = Vec::with_capacity(side * side);
        for z in 0..side {
            let [above, below] = [z / 2, z.div_ceil(2)].map(|z| &self.heights[z * self.side..]);
            // An odd vertex halves an edge of the coarser grid, or the diagonal of its cell.
            heights.extend((0..side).map(|x| (above[x.div_ceil(2)] + below[x / 2]) / 2.0));
        }
        Self { side, heights }
    }

    /// The normals of a row, without `margin` vertices on any side.
    pub fn normals(&self, z: usize, margin: usize, spacing: f32) -> impl Iterator<Item = Vec2> {
        // Whole rows of zipped slices, which the compiler vectorises.
        let (at, count) = ((z + margin) * self.side + margin, self.side - 2 * margin);
        let falls = |step: usize| {
            let [before, after] = [at - step, at + step].map(|at| &self.heights[at..][..count]);
            zip(before, after).map(|(before, after)| before - after)
        };
        zip(falls(1), falls(self.side))
            .map(move |(x, z)| Vec2::new(x, z) / (x.abs() + z.abs() + 2.0 * spacing))
    }

    /// Every other vertex, without the outermost ones, each moved to fit the ground around it.
    ///
    /// Triangles between plain samples cut through every crest and bridge every hollow. Each vertex
    /// moves by the mean of what its six edges miss by, the fit for evenly curved ground, and by a quarter
    /// more, which keeps skylines closest.
    pub fn halved(&self) -> Self {
        let (row, side) = (self.side, self.side / 2 - 1);
        let mut heights = Vec::with_capacity(side * side);
        for z in 1..=side {
            heights.extend((1..=side).map(|x| {
                let at = 2 * (z * row + x);
                let rise = |step: usize| {
                    (self.heights[at - step] - self.heights[at])
                        + (self.heights[at + step] - self.heights[at])
                };
                let missed = [1, row, row - 1].map(|step| rise(step) - rise(2 * step) / 2.0);
                self.heights[at] + (missed[0] + missed[1] + missed[2]) * (1.25 / 6.0)
            }));
        }
        Self { side, heights }
    }
}
