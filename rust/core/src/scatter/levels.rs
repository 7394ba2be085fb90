//! Which form a scatter's copies take at which distance.

use std::f64::consts::PI;

/// An impostor takes over at so many times a copy's size. There its pictures have about one texel
/// for each pixel of a screen 720 high.
const IMPOSTOR_SIZES: f32 = 4.0;
/// Small things stay meshes up to this distance, as long as they are no more than so many.
const LEAST_DISTANCE: f32 = 60.0;
const MANY_MESHES: f64 = 4000.0;
/// A mesh with no more triangles costs no more than its impostor.
const FEW_TRIANGLES: usize = 100;
/// Copies give way to canopy where there are so many nearer ones, but not within so many sizes.
const MANY_IMPOSTORS: f64 = 6000.0;
const CANOPY_SIZES: f32 = 12.0;
/// What is lower, or covers less of the ground, is no canopy.
const CANOPY_HEIGHT: f32 = 2.5;
const CANOPY_COVER: f64 = 0.02;

/// A scatter's settings for drawing, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distances {
    pub radius: f64,
    pub density: f64,
    pub shadows: f32,
    /// The copies within this distance may be nodes, and so must be in near batches.
    pub live: f32,
    /// `None` for no impostors, and 0 to go by a copy's size.
    pub impostors: Option<f32>,
    /// `None` for no canopy, and 0 to go by the number of copies.
    pub canopy: Option<f32>,
}

/// A kind, at its mean scale.
#[derive(Clone, Copy, Debug)]
pub struct Bulk {
    pub height: f32,
    pub width: f32,
    /// Of all copies.
    pub share: f32,
    /// Where its last level of detail begins, and where that ends.
    pub last_level: [f32; 2],
}

impl Distances {
    /// The radius within which so many copies stand.
    fn holding(&self, count: f64) -> f32 {
        (count / (PI * self.density)).sqrt() as f32
    }

    /// Where a kind's impostor takes over, if it does. `triangles` are those of its last level.
    pub fn impostor(&self, bulk: Bulk, triangles: impl FnOnce() -> usize) -> Option<f32> {
        let (chosen, size) = (self.impostors?, bulk.height.max(bulk.width));
        let by_size = (IMPOSTOR_SIZES * size).max(LEAST_DISTANCE.min(self.holding(MANY_MESHES)));
        let distance = if chosen > 0.0 {
            chosen
        } else {
            by_size.max(1.5 * bulk.last_level[0])
        };
        let distance = distance.max(1.7 * self.live);
        let is_worth =
            || chosen > 0.0 || distance < 0.7 * self.radius as f32 && triangles() > FEW_TRIANGLES;
        let shows =
            size > 0.0 && 1.2 * distance < bulk.last_level[1] && distance < self.radius as f32;
        (shows && is_worth()).then_some(distance)
    }

    /// Where the shadow of an impostor that takes over at `distance` does. That is sooner, so that
    /// the two changes do not add up.
    pub fn impostor_shadow(&self, distance: f32) -> f32 {
        self.shadows.min(0.6 * distance)
    }

    /// Where copies start to give way to canopy, if those of these kinds make one.
    pub fn canopy(&self, kinds: &[Bulk]) -> Option<f32> {
        let tall = || kinds.iter().filter(|it| it.height >= CANOPY_HEIGHT);
        let cover = tall().map(|it| it.share * it.width * it.width).sum::<f32>();
        let size = tall().map(|it| it.height.max(it.width)).fold(0.0, f32::max);
        let by_count = self.holding(MANY_IMPOSTORS).max(CANOPY_SIZES * size);
        let distance = self.canopy.map(|it| if it > 0.0 { it } else { by_count });
        distance.filter(|_| f64::from(cover) * PI / 4.0 * self.density >= CANOPY_COVER)
    }
}
