//! What a scatter asks of the children that make their own meshes.

use glam::DVec3;
use godot::classes::{Mesh, ShaderMaterial, Shape3D};
use godot::prelude::*;

use crate::binding::problems::Problems;

/// A plant that shapes itself in its shader.
pub trait ShaderPlant {
    /// The material that draws it, for a field whose origin is at this place in the world.
    fn material_at(&mut self, origin: DVec3) -> Option<Gd<ShaderMaterial>>;

    /// A mesh for each level of detail, and the distance to which the finest is used.
    fn levels(&mut self) -> Option<(Vec<Gd<Mesh>>, f32)>;
}

/// One of the shapes that a node gives a scatter.
#[derive(Clone)]
pub struct Variety {
    /// Each level of detail, and the distance from which it is used.
    pub levels: Vec<(Gd<Mesh>, f32)>,
    /// What is solid of it. `None` leaves that to the hull of its mesh.
    pub shapes: Option<Vec<(Gd<Shape3D>, Transform3D)>>,
}

/// A node whose meshes come from a seed. Variant `n` is the node with `n` added to its seed.
pub trait Generated {
    fn variant_count(&self) -> usize;

    fn variety(&mut self, variant: usize) -> Variety;

    /// False while its textures are being made.
    fn is_textured(&self) -> bool {
        true
    }

    /// Tells it where the origin of the field that it is scattered on lies in the world.
    fn set_origin(&mut self, _origin: DVec3) {}
}

const MAX_VARIANTS: f64 = 16.0;

/// Reads a `variants` property.
pub fn read_variants(variants: i64, problems: &mut Problems) -> usize {
    problems.capped("variants", variants as f64, 1.0..=MAX_VARIANTS, 1.0) as usize
}
