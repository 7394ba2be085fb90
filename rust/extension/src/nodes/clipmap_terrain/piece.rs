//! One piece of a clipmap: an instance in the rendering server, which the camera and every shadow
//! cascade cull alone.

use glam::I64Vec2;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::rendering_server::{self as server, ArrayFormat, PrimitiveType};
use godot::classes::{Material, RenderingServer};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::clipmap::{Piece, THINNED_STRIDES};

use super::look::Look;

/// A vertex's y is its level, which `clipmap.gdshaderinc` reads.
pub fn vertices(piece: Piece, level: f32) -> impl Iterator<Item = Vector3> {
    (piece.0.iter()).map(move |at| Vector3::new(at.x as f32, level, at.y as f32))
}

/// Makes meshes from the renderer's own bytes, so that pieces of one size share their indices.
pub struct Meshes {
    material: Gd<Material>,
    surfaces: FxHashMap<I64Vec2, VarDictionary>,
}

impl Meshes {
    pub fn new(material: &Gd<Material>) -> Self {
        Self {
            material: material.clone(),
            surfaces: FxHashMap::default(),
        }
    }

    fn make(&mut self, piece: Piece, level: f32) -> Rid {
        let make = || surface(piece, &self.material);
        let mut surface = self
            .surfaces
            .entry(piece.size())
            .or_insert_with(make)
            .duplicate_shallow();
        let positions = Vec::from_iter(vertices(piece, level).map(|it| it.to_array()));
        surface.set(
            "vertex_data",
            &PackedByteArray::from(bytemuck::cast_slice::<_, u8>(&positions)),
        );
        // `mesh_create_from_surfaces` would compile pipelines on this thread.
        let mut server = RenderingServer::singleton();
        let mesh = server.mesh_create();
        server.mesh_add_surface(mesh, &surface);
        mesh
    }
}

fn surface(piece: Piece, material: &Gd<Material>) -> VarDictionary {
    // The renderer takes 16 bits for up to 65,536 vertices. Half of the largest centre has 33,153.
    let bytes = |indices: &[i32]| {
        let bytes = indices.iter().flat_map(|&it| (it as u16).to_le_bytes());
        PackedByteArray::from(Vec::from_iter(bytes))
    };
    let lod = |stride: i32| {
        let indices = bytes(&piece.thinned(stride)?);
        Some(vdict! { "edge_length" => stride * stride, "index_data" => &indices }.to_variant())
    };
    let lods = VarArray::from_iter(THINNED_STRIDES.into_iter().filter_map(lod));
    let format =
        ArrayFormat::VERTEX | ArrayFormat::INDEX | ArrayFormat::FLAG_FORMAT_CURRENT_VERSION;
    let indices = piece.indices();
    vdict! {
        "primitive" => PrimitiveType::TRIANGLES,
        "format" => format,
        "vertex_count" => piece.0.count() as i64,
        "index_count" => indices.len() as i64,
        "index_data" => &bytes(&indices),
        "lods" => &lods,
        "aabb" => Aabb::default(),
        "material" => material.get_rid(),
    }
}

/// The ground under a piece.
#[derive(Clone, Copy, Default)]
pub struct Measure {
    /// In the world.
    pub bounds: Aabb,
    pub bend: f32,
    pub has_crease: bool,
}

/// How a piece is drawn for now.
#[derive(Clone, Copy, PartialEq)]
pub struct Style {
    pub material: Rid,
    pub shadows: ShadowCastingSetting,
    /// The renderer thins a piece to every nth vertex once n² times this is small on the screen.
    pub lod_bias: f32,
}

pub struct Instance {
    pub piece: Piece,
    rid: Rid,
    mesh: Rid,
    shown: Option<Measure>,
    style: Option<Style>,
}

impl Instance {
    pub fn new(piece: Piece, level: f32, meshes: &mut Meshes, look: &Look) -> Self {
        let mut server = RenderingServer::singleton();
        let (mesh, rid) = (meshes.make(piece, level), server.instance_create());
        server.instance_set_base(rid, mesh);
        server.instance_set_visible(rid, false);
        look.apply(rid);
        Self {
            piece,
            rid,
            mesh,
            shown: None,
            style: None,
        }
    }

    /// A hidden piece too lets go of the old material, which may be freed.
    pub fn set_look(&mut self, look: &Look) {
        look.apply(self.rid);
        self.style = None;
        RenderingServer::singleton()
            .instance_geometry_set_material_override(self.rid, Rid::Invalid);
    }

    /// Setting a box also makes the lamps that reach it redraw their shadows.
    pub fn show(&mut self, shown: Option<Measure>) {
        let mut server = RenderingServer::singleton();
        if std::mem::replace(&mut self.shown, shown).is_some() != shown.is_some() {
            server.instance_set_visible(self.rid, shown.is_some());
        }
        if let Some(Measure { bounds, .. }) = shown {
            server.instance_set_custom_aabb(self.rid, bounds);
        }
    }

    pub fn restyle(&mut self, style_of: impl Fn(Measure) -> Style) {
        let Some(new) = self.shown.map(style_of) else {
            return;
        };
        let old = self.style.replace(new);
        if old == Some(new) {
            return;
        }
        let mut server = RenderingServer::singleton();
        if old.is_none_or(|it| it.material != new.material) {
            server.instance_geometry_set_material_override(self.rid, new.material);
        }
        if old.is_none_or(|it| it.shadows != new.shadows) {
            set_shadows(self.rid, new.shadows);
        }
        server.instance_geometry_set_lod_bias(self.rid, new.lod_bias);
    }
}

pub fn set_shadows(instance: Rid, shadows: ShadowCastingSetting) {
    let shadows = server::ShadowCastingSetting::from_ord(shadows.ord());
    RenderingServer::singleton().instance_geometry_set_cast_shadows_setting(instance, shadows);
}

impl Drop for Instance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
        RenderingServer::singleton().free_rid(self.mesh);
    }
}
