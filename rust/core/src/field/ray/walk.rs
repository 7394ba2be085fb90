//! A ray's way over the cells of a grid, and its hit on their triangles.
//!
//! Each time is worked out from a border alone, and never summed. So a walk that skips some cells
//! goes on with the same bits as one that did not.

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use crate::field::Field;
use crate::math::{greater, split};

/// Cells sampled together. A ray that hits early wastes at most these.
pub(super) const STRETCH: usize = 62;

pub(super) struct Hit {
    pub time: f64,
    /// The rise in a cell.
    pub slope: DVec2,
}

/// A ray with x and z in cells, running from time 0 to 1.
pub(crate) struct Line {
    start: DVec3,
    delta: DVec3,
    /// Toward the next square on each axis: 1 or -1.
    step: I64Vec2,
    /// The time that a cell takes along each axis, with the sign of the way.
    pace: DVec2,
}

/// The squares that a line passes over.
#[derive(Clone, Copy)]
pub(super) struct Squares {
    square: I64Vec2,
    /// From one border to the next.
    stride: DVec2,
    since: f64,
    /// Where it leaves `square` along each axis, and when.
    border: DVec2,
    exit: DVec2,
}

/// The passage over one square. It takes no time where the line only touches that.
#[derive(Clone, Copy, Default)]
pub(super) struct Crossing {
    pub square: I64Vec2,
    pub since: f64,
    pub until: f64,
    /// Whether it goes on along x, not z.
    leaves_by_x: bool,
}

pub(super) struct Walk {
    pub line: Line,
    /// Up to here there is no hit. After a skip it is ahead of `cells`.
    time: f64,
    cells: Squares,
    was_above: bool,
}

impl Line {
    /// How many borders of cells it crosses.
    pub fn cells(&self) -> f64 {
        self.delta.xz().abs().element_sum()
    }

    pub fn at(&self, time: f64) -> DVec3 {
        self.start + self.delta * time
    }

    #[inline]
    fn altitude(&self, time: f64) -> f64 {
        self.start.y + self.delta.y * time
    }

    #[inline]
    pub fn stays_above(&self, crossing: &Crossing, height: f32) -> bool {
        let height = f64::from(height);
        self.altitude(crossing.since) > height && self.altitude(crossing.until) > height
    }

    /// Squares that are `1 << SHIFT` cells wide, from the one that it is over just after `time`.
    #[inline]
    pub fn squares<const SHIFT: u32>(&self, time: f64) -> Squares {
        let (at, side) = (self.at(time), f64::from(1 << SHIFT));
        let mut square = I64Vec2::new(split(at.x).0, split(at.z).0) >> SHIFT;
        let stride = self.step.as_dvec2() * side;
        loop {
            let border = (square + self.ahead()).as_dvec2() * side;
            let (entry, exit) = (self.times_at(border - stride), self.times_at(border));
            if entry.x <= time && entry.y <= time && exit.x > time && exit.y > time {
                let since = entry.max_element().max(0.0);
                return Squares {
                    square,
                    since,
                    border,
                    stride,
                    exit,
                };
            }
            // The position was rounded to the other side of a border than the time.
            let off = |entry: f64, exit: f64| i64::from(exit <= time) - i64::from(entry > time);
            square += self.step * I64Vec2::new(off(entry.x, exit.x), off(entry.y, exit.y));
        }
    }

    /// For each axis, 1 if it leaves a square by the upper border, and else 0.
    #[inline]
    fn ahead(&self) -> I64Vec2 {
        self.step.max(I64Vec2::ZERO)
    }

    #[inline]
    fn times_at(&self, border: DVec2) -> DVec2 {
        (border - self.start.xz()) * self.pace
    }
}

impl Squares {
    #[inline(always)]
    pub fn advance(&mut self, line: &Line) -> Crossing {
        let (square, since, leaves_by_x) = (self.square, self.since, self.exit.x < self.exit.y);
        if leaves_by_x {
            self.since = self.exit.x;
            self.square.x += line.step.x;
            self.border.x += self.stride.x;
        } else {
            self.since = self.exit.y;
            self.square.y += line.step.y;
            self.border.y += self.stride.y;
        }
        self.exit = line.times_at(self.border);
        Crossing {
            square,
            since,
            until: if self.since < 1.0 { self.since } else { 1.0 },
            leaves_by_x,
        }
    }
}

impl Walk {
    pub fn new(start: DVec3, end: DVec3) -> Self {
        let delta = end - start;
        let pace = delta.xz().recip().clamp(DVec2::MIN, DVec2::MAX);
        // A line along a border runs over the cells above it, whichever zero it has.
        let pace = DVec2::select(delta.xz().cmpeq(DVec2::ZERO), DVec2::MAX, pace);
        let line = Line {
            start,
            delta,
            step: pace.signum().as_i64vec2(),
            pace,
        };
        Self {
            cells: line.squares::<0>(0.0),
            line,
            time: 0.0,
            was_above: false,
        }
    }

    pub fn time(&self) -> f64 {
        self.time
    }

    /// Until `time` the ray must be above all corners of the cell under it.
    #[inline]
    pub fn skip_to(&mut self, time: f64) {
        if time > self.time {
            self.time = time;
        }
    }

    #[inline]
    fn catch_up(&mut self) {
        if self.time > self.cells.since {
            let cells = self.line.squares::<0>(self.time);
            self.was_above |= cells.since > self.cells.since;
            self.cells = cells;
        }
    }

    /// Walks on until `time`, over cells whose `corners` are known.
    #[inline]
    pub fn cross_known(&mut self, time: f64, corners: impl Fn(I64Vec2) -> [f32; 4]) -> Option<Hit> {
        self.catch_up();
        while self.time < time {
            let crossing = self.cells.advance(&self.line);
            if let Some(hit) = self.cross(&crossing, || corners(crossing.square)) {
                return Some(hit);
            }
        }
        None
    }

    /// Walks on by up to `STRETCH` cells, which it samples.
    pub fn cross_stretch(&mut self, field: &Field) -> Option<Hit> {
        // Clearing the long buffers would be much of a short ray's work.
        match self.line.cells() <= 4.0 {
            true => self.cross_sampled::<6, { 4 + 2 * 6 }>(field),
            false => self.cross_sampled::<STRETCH, { 4 + 2 * STRETCH }>(field),
        }
    }

    /// It samples the first cell's four corners, then the two that each further cell adds.
    fn cross_sampled<const CELLS: usize, const SAMPLES: usize>(
        &mut self,
        field: &Field,
    ) -> Option<Hit> {
        self.catch_up();
        let (mut xs, mut zs, mut heights) = ([0.0; SAMPLES], [0.0; SAMPLES], [0.0; SAMPLES]);
        let mut sampled = 0;
        let mut want = |vertex: I64Vec2| {
            [xs[sampled], zs[sampled]] = field.position(vertex).to_array();
            sampled += 1;
        };
        for corner in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            want(self.cells.square + I64Vec2::from(corner));
        }
        let mut crossings = [Crossing::default(); CELLS];
        let (mut crossed, ahead) = (0, self.line.ahead());
        // A copy stays in registers.
        let mut cells = self.cells;
        while crossed < CELLS {
            let crossing = cells.advance(&self.line);
            crossings[crossed] = crossing;
            crossed += 1;
            let (front, across) = match crossing.leaves_by_x {
                true => (I64Vec2::X, I64Vec2::Y),
                false => (I64Vec2::Y, I64Vec2::X),
            };
            want(cells.square + front * ahead);
            want(cells.square + front * ahead + across);
            if crossing.until >= 1.0 {
                break;
            }
        }
        self.cells = cells;
        field.sample_solid(&xs[..sampled], &zs[..sampled], &mut heights[..sampled]);

        let mut corners = [heights[0], heights[1], heights[2], heights[3]];
        for (crossing, new) in crossings[..crossed]
            .iter()
            .zip(heights[4..].chunks_exact(2))
        {
            if let Some(hit) = self.cross(crossing, || corners) {
                return Some(hit);
            }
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

    #[inline(always)]
    fn cross(&mut self, crossing: &Crossing, corners: impl FnOnce() -> [f32; 4]) -> Option<Hit> {
        if crossing.since == crossing.until {
            return None;
        }
        self.time = crossing.until;
        let corners = corners();
        if self.line.stays_above(crossing, highest(corners)) {
            self.was_above = true;
            return None;
        }
        self.hit_in(crossing, corners)
    }

    fn hit_in(&mut self, crossing: &Crossing, corners: [f32; 4]) -> Option<Hit> {
        let (line, [a, b, c, d]) = (&self.line, corners.map(f64::from));
        let &Crossing {
            square: cell,
            since,
            until,
            ..
        } = crossing;
        let offset = line.start.xz() - cell.as_dvec2();
        let inside = |time: f64| offset + line.delta.xz() * time;
        let diagonal = (1.0 - offset.element_sum()) / line.delta.xz().element_sum();
        let middle = diagonal.max(since).min(until);
        for (from, until) in [(since, middle), (middle, until)] {
            if from == until {
                continue;
            }
            let (corner, height, slope) = if inside((from + until) / 2.0).element_sum() > 1.0 {
                (DVec2::ONE, d, DVec2::new(d - c, d - b))
            } else {
                (DVec2::ZERO, a, DVec2::new(b - a, c - a))
            };
            let clearance = |time| line.altitude(time) - height - slope.dot(inside(time) - corner);
            let (before, after) = (clearance(from), clearance(until));
            // Remembering the side keeps rounding from letting a ray slip between two triangles.
            if (self.was_above || before >= 0.0) && after <= 0.0 {
                let part = if before > 0.0 {
                    before / (before - after)
                } else {
                    0.0
                };
                let time = from + (until - from) * part;
                return Some(Hit { time, slope });
            }
            self.was_above = after > 0.0;
        }
        None
    }
}

/// NaN, a hole, is passed over.
#[inline]
pub(crate) fn highest(heights: impl IntoIterator<Item = f32>) -> f32 {
    heights.into_iter().fold(f32::NEG_INFINITY, greater)
}
