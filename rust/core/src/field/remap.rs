//! Heights sent through a curve, for terraces, plateaus and beaches.

use crate::math::{Bounds, split};

/// A point of a curve as Godot has it, with x from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurvePoint {
    pub x: f32,
    pub y: f32,
    /// The rise of y with x, before and after it.
    pub tangents: [f32; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Remap {
    /// At least one, in order of x.
    points: Vec<CurvePoint>,
    heights: [f32; 2],
    repeats: u32,
}

/// The four values of the Bézier curve between two points.
fn controls(a: CurvePoint, b: CurvePoint) -> [f32; 4] {
    let third = (b.x - a.x) / 3.0;
    [
        a.y,
        a.y + third * a.tangents[1],
        b.y - third * b.tangents[0],
        b.y,
    ]
}

impl Remap {
    /// The curve is laid `repeats` times between the two heights. `None` if that is not possible.
    pub fn new(points: Vec<CurvePoint>, heights: [f32; 2], repeats: u32) -> Option<Self> {
        let is_tame = |it: &CurvePoint| {
            [[it.x, it.y], it.tangents]
                .as_flattened()
                .iter()
                .all(|it| it.abs() <= 1e12)
        };
        let is_sound =
            !points.is_empty() && points.iter().all(is_tame) && points.is_sorted_by_key(|it| it.x);
        (is_sound && heights[0] < heights[1] && repeats > 0).then_some(Self {
            points,
            heights,
            repeats,
        })
    }

    /// `Curve.sample`, in arithmetic that is the same on every machine.
    fn curve(&self, x: f32) -> f32 {
        let next = self.points.partition_point(|it| it.x <= x);
        if next == 0 || next == self.points.len() {
            return self.points[next.saturating_sub(1)].y;
        }
        let (from, to) = (self.points[next - 1], self.points[next]);
        let ([a, b, c, d], t) = (controls(from, to), (x - from.x) / (to.x - from.x));
        let mix = |from: f32, to: f32| from + (to - from) * t;
        let middle = mix(b, c);
        mix(mix(mix(a, b), middle), mix(middle, mix(c, d)))
    }

    fn band_height(&self) -> f64 {
        (f64::from(self.heights[1]) - f64::from(self.heights[0])) / f64::from(self.repeats)
    }

    /// Ground beyond the two heights keeps its shape, and moves with that end of the curve.
    pub(super) fn of(&self, height: f32) -> f32 {
        let (inside, step) = (
            height.clamp(self.heights[0], self.heights[1]),
            self.band_height(),
        );
        let low = f64::from(self.heights[0]);
        let bands = (f64::from(inside) - low) / step;
        let band = split(bands).0.min(i64::from(self.repeats) - 1) as f64;
        let mapped = low + (band + f64::from(self.curve((bands - band) as f32))) * step;
        (mapped + (f64::from(height) - f64::from(inside))) as f32
    }

    pub(super) fn bounds_over(&self, below: Bounds) -> Bounds {
        let spans = self.points.windows(2).flat_map(|it| controls(it[0], it[1]));
        let (curve, step) = (
            Bounds::of(spans.chain([self.points[0].y])),
            self.band_height() as f32,
        );
        let inside = [
            self.heights[0] + curve.low * step,
            self.heights[1] + (curve.high - 1.0) * step,
        ];
        Bounds::of(
            inside
                .into_iter()
                .chain([below.low, below.high].map(|it| self.of(it))),
        )
    }
}
