//! How glossy an impostor is, which its pictures do not show.

use godot::classes::{BaseMaterial3D, Material, RenderingServer, Shader, ShaderMaterial};
use godot::prelude::*;

use super::Portrait;
use crate::nodes::terrain_scatter::sources::Part;

/// The roughness, specular and metallic of the largest part's last material, and 1 if it glows.
pub fn surface_of(portrait: &Portrait) -> Vector4 {
    let size = |it: &&(Transform3D, Part)| it.1.bounds.size.length().to_bits();
    let material = portrait
        .parts
        .iter()
        .max_by_key(size)
        .and_then(|it| it.1.materials.last()?.clone());
    let Some(material): Option<Gd<Material>> = material else {
        return Vector4::new(0.8, 0.5, 0.2, 0.0);
    };
    let custom = material.clone().try_cast::<ShaderMaterial>().ok();
    let shader = custom.as_ref().and_then(|it| it.get_shader());
    let number = |name: &str, usual: f32| {
        let default = |it: &Gd<Shader>| {
            RenderingServer::singleton().shader_get_parameter_default(it.get_rid(), name)
        };
        let own = custom
            .as_ref()
            .map_or_else(|| material.get(name), |it| it.get_shader_parameter(name));
        let values = [Some(own), shader.as_ref().map(default)]
            .into_iter()
            .flatten();
        { values }.find_map(|it| it.try_to().ok()).unwrap_or(usual)
    };
    let standard = material.clone().try_cast::<BaseMaterial3D>().ok();
    let glows = standard.as_ref().is_some_and(|it| {
        it.get("shading_mode") == 0.to_variant() || it.get("emission_enabled").booleanize()
    }) || shader
        .as_ref()
        .is_some_and(|it| it.get_code().contains("unshaded"));
    // With a map, the number is only its greatest value.
    let is_mapped = standard.is_some_and(|it| {
        ["metallic_texture", "orm_texture"]
            .iter()
            .any(|&name| it.get(name).booleanize())
    });
    let metallic = if is_mapped {
        0.0
    } else {
        number("metallic", 0.0)
    };
    Vector4::new(
        number("roughness", 1.0),
        number("metallic_specular", 0.5),
        metallic,
        glows.into(),
    )
}
