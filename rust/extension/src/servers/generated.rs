//! The engine's meshes and textures for what `terrain_core::plants` makes.

use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, ImageTexture, Material, Mesh, ShaderMaterial, Texture2D};
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::plants::Surface;

use super::pixels::Pixels;
use crate::binding::convert::engine;
use crate::platform::workers::Jobs;

pub fn mesh(surface: &Surface, material: &Gd<ShaderMaterial>) -> Gd<Mesh> {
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

/// Empty lists are left out.
pub fn mesh_of(
    lists: impl IntoIterator<Item = (ArrayType, Variant)>,
    material: &Gd<Material>,
) -> Gd<ArrayMesh> {
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    for (slot, list) in lists.into_iter().filter(|it| it.1.booleanize()) {
        arrays.set(slot.ord() as usize, &list);
    }
    let mut mesh = ArrayMesh::new_gd();
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
    mesh.surface_set_material(0, material);
    mesh
}

/// Nodes share textures by name, and the last one frees them.
static SHARED: Mutex<Vec<(String, InstanceId)>> = Mutex::new(Vec::new());

fn shared(name: &str) -> Option<Gd<Texture2D>> {
    let id = SHARED.lock().iter().find(|it| it.0 == name)?.1;
    Gd::try_from_instance_id(id).ok()
}

/// `pixels` is called unless some node has the texture of that name.
pub fn shared_texture(name: &str, pixels: impl FnOnce() -> Pixels) -> Option<Gd<Texture2D>> {
    shared(name).or_else(|| {
        let texture = ImageTexture::create_from_image(&pixels().into_image())?;
        SHARED.lock().retain(|it| it.0 != name);
        SHARED.lock().push((name.into(), texture.instance_id()));
        Some(texture.upcast())
    })
}

/// A shared texture that is made on a worker.
#[derive(Default)]
pub struct LazyTexture {
    name: String,
    job: Jobs<Pixels>,
    texture: Option<Gd<Texture2D>>,
}

impl LazyTexture {
    /// For once a frame. It is the last one until the one of that name has been made.
    pub fn get(
        &mut self,
        name: &str,
        pixels: impl FnOnce() -> Pixels + Send + 'static,
    ) -> Option<Gd<Texture2D>> {
        if self.name != name || self.job.has_failed() {
            (self.name, self.job) = (name.into(), Jobs::default());
            match shared(name) {
                Some(texture) => self.texture = Some(texture),
                None => self.job.spawn(pixels),
            }
        }
        if let Some(pixels) = self.job.take() {
            self.texture = shared_texture(name, || pixels);
        }
        self.texture.clone()
    }

    pub fn is_settled(&self) -> bool {
        self.job.outstanding() == 0
    }
}
