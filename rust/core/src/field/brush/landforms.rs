//! The tools that read the ground around a vertex. Each gives a change of height for each vertex.

use glam::{DVec2, I64Vec2, Vec2};

use crate::field::{Field, Grid};
use crate::math::{Span, ease};
use crate::noise::{Noise, NoiseSettings};

/// A terrace's risers run this far for each metre that they rise, and at least over these cells.
const RISER_RUN: f64 = 0.9;
const RISER_CELLS: [f64; 2] = [3.0, 64.0];

/// The heights at some vertices.
pub(super) struct Patch {
    vertices: Span,
    heights: Vec<f32>,
}

impl Patch {
    /// `cell_size` need not be the field's.
    pub fn sample(field: &Field, vertices: Span, cell_size: f64) -> Self {
        let (xs, zs) = Grid::of(vertices).positions(cell_size);
        let mut heights = vec![0.0; xs.len()];
        field.sample(&xs, &zs, &mut heights);
        Self { vertices, heights }
    }

    fn at(&self, vertex: I64Vec2) -> f32 {
        self.heights[self.vertices.index_of(vertex)]
    }

    /// In metres for each cell, at a vertex that is not on the edge.
    pub fn gradient(&self, vertex: I64Vec2) -> Vec2 {
        let across = |way: I64Vec2| (self.at(vertex + way) - self.at(vertex - way)) / 2.0;
        Vec2::new(across(I64Vec2::X), across(I64Vec2::Y))
    }

    /// The mean of the square that reaches `reach` cells around each vertex that has room for one.
    fn blurred(&self, reach: usize) -> Self {
        let Grid { columns, rows, .. } = Grid::of(self.vertices);
        // A summed-area table, so that a wide brush costs no more for each vertex than a narrow one.
        let row = columns + 1;
        let mut sums = vec![0.0_f64; row * (rows + 1)];
        for z in 0..rows {
            let mut run = 0.0;
            for x in 0..columns {
                run += f64::from(self.heights[z * columns + x]);
                sums[(z + 1) * row + x + 1] = sums[z * row + x + 1] + run;
            }
        }
        let (side, vertices) = (2 * reach + 1, self.vertices.grown(-(reach as i64)));
        let mean = |vertex: I64Vec2| {
            let [x, z] = (vertex - vertices.min).as_usizevec2().to_array();
            let across = |z: usize| sums[z * row + x + side] - sums[z * row + x];
            ((across(z + side) - across(z)) / (side * side) as f64) as f32
        };
        let heights = vertices.iter().map(mean).collect();
        Self { vertices, heights }
    }
}

/// The change that brings each vertex to the mean of the square that reaches `reach` cells around.
pub(super) fn smoothing(field: &Field, vertices: Span, reach: usize) -> Vec<f32> {
    let ground = Patch::sample(field, vertices.grown(reach as i64), field.cell_size);
    let means = ground.blurred(reach);
    Vec::from_iter(vertices.iter().map(|it| means.at(it) - ground.at(it)))
}

/// The change that makes level treads at the multiples of `step`. They follow the blurred ground, so
/// that risers keep their width however often it is repeated, and never show the grid.
pub(super) fn terracing(field: &Field, vertices: Span, step: f64) -> Vec<f32> {
    let run = (step * RISER_RUN / field.cell_size).clamp(RISER_CELLS[0], RISER_CELLS[1]);
    let reach = (run / 2.0).ceil() as i64;
    let ground = Patch::sample(field, vertices.grown(reach + 1), field.cell_size);
    let means = ground.blurred(reach as usize);
    let gap = |vertex| {
        let steps = f64::from(means.at(vertex)) / step;
        let riser = (run * f64::from(means.gradient(vertex).length()) / step).clamp(1e-3, 1.0);
        let climbed = ease((0.5 + (steps - steps.floor() - 0.5) / riser) as f32);
        ((steps.floor() + f64::from(climbed)) * step) as f32 - ground.at(vertex)
    };
    vertices.iter().map(gap).collect()
}

/// From -1 to 1. The bumps are fixed in the field, so the dabs of a stroke deepen the same ones.
pub(super) fn bumps(vertices: Span, cell_size: f64, size: f64) -> Vec<f32> {
    let cells = (size / cell_size).max(2.0);
    let settings = NoiseSettings {
        frequency: 0.5,
        // No finer than the grid can show.
        fractal_octaves: ((cells / 1.5) as u32).max(1).ilog2().min(4) as i32 + 1,
        ..NoiseSettings::default()
    };
    let (xs, zs) = Grid::of(vertices).positions(1.0);
    let mut values = vec![0.0; xs.len()];
    Noise::new(settings, cells.recip()).sample(&xs, &zs, &mut values);
    values
}

/// The change that makes an even slope between two heights.
pub(super) fn ramping(
    field: &Field,
    vertices: Span,
    [from, to]: [f64; 2],
    along: impl Fn(DVec2) -> f64,
) -> Vec<f32> {
    let heights = field.sample_grid(Grid::of(vertices));
    let gap = |(vertex, height): (I64Vec2, f32)| {
        (from + (to - from) * along(vertex.as_dvec2())) as f32 - height
    };
    vertices.iter().zip(heights).map(gap).collect()
}
