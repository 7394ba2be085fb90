//! What a `ProceduralRock` does once a frame: read its settings, and make again what they change.

use godot::classes::ShaderMaterial;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::plants::rock::RockShape;

use super::ProceduralRock;
use super::presets::{BOULDER, Form};
use crate::binding::presets::number;
use crate::binding::problems::Problems;
use crate::blending::Fade;
use crate::servers::mesh::plant_mesh;
use crate::servers::uniforms::{set_parameters, shader_material};
use crate::state::habitat::Habitat;
use crate::state::scattered::{Generated, Variety, read_variants};
use crate::state::scatters;
use crate::state::terrain::{Terrain, TerrainState};

/// Where each level of detail starts, in sizes of the rock.
const LEVEL_STARTS: [f32; 3] = [0.0, 6.0, 16.0];

pub struct Live {
    material: Gd<ShaderMaterial>,
    /// The shape and the seed that the mesh was made from.
    shape: Option<(RockShape, i64)>,
    /// The ground layer and the colour.
    surface: Option<(i64, Color)>,
    terrain: Option<InstanceId>,
    /// The variants that a scatter has asked for.
    varieties: FxHashMap<usize, Variety>,
}

impl Live {
    fn new() -> Self {
        let material = shader_material("rock");
        // Only its twins melt into the ground.
        set_parameters(
            &material,
            &[(
                "_blend_fade",
                Vector4::new(1.0, Fade::OFF, 1.0, 0.0).to_variant(),
            )],
        );
        Self {
            material,
            shape: None,
            surface: None,
            terrain: None,
            varieties: FxHashMap::default(),
        }
    }
}

impl ProceduralRock {
    pub(super) fn advance(&mut self) {
        let (mut live, form) = (self.live.take().unwrap_or_else(Live::new), Form::of(self));
        let mut problems = Problems::default();
        read_variants(self.variants, &mut problems);
        let shape = RockShape {
            height: number!(problems, form.height, 0.001..=1000.0, BOULDER),
            width: number!(problems, form.width, 0.01..=100.0, BOULDER),
            roundness: number!(problems, form.roundness, 0.0..=1.0, BOULDER),
        };
        if live.shape.replace((shape, self.seed)) != live.shape {
            let surface = shape.surface(self.seed as u64, 0);
            self.base_mut()
                .set_mesh(&plant_mesh(&surface, &live.material));
            live.varieties.clear();
        }
        let terrain = self.find_terrain();
        let old = std::mem::replace(&mut live.terrain, terrain.as_ref().map(|it| it.id()));
        if let Some(old) = old
            .filter(|&it| Some(it) != live.terrain)
            .and_then(TerrainState::of)
        {
            old.release(live.material.instance_id());
        }
        let layer = terrain.map_or(-1, |terrain| {
            terrain.supply(&live.material);
            let cover = terrain.cover();
            let habitat = Habitat::of(&self.base(), &terrain);
            let layers = habitat.layers(&cover).unwrap_or(0..cover.own_layers());
            let chosen = Habitat::layer_among(layers, self.ground_layer, &mut problems);
            chosen.unwrap_or_else(|| cover.cliff_layer(habitat.biome)) as i64
        });
        if live.surface.replace((layer, self.color)) != live.surface {
            set_parameters(
                &live.material,
                &[
                    ("rock_layer", layer.to_variant()),
                    ("rock_color", self.color.to_variant()),
                ],
            );
        }
        self.live = Some(live);
        let node = self.to_gd();
        self.problems.report_on(problems, &node);
    }

    fn find_terrain(&self) -> Option<Terrain> {
        // A scatter may be a sibling of its terrain, or name one.
        let scatter = scatters::above(&self.base());
        let terrain = match scatter.filter(|_| self.terrain.get().is_none()) {
            Some(scatter) => scatters::terrain_of(scatter),
            None => self.terrain.or_nearest(&self.base()),
        };
        terrain.filter(|it| it.is_in_tree())
    }
}

#[godot_dyn]
impl Generated for ProceduralRock {
    fn variant_count(&self) -> usize {
        read_variants(self.variants, &mut Problems::default())
    }

    fn variety(&mut self, variant: usize) -> Variety {
        self.advance();
        let live = self.live.as_mut().expect("it has advanced");
        let (shape, seed) = live.shape.expect("it has advanced");
        let level = |(level, start): (usize, f32)| {
            let surface = shape.surface(seed.wrapping_add(variant as i64) as u64, level);
            (
                plant_mesh(&surface, &live.material),
                start * shape.height * shape.width.max(1.0),
            )
        };
        let make = || Variety {
            levels: LEVEL_STARTS.into_iter().enumerate().map(level).collect(),
            shapes: None,
        };
        live.varieties.entry(variant).or_insert_with(make).clone()
    }
}
