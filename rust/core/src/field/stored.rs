//! The form in which scenes, save games and the network carry brush edits.
//!
//! Format 2, little-endian:
//!
//! | Bytes | Holds |
//! | --- | --- |
//! | 12 | `WTSL`, then as u32 the format number and a CRC-32 of all that follows |
//! | 32 | As f64, the least x and z and the greatest x and z of the area that it speaks for |
//! | 16, for each layer | Its cell size as f64, a byte each for `enabled` and the blend, a u16 with a bit for each slot of its palette that has a label, and as u32 its number of sublayers |
//! | 40, for each label | As u64, the words of a `Label`. A slot without one is the ground layer of its own number. |
//! | 25, for each sublayer | The x and z of its tile as i64, a byte with a bit for each plane that it has, and as u32 the number of paths that it lies on and the length of its data |
//! | 8, for each path | Its name |
//! | That length | Its planes, deflated together |
//!
//! The planes are, from bit 0: f32 height changes under and over paths, 16 paint weights under and
//! over paths, and a byte that is 1 in a hole. A plane lists the first byte of each of its 32 by 32
//! vertices, then the second and so on, each as the difference from the byte before it. The sublayers of
//! a tile follow one another from the bottom up.
//!
//! Format 1 has one layer, no labels and no names of paths. After its first 12 bytes come the cell
//! size, the area and, to the end, one sublayer for each tile with the planes both under and over paths.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use rayon::prelude::*;

use super::palette::{Label, Palette};
use super::tile::{Plane, Sublayer, Tile, VERTICES};
use super::{Blend, MAX_HEIGHT, MAX_SCULPT_TILES, Packet, Sculpt, Section, UNNAMED, paint};
use crate::math::Area;
use crate::raster::container::{self, Container, Refusal};

const FORMAT: u32 = 2;
const CONTAINER: Container = Container {
    magic: *b"WTSL",
    format: FORMAT,
};
const MAX_TILE_BYTES: usize = VERTICES * (2 * 4 + 2 * 16 + 1);
/// Past the end of the field at the smallest cell size.
const MAX_KEY: u64 = 1 << 40;

/// More than [`Area::EVERYWHERE`], which a brush at its rim reaches out of.
const ALL: Area = Area {
    min: DVec2::NEG_INFINITY,
    max: DVec2::INFINITY,
};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StoredError {
    #[error("the data is not the edits of a SculptLayer")]
    Foreign,
    #[error("the edits are damaged. Restore them from a backup")]
    Damaged,
    #[error(
        "the edits are stored in format {0}, and this version reads up to format {FORMAT}. Update Wandering Terrain"
    )]
    Newer(u32),
    #[error("the edits would pass the limit of {MAX_SCULPT_TILES} tiles in one layer")]
    Full,
}

impl From<Refusal> for StoredError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Foreign => Self::Foreign,
            Refusal::Newer(format) => Self::Newer(format),
            Refusal::Damaged => Self::Damaged,
        }
    }
}

impl Packet {
    /// Compresses on the current thread pool.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; container::HEADER];
        let Area { min, max } = self.area.unwrap_or(ALL);
        bytes.extend(
            [min.x, min.y, max.x, max.y]
                .map(f64::to_le_bytes)
                .as_flattened(),
        );
        for section in &self.sections {
            pack_section(section, &mut bytes);
        }
        CONTAINER.seal(&mut bytes);
        bytes
    }

    /// Reads any format, on the current thread pool.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, StoredError> {
        let (format, mut body) = CONTAINER.open(bytes)?;
        let packet = match format {
            1 => unpack_format_1(&mut body),
            _ => unpack_format_2(&mut body),
        };
        packet.ok_or(StoredError::Damaged)
    }

    /// Whether `bytes` are whole and in a known format, at a small part of the cost of reading them.
    pub fn check_bytes(bytes: &[u8]) -> Result<(), StoredError> {
        Ok(CONTAINER.open(bytes).map(drop)?)
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn unpack_format_1(bytes: &mut &[u8]) -> Option<Packet> {
    let (cell_size, area) = (unpack_cell_size(bytes)?, unpack_area(bytes)?);
    let mut sublayers = Vec::new();
    while !bytes.is_empty() {
        sublayers.push(PackedSublayer::take(bytes, false)?);
    }
    Some(Packet {
        area,
        sections: vec![Section::of(unpack_sculpt(
            cell_size,
            Palette::default(),
            &sublayers,
        )?)],
        is_one_layer: true,
    })
}

fn unpack_format_2(bytes: &mut &[u8]) -> Option<Packet> {
    let (area, mut sections) = (unpack_area(bytes)?, Vec::new());
    while !bytes.is_empty() {
        let (cell_size, [enabled, blend]) = (unpack_cell_size(bytes)?, take(bytes)?);
        let (labelled, count) = (u16::from_le_bytes(take(bytes)?), unpack_count(bytes)?);
        let mut palette = Palette::default();
        for slot in (0..palette.0.len()).filter(|slot| labelled >> slot & 1 == 1) {
            palette.0[slot] = Label::from_words(&unpack_words(bytes, Label::WORDS)?)?;
        }
        let sublayers = (0..count).map(|_| PackedSublayer::take(bytes, true));
        sections.push(Section {
            enabled: enabled != 0,
            blend: *Blend::ALL.get(usize::from(blend))?,
            ..Section::of(unpack_sculpt(
                cell_size,
                palette,
                &sublayers.collect::<Option<Vec<_>>>()?,
            )?)
        });
    }
    Some(Packet {
        area,
        sections,
        is_one_layer: false,
    })
}

fn unpack_cell_size(bytes: &mut &[u8]) -> Option<f64> {
    Some(f64::from_le_bytes(take(bytes)?)).filter(|size| (1e-3..=1e6).contains(size))
}

fn unpack_area(bytes: &mut &[u8]) -> Option<Option<Area>> {
    let mut number = || take(bytes).map(f64::from_le_bytes);
    let mut corner = || Some(DVec2::new(number()?, number()?)).filter(|at| !at.is_nan());
    let (min, max) = (corner()?, corner()?);
    Some(Some(Area { min, max }).filter(|area| *area != ALL))
}

fn unpack_count(bytes: &mut &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(take(bytes)?) as usize)
}

fn unpack_words(bytes: &mut &[u8], count: usize) -> Option<Vec<u64>> {
    (0..count)
        .map(|_| take(bytes).map(u64::from_le_bytes))
        .collect()
}

struct PackedSublayer<'a> {
    key: I64Vec2,
    planes: u8,
    paths: Vec<u64>,
    data: &'a [u8],
}

impl<'a> PackedSublayer<'a> {
    fn take(bytes: &mut &'a [u8], names_paths: bool) -> Option<Self> {
        let mut index = || take(bytes).map(i64::from_le_bytes);
        let mut index = || index().filter(|index| index.unsigned_abs() < MAX_KEY);
        let key = I64Vec2::new(index()?, index()?);
        let [planes] = take(bytes)?;
        let count = if names_paths { unpack_count(bytes)? } else { 0 };
        let length = unpack_count(bytes)?;
        let mut paths = unpack_words(bytes, count)?;
        paths.extend((!names_paths).then_some(UNNAMED));
        Some(Self {
            key,
            planes,
            paths,
            data: bytes.split_off(..length)?,
        })
    }

    fn unpack_onto(&self, mut tile: Tile) -> Option<Tile> {
        let data = decompress_to_vec_with_limit(self.data, MAX_TILE_BYTES).ok()?;
        let data = &mut data.as_slice();
        let has = |bit: u8| self.planes >> bit & 1 == 1;
        let rise = |bytes| Some(f32::from_le_bytes(bytes)).filter(|it| it.abs() <= MAX_HEIGHT);
        let paint = |weights| Some(weights).filter(|it| paint::total(it) <= 255);
        let mut over = Sublayer::on(self.paths.clone());
        tile.under.rise = unpack_plane(has(0), data, rise)?.or(tile.under.rise);
        over.rise = unpack_plane(has(1), data, rise)?;
        tile.under.paint = unpack_plane(has(2), data, paint)?.or(tile.under.paint);
        over.paint = unpack_plane(has(3), data, paint)?;
        tile.holes = unpack_plane(has(4), data, |[open]| Some(open != 0))?.or(tile.holes);
        tile.over.push(over);
        (data.is_empty() && self.planes >> 5 == 0).then_some(tile)
    }
}

fn unpack_sculpt(cell_size: f64, palette: Palette, sublayers: &[PackedSublayer]) -> Option<Sculpt> {
    let tiles: Vec<_> = sublayers.chunk_by(|a, b| a.key == b.key).collect();
    if tiles.len() > MAX_SCULPT_TILES {
        return None;
    }
    let tiles = tiles.into_par_iter().map(|sublayers| {
        let tile = (sublayers.iter())
            .try_fold(Tile::default(), |tile, sublayer| sublayer.unpack_onto(tile))?;
        Some((sublayers[0].key, tile.summarised()))
    });
    let mut sculpt = Sculpt {
        cell_size,
        palette: Arc::new(palette),
        ..Sculpt::default()
    };
    for (key, tile) in tiles.collect::<Option<Vec<_>>>()? {
        sculpt.tiles.set(key, tile);
    }
    Some(sculpt)
}

fn pack_section(section: &Section, out: &mut Vec<u8>) {
    let blank = Sculpt::default();
    let sculpt = Some(&section.sculpt)
        .filter(|it| !it.is_empty())
        .unwrap_or(&blank);
    let tiles = sculpt.tiles_with(|_| true).into_par_iter();
    let sublayers: Vec<Vec<u8>> = tiles.flat_map_iter(pack_tile).collect();
    let labels = || {
        let slots = (0..).zip(sculpt.palette.0).filter(|_| sculpt.has_paint());
        slots.filter(|&(slot, label)| label != Label::numbered(slot))
    };
    let labelled = labels().fold(0_u16, |bits, (slot, _)| bits | 1 << slot);
    out.extend(sculpt.cell_size.to_le_bytes());
    out.extend([u8::from(section.enabled), section.blend as u8]);
    out.extend(labelled.to_le_bytes());
    out.extend((sublayers.len() as u32).to_le_bytes());
    out.extend(
        labels()
            .flat_map(|(_, it)| it.to_words())
            .flat_map(u64::to_le_bytes),
    );
    sublayers.iter().for_each(|sublayer| out.extend(sublayer));
}

fn pack_tile((key, tile): (I64Vec2, &Tile)) -> impl Iterator<Item = Vec<u8>> {
    tile.sublayers()
        .enumerate()
        .filter_map(move |(index, sublayer)| {
            let (mut data, is_over) = (Vec::new(), index > 0);
            let rise = pack_plane(&sublayer.rise, f32::to_le_bytes, &mut data);
            let paint = pack_plane(&sublayer.paint, |paint| paint, &mut data);
            let holes = !is_over && pack_plane(&tile.holes, |open| [u8::from(open)], &mut data);
            let planes = (u8::from(rise) | u8::from(paint) << 2) << u8::from(is_over);
            (!data.is_empty()).then(|| {
                let data = compress_to_vec(&data, 3);
                let mut bytes = key.to_array().map(i64::to_le_bytes).concat();
                bytes.push(planes | u8::from(holes) << 4);
                bytes.extend(
                    [sublayer.paths.len(), data.len()]
                        .map(|it| (it as u32).to_le_bytes())
                        .concat(),
                );
                bytes.extend(sublayer.paths.iter().flat_map(|name| name.to_le_bytes()));
                bytes.extend(data);
                bytes
            })
        })
}

fn pack_plane<T: Copy, const N: usize>(
    plane: &Plane<T>,
    bytes: impl Fn(T) -> [u8; N],
    out: &mut Vec<u8>,
) -> bool {
    let Some(values) = plane else {
        return false;
    };
    for byte in 0..N {
        let mut last = 0;
        out.extend(values.iter().map(|&value| {
            let byte = bytes(value)[byte];
            byte.wrapping_sub(std::mem::replace(&mut last, byte))
        }));
    }
    true
}

fn unpack_plane<T: Copy + Default, const N: usize>(
    present: bool,
    data: &mut &[u8],
    value: impl Fn([u8; N]) -> Option<T>,
) -> Option<Plane<T>> {
    if !present {
        return Some(None);
    }
    let differences = data.split_off(..N * VERTICES)?;
    let (mut values, mut bytes) = ([T::default(); VERTICES], [0_u8; N]);
    for (vertex, out) in values.iter_mut().enumerate() {
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte = byte.wrapping_add(differences[index * VERTICES + vertex]);
        }
        *out = value(bytes)?;
    }
    Some(Some(Arc::new(values)))
}
