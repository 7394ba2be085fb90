//! Bytes of any format into edits.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use rayon::prelude::*;

use super::{ALL, CONTAINER, FEW_TILES, StoredError, copies};
use crate::field::sculpt::paint::{self, BANK, PAINT_LAYERS, members};
use crate::field::sculpt::palette::{Label, Palette};
use crate::field::sculpt::tile::{Plane, Sublayer, Tile, VERTICES};
use crate::field::{Blend, MAX_HEIGHT, MAX_SCULPT_TILES, Packet, Sculpt, Section, UNNAMED};
use crate::math::Area;

const MAX_TILE_BYTES: usize = VERTICES * (2 * 4 + 2 * PAINT_LAYERS + 1 + 5);
/// Past the end of the field at the smallest cell size.
const MAX_KEY: u64 = 1 << 40;
/// Longer data is not small, and is not looked into to say so.
const MAX_SMALL_BYTES: usize = 1 << 18;

impl Packet {
    /// Reads any format, on the current thread pool unless the tiles are few.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, StoredError> {
        Contents::of(bytes)?.unpack().ok_or(StoredError::Damaged)
    }

    /// Whether [`Self::from_bytes`] is sure to use no thread but the calling one.
    pub fn is_small_bytes(bytes: &[u8]) -> bool {
        let is_large = |contents: Contents| {
            let counts = contents.sections.iter().map(|it| it.tiles().count());
            counts.sum::<usize>() > FEW_TILES
        };
        bytes.len() <= MAX_SMALL_BYTES && !Contents::of(bytes).is_ok_and(is_large)
    }

    /// Whether `bytes` are whole and in a known format, at a small part of the cost of reading them.
    pub fn check_bytes(bytes: &[u8]) -> Result<(), StoredError> {
        Ok(CONTAINER.open(bytes).map(drop)?)
    }
}

/// A packet whose tiles are still compressed.
struct Contents<'a> {
    format: u32,
    area: Option<Area>,
    sections: Vec<PackedSection<'a>>,
}

impl<'a> Contents<'a> {
    fn of(bytes: &'a [u8]) -> Result<Self, StoredError> {
        let (format, mut body) = CONTAINER.open(bytes)?;
        let contents = match format {
            1 => Self::take_format_1(&mut body),
            _ => Self::take(&mut body, format),
        };
        contents.ok_or(StoredError::Damaged)
    }

    fn take_format_1(bytes: &mut &'a [u8]) -> Option<Self> {
        let (cell_size, area) = (unpack_cell_size(bytes)?, unpack_area(bytes)?);
        let mut sublayers = Vec::new();
        while !bytes.is_empty() {
            sublayers.push(PackedSublayer::take(bytes, 1)?);
        }
        let empty = Section::of(Sculpt {
            cell_size,
            ..Sculpt::default()
        });
        Some(Self {
            format: 1,
            area,
            sections: vec![PackedSection {
                empty,
                sublayers,
                copies: None,
            }],
        })
    }

    fn take(bytes: &mut &'a [u8], format: u32) -> Option<Self> {
        let (area, mut sections) = (unpack_area(bytes)?, Vec::new());
        while !bytes.is_empty() {
            sections.push(PackedSection::take(bytes, format)?);
        }
        Some(Self {
            format,
            area,
            sections,
        })
    }

    fn unpack(self) -> Option<Packet> {
        let sections = self.sections.iter().map(PackedSection::unpack);
        Some(Packet {
            area: self.area,
            sections: sections.collect::<Option<_>>()?,
            is_one_layer: self.format == 1,
        })
    }
}

struct PackedSection<'a> {
    /// All but the tiles.
    empty: Section,
    sublayers: Vec<PackedSublayer<'a>>,
    copies: Option<&'a [u8]>,
}

impl<'a> PackedSection<'a> {
    fn take(bytes: &mut &'a [u8], format: u32) -> Option<Self> {
        let (cell_size, [enabled, blend]) = (unpack_cell_size(bytes)?, take(bytes)?);
        let labelled = match format {
            2 => u16::from_le_bytes(take(bytes)?).into(),
            _ => u32::from_le_bytes(take(bytes)?),
        };
        let (count, mut palette) = (unpack_count(bytes)?, Palette::default());
        for slot in members(labelled) {
            let label = Label::from_words(&unpack_words(bytes, Label::WORDS)?);
            palette.0[slot] = label.filter(|it| format > 2 || !it.is_wide())?;
        }
        let sublayers = (0..count).map(|_| PackedSublayer::take(bytes, format));
        let sublayers = sublayers.collect::<Option<_>>()?;
        let copies = match format {
            ..4 => None,
            _ => Some(unpack_count(bytes).and_then(|length| bytes.split_off(..length))?),
        };
        Some(Self {
            sublayers,
            copies,
            empty: Section {
                enabled: enabled != 0,
                blend: *Blend::ALL.get(usize::from(blend))?,
                ..Section::of(Sculpt {
                    cell_size,
                    palette: Arc::new(palette),
                    ..Sculpt::default()
                })
            },
        })
    }

    fn tiles(&self) -> impl Iterator<Item = &[PackedSublayer<'a>]> {
        self.sublayers.chunk_by(|a, b| a.key == b.key)
    }

    fn unpack(&self) -> Option<Section> {
        let tiles: Vec<_> = self.tiles().collect();
        if tiles.len() > MAX_SCULPT_TILES {
            return None;
        }
        let unpack = |sublayers: &[PackedSublayer]| {
            let tile = (sublayers.iter())
                .try_fold(Tile::default(), |tile, sublayer| sublayer.unpack_onto(tile))?;
            Some((sublayers[0].key, tile.summarised()))
        };
        let tiles: Option<Vec<_>> = match tiles.len() > FEW_TILES {
            true => tiles.into_par_iter().map(unpack).collect(),
            false => tiles.into_iter().map(unpack).collect(),
        };
        let mut section = self.empty.clone();
        for (key, tile) in tiles? {
            section.sculpt.tiles.set(key, tile);
        }
        if let Some(data) = self.copies {
            section.sculpt.copies = copies::unpack(data)?;
        }
        Some(section)
    }
}

struct PackedSublayer<'a> {
    key: I64Vec2,
    planes: u8,
    paths: Vec<u64>,
    data: &'a [u8],
}

impl<'a> PackedSublayer<'a> {
    fn take(bytes: &mut &'a [u8], format: u32) -> Option<Self> {
        let names_paths = format > 1;
        let known_planes = match format {
            ..3 => 0x1f,
            3 | 4 => 0x7f,
            _ => 0xff,
        };
        let mut index = || take(bytes).map(i64::from_le_bytes);
        let mut index = || index().filter(|index| index.unsigned_abs() < MAX_KEY);
        let key = I64Vec2::new(index()?, index()?);
        let [planes] = take(bytes).filter(|[planes]| planes & !known_planes == 0)?;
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
        let bank = Some::<[u8; BANK]>;
        let mut over = Sublayer::on(self.paths.clone());
        tile.under.rise = unpack_plane(has(0), data, rise)?.or(tile.under.rise);
        over.rise = unpack_plane(has(1), data, rise)?;
        let [low, high] = tile.under.paint.0;
        let low = unpack_plane(has(2), data, bank)?.or(low);
        over.paint.0[0] = unpack_plane(has(3), data, bank)?;
        tile.holes = unpack_plane(has(4), data, |[open]| Some(open != 0))?.or(tile.holes);
        tile.under.paint.0 = [low, unpack_plane(has(5), data, bank)?.or(high)];
        over.paint.0[1] = unpack_plane(has(6), data, bank)?;
        tile.tint = unpack_plane(has(7), data, Some)?.or(tile.tint);
        let is_sound = [&tile.under.paint, &over.paint].iter().all(|paint| {
            paint.is_empty() || (0..VERTICES).all(|it| paint::total(&paint.get(it)) <= 255)
        });
        tile.over.push(over);
        (data.is_empty() && is_sound).then_some(tile)
    }
}

/// One tile, whose sublayers in format 5 are all of `bytes`.
pub(super) fn unpack_tile(bytes: &mut &[u8]) -> Option<(I64Vec2, Tile)> {
    let first = PackedSublayer::take(bytes, 5)?;
    let mut tile = first.unpack_onto(Tile::default())?;
    while !bytes.is_empty() {
        let next = PackedSublayer::take(bytes, 5).filter(|it| it.key == first.key)?;
        tile = next.unpack_onto(tile)?;
    }
    Some((first.key, tile))
}

pub(super) fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

pub(super) fn unpack_cell_size(bytes: &mut &[u8]) -> Option<f64> {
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

pub(super) fn unpack_words(bytes: &mut &[u8], count: usize) -> Option<Vec<u64>> {
    (0..count)
        .map(|_| take(bytes).map(u64::from_le_bytes))
        .collect()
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
