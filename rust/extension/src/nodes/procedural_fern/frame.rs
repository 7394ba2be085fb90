//! What a `ProceduralFern` does once a frame: read its settings, and hand the shader what changed.

use glam::{DVec2, Vec3Swizzles};
use godot::classes::{Material, Mesh, ShaderMaterial, Texture2D};
use godot::prelude::*;
use terrain_core::plants::fern::{
    FernGeometry, LEVELS, LeafShape, MAX_LEAVES, MAX_SEGMENTS, Strips,
};

use super::presets::{FERN, Form};
use super::{ProceduralFern, meshes};
use crate::binding::convert::precise_xz;
use crate::binding::problems::Problems;
use crate::servers::claim::Claim;
use crate::servers::rid::rid_of;
use crate::servers::uniforms::{SHADERS, Uniforms, shader_material};
use crate::state::scattered::{Scattered, ShaderPlant};
use crate::state::terrain::TerrainState;
use crate::state::viewer;

/// The length of the shader's array.
const MAX_PUSHERS: usize = 8;
/// Metres after which the shader's wind repeats.
const WIND_PERIOD: f64 = 1024.0;

/// The properties as they were typed, to see at little cost that none has changed.
#[derive(Clone, PartialEq)]
struct Reading {
    form: Form,
    seed: i64,
    texture: Option<Gd<Texture2D>>,
    ground_color: Color,
    wind: (f64, f64, Vector2),
}

pub struct Live {
    uniforms: Uniforms,
    built_in: Gd<Material>,
    /// The user's own material, which is supplied as well.
    custom: Option<Claim>,
    /// The terrain that last gave the material the ground's colours.
    supplier: Option<InstanceId>,
    reading: Option<Reading>,
    /// Those of `reading`.
    problems: Problems,
    geometry: Option<FernGeometry>,
    /// The finest first. The others are made when a scatter asks.
    levels: Vec<Gd<Mesh>>,
    detail_distance: f32,
    wind_way: DVec2,
    generated: Option<Gd<Texture2D>>,
    pushers: PackedVector4Array,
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
            supplier: None,
            reading: None,
            problems: Problems::default(),
            geometry: None,
            levels: Vec::new(),
            detail_distance: 1.0,
            wind_way: DVec2::X,
            generated: None,
            pushers: PackedVector4Array::new(),
        }
    }

    fn read(&mut self, reading: &Reading, problems: &mut Problems) {
        let form = &reading.form;
        macro_rules! number {
            ($name:ident, $allowed:expr) => {
                problems.number(
                    stringify!($name),
                    form.$name as f64,
                    $allowed,
                    FERN.$name as f64,
                ) as f32
            };
        }
        let strips = Strips {
            leaves: number!(leaf_count, 1.0..=MAX_LEAVES.into()) as u32,
            segments: number!(segments, 1.0..=MAX_SEGMENTS.into()) as u32,
        };
        let geometry = FernGeometry {
            strips,
            length: number!(leaf_length, 0.0..=1000.0),
            width: number!(leaf_width, 0.0..=1000.0),
            pitch: number!(pitch, -180.0..=180.0).to_radians(),
            pitch_spread: number!(pitch_spread, 0.0..=180.0).to_radians(),
            bend: number!(bend_strength, -10.0..=10.0),
            base_radius: number!(base_radius, 0.0..=1000.0),
        };
        if self.geometry.replace(geometry) != Some(geometry) {
            self.levels = vec![meshes::mesh(&geometry, 0, &self.built_in)];
        }
        self.detail_distance = number!(detail_distance, 0.1..=1e6);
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
        uniforms.set("_taper", number!(leaf_taper, 0.0..=1.0));
        uniforms.set("_variation", number!(variation, 0.0..=1.0));
        uniforms.set("_ground_blend", number!(ground_blend, 0.0..=1.0));
        uniforms.set("_translucency", number!(translucency, 0.0..=1.0));
        uniforms.set("_roughness", number!(roughness, 0.0..=1.0));
        let flexibility = number!(flexibility, 0.0..=10.0);
        self.read_wind(reading.wind, flexibility, problems);
        self.read_surface(reading, problems);
    }

    fn read_wind(&mut self, wind: (f64, f64, Vector2), flexibility: f32, problems: &mut Problems) {
        let strength = problems.number("wind_strength", wind.0, 0.0..=100.0, 0.0) as f32;
        let speed = problems.number("wind_speed", wind.1, 0.0..=100.0, 1.0) as f32;
        let way = precise_xz(wind.2);
        if !way.is_finite() {
            problems.add("wind_direction is not finite. Using (1, 0).");
        }
        self.wind_way = way.normalize_or(DVec2::X);
        let way = self.wind_way.as_vec2();
        self.uniforms.set(
            "_wind",
            Vector4::new(way.x, way.y, strength * flexibility, speed),
        );
    }

    fn read_surface(&mut self, reading: &Reading, problems: &mut Problems) {
        use LeafShape::*;
        let shapes = [(Frond, 0.25), (Blade, 0.4), (Palm, 0.45), (Succulent, 0.7)];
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
            wind: (self.wind_strength, self.wind_speed, self.wind_direction),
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

    /// A fern in another scene tab, or the next level's, may need it.
    pub(super) fn give_up_material(&mut self) {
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
    fn set_scattered(&mut self, scattered: Option<&Scattered>) {
        let Some(live) = &mut self.live else {
            return;
        };
        let Some(it) = scattered else {
            return live.uniforms.set("_scatter", Vector4::ZERO);
        };
        let custom = live.custom.as_ref().map(Claim::material);
        let custom = custom.and_then(|id| Gd::try_from_instance_id(id).ok());
        let material: Gd<ShaderMaterial> = custom.unwrap_or_else(|| live.built_in.clone().cast());
        let old = live.supplier.replace(it.terrain.id());
        if let Some(old) = old
            .filter(|&old| old != it.terrain.id())
            .and_then(TerrainState::of)
        {
            old.release(material.instance_id());
        }
        it.terrain.supply(&material);
        let (viewer, origin) = (it.viewer, -it.origin.xz());
        let shift = [live.wind_way, live.wind_way.perp()]
            .map(|way| origin.dot(way).rem_euclid(WIND_PERIOD) as f32);
        live.uniforms.set(
            "_scatter",
            Vector4::new(viewer.x, viewer.y, viewer.z, it.radius),
        );
        let spread = it.spread.map(|it| Vector2::new(it.radius, it.distance));
        live.uniforms
            .set("_orthographic", spread.unwrap_or_default());
        live.uniforms.set("_shadow_distance", it.shadow_distance);
        live.uniforms
            .set("_wind_origin", Vector2::from_array(shift));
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
