//! Blended twins of the user's materials. The originals are only ever read.

use godot::classes::base_material_3d::DiffuseMode;
use godot::classes::{
    ArrayMesh, BaseMaterial3D, Material, Mesh, RenderingServer, Shader, ShaderMaterial,
    StandardMaterial3D, Texture2D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::standard;
use crate::clipmap_terrain::ClipmapTerrain;
use crate::problems::Problems;
use crate::rid::rid_of;
use crate::uniforms::Uniforms;

/// How objects fade into the ground.
#[derive(Clone)]
pub struct Fade {
    pub size: f32,
    pub offset: f32,
    pub mask: Option<Gd<Texture2D>>,
    /// Metres across one repeat of the mask.
    pub mask_size: f32,
}

impl Default for Fade {
    fn default() -> Self {
        Self {
            size: 0.5,
            offset: 0.0,
            mask: None,
            mask_size: 4.0,
        }
    }
}

struct Twin {
    original: Gd<Material>,
    blended: Gd<ShaderMaterial>,
    /// Whether its shader takes part. A custom one without the include does not.
    blends: bool,
    lost: Vec<&'static str>,
}

#[derive(Default)]
pub struct Blender {
    /// By the original's identity; `None` stands for a surface with no material.
    twins: FxHashMap<Option<InstanceId>, Twin>,
    shaders: FxHashMap<String, Gd<Shader>>,
    uniforms: Uniforms,
    terrain: Option<InstanceId>,
    turn: usize,
}

impl Blender {
    /// What to draw in place of `original`. It follows the original for as long as it is held.
    pub fn material(&mut self, original: Option<Gd<Material>>) -> Gd<Material> {
        let key = original.as_ref().map(Gd::instance_id);
        if let Some(original) = original
            .as_ref()
            .filter(|it| !it.is_class("BaseMaterial3D") && !it.is_class("ShaderMaterial"))
        {
            return original.clone();
        }
        let twin = self.twins.entry(key).or_insert_with(|| {
            let original = original.unwrap_or_else(engine_default);
            let mut twin = Twin {
                original,
                blended: ShaderMaterial::new_gd(),
                blends: false,
                lost: Vec::new(),
            };
            twin.copy(&mut self.shaders);
            twin
        });
        twin.blended.clone().upcast()
    }

    /// A copy of `mesh` with these materials, for a MultiMesh, which has no surface overrides.
    pub fn mesh_with(mesh: &Gd<Mesh>, materials: &[Gd<Material>]) -> Gd<ArrayMesh> {
        let mut copy = ArrayMesh::new_gd();
        let mut server = RenderingServer::singleton();
        for (surface, material) in (0..mesh.get_surface_count()).zip(materials) {
            let mut data = server.mesh_get_surface(mesh.get_rid(), surface);
            data.set("material", material.get_rid());
            server.mesh_add_surface(copy.get_rid(), &data);
        }
        copy.set_custom_aabb(mesh.get_aabb());
        copy
    }

    /// Call once a frame. Without a terrain, the twins look like their originals.
    pub fn update(
        &mut self,
        terrain: Option<Gd<ClipmapTerrain>>,
        fade: &Fade,
        problems: &mut Problems,
    ) {
        self.twins
            .retain(|_, twin| twin.blended.get_reference_count() > 1);
        // Materials do not signal most changes. Reading one a frame follows them at a fixed cost.
        self.turn = (self.turn + 1) % self.twins.len().max(1);
        if let Some(twin) = self.twins.values_mut().nth(self.turn) {
            twin.copy(&mut self.shaders);
        }

        let old = std::mem::replace(&mut self.terrain, terrain.as_ref().map(Gd::instance_id));
        if let Some(mut old) = old
            .filter(|&old| Some(old) != self.terrain)
            .and_then(|id| Gd::<ClipmapTerrain>::try_from_instance_id(id).ok())
        {
            self.twins
                .values()
                .for_each(|twin| old.bind_mut().release(twin.blended.instance_id()));
        }
        let mask = fade.mask.as_ref();
        self.uniforms.set("_blend_mask", rid_of(mask));
        self.uniforms.set(
            "_blend_fade",
            Vector4::new(
                fade.size,
                fade.offset,
                fade.mask_size,
                mask.map_or(0.0, |_| 1.0),
            ),
        );
        let mut terrain = terrain;
        for twin in self.twins.values() {
            self.uniforms.supply(&twin.blended);
            if let Some(terrain) = &mut terrain {
                terrain.bind_mut().supply(&twin.blended);
            }
            twin.report(problems);
        }
    }
}

/// How the renderers draw a surface that has no material.
fn engine_default() -> Gd<Material> {
    let mut material = StandardMaterial3D::new_gd();
    let compatibility =
        RenderingServer::singleton().get_current_rendering_method() == "gl_compatibility";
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

impl Twin {
    fn copy(&mut self, shaders: &mut FxHashMap<String, Gd<Shader>>) {
        let (shader, values): (_, Vec<(StringName, Variant)>) =
            match self.original.clone().try_cast::<BaseMaterial3D>() {
                Ok(standard) => {
                    (self.blends, self.lost) = (true, standard::lost_features(&standard));
                    let shader = shaders
                        .entry(standard::shader_code(&standard))
                        .or_insert_with_key(|code| {
                            let mut shader = Shader::new_gd();
                            shader.set_code(code);
                            shader
                        });
                    (
                        Some(shader.clone()),
                        standard::COPIED
                            .iter()
                            .map(|&name| (name.into(), standard.get(name)))
                            .collect(),
                    )
                }
                Err(custom) => {
                    let custom = custom.cast::<ShaderMaterial>();
                    let uniforms = custom
                        .get_shader()
                        .map(|shader| shader.get_shader_uniform_list())
                        .unwrap_or_default();
                    let name = |uniform: Variant| {
                        uniform
                            .try_to::<VarDictionary>()
                            .ok()?
                            .get("name")?
                            .try_to::<GString>()
                            .ok()
                    };
                    let names: Vec<GString> = uniforms.iter_shared().filter_map(name).collect();
                    self.blends = names.iter().any(|name| *name == "_blend_fade");
                    // Uniforms that the terrain sets are left to it.
                    let own = names
                        .iter()
                        .filter(|name| !(self.blends && name.begins_with("_")))
                        .map(StringName::from);
                    (
                        custom.get_shader(),
                        own.map(|name| (name.clone(), custom.get_shader_parameter(&name)))
                            .collect(),
                    )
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

    fn report(&self, problems: &mut Problems) {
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
