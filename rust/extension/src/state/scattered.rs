//! How a scatter draws a plant that shapes itself in its shader.

use glam::DVec3;
use godot::classes::Mesh;
use godot::prelude::*;
use terrain_core::orthographic::Spread;

use super::terrain::Terrain;

/// What a scatter tells the plant that it draws.
pub struct Scattered {
    /// It gives the ground's colours.
    pub terrain: Terrain,
    pub viewer: Vector3,
    pub spread: Option<Spread>,
    pub radius: f32,
    pub shadow_distance: f32,
    /// The world position of the field's origin.
    pub origin: DVec3,
}

pub trait ShaderPlant {
    /// `None` once no scatter draws it.
    fn set_scattered(&mut self, scattered: Option<&Scattered>);

    /// A mesh for each level of detail, and the distance to which the finest is used.
    fn levels(&mut self) -> Option<(Vec<Gd<Mesh>>, f32)>;
}
