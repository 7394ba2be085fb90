//! Finds the copy that a ray meets, or that is nearest to a point.

use std::sync::Arc;

use glam::{Affine3A, DVec2, DVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::{NO_ID, Plant, RANKS, Rules};
use crate::field::Field;
use crate::math::Area;

/// Counter-clockwise from outside.
pub type Triangle = [Vec3; 3];

/// A ray is searched in stretches that have about this many points of the pattern along them.
const STRETCH: f64 = 32.0;

/// The surface of a kind, in its own space.
#[derive(Clone, Default)]
pub struct Model {
    parts: Vec<(Affine3A, Arc<[Triangle]>)>,
    /// The corners of its box, which also holds its origin.
    low: Vec3,
    high: Vec3,
}

impl PartialEq for Model {
    /// Whether they were put together from the same lists.
    fn eq(&self, other: &Self) -> bool {
        let key = |it: &(Affine3A, Arc<[Triangle]>)| (it.0, Arc::as_ptr(&it.1).addr());
        self.parts.iter().map(key).eq(other.parts.iter().map(key))
    }
}

impl Model {
    /// `corners` are those of the triangles' box.
    pub fn add(&mut self, place: Affine3A, triangles: Arc<[Triangle]>, corners: [Vec3; 2]) {
        for bits in 0..8 {
            let corner = Vec3::from([0, 1, 2].map(|axis| corners[bits >> axis & 1][axis]));
            let corner = place.transform_point3(corner);
            (self.low, self.high) = (self.low.min(corner), self.high.max(corner));
        }
        self.parts.push((place, triangles));
    }

    /// Where they lie for a plant, from `origin`.
    pub fn triangles(&self, plant: &Plant, origin: DVec3) -> impl Iterator<Item = Triangle> {
        let own = Affine3A::from_mat3_translation(plant.basis, (plant.position - origin).as_vec3());
        self.parts.iter().flat_map(move |(place, triangles)| {
            let place = own * *place;
            let order = if place.matrix3.determinant() < 0.0 {
                [0, 2, 1]
            } else {
                [0, 1, 2]
            };
            triangles
                .iter()
                .map(move |it| order.map(|at| place.transform_point3(it[at])))
        })
    }

    /// The corners of a box around a plant, from `origin`.
    fn bounds(&self, plant: &Plant, origin: DVec3) -> [Vec3; 2] {
        let middle =
            (plant.position - origin).as_vec3() + plant.basis * self.low.midpoint(self.high);
        let reach = plant.basis.abs() * (self.high - self.low) / 2.0 + 1e-3;
        [middle - reach, middle + reach]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub plant: Plant,
    pub position: DVec3,
    /// It faces the ray.
    pub normal: Vec3,
}

impl Rules {
    /// How far any part of a copy can be from its origin. `models` has one for each kind.
    pub fn model_reach(&self, field: &Field, models: &[Model]) -> f64 {
        let reach = |(model, kind): (&Model, &super::Kind)| {
            (kind.basis.abs() * model.low.abs().max(model.high.abs())).length()
        };
        let reach = models
            .iter()
            .zip(&self.kinds)
            .map(reach)
            .fold(0.0, f32::max);
        f64::from(reach * self.largest_scale(field))
    }

    /// The copy whose surface or origin is nearest, within `limit`.
    pub fn nearest(&self, field: &Field, models: &[Model], at: DVec3, limit: f64) -> Option<Plant> {
        let reach = limit + self.model_reach(field, models) + 1e-3;
        let plants = self
            .place(field, Area::around(at.xz(), reach), RANKS)
            .into_iter();
        let mut plants = Vec::from_iter(plants.filter_map(|plant| {
            let model = models.get(usize::from(plant.kind))?;
            let [low, high] = model.bounds(&plant, at);
            Some((Vec3::ZERO.clamp(low, high).length(), plant, model))
        }));
        plants.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut best = (limit as f32, None);
        for (at_least, plant, model) in plants {
            if at_least > best.0 {
                break;
            }
            let distances = model.triangles(&plant, at).map(distance_from_origin);
            let distance = distances.fold(plant.position.distance(at) as f32, f32::min);
            if distance <= best.0 {
                best = (distance, Some(plant));
            }
        }
        best.1
    }

    /// The copies within `radius` of some viewers, with their distances, the nearest first. The
    /// radius is cut where there would be far over `most` around one.
    pub fn around(
        &self,
        field: &Field,
        viewers: &[DVec3],
        radius: f64,
        most: usize,
    ) -> Vec<(Plant, f64)> {
        let radius = radius.min((16.0 * most as f64 / self.density).sqrt());
        let mut found = Vec::new();
        for viewer in viewers {
            let plants = self
                .place(field, Area::around(viewer.xz(), radius), RANKS)
                .into_iter();
            found.extend(plants.map(|it| (it, it.position.distance(*viewer))));
        }
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut seen = FxHashSet::from_iter([NO_ID]);
        found.retain(|(plant, away)| *away <= radius && seen.insert(plant.id));
        found
    }

    /// About how many points [`Self::cast`] would look at, to refuse an absurd ray.
    pub fn cast_effort(&self, length: f64, reach: f64) -> f64 {
        let stretch = self.stretch();
        let area = Area::around(DVec2::ZERO, stretch.min(length) / 2.0 + reach);
        (length / stretch).ceil().max(1.0) * self.effort(area)
    }

    fn stretch(&self) -> f64 {
        (STRETCH / self.density.sqrt()).min(512.0)
    }

    /// The first copy on a line. The ground does not stop it.
    pub fn cast(&self, field: &Field, models: &[Model], from: DVec3, to: DVec3) -> Option<Hit> {
        let reach = self.model_reach(field, models) + 1e-3;
        let count = (from.xz().distance(to.xz()) / self.stretch())
            .ceil()
            .max(1.0) as usize;
        (0..count).find_map(|index| {
            let [from, to] = [index, index + 1].map(|it| from.lerp(to, it as f64 / count as f64));
            let across = (to - from).xz().normalize_or_zero().perp();
            let area = Area::holding([from.xz(), to.xz()]).grown(reach);
            let is_near = |at: DVec2| (at - from.xz()).dot(across).abs() <= reach;
            let plants = self.place_where(field, area, RANKS, is_near).into_iter();
            let hits = plants.filter_map(|it| hit(models.get(usize::from(it.kind))?, it, from, to));
            let away = |it: &Hit| it.position.distance_squared(from);
            hits.min_by(|a, b| away(a).total_cmp(&away(b)))
        })
    }
}

fn hit(model: &Model, plant: Plant, from: DVec3, to: DVec3) -> Option<Hit> {
    // From the plant, where f32 is exact enough however long the line is.
    let (start, line) = (from - plant.position, to - from);
    let [low, high] = model
        .bounds(&plant, plant.position)
        .map(|it| (it.as_dvec3() - start) / line);
    let (enters, leaves) = (
        low.min(high).max_element().max(0.0),
        low.max(high).min_element().min(1.0),
    );
    if enters > leaves {
        return None;
    }
    let (from, line) = (from + line * enters, (line * (leaves - enters)).as_vec3());
    let crossings = model
        .triangles(&plant, from)
        .filter_map(|it| crossing(it, line));
    let (share, normal) = crossings.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Hit {
        plant,
        position: from + (line * share).as_dvec3(),
        normal,
    })
}

/// The share of a line from the origin at which it meets a triangle, and the normal that faces it.
fn crossing([a, b, c]: Triangle, line: Vec3) -> Option<(f32, Vec3)> {
    let sides = Vec3::from([(a, b), (b, c), (c, a)].map(|(p, q)| line.dot(p.cross(q))));
    let normal = (b - a).cross(c - a);
    let share = normal.dot(a) / normal.dot(line);
    let is_inside = sides.min_element() >= 0.0 || sides.max_element() <= 0.0;
    (is_inside && (0.0..=1.0).contains(&share))
        .then(|| (share, normal.normalize() * -normal.dot(line).signum()))
}

fn distance_from_origin([a, b, c]: Triangle) -> f32 {
    let (edges, normal) = (
        [(a, b), (b, c), (c, a)],
        (b - a).cross(c - a).normalize_or_zero(),
    );
    if normal != Vec3::ZERO && edges.iter().all(|(p, q)| normal.dot(p.cross(*q)) >= 0.0) {
        return normal.dot(a).abs();
    }
    let to_edge = |(p, q): (Vec3, Vec3)| {
        let share = -p.dot(q - p) / p.distance_squared(q).max(1e-20);
        p.lerp(q, share.clamp(0.0, 1.0)).length()
    };
    edges.map(to_edge).into_iter().fold(f32::MAX, f32::min)
}
