//! The engine's meshes and textures for a plant.

use godot::classes::{Material, Mesh, Texture2D};
use godot::prelude::*;
use terrain_core::plants::fern::{FernGeometry, LeafShape};

use crate::binding::convert::engine;
use crate::servers::mesh::bare_mesh;
use crate::servers::pixels::Pixels;
use crate::servers::shared_texture::shared_texture;

pub fn mesh(geometry: &FernGeometry, level: u32, material: &Gd<Material>) -> Gd<Mesh> {
    let vertices: PackedVector3Array = geometry.rest_pose().into_iter().map(engine).collect();
    let mut mesh = bare_mesh(vertices, geometry.strips.indices(level), material);
    mesh.set_custom_aabb(Aabb::default().grow(geometry.reach()));
    mesh.upcast()
}

pub fn leaf_texture(shape: LeafShape) -> Option<Gd<Texture2D>> {
    shared_texture(&format!("fern {shape:?}"), || {
        Pixels::from(shape.picture()).with_mipmaps()
    })
}
