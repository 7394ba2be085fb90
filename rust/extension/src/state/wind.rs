//! The wind properties of ferns and trees, as `wind.gdshaderinc` takes them.

use glam::{DVec2, DVec3, Vec3Swizzles};
use godot::prelude::*;

use crate::binding::convert::precise_xz;
use crate::binding::problems::Problems;

/// Metres after which the shader's wind repeats.
const PERIOD: f64 = 1024.0;

/// The wind properties, not yet checked.
#[derive(Clone, Copy, PartialEq)]
pub struct Wind {
    pub strength: f64,
    pub speed: f64,
    pub direction: Vector2,
}

impl Wind {
    fn way(self) -> DVec2 {
        precise_xz(self.direction).normalize_or(DVec2::X)
    }

    /// The uniform `_wind`.
    pub fn read(self, flexibility: f32, problems: &mut Problems) -> Vector4 {
        let strength = problems.number("wind_strength", self.strength, 0.0..=100.0, 0.0) as f32;
        let speed = problems.number("wind_speed", self.speed, 0.0..=100.0, 1.0) as f32;
        if !self.direction.is_finite() {
            problems.add("wind_direction is not finite. Using (1, 0).");
        }
        let way = self.way().as_vec2();
        Vector4::new(way.x, way.y, strength * flexibility, speed)
    }

    /// The uniform `_wind_origin`, for a field whose origin is at this place in the world.
    pub fn origin(self, origin: DVec3) -> Vector2 {
        let ways = [self.way(), self.way().perp()];
        Vector2::from_array(ways.map(|way| (-origin.xz()).dot(way).rem_euclid(PERIOD) as f32))
    }
}
