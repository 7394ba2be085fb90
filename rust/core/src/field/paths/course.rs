//! A path's curve as short straight segments, and the surface that it gives the ground.

use glam::{DVec2, DVec3, FloatExt, Vec3Swizzles};

use crate::field::Profile;
use crate::math::{Area, Bounds, ease};

/// Straight segments in a piece, which is what the spatial index holds.
pub(super) const PIECE: usize = 8;

/// Metres beyond an edge over which a bank goes on, so that no triangle under a wheel has a crease.
pub(super) const VERGE: f64 = 3.0;

/// The steepest bank, as rise over run: 60 degrees.
pub(super) const MAX_BANK: f64 = 1.732;

/// How the surface lies across one of the points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Section {
    /// The way to the right, for one who faces along the curve.
    pub right: DVec2,
    /// The rise for each metre to the right.
    pub bank: f64,
    pub depth: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Course {
    pub profile: Profile,
    pub points: Vec<DVec3>,
    pub sections: Vec<Section>,
    /// All that each piece can change.
    pub pieces: Vec<Area>,
    /// Whether its grade goes on past its start and past its end, as it does into another road.
    pub runs_on: [bool; 2],
}

/// The place on a course that is nearest to a point.
#[derive(Clone, Copy)]
pub(super) struct Foot {
    /// Metres from the edge to the point, negative on the path.
    pub beyond: f64,
    segment: usize,
    /// Below 0 or above 1 where the point is past an end of the segment.
    along: f64,
}

impl Foot {
    /// The index of a point, and the way to the next.
    pub fn station(self) -> f64 {
        self.segment as f64 + self.along.clamp(0.0, 1.0)
    }
}

impl Course {
    /// `points` has two or more, and `banks` one for each.
    pub fn new(profile: Profile, points: Vec<DVec3>, banks: Vec<f64>) -> Self {
        let last = points.len() - 1;
        let is_closed = points[0] == points[last];
        let heading = |from: Option<usize>| {
            let run = from.map(|it| (points[it + 1] - points[it]).xz());
            run.unwrap_or_default().normalize_or_zero()
        };
        let section = |(index, bank): (usize, f64)| {
            let before = heading(index.checked_sub(1).or(is_closed.then_some(last - 1)));
            let after = heading((index < last).then_some(index).or(is_closed.then_some(0)));
            Section {
                right: (before + after).normalize_or_zero().perp(),
                bank,
                depth: profile.depth,
            }
        };
        let area = |first: usize| {
            let piece = points[first..=last.min(first + PIECE)].iter();
            Area::holding(piece.map(|it| it.xz())).grown(profile.reach())
        };
        Self {
            profile,
            sections: banks.into_iter().enumerate().map(section).collect(),
            pieces: (0..last).step_by(PIECE).map(area).collect(),
            points,
            runs_on: [false; 2],
        }
    }

    pub fn half_width(&self) -> f64 {
        self.profile.width / 2.0
    }

    pub fn last(&self) -> usize {
        self.points.len() - 1
    }

    pub fn is_closed(&self) -> bool {
        self.points[0] == self.points[self.last()]
    }

    /// For `end` 0 (the start) or 1 (the end): the point's index, its place, and the outward direction.
    pub fn end(&self, end: usize) -> (usize, DVec2, DVec2) {
        let index = end * self.last();
        let back = self.sections[index].right.perp();
        (index, self.points[index].xz(), [back, -back][end])
    }

    /// Calls `found` with each segment whose reach comes within `margin` of `point`: the squared
    /// distance to it, its index, and how far along it the point lies.
    #[inline]
    fn segments(
        &self,
        pieces: &[u32],
        point: DVec2,
        margin: f64,
        mut found: impl FnMut(f64, usize, f64),
    ) {
        for &piece in pieces {
            if !self.pieces[piece as usize].overlaps(Area::around(point, margin)) {
                continue;
            }
            let first = piece as usize * PIECE;
            let points = &self.points[first..=self.last().min(first + PIECE)];
            for (segment, ends) in (first..).zip(points.windows(2)) {
                let (run, offset) = ((ends[1] - ends[0]).xz(), point - ends[0].xz());
                let along = offset.dot(run) / run.length_squared().max(1e-12);
                let squared = offset.distance_squared(run * along.clamp(0.0, 1.0));
                found(squared, segment, along);
            }
        }
    }

    /// `None` if the point is over `margin` past the shoulder.
    #[inline]
    pub fn foot(&self, pieces: &[u32], point: DVec2, margin: f64) -> Option<Foot> {
        let mut best = (f64::INFINITY, 0, 0.0);
        self.segments(pieces, point, margin, |squared, segment, along| {
            if squared < best.0 {
                best = (squared, segment, along);
            }
        });
        let (beyond, segment, along) = (best.0.sqrt() - self.half_width(), best.1, best.2);
        (best.0.is_finite() && beyond <= self.profile.shoulder + margin).then_some(Foot {
            beyond,
            segment,
            along,
        })
    }

    /// The height at `point` of the plane that the edges lie in at `foot`. It levels out `verge`
    /// beyond them.
    pub fn plane(&self, foot: Foot, point: DVec2, verge: f64) -> f64 {
        let (segment, within) = (foot.segment, foot.along.clamp(0.0, 1.0));
        let start = self.points[segment];
        let run = self.points[segment + 1] - start;
        let mut height = start.y + run.y * within;
        let [from, to] = [self.sections[segment], self.sections[segment + 1]];
        if from.bank != 0.0 || to.bank != 0.0 {
            let right = from.right.lerp(to.right, within).normalize_or_zero();
            let across = (point - (start + run * within).xz()).dot(right);
            let most = self.half_width() + verge;
            height += from.bank.lerp(to.bank, within) * across.clamp(-most, most);
        }
        if self.runs_on != [false; 2] {
            height += (run.y / run.xz().length().max(1e-9)).clamp(-1.0, 1.0) * self.overrun(foot);
        }
        height
    }

    /// Metres past an end at which it runs on, negative before the start, and else 0.
    fn overrun(&self, Foot { segment, along, .. }: Foot) -> f64 {
        let is_past = self.runs_on[0] && segment == 0 && along < 0.0
            || self.runs_on[1] && segment + 1 == self.last() && along > 1.0;
        if !is_past {
            return 0.0;
        }
        let run = self.points[segment + 1] - self.points[segment];
        (along - along.clamp(0.0, 1.0)) * run.xz().length()
    }

    /// The height that it brings the ground toward at `point`.
    pub fn height(&self, pieces: &[u32], point: DVec2, foot: Foot) -> f32 {
        let (half, beyond) = (self.half_width(), foot.beyond);
        let mut height = self.plane(foot, point, VERGE);
        // Inside a bend the nearest place on the curve jumps, and alone would leave a step.
        let spread = beyond.min(self.profile.shoulder - beyond) / 2.0;
        if spread > 1e-6 {
            let (mut sum, mut total) = (0.0, 0.0);
            self.segments(pieces, point, 0.0, |squared, segment, along| {
                let share = 1.0 - (squared.sqrt() - half - beyond) / spread;
                if share > 0.0 {
                    let other = Foot {
                        beyond,
                        segment,
                        along,
                    };
                    sum += (self.plane(other, point, VERGE) - height) * share * share;
                    total += share * share;
                }
            });
            // Past an end the others all lie to one side, and would bend the grade.
            height += sum / total * (1.0 - self.overrun(foot).abs()).max(0.0);
        } else if beyond < 0.0 {
            let [from, to] = [0, 1].map(|it| self.sections[foot.segment + it].depth);
            let outward = 1.0 + beyond / half;
            height -= (from + (to - from) * foot.along.clamp(0.0, 1.0)) * (1.0 - outward * outward);
        }
        height as f32
    }

    /// Holds all that [`Self::height`] gives.
    pub fn bounds(&self) -> Bounds {
        let bank = (self.sections.iter()).fold(0.0, |most, it| it.bank.abs().max(most));
        let past_ends = f64::from(u8::from(self.runs_on != [false; 2])) * self.profile.reach();
        let spread = (bank * (self.half_width() + VERGE) + past_ends) as f32;
        let Bounds { low, high } = Bounds::of(self.points.iter().map(|it| it.y as f32));
        let (low, high, depth) = (low - spread, high + spread, self.profile.depth as f32);
        Bounds::of([low, high, low - depth, high - depth])
    }
}

/// 1 up to the edge, and 0 from `width` beyond it.
pub(crate) fn fade(beyond: f64, width: f64) -> f32 {
    match beyond > 0.0 {
        true => ease((1.0 - beyond / width) as f32),
        false => 1.0,
    }
}
