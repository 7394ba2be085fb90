//! A rectangle of a field as a mesh to draw.

use glam::{DVec2, I64Vec2, USizeVec2, Vec2, Vec3};
use rayon::prelude::*;

use super::Topology;
use super::simplify::simplify;
use crate::field::{Field, Grid};
use crate::math::{Area, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    /// Where in the field the first vertex is sampled.
    pub corner: DVec2,
    /// The first vertex's x and z in the mesh.
    pub offset: DVec2,
    /// Metres between vertices.
    pub step: f64,
    /// Vertices along x and z, at least two each.
    pub count: USizeVec2,
    /// Metres by which the mesh may miss a vertex of its grid. At zero it keeps them all.
    pub max_error: f32,
}

#[derive(Debug, PartialEq)]
pub struct PatchMesh {
    pub vertices: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// Along +U.
    pub tangents: Vec<Vec3>,
    /// From 0 to 1 across the patch.
    pub uvs: Vec<Vec2>,
    pub indices: Vec<i32>,
}

impl Patch {
    /// Runs on the current thread pool.
    pub fn mesh(&self, field: &Field) -> PatchMesh {
        // Normals read one vertex beyond the edge, so that they equal those of a neighbour.
        let (columns, row) = (self.count.x, self.count.x + 2);
        let mut heights = vec![0.0; row * (self.count.y + 2)];
        field.bake(self.corner - self.step, self.step, row, &mut heights);
        let inner = &heights[row + 1..];
        let open = self.open_vertices(field);
        let Topology { kept, indices } = match self.max_error > 0.0 {
            true => simplify(self.count, |x, z| inner[z * row + x], &open, self.max_error),
            false => Topology::of_grid(columns, &open),
        };

        let places = || {
            let place = |&at: &usize| USizeVec2::new(at % columns, at / columns);
            kept.par_iter().with_min_len(4096).map(place)
        };
        let position = |at: USizeVec2| {
            let place = (self.offset + at.as_dvec2() * self.step).as_vec2();
            Vec3::new(place.x, inner[at.y * row + at.x], place.y)
        };
        let frame = |at: USizeVec2| {
            let at = (at.y + 1) * row + at.x + 1;
            let rise = |reach: usize| heights[at + reach] - heights[at - reach];
            let run = 2.0 * self.step as f32;
            let tangent = Vec3::new(run, rise(1), 0.0).normalize();
            let normal = Vec3::new(-rise(1), run, -rise(row)).normalize();
            (normal, tangent)
        };
        let (normals, tangents) = places().map(frame).unzip();
        let last = (self.count - 1).as_vec2();
        PatchMesh {
            vertices: places().map(position).collect(),
            normals,
            tangents,
            uvs: places().map(|at| at.as_vec2() / last).collect(),
            indices,
        }
    }

    /// The vertices inside a hole, and for each hole the nearest, so that none is too small to show.
    fn open_vertices(&self, field: &Field) -> Vec<bool> {
        let mut open = vec![false; self.count.element_product()];
        let own = Span {
            min: I64Vec2::ZERO,
            max: self.count.as_i64vec2() - 1,
        };
        let area = Area {
            min: self.corner,
            max: self.corner + own.max.as_dvec2() * self.step,
        };
        let cell_size = field.cell_size;
        let near = area.grown(self.step.max(cell_size)).vertices(cell_size);
        each_hole(field, near, &mut |hole| {
            let hole = field.position(hole) - self.corner;
            let is_inside = |at: &I64Vec2| {
                let cells = (at.as_dvec2() * self.step - hole) / cell_size;
                // The six triangles around the hole's vertex, without their rim.
                cells.abs().max_element().max(cells.element_sum().abs()) < 0.999
            };
            let around = Area::around(hole, cell_size).vertices(self.step);
            let around = around.within(own);
            let nearest = (hole / self.step + 0.5).floor().as_i64vec2();
            let nearest = own.contains(nearest).then_some(nearest);
            for at in around.iter().filter(is_inside).chain(nearest) {
                open[at.y as usize * self.count.x + at.x as usize] = true;
            }
        });
        open
    }
}

/// Looks only where there are holes, as a coarse patch may span billions of the field's vertices.
fn each_hole(field: &Field, vertices: Span, found: &mut impl FnMut(I64Vec2)) {
    let Span { min, max } = vertices;
    let area = Area {
        min: field.position(min),
        max: field.position(max),
    };
    if vertices.count() == 0 || !field.may_have_holes_in(area) {
        return;
    }
    if (max - min + 1).max_element() > 64 {
        for half in vertices.halves() {
            each_hole(field, half, found);
        }
        return;
    }
    let holes = field.holes(Grid::of(vertices));
    let marked = vertices.iter().zip(holes.into_iter().flatten());
    for (vertex, _) in marked.filter(|&(_, is_hole)| is_hole) {
        found(vertex);
    }
}
