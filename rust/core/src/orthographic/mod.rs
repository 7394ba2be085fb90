//! What an orthographic camera shows. How far back it stands changes nothing in its picture, so
//! detail follows the ground in view instead.

mod eye;
#[cfg(test)]
pub(crate) mod tests;

use glam::{DVec3, Vec3Swizzles};

pub use eye::{Eye, Spread};

use crate::field::Field;

/// Lines of sight across the view and up it, as shares of its half width and height.
const COLUMNS: [f64; 3] = [-0.6, 0.0, 0.6];
const ROWS: [f64; 5] = [-0.8, -0.4, 0.0, 0.4, 0.8];
/// Samples that are taken together along a line, and the most such stretches. An exact ray would
/// cost without limit, the farther the camera sees.
const SAMPLES: usize = 64;
const MAX_STRETCHES: f64 = 16.0;
/// A view that is flatter than this sine counts as showing no more ground than one that has it.
const FLATTEST: f64 = 1.0 / 3.0;

/// The box that is drawn, in the field's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orthographic {
    /// The middle of the near plane.
    pub start: DVec3,
    /// From there to the right edge, to the top edge and to the far plane.
    pub right: DVec3,
    pub up: DVec3,
    pub forward: DVec3,
    /// Metres across a pixel.
    pub pixel: f64,
}

impl Orthographic {
    pub fn height(&self) -> f64 {
        2.0 * self.up.length()
    }

    /// The radius of level ground that is in view around the focus.
    pub fn radius(&self) -> f64 {
        let slant = self.forward.normalize().y.abs().max(FLATTEST);
        libm::hypot(self.right.length(), self.up.length() / slant)
    }

    /// The point of the view's axis that is as deep as the ground in view. With none, the nearest.
    pub fn focus(&self, field: &Field) -> DVec3 {
        let mut depths: Vec<f64> = (self.grid(COLUMNS, ROWS))
            .filter_map(|start| depth_of_ground(field, start, self.forward, self.height() / 4.0))
            .collect();
        depths.sort_by(f64::total_cmp);
        let Some(&median) = depths.get(depths.len() / 2) else {
            return self.start;
        };
        // A mean jumps less than one line does at a ridge, but far hills must not drag it away.
        let most = self.radius() / self.forward.length();
        let pulls = depths.iter().map(|it| (it - median).max(-most).min(most));
        self.start + self.forward * (median + pulls.sum::<f64>() / depths.len() as f64)
    }

    /// Whether some of the view starts below the ground, and so sees it from behind.
    pub fn starts_underground(&self, field: &Field) -> bool {
        let edges = [-1.0, 0.0, 1.0];
        (self.grid(edges, edges)).any(|at| at.y < f64::from(field.height(at.xz())))
    }

    fn grid<const N: usize>(&self, xs: [f64; 3], ys: [f64; N]) -> impl Iterator<Item = DVec3> {
        let row = move |y| xs.map(|x| self.start + self.right * x + self.up * y);
        ys.into_iter().flat_map(row)
    }
}

/// The share of `line` at which it first goes into the ground, sought about every `step` metres.
fn depth_of_ground(field: &Field, start: DVec3, line: DVec3, step: f64) -> Option<f64> {
    let bounds = field.bounds();
    let [one, other] =
        [bounds.low - 1.0, bounds.high + 1.0].map(|height| (f64::from(height) - start.y) / line.y);
    let (near, far) = (one.min(other).max(0.0), one.max(other).min(1.0));
    if near >= far {
        return None;
    }
    let stretches = line.xz().length() * (far - near) / (step * SAMPLES as f64);
    let stretches = stretches.ceil().clamp(1.0, MAX_STRETCHES) as usize;
    let end = |index: usize| near + (far - near) * index as f64 / stretches as f64;
    let (near, far) = (0..stretches)
        .find_map(|index| crossing(field, start, line, (end(index), end(index + 1))))?;
    let (near, far) = crossing(field, start, line, (near, far)).unwrap_or((near, far));
    Some((near + far) / 2.0)
}

/// The first two of some even shares of `line` that lie above and then below the ground.
fn crossing(
    field: &Field,
    start: DVec3,
    line: DVec3,
    (near, far): (f64, f64),
) -> Option<(f64, f64)> {
    let share = |step: usize| near + (far - near) * step as f64 / (SAMPLES - 1) as f64;
    let points: [DVec3; SAMPLES] = std::array::from_fn(|step| start + line * share(step));
    let mut heights = [0.0; SAMPLES];
    field.sample(&points.map(|at| at.x), &points.map(|at| at.z), &mut heights);
    let is_above = |step: usize| points[step].y > f64::from(heights[step]);
    let step = (1..SAMPLES).find(|&step| is_above(step - 1) && !is_above(step))?;
    Some((share(step - 1), share(step)))
}
