//! Shader parameters that one owner keeps up to date in several materials.

use godot::classes::{RenderingServer, Shader, ShaderMaterial};
use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::binding::threads::Portable;

pub const SHADERS: &str = "res://addons/wandering_terrain/shaders";

/// The shaders that have been used. Compiling one again would stall each change of scene.
static LOADED: Mutex<Vec<Portable<Gd<Shader>>>> = Mutex::new(Vec::new());

/// Call it before the renderer is gone.
pub fn release_shaders() {
    drop(std::mem::take(&mut *LOADED.lock()));
}

/// A new material with one of the add-on's shaders. Godot logs which file is missing.
pub fn shader_material(name: &str) -> Gd<ShaderMaterial> {
    let mut material = ShaderMaterial::new_gd();
    let shader = try_load::<Shader>(&format!("{SHADERS}/{name}.gdshader")).ok();
    material.set_shader(shader.as_ref());
    let mut loaded = LOADED.lock();
    let new = shader.map(Portable).filter(|it| !loaded.contains(it));
    loaded.extend(new);
    material
}

/// For a material of the add-on's own, whose twins then follow at once.
pub fn set_parameters(material: &Gd<ShaderMaterial>, values: &[(&str, Variant)]) {
    let mut material = material.clone();
    values
        .iter()
        .for_each(|(name, value)| material.set_shader_parameter(*name, value));
    material.emit_changed();
}

/// Values that go straight to the renderer, so that the user's materials never store or save them.
#[derive(Default)]
pub struct Uniforms {
    values: FxHashMap<&'static str, (StringName, Variant)>,
    /// Not kept alive by this list.
    materials: Vec<(InstanceId, Rid)>,
}

impl Uniforms {
    pub fn set(&mut self, name: &'static str, value: impl ToGodot) {
        let mut value = value.to_variant();
        // For an invalid RID, Compatibility binds a plain texture even to an array's sampler.
        if value.get_type() == VariantType::RID && !value.to::<Rid>().is_valid() {
            value = Variant::nil();
        }
        let (name, current) = self
            .values
            .entry(name)
            .or_insert_with(|| (name.into(), Variant::nil()));
        if *current == value {
            return;
        }
        *current = value;
        self.materials.retain(|(id, _)| id.lookup_validity());
        let mut server = RenderingServer::singleton();
        for &(_, material) in &self.materials {
            server.material_set_param(material, &*name, current);
        }
    }

    /// Keeps `material` supplied from now on. Cheap for one that is supplied already.
    pub fn supply(&mut self, material: &Gd<ShaderMaterial>) {
        let entry = (material.instance_id(), material.get_rid());
        if !self.materials.contains(&entry) {
            self.materials.retain(|(id, _)| id.lookup_validity());
            self.materials.push(entry);
            for (name, value) in self.values.values() {
                RenderingServer::singleton().material_set_param(entry.1, name, value);
            }
        }
    }

    /// Stops supplying a material, which then has the defaults of no terrain.
    pub fn release(&mut self, material: InstanceId) {
        for (_, rid) in self.materials.extract_if(.., |(id, _)| *id == material) {
            for (name, _) in self.values.values().filter(|_| material.lookup_validity()) {
                RenderingServer::singleton().material_set_param(rid, name, &Variant::nil());
            }
        }
    }
}

impl Drop for Uniforms {
    fn drop(&mut self) {
        while let Some(&(material, _)) = self.materials.last() {
            self.release(material);
        }
    }
}

/// This waits for the render thread.
pub fn uniform_names(shader: &Gd<Shader>) -> Vec<StringName> {
    let name = |uniform: Variant| {
        let name = uniform.try_to::<VarDictionary>().ok()?.get("name")?;
        Some(StringName::from(&name.try_to::<GString>().ok()?))
    };
    let uniforms = shader.get_shader_uniform_list();
    uniforms.iter_shared().filter_map(name).collect()
}
