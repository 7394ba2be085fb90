//! How far away plants count as being, in perspective and in an orthographic view.

use glam::{Vec3, Vec3Swizzles};

use super::Orthographic;

/// How far away plants count as being in an orthographic view: all alike, and farther beyond it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    /// The radius of the ground around the focus on which plants look alike.
    pub radius: f32,
    /// What their distance counts as.
    pub distance: f32,
}

impl Spread {
    /// For plants that are drawn to `range` from a perspective viewer and are `size` metres across.
    /// None is drawn beyond `limit` from the focus.
    pub fn new(view: &Orthographic, range: f64, size: f64, limit: f64) -> Self {
        // Zooming out thins plants only as far as leaves the rest whole, until they are a pixel wide.
        let by_zoom = (view.height() / 3.0).min(0.5 * range);
        let distance = by_zoom.max(range * (view.pixel / size).min(2.0));
        // The squares of plants grow in number with the area.
        let radius = view.radius().min(3.0 * range);
        Self {
            radius: radius.min(limit - range + distance) as f32,
            distance: distance as f32,
        }
    }

    /// For a plant that is `away` from the focus along the ground. `fern.gdshaderinc` agrees.
    pub fn distance_at(self, away: f32) -> f32 {
        (away - self.radius).max(0.0) + self.distance
    }
}

/// The place from which plants fade.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    pub position: Vec3,
    /// `None` in perspective.
    pub spread: Option<Spread>,
}

impl From<Vec3> for Eye {
    fn from(position: Vec3) -> Self {
        Self {
            position,
            spread: None,
        }
    }
}

impl Eye {
    /// How far away a plant at `offset` from it counts as being.
    pub fn distance(self, offset: Vec3) -> f32 {
        match self.spread {
            Some(spread) => spread.distance_at(offset.xz().length()),
            None => offset.length(),
        }
    }
}
