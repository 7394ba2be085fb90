//! How a plant goes from one wind to another.
//!
//! Gusts are a function of place and time, so that all plants agree on them. Another speed or
//! direction gives other gusts, which therefore fade in over the old ones.

use glam::{DVec2, Vec2};

/// Metres after which `wind.gdshaderinc` repeats.
const PERIOD: f64 = 1024.0;
const FADE_SECONDS: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gusts {
    /// Has a length of 1.
    pub way: DVec2,
    pub speed: f32,
}

impl Default for Gusts {
    fn default() -> Self {
        Self {
            way: DVec2::X,
            speed: 1.0,
        }
    }
}

impl Gusts {
    /// Where the world's origin lies along and across them, if the field's lies at `origin`.
    pub fn place_of_world(self, origin: DVec2) -> Vec2 {
        let along = |way: DVec2| (-origin).dot(way).rem_euclid(PERIOD) as f32;
        Vec2::new(along(self.way), along(self.way.perp()))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WindFade {
    new: Gusts,
    old: Gusts,
    old_share: f64,
}

impl WindFade {
    pub fn steady(gusts: Gusts) -> Self {
        Self {
            new: gusts,
            old: gusts,
            old_share: 0.0,
        }
    }

    /// A fade ends before the next begins, as there is no room for a third wind.
    pub fn advance(&mut self, wanted: Gusts, seconds: f64) {
        if self.old_share == 0.0 && wanted != self.new {
            (self.old, self.new, self.old_share) = (self.new, wanted, 1.0);
        }
        self.old_share = (self.old_share - seconds / FADE_SECONDS).max(0.0);
    }

    /// The new gusts and the old, each with its share.
    pub fn shares(&self) -> [(Gusts, f32); 2] {
        let old_share = self.old_share as f32;
        [(self.new, 1.0 - old_share), (self.old, old_share)]
    }
}
