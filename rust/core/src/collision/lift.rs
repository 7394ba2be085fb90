//! How far rising ground carries the bodies that are on it.

use glam::{DAffine3, DVec3, Vec3Swizzles};

use crate::field::Field;

/// A body this near the ground counts as resting on it, and keeps its distance.
const RESTING: f64 = 0.1;
/// Shapes that overlap by less than this stand side by side.
const TOUCHING: f64 = 0.05;
/// The most gaps between the points along one edge of a hull.
const MAX_GAPS: f64 = 64.0;

/// The outline of a collision shape, around its own origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hull {
    Box {
        center: DVec3,
        half: DVec3,
    },
    /// Upright. `half` is half of its whole height, which for a sphere is the radius.
    Capsule {
        radius: f64,
        half: f64,
    },
    Cylinder {
        radius: f64,
        half: f64,
    },
}

impl Hull {
    /// The distance from its origin to its farthest point.
    pub fn reach(self) -> f64 {
        match self {
            Self::Box { center, half } => (center.abs() + half).length(),
            Self::Capsule { half, .. } => half,
            Self::Cylinder { radius, half } => libm::hypot(radius, half),
        }
    }

    pub fn volume(self) -> f64 {
        use std::f64::consts::PI;
        match self {
            Self::Box { half, .. } => 8.0 * half.element_product(),
            Self::Capsule { radius, half } => {
                PI * radius * radius * (2.0 * half - 2.0 * radius / 3.0)
            }
            Self::Cylinder { radius, half } => PI * radius * radius * 2.0 * half,
        }
    }

    /// Its centre and half size.
    pub fn enclosing_box(self) -> [DVec3; 2] {
        match self {
            Self::Box { center, half } => [center, half],
            Self::Capsule { radius, half } | Self::Cylinder { radius, half } => {
                [DVec3::ZERO, DVec3::new(radius, half, radius)]
            }
        }
    }

    /// Points all over its surface once it is at `place`, about `spacing` apart.
    pub fn points(self, place: DAffine3, spacing: f64, out: &mut Vec<DVec3>) {
        let half = self.enclosing_box()[1];
        let onto_hull = |point: DVec3| match self {
            Self::Box { center, .. } => center + point,
            Self::Capsule { radius, half } => {
                let end = (half - radius).max(0.0);
                let axis = DVec3::Y * point.y.clamp(-end, end);
                axis + (point - axis).clamp_length_max(radius)
            }
            Self::Cylinder { radius, .. } => {
                point.with_y(0.0).clamp_length_max(radius).with_y(point.y)
            }
        };
        // Even, so that the middle of each face has a point.
        let gaps = (half / spacing)
            .ceil()
            .clamp(DVec3::splat(2.0), DVec3::splat(MAX_GAPS / 2.0));
        let gaps = (gaps * 2.0).as_uvec3();
        for (x, y) in (0..=gaps.x).flat_map(|x| (0..=gaps.y).map(move |y| (x, y))) {
            let on_side = x % gaps.x == 0 || y % gaps.y == 0;
            for z in (0..=gaps.z).step_by(if on_side { 1 } else { gaps.z as usize }) {
                let share = glam::uvec3(x, y, z).as_dvec3() / gaps.as_dvec3();
                out.push(place.transform_point3(onto_hull((share * 2.0 - 1.0) * half)));
            }
        }
    }
}

/// A body over ground that has changed, or several that joints hold together.
#[derive(Default)]
pub struct Rider {
    /// On its shapes and wheels, in the new field's space.
    pub points: Vec<DVec3>,
    /// Each hull, and the transform from that space to its own.
    hulls: Vec<(Hull, DAffine3)>,
    /// Added to a point, gives its place in the old field's space.
    pub to_old: DVec3,
}

impl Rider {
    pub fn add_hull(&mut self, hull: Hull, place: DAffine3, cell_size: f64) {
        hull.points(place, cell_size / 2.0, &mut self.points);
        self.hulls.push((hull, place.inverse()));
    }

    /// The least that one of `points` must move `way`, up or down, to be inside a hull's box.
    fn gap(&self, points: &[DVec3], way: DVec3) -> f64 {
        let mut least = f64::INFINITY;
        for &(hull, to_hull) in &self.hulls {
            let [center, half] = hull.enclosing_box();
            let half = (half - TOUCHING).max(half / 2.0);
            let rate = to_hull.transform_vector3(way).recip();
            for &point in points {
                let from = to_hull.transform_point3(point) - center;
                let (one, other) = ((-half - from) * rate, (half - from) * rate);
                let enters = one.min(other).max_element().max(0.0);
                if enters <= one.max(other).min_element() {
                    least = least.min(enters);
                }
            }
        }
        least
    }

    pub fn center(&self) -> DVec3 {
        let [min, max] = self.bounds();
        (min + max) / 2.0
    }

    fn bounds(&self) -> [DVec3; 2] {
        let nothing = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        (self.points.iter()).fold(nothing, |[min, max], &at| [min.min(at), max.max(at)])
    }

    /// The height of its lowest point over the ground. Infinite over a hole.
    fn clearance(&self, field: &Field, offset: DVec3) -> f64 {
        let mut heights = vec![0.0; self.points.len()];
        field.heights(|index| (self.points[index] + offset).xz(), &mut heights);
        let gaps = self.points.iter().zip(heights);
        gaps.map(|(point, height)| point.y + offset.y - f64::from(height))
            .fold(f64::INFINITY, f64::min)
    }
}

/// How far each body must rise, now that the ground is `new`. One that was under the `old` ground,
/// in a cave, stays. One that rests on another rises with that.
pub fn lifts(riders: &[Rider], old: &Field, new: &Field) -> Vec<f64> {
    let mut closed = old.clone();
    closed.edits.holes_closed = true;
    let mut order: Vec<_> = (riders.iter().map(Rider::bounds).enumerate())
        .filter(|&(index, [min, max])| {
            let center = (min + max) / 2.0 + riders[index].to_old;
            center.y >= closed.height(center.xz()).into()
        })
        .collect();
    order.sort_by(|(_, one), (_, other)| one[0].y.total_cmp(&other[0].y));
    let mut lifts = vec![0.0; riders.len()];
    let mut lifted = Vec::<(usize, [DVec3; 2])>::new();
    for (index, [min, max]) in order {
        let rider = &riders[index];
        let kept = Some(rider.clearance(old, rider.to_old)).filter(|&it| it <= RESTING);
        let below = lifted.iter().filter(|(_, [low, high])| {
            (max.min(*high) - min.max(*low)).xz().min_element() > 0.0 && min.y > low.y + TOUCHING
        });
        let carried = below.map(|&(other, _)| {
            let down = riders[other].gap(&rider.points, DVec3::NEG_Y);
            let gap = down.min(rider.gap(&riders[other].points, DVec3::Y));
            lifts[other] - if gap <= RESTING + TOUCHING { 0.0 } else { gap }
        });
        let own = kept.unwrap_or(0.0) - rider.clearance(new, DVec3::ZERO);
        let lift = carried.fold(own, f64::max);
        // Less is the rounding of heights.
        if lift > 1e-4 {
            lifts[index] = lift;
            lifted.push((index, [min, max]));
        }
    }
    lifts
}
