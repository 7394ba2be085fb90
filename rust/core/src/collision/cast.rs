//! Where a ray or a swept shape needs the ground to be solid.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::field::Field;
use crate::math::{Area, Bounds, in_reach};

/// Cells of a cast that are searched, within the heights that the ground has.
const MAX_CELLS: usize = 1 << 16;
/// Cells searched at a time, so that an early hit ends the search.
const STRETCH: usize = 64;
/// The most lines searched on each side of the middle one.
const MAX_SIDE_LINES: f64 = 4.0;

/// A ball that moves along a line. A ray has no radius.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cast {
    pub from: DVec3,
    pub to: DVec3,
    pub radius: f64,
}

impl Cast {
    /// Areas that hold its first contact with the ground. None where it stays clear of it.
    pub fn contacts(&self, field: &Field) -> Vec<Area> {
        let usable = |end: DVec3| end.is_finite() && in_reach(end.xz());
        if !(usable(self.from) && usable(self.to)) {
            return Vec::new();
        }
        let hit = field.intersect_ray(self.from, self.to).ok().flatten();
        let mut areas = Vec::new();
        // A ray from above meets nothing before its hit.
        if self.radius > 0.0 || self.from.y < field.height(self.from.xz()).into() {
            let to = hit.map_or(self.to, |hit| hit.position);
            Self { to, ..*self }.near_passes(field, &mut areas);
        }
        let around = |at: DVec3| Area::around(at.xz(), self.radius + field.cell_size);
        areas.extend(hit.map(|hit| around(hit.position)));
        areas
    }

    /// The part that lies between the field's lowest and highest ground.
    fn clipped(&self, field: &Field) -> Option<[DVec3; 2]> {
        let bounds = field.bounds();
        let low = f64::from(bounds.low) - self.radius;
        let high = f64::from(bounds.high) + self.radius;
        if self.from.y.min(self.to.y) > high || self.from.y.max(self.to.y) < low {
            return None;
        }
        let run = self.to - self.from;
        Some(
            [self.from, self.to].map(|end| match end.y.clamp(low, high) - end.y {
                0.0 => end,
                gap => end + run * (gap / run.y),
            }),
        )
    }

    fn near_passes(&self, field: &Field, areas: &mut Vec<Area>) {
        let Some([from, to]) = self.clipped(field) else {
            return;
        };
        let steps = (from.xz().distance(to.xz()) / field.cell_size)
            .ceil()
            .max(1.0);
        let (step, cells) = ((to - from) / steps, (steps as usize).min(MAX_CELLS));
        let along = step.xz().normalize_or(DVec2::X);
        let lines = (self.radius / field.cell_size).ceil().min(MAX_SIDE_LINES) as i32;
        let spacing = self.radius / f64::from(lines.max(1));
        // Each line runs on past both ends, for the ground before and behind the ball.
        let past = 1 + lines as usize;
        let stride = step.xz().length().max(spacing).max(field.cell_size / 2.0);
        for first in (0..cells).step_by(STRETCH) {
            let count = STRETCH.min(cells - first);
            let center = |index: usize| from + step * (first + index) as f64;
            let mut near = vec![false; count];
            let mut heights = vec![0.0; count + 1 + 2 * past];
            for line in -lines..=lines {
                let position = |sample: usize| {
                    let index = sample.saturating_sub(past).min(count);
                    let ahead = sample as f64 - (index + past) as f64;
                    center(index).xz()
                        + along * ahead * stride
                        + along.perp() * spacing * f64::from(line)
                };
                field.heights(position, &mut heights);
                for (index, near) in near.iter_mut().enumerate() {
                    let ends = [center(index).y, center(index + 1).y];
                    *near |= self.may_touch(ends, &heights[index..][..2 + 2 * past]);
                }
            }
            let reach = self.radius + field.cell_size;
            let around = |index| Area::around(center(index).xz(), reach);
            for index in (0..count).filter(|&index| near[index]) {
                let area = around(index).union(around(index + 1));
                match areas.last_mut() {
                    // Joined in short runs, as a long slanting one would cover a great square.
                    Some(last) if index % 8 > 0 && near[index - 1] => *last = last.union(area),
                    _ => areas.push(area),
                }
            }
        }
    }

    /// Whether the ball, between two heights, may reach ground with these samples.
    fn may_touch(&self, ends: [f64; 2], heights: &[f32]) -> bool {
        let bounds = Bounds::of(heights.iter().copied());
        // Ground between the samples may lie beyond them by as much as they differ.
        let slack = f64::from(bounds.high - bounds.low) / 2.0 + self.radius;
        ends[0].min(ends[1]) <= f64::from(bounds.high) + slack
            && ends[0].max(ends[1]) >= f64::from(bounds.low) - slack
    }
}
