//! A patch's way from a worker into an `ArrayMesh`, with little left for the main thread to do.

use godot::classes::ArrayMesh;
use godot::classes::mesh::{ArrayFormat, PrimitiveType};
use godot::obj::EngineBitfield;
use godot::prelude::*;
use terrain_core::field::Field;
use terrain_core::meshes::Patch;

use crate::binding::convert::engine;

/// `RenderingServer.ARRAY_FLAG_FORMAT_VERSION_2`. Godot converts older formats as it loads them.
const FORMAT_VERSION: u64 = 1 << 35;

/// The lightmapper's own default, in metres, and the most texels that a patch asks for on a side.
const LIGHTMAP_TEXEL: f64 = 0.2;
const MAX_LIGHTMAP_SIDE: f64 = 2048.0;

pub struct Surface {
    buffers: [PackedByteArray; 3],
    vertex_count: usize,
    index_count: usize,
    bounds: Aabb,
    lightmap_size: Vector2i,
}

// SAFETY: a packed array is plain memory with an atomic count of owners, and these have only one.
unsafe impl Send for Surface {}

impl Surface {
    /// Runs on the current thread pool.
    pub fn new(patch: Patch, field: &Field) -> Self {
        let mesh = patch.mesh(field);
        let mut buffers = mesh.packed_sizes().map(|size| {
            let mut bytes = PackedByteArray::new();
            bytes.resize(size);
            bytes
        });
        mesh.pack(buffers.each_mut().map(PackedByteArray::as_mut_slice));
        let [min, max] = mesh.extent().map(engine);
        let texels = (patch.count - 1).as_dvec2() * patch.step / LIGHTMAP_TEXEL;
        let texels = texels * (MAX_LIGHTMAP_SIDE / texels.max_element()).min(1.0);
        Self {
            buffers,
            vertex_count: mesh.vertices.len(),
            index_count: mesh.indices.len(),
            bounds: Aabb::new(min, max - min),
            lightmap_size: Vector2i::from_array(texels.ceil().as_ivec2().to_array()),
        }
    }

    /// Has no surface if the patch is all hole.
    pub fn into_mesh(self) -> Gd<ArrayMesh> {
        let mut mesh = ArrayMesh::new_gd();
        if self.index_count == 0 {
            return mesh;
        }
        use ArrayFormat as F;
        let format = F::VERTEX | F::NORMAL | F::TANGENT | F::TEX_UV | F::TEX_UV2 | F::INDEX;
        // As a scene file stores it.
        let mut surface = VarDictionary::new();
        surface.set("format", (format.ord() | FORMAT_VERSION) as i64);
        surface.set("primitive", PrimitiveType::TRIANGLES);
        surface.set("aabb", self.bounds);
        surface.set("vertex_count", self.vertex_count as i64);
        surface.set("index_count", self.index_count as i64);
        let keys = ["vertex_data", "attribute_data", "index_data"];
        for (key, bytes) in keys.into_iter().zip(&self.buffers) {
            surface.set(key, bytes);
        }
        mesh.set("_surfaces", &varray![&surface].to_variant());
        mesh.set_lightmap_size_hint(self.lightmap_size);
        mesh
    }
}
