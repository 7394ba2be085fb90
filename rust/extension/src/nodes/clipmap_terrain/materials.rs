//! The materials that draw a terrain: its own, and the user's in its place.

use godot::classes::{Material, ShaderMaterial};
use godot::prelude::*;

use super::rings::Look;
use crate::binding::connection::Freshness;
use crate::binding::problems::Problems;
use crate::servers::claim::Claim;
use crate::servers::uniforms::{SHADERS, Uniforms, shader_material, uniform_names};

pub struct Materials {
    pub uniforms: Uniforms,
    /// Those of `light.gdshaderinc`, which far more materials get.
    pub light: Uniforms,
    built_in: Gd<Material>,
    overrides: Vec<Claim>,
    /// The user's shader that was last looked into, and whether it has canopy.
    canopy: Option<(InstanceId, Freshness, bool)>,
}

impl Default for Materials {
    fn default() -> Self {
        let material = shader_material("terrain");
        let mut materials = Self {
            uniforms: Uniforms::default(),
            light: Uniforms::default(),
            built_in: material.clone().upcast(),
            overrides: Vec::new(),
            canopy: None,
        };
        materials.supply(&material, true);
        materials
    }
}

impl Materials {
    pub fn built_in(&self) -> &Gd<Material> {
        &self.built_in
    }

    pub fn supply(&mut self, material: &Gd<ShaderMaterial>, with_ground: bool) {
        self.light.supply(material);
        if with_ground {
            self.uniforms.supply(material);
        }
    }

    pub fn release(&mut self, material: InstanceId) {
        self.light.release(material);
        self.uniforms.release(material);
    }

    /// Supplies the user's own materials, with their further passes.
    pub fn follow_overrides(&mut self, look: &Look, problems: &mut Problems) {
        let mut current = Vec::new();
        for (property, first) in [
            ("material_override", &look.material),
            ("material_overlay", &look.overlay),
        ] {
            for pass in std::iter::successors(first.clone(), |material| material.get_next_pass()) {
                match pass.try_cast::<ShaderMaterial>() {
                    Ok(material) if self.claim(&material) => {
                        self.supply(&material, true);
                        current.push(material.instance_id());
                    }
                    Ok(_) => problems.add(format!(
                        "{property} is in use by another terrain. Give each its own copy, with Make Unique or duplicate()."
                    )),
                    // A dedicated-server export has these in place of every material.
                    Err(other) if other.is_class("PlaceholderMaterial") => {}
                    Err(other) => problems.add(format!(
                        "{property} is a {}, which cannot raise the ground. Use ground_layers, or a shader like {SHADERS}/terrain_example.gdshader.",
                        other.get_class()
                    )),
                }
            }
        }
        let unused = (self.overrides).extract_if(.., |old| !current.contains(&old.material()));
        for old in Vec::from_iter(unused) {
            self.release(old.material());
        }
    }

    pub fn shows_canopy(&mut self, look: &Look) -> bool {
        let own = look
            .material
            .clone()
            .and_then(|it| it.try_cast::<ShaderMaterial>().ok());
        let Some(shader) = own.and_then(|it| it.get_shader()) else {
            return look.material.is_none();
        };
        (self.canopy).take_if(|it| it.0 != shader.instance_id() || it.1.is_stale());
        let look_into = || {
            let mut freshness = Freshness::default();
            freshness.watch(&shader);
            let has_canopy = uniform_names(&shader)
                .iter()
                .any(|it| *it == "_canopy_count");
            (shader.instance_id(), freshness, has_canopy)
        };
        self.canopy.get_or_insert_with(look_into).2
    }

    fn claim(&mut self, material: &Gd<ShaderMaterial>) -> bool {
        let id = material.instance_id();
        self.overrides.iter().any(|own| own.material() == id)
            || Claim::of(id).map(|new| self.overrides.push(new)).is_some()
    }
}
