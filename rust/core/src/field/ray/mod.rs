//! Where a line meets the ground.
//!
//! The answer is that of a walk over every cell. A long ray gets there sooner in two ways: it leaps
//! where bounds of the ground show that it is in the air, and it reads the tiles that earlier rays
//! have left.

pub(super) mod tiles;
mod walk;

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::Field;
use crate::math::{Area, MAX_DISTANCE};
use tiles::Reader;
use walk::{Hit, STRETCH, Walk};

/// Cells that a ray may cross, between the field's lowest and highest ground, before it gives up.
pub const MAX_RAY_CELLS: usize = 1_000_000;

/// In cells. Walking over fewer costs less than the bounds that a leap needs.
const SHORTEST_LEAP: f64 = 6.0;
/// A leap over more cells is as quick as reading tiles, so it does not count toward making one.
const LONG_LEAP: f64 = 128.0;
/// In cells that could be walked in the same time.
const LEAP_COST: usize = 16;
/// Metres by which rounding may take a height past its bounds.
const ROUNDING: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    pub position: DVec3,
    pub normal: Vec3,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the ray crossed {MAX_RAY_CELLS} cells, the limit, without a hit. Cast a shorter one.")]
pub struct RayTooLong;

impl Field {
    /// The first place between the two points where the line goes into the ground from above.
    pub fn intersect_ray(&self, from: DVec3, to: DVec3) -> Result<Option<RayHit>, RayTooLong> {
        self.cast(from, to, |walk, end| {
            match walk.line.cells() > STRETCH as f64 {
                true => self.hurry(walk, end),
                false => self.walk(walk, end),
            }
        })
    }

    /// Exactly [`Self::intersect_ray`], by sampling every cell on the way.
    pub fn walk_ray(&self, from: DVec3, to: DVec3) -> Result<Option<RayHit>, RayTooLong> {
        self.cast(from, to, |walk, end| self.walk(walk, end))
    }

    /// `search` goes on at least until the time that it is given.
    fn cast(
        &self,
        from: DVec3,
        to: DVec3,
        search: impl FnOnce(&mut Walk, f64) -> Option<Hit>,
    ) -> Result<Option<RayHit>, RayTooLong> {
        let Some((from, to)) = self.clip(from, to) else {
            return Ok(None);
        };
        let in_cells = DVec3::new(self.cell_size, 1.0, self.cell_size);
        let mut walk = Walk::new(from / in_cells, to / in_cells);
        let limit = MAX_RAY_CELLS as f64 / walk.line.cells();
        match search(&mut walk, limit.min(1.0)) {
            Some(Hit { time, slope }) if time < limit || limit >= 1.0 => {
                let slope = (slope / self.cell_size).as_vec2();
                Ok(Some(RayHit {
                    position: from.lerp(to, time),
                    normal: Vec3::new(-slope.x, 1.0, -slope.y).normalize(),
                }))
            }
            _ if limit < 1.0 => Err(RayTooLong),
            _ => Ok(None),
        }
    }

    fn walk(&self, walk: &mut Walk, end: f64) -> Option<Hit> {
        let mut hit = None;
        while hit.is_none() && walk.time() < end {
            hit = walk.cross_stretch(self);
        }
        hit
    }

    fn hurry(&self, walk: &mut Walk, end: f64) -> Option<Hit> {
        let (mut tiles, mut stride, mut hit) = (Reader::new(self), 4.0 * SHORTEST_LEAP, None);
        while hit.is_none() && walk.time() < end {
            let missing = match tiles.cross(walk, end) {
                Ok(hit) => return hit,
                Err(missing) => missing,
            };
            match self.leap(walk, &mut stride) {
                Some(LONG_LEAP..) => {}
                Some(_) => tiles.charge(missing, LEAP_COST),
                None => {
                    hit = walk.cross_stretch(self);
                    tiles.charge(missing, STRETCH);
                }
            }
        }
        hit
    }

    /// Passes over up to `stride` cells, if the ground cannot reach the ray there, and tells how
    /// many. It leaves a guess at the next leap in `stride`.
    fn leap(&self, walk: &mut Walk, stride: &mut f64) -> Option<f64> {
        let from = walk.line.at(walk.time());
        loop {
            let cells = stride.max(SHORTEST_LEAP);
            let until = (walk.time() + cells / walk.line.cells()).min(1.0);
            let to = walk.line.at(until);
            let under = Area::holding([from, to].map(|it| it.xz() * self.cell_size));
            // With the corners of each cell, and the rounding of positions in noise.
            let ground = self.bounds_in(under.grown(self.cell_size + 0.01));
            let gap = from.y.min(to.y) - f64::from(ground.high) - ROUNDING;
            if gap > 0.0 {
                // Both grow about in step with the leap.
                let spread = f64::from(ground.high - ground.low) + (to.y - from.y).abs();
                *stride = cells * (0.85 + 1.2 * gap / spread).min(4.0);
                walk.skip_to(until);
                return Some(cells);
            } else if cells == SHORTEST_LEAP {
                return None;
            }
            *stride = cells / 2.0;
        }
    }

    /// The part of a segment inside the box that holds all ground.
    fn clip(&self, from: DVec3, to: DVec3) -> Option<(DVec3, DVec3)> {
        if !(from.is_finite() && to.is_finite()) {
            return None;
        }
        let bounds = self.bounds();
        let low = DVec3::new(
            -MAX_DISTANCE,
            f64::from(bounds.low) - ROUNDING,
            -MAX_DISTANCE,
        );
        let high = DVec3::new(
            MAX_DISTANCE,
            f64::from(bounds.high) + ROUNDING,
            MAX_DISTANCE,
        );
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
}
