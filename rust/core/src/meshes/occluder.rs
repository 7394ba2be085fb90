//! A coarse surface that never rises above the ground, so it hides nothing that can be seen.

use glam::{I64Vec2, Vec3};

use super::{Topology, Triangles, cell_triangles};
use crate::field::{Field, Grid};
use crate::math::{Span, on_triangles};

/// Metres kept clear below the ground, for rounding and for what lies flat on it.
const CLEARANCE: f32 = 0.05;

/// Covers `squares` of `stride` cells a side, leaving out those that have a hole or lie beside one.
/// Positions count from the first square's corner. Runs on one thread.
///
/// Each square starts on the ground at its corners, and sinks by the most that it stands above any
/// sample. Its diagonal runs like the cells', so every triangle of the ground lies over just one of
/// its own, and clearing the samples is clearing the whole surface.
pub fn occluder(field: &Field, squares: Span, stride: i64) -> Triangles {
    let count = (squares.max - squares.min + 2).as_usizevec2();
    let mut heights = vec![f32::INFINITY; count.element_product()];
    let mut open = vec![false; heights.len()];
    let mut triangles = Vec::new();
    for square in squares.iter() {
        let place = (square - squares.min).as_usizevec2();
        let first = place.y * count.x + place.x;
        let corners = [first, first + 1, first + count.x, first + count.x + 1];
        let sunk = sunk_corners(field, square * stride, stride as usize);
        for (corner, at) in corners.into_iter().enumerate() {
            match sunk {
                Some(sunk) => heights[at] = heights[at].min(sunk[corner]),
                None => open[at] = true,
            }
        }
        triangles.extend(cell_triangles(first, count.x));
    }
    let Topology { kept, indices } = Topology::of_triangles(triangles, &open);
    let vertex = |at: usize| {
        let corner = I64Vec2::new((at % count.x) as i64, (at / count.x) as i64);
        let place = field.position(corner * stride).as_vec2();
        Vec3::new(place.x, heights[at], place.y)
    };
    Triangles {
        vertices: kept.into_iter().map(vertex).collect(),
        indices,
    }
}

/// Row by row, or `None` if the square has a hole.
fn sunk_corners(field: &Field, first: I64Vec2, cells: usize) -> Option<[f32; 4]> {
    let row = cells + 1;
    let samples = field.sample_solid_grid(Grid::square(first, 1, row));
    if samples.iter().any(|height| height.is_nan()) {
        return None;
    }
    let corners = [0, cells, cells * row, row * row - 1].map(|at| samples[at]);
    let mut excess = 0.0_f32;
    for (z, line) in samples.chunks(row).enumerate() {
        for (x, sample) in line.iter().enumerate() {
            excess = excess.max(on_triangles(corners, [x, z], cells) - sample);
        }
    }
    Some(corners.map(|height| height - excess - CLEARANCE))
}
