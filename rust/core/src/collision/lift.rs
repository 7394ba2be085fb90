//! How far rising ground carries the bodies that are on it.

use glam::{DAffine3, DVec3, Vec3Swizzles};

use crate::field::Field;

/// A body this near the ground counts as resting on it, and keeps its distance.
const RESTING: f64 = 0.1;
/// Boxes that overlap by less than this from above stand side by side.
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
            Self::Cylinder { radius, half } => radius.hypot(half),
        }
    }

    /// Points all over its surface once it is at `place`, about `spacing` apart.
    pub fn points(self, place: DAffine3, spacing: f64, out: &mut Vec<DVec3>) {
        let half = match self {
            Self::Box { half, .. } => half,
            Self::Capsule { radius, half } | Self::Cylinder { radius, half } => {
                DVec3::new(radius, half, radius)
            }
        };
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

/// A body over ground that has changed.
pub struct Rider {
    /// On its shapes and wheels, in the new field's space.
    pub points: Vec<DVec3>,
    /// Added to a point, gives its place in the old field's space.
    pub to_old: DVec3,
}

impl Rider {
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
    let mut lifted = Vec::<([DVec3; 2], f64)>::new();
    for (index, [min, max]) in order {
        let rider = &riders[index];
        let kept = rider.clearance(old, rider.to_old).min(RESTING);
        let carried = lifted.iter().filter_map(|&([low, high], lift)| {
            let overlap = (max.min(high) - min.max(low)).xz().min_element();
            let gap = (min.y - high.y - RESTING).max(0.0);
            (overlap > TOUCHING && min.y > low.y + TOUCHING).then_some(lift - gap)
        });
        let lift = carried.fold(kept - rider.clearance(new, DVec3::ZERO), f64::max);
        // Less is the rounding of heights.
        if lift > 1e-4 {
            lifts[index] = lift;
            lifted.push(([min, max], lift));
        }
    }
    lifts
}
