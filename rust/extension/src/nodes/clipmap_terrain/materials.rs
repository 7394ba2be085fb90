//! The materials that draw a terrain: its own, and the user's in its place.

use godot::classes::{Material, ShaderMaterial};
use godot::prelude::*;

use super::look::Look;
use crate::binding::freshness::Freshness;
use crate::binding::problems::Problems;
use crate::servers::claim::Claim;
use crate::servers::uniforms::{SHADERS, Uniforms, shader_material, uniform_names};

pub struct Materials {
    pub uniforms: Uniforms,
    /// The uniforms of `light.gdshaderinc`, which far more materials get.
    pub light: Uniforms,
    built_in: Gd<Material>,
    /// The built-in material without shadow maps. It is made once any ground lies beyond them.
    distant: Option<Gd<ShaderMaterial>>,
    overrides: Vec<Claim>,
    /// The user's shader that was last looked into.
    inspected: Option<(InstanceId, Freshness, Includes)>,
}

/// Which of the add-on's features a terrain's shader includes.
#[derive(Clone, Copy, Default)]
pub struct Includes {
    pub canopy: bool,
    pub far_light: bool,
}

impl Default for Materials {
    fn default() -> Self {
        let material = shader_material("terrain");
        let mut materials = Self {
            uniforms: Uniforms::default(),
            light: Uniforms::default(),
            built_in: material.clone().upcast(),
            distant: None,
            overrides: Vec::new(),
            inspected: None,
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

    pub fn distant(&mut self) -> Gd<Material> {
        let material = self.distant.clone().unwrap_or_else(|| {
            let material = shader_material("terrain_distant");
            self.supply(&material, true);
            material
        });
        self.distant.insert(material).clone().upcast()
    }

    pub fn includes(&mut self, look: &Look) -> Includes {
        let Some(own) = look.material.clone() else {
            return Includes {
                canopy: true,
                far_light: true,
            };
        };
        let Some(shader) = own
            .try_cast::<ShaderMaterial>()
            .ok()
            .and_then(|it| it.get_shader())
        else {
            return Includes::default();
        };
        (self.inspected).take_if(|it| it.0 != shader.instance_id() || it.1.is_stale());
        let look_into = || {
            let mut freshness = Freshness::default();
            freshness.watch(&shader);
            let names = uniform_names(&shader);
            let has = |name: &str| names.iter().any(|it| *it == name);
            let includes = Includes {
                canopy: has("_canopy_count"),
                far_light: has("_light_cascades"),
            };
            (shader.instance_id(), freshness, includes)
        };
        self.inspected.get_or_insert_with(look_into).2
    }

    fn claim(&mut self, material: &Gd<ShaderMaterial>) -> bool {
        let id = material.instance_id();
        self.overrides.iter().any(|own| own.material() == id)
            || Claim::of(id).map(|new| self.overrides.push(new)).is_some()
    }
}
