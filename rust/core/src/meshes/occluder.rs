//! A coarse surface that never rises above the drawn ground, so it hides nothing that can be seen.

use glam::{I64Vec2, Vec2, Vec3};

use super::{Topology, Triangles, cell_triangles};
use crate::clipmap::{CellPoint, HeightTile, Samples, Shape, TileKey, spacing};
use crate::field::{Field, Grid};
use crate::math::Span;

/// Metres kept clear below the ground, for rounding and for what lies flat on it.
const CLEARANCE: f32 = 0.05;

pub struct Occluder {
    vertices: Span,
    stride: i64,
    cell_size: f64,
    shape: Shape,
    topology: Topology,
    /// For each level of the clipmap, heights that stay under it and under all finer ones.
    floors: Vec<Vec<f32>>,
}

impl Occluder {
    /// Cells that the viewer may stray, along either axis, from where the triangles were made for.
    pub const SLACK: f64 = 96.0;

    /// Covers `squares` of `stride` cells a side, leaving out those that have a hole or lie beside
    /// one. `stride` is a power of two. Runs on one thread.
    pub fn new(field: &Field, squares: Span, stride: i64, shape: Shape) -> Self {
        let vertices = Span {
            max: squares.max + 1,
            ..squares
        };
        let (ground, open) = sunk(squares, stride, |first| {
            field.sample_solid_grid(Grid::square(first, 1, stride as usize + 1))
        });
        let columns = columns(vertices);
        let cells = squares.iter().map(|it| index(vertices, it));
        let triangles: Vec<_> = cells.flat_map(|it| cell_triangles(it, columns)).collect();
        let mut floors = vec![ground];
        // The last level morphs too.
        for level in 1..=shape.levels {
            let mut floor = under_level(field, squares, stride, level);
            for (height, finer) in floor.iter_mut().zip(&floors[level - 1]) {
                *height = height.min(*finer);
            }
            floors.push(floor);
        }
        Self {
            vertices,
            stride,
            cell_size: field.cell_size,
            shape,
            topology: Topology::of_triangles(triangles, &open),
            floors,
        }
    }

    /// Under the ground as it is drawn around `viewer`. Positions count from the first square's corner.
    pub fn triangles(&self, viewer: CellPoint) -> Triangles {
        // A vertex shapes the squares around it, and a morph shows in the cells around its own.
        let start = |level| (self.shape.morph(level).0 - 1.0) * spacing(level);
        let starts: Vec<_> = (0..self.shape.levels).map(start).collect();
        let (columns, margin) = (columns(self.vertices), self.stride as f64 + Self::SLACK);
        let vertex = |&at: &usize| {
            let corner = I64Vec2::new((at % columns) as i64, (at / columns) as i64);
            let cell = ((self.vertices.min + corner) * self.stride).as_dvec2();
            let distance = (cell - viewer.0).abs().max_element() + margin;
            let level = starts.partition_point(|&start| start < distance);
            let place = ((corner * self.stride).as_dvec2() * self.cell_size).as_vec2();
            Vec3::new(place.x, self.floors[level][at], place.y)
        };
        Triangles {
            vertices: self.topology.kept.iter().map(vertex).collect(),
            indices: self.topology.indices.clone(),
        }
    }
}

fn columns(span: Span) -> usize {
    (span.max.x - span.min.x + 1) as usize
}

fn index(span: Span, at: I64Vec2) -> usize {
    let place = (at - span.min).as_usizevec2();
    place.y * columns(span) + place.x
}

/// The heights of the squares' corners under one level, and under the morph to it.
fn under_level(field: &Field, squares: Span, stride: i64, level: usize) -> Vec<f32> {
    let vertices = Span {
        max: squares.max + 1,
        ..squares
    };
    let cells = stride >> level;
    if cells > 0 {
        let span = Span {
            min: vertices.min * cells,
            max: vertices.max * cells,
        };
        let drawn = Drawn::new(field, level, span, |[own, _]| own);
        let samples = |min| {
            (Span {
                min,
                max: min + cells,
            }
            .iter()
            .map(|at| drawn.at(at)))
            .collect()
        };
        return sunk(squares, cells, samples).0;
    }
    // Each of the occluder's triangles lies within one of the level before, whose vertices morph.
    let across = (1 << (level - 1)) / stride;
    let cell_of = |vertex: I64Vec2| vertex.div_euclid(I64Vec2::splat(across));
    let span = Span {
        min: cell_of(vertices.min),
        max: cell_of(vertices.max) + 1,
    };
    let drawn = Drawn::new(field, level - 1, span, |[own, next]| own.min(next));
    let height = |vertex: I64Vec2| {
        let cell = cell_of(vertex);
        let corners = [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE];
        let share = (vertex - cell * across).as_vec2() / across as f32;
        height_in(corners.map(|it| drawn.at(cell + it)), share) - CLEARANCE
    };
    vertices.iter().map(height).collect()
}

/// Some vertices of one level of the clipmap.
struct Drawn {
    span: Span,
    heights: Vec<f32>,
}

impl Drawn {
    /// `pick` gets the heights from which and to which a vertex morphs.
    fn new(field: &Field, level: usize, span: Span, pick: impl Fn([f32; 2]) -> f32) -> Self {
        let mut closed = field.clone();
        closed.edits.holes_closed = true;
        // Small tiles waste samples on their margins, and large ones beyond the span.
        let cells = ((span.max - span.min).max_element() / 32).clamp(1, 8) * 8;
        let samples = Samples::new(closed, 2 * cells as usize);
        let [min, max] = [span.min, span.max].map(|it| it.div_euclid(I64Vec2::splat(cells)));
        let mut heights = vec![0.0; span.count() as usize];
        for tile in (Span { min, max }).iter() {
            let texels = HeightTile::new(&samples, TileKey { level, index: tile }).texels;
            let own = Span {
                min: tile * cells,
                max: (tile + 1) * cells - 1,
            };
            for at in own.within(span).iter() {
                heights[index(span, at)] = pick(texels[index(own, at)]);
            }
        }
        Self { span, heights }
    }

    fn at(&self, vertex: I64Vec2) -> f32 {
        self.heights[index(self.span, vertex)]
    }
}

/// The heights of the corners of squares of `cells` a side, and which of them touch a hole.
/// `samples` gives a square's heights row by row, from its first vertex.
///
/// Each square starts on the ground at its corners, and sinks by the most that it stands above any
/// sample. Its diagonal runs like the cells', so every triangle of the ground lies over just one of
/// its own, and clearing the samples is clearing the whole surface.
fn sunk(squares: Span, cells: i64, samples: impl Fn(I64Vec2) -> Vec<f32>) -> (Vec<f32>, Vec<bool>) {
    let vertices = Span {
        max: squares.max + 1,
        ..squares
    };
    let mut heights = vec![f32::INFINITY; vertices.count() as usize];
    let mut open = vec![false; heights.len()];
    for square in squares.iter() {
        let (first, row) = (index(vertices, square), columns(vertices));
        let sunk = sunk_corners(&samples(square * cells), cells as usize);
        for (corner, step) in [0, 1, row, row + 1].into_iter().enumerate() {
            let at = first + step;
            match sunk {
                Some(sunk) => heights[at] = heights[at].min(sunk[corner]),
                None => open[at] = true,
            }
        }
    }
    (heights, open)
}

/// Row by row, or `None` if the square has a hole.
fn sunk_corners(samples: &[f32], cells: usize) -> Option<[f32; 4]> {
    if samples.iter().any(|height| height.is_nan()) {
        return None;
    }
    let row = cells + 1;
    let corners = [0, cells, cells * row, row * row - 1].map(|at| samples[at]);
    let mut excess = 0.0_f32;
    for (z, line) in samples.chunks(row).enumerate() {
        for (x, sample) in line.iter().enumerate() {
            let share = Vec2::new(x as f32, z as f32) / cells as f32;
            excess = excess.max(height_in(corners, share) - sample);
        }
    }
    Some(corners.map(|height| height - excess - CLEARANCE))
}

/// On the two triangles of a square with these corners.
fn height_in([a, b, c, d]: [f32; 4], Vec2 { x: u, y: v }: Vec2) -> f32 {
    match u + v <= 1.0 {
        true => a + (b - a) * u + (c - a) * v,
        false => d + (c - d) * (1.0 - u) + (b - d) * (1.0 - v),
    }
}
