//! The engine's meshes, from plain lists.

use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, Material, Mesh, ShaderMaterial};
use godot::prelude::*;
use terrain_core::plants::Surface;

use crate::binding::convert::engine;

/// The mesh of a tree or a rock.
pub fn plant_mesh(surface: &Surface, material: &Gd<ShaderMaterial>) -> Gd<Mesh> {
    let vectors =
        |list: &[_]| PackedVector3Array::from_iter(list.iter().copied().map(engine)).to_variant();
    let tangents = surface
        .tangents
        .iter()
        .flat_map(|it| it.extend(1.0).to_array());
    let uvs = surface.uvs.iter().map(|it| Vector2::new(it.x, it.y));
    let colors = surface
        .colors
        .iter()
        .map(|it| Color::from_rgba(it.x, it.y, it.z, it.w));
    let lists = [
        (ArrayType::VERTEX, vectors(&surface.vertices)),
        (ArrayType::NORMAL, vectors(&surface.normals)),
        (
            ArrayType::TANGENT,
            PackedFloat32Array::from_iter(tangents).to_variant(),
        ),
        (
            ArrayType::TEX_UV,
            PackedVector2Array::from_iter(uvs).to_variant(),
        ),
        (
            ArrayType::COLOR,
            PackedColorArray::from_iter(colors).to_variant(),
        ),
        (
            ArrayType::INDEX,
            PackedInt32Array::from(&surface.indices[..]).to_variant(),
        ),
    ];
    mesh_of(lists, &material.clone().upcast()).upcast()
}

/// The arrays of one surface. Empty lists are left out.
pub fn surface_arrays(lists: impl IntoIterator<Item = (ArrayType, Variant)>) -> VarArray {
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    for (slot, list) in lists.into_iter().filter(|it| it.1.booleanize()) {
        arrays.set(slot.ord() as usize, &list);
    }
    arrays
}

fn mesh_of(
    lists: impl IntoIterator<Item = (ArrayType, Variant)>,
    material: &Gd<Material>,
) -> Gd<ArrayMesh> {
    let mut mesh = ArrayMesh::new_gd();
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &surface_arrays(lists));
    mesh.surface_set_material(0, material);
    mesh
}

/// A mesh of positions alone, whose shader works out the rest.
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
