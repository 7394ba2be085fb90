//! A mesh of water in the rendering server.

use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{ArrayMesh, RenderingServer};
use godot::prelude::*;
use terrain_core::meshes::WaterMesh;

/// What the node's instances have in common.
#[derive(Clone, Copy, PartialEq)]
pub struct Setting {
    pub scenario: Rid,
    pub layers: u32,
    pub is_visible: bool,
    pub material: Rid,
}

pub struct Instance {
    rid: Rid,
    state: Option<(Setting, Vector3)>,
    _mesh: Gd<ArrayMesh>,
}

impl Instance {
    /// The shader may move vertices by up to `margin`.
    pub fn new(water: &WaterMesh, margin: f32) -> Self {
        let vertices = water.triangles.vertices.iter();
        let vertices: PackedVector3Array = vertices
            .map(|it| Vector3::from_array(it.to_array()))
            .collect();
        let floats =
            |values: &[[f32; 4]]| PackedFloat32Array::from(values.as_flattened()).to_variant();
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
        for (kind, values) in [
            (ArrayType::VERTEX, vertices.to_variant()),
            (ArrayType::CUSTOM0, floats(&water.shapes)),
            (ArrayType::CUSTOM1, floats(&water.looks)),
            (
                ArrayType::INDEX,
                PackedInt32Array::from(&water.triangles.indices[..]).to_variant(),
            ),
        ] {
            arrays.set(kind.ord() as usize, &values);
        }
        let format =
            |shift: ArrayFormat| (ArrayCustomFormat::RGBA_FLOAT.ord() as u64) << shift.ord();
        let mut mesh = ArrayMesh::new_gd();
        (mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays))
            .flags(ArrayFormat::from_ord(
                format(ArrayFormat::CUSTOM0_SHIFT) | format(ArrayFormat::CUSTOM1_SHIFT),
            ))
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

    /// Before the other water, which lies on top of it.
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
