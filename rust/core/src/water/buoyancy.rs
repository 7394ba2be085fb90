//! The forces of water on a rigid body.

use glam::{DMat3, DVec3, Vec2};

/// Kilograms in a cubic metre.
const WATER_DENSITY: f64 = 1000.0;
/// No body counts as lighter than this share of water. Games leave masses at 1 kg, and such a crate
/// would skip like a balloon.
const LIGHTEST: f64 = 0.4;
/// The share of its speed against the water that a body loses in a second, when it is right under.
const DRAG: f64 = 3.0;

/// A shape of a body, as the box around it. Positions count from the body's origin.
pub struct Float {
    pub center: DVec3,
    pub half_edges: DMat3,
    pub volume: f64,
}

pub struct Body {
    pub floats: Vec<Float>,
    pub mass: f64,
    /// Metres a second squared, downward.
    pub gravity: f64,
    /// At its origin.
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl Body {
    /// Each force for a tick of `seconds`, with where it acts. `water` gives the level above the
    /// body's origin and the flow at a place. Each eighth of a float is lifted alone, which rights it.
    pub fn forces(
        &self,
        water: impl Fn(DVec3) -> Option<(f64, Vec2)>,
        seconds: f64,
    ) -> Vec<(DVec3, DVec3)> {
        let volume: f64 = self.floats.iter().map(|it| it.volume).sum();
        let displaced = (WATER_DENSITY * volume).min(self.mass / LIGHTEST);
        let mut forces = Vec::new();
        for float in self.floats.iter().filter(|it| it.volume > 0.0) {
            let share = float.volume / volume / 8.0;
            // No thinner than a tick can follow without overshooting.
            let least = 6.0 * self.gravity.abs() * seconds * seconds;
            let height = float
                .half_edges
                .row(1)
                .abs()
                .element_sum()
                .max(least)
                .max(1e-6);
            for corner in 0..8 {
                let signs =
                    DVec3::from([1, 2, 4].map(|bit| if corner & bit > 0 { 0.5 } else { -0.5 }));
                let place = float.center + float.half_edges * signs;
                let Some((level, flow)) = water(place) else {
                    continue;
                };
                let sunk = share * ((level - place.y) / height + 0.5).clamp(0.0, 1.0);
                let slip = DVec3::new(flow.x.into(), 0.0, flow.y.into())
                    - self.velocity
                    - self.spin.cross(place);
                // Bobbing makes waves, and so dies down sooner.
                let drag = (DVec3::new(1.0, 2.5, 1.0) * DRAG).min(DVec3::splat(0.5 / seconds));
                let force =
                    DVec3::Y * self.gravity * displaced + slip * drag * self.mass.min(displaced);
                forces.extend((sunk > 0.0).then_some((place, force * sunk)));
            }
        }
        forces
    }
}
