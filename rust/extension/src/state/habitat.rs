//! The biome that a scatter or a rock lies below, whose layers its `ground_layer` counts.

use std::ops::Range;

use godot::prelude::*;
use terrain_core::ground::Cover;

use super::biomes::BiomeState;
use super::terrain::TerrainState;
use crate::binding::problems::Problems;

pub struct Habitat {
    /// Its index in the terrain's field.
    pub biome: Option<usize>,
    /// Whether it is below a biome that the terrain does not have.
    pub is_barren: bool,
    has_layers: bool,
}

impl Habitat {
    pub fn of(node: &Node, terrain: &TerrainState) -> Self {
        let state = BiomeState::around(node);
        let biome = state.as_ref().and_then(|it| terrain.world.index_of(it));
        Self {
            biome,
            is_barren: state.is_some() && biome.is_none(),
            has_layers: state.is_some_and(|it| !it.ground_layers.is_empty()),
        }
    }

    /// The biome's ground layers. `None` if it has none, so that the terrain's own count.
    pub fn layers(&self, cover: &Cover) -> Option<Range<usize>> {
        self.has_layers
            .then(|| self.biome.map_or(0..0, |it| cover.layers_of(it)))
    }

    /// Reads a `ground_layer` that counts these layers. `None` for -1.
    pub fn layer_among(layers: Range<usize>, index: i64, problems: &mut Problems) -> Option<usize> {
        let allowed = -1.0..=layers.clone().last()? as f64 - layers.start as f64;
        let index = problems.number("ground_layer", index as f64, allowed, -1.0);
        (index >= 0.0).then_some(layers.start + index as usize)
    }
}
