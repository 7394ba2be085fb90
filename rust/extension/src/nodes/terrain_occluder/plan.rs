//! The ground that an occluder covers, and how finely.

use std::sync::{Arc, OnceLock};

use godot::prelude::*;
use terrain_core::clipmap::{CellPoint, Shape, spacing};
use terrain_core::math::{Area, Span};
use terrain_core::meshes::{Occluder, Triangles};

use crate::state::ground::Ground;

#[derive(Clone)]
pub struct Plan {
    pub ground: Ground,
    pub squares: Span,
    /// Cells across a square.
    pub stride: i64,
    /// How the terrain is drawn, and around where.
    pub shape: Shape,
    pub viewer: CellPoint,
    /// Kept for other places of the viewer.
    pub occluder: Arc<OnceLock<Occluder>>,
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
        let has_changed = self.differs_within(ground, 0.0);
        self.ground = ground.clone();
        !has_changed
    }

    fn differs_within(&self, ground: &Ground, margin: f64) -> bool {
        let (area, changes) = (
            self.area().grown(margin),
            ground.shape_changes_since(&self.ground),
        );
        changes.iter().any(|change| change.overlaps(area))
    }

    /// Whether `other` would have the same [`Occluder`].
    pub fn is_like(&self, other: &Self) -> bool {
        // The coarsest level's heights are fitted to the ground around them.
        let margin = 3.0 * spacing(self.shape.levels) * self.ground.field.cell_size;
        (self.squares, self.stride, self.shape) == (other.squares, other.stride, other.shape)
            && !self.differs_within(&other.ground, margin)
    }

    /// How much of the slack the viewer of `other` has used up.
    pub fn strayed(&self, other: &Self) -> f64 {
        (self.viewer.0 - other.viewer.0).abs().max_element() / Occluder::SLACK
    }

    /// For a worker.
    pub fn triangles(&self) -> Triangles {
        let make = || Occluder::new(&self.ground.field, self.squares, self.stride, self.shape);
        self.occluder.get_or_init(make).triangles(self.viewer)
    }

    pub fn corner(&self) -> Vector3 {
        self.ground.to_world_at(self.area().min, 0.0)
    }
}
