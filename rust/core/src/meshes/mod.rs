//! Parts of a field as ordinary triangles: to draw, to bake navigation from, and to occlude.

mod occluder;
mod packed;
mod patch;
mod repair;
mod road;
mod simplify;
mod water;

use glam::{DAffine3, I64Vec2, Vec3};
use rayon::prelude::*;

pub use occluder::Occluder;
pub use patch::{Patch, PatchMesh};
pub use road::RoadMesh;
pub use water::WaterMesh;

use crate::field::{Field, Grid};
use crate::math::Span;

/// Vertices across the largest square mesh. Another shape may have as many in all.
pub const MAX_MESH_SIDE: u64 = 2049;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Triangles {
    pub vertices: Vec<Vec3>,
    /// Clockwise seen from above, which is Godot's front.
    pub indices: Vec<i32>,
}

impl Triangles {
    /// Reverses the order of every triangle's corners.
    pub fn turn_over(&mut self) {
        for corners in self.indices.chunks_exact_mut(3) {
            corners.swap(1, 2);
        }
    }

    pub fn transform(&mut self, by: DAffine3) {
        for vertex in &mut self.vertices {
            *vertex = by.transform_point3(vertex.as_dvec3()).as_vec3();
        }
    }

    /// The x, y and z of each vertex in turn.
    pub fn coordinates(&self) -> Vec<f32> {
        let vertices: Vec<[f32; 3]> = self.vertices.iter().map(Vec3::to_array).collect();
        vertices.into_flattened()
    }
}

/// The surface through `vertices` of a grid with `stride` cells to a square, with its holes open,
/// and without what lies under more than `wading_depth` of water.
/// Positions count from the field's vertex `anchor`. Runs on the current thread pool.
pub fn surface(
    field: &Field,
    vertices: Span,
    stride: i64,
    anchor: I64Vec2,
    wading_depth: f32,
) -> Triangles {
    let columns = (vertices.max.x - vertices.min.x + 1) as usize;
    let row = |z: i64| Grid {
        first: I64Vec2::new(vertices.min.x, z) * stride,
        stride,
        columns,
        rows: 1,
    };
    let heights: Vec<f32> = (vertices.min.y..=vertices.max.y)
        .into_par_iter()
        .flat_map_iter(|z| field.sample_dry_grid(row(z), wading_depth))
        .collect();
    let open: Vec<bool> = heights.iter().map(|height| height.is_nan()).collect();
    let Topology { kept, indices } = Topology::of_grid(columns, &open);
    let vertex = |&at: &usize| {
        let index = vertices.min + I64Vec2::new((at % columns) as i64, (at / columns) as i64);
        let place = field.position(index * stride - anchor).as_vec2();
        Vec3::new(place.x, heights[at], place.y)
    };
    Triangles {
        vertices: kept.par_iter().map(vertex).collect(),
        indices,
    }
}

/// Triangles over some of a grid's vertices.
struct Topology {
    /// The place of each vertex in the grid, counted row by row.
    kept: Vec<usize>,
    indices: Vec<i32>,
}

impl Topology {
    /// Every triangle of a grid that touches no `open` vertex.
    fn of_grid(columns: usize, open: &[bool]) -> Self {
        let rows = open.len() / columns;
        let mut cells = vec![[[0; 3]; 2]; (columns - 1) * (rows - 1)];
        let lines = cells.par_chunks_mut(columns - 1).enumerate();
        lines.for_each(|(z, line)| {
            for (x, cell) in line.iter_mut().enumerate() {
                *cell = cell_triangles(z * columns + x, columns);
            }
        });
        match open.contains(&true) {
            true => Self::of_triangles(cells.into_flattened(), open),
            false => Self {
                kept: (0..open.len()).collect(),
                indices: cells.into_flattened().into_flattened(),
            },
        }
    }

    /// The `triangles` that touch no `open` vertex, and only the vertices that they use.
    fn of_triangles(mut triangles: Vec<[i32; 3]>, open: &[bool]) -> Self {
        triangles.retain(|corners| !corners.iter().any(|&at| open[at as usize]));
        let mut indices = triangles.into_flattened();
        let mut numbers = vec![-1; open.len()];
        let mut kept = Vec::new();
        for index in &mut indices {
            let number = &mut numbers[*index as usize];
            if *number < 0 {
                *number = kept.len() as i32;
                kept.push(*index as usize);
            }
            *index = *number;
        }
        Self { kept, indices }
    }
}

/// The cell that starts at vertex `first`, split like the field's surface.
fn cell_triangles(first: usize, columns: usize) -> [[i32; 3]; 2] {
    let (at, row) = (first as i32, columns as i32);
    [[at, at + 1, at + row], [at + 1, at + row + 1, at + row]]
}
