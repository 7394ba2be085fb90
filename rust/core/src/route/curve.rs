//! A curve as Godot's `Curve3D` has it.

use glam::{DVec2, DVec3, Vec3Swizzles};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ControlPoint {
    pub position: DVec3,
    /// In and out, from the position.
    pub handles: [DVec3; 2],
    pub tilt: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    pub points: Vec<ControlPoint>,
    pub is_closed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub span: usize,
    pub t: f64,
    pub position: DVec3,
}

/// The weights of a Bézier span's four points.
#[inline]
pub(super) fn bernstein(t: f64) -> [f64; 4] {
    let rest = 1.0 - t;
    [
        rest * rest * rest,
        3.0 * rest * rest * t,
        3.0 * rest * t * t,
        t * t * t,
    ]
}

#[inline]
pub(super) fn point_on([a, b, c, d]: [DVec3; 4], t: f64) -> DVec3 {
    let weights = bernstein(t);
    a * weights[0] + b * weights[1] + c * weights[2] + d * weights[3]
}

/// A third of the derivative, which is the handle of a point there.
#[inline]
pub(super) fn handle_on([a, b, c, d]: [DVec3; 4], t: f64) -> DVec3 {
    let rest = 1.0 - t;
    (b - a) * (rest * rest) + (c - b) * (2.0 * rest * t) + (d - c) * (t * t)
}

/// Along the four points as seen from above, which is no less than along the curve.
pub(super) fn hull_length(span: [DVec3; 4]) -> f64 {
    span.windows(2)
        .map(|it| (it[1] - it[0]).xz().length())
        .sum()
}

/// How sharply a line turns where one run follows another.
#[inline]
pub(super) fn curvature(before: DVec2, after: DVec2) -> f64 {
    let runs = [before, after].map(|it| it.length().max(1e-6));
    2.0 * (before / runs[0]).distance(after / runs[1]) / (runs[0] + runs[1])
}

/// A position on the level.
pub(super) fn level(place: DVec2) -> DVec3 {
    DVec3::new(place.x, 0.0, place.y)
}

impl Curve {
    /// The cubic Bézier curves from each point to the next.
    pub fn spans(&self) -> Vec<[DVec3; 4]> {
        let count = self.points.len();
        let span = |first: usize| {
            let (from, to) = (self.points[first], self.points[(first + 1) % count]);
            let (start, end) = (from.position, to.position);
            [start, start + from.handles[1], end + to.handles[0], end]
        };
        let closes = self.is_closed && count > 1;
        Vec::from_iter((0..count.saturating_sub(usize::from(!closes))).map(span))
    }

    /// About `spacing` metres apart, two or more to a span. A closed curve's first is not repeated.
    pub(super) fn samples(&self, spacing: f64) -> Vec<Sample> {
        let (spans, mut samples) = (self.spans(), Vec::new());
        for (index, &span) in spans.iter().enumerate() {
            let count = ((hull_length(span) / spacing).ceil() as usize).max(2);
            let is_last = !self.is_closed && index + 1 == spans.len();
            samples.extend((0..count + usize::from(is_last)).map(|at| {
                let t = at as f64 / count as f64;
                Sample {
                    span: index,
                    t,
                    position: point_on(span, t),
                }
            }));
        }
        samples
    }

    /// The same shape, with more points. Each span has its `cuts`, which rise between 0 and 1.
    pub(super) fn split(&self, cuts: &[Vec<f64>]) -> Self {
        let (spans, count) = (self.spans(), self.points.len());
        let mut points = Vec::new();
        for (index, &point) in self.points.iter().enumerate() {
            let own = cuts.get(index).map_or(&[][..], Vec::as_slice);
            let before = cuts
                .get((index + count - 1) % count)
                .and_then(|it| it.last());
            let shares = [1.0 - before.unwrap_or(&0.0), *own.first().unwrap_or(&1.0)];
            let handles = [0, 1].map(|side| point.handles[side] * shares[side]);
            points.push(ControlPoint { handles, ..point });
            for (at, &t) in own.iter().enumerate() {
                let (last, next) = (
                    own[..at].last().unwrap_or(&0.0),
                    own.get(at + 1).unwrap_or(&1.0),
                );
                let handle = handle_on(spans[index], t);
                points.push(ControlPoint {
                    position: point_on(spans[index], t),
                    handles: [handle * (last - t), handle * (next - t)],
                    tilt: point.tilt + (self.points[(index + 1) % count].tilt - point.tilt) * t,
                });
            }
        }
        Self { points, ..*self }
    }
}
