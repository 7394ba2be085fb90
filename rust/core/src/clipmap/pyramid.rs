//! Which tiles a texture array holds and needs as the viewer moves.
//!
//! Each level has a window of four by four layers. A tile's layer is its index modulo four, so
//! tiles that stay in view stay in place and the shader needs no look-up table.

use glam::{DVec2, I64Vec2};

use super::spacing;
use crate::math::{Area, Span};

const WINDOW: i64 = 4;
const LEVEL_LAYERS: usize = (WINDOW * WINDOW) as usize;

/// Tiles this near the viewer, in tiles, are fetched. Below 1.5 no two of them share a layer, and
/// the difference keeps a viewer who paces to and fro from fetching the same tiles again.
const FETCH_REACH: f64 = 1.45;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileKey {
    pub level: usize,
    pub index: I64Vec2,
}

impl TileKey {
    pub fn layer(self) -> usize {
        let slot = self.index.rem_euclid(I64Vec2::splat(WINDOW));
        self.level * LEVEL_LAYERS + (slot.y * WINDOW + slot.x) as usize
    }
}

/// A tile, and whether the field is still as it was when the tile was asked for.
#[derive(Clone, Copy)]
struct Entry {
    key: TileKey,
    current: bool,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    held: Option<Entry>,
    coming: Option<Entry>,
}

pub struct Pyramid {
    /// Cells of its own level across a tile.
    tile_cells: i64,
    slots: Vec<Slot>,
}

impl Pyramid {
    pub fn new(levels: usize, tile_cells: i64) -> Self {
        Self {
            tile_cells,
            slots: vec![Slot::default(); levels * LEVEL_LAYERS],
        }
    }

    pub fn layers(&self) -> usize {
        self.slots.len()
    }

    fn levels(&self) -> usize {
        self.slots.len() / LEVEL_LAYERS
    }

    /// A level's tiles within `reach` tiles of the viewer.
    pub fn tiles_near(&self, level: usize, viewer: DVec2, reach: f64) -> Span {
        let side = self.tile_cells as f64 * spacing(level);
        Area::around(viewer, reach * side).squares(side)
    }

    /// Names the tiles to make now, coarsest first. Each must be accepted or abandoned.
    pub fn request(&mut self, viewer: DVec2, mut make: impl FnMut(TileKey)) {
        for level in (0..self.levels()).rev() {
            for index in self.tiles_near(level, viewer, FETCH_REACH).iter() {
                let key = TileKey { level, index };
                let slot = &mut self.slots[key.layer()];
                let held = slot
                    .held
                    .is_some_and(|held| held.key == key && held.current);
                if !held && slot.coming.is_none() {
                    slot.coming = Some(Entry { key, current: true });
                    make(key);
                }
            }
        }
    }

    /// Whether a finished tile goes into its layer.
    ///
    /// One that the field has outdated meanwhile does, and is asked for again: it is newer than
    /// what is shown, and ground that changes in every frame would otherwise never be redrawn.
    pub fn accept(&mut self, key: TileKey, viewer: DVec2) -> bool {
        let wanted = self
            .tiles_near(key.level, viewer, FETCH_REACH)
            .contains(key.index);
        let slot = &mut self.slots[key.layer()];
        let arrived = slot.coming.take();
        if wanted {
            slot.held = arrived;
        }
        wanted
    }

    /// For a tile that could not be made. It is asked for again, if it is still needed.
    pub fn abandon(&mut self, key: TileKey) {
        (self.slots[key.layer()].coming).take_if(|coming| coming.key == key);
    }

    /// Outdates the tiles that were made from samples in `cells`, reading `margin` beyond their own.
    pub fn invalidate(&mut self, cells: Area, margin: i64) {
        for (level, slots) in self.slots.chunks_mut(LEVEL_LAYERS).enumerate() {
            // Heights are fitted to samples half a cell apart.
            let changed = cells.vertices(spacing(level) / 2.0);
            let entries = slots
                .iter_mut()
                .flat_map(|slot| [&mut slot.held, &mut slot.coming]);
            for entry in entries.flatten() {
                let read = Span {
                    min: 2 * (entry.key.index * self.tile_cells - margin),
                    max: 2 * ((entry.key.index + 1) * self.tile_cells + margin),
                };
                entry.current &= !read.overlaps(changed);
            }
        }
    }

    /// The finest level that, like all coarser ones, holds its `needed` tiles.
    pub fn finest(&self, needed: impl Fn(usize) -> Span) -> Option<usize> {
        let holds = |key: TileKey| {
            self.slots[key.layer()]
                .held
                .is_some_and(|held| held.key == key)
        };
        let complete = |&level: &usize| {
            needed(level)
                .iter()
                .all(|index| holds(TileKey { level, index }))
        };
        (0..self.levels()).rev().take_while(complete).last()
    }
}
