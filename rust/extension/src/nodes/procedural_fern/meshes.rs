//! The engine's meshes and textures for a plant.

use std::sync::{Mutex, PoisonError};

use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, Material, Mesh, Texture2D};
use godot::prelude::*;
use terrain_core::plants::fern::{FernGeometry, LeafShape};

use crate::servers::bare_mesh::bare_mesh;

pub fn mesh(geometry: &FernGeometry, level: u32, material: &Gd<Material>) -> Gd<Mesh> {
    let vertices: PackedVector3Array = geometry
        .rest_pose()
        .iter()
        .map(|at| Vector3::from_array(at.to_array()))
        .collect();
    let mut mesh = bare_mesh(vertices, geometry.strips.indices(level), material);
    mesh.set_custom_aabb(Aabb::default().grow(geometry.reach()));
    mesh.upcast()
}

/// Plants share these, and the last one frees them.
pub fn leaf_texture(shape: LeafShape) -> Option<Gd<Texture2D>> {
    static MADE: Mutex<[Option<InstanceId>; 4]> = Mutex::new([None; 4]);
    let made = &mut MADE.lock().unwrap_or_else(PoisonError::into_inner)[shape as usize];
    if let Some(texture) = made.and_then(|id| Gd::try_from_instance_id(id).ok()) {
        return Some(texture);
    }
    let picture = shape.picture();
    let (width, height) = (picture.width as i32, picture.height as i32);
    let mut image =
        Image::create_from_data(width, height, false, Format::RGBA8, &picture.pixels.into())?;
    image.generate_mipmaps();
    let texture = ImageTexture::create_from_image(&image)?;
    *made = Some(texture.instance_id());
    Some(texture.upcast())
}
