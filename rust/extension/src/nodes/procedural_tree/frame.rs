//! What a `ProceduralTree` does once a frame: read its settings, and make again what they change.

use glam::DVec3;
use godot::classes::{CylinderShape3D, ShaderMaterial, Texture2D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::ground::textures::Picture;
use terrain_core::plants::tree::{
    Bark, Foliage, MAX_BRANCHES, MAX_LEAF_CARDS, MAX_STEMS, TreeShape,
};

use super::ProceduralTree;
use super::presets::{Form, SPRUCE};
use crate::binding::presets::number;
use crate::binding::problems::Problems;
use crate::servers::mesh::plant_mesh;
use crate::servers::pixels::Pixels;
use crate::servers::shared_texture::LazyTexture;
use crate::servers::uniforms::{set_parameters, shader_material};
use crate::state::scattered::{Generated, Variety, read_variants};
use crate::state::viewer;
use crate::state::wind::{Sway, Wind};

/// Where each level of detail starts, in heights of the tree. A small one counts as this tall.
const LEVEL_STARTS: [f32; 3] = [0.0, 0.7, 1.5];
const LEAST_HEIGHT: f32 = 12.0;

/// The properties as they were typed, to see at little cost that none has changed.
#[derive(Clone, PartialEq)]
struct Reading {
    form: Form,
    seed: i64,
    variants: i64,
    textures: [Option<Gd<Texture2D>>; 2],
    wind: Wind,
}

pub struct Live {
    material: Gd<ShaderMaterial>,
    /// `None` while there is more to do.
    reading: Option<Reading>,
    sway: Sway,
    /// The shape and the seed that the mesh was made from.
    shape: Option<(TreeShape, i64)>,
    /// The variants that a scatter has asked for.
    varieties: FxHashMap<usize, Variety>,
    textures: [LazyTexture; 2],
}

fn read_shape(form: &Form, problems: &mut Problems) -> TreeShape {
    TreeShape {
        height: number!(problems, form.height, 0.01..=1000.0, SPRUCE),
        stems: number!(problems, form.stems, 1.0..=MAX_STEMS.into(), SPRUCE) as u32,
        trunk_width: number!(problems, form.trunk_width, 1e-4..=1.0, SPRUCE),
        crown_start: number!(problems, form.crown_start, 0.0..=0.9, SPRUCE),
        crown_width: number!(problems, form.crown_width, 0.01..=10.0, SPRUCE),
        crown_roundness: number!(problems, form.crown_roundness, 0.0..=1.0, SPRUCE),
        branches: number!(
            problems,
            form.branch_count,
            0.0..=MAX_BRANCHES.into(),
            SPRUCE
        ) as u32,
        branch_angle: number!(problems, form.branch_angle, 0.0..=180.0, SPRUCE).to_radians(),
        branch_curve: number!(problems, form.branch_curve, -10.0..=10.0, SPRUCE),
        crookedness: number!(problems, form.crookedness, 0.0..=1.0, SPRUCE),
        cards: number!(
            problems,
            form.leaf_count,
            0.0..=MAX_LEAF_CARDS.into(),
            SPRUCE
        ) as u32,
        card_size: number!(problems, form.leaf_size, 0.0..=1.0, SPRUCE),
        droop: number!(problems, form.leaf_droop, 0.0..=10.0, SPRUCE),
    }
}

fn cutout(picture: &Picture) -> Pixels {
    Pixels::with_own_mipmaps(picture.width, &picture.cutout_mipmaps())
}

impl Live {
    fn new() -> Self {
        Self {
            material: shader_material("tree"),
            reading: None,
            sway: Sway::default(),
            shape: None,
            varieties: FxHashMap::default(),
            textures: Default::default(),
        }
    }

    fn read_surface(&mut self, reading: &Reading, height: f32, problems: &mut Problems) {
        let (form, [own_leaves, own_bark]) = (&reading.form, reading.textures.clone());
        let shapes = [
            Foliage::Needles,
            Foliage::Tufts,
            Foliage::Lobed,
            Foliage::Oval,
        ];
        let foliage = problems.choice("leaf_shape", form.leaf_shape, &shapes);
        let bark = problems.choice(
            "bark",
            form.bark,
            &[Bark::Furrowed, Bark::Scaly, Bark::Papery],
        );
        let flexibility = number!(problems, form.flexibility, 0.0..=10.0, SPRUCE);
        self.sway.read(reading.wind, flexibility, problems);
        let tint =
            |own: &Option<_>, color| if own.is_some() { Color::WHITE } else { color }.to_variant();
        let ([leaves, wood], is_drawn) = (&mut self.textures, !viewer::is_headless());
        let leaves = is_drawn
            .then(|| leaves.get(&format!("{foliage:?}"), move || cutout(&foliage.picture())));
        let wood = is_drawn.then(|| {
            wood.get(&format!("{bark:?}"), move || {
                Pixels::from(bark.picture()).with_mipmaps()
            })
        });
        let values = [
            ("_leaf_color", tint(&own_leaves, form.leaf_color)),
            (
                "_far_cut",
                if own_leaves.is_some() { 0.36 } else { 0.5 }.to_variant(),
            ),
            ("_bark_color", tint(&own_bark, form.bark_color)),
            (
                "_bark_relief",
                if own_bark.is_some() { 0.0 } else { 2.0 }.to_variant(),
            ),
            (
                "_leaf_texture",
                own_leaves.or(leaves.flatten()).to_variant(),
            ),
            ("_bark_texture", own_bark.or(wood.flatten()).to_variant()),
            ("_height", height.to_variant()),
            (
                "_translucency",
                number!(problems, form.translucency, 0.0..=1.0, SPRUCE).to_variant(),
            ),
        ];
        set_parameters(&self.material, &values);
    }

    fn supply_wind(&mut self, origin: Option<DVec3>) {
        origin.inspect(|&it| self.sway.set_origin(it));
        if let Some(values) = self.sway.new_uniforms() {
            set_parameters(&self.material, &values);
        }
    }
}

impl ProceduralTree {
    pub(super) fn advance(&mut self) {
        let mut live = self.live.take().unwrap_or_else(Live::new);
        let reading = Reading {
            form: Form::of(self),
            seed: self.seed,
            variants: self.variants,
            textures: [self.leaf_texture.clone(), self.bark_texture.clone()],
            wind: Wind {
                strength: self.wind_strength,
                speed: self.wind_speed,
                direction: self.wind_direction,
            },
        };
        if live.reading.as_ref() != Some(&reading) {
            let mut problems = Problems::default();
            read_variants(self.variants, &mut problems);
            let shape = read_shape(&reading.form, &mut problems);
            live.read_surface(&reading, shape.height, &mut problems);
            if live.shape.replace((shape, self.seed)) != live.shape {
                let surface = shape.grow(self.seed as u64).surface(0);
                self.base_mut()
                    .set_mesh(&plant_mesh(&surface, &live.material));
                live.varieties.clear();
            }
            live.reading = live
                .textures
                .iter()
                .all(LazyTexture::is_settled)
                .then_some(reading);
            let node = self.to_gd();
            self.problems.report_on(problems, &node);
        }
        let node = self.base().clone();
        live.sway.advance(&node);
        live.supply_wind(self.sunlit.follow(&node, &live.material));
        self.live = Some(live);
    }
}

#[godot_dyn]
impl Generated for ProceduralTree {
    fn variant_count(&self) -> usize {
        read_variants(self.variants, &mut Problems::default())
    }

    fn variety(&mut self, variant: usize) -> Variety {
        self.advance();
        let live = self.live.as_mut().expect("it has advanced");
        let (shape, seed) = live.shape.expect("it has advanced");
        let make = || {
            let tree = shape.grow(seed.wrapping_add(variant as i64) as u64);
            let level = |(level, start): (usize, f32)| {
                (
                    plant_mesh(&tree.surface(level), &live.material),
                    start * shape.height.max(LEAST_HEIGHT),
                )
            };
            let trunk = tree.trunk().map(|(radius, height)| {
                let mut cylinder = CylinderShape3D::new_gd();
                cylinder.set_radius(radius);
                // It starts below the ground, as the trunk does.
                cylinder.set_height(1.1 * height);
                (
                    cylinder.upcast(),
                    Transform3D::IDENTITY.translated(Vector3::UP * 0.45 * height),
                )
            });
            Variety {
                levels: LEVEL_STARTS.into_iter().enumerate().map(level).collect(),
                shapes: Some(Vec::from_iter(trunk)),
            }
        };
        live.varieties.entry(variant).or_insert_with(make).clone()
    }

    fn is_textured(&self) -> bool {
        self.live.as_ref().is_some_and(|it| it.reading.is_some())
    }

    fn set_origin(&mut self, origin: DVec3) {
        if let Some(live) = &mut self.live {
            live.supply_wind(Some(origin));
        }
    }
}
