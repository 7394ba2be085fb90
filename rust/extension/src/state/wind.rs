//! The wind properties of ferns and trees, as `wind.gdshaderinc` takes them.

use glam::{DVec2, DVec3, Vec3Swizzles};
use godot::classes::Engine;
use godot::prelude::*;
use terrain_core::plants::wind::{Gusts, WindFade};

use crate::binding::convert::precise_xz;
use crate::binding::problems::Problems;

/// The wind properties, not yet checked.
#[derive(Clone, Copy, PartialEq)]
pub struct Wind {
    pub strength: f64,
    pub speed: f64,
    pub direction: Vector2,
}

/// The wind that one plant stands in.
#[derive(Default)]
pub struct Sway {
    wanted: Gusts,
    strength: f32,
    fade: WindFade,
    /// Of the field, in the world.
    origin: DVec2,
    /// The frames in which it first and last advanced.
    frames: Option<[u64; 2]>,
    sent: Option<(WindFade, f32, DVec2)>,
}

impl Sway {
    pub fn read(&mut self, wind: Wind, flexibility: f32, problems: &mut Problems) {
        let strength = problems.number("wind_strength", wind.strength, 0.0..=100.0, 0.0) as f32;
        let speed = problems.number("wind_speed", wind.speed, 0.0..=100.0, 1.0) as f32;
        if !wind.direction.is_finite() {
            problems.add("wind_direction is not finite. Using (1, 0).");
        }
        let way = precise_xz(wind.direction).normalize_or(DVec2::X);
        (self.wanted, self.strength) = (Gusts { way, speed }, strength * flexibility);
    }

    pub fn set_origin(&mut self, origin: DVec3) {
        self.origin = origin.xz();
    }

    /// Call it in every frame, or as often as a scatter reads a child that is not processed.
    pub fn advance(&mut self, node: &Node3D) {
        let frame = Engine::singleton().get_process_frames();
        let [first, last] = self.frames.get_or_insert([frame; 2]);
        let passed = frame - std::mem::replace(last, frame);
        // Settings that a script gives a new or a still plant replace nothing that was seen.
        if frame <= *first + 1 || self.sent.is_none_or(|it| it.1 == 0.0) {
            self.fade = WindFade::steady(self.wanted);
        } else if passed > 0 {
            let seconds = passed as f64 * node.get_process_delta_time();
            self.fade.advance(self.wanted, seconds);
        }
    }

    /// `None` unless they have changed since the last call.
    pub fn new_uniforms(&mut self) -> Option<[(&'static str, Variant); 4]> {
        let now = (self.fade, self.strength, self.origin);
        if self.sent.replace(now) == Some(now) {
            return None;
        }
        let shares = self.fade.shares();
        let [wind, before] = shares.map(|(Gusts { way, speed }, share)| {
            Vector4::new(way.x as f32, way.y as f32, self.strength * share, speed)
        });
        let [new, old] = shares.map(|it| it.0.place_of_world(self.origin));
        let origins = Vector4::new(new.x, new.y, old.x, old.y);
        let field = Vector2::from_array(Gusts::default().place_of_world(self.origin).into());
        Some([
            ("_wind", wind.to_variant()),
            ("_wind_before", before.to_variant()),
            ("_wind_origins", origins.to_variant()),
            ("_wind_field_origin", field.to_variant()),
        ])
    }
}
