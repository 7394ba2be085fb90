//! Rectangles of a field's vertices, and how they are sampled in batches.

use glam::I64Vec2;

use super::{BATCH, Field};
use crate::math::{Area, Span};

/// Evenly spaced vertices of a field's grid.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub first: I64Vec2,
    /// Cells from one to the next.
    pub stride: i64,
    pub columns: usize,
    pub rows: usize,
}

impl Grid {
    /// The x and the z of each vertex, row by row.
    pub fn positions(self, cell_size: f64) -> (Vec<f64>, Vec<f64>) {
        let metres = |first: i64, at: usize| (first + at as i64 * self.stride) as f64 * cell_size;
        let row =
            |z| (0..self.columns).map(move |x| (metres(self.first.x, x), metres(self.first.y, z)));
        (0..self.rows).flat_map(row).unzip()
    }

    /// Every vertex of a span.
    pub fn of(vertices: Span) -> Self {
        let size = (vertices.max - vertices.min + 1).as_usizevec2();
        Self {
            first: vertices.min,
            stride: 1,
            columns: size.x,
            rows: size.y,
        }
    }

    pub fn square(first: I64Vec2, stride: i64, side: usize) -> Self {
        Self {
            first,
            stride,
            columns: side,
            rows: side,
        }
    }

    /// The column and row of each vertex.
    pub(super) fn indices(self) -> Span {
        Span {
            min: I64Vec2::ZERO,
            max: I64Vec2::new(self.columns as i64, self.rows as i64) - 1,
        }
    }
}

impl Field {
    /// The heights of `grid`, row by row.
    pub fn sample_grid(&self, grid: Grid) -> Vec<f32> {
        self.map_grid(grid, 0.0, |xs, zs, out| self.sample(xs, zs, out))
    }

    pub(super) fn map_grid<T: Copy>(
        &self,
        grid: Grid,
        blank: T,
        sample: impl FnMut(&[f64], &[f64], &mut [T]),
    ) -> Vec<T> {
        let mut values = vec![blank; grid.columns * grid.rows];
        self.fill_grid(grid, &mut values, sample);
        values
    }

    pub(super) fn fill_grid<T>(
        &self,
        grid: Grid,
        out: &mut [T],
        mut sample: impl FnMut(&[f64], &[f64], &mut [T]),
    ) {
        let metres =
            |first: i64, steps: usize| (first + steps as i64 * grid.stride) as f64 * self.cell_size;
        let row_xs: Vec<f64> = (0..grid.columns).map(|x| metres(grid.first.x, x)).collect();
        let (mut xs, mut zs) = ([0.0; BATCH], [0.0; BATCH]);
        let (mut column, mut row) = (0, 0);
        // Batches run on across row ends, so that every vector is full.
        for out in out.chunks_mut(BATCH) {
            let mut filled = 0;
            while filled < out.len() {
                let run = (out.len() - filled).min(grid.columns - column);
                xs[filled..][..run].copy_from_slice(&row_xs[column..][..run]);
                zs[filled..][..run].fill(metres(grid.first.y, row));
                filled += run;
                column += run;
                if column == grid.columns {
                    (column, row) = (0, row + 1);
                }
            }
            sample(&xs[..filled], &zs[..filled], out);
        }
    }

    pub(super) fn grid_area(&self, grid: Grid) -> Area {
        Area {
            min: self.position(grid.first),
            max: self.position(grid.first + grid.indices().max * grid.stride),
        }
    }
}
