//! Meshes of positions alone, whose shader works out the rest.

use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Material};
use godot::prelude::*;

pub fn bare_mesh(
    vertices: PackedVector3Array,
    indices: Vec<i32>,
    material: &Gd<Material>,
) -> Gd<ArrayMesh> {
    let indices = PackedInt32Array::from(indices);
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    arrays.set(ArrayType::VERTEX.ord() as usize, &vertices.to_variant());
    arrays.set(ArrayType::INDEX.ord() as usize, &indices.to_variant());
    let mut mesh = ArrayMesh::new_gd();
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
    mesh.surface_set_material(0, material);
    mesh
}
