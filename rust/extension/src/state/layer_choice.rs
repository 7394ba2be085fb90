//! The `ground_layer` of a path or a scatter: an index to scripts, which follows its layer.

use std::cell::Cell;

use godot::prelude::*;
use terrain_core::field::{Label, PAINT_LAYERS};

use super::terrain::{Terrain, TerrainState};
use super::terrain_link::{TerrainLink, TerrainRef};
use crate::binding::convert::{pack_words, unpack_words};

pub struct LayerChoice {
    index: Cell<i64>,
    /// `None` for no layer, and until there is a terrain to ask.
    label: Cell<Option<Label>>,
    /// The terrain and the revision of its list that those are for.
    seen: Cell<Option<(InstanceId, u64)>>,
}

impl Default for LayerChoice {
    fn default() -> Self {
        Self::of(-1)
    }
}

impl LayerChoice {
    pub fn of(index: i64) -> Self {
        Self {
            index: index.into(),
            label: None.into(),
            seen: None.into(),
        }
    }

    /// As of the last [`Self::follow`]. It is -1 while the layer is deleted.
    pub fn index(&self) -> i64 {
        self.index.get()
    }

    /// `None` for no layer, and for an index that none can have.
    pub fn valid_index(&self) -> Option<u8> {
        (0..PAINT_LAYERS as i64)
            .contains(&self.index())
            .then(|| self.index() as u8)
    }

    /// Whether it names a layer, or the place of one.
    pub fn is_made(&self) -> bool {
        self.label.get().is_some() || self.valid_index().is_some()
    }

    /// Whether it has been tied to a `GroundLayer`.
    pub fn is_tied(&self) -> bool {
        self.label.get().is_some_and(|it| !it.is_only_a_number())
    }

    pub fn is_deleted(&self) -> bool {
        self.label.get().is_some_and(|it| it.index.is_none())
    }

    /// Finds the layer in the list of `terrain`, as that last read it.
    pub fn follow(&self, terrain: &TerrainState) {
        if !self.is_made() {
            return;
        }
        let tracker = &terrain.tracker;
        let seen = Some((terrain.id(), tracker.revision()));
        if self.seen.replace(seen) != seen {
            let mut label = (self.label.get()).unwrap_or_else(|| tracker.label(self.index() as u8));
            tracker.update(&mut label);
            self.label.set(Some(label));
            self.index.set(label.index.map_or(-1, i64::from));
        }
    }

    /// The terrain of `node`, once it has read the list that it has at this moment.
    pub fn current_terrain(node: &Node, terrain: &TerrainRef) -> Option<Terrain> {
        let terrain = node
            .is_inside_tree()
            .then(|| TerrainLink::default().resolve(node, terrain));
        terrain.flatten().inspect(|it| it.tie_to_ground_layers())
    }

    /// What a scene stores beside the index.
    pub fn stored(&self) -> PackedInt64Array {
        let label = self.label.get().filter(|_| self.is_tied());
        pack_words(label.into_iter().flat_map(Label::to_words))
    }

    pub fn restore(&self, stored: &PackedInt64Array) {
        if let Some(label) = Label::from_words(&unpack_words(stored)) {
            self.label.set(Some(label));
            self.seen.set(None);
        }
    }
}
