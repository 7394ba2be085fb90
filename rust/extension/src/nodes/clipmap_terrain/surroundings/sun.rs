//! Which light is the sun.

use std::collections::BTreeSet;

use glam::Vec3;
use godot::classes::directional_light_3d::SkyMode;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::light_3d::Param;
use godot::classes::{DirectionalLight3D, MeshInstance3D};
use godot::prelude::*;

use super::is_beside;
use crate::binding::convert::precise;

#[derive(Clone, Copy, Default)]
pub struct Sun {
    /// Points toward the sun.
    pub direction: Vec3,
    pub shadow_opacity: f32,
}

#[derive(Default)]
pub struct Suns(BTreeSet<InstanceId>);

impl Suns {
    pub fn consider(&mut self, node: &Gd<Node>) {
        if node.clone().try_cast::<DirectionalLight3D>().is_ok() {
            self.0.insert(node.instance_id());
        }
    }

    /// How deep into a view with perspective the shadow maps of each light reach.
    pub fn shadow_depths(&self, terrain: &Gd<MeshInstance3D>) -> Vec<f32> {
        let lights = (self.0.iter())
            .filter_map(|&id| Gd::<DirectionalLight3D>::try_from_instance_id(id).ok());
        let lights = lights
            .filter(|it| it.has_shadow() && is_beside(it, terrain) && it.is_visible_in_tree());
        let depths = lights.map(|it| it.get_param(Param::SHADOW_MAX_DISTANCE));
        // Zero stands for the camera's far plane.
        Vec::from_iter(depths.map(|it| if it > 0.0 { it } else { f32::INFINITY }))
    }

    /// `chosen`, or else the brightest directional light in which the terrain casts shadows.
    pub fn find(
        &mut self,
        terrain: &Gd<MeshInstance3D>,
        chosen: Option<Gd<DirectionalLight3D>>,
    ) -> Option<Sun> {
        self.0.retain(|id| id.lookup_validity());
        let shines = |it: &Gd<DirectionalLight3D>| {
            is_beside(it, terrain)
                && it.is_visible_in_tree()
                && it.get_sky_mode() != SkyMode::SKY_ONLY
        };
        let is_cast_in = |it: &Gd<DirectionalLight3D>| {
            terrain.get_cast_shadows_setting() != ShadowCastingSetting::OFF
                && it.has_shadow()
                && it.get_shadow_caster_mask() & terrain.get_layer_mask() != 0
        };
        let energy = |it: &Gd<DirectionalLight3D>| {
            it.get_param(Param::ENERGY) * it.get_color().luminance() as f32
        };
        let light = match chosen {
            Some(light) => Some(light).filter(shines)?,
            None => (self.0.iter().rev().map(|&id| Gd::from_instance_id(id)))
                .filter(|it| shines(it) && is_cast_in(it))
                .max_by(|a, b| energy(a).total_cmp(&energy(b)))?,
        };
        Some(Sun {
            direction: precise(light.get_global_basis().col_c())
                .as_vec3()
                .try_normalize()?,
            shadow_opacity: light.get_param(Param::SHADOW_OPACITY).clamp(0.0, 1.0),
        })
    }
}
