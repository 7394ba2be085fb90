//! A scatter's properties, read into the rules that workers place plants by.

use std::sync::Arc;

use glam::DVec2;
use godot::prelude::*;
use terrain_core::field::{Mask, PAINT_LAYERS, SourceName};
use terrain_core::ground::Cover;
use terrain_core::math::{Area, mix_bits, seed_shift};
use terrain_core::scatter::{
    AvoidedScatter, Distances, Fade, Footprints, Kind, Rules, SharedCover,
};

use super::sources::{self, Source};
use super::{MAX_QUERY, TerrainScatter};
use crate::binding::convert::plain_basis;
use crate::binding::problems::Problems;
use crate::binding::tree::ancestors;
use crate::resources::layers;
use crate::state::biomes::BiomeState;
use crate::state::ground::Ground;
use crate::state::habitat::Habitat;
use crate::state::terrain::Terrain;

const MAX_DENSITY: f64 = 1000.0;
const MAX_RADIUS: f64 = 20000.0;

/// `None` for a name that Godot has made up, which differs from run to run.
fn own_name(node: &Node) -> Option<String> {
    Some(node.get_name().to_string()).filter(|it| !it.starts_with('@'))
}

fn hash_name(name: &str) -> u64 {
    name.bytes()
        .fold(1, |hash, byte| mix_bits(hash ^ u64::from(byte)))
}

impl TerrainScatter {
    /// `asking` has the scatters that are reading this one's rules, to keep out of its plants.
    pub(super) fn rules(
        &self,
        terrain: &Terrain,
        ground: &Ground,
        kinds: Vec<Kind>,
        asking: &mut Vec<InstanceId>,
        problems: &mut Problems,
    ) -> Rules {
        let mut range = |name: &str, values: [f64; 2], allowed: [f64; 2], fallbacks: [f64; 2]| {
            let [low, high] =
                [0, 1].map(
                    |end| match (allowed[0]..=allowed[1]).contains(&values[end]) {
                        true => values[end],
                        false => {
                            let property = format!("{}_{name}", ["min", "max"][end]);
                            problems.number(
                                &property,
                                values[end],
                                allowed[0]..=allowed[1],
                                fallbacks[end],
                            )
                        }
                    },
                );
            if low > high {
                problems.add(format!("min_{name} is above max_{name}. Swap them."));
            }
            [low, high]
        };
        let endless = [f64::NEG_INFINITY, f64::INFINITY];
        let slopes = range(
            "slope",
            [self.min_slope, self.max_slope],
            [0.0, 90.0],
            [0.0, 90.0],
        );
        let heights = range(
            "height",
            [self.min_height, self.max_height],
            endless,
            endless,
        );
        let scale = range(
            "scale",
            [self.min_scale, self.max_scale],
            [0.001, 1000.0],
            [1.0; 2],
        );
        let margin = self.read_margin(problems);
        let world = terrain.world.seed.get().cast_unsigned();
        if self.world_seed.get() != world {
            self.world_seed.set(world);
        }
        self.read_mask.poll();
        let mask = self.read_mask.get(|_| {
            let mut found = Problems::default();
            let mut mask = layers::read_mask(self.mask.clone(), &mut found);
            mask.iter_mut()
                .for_each(|it| it.reseed(self.world_seed.get()));
            Arc::new((mask, found))
        });
        problems.0.extend_from_slice(&mask.1.0);
        if self.layer.index() >= 0 {
            terrain.covering.splat_map.catch_up();
        }
        let (cover, habitat) = (terrain.cover(), Habitat::of(&self.base(), terrain));
        let ground_layer = match habitat.layers(&cover) {
            Some(layers) => Habitat::layer_among(layers, self.layer.index(), problems),
            None => self.read_own_layer(terrain, &cover, problems),
        };
        let density = problems.capped("density", self.density, 0.0..=MAX_DENSITY, 0.0);
        let biome = habitat.biome.map(Mask::of_biome);
        Rules {
            cover: SharedCover(cover),
            ground_layer,
            seed: self.seed as u64 ^ seed_shift(world),
            name: hash_name(&self.name_in_edits(terrain)),
            density: if self.layer.is_deleted() || habitat.is_barren {
                0.0
            } else {
                density
            },
            slopes,
            heights: heights.map(|it| it as f32),
            scale: scale.map(|it| it as f32),
            align: problems.number("align_to_normal", self.align_to_normal, 0.0..=1.0, 0.0) as f32,
            random_yaw: self.random_yaw,
            avoids_water: self.avoid_water,
            lift: problems.number("height_offset", self.height_offset, -1e4..=1e4, 0.0) as f32,
            clumping: problems.number("clumping", self.clumping, 0.0..=1.0, 0.0) as f32,
            clump_size: problems.number("clump_size", self.clump_size, 0.01..=1e6, 12.0),
            mask: biome.into_iter().chain(mask.0.clone()).reduce(Mask::times),
            exclusions: self.read_footprints(ground, false),
            avoided: self.avoided(terrain, ground, margin, asking, problems),
            kinds,
        }
    }

    /// `ground_layer` among the terrain's own.
    fn read_own_layer(
        &self,
        terrain: &Terrain,
        cover: &Cover,
        problems: &mut Problems,
    ) -> Option<usize> {
        let was_deleted = self.layer.is_deleted();
        // A biome may be dropped into any terrain, so there an index is only that.
        if BiomeState::around(&self.base()).is_none() {
            self.layer.follow(terrain);
        }
        if self.layer.is_deleted() != was_deleted {
            (self.to_gd()).call_deferred("update_configuration_warnings", &[]);
        }
        let count = if self.layer.is_tied() {
            PAINT_LAYERS
        } else {
            cover.own_layers().max(1)
        };
        Habitat::layer_among(0..count, self.layer.index(), problems)
    }

    fn read_footprints(&self, ground: &Ground, exact: bool) -> Footprints {
        let margin = self.read_margin(&mut Problems::default());
        if exact {
            self.read_list.poll();
        }
        self.read_exclusions();
        self.footprints.borrow_mut().refresh(ground, margin, exact)
    }

    /// Walks the list only after it has changed. Gives the scatters in it.
    fn read_exclusions(&self) -> Vec<Gd<Self>> {
        let scatters = self.read_list.get(|_| {
            let nodes = self.exclusions.items().flatten().collect();
            self.footprints.borrow_mut().set_nodes(nodes);
            let scatters = self.exclusions.items::<Self>().flatten();
            scatters.map(|it| it.instance_id()).collect()
        });
        scatters
            .into_iter()
            .flat_map(Gd::try_from_instance_id)
            .collect()
    }

    /// Reads every exclusion now, also those of the scatters that this one avoids, except the
    /// scatters in `done`.
    pub(super) fn read_footprints_exactly(&self, ground: &Ground, done: &mut Vec<InstanceId>) {
        done.push(self.base().instance_id());
        self.read_footprints(ground, true);
        for other in self.read_exclusions() {
            if !done.contains(&other.instance_id()) {
                other.bind().read_footprints_exactly(ground, done);
            }
        }
    }

    fn read_margin(&self, problems: &mut Problems) -> f64 {
        problems.number("exclusion_margin", self.exclusion_margin, 0.0..=1000.0, 0.0)
    }

    /// One for each source.
    pub(super) fn kinds(&self, sources: &[Source], problems: &mut Problems) -> Vec<Kind> {
        let Some(last) = sources.last() else {
            // Scripts may still ask where things would stand.
            return vec![Kind {
                rides: !self.replant_after_sculpting,
                ..Kind::default()
            }];
        };
        let variants = sources.chunk_by(|one, other| one.index == other.index);
        let kinds = variants.flat_map(|variants| {
            let source = &variants[0];
            let weight = self.weights.get(source.index).unwrap_or(1.0);
            let kind = Kind {
                weight: problems.number("weights", weight.into(), 0.0..=1e9, 1.0) as f32
                    / variants.len() as f32,
                basis: plain_basis(source.basis()),
                source: SourceName {
                    name: own_name(&source.node).map_or(0, |it| hash_name(&it)),
                    index: source.index as u16,
                    count: last.index as u16 + 1,
                },
                rides: !source.is_fern && !self.replant_after_sculpting,
            };
            std::iter::repeat_n(kind, variants.len())
        });
        kinds.collect()
    }

    /// What its added copies are stored under.
    pub(super) fn name_in_edits(&self, terrain: &Terrain) -> String {
        if !self.edit_name.is_empty() {
            return self.edit_name.to_string();
        }
        let Some(own) = own_name(&self.base()) else {
            return format!("seed {}, density {}", self.seed, self.density as f32);
        };
        // Those above it tell apart the scatters of one name in several groups.
        let terrain = Gd::<Node>::try_from_instance_id(terrain.id()).ok();
        let is_shared = |it: &Gd<Node>| {
            terrain
                .as_ref()
                .is_none_or(|own| own == it || it.is_ancestor_of(own))
        };
        let names = ancestors(&self.base())
            .take_while(|it| !is_shared(it))
            .filter_map(|it| own_name(&it));
        names.fold(own, |path, name| format!("{name}/{path}"))
    }

    fn avoided(
        &self,
        terrain: &Terrain,
        ground: &Ground,
        margin: f64,
        asking: &mut Vec<InstanceId>,
        problems: &mut Problems,
    ) -> Vec<AvoidedScatter> {
        asking.push(self.base().instance_id());
        let mut avoided = Vec::new();
        for other in self.read_exclusions() {
            if asking.contains(&other.instance_id()) {
                problems
                    .add("exclusions lead back to this scatter. Let only one of them give way.");
                continue;
            }
            // The other scatter reports its own problems.
            let mut found = Problems::default();
            let sources = sources::all(&other);
            let kinds = other.bind().kinds(&sources, &mut found);
            let rules = other
                .bind()
                .rules(terrain, ground, kinds, asking, &mut found);
            problems.0.extend(
                found
                    .0
                    .into_iter()
                    .filter(|it| it.starts_with("exclusions lead")),
            );
            let radii = sources.iter().map(Source::girth).collect();
            let scatter = AvoidedScatter {
                rules: Arc::new(rules),
                radii,
                margin,
            };
            // The largest chunk, which is half a radius across.
            let chunk = Area::around(DVec2::ZERO, self.radius.clamp(1.0, MAX_RADIUS) / 4.0);
            if scatter.effort(chunk) > MAX_QUERY {
                problems.add(format!(
                    "exclusions has {}, which is too dense to avoid over this radius, and is ignored. Let it give way instead.",
                    other.get_name()
                ));
            } else if !scatter.radii.is_empty() {
                avoided.push(scatter);
            }
        }
        asking.pop();
        avoided
    }

    pub(super) fn read_radius(&self, problems: &mut Problems) -> f64 {
        problems.capped("radius", self.radius, 1.0..=MAX_RADIUS, 1.0)
    }

    /// With a radius that keeps to the budget.
    pub(super) fn fade(
        &self,
        distances: Distances,
        canopy: Option<f32>,
        problems: &mut Problems,
    ) -> Fade {
        let budget = problems.capped(
            "max_instances",
            self.max_instances as f64,
            1000.0..=8e6,
            1000.0,
        );
        let most = (budget / (distances.density * Fade::COVERED)).sqrt();
        let (mut radius, canopy_distance) =
            (distances.radius, canopy.map_or(f64::INFINITY, f64::from));
        if radius.min(Fade::CANOPY_RADII * canopy_distance) > most {
            problems.add(format!(
                "density and radius could exceed the budget of {budget} instances, so radius is limited to {most:.1} m. Lower one of them, or raise max_instances."
            ));
            radius = most;
        }
        Fade {
            radius,
            canopy_distance,
            full_range: problems
                .capped(
                    "full_density_range",
                    self.full_density_range,
                    0.0..=0.5,
                    0.0,
                )
                .max(0.01) as f32,
            far_density: problems.capped("far_density", self.far_density, 0.01..=1.0, 0.01) as f32,
        }
    }
}
