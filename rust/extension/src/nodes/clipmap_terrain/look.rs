//! The settings of a terrain's node, as a mesh, that all its pieces follow.

use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::rendering_server::InstanceFlags;
use godot::classes::{Material, MeshInstance3D, RenderingServer};
use godot::prelude::*;

use crate::servers::rid::{rid_of, scenario_of};

#[derive(Clone, PartialEq)]
pub struct Look {
    scenario: Rid,
    pub visible: bool,
    layers: u32,
    pub shadows: ShadowCastingSetting,
    gi_mode: GiMode,
    transparency: f32,
    pub cull_margin: f32,
    /// Setting it replaces the centre's box.
    custom_aabb: Aabb,
    pub material: Option<Gd<Material>>,
    pub overlay: Option<Gd<Material>>,
}

impl Look {
    pub fn of(node: &Gd<MeshInstance3D>) -> Self {
        let surface = || {
            (node.get_surface_override_material_count() > 0)
                .then(|| node.get_surface_override_material(0))?
        };
        Self {
            scenario: scenario_of(node),
            visible: node.is_visible_in_tree(),
            layers: node.get_layer_mask(),
            shadows: node.get_cast_shadows_setting(),
            gi_mode: node.get_gi_mode(),
            transparency: node.get_transparency(),
            cull_margin: node.get_extra_cull_margin(),
            custom_aabb: node.get_custom_aabb(),
            material: node.get_material_override().or_else(surface),
            overlay: node.get_material_overlay(),
        }
    }

    /// For meshes that only cast shadows.
    pub fn of_casters(&self) -> Self {
        Self {
            shadows: ShadowCastingSetting::SHADOWS_ONLY,
            gi_mode: GiMode::DISABLED,
            ..self.clone()
        }
    }

    /// All but the material and the shadows, which differ from piece to piece.
    pub fn apply(&self, instance: Rid) {
        let mut server = RenderingServer::singleton();
        server.instance_set_scenario(instance, self.scenario);
        server.instance_set_layer_mask(instance, self.layers);
        server.instance_geometry_set_flag(
            instance,
            InstanceFlags::USE_BAKED_LIGHT,
            self.gi_mode == GiMode::STATIC,
        );
        server.instance_geometry_set_flag(
            instance,
            InstanceFlags::USE_DYNAMIC_GI,
            self.gi_mode == GiMode::DYNAMIC,
        );
        server.instance_geometry_set_transparency(instance, self.transparency);
        server.instance_set_extra_visibility_margin(instance, self.cull_margin);
        server.instance_geometry_set_material_overlay(instance, rid_of(self.overlay.as_ref()));
    }
}
