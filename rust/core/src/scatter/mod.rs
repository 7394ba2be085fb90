//! Where plants stand: a pure function of the rules, the ground and a position.
//!
//! A server and its clients must agree, so placement uses only arithmetic that IEEE 754 fixes.

mod batch;
mod canopy;
mod chunks;
mod fade;
mod footprint;
mod footprint_set;
mod form;
mod hull;
mod id;
pub mod impostor;
mod levels;
mod named;
mod near;
mod pace;
mod pattern;
mod placing;
mod planting;
mod search;
mod splice;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{DAffine3, DVec3, Mat3, Vec3};

pub use batch::{Batch, growth};
pub use chunks::{ChunkKey, Chunks};
pub use fade::Fade;
pub use footprint::Footprint;
pub use footprint_set::Footprints;
pub use form::{BAND, Form, Format, Subject};
pub use hull::convex_hull;
pub use id::NO_ID;
pub use levels::{Bulk, Distances};
pub use named::AddError;
pub use near::Near;
pub use pace::Pace;
pub use pattern::RANKS;
pub use planting::{PlantBrush, PlantingError};
pub use search::{Hit, Model, Triangle};
pub use splice::{drape_shader, splice_shader};

use crate::field::{Field, Mask, SourceName};
use crate::ground::{Cover, Filter};
use crate::math::{Area, mix_bits};

/// One of the things that a scatter chooses from.
#[derive(Clone, Debug, PartialEq)]
pub struct Kind {
    pub weight: f32,
    /// Its own rotation and scale.
    pub basis: Mat3,
    /// Variants of one child share it.
    pub source: SourceName,
    /// Whether it grows as if no brush had moved the ground, and then rides on that.
    pub rides: bool,
}

impl Kind {
    fn least_scale(&self) -> f32 {
        let lengths = [0, 1, 2].map(|axis| self.basis.col(axis).length());
        Vec3::from(lengths).min_element().max(1e-3)
    }
}

impl Default for Kind {
    fn default() -> Self {
        Self {
            weight: 1.0,
            basis: Mat3::IDENTITY,
            source: SourceName::default(),
            rides: true,
        }
    }
}

/// Another scatter, whose plants this one keeps away from.
#[derive(Clone, PartialEq)]
pub struct AvoidedScatter {
    pub rules: Arc<Rules>,
    /// The radius that each of its kinds takes up at scale 1.
    pub radii: Vec<f32>,
    pub margin: f64,
}

impl AvoidedScatter {
    /// What it adds to [`Rules::effort`].
    pub fn effort(&self, area: Area) -> f64 {
        self.rules.effort(area.grown(self.reach()))
    }

    fn reach(&self) -> f64 {
        let widest = self.radii.iter().copied().fold(0.0, f32::max);
        f64::from(widest * self.rules.scale[1]) + self.margin.max(0.0)
    }
}

/// A terrain's cover, which is compared by its identity rather than by its splat map's pixels.
#[derive(Clone, Default)]
pub struct SharedCover(pub Arc<Cover>);

impl PartialEq for SharedCover {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.rules.is_empty() && other.0.rules.is_empty()
    }
}

#[derive(Clone, PartialEq)]
pub struct Rules {
    pub seed: u64,
    /// The owner of the copies that are added to it.
    pub name: u64,
    /// Plants to a square metre where nothing thins them.
    pub density: f64,
    /// The lowest and highest allowed, as are `heights` and `scale`. In degrees.
    pub slopes: [f64; 2],
    pub heights: [f32; 2],
    pub scale: [f32; 2],
    /// From upright (0) to square on the ground (1).
    pub align: f32,
    pub random_yaw: bool,
    pub avoids_water: bool,
    /// Metres above the ground at scale 1.
    pub lift: f32,
    /// How bare the ground between clumps is, from 0 to 1.
    pub clumping: f32,
    pub clump_size: f64,
    /// The share of plants that grow.
    pub mask: Option<Mask>,
    pub cover: SharedCover,
    /// The share of this layer in `cover` is the share of plants that grow.
    pub ground_layer: Option<usize>,
    pub exclusions: Footprints,
    pub avoided: Vec<AvoidedScatter>,
    pub kinds: Vec<Kind>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            seed: 0,
            name: 0,
            density: 1.0,
            slopes: [0.0, 90.0],
            heights: [f32::MIN, f32::MAX],
            scale: [1.0, 1.0],
            align: 0.0,
            random_yaw: true,
            avoids_water: true,
            lift: 0.0,
            clumping: 0.0,
            clump_size: 10.0,
            mask: None,
            cover: SharedCover::default(),
            ground_layer: None,
            exclusions: Footprints::default(),
            avoided: Vec::new(),
            kinds: vec![Kind::default()],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plant {
    pub id: i64,
    pub position: DVec3,
    /// Includes `scale` and the kind's own basis.
    pub basis: Mat3,
    pub scale: f32,
    /// No less than the sine of its angle from upright.
    pub lean: f32,
    /// The ground's.
    pub normal: Vec3,
    /// From 0 to 1, for a shader to tell plants apart.
    pub random: f32,
    pub kind: u16,
    /// The ground layer that shows most under it.
    pub layer: u8,
    /// Plants of low rank are seen from farther away.
    pub rank: u16,
}

impl Plant {
    /// From its own space to the field's.
    pub fn transform(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.basis.as_dmat3(), self.position)
    }
}

impl Rules {
    /// The owner of the generated copies that are removed. Their ids mean nothing in another pattern.
    fn pattern(&self) -> u64 {
        mix_bits(mix_bits(self.seed) ^ u64::from((self.density as f32).to_bits()))
    }

    /// No copy is a greater multiple of its child.
    pub fn largest_scale(&self, field: &Field) -> f32 {
        let multiple = |(source, scale): (_, f32)| {
            Some(scale / self.kinds[self.kind_of(source)?].least_scale())
        };
        let added = field.added_scales(self.name).filter_map(multiple);
        added.fold(self.scale[0].max(self.scale[1]), f32::max)
    }

    /// The coarser filter unless a layer has a mask. Another choice would move the plants of saved
    /// scenes.
    fn filter(&self) -> Filter {
        match self.cover.0.masked_layers().next() {
            Some(_) => Filter::Linear,
            None => Filter::Nearest,
        }
    }

    /// About how many points [`Self::place`] would look at, to refuse an absurd area.
    pub fn effort(&self, area: Area) -> f64 {
        let square = (RANKS as f64 / self.density.max(1e-30)).sqrt();
        let own = ((area.max - area.min) / square + 1.0).element_product() * RANKS as f64;
        own + self.avoided.iter().map(|it| it.effort(area)).sum::<f64>()
    }

    /// Where the plants differ from those of `older`, given where the ground has changed.
    pub fn changes_since(&self, older: &Self, ground: &[Area], cell_size: f64) -> Vec<Area> {
        let reach = self.reach(cell_size);
        let mut changes: Vec<Area> = ground.iter().map(|area| area.grown(reach)).collect();
        if self == older {
            return changes;
        }
        if self.without_exclusions() != older.without_exclusions() {
            return vec![Area::EVERYWHERE];
        }
        changes.extend(self.exclusion_changes(older));
        changes
    }

    fn without_exclusions(&self) -> Self {
        let mut rules = self.clone();
        rules.exclusions = Footprints::default();
        for scatter in &mut rules.avoided {
            scatter.rules = Arc::new(scatter.rules.without_exclusions());
        }
        rules
    }

    /// It includes those of the scatters that it avoids: grass grows back where a tree was felled.
    fn exclusion_changes(&self, older: &Self) -> Vec<Area> {
        let mut changes = self.exclusions.changes_since(&older.exclusions);
        for (scatter, was) in self.avoided.iter().zip(&older.avoided) {
            let areas = scatter.rules.exclusion_changes(&was.rules);
            changes.extend(areas.iter().map(|area| area.grown(scatter.reach())));
        }
        changes
    }

    /// How far a change of the ground can act, through masks and the plants of other scatters.
    pub fn reach(&self, cell_size: f64) -> f64 {
        let mask = self.mask.as_ref().map_or(0.0, |mask| mask.reach(cell_size));
        let cover = self.cover.0.reach(cell_size, self.filter());
        let avoided = (self.avoided.iter()).map(|it| it.reach() + it.rules.reach(cell_size));
        avoided.fold(mask.max(cover), f64::max)
    }
}
