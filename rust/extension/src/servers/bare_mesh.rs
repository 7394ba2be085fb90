//! Meshes of positions alone, whose shader works out the rest.

use godot::classes::mesh::ArrayType;
use godot::classes::{ArrayMesh, Material};
use godot::prelude::*;

use super::generated::mesh_of;

pub fn bare_mesh(
    vertices: PackedVector3Array,
    indices: Vec<i32>,
    material: &Gd<Material>,
) -> Gd<ArrayMesh> {
    let indices = PackedInt32Array::from(indices).to_variant();
    mesh_of(
        [
            (ArrayType::VERTEX, vertices.to_variant()),
            (ArrayType::INDEX, indices),
        ],
        material,
    )
}
