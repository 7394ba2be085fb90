//! A road's own surface, cut along the ground's triangles.
//!
//! Each triangle of a coarser grid is made of whole ones of a finer grid. So once a shader has put the
//! vertices on the drawn ground, the mesh lies in it everywhere, at its own stride and all coarser ones.

use std::ops::Range;

use glam::{DVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::Triangles;
use crate::field::{Field, Path, Ribbon};
use crate::math::{Area, Convex};

/// The most cells across a road that its mesh follows. A wider road gets a coarser one.
const MAX_CELLS_ACROSS: f64 = 512.0;

#[derive(Clone, Debug, Default)]
pub struct RoadMesh {
    /// In the field. Vertices count from it.
    pub origin: DVec2,
    pub triangles: Triangles,
    pub half_width: f32,
    /// For each vertex, the metres to the right of the middle and from the road's start.
    pub coordinates: Vec<Vec2>,
    /// For each vertex, the way to the right.
    pub rights: Vec<Vec2>,
}

impl RoadMesh {
    /// The strips that make each mesh of a road, and the area of those.
    pub fn runs(ribbon: &Ribbon, cell_size: f64) -> Vec<(Range<usize>, Area)> {
        let runs = ribbon.runs(128.0 * cell_size.min(2.0)).into_iter();
        runs.map(|it| (it.clone(), ribbon.area(it))).collect()
    }

    /// The stride for a mesh in `area`. The clipmap is no finer there until the viewer is far nearer.
    pub fn stride(area: Area, viewer: DVec2, cell_size: f64, resolution: i64) -> i64 {
        let away = (area.min - viewer).max(viewer - area.max).max_element() / cell_size;
        1 << (away as i64 / resolution.max(1)).max(1).ilog2()
    }

    /// Empty if the path has no surface.
    pub fn new(field: &Field, path: &Path, strips: Range<usize>, stride: i64) -> Self {
        let Some(ribbon) = path.ribbon() else {
            return Self::default();
        };
        let least = 2.0 * ribbon.half_width / field.cell_size / MAX_CELLS_ACROSS;
        let stride = stride.max((least.ceil() as u64).next_power_of_two() as i64);
        let (area, side) = (ribbon.area(strips.clone()), stride as f64 * field.cell_size);
        let (has_holes, mut places) = (field.may_have_holes_in(area), Vec::new());
        let mut mesh = Self {
            origin: area.min.midpoint(area.max).round(),
            half_width: ribbon.half_width as f32,
            ..Self::default()
        };
        for (strip, parts) in path.bare_strips(strips, &field.edits.paths) {
            let mut known = FxHashMap::default();
            for facet in parts.iter().flat_map(|it| facets(it, side)) {
                if has_holes && is_in_hole(field, &facet, stride) {
                    continue;
                }
                let index = |&place: &DVec2| {
                    let key = ((place - mesh.origin) * 1e5).round().as_i64vec2();
                    *known.entry(key).or_insert_with(|| {
                        places.push(place);
                        mesh.coordinates.push(strip.coordinates(place).as_vec2());
                        mesh.rights.push(strip.right.as_vec2());
                        places.len() as i32 - 1
                    })
                };
                let corners = Vec::from_iter(facet.corners().iter().map(index));
                let fan = corners[1..]
                    .windows(2)
                    .flat_map(|it| [corners[0], it[0], it[1]]);
                mesh.triangles.indices.extend(fan);
            }
        }
        let (mut ground, mut heights) = (
            field.for_stride(stride).into_owned(),
            vec![0.0; places.len()],
        );
        ground.edits.holes_closed = true;
        ground.heights(|it| places[it], &mut heights);
        let vertex = |(place, height): (&DVec2, f32)| {
            let at = (*place - mesh.origin).as_vec2();
            Vec3::new(at.x, height, at.y)
        };
        mesh.triangles.vertices = places.iter().zip(heights).map(vertex).collect();
        mesh
    }
}

/// The parts of `shape` in each triangle of a grid with `side` metres to a cell.
fn facets(shape: &Convex, side: f64) -> Vec<Convex> {
    let between = |shape: &Convex, axis: DVec2, index: i64| {
        let [low, high] = [index, index + 1].map(|it| axis * (it as f64 * side));
        shape.clipped(low, axis).clipped(high, -axis)
    };
    let (rows, mut found) = (shape.area().squares(side), Vec::new());
    for z in rows.min.y..=rows.max.y {
        let row = between(shape, DVec2::Y, z);
        let columns = row.area().squares(side);
        for x in columns.min.x..=columns.max.x {
            let (cell, corner) = (
                between(&row, DVec2::X, x),
                DVec2::new((x + 1) as f64, z as f64),
            );
            let halves = [DVec2::NEG_ONE, DVec2::ONE].map(|it| cell.clipped(corner * side, it));
            found.extend(halves.into_iter().filter(|it| !it.is_empty()));
        }
    }
    found
}

/// A coarse triangle is left out only if all of it is, as the ground's are.
fn is_in_hole(field: &Field, facet: &Convex, stride: i64) -> bool {
    let corners = facet.corners();
    let is_open = |at: &DVec2| field.height(*at).is_nan();
    is_open(&(corners.iter().sum::<DVec2>() / corners.len() as f64))
        && (stride == 1 || corners.iter().all(is_open))
}
