//! Heights sent through a curve, for terraces, plateaus and beaches.

use std::iter::zip;

use crate::math::Bounds;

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

    /// `Curve.sample`, in arithmetic that is the same on every machine. Each span of the curve is
    /// tried on all values at once, which vectorises and is far quicker than a search for each.
    fn curve(&self, xs: &[f32], ys: &mut [f32]) {
        let reached = Bounds::of(xs.iter().copied());
        let (first, last) = (self.points[0], self.points[self.points.len() - 1]);
        for (y, &x) in zip(&mut *ys, xs) {
            *y = if x >= last.x { last.y } else { first.y };
        }
        for &[from, to] in self.points.array_windows() {
            if to.x <= reached.low || from.x > reached.high {
                continue;
            }
            let [a, b, c, d] = controls(from, to);
            for (y, &x) in zip(&mut *ys, xs) {
                let t = (x - from.x) / (to.x - from.x);
                let mix = |from: f32, to: f32| from + (to - from) * t;
                let middle = mix(b, c);
                let value = mix(mix(mix(a, b), middle), mix(middle, mix(c, d)));
                *y = if (from.x <= x) & (x < to.x) {
                    value
                } else {
                    *y
                };
            }
        }
    }

    fn band_height(&self) -> f64 {
        (f64::from(self.heights[1]) - f64::from(self.heights[0])) / f64::from(self.repeats)
    }

    /// Ground beyond the two heights keeps its shape, and moves with that end of the curve.
    pub(crate) fn map(&self, heights: &[f32], out: &mut [f32]) {
        const RUN: usize = 32;
        let (low, step) = (f64::from(self.heights[0]), self.band_height());
        let inside = |height: f32| f64::from(height.clamp(self.heights[0], self.heights[1]));
        for (heights, out) in zip(heights.chunks(RUN), out.chunks_mut(RUN)) {
            let (mut bands, mut xs) = ([0.0; RUN], [0.0; RUN]);
            for (&height, (band, x)) in zip(heights, zip(&mut bands, &mut xs)) {
                let place = (inside(height) - low) / step;
                if self.repeats > 1 {
                    *band = f64::from((place as u32).min(self.repeats - 1));
                }
                *x = (place - *band) as f32;
            }
            self.curve(&xs[..heights.len()], out);
            for (out, (&height, band)) in zip(out, zip(heights, bands)) {
                let mapped = low + (band + f64::from(*out)) * step;
                *out = (mapped + (f64::from(height) - inside(height))) as f32;
            }
        }
    }

    pub(crate) fn bounds_over(&self, below: Bounds) -> Bounds {
        let spans = self.points.windows(2).flat_map(|it| controls(it[0], it[1]));
        let (curve, step) = (
            Bounds::of(spans.chain([self.points[0].y])),
            self.band_height() as f32,
        );
        let inside = [
            self.heights[0] + curve.low * step,
            self.heights[1] + (curve.high - 1.0) * step,
        ];
        let mut ends = [0.0; 2];
        self.map(&[below.low, below.high], &mut ends);
        Bounds::of(inside.into_iter().chain(ends))
    }
}
