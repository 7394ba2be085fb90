//! The blended form of one of the user's materials. The original is only ever read.

use godot::classes::base_material_3d::DiffuseMode;
use godot::classes::{
    BaseMaterial3D, Material, Shader, ShaderMaterial, StandardMaterial3D, Texture2D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::samplers::{self, Extras};
use super::standard;
use crate::binding::connection::Freshness;
use crate::binding::problems::Problems;
use crate::servers::renderer::Renderer;
use crate::servers::uniforms::Uniforms;

/// Generated shaders, by their code.
pub type Shaders = FxHashMap<String, Gd<Shader>>;

/// The names of a shader's uniforms. Asking for them waits for the render thread.
struct Listing {
    shader: Option<Gd<Shader>>,
    freshness: Freshness,
    names: Vec<GString>,
}

impl Listing {
    fn of(shader: Option<Gd<Shader>>) -> Self {
        let mut freshness = Freshness::default();
        shader.iter().for_each(|it| freshness.watch(it));
        let uniforms = shader.as_ref().map(|it| it.get_shader_uniform_list());
        let name = |uniform: Variant| {
            let uniform = uniform.try_to::<VarDictionary>().ok()?;
            uniform.get("name")?.try_to().ok()
        };
        Self {
            names: uniforms
                .unwrap_or_default()
                .iter_shared()
                .filter_map(name)
                .collect(),
            shader,
            freshness,
        }
    }
}

pub struct Twin {
    original: Gd<Material>,
    pub blended: Gd<ShaderMaterial>,
    /// The textures that have no sampler of their own.
    pub packed: Vec<Gd<Texture2D>>,
    uniforms: Uniforms,
    listing: Option<Listing>,
    /// Whether its shader takes part. A custom one without the include does not.
    blends: bool,
    lost: Vec<&'static str>,
}

impl Twin {
    /// `None` stands for a surface with no material.
    pub fn new(original: Option<Gd<Material>>) -> Self {
        Self {
            original: original.unwrap_or_else(engine_default),
            blended: ShaderMaterial::new_gd(),
            packed: Vec::new(),
            uniforms: Uniforms::default(),
            listing: None,
            blends: false,
            lost: Vec::new(),
        }
    }

    /// Gives it the array of its `packed` textures.
    pub fn set_packed(&mut self, array: Rid) {
        self.uniforms.supply(&self.blended);
        self.uniforms.set("_packed_maps", array);
        self.uniforms.set("_is_packed", array.is_valid());
    }

    /// Catches up with the original.
    pub fn copy(&mut self, shaders: &mut Shaders, extras: &Extras) {
        let (shader, values): (_, Vec<(StringName, Variant)>) =
            match self.original.clone().try_cast::<BaseMaterial3D>() {
                Ok(standard) => {
                    (self.blends, self.lost) = (true, standard::lost_features(&standard));
                    let (macros, packed) = samplers::assign(&standard, extras);
                    self.packed = packed;
                    let shader = shaders
                        .entry(standard::shader_code(&standard, &macros))
                        .or_insert_with_key(|code| {
                            let mut shader = Shader::new_gd();
                            shader.set_code(code);
                            shader
                        });
                    let value = |name: &str| (name.into(), standard.get(name));
                    (Some(shader.clone()), standard::COPIED.map(value).into())
                }
                Err(custom) => {
                    let custom = custom.cast::<ShaderMaterial>();
                    let shader = custom.get_shader();
                    self.listing
                        .take_if(|it| it.shader != shader || it.freshness.is_stale());
                    let listing = self
                        .listing
                        .get_or_insert_with(|| Listing::of(shader.clone()));
                    self.blends = listing.names.iter().any(|name| *name == "_blend_fade");
                    // Uniforms that the terrain sets are left to it.
                    let own = (listing.names.iter())
                        .filter(|name| !(self.blends && name.begins_with("_")))
                        .map(StringName::from);
                    let value =
                        |name: StringName| (name.clone(), custom.get_shader_parameter(&name));
                    (shader, own.map(value).collect())
                }
            };
        if self.blended.get_shader() != shader {
            self.blended.set_shader(shader.as_ref());
        }
        for (name, value) in values {
            if self.blended.get_shader_parameter(&name) != value {
                self.blended.set_shader_parameter(&name, &value);
            }
        }
        if (
            self.blended.get_next_pass(),
            self.blended.get_render_priority(),
        ) != (
            self.original.get_next_pass(),
            self.original.get_render_priority(),
        ) {
            self.blended
                .set_next_pass(self.original.get_next_pass().as_ref());
            self.blended
                .set_render_priority(self.original.get_render_priority());
        }
    }

    pub fn report(&self, problems: &mut Problems) {
        let name = || {
            let names = [
                self.original.get_name(),
                self.original.get_path(),
                self.original.get_class(),
            ];
            names
                .into_iter()
                .find(|name| !name.is_empty())
                .unwrap_or_default()
        };
        if !self.blends {
            problems.add(format!(
                "The material {} has a shader of its own, and is not blended. Include blend.gdshaderinc, and end fragment() with BLEND_INTO_TERRAIN.",
                name()
            ));
        } else if !self.lost.is_empty() {
            problems.add(format!(
                "The material {} is blended without {}. Turn that off, or move its meshes out of this node.",
                name(),
                self.lost.join(", ")
            ));
        }
    }
}

/// How the renderers draw a surface that has no material.
fn engine_default() -> Gd<Material> {
    let mut material = StandardMaterial3D::new_gd();
    let compatibility = Renderer::current() == Renderer::Compatibility;
    let grey = Color::from_rgb(0.6, 0.6, 0.6);
    material.set_albedo(if compatibility {
        grey
    } else {
        grey.linear_to_srgb()
    });
    material.set_diffuse_mode(DiffuseMode::LAMBERT);
    material.set_roughness(0.8);
    material.set_metallic(0.2);
    material.upcast()
}
