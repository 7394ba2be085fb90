//! Convex polygons, and what is left of them when they are cut.

use glam::DVec2;
use smallvec::SmallVec;

use super::Area;

/// Its corners turn from X toward Z, which is clockwise from above.
#[derive(Clone, Debug, Default)]
pub struct Convex(SmallVec<[DVec2; 8]>);

impl Convex {
    pub fn new(corners: impl IntoIterator<Item = DVec2>) -> Self {
        Self(corners.into_iter().collect())
    }

    pub fn corners(&self) -> &[DVec2] {
        &self.0
    }

    pub fn area(&self) -> Area {
        Area::holding(self.0.iter().copied())
    }

    fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        (self.0.iter().copied()).zip(self.0.iter().copied().cycle().skip(1))
    }

    /// Whether it covers less than a square millimetre.
    pub fn is_empty(&self) -> bool {
        let fan = self
            .edges()
            .map(|(a, b)| (a - self.0[0]).perp_dot(b - self.0[0]));
        fan.sum::<f64>() < 2e-6
    }

    /// The part on the side of the line through `point` that `inward` points to.
    pub fn clipped(&self, point: DVec2, inward: DVec2) -> Self {
        let mut kept = Self::default();
        for (from, to) in self.edges() {
            let [a, b] = [from, to].map(|it| (it - point).dot(inward));
            kept.0.extend((a >= 0.0).then_some(from));
            kept.0
                .extend((a * b < 0.0).then(|| from + (to - from) * (a / (a - b))));
        }
        kept
    }

    /// The parts that `cover` leaves.
    pub fn without(&self, cover: &Self) -> Vec<Self> {
        if !self.area().overlaps(cover.area()) || cover.is_empty() {
            return vec![self.clone()];
        }
        let (mut inside, mut outside) = (self.clone(), Vec::new());
        // An edge that rounding has left has no direction to speak of.
        for (from, to) in cover.edges().filter(|it| it.0.distance(it.1) > 1e-4) {
            let inward = (to - from).perp();
            outside.extend(Some(inside.clipped(from, -inward)).filter(|it| !it.is_empty()));
            inside = inside.clipped(from, inward);
        }
        match inside.is_empty() {
            true => vec![self.clone()],
            false => outside,
        }
    }
}
