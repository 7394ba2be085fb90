//! Where a line meets the ground.

use glam::{DVec2, DVec3, I64Vec2, Vec3, Vec3Swizzles};

use super::Field;
use crate::math::{MAX_DISTANCE, split};

/// Cells that a ray may cross, between the field's lowest and highest ground, before it gives up.
pub const MAX_RAY_CELLS: usize = 1_000_000;

/// Cells sampled together. A ray that hits early wastes at most these.
const STRETCH: usize = 62;
/// In cells. Walking over fewer costs less than the sample that a leap needs.
const SHORTEST_LEAP: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    pub position: DVec3,
    pub normal: Vec3,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the ray crossed {MAX_RAY_CELLS} cells, the limit, without a hit. Cast a shorter one.")]
pub struct RayTooLong;

/// A ray with x and z in cells, running from time 0 to 1.
struct Walk {
    start: DVec3,
    delta: DVec3,
    cell: I64Vec2,
    /// Toward the next cell on each axis: 1 or -1.
    step: I64Vec2,
    /// The time at which the ray leaves `cell` along each axis, and the time a cell takes.
    exit: DVec2,
    pace: DVec2,
    was_above: bool,
}

/// The ray's passage over one cell.
#[derive(Clone, Copy, Default)]
struct Crossing {
    cell: I64Vec2,
    until: f64,
    /// Whether it goes on along x, not z.
    leaves_by_x: bool,
}

impl Field {
    /// The first place between the two points where the line goes into the ground from above.
    pub fn intersect_ray(&self, from: DVec3, to: DVec3) -> Result<Option<RayHit>, RayTooLong> {
        let Some((from, to)) = self.clip(from, to) else {
            return Ok(None);
        };
        let in_cells = DVec3::new(self.cell_size, 1.0, self.cell_size);
        let mut walk = Walk::new(from / in_cells, to / in_cells);
        let mut time = 0.0;
        let cells = walk.delta.xz().abs().element_sum();
        let limit = MAX_RAY_CELLS as f64 / cells;
        let steepest = (cells > STRETCH as f64).then(|| self.steepest()).flatten();
        while time < limit {
            if let Some(steepest) = steepest {
                self.leap(&mut walk, &mut time, limit.min(1.0), steepest);
            }
            if let Some((time, slope)) = self.cross_stretch(&mut walk, &mut time) {
                let slope = (slope / self.cell_size).as_vec2();
                return Ok(Some(RayHit {
                    position: from.lerp(to, time),
                    normal: Vec3::new(-slope.x, 1.0, -slope.y).normalize(),
                }));
            }
            if time >= 1.0 {
                return Ok(None);
            }
        }
        Err(RayTooLong)
    }

    /// The most that the ground rises in a cell. Known only for unedited noise.
    fn steepest(&self) -> Option<f64> {
        let mut layers = self.layers.iter();
        let per_metre = layers.try_fold(0.0, |below, layer| layer.steepest_over(below))?;
        self.edits.is_empty().then_some(per_metre * self.cell_size)
    }

    /// Passes over the cells in which even the steepest ground could not reach the ray.
    fn leap(&self, walk: &mut Walk, time: &mut f64, until: f64, steepest: f64) {
        let speed = walk.delta.xz().length();
        let closing = steepest * speed + walk.delta.y.abs();
        // A triangle's corners are less than 1.5 cells away. The rest is for rounding.
        let margin = steepest * (1.5 + 0.01 / self.cell_size) + 1.0;
        let began = *time;
        while *time < until {
            let (at, mut height) = (walk.start + walk.delta * *time, [0.0]);
            let place = at.xz() * self.cell_size;
            self.sample(&[place.x], &[place.y], &mut height);
            let clear = (at.y - f64::from(height[0]) - margin) / closing;
            if clear * speed < SHORTEST_LEAP {
                break;
            }
            *time = (*time + clear).min(until);
        }
        if *time > began {
            walk.resume_above(*time);
        }
    }

    /// The part of a segment inside the box that holds all ground.
    fn clip(&self, from: DVec3, to: DVec3) -> Option<(DVec3, DVec3)> {
        if !(from.is_finite() && to.is_finite()) {
            return None;
        }
        let bounds = self.bounds();
        let low = DVec3::new(-MAX_DISTANCE, f64::from(bounds.low) - 1.0, -MAX_DISTANCE);
        let high = DVec3::new(MAX_DISTANCE, f64::from(bounds.high) + 1.0, MAX_DISTANCE);
        let delta = to - from;
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for axis in 0..3 {
            let [a, b] = [low, high].map(|side| (side[axis] - from[axis]) / delta[axis]);
            enter = enter.max(a.min(b));
            leave = leave.min(a.max(b));
        }
        let at = |time: f64| (from + delta * time).clamp(low, high);
        (enter <= leave).then(|| (at(enter), at(leave)))
    }

    /// Walks on by up to `STRETCH` cells. Gives the time of a hit and the rise per cell there.
    fn cross_stretch(&self, walk: &mut Walk, time: &mut f64) -> Option<(f64, DVec2)> {
        // The first cell's four corners, then the two that each further cell adds.
        const SAMPLES: usize = 4 + 2 * STRETCH;
        let (mut xs, mut zs, mut heights) = ([0.0; SAMPLES], [0.0; SAMPLES], [0.0; SAMPLES]);
        let mut sampled = 0;
        let mut want = |vertex: I64Vec2| {
            [xs[sampled], zs[sampled]] = self.position(vertex).to_array();
            sampled += 1;
        };
        for corner in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            want(walk.cell + I64Vec2::from(corner));
        }
        let mut crossings = [Crossing::default(); STRETCH];
        let mut crossed = 0;
        let ahead = walk.step.max(I64Vec2::ZERO);
        while crossed < STRETCH {
            let crossing = walk.advance();
            crossings[crossed] = crossing;
            crossed += 1;
            let (front, across) = match crossing.leaves_by_x {
                true => (I64Vec2::X, I64Vec2::Y),
                false => (I64Vec2::Y, I64Vec2::X),
            };
            want(walk.cell + front * ahead);
            want(walk.cell + front * ahead + across);
            if crossing.until >= 1.0 {
                break;
            }
        }
        self.sample_solid(&xs[..sampled], &zs[..sampled], &mut heights[..sampled]);

        let mut corners = [heights[0], heights[1], heights[2], heights[3]];
        for (crossing, new) in crossings[..crossed]
            .iter()
            .zip(heights[4..].chunks_exact(2))
        {
            if let Some(hit) = walk.hit_in(crossing, *time, corners) {
                return Some(hit);
            }
            *time = crossing.until;
            let [a, b, c, d] = corners;
            corners = match (crossing.leaves_by_x, ahead.x == 1, ahead.y == 1) {
                (true, true, _) => [b, new[0], d, new[1]],
                (true, false, _) => [new[0], a, new[1], c],
                (false, _, true) => [c, d, new[0], new[1]],
                (false, _, false) => [new[0], new[1], a, b],
            };
        }
        None
    }
}

impl Walk {
    fn new(start: DVec3, end: DVec3) -> Self {
        let delta = end - start;
        let axis = |start: f64, delta: f64| {
            let (cell, inside) = split(start);
            let (step, left) = if delta < 0.0 {
                (-1, inside)
            } else {
                (1, 1.0 - inside)
            };
            let pace = delta.abs().recip().min(f64::MAX);
            let exit = if delta == 0.0 {
                f64::INFINITY
            } else {
                left * pace
            };
            (cell, step, exit, pace)
        };
        let (x, z) = (axis(start.x, delta.x), axis(start.z, delta.z));
        Self {
            start,
            delta,
            cell: I64Vec2::new(x.0, z.0),
            step: I64Vec2::new(x.1, z.1),
            exit: DVec2::new(x.2, z.2),
            pace: DVec2::new(x.3, z.3),
            was_above: false,
        }
    }

    fn resume_above(&mut self, time: f64) {
        let at = self.start + self.delta * time;
        let ahead = self.step.max(I64Vec2::ZERO);
        self.cell = I64Vec2::new(split(at.x).0, split(at.z).0);
        let left = ((self.cell + ahead).as_dvec2() - self.start.xz()).abs();
        self.exit = DVec2::select(self.exit.is_finite_mask(), left * self.pace, self.exit);
        self.was_above = true;
    }

    fn advance(&mut self) -> Crossing {
        let leaves_by_x = self.exit.x < self.exit.y;
        let axis = usize::from(!leaves_by_x);
        let crossing = Crossing {
            cell: self.cell,
            until: self.exit[axis].min(1.0),
            leaves_by_x,
        };
        self.cell[axis] += self.step[axis];
        self.exit[axis] += self.pace[axis];
        crossing
    }

    fn hit_in(
        &mut self,
        crossing: &Crossing,
        since: f64,
        corners: [f32; 4],
    ) -> Option<(f64, DVec2)> {
        let [a, b, c, d] = corners.map(f64::from);
        let altitude = |time: f64| self.start.y + self.delta.y * time;
        if altitude(since).min(altitude(crossing.until)) > a.max(b).max(c).max(d) {
            self.was_above = true;
            return None;
        }
        let offset = self.start.xz() - crossing.cell.as_dvec2();
        let inside = |time: f64| offset + self.delta.xz() * time;
        let diagonal = (1.0 - offset.element_sum()) / self.delta.xz().element_sum();
        let middle = diagonal.max(since).min(crossing.until);
        for (from, until) in [(since, middle), (middle, crossing.until)] {
            if from == until {
                continue;
            }
            let (corner, height, slope) = if inside((from + until) / 2.0).element_sum() > 1.0 {
                (DVec2::ONE, d, DVec2::new(d - c, d - b))
            } else {
                (DVec2::ZERO, a, DVec2::new(b - a, c - a))
            };
            let clearance = |time| altitude(time) - height - slope.dot(inside(time) - corner);
            let (before, after) = (clearance(from), clearance(until));
            // Remembering the side keeps rounding from letting a ray slip between two triangles.
            if (self.was_above || before >= 0.0) && after <= 0.0 {
                let part = if before > 0.0 {
                    before / (before - after)
                } else {
                    0.0
                };
                return Some((from + (until - from) * part, slope));
            }
            self.was_above = after > 0.0;
        }
        None
    }
}
