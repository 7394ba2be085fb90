//! Which ground layer each of a sculpt's paint weights belongs to.

use std::sync::Arc;

use super::paint::{BANK, PAINT_LAYERS, Paint, UNPAINTED, members};
use super::tile::{Tile, VERTICES};
use crate::field::Sculpt;

/// What a ground layer can be known by. Each is 0 where it has none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Traits {
    /// Saved with the layer, and new in each run for one that a script makes.
    pub id: u64,
    /// A hash of its file or name.
    pub name: u64,
    /// A hash of its colour and texture.
    pub look: u64,
}

impl Traits {
    /// The same on every machine, and 0 only for no bytes.
    pub fn hash(bytes: &[u8]) -> u64 {
        u64::from(crc32fast::hash(bytes)) | (bytes.len() as u64) << 32
    }
}

/// How paint, a path or a scatter names a ground layer. A `LayerRegistry` finds it again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Label {
    /// Never changes, so that a registry can remember which layer it took the label for.
    pub(crate) key: u64,
    pub(crate) traits: Traits,
    /// Where the layer was last seen in its list. `None` once it has been deleted.
    pub index: Option<u8>,
}

impl Label {
    pub const WORDS: usize = 5;

    /// For a layer of which only the index is known.
    pub fn numbered(index: u8) -> Self {
        // A registry adds multiples of `BANK` to a key that is taken, so the banks lie far apart.
        let (bank, within) = (
            u64::from(index) / BANK as u64,
            u64::from(index) % BANK as u64,
        );
        Self {
            key: bank << 31 | within,
            traits: Traits::default(),
            index: Some(index),
        }
    }

    pub fn is_only_a_number(&self) -> bool {
        self.traits == Traits::default()
    }

    /// Whether its index is one that the first stored formats do not have.
    pub(crate) fn is_wide(&self) -> bool {
        self.index.is_some_and(|index| usize::from(index) >= BANK)
    }

    pub fn to_words(self) -> [u64; Self::WORDS] {
        let Traits { id, name, look } = self.traits;
        let place = self.index.map_or(0, |index| u64::from(index) + 1);
        [self.key, id, name, look, place]
    }

    pub fn from_words(words: &[u64]) -> Option<Self> {
        let [key, id, name, look, place] = words.try_into().ok()?;
        (place <= PAINT_LAYERS as u64).then(|| Self {
            key,
            traits: Traits { id, name, look },
            index: (place as u8).checked_sub(1),
        })
    }
}

/// The slots that hold no paint name the other layers of the list, which tells a later run that
/// those are not the painted ones.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Palette(pub [Label; PAINT_LAYERS]);

impl Default for Palette {
    fn default() -> Self {
        Self(std::array::from_fn(|slot| Label::numbered(slot as u8)))
    }
}

impl Palette {
    #[inline]
    pub(crate) fn by_layer(&self, paint: Paint) -> Paint {
        moved(paint, |slot| self.0[slot].index)
    }

    /// The slots that are open to a sculpt with paint in those that are `used`. It keeps to the
    /// first bank, and so to format 2, until it paints a layer that this format does not have.
    pub(crate) fn room(&self, used: u32) -> usize {
        match members(used).any(|slot| slot >= BANK || self.0[slot].is_wide()) {
            true => PAINT_LAYERS,
            false => BANK,
        }
    }
}

#[inline]
fn moved(paint: Paint, place: impl Fn(usize) -> Option<u8>) -> Paint {
    let mut out = UNPAINTED;
    for (bank, &weights) in paint.as_chunks::<BANK>().0.iter().enumerate() {
        let mut left = u128::from_le_bytes(weights);
        while left != 0 {
            let slot = left.trailing_zeros() as usize / 8;
            left &= !(0xff << (8 * slot));
            if let Some(place) = place(bank * BANK + slot) {
                out[usize::from(place)] += weights[slot];
            }
        }
    }
    out
}

impl Tile {
    /// A copy after [`Self::move_paint`]. `None` if each of the `painted` slots stays.
    pub(crate) fn with_paint_moved(
        &self,
        painted: u32,
        place: impl Fn(usize) -> Option<u8>,
    ) -> Option<Self> {
        members(painted).find(|&slot| place(slot) != Some(slot as u8))?;
        let mut moved = self.clone();
        moved.move_paint(place);
        Some(moved.summarised().map_or_else(Self::default, |it| it.0))
    }

    /// Moves the paint of each slot to another, or drops it.
    pub(super) fn move_paint(&mut self, place: impl Fn(usize) -> Option<u8>) {
        for sublayer in self
            .sublayers_mut()
            .filter(|sublayer| !sublayer.paint.is_empty())
        {
            for index in 0..VERTICES {
                let paint = moved(sublayer.paint.get(index), &place);
                sublayer.paint.set(index, paint);
            }
        }
    }
}

impl Sculpt {
    pub fn has_paint(&self) -> bool {
        self.tiles.summary().painted != 0
    }

    /// Whether its paint names the same layers in the same way as that of `other`.
    pub fn is_labelled_like(&self, other: &Self) -> bool {
        self.tiles.summary().painted == other.tiles.summary().painted
            && (Arc::ptr_eq(&self.palette, &other.palette) || self.palette == other.palette)
    }

    pub fn label_like(&mut self, other: &Self) {
        self.palette = other.palette.clone();
    }

    /// The slots that hold paint.
    pub(crate) fn used_slots(&self) -> impl Iterator<Item = usize> + use<> {
        members(self.tiles.summary().painted)
    }

    /// A bit for each ground layer that shows.
    pub(crate) fn painted_layers(&self) -> u32 {
        let layers = self.used_slots().filter_map(|it| self.palette.0[it].index);
        layers.fold(0, |bits, layer| bits | 1 << layer)
    }

    /// A bit for each slot whose paint now shows as another layer.
    pub(super) fn slots_moved_since(&self, older: &Self) -> u32 {
        let moved = |&slot: &usize| self.palette.0[slot].index != older.palette.0[slot].index;
        let slots = self.used_slots().filter(moved);
        slots.fold(0, |bits, slot| bits | 1 << slot) & older.tiles.summary().painted
    }

    /// The slot that paints the layer of `label`. It is given one if it has none.
    pub fn slot_for(&mut self, label: Label) -> u8 {
        loop {
            if let Some(slot) = self.find_slot(label, self.tiles.summary().painted) {
                return slot;
            }
            // If each slot shows another layer, there is one for any label that shows.
            assert!(self.free_a_slot(), "a deleted layer cannot be painted");
        }
    }

    /// Like [`Self::slot_for`], but it keeps a label that has been made ready.
    pub(crate) fn slot_showing(&mut self, layer: u8) -> u8 {
        let is_first_bank_full = self.tiles.summary().painted.trailing_ones() as usize >= BANK;
        let open = if is_first_bank_full {
            PAINT_LAYERS
        } else {
            BANK
        };
        let mut slots = self.used_slots().chain(0..open);
        let slot = slots.find(|&slot| self.palette.0[slot].index == Some(layer));
        slot.map_or_else(|| self.slot_for(Label::numbered(layer)), |slot| slot as u8)
    }

    /// Like [`Self::slot_for`], but `None` if all slots are `used` for other layers.
    pub(super) fn find_slot(&mut self, label: Label, used: u32) -> Option<u8> {
        let is_used = |slot: usize| used >> slot & 1 == 1;
        let is_same = |slot: usize| match (self.palette.0[slot], label.index) {
            (own, None) => own.key == label.key && own.index.is_none(),
            (own, index) => own.index == index,
        };
        let room = match label.is_wide() {
            true => PAINT_LAYERS,
            false => self.palette.room(used),
        };
        let usable = (0..room).filter(|&slot| is_same(slot) || !is_used(slot));
        let slot = usable.min_by_key(|&slot| {
            let names_another = !self.palette.0[slot].is_only_a_number();
            (!is_used(slot), slot / BANK, !is_same(slot), names_another)
        })?;
        if !is_used(slot) && self.palette.0[slot] != label {
            Arc::make_mut(&mut self.palette).0[slot] = label;
        }
        Some(slot as u8)
    }

    /// Joins two slots that show the same layer, or else drops the paint of a deleted layer. False if
    /// there is neither.
    pub(super) fn free_a_slot(&mut self) -> bool {
        let (labels, used) = (self.palette.0, self.used_slots().collect::<Vec<_>>());
        let twin = |slot: usize| {
            let index = labels[slot].index?;
            let is_twin = |&&it: &&usize| it < slot && labels[it].index == Some(index);
            used.iter().find(is_twin).map(|&it| it as u8)
        };
        let doubled = used.iter().find(|&&slot| twin(slot).is_some());
        let deleted = used.iter().find(|&&slot| labels[slot].index.is_none());
        let Some(&freed) = doubled.or(deleted) else {
            return false;
        };
        let heir = twin(freed);
        let place = |slot| {
            if slot == freed {
                heir
            } else {
                Some(slot as u8)
            }
        };
        for (key, _) in self.clone().tiles_with(|it| it.painted >> freed & 1 == 1) {
            self.change_tile(key, |tile| tile.move_paint(place));
        }
        true
    }
}
