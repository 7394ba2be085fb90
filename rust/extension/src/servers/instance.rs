//! A mesh that is drawn with no node.

use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{ArrayMesh, RenderingServer};
use godot::prelude::*;
use terrain_core::meshes::Triangles;

use super::mesh::surface_arrays;
use crate::binding::convert::engine;

/// What one owner's instances have in common.
#[derive(Clone, Copy, PartialEq)]
pub struct Setting {
    pub scenario: Rid,
    pub layers: u32,
    pub is_visible: bool,
    pub material: Rid,
}

/// It casts no shadow.
pub struct Instance {
    rid: Rid,
    state: Option<(Setting, Vector3)>,
    _mesh: Gd<ArrayMesh>,
}

impl Instance {
    /// `customs` are `CUSTOM0` and those after it. The shader may move vertices by up to `margin`.
    pub fn new(
        triangles: &Triangles,
        customs: &[&[[f32; 4]]],
        others: &[(ArrayType, Variant)],
        margin: f32,
    ) -> Self {
        let vertices =
            PackedVector3Array::from_iter(triangles.vertices.iter().copied().map(engine));
        let indices = PackedInt32Array::from(&triangles.indices[..]);
        let mut lists = vec![
            (ArrayType::VERTEX, vertices.to_variant()),
            (ArrayType::INDEX, indices.to_variant()),
        ];
        lists.extend_from_slice(others);
        let slots = [
            (ArrayType::CUSTOM0, ArrayFormat::CUSTOM0_SHIFT),
            (ArrayType::CUSTOM1, ArrayFormat::CUSTOM1_SHIFT),
        ];
        let mut format = 0;
        for (values, (kind, shift)) in customs.iter().zip(slots) {
            lists.push((
                kind,
                PackedFloat32Array::from(values.as_flattened()).to_variant(),
            ));
            format |= (ArrayCustomFormat::RGBA_FLOAT.ord() as u64) << shift.ord();
        }
        let mut mesh = ArrayMesh::new_gd();
        (mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &surface_arrays(lists)))
            .flags(ArrayFormat::from_ord(format))
            .done();
        let mut server = RenderingServer::singleton();
        let rid = server.instance_create();
        server.instance_set_base(rid, mesh.get_rid());
        server.instance_set_extra_visibility_margin(rid, margin);
        server.instance_geometry_set_cast_shadows_setting(rid, ShadowCastingSetting::OFF);
        Self {
            rid,
            state: None,
            _mesh: mesh,
        }
    }

    /// Before other transparent things, which lie on top of it.
    pub fn drawn_first(self) -> Self {
        RenderingServer::singleton().instance_set_pivot_data(self.rid, -1e7, false);
        self
    }

    pub fn show(&mut self, setting: Setting, position: Vector3) {
        let (old, mut server) = (
            self.state.replace((setting, position)),
            RenderingServer::singleton(),
        );
        if old.is_none_or(|it| it.0 != setting) {
            server.instance_set_scenario(self.rid, setting.scenario);
            server.instance_set_layer_mask(self.rid, setting.layers);
            server.instance_set_visible(self.rid, setting.is_visible);
            server.instance_geometry_set_material_override(self.rid, setting.material);
        }
        if old.is_none_or(|it| it.1 != position) {
            server.instance_set_transform(self.rid, Transform3D::new(Basis::IDENTITY, position));
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
    }
}
