//! How plants thin out with distance.

#![expect(clippy::disallowed_methods, reason = "only drawing reads this")]

use super::RANKS;

/// A plant starts to shrink at this share of the distance at which it vanishes, as in the shader.
pub(super) const WHOLE: f32 = 0.75;
/// The share of the radius from which the last plants go.
const EDGE: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fade {
    pub radius: f64,
    /// The share of the radius within which every plant is whole.
    pub full_range: f32,
    /// The share of plants left where the last ones start to go.
    pub far_density: f32,
    /// From here on they give way to canopy, so that each doubling of the distance has fewer.
    pub canopy_distance: f64,
}

impl Fade {
    /// The area of the squares that can be drawn at once, in squared radii.
    pub const COVERED: f64 = 6.25;
    /// The share of plants that canopy leaves falls with this power of the distance.
    pub const THINNING: f32 = 2.5;
    /// With canopy, no more plants are drawn than without it in a radius of so many times its distance.
    pub const CANOPY_RADII: f64 = 4.0;

    /// The share of the radius at which the first plant has vanished, but for canopy.
    pub fn near(&self) -> f32 {
        (self.full_range / WHOLE).min(EDGE)
    }

    /// The distance at which the first plant has given way to canopy.
    pub fn thinned_from(&self) -> f32 {
        self.canopy_distance as f32 / WHOLE
    }

    /// The share of the radius at which a plant has vanished. It falls as the rank rises.
    /// `canopy.gdshaderinc` has its inverse.
    pub(super) fn vanishing(&self, rank: usize) -> f32 {
        let (rank, near) = ((rank as f32 + 0.5) / RANKS as f32, self.near());
        let by_radius = match rank <= self.far_density {
            true => 1.0 - (1.0 - EDGE) * rank / self.far_density,
            false => near * (EDGE / near).powf(rank.ln() / self.far_density.ln()),
        };
        by_radius.min(self.thinned_from() / self.radius as f32 * rank.powf(-1.0 / Self::THINNING))
    }
}
