//! The blended, scattered or draped form of one of the user's materials. The original is only ever read.

use godot::classes::base_material_3d::DiffuseMode;
use godot::classes::{
    BaseMaterial3D, Material, RenderingServer, Shader, ShaderMaterial, StandardMaterial3D,
    Texture2D,
};
use godot::prelude::*;

use super::listing::{Listing, Shaders, Splice, shader_of};
use super::samplers::{self, Extras};
use super::standard;
use crate::binding::freshness::Freshness;
use crate::binding::problems::Problems;
use crate::servers::renderer::Renderer;
use crate::servers::uniforms::Uniforms;

/// How a scatter draws a mesh with a twin.
#[derive(Clone, Copy, PartialEq)]
pub struct Copies {
    pub blends: bool,
    /// Where a copy's origin lies in the mesh's space.
    pub origin: Vector3,
    /// The distances between which the mesh shows.
    pub range: [f32; 2],
}

impl Copies {
    /// Gives a material that includes `copy.gdshaderinc` what is particular to the mesh.
    pub fn supply(self, material: &Gd<ShaderMaterial>) {
        let (mut server, material) = (RenderingServer::singleton(), material.get_rid());
        let range = Vector2::from_array(self.range.map(|it| it.min(1e9)));
        server.material_set_param(material, "_copy_origin", &self.origin.to_variant());
        server.material_set_param(material, "_copy_range", &range.to_variant());
    }
}

type Reading = (Option<Gd<Shader>>, Vec<(StringName, Variant)>);

pub struct Twin {
    original: Gd<Material>,
    pub blended: Gd<ShaderMaterial>,
    /// The textures that have no sampler of their own.
    pub packed: Vec<Gd<Texture2D>>,
    uniforms: Uniforms,
    listing: Option<Listing>,
    /// Whether its shader takes part. A custom one without the include does not.
    pub blends: bool,
    lost: Vec<&'static str>,
    /// `None` outside a scatter.
    copies: Option<Copies>,
    /// Whether it lies on the ground as a road's surface.
    drapes: bool,
    /// Whether it fades a scatter's copies, and looks as it should.
    pub fades: bool,
    /// Every property of a standard material, as it was last seen.
    properties: Vec<(StringName, Variant)>,
    /// Watches the original and its textures.
    freshness: Freshness,
}

impl Twin {
    /// `None` stands for a surface with no material.
    pub fn new(original: Option<Gd<Material>>, copies: Option<Copies>, drapes: bool) -> Self {
        let standard = original.as_ref().filter(|it| it.is_class("BaseMaterial3D"));
        let properties = standard
            .map(|it| it.get_property_list())
            .unwrap_or_default();
        // Groups have no type.
        let has_value = |it: &VarDictionary| it.at("type").booleanize();
        let twin = Self {
            properties: (properties.iter_shared().filter(has_value))
                .map(|it| {
                    (
                        StringName::from(&it.at("name").to::<GString>()),
                        Variant::nil(),
                    )
                })
                .collect(),
            original: original.unwrap_or_else(engine_default),
            blended: ShaderMaterial::new_gd(),
            packed: Vec::new(),
            uniforms: Uniforms::default(),
            listing: None,
            blends: false,
            lost: Vec::new(),
            copies,
            drapes,
            fades: false,
            freshness: Freshness::default(),
        };
        copies.inspect(|it| it.supply(&twin.blended));
        twin
    }

    fn should_blend(&self) -> bool {
        !self.drapes && self.copies.is_none_or(|it| it.blends)
    }

    fn splice(&self) -> Option<Splice> {
        (self.drapes.then_some(Splice::Road)).or(self.copies.map(|_| Splice::Scatter))
    }

    /// The original's next pass.
    pub fn next_pass(&self) -> Option<Gd<Material>> {
        self.original.get_next_pass()
    }

    /// Whether it must be copied in this frame, out of turn. Scripts animate the uniforms of their
    /// own shaders.
    pub fn is_urgent(&self) -> bool {
        let has_new_code = |listing: &Listing| {
            let original = self.original.clone().try_cast::<ShaderMaterial>();
            listing.freshness.is_stale()
                || original.is_ok_and(|it| it.get_shader() != listing.shader)
        };
        let custom = self.listing.as_ref().filter(|it| !it.is_generated);
        self.freshness.is_stale()
            || custom.is_some_and(|it| self.splice().is_some() || has_new_code(it))
    }

    /// Whether the original may have changed without a signal. This is far quicker than a copy.
    pub fn poll(&mut self) -> bool {
        let mut has_changed = self.listing.as_ref().is_some_and(|it| !it.is_generated);
        for (name, seen) in &mut self.properties {
            let value = self.original.get(&*name);
            has_changed |= value != *seen;
            *seen = value;
        }
        has_changed
    }

    /// Gives it the array of its `packed` textures.
    pub fn set_packed(&mut self, array: Rid) {
        self.uniforms.supply(&self.blended);
        self.uniforms.set("_packed_maps", array);
        self.uniforms.set("_is_packed", array.is_valid());
    }

    fn read_standard(
        &mut self,
        standard: &Gd<BaseMaterial3D>,
        shaders: &mut Shaders,
        extras: &Extras,
    ) -> Reading {
        (self.blends, self.lost) = (self.should_blend(), standard::lost_features(standard));
        self.fades = self.blends || self.lost.is_empty();
        let (mut macros, packed) = samplers::assign(standard, extras, self.blends, self.drapes);
        self.packed = packed;
        let is_whole = self
            .copies
            .is_some_and(|it| it.range == [0.0, f32::INFINITY]);
        let switches = [
            (self.blends, "_BLENDS"),
            (self.copies.is_some(), "_SCATTERED"),
            (self.drapes, "_DRAPED"),
            (is_whole, "_WITHOUT_DITHER"),
        ];
        macros.extend(
            switches
                .iter()
                .filter(|it| it.0)
                .map(|it| format!("#define {}\n", it.1)),
        );
        let shader = shader_of(shaders, standard::shader_code(standard, &macros));
        let value = |name: &str| (name.into(), standard.get(name));
        (Some(shader), standard::COPIED.map(value).into())
    }

    fn read_custom(&mut self, custom: &Gd<ShaderMaterial>, shaders: &mut Shaders) -> Reading {
        let shader = custom.get_shader();
        (self.listing).take_if(|it| it.shader != shader || it.freshness.is_stale());
        let splice = self.splice();
        let list = || Listing::of(shader.clone(), splice, shaders);
        let listing = self.listing.get_or_insert_with(list);
        self.blends = listing.names.iter().any(|name| *name == "_blend_fade");
        self.fades = listing.spliced.is_some();
        // Uniforms that the terrain or a scatter sets are left to it.
        let reads_ground =
            self.blends || self.drapes && listing.names.iter().any(|it| *it == "_heights");
        let is_supplied = |name: &StringName| {
            reads_ground && name.begins_with("_")
                || name.begins_with("_copy_")
                || name.begins_with("_light_")
                || *name == "_scatter"
        };
        let own = listing.names.iter().filter(|name| !is_supplied(name));
        let value = |name: &StringName| (name.clone(), custom.get_shader_parameter(name));
        (listing.spliced.clone().or(shader), own.map(value).collect())
    }

    /// Catches up with the original. True if that changes its look, other than by wind.
    pub fn copy(&mut self, shaders: &mut Shaders, extras: &Extras) -> bool {
        let faded = self.fades;
        let (shader, values) = match self.original.clone().try_cast::<BaseMaterial3D>() {
            Ok(standard) => self.read_standard(&standard, shaders, extras),
            Err(custom) => self.read_custom(&custom.cast(), shaders),
        };
        // A further pass would not fade.
        self.fades &= self.original.get_next_pass().is_none();
        let mut has_changed = self.blended.get_shader() != shader || self.fades != faded;
        if has_changed {
            self.blended.set_shader(shader.as_ref());
        }
        for (name, value) in &values {
            if self.blended.get_shader_parameter(name) != *value {
                self.blended.set_shader_parameter(name, value);
                has_changed |= !name.begins_with("_wind");
            }
        }
        if has_changed || self.freshness.is_stale() {
            has_changed |= self.listing.as_ref().is_none_or(|it| !it.is_generated);
            self.freshness = Freshness::default();
            self.freshness.watch(&self.original);
            let textures = values
                .iter()
                .filter_map(|it| it.1.try_to::<Gd<Texture2D>>().ok());
            textures.for_each(|it| self.freshness.watch(&it));
        }
        if !self.drapes && self.blended.get_next_pass() != self.next_pass() {
            self.blended
                .set_next_pass(self.original.get_next_pass().as_ref());
        }
        if self.blended.get_render_priority() != self.original.get_render_priority() {
            self.blended
                .set_render_priority(self.original.get_render_priority());
        }
        has_changed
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
        if self.drapes && !self.lost.is_empty() {
            problems.add(format!(
                "The surface_material {} is drawn without {}. Turn that off, or choose Convert to ShaderMaterial in its menu.",
                name(),
                self.lost.join(", ")
            ));
        }
        if !self.should_blend() {
            return;
        }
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
