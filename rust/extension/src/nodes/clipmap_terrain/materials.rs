//! The materials that draw a terrain: its own, and the user's in its place.

use godot::classes::{Material, ShaderMaterial};
use godot::prelude::*;

use super::rings::Look;
use crate::binding::problems::Problems;
use crate::servers::claim::Claim;
use crate::servers::uniforms::{SHADERS, Uniforms, shader_material};

pub struct Materials {
    pub uniforms: Uniforms,
    built_in: Gd<Material>,
    overrides: Vec<Claim>,
}

impl Default for Materials {
    fn default() -> Self {
        let material = shader_material("terrain");
        let mut uniforms = Uniforms::default();
        uniforms.supply(&material);
        Self {
            uniforms,
            built_in: material.upcast(),
            overrides: Vec::new(),
        }
    }
}

impl Materials {
    pub fn built_in(&self) -> &Gd<Material> {
        &self.built_in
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
                        self.uniforms.supply(&material);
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
        for old in (self.overrides).extract_if(.., |old| !current.contains(&old.material())) {
            self.uniforms.release(old.material());
        }
    }

    fn claim(&mut self, material: &Gd<ShaderMaterial>) -> bool {
        let id = material.instance_id();
        self.overrides.iter().any(|own| own.material() == id)
            || Claim::of(id).map(|new| self.overrides.push(new)).is_some()
    }
}
