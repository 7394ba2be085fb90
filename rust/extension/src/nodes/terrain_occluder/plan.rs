//! The ground that an occluder covers, and how finely.

use godot::prelude::*;
use terrain_core::math::{Area, Span};

use crate::state::ground::Ground;

#[derive(Clone)]
pub struct Plan {
    pub ground: Ground,
    pub squares: Span,
    /// Cells across a square.
    pub stride: i64,
}

impl Plan {
    fn area(&self) -> Area {
        let corner = |square| self.ground.field.position(square * self.stride);
        Area {
            min: corner(self.squares.min),
            max: corner(self.squares.max + 1),
        }
    }

    /// Moves on to `ground`. False if that differs inside the plan's area.
    pub fn follow(&mut self, ground: &Ground) -> bool {
        let (area, changes) = (self.area(), ground.shape_changes_since(&self.ground));
        self.ground = ground.clone();
        !changes.iter().any(|change| change.overlaps(area))
    }

    pub fn corner(&self) -> Vector3 {
        self.ground.to_world_at(self.area().min, 0.0)
    }
}
