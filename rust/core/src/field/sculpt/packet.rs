//! The edits of all of a field's sculpt layers, as a save, a snapshot or a network message has them.

use super::paint::PAINT_LAYERS;
use super::tile::{SIDE, Tile, vertices_of};
use crate::field::{Blend, MAX_COPY_EDITS, MAX_SCULPT_TILES, Sculpt, StoredError};
use crate::math::{Area, Span};

/// From this many layers on, none is added only to keep paint of different cell sizes in order.
/// Else peers that answer each other's packets could add layers for ever.
const MAX_ORDERED_LAYERS: usize = 8;

/// The edits of one sculpt layer, and what about that layer decides where others can go.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub sculpt: Sculpt,
    pub enabled: bool,
    pub blend: Blend,
    /// Not stored.
    pub is_masked: bool,
    /// Whether the layer was added in this run because no other could take an edit. Not stored.
    pub is_automatic: bool,
}

impl Section {
    pub fn of(sculpt: Sculpt) -> Self {
        Self {
            sculpt,
            enabled: true,
            blend: Blend::Add,
            is_masked: false,
            is_automatic: true,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Packet {
    /// The area whose edits it replaces. `None` is the whole field.
    pub area: Option<Area>,
    pub sections: Vec<Section>,
    /// Set for format 1, which replaces one layer only, and only the vertices inside its area.
    pub is_one_layer: bool,
}

impl Packet {
    pub fn whole(sections: Vec<Section>) -> Self {
        Self {
            area: None,
            sections,
            is_one_layer: false,
        }
    }

    /// The edits of `layers` that shape the ground in `area`, or all of them.
    pub fn of(layers: &[Section], area: Option<Area>) -> Self {
        let mut sections = layers.to_vec();
        if let Some(area) = area {
            for Section { sculpt, .. } in &mut sections {
                let whole = std::mem::take(sculpt);
                sculpt.take_on_area(&whole, area);
            }
        }
        while (sections.pop_if(|it| it.is_automatic && it.sculpt.is_empty())).is_some() {}
        Self {
            area,
            ..Self::whole(sections)
        }
    }

    /// Replaces the edits in its area in `layers`, and appends any that it needs. `asked` is the layer
    /// that it was given to. The labels of both sides must be up to date with the same list.
    pub fn apply(
        &self,
        mut layers: Vec<Section>,
        asked: usize,
    ) -> Result<Vec<Section>, StoredError> {
        match (self.area, self.sections.first()) {
            (_, Some(only)) if self.is_one_layer => self.replace_one(only, &mut layers, asked),
            (Some(area), _) => self.replace_area(area, &mut layers),
            (None, _) => self.replace_all(&mut layers),
        }
        let fits = |Section { sculpt, .. }: &Section| {
            sculpt.tile_count() <= MAX_SCULPT_TILES && sculpt.copies.count() <= MAX_COPY_EDITS
        };
        match layers.iter().all(fits) {
            true => Ok(layers),
            false => Err(StoredError::Full),
        }
    }

    fn replace_all(&self, layers: &mut Vec<Section>) {
        let count = layers.len().max(self.sections.len());
        layers.resize(count, Section::of(Sculpt::default()));
        for (index, layer) in layers.iter_mut().enumerate() {
            layer.sculpt = Sculpt::default();
            if let Some(section) = self.sections.get(index).filter(|it| !it.sculpt.is_empty()) {
                layer.sculpt = section.sculpt.clone();
                (layer.enabled, layer.blend) = (section.enabled, section.blend);
            }
        }
    }

    fn replace_area(&self, area: Area, layers: &mut Vec<Section>) {
        layers.iter_mut().for_each(|it| it.sculpt.clear(area));
        let mut taken: Vec<usize> = Vec::new();
        for (index, section) in self.sections.iter().enumerate() {
            if section.sculpt.is_empty() {
                continue;
            }
            let in_order = |at: usize| taken.last().is_none_or(|&last| last < at);
            let fits = |&at: &usize| {
                let layer = &layers[at];
                (section.sculpt.tiles.is_empty() || layer.sculpt.suits(section.sculpt.cell_size))
                    && (layer.enabled, layer.blend) == (section.enabled, section.blend)
                    && (at == index || !layer.is_masked)
                    && !taken.contains(&at)
                    && (in_order(at) || layers.len() >= MAX_ORDERED_LAYERS)
            };
            let fitting = (0..layers.len()).filter(fits);
            let at = fitting.min_by_key(|&at| (!in_order(at), at != index));
            let at = at.unwrap_or_else(|| {
                let sculpt = Sculpt::default();
                layers.push(Section { sculpt, ..*section });
                layers.len() - 1
            });
            layers[at].sculpt.take_on_area(&section.sculpt, area);
            taken.push(at);
        }
    }

    fn replace_one(&self, section: &Section, layers: &mut Vec<Section>, asked: usize) {
        let source = &section.sculpt;
        let has_grid = |it: &Section| !it.sculpt.is_empty() && it.sculpt.suits(source.cell_size);
        // After a change of cell size, the layer that these edits came from is an earlier one.
        let own = &layers[asked];
        let stays = has_grid(own) || own.sculpt.is_empty() && !own.is_automatic;
        let earlier = layers.iter().rposition(|it| it.enabled && has_grid(it));
        let mut at = earlier.filter(|_| !stays).unwrap_or(asked);
        for (index, layer) in layers.iter_mut().enumerate() {
            if index == asked || index == at || index > at && layer.is_automatic {
                let sculpt = &mut layer.sculpt;
                match self.area {
                    Some(area) => sculpt.clear_vertices(area.vertices(sculpt.cell_size)),
                    None => *sculpt = Sculpt::default(),
                }
            }
        }
        let Some(area) = self.area else {
            layers[at].sculpt = source.clone();
            return;
        };
        if !source.is_empty() && !layers[at].sculpt.suits(source.cell_size) {
            at = layers.len();
            layers.push(Section::of(Sculpt::default()));
        }
        (layers[at].sculpt).take_on(source, area.vertices(source.cell_size));
    }
}

impl Sculpt {
    fn take_on_area(&mut self, source: &Self, area: Area) {
        self.take_on(source, source.vertices_under(area));
        self.copies.insert(source.copies.within(area).copied());
    }

    /// Takes on what `source` has at these vertices. It must [suit](Self::suits) that one's grid.
    fn take_on(&mut self, source: &Self, vertices: Span) {
        let mut slots: [_; PAINT_LAYERS] = std::array::from_fn(|slot| Some(slot as u8));
        if self.has_paint() {
            self.find_slots(source, &mut slots);
        } else {
            self.palette = source.palette.clone();
        }
        let moves = (source.used_slots()).any(|slot| slots[slot] != Some(slot as u8));
        for (key, tile) in source.tiles.within(vertices.groups(SIDE)) {
            let mut tile: Tile = tile.clone();
            if moves {
                tile.move_paint(|slot| slots[slot]);
            }
            self.cell_size = source.cell_size;
            self.change_tile(key, |it| {
                it.copy_from(&tile, vertices.within(vertices_of(key)))
            });
        }
    }

    /// Gives each painted slot of `source` one here. Deleted layers get one only if there is room.
    fn find_slots(&mut self, source: &Self, slots: &mut [Option<u8>]) {
        let labels = &source.palette.0;
        let mut wanted: Vec<usize> = source.used_slots().collect();
        wanted.sort_by_key(|&slot| labels[slot].index.is_none());
        'again: loop {
            let mut used = self.tiles.summary().painted;
            for &slot in &wanted {
                slots[slot] = self.find_slot(labels[slot], used);
                match slots[slot] {
                    Some(own) => used |= 1 << own,
                    None if labels[slot].index.is_some() && self.free_a_slot() => continue 'again,
                    None => {}
                }
            }
            return;
        }
    }
}
