//! A field placed in a world: where world positions become field positions, and back.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use godot::prelude::*;
use terrain_core::field::Field;
use terrain_core::math::Area;

use crate::binding::convert::{precise, rounded};
use crate::binding::problems::Problems;

#[derive(Clone)]
pub struct Ground {
    pub field: Arc<Field>,
    /// The world position of the field's origin.
    pub origin: DVec3,
}

impl Ground {
    /// `field`, with its origin where `node` is.
    pub fn at(node: &Node3D, field: Arc<Field>) -> Self {
        let position = match node.is_inside_tree() {
            true => node.get_global_position(),
            false => node.get_position(),
        };
        Self {
            field,
            origin: precise(position),
        }
    }

    pub fn to_field(&self, world: Vector3) -> DVec3 {
        precise(world) - self.origin
    }

    pub fn to_field_xz(&self, world: Vector3) -> DVec2 {
        self.to_field(world).xz()
    }

    pub fn to_world(&self, position: DVec3) -> Vector3 {
        rounded(position + self.origin)
    }

    pub fn to_world_at(&self, xz: DVec2, height: f32) -> Vector3 {
        self.to_world(DVec3::new(xz.x, height.into(), xz.y))
    }

    pub fn world_height(&self, height: f32) -> f32 {
        (f64::from(height) + self.origin.y) as f32
    }

    /// The world box of `area` between two heights of the field.
    pub fn world_box(&self, area: Area, low: f32, high: f32) -> Aabb {
        let position = self.to_world_at(area.min, low);
        Aabb::new(position, self.to_world_at(area.max, high) - position)
    }

    /// The same ground with no holes, so that the editor can point at them.
    pub fn closed(mut self) -> Self {
        if self.field.has_holes() {
            Arc::make_mut(&mut self.field).edits.holes_closed = true;
        }
        self
    }

    /// Where the field differs from that of `older`.
    pub fn changes_since(&self, older: &Self) -> Vec<Area> {
        match Arc::ptr_eq(&self.field, &older.field) {
            true => Vec::new(),
            false => self.field.changes_since(&older.field),
        }
    }

    /// Where its heights or holes differ from those of `older`.
    pub fn shape_changes_since(&self, older: &Self) -> Vec<Area> {
        match Arc::ptr_eq(&self.field, &older.field) {
            true => Vec::new(),
            false => self.field.shape_changes_since(&older.field),
        }
    }
}

/// For a node that places a field: only its position counts.
pub fn check_upright(node: &Node3D, problems: &mut Problems) {
    use godot::builtin::math::ApproxEq;
    if !node.get_global_basis().approx_eq(&Basis::IDENTITY) {
        problems.add(
            "rotation and scale, its own or a parent's, are ignored. Reset them, and size the ground with its layers.",
        );
    }
}
