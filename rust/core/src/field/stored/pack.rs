//! Edits into bytes.

use glam::I64Vec2;
use miniz_oxide::deflate::core::{
    CompressorOxide, TDEFLFlush, TDEFLStatus, compress_to_output, create_comp_flags_from_zip_params,
};
use rayon::prelude::*;

use super::{ALL, CONTAINER, FEW_TILES, copies};
use crate::field::sculpt::paint::{BANK, PAINT_LAYERS};
use crate::field::sculpt::palette::Label;
use crate::field::sculpt::tile::{Plane, Tile, VERTICES};
use crate::field::{Packet, Sculpt, Section};
use crate::math::Area;
use crate::raster::container::{self, Container};

/// The tiles of one call to [`Sculpt::prepack`], which is a few milliseconds.
const PREPACK_BATCH: usize = 64;

impl Packet {
    /// Whether [`Self::to_bytes`] is sure to use no thread but the calling one.
    pub fn is_small(&self) -> bool {
        let counts = self.sections.iter().map(|it| it.sculpt.tile_count());
        counts.sum::<usize>() <= FEW_TILES
    }

    /// Compresses the tiles that have changed since they last were, on the current thread pool
    /// unless they are few.
    pub fn to_bytes(&self) -> Vec<u8> {
        let formats = self.sections.iter().map(|it| it.sculpt.least_format());
        let format = formats.max().unwrap_or(2);
        let slots = if format > 2 { PAINT_LAYERS } else { BANK };
        let mut bytes = vec![0; container::HEADER];
        let Area { min, max } = self.area.unwrap_or(ALL);
        let corners = [min.x, min.y, max.x, max.y].map(f64::to_le_bytes);
        bytes.extend(corners.as_flattened());
        for section in &self.sections {
            pack_section(section, slots, &mut bytes);
            if format >= 4 {
                copies::pack(&section.sculpt.copies, &mut bytes);
            }
        }
        Container {
            format,
            ..CONTAINER
        }
        .seal(&mut bytes);
        bytes
    }
}

impl Sculpt {
    /// Compresses some tiles ahead of a save, on the calling thread, for this sculpt and all its
    /// copies. True if more are left.
    pub fn prepack(&self) -> bool {
        let (mut packer, mut left) = (Packer::default(), PREPACK_BATCH);
        !self.tiles.sweep(|key, tile| {
            if !tile.is_packed() && left > 0 {
                packer.pack(key, tile);
                left -= 1;
            }
            tile.is_packed()
        })
    }

    /// The oldest format that holds it, so that older versions can read what they know.
    fn least_format(&self) -> u32 {
        let summary = self.tiles.summary();
        if summary.tinted || summary.wet {
            5
        } else if !self.copies.is_empty() {
            4
        } else if self.palette.room(summary.painted) > BANK {
            3
        } else {
            2
        }
    }
}

impl Tile {
    fn is_packed(&self) -> bool {
        self.packed.0.get().is_some()
    }

    fn stored_sublayers(&self) -> usize {
        let has_first = !self.under.is_empty() || self.holes.is_some() || self.tint.is_some();
        self.over.len() + usize::from(has_first)
    }
}

/// `slots` is how many the format has.
fn pack_section(section: &Section, slots: usize, out: &mut Vec<u8>) {
    let blank = Sculpt::default();
    let sculpt = Some(&section.sculpt)
        .filter(|it| !it.tiles.is_empty())
        .unwrap_or(&blank);
    let tiles = sculpt.tiles_with(|_| true);
    let changed: Vec<_> = tiles.iter().filter(|it| !it.1.is_packed()).collect();
    if changed.len() > FEW_TILES {
        (changed.par_iter()).for_each_init(Packer::default, |packer, &&(key, tile)| {
            packer.pack(key, tile);
        });
    }
    let labels = || {
        let labels = (0..slots as u8).zip(sculpt.palette.0);
        labels.filter(|&(slot, label)| {
            let fits = slots > BANK || !label.is_wide();
            sculpt.has_paint() && fits && label != Label::numbered(slot)
        })
    };
    let labelled = labels().fold(0_u32, |bits, (slot, _)| bits | 1 << slot);
    let sublayers: usize = tiles.iter().map(|it| it.1.stored_sublayers()).sum();
    out.extend(sculpt.cell_size.to_le_bytes());
    out.extend([u8::from(section.enabled), section.blend as u8]);
    out.extend(&labelled.to_le_bytes()[..slots / 8]);
    out.extend((sublayers as u32).to_le_bytes());
    let words = labels().flat_map(|(_, label)| label.to_words());
    out.extend(words.flat_map(u64::to_le_bytes));
    let mut packer = Packer::default();
    for (key, tile) in tiles {
        out.extend_from_slice(packer.pack(key, tile));
    }
}

/// Keeps its compressor from tile to tile, as making one costs more than using it.
#[derive(Default)]
pub(super) struct Packer {
    compressor: Option<Box<CompressorOxide>>,
}

impl Packer {
    /// All the tile's sublayers, which are the same from format 2 on.
    pub(super) fn pack<'a>(&mut self, key: I64Vec2, tile: &'a Tile) -> &'a [u8] {
        tile.packed.0.get_or_init(|| {
            let mut bytes = Vec::new();
            for (index, sublayer) in tile.sublayers().enumerate() {
                let (mut data, is_over) = (Vec::new(), index > 0);
                let [low, high] = &sublayer.paint.0;
                let rise = pack_plane(&sublayer.rise, f32::to_le_bytes, &mut data);
                let low = pack_plane(low, |bank| bank, &mut data);
                let holes = pack_plane(
                    if is_over { &None } else { &tile.holes },
                    |open| [u8::from(open)],
                    &mut data,
                );
                let high = pack_plane(high, |bank| bank, &mut data);
                let tint = if is_over { &None } else { &tile.tint };
                let tint = pack_plane(tint, |bytes| bytes, &mut data);
                if data.is_empty() {
                    continue;
                }
                let data = self.deflate(&data);
                bytes.extend(key.to_array().map(i64::to_le_bytes).as_flattened());
                bytes.push(
                    (rise | low << 2 | high << 5) << u8::from(is_over) | holes << 4 | tint << 7,
                );
                let lengths = [sublayer.paths.len(), data.len()];
                bytes.extend(lengths.map(|it| (it as u32).to_le_bytes()).as_flattened());
                bytes.extend(sublayer.paths.iter().flat_map(|name| name.to_le_bytes()));
                bytes.extend(data);
            }
            bytes.into()
        })
    }

    pub(super) fn deflate(&mut self, data: &[u8]) -> Vec<u8> {
        self.compressor.iter_mut().for_each(|used| used.reset());
        let fresh = || CompressorOxide::new(create_comp_flags_from_zip_params(3, 0, 0)).into();
        let (compressor, mut out) = (self.compressor.get_or_insert_with(fresh), Vec::new());
        let (status, _) = compress_to_output(compressor, data, TDEFLFlush::Finish, |bytes| {
            out.extend_from_slice(bytes);
            true
        });
        assert_eq!(status, TDEFLStatus::Done, "a vector takes any output");
        out
    }
}

/// 1 if there is such a plane, and else 0.
fn pack_plane<T: Copy, const N: usize>(
    plane: &Plane<T>,
    bytes: impl Fn(T) -> [u8; N],
    out: &mut Vec<u8>,
) -> u8 {
    let Some(values) = plane else {
        return 0;
    };
    let start = out.len();
    out.resize(start + N * VERTICES, 0);
    let (rows, mut last) = (out[start..].as_chunks_mut::<VERTICES>().0, [0; N]);
    for (vertex, &value) in values.iter().enumerate() {
        let now = bytes(value);
        for (byte, row) in rows[..N].iter_mut().enumerate() {
            row[vertex] = now[byte].wrapping_sub(last[byte]);
        }
        last = now;
    }
    1
}
