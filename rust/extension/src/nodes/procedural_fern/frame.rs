//! What a `ProceduralFern` does once a frame: read its settings, and hand the shader what changed.

use glam::DVec3;
use godot::classes::{Material, Mesh, ShaderMaterial, Texture2D};
use godot::prelude::*;
use terrain_core::plants::fern::{
    FernGeometry, LEVELS, LeafShape, MAX_LEAVES, MAX_SEGMENTS, Strips,
};

use super::presets::{FERN, Form};
use super::{ProceduralFern, meshes};
use crate::binding::presets::number;
use crate::binding::problems::Problems;
use crate::servers::claim::Claim;
use crate::servers::rid::rid_of;
use crate::servers::uniforms::{SHADERS, Uniforms, shader_material};
use crate::state::scattered::ShaderPlant;
use crate::state::tick::{self, Phase};
use crate::state::viewer;
use crate::state::wind::{Sway, Wind};

/// The length of the shader's array.
const MAX_PUSHERS: usize = 8;

/// The properties as they were typed, to see at little cost that none has changed.
#[derive(Clone, PartialEq)]
struct Reading {
    form: Form,
    seed: i64,
    texture: Option<Gd<Texture2D>>,
    ground_color: Color,
    flower_color: Color,
    wind: Wind,
}

pub struct Live {
    uniforms: Uniforms,
    built_in: Gd<Material>,
    /// The user's own material, which is supplied as well.
    custom: Option<Claim>,
    reading: Option<Reading>,
    /// What is wrong with `reading`.
    problems: Problems,
    geometry: Option<FernGeometry>,
    /// The finest first. The others are made when a scatter asks.
    levels: Vec<Gd<Mesh>>,
    detail_distance: f32,
    generated: Option<Gd<Texture2D>>,
    pushers: PackedVector4Array,
    sway: Sway,
}

impl Live {
    fn new() -> Self {
        let material = shader_material("fern");
        let mut uniforms = Uniforms::default();
        uniforms.supply(&material);
        Self {
            uniforms,
            built_in: material.upcast(),
            custom: None,
            reading: None,
            problems: Problems::default(),
            geometry: None,
            levels: Vec::new(),
            detail_distance: 1.0,
            generated: None,
            pushers: PackedVector4Array::new(),
            sway: Sway::default(),
        }
    }

    fn read(&mut self, reading: &Reading, problems: &mut Problems) {
        let form = &reading.form;
        let strips = Strips {
            leaves: number!(problems, form.leaf_count, 1.0..=MAX_LEAVES.into(), FERN) as u32,
            segments: number!(problems, form.segments, 1.0..=MAX_SEGMENTS.into(), FERN) as u32,
        };
        let geometry = FernGeometry {
            strips,
            length: number!(problems, form.leaf_length, 0.0..=1000.0, FERN),
            width: number!(problems, form.leaf_width, 0.0..=1000.0, FERN),
            pitch: number!(problems, form.pitch, -180.0..=180.0, FERN).to_radians(),
            pitch_spread: number!(problems, form.pitch_spread, 0.0..=180.0, FERN).to_radians(),
            bend: number!(problems, form.bend_strength, -10.0..=10.0, FERN),
            base_radius: number!(problems, form.base_radius, 0.0..=1000.0, FERN),
        };
        if self.geometry.replace(geometry) != Some(geometry) {
            self.levels = vec![meshes::mesh(&geometry, 0, &self.built_in)];
        }
        self.detail_distance = number!(problems, form.detail_distance, 0.1..=1e6, FERN);
        let uniforms = &mut self.uniforms;
        let counts = [
            strips.leaves,
            strips.segments,
            strips.leaf_halvings(),
            strips.segment_halvings(),
        ];
        uniforms.set("_strips", Vector4i::from_array(counts.map(|it| it as i32)));
        let size = [
            geometry.length,
            geometry.width,
            geometry.base_radius,
            self.detail_distance,
        ];
        uniforms.set("_size", Vector4::from_array(size));
        uniforms.set(
            "_arch",
            Vector3::new(geometry.pitch, geometry.pitch_spread, geometry.bend),
        );
        uniforms.set("_seed", reading.seed as i32);
        uniforms.set(
            "_taper",
            number!(problems, form.leaf_taper, 0.0..=1.0, FERN),
        );
        uniforms.set(
            "_variation",
            number!(problems, form.variation, 0.0..=1.0, FERN),
        );
        uniforms.set(
            "_ground_blend",
            number!(problems, form.ground_blend, 0.0..=1.0, FERN),
        );
        uniforms.set(
            "_translucency",
            number!(problems, form.translucency, 0.0..=1.0, FERN),
        );
        uniforms.set(
            "_roughness",
            number!(problems, form.roughness, 0.0..=1.0, FERN),
        );
        let flexibility = number!(problems, form.flexibility, 0.0..=10.0, FERN);
        self.sway.read(reading.wind, flexibility, problems);
        let (Color { r, g, b, .. }, share) = (
            reading.flower_color,
            number!(problems, form.flower_share, 0.0..=1.0, FERN),
        );
        uniforms.set("_flowers", Vector4::new(r, g, b, share));
        self.read_surface(reading, problems);
    }

    fn read_surface(&mut self, reading: &Reading, problems: &mut Problems) {
        use LeafShape::*;
        let shapes = [
            (Frond, 0.25),
            (Blade, 0.4),
            (Palm, 0.45),
            (Succulent, 0.7),
            (Tuft, 0.2),
        ];
        let (shape, fold) = problems.choice("leaf_shape", reading.form.leaf_shape, &shapes);
        let generates = reading.texture.is_none() && !viewer::is_headless();
        self.generated = generates.then(|| meshes::leaf_texture(shape)).flatten();
        let texture = reading.texture.as_ref().or(self.generated.as_ref());
        let uniforms = &mut self.uniforms;
        uniforms.set("_leaf_texture", rid_of(texture));
        uniforms.set("_fold", fold);
        // As vectors, which no renderer converts from sRGB.
        let plain = |color: Color| Vector3::new(color.r, color.g, color.b);
        let tint = |color| match reading.texture {
            Some(_) => Vector3::ONE,
            None => plain(color),
        };
        uniforms.set("_leaf_color", tint(reading.form.leaf_color));
        uniforms.set("_tip_color", tint(reading.form.tip_color));
        uniforms.set("_ground_color", plain(reading.ground_color));
    }

    fn supply_wind(&mut self, origin: Option<DVec3>) {
        origin.inspect(|&it| self.sway.set_origin(it));
        for (name, value) in self.sway.new_uniforms().into_iter().flatten() {
            self.uniforms.set(name, value);
        }
    }

    fn follow_material(&mut self, material: Option<Gd<Material>>, problems: &mut Problems) {
        let id = material.as_ref().map(Gd::instance_id);
        if let Some(old) = self.custom.take_if(|old| Some(old.material()) != id) {
            self.uniforms.release(old.material());
        }
        match material.map(Gd::try_cast::<ShaderMaterial>) {
            Some(Ok(material)) => {
                self.custom = self.custom.take().or_else(|| Claim::of(material.instance_id()));
                match self.custom {
                    Some(_) => self.uniforms.supply(&material),
                    None => problems.add(
                        "its material is in use by another fern. Give each its own copy, with Make Unique or duplicate().",
                    ),
                }
            }
            Some(Err(other)) => problems.add(format!(
                "its material is a {}, which cannot place the leaves. Use leaf_texture, or a copy of {SHADERS}/fern.gdshader.",
                other.get_class()
            )),
            None => {}
        }
    }
}

impl ProceduralFern {
    pub(super) fn advance(&mut self) {
        if !self.base().is_inside_tree() {
            return;
        }
        let reading = Reading {
            form: Form::of(self),
            seed: self.seed,
            texture: self.leaf_texture.clone(),
            ground_color: self.ground_color,
            flower_color: self.flower_color,
            wind: Wind {
                strength: self.wind_strength,
                speed: self.wind_speed,
                direction: self.wind_direction,
            },
        };
        let mut live = self.live.take().unwrap_or_else(Live::new);
        if live.reading.as_ref() != Some(&reading) {
            let mut problems = Problems::default();
            live.read(&reading, &mut problems);
            (live.reading, live.problems) = (Some(reading), problems);
            self.base_mut().set_mesh(&live.levels[0]);
        }
        let mut problems = live.problems.clone();
        let surface = || self.base().get_active_material(0);
        let material = self.base().get_material_override().or_else(surface);
        let (node, drawn) = (
            self.base().clone(),
            material.clone().and_then(|it| it.try_cast().ok()),
        );
        live.sway.advance(&node);
        live.supply_wind(drawn.and_then(|it| self.sunlit.follow(&node, &it)));
        live.follow_material(material.filter(|it| *it != live.built_in), &mut problems);
        let pushers = self.read_pushers(&mut problems);
        if pushers != live.pushers {
            live.uniforms.set("_pusher_count", pushers.len() as i32);
            live.uniforms.set("_pushers", pushers.clone());
            live.pushers = pushers;
        }
        self.live = Some(live);
        let node = self.to_gd();
        self.problems.report_on(problems, &node);
    }

    pub(super) fn advance_last(&self) {
        tick::schedule(Phase::Dependants, &self.to_gd(), |mut this| {
            this.bind_mut().advance()
        });
    }

    /// A fern in another scene tab, or the next level's, may need it.
    pub(super) fn give_up_material(&mut self) {
        self.sunlit = Default::default();
        if let Some(live) = &mut self.live {
            live.follow_material(None, &mut Problems::default());
        }
    }

    /// Empty and freed entries are passed over, as players come and go.
    fn read_pushers(&self, problems: &mut Problems) -> PackedVector4Array {
        let radius = problems.number("push_radius", self.push_radius, 0.0..=1000.0, 0.7) as f32;
        let mut places = (self.pushers.items::<Node3D>().flatten())
            .filter(|node| node.is_inside_tree())
            .map(|mut node| node.get_global_transform_interpolated().origin)
            .filter(|at| at.is_finite())
            .map(|at| Vector4::new(at.x, at.y, at.z, radius));
        let first = places.by_ref().take(MAX_PUSHERS).collect();
        if places.next().is_some() {
            problems.add(format!(
                "pushers has over {MAX_PUSHERS} nodes. The rest are ignored."
            ));
        }
        first
    }
}

#[godot_dyn]
impl ShaderPlant for ProceduralFern {
    fn material_at(&mut self, origin: DVec3) -> Option<Gd<ShaderMaterial>> {
        let live = self.live.as_mut()?;
        live.supply_wind(Some(origin));
        let custom = live.custom.as_ref().map(Claim::material);
        let custom = custom.and_then(|id| Gd::try_from_instance_id(id).ok());
        Some(custom.unwrap_or_else(|| live.built_in.clone().cast()))
    }

    fn levels(&mut self) -> Option<(Vec<Gd<Mesh>>, f32)> {
        let live = self.live.as_mut()?;
        for level in live.levels.len() as u32..LEVELS {
            live.levels
                .push(meshes::mesh(live.geometry.as_ref()?, level, &live.built_in));
        }
        Some((live.levels.clone(), live.detail_distance))
    }
}
