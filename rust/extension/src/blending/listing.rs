//! What a twin needs to know of a user's shader, and the copy of it that has the add-on's macros.

use godot::classes::{Shader, ShaderInclude};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::scatter::{drape_shader, splice_shader};

use crate::binding::freshness::Freshness;
use crate::servers::uniforms::{SHADERS, uniform_names};

/// Generated shaders, by their code.
pub type Shaders = FxHashMap<String, Gd<Shader>>;

/// The first line of a copy of a user's shader. The original's instance id follows it.
pub const SPLICED: &str = "// A copy of shader ";

/// Which macros a copy gets.
#[derive(Clone, Copy)]
pub enum Splice {
    /// Those of `copy.gdshaderinc`.
    Scatter,
    /// Those of `road.gdshaderinc`.
    Road,
}

/// The names of a shader's uniforms. Asking for them waits for the render thread.
pub struct Listing {
    pub shader: Option<Gd<Shader>>,
    pub freshness: Freshness,
    pub names: Vec<StringName>,
    /// The copy of the shader that has the macros, if they could be added.
    pub spliced: Option<Gd<Shader>>,
    /// Whether the add-on's own nodes set its uniforms, which then tell of their changes.
    pub is_generated: bool,
}

pub fn shader_of(shaders: &mut Shaders, code: String) -> Gd<Shader> {
    let shader = shaders.entry(code).or_insert_with_key(|code| {
        let mut shader = Shader::new_gd();
        shader.set_code(code);
        shader
    });
    shader.clone()
}

fn splice(
    original: &Gd<Shader>,
    kind: Splice,
    names: &[StringName],
    shaders: &mut Shaders,
) -> Option<Gd<Shader>> {
    let code = original.get_code().to_string();
    let read = |path: &str| Some(try_load::<ShaderInclude>(path).ok()?.get_code().to_string());
    let spliced = match kind {
        Splice::Scatter => splice_shader(&code, SHADERS)?,
        Splice::Road => {
            let uniforms = Vec::from_iter(names.iter().map(StringName::to_string));
            drape_shader(
                &code,
                &original.get_path().to_string(),
                &uniforms,
                SHADERS,
                &read,
            )?
        }
    };
    if spliced == code {
        return Some(original.clone());
    }
    let mut shader = shader_of(
        shaders,
        format!("{SPLICED}{}\n{spliced}", original.instance_id()),
    );
    // A visual shader keeps its textures there.
    for name in names {
        if let Some(texture) = original.get_default_texture_parameter(name) {
            shader.set_default_texture_parameter(name, &texture);
        }
    }
    Some(shader)
}

impl Listing {
    pub fn of(shader: Option<Gd<Shader>>, kind: Option<Splice>, shaders: &mut Shaders) -> Self {
        let mut freshness = Freshness::default();
        shader.iter().for_each(|it| freshness.watch(it));
        let names = shader.as_ref().map(uniform_names).unwrap_or_default();
        let is_generated = |it: &Gd<Shader>| {
            ["tree", "rock"]
                .iter()
                .any(|name| it.get_path() == format!("{SHADERS}/{name}.gdshader").as_str())
        };
        Self {
            spliced: (shader.as_ref().zip(kind))
                .and_then(|(it, kind)| splice(it, kind, &names, shaders)),
            is_generated: shader.as_ref().is_some_and(is_generated),
            names,
            shader,
            freshness,
        }
    }
}
