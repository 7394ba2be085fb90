//! The triangles of rivers, lakes and the sea. `water.gdshader` reads their vertices.

#![expect(clippy::disallowed_methods, reason = "only drawing reads this")]

use std::sync::Arc;

use glam::{DVec2, I64Vec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::Triangles;
use crate::field::Field;
use crate::math::{Area, smoothstep};
use crate::water::{Kind, Reach, Station};

/// Metres between a lake's vertices. Their squares tile any chunk.
const LAKE_STEP: f64 = 16.0;
/// How many times farther apart vertices are in a chunk that is seen from afar.
const COARSENING: usize = 4;
/// What the sea has for its distance from the edge, by which the shader knows it.
const FAR_INSIDE: f32 = -1000.0;

#[derive(Default)]
pub struct WaterMesh {
    /// Both of a river's vertices lie on its middle line, and the shader moves them apart.
    pub triangles: Triangles,
    /// On a river: its direction, its half width with the sign of the side, and its overlap. On
    /// still water: three zeros, and the metres beyond its edge.
    pub shapes: Vec<[f32; 4]>,
    /// The speed, the depth in the middle, how much of it is drawn, and the slope.
    pub looks: Vec<[f32; 4]>,
}

impl WaterMesh {
    /// The rivers that start in `chunk` and the lakes within it, counted from its first corner.
    pub fn of_chunk(field: &Field, chunk: Area, is_far: bool) -> Self {
        let (mut mesh, stride) = (Self::default(), if is_far { COARSENING } else { 1 });
        let step = LAKE_STEP * stride as f64;
        let (lakes, rivers): (Vec<_>, Vec<_>) =
            (field.reaches(chunk.grown(2.0 * step)).into_iter())
                .partition(|it| it.0.kind == Kind::Lake);
        mesh.add_lakes(&lakes, chunk, step);
        for (river, lift) in rivers {
            let start = river.position(&river.stations()[0]);
            if chunk.has(start) {
                mesh.add_river(&river, lift, chunk.min, stride, field.layers.sea_level());
            }
        }
        mesh
    }

    /// A disc around the origin, whose rings widen outward so that each keeps its precision.
    pub fn sea(radius: f64) -> Self {
        const SECTORS: i32 = 8;
        let mut mesh = Self::default();
        let rings = (radius / 16.0).log2().ceil().clamp(0.0, 24.0) as i32 + 3;
        for (ring, sector) in (0..rings).flat_map(|ring| (0..SECTORS).map(move |it| (ring, it))) {
            let turn = Vec2::from_angle(sector as f32 / SECTORS as f32 * std::f32::consts::TAU);
            let at = turn * 16.0 * ((1 << ring) - 1) as f32;
            mesh.add_still(Vec3::new(at.x, 0.0, at.y), FAR_INSIDE);
            if ring > 0 {
                let [own, next] = [sector, (sector + 1) % SECTORS].map(|it| ring * SECTORS + it);
                mesh.add_quad([own - SECTORS, own, next - SECTORS, next]);
            }
        }
        mesh
    }

    /// Covers the picture, in clip space.
    pub fn screen() -> Self {
        let mut mesh = Self::default();
        let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
        let quad = corners.map(|(x, y)| mesh.add_still(Vec3::new(x, y, 0.0), FAR_INSIDE));
        mesh.add_quad(quad);
        mesh
    }

    fn add_still(&mut self, position: Vec3, beyond: f32) -> i32 {
        self.triangles.vertices.push(position);
        self.shapes.push([0.0, 0.0, 0.0, beyond]);
        self.looks.push([0.0, 0.0, 1.0, 0.0]);
        self.shapes.len() as i32 - 1
    }

    fn add_quad(&mut self, [a, b, c, d]: [i32; 4]) {
        self.triangles.indices.extend([a, b, c, b, d, c]);
    }

    fn add_lakes(&mut self, arms: &[(Arc<Reach>, f32)], chunk: Area, step: f64) {
        let (vertices, margin) = (chunk.vertices(step), 1.5 * step as f32);
        // For each vertex near a lake: the metres beyond its edge, and its level.
        let mut near = FxHashMap::<I64Vec2, (f32, f32)>::default();
        for (arm, lift) in arms {
            for vertex in arm.area(margin).vertices(step).within(vertices).iter() {
                if let Some(found) = arm.nearest(vertex.as_dvec2() * step, margin) {
                    let known = near.entry(vertex).or_insert((f32::INFINITY, 0.0));
                    if found.beyond < known.0 {
                        *known = (found.beyond, found.at.level + lift);
                    }
                }
            }
        }
        let mut numbers = FxHashMap::default();
        for &first in near.keys() {
            let corners = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|it| first + I64Vec2::from(it));
            let Some(found) = corners
                .iter()
                .map(|it| near.get(it))
                .collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let Some(&&(_, level)) = found.iter().find(|it| it.0 < 0.0) else {
                continue;
            };
            let quad = std::array::from_fn(|corner| {
                let beyond = found[corner].0.max(FAR_INSIDE / 2.0);
                let at = (corners[corner].as_dvec2() * step - chunk.min).as_vec2();
                let add = || self.add_still(Vec3::new(at.x, level, at.y), beyond);
                *numbers
                    .entry((corners[corner], level.to_bits()))
                    .or_insert_with(add)
            });
            self.add_quad(quad);
        }
    }

    fn add_river(
        &mut self,
        river: &Reach,
        lift: f32,
        origin: DVec2,
        stride: usize,
        sea_level: Option<f32>,
    ) {
        let (stations, last) = (river.stations(), river.stations().len() - 1);
        for index in (0..last).step_by(stride).chain([last]) {
            let station @ &Station {
                direction,
                half_width,
                ..
            } = &stations[index];
            let [before, after] =
                [index.saturating_sub(1), last.min(index + 1)].map(|it| &stations[it]);
            let slope = (before.level - after.level).abs()
                / before.position.distance(after.position).max(1e-3);
            let (at, level) = (
                (river.position(station) - origin).as_vec2(),
                station.level + lift,
            );
            // The sea draws what lies at or under its level.
            let above_sea = sea_level.map_or(1.0, |sea| smoothstep(0.0, 0.02, level - sea));
            let shown = station.banks * (1.0 - station.joined) * above_sea;
            for side in [-1.0, 1.0] {
                self.triangles.vertices.push(Vec3::new(at.x, level, at.y));
                self.shapes
                    .push([direction.x, direction.y, side * half_width, river.overlap]);
                self.looks
                    .push([station.speed, station.depth, shown, slope]);
            }
            if index > 0 {
                let first = self.shapes.len() as i32 - 4;
                self.add_quad([first, first + 2, first + 1, first + 3]);
            }
        }
    }
}
