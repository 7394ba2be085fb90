//! Edits into lines.

use std::borrow::Cow;

use glam::I64Vec2;
use rayon::prelude::*;

use super::anchors::{PLOTS, Plot, ROWS};
use super::{Anchors, COPIES, END, FORMAT, LAYER, TILE, TileLine};
use super::{implied_label, place_note, record};
use crate::field::sculpt::paint::{PAINT_LAYERS, members};
use crate::field::sculpt::palette::Label;
use crate::field::sculpt::tile::{SIDE, Tile};
use crate::field::stored::pack::Packer;
use crate::field::stored::{FEW_TILES, copies};
use crate::field::{CopyEdit, Sculpt};
use crate::math::{Area, mix_bits};

type Record<'a> = (Plot, Cow<'a, str>);

/// On the current thread pool, unless they are few.
fn each_packed<'a, T: Sync>(
    items: &[T],
    make: impl Fn(&mut Packer, &T) -> Record<'a> + Send + Sync,
) -> Vec<Record<'a>> {
    if items.len() > FEW_TILES {
        return items.par_iter().map_init(Packer::default, make).collect();
    }
    let mut packer = Packer::default();
    items.iter().map(|it| make(&mut packer, it)).collect()
}

impl Sculpt {
    /// Whether [`Self::to_text`] is sure to use no thread but the calling one.
    pub fn is_small(&self) -> bool {
        self.tile_count().max(self.copies.count()) <= FEW_TILES
    }

    /// Compresses the tiles that have changed since they last were, on the current thread pool
    /// unless they are few.
    pub fn to_text(&self, anchors: Anchors) -> String {
        let labels = self.distinct_labels();
        let mut records = each_packed(&self.tiles_with(|_| true), |packer, &(key, tile)| {
            self.tile_record(key, tile, &labels, packer)
        });
        records.extend(self.copy_records());
        records.sort_by_key(|it| it.0);

        let length: usize = records.iter().map(|it| it.1.len() + 1).sum();
        let mut out = String::with_capacity(length + length / 8);
        out += &format!("format {FORMAT}, anchors {}\n", anchors.0);
        self.write_labels(&labels, anchors, &mut out);
        let mut records = records.into_iter().peekable();
        for row in 0..ROWS {
            anchors.write_fixed(row, &mut out);
            while let Some(&(first, _)) = records.peek().filter(|it| it.0.row == row) {
                // One more, which parts the last plot from the next district.
                for plot in (0..=PLOTS).map(|within| Plot { within, ..first }) {
                    anchors.write_plot(plot, &mut out);
                    while let Some((_, line)) = records.next_if(|it| it.0 == plot) {
                        out.extend([&line, "\n"]);
                    }
                }
            }
        }
        out + END + "\n"
    }

    /// The label of each slot. Painted ones that differ have different keys.
    fn distinct_labels(&self) -> [Label; PAINT_LAYERS] {
        let mut labels = self.palette.0;
        for slot in self.used_slots() {
            let earlier = || self.used_slots().take_while(|&it| it < slot);
            while earlier()
                .any(|it| labels[it].key == labels[slot].key && labels[it] != labels[slot])
            {
                labels[slot].key = mix_bits(labels[slot].key);
            }
        }
        labels
    }

    /// A layer's record is the same whether it is painted or not, and whichever slot it has.
    fn write_labels(&self, labels: &[Label], anchors: Anchors, out: &mut String) {
        let others = labels
            .iter()
            .filter(|it| self.has_paint() && !it.is_only_a_number());
        let mut listed = Vec::from_iter(self.used_slots().map(|it| &labels[it]).chain(others));
        listed.sort_by_key(|it| it.key);
        listed.dedup_by_key(|it| it.key);
        listed.retain(|it| **it != implied_label(it.key));
        let indices = (0..PAINT_LAYERS as u8).map(Some).chain([None]);
        for (number, index) in (ROWS..).zip(indices) {
            anchors.write_fixed(number, out);
            for label in listed.iter().filter(|it| it.index == index) {
                let note = index.map_or("deleted".into(), |it| it.to_string());
                let bytes = label.to_words().map(u64::to_le_bytes).concat();
                out.extend([&record(LAYER, &note, bytes), "\n"]);
            }
        }
    }

    fn tile_record<'a>(
        &self,
        key: I64Vec2,
        tile: &'a Tile,
        labels: &[Label],
        packer: &mut Packer,
    ) -> Record<'a> {
        let corner = (key * SIDE).as_dvec2() * self.cell_size;
        let mut make = || {
            let painted = tile.clone().summarised().map_or(0, |it| it.1.painted);
            let keys: Box<[_]> = members(painted).map(|it| (it, labels[it].key)).collect();
            let mut own = Vec::from_iter(keys.iter().map(|it| it.1));
            own.sort_unstable();
            own.dedup();
            // Slots differ from branch to branch, so the tile gets slots of its own.
            let place = |slot: usize| Some(own.binary_search(&labels[slot].key).ok()? as u8);
            let moved = tile.with_paint_moved(painted, place);
            let mut bytes = Vec::from(self.cell_size.to_le_bytes());
            bytes.push(own.len() as u8);
            bytes.extend(own.iter().flat_map(|it| it.to_le_bytes()));
            bytes.extend(packer.pack(key, moved.as_ref().unwrap_or(tile)));
            let text = record(TILE, &place_note(corner), bytes).into();
            TileLine { keys, text }
        };
        let kept = tile.line.0.get_or_init(&mut make);
        let text = match kept.keys.iter().all(|&(slot, key)| labels[slot].key == key) {
            true => Cow::Borrowed(&*kept.text),
            false => Cow::Owned(make().text.into()),
        };
        (Plot::under(corner), text)
    }

    fn copy_records(&self) -> Vec<Record<'static>> {
        let edits = self.copies.within(Area::EVERYWHERE);
        let mut edits: Vec<(Plot, &CopyEdit)> =
            edits.map(|it| (Plot::under(it.position), it)).collect();
        edits.sort_by_key(|it| it.0);
        let plots = Vec::from_iter(edits.chunk_by(|a, b| a.0 == b.0));
        each_packed(&plots, |packer, edits| {
            let bytes = packer.deflate(&copies::to_bytes(edits.iter().map(|it| it.1)));
            let note = place_note(Plot::corner_under(edits[0].1.position));
            (edits[0].0, record(COPIES, &note, bytes).into())
        })
    }
}
