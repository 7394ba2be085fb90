//! The form in which scenes, save games and the network carry brush edits.
//!
//! Format 1, little-endian:
//!
//! | Bytes | Holds |
//! | --- | --- |
//! | 12 | `WTSL`, then as u32 the format number and a CRC-32 of all that follows |
//! | 40 | As f64, the cell size, and the least x and z and the greatest x and z of the area that it speaks for |
//! | 21, for each tile | Its x and z as i64, a byte with a bit for each plane that it has, and as u32 the length of its data |
//! | That length | Its planes, deflated together |
//!
//! The planes are, from bit 0: f32 height changes under and over paths, 16 paint weights under and
//! over paths, and a byte that is 1 in a hole. A plane lists the first byte of each of its 32 by 32
//! vertices, then the second and so on, each as the difference from the byte before it.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use rayon::prelude::*;

use super::sculpt::{MAX_SCULPT_TILES, Plane, SIDE, Sculpt, Tile, VERTICES, part_in_tile};
use super::{MAX_HEIGHT, paint};
use crate::space::Area;

const MAGIC: [u8; 4] = *b"WTSL";
const FORMAT: u32 = 1;
const CHECKED_FROM: usize = 12;
const MAX_TILE_BYTES: usize = VERTICES * (2 * 4 + 2 * 16 + 1);
/// Past the end of the field at the smallest cell size.
const MAX_KEY: u64 = 1 << 40;

/// More than [`Area::EVERYWHERE`], which a brush at its rim reaches out of.
const ALL: Area = Area {
    min: DVec2::NEG_INFINITY,
    max: DVec2::INFINITY,
};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum StoredError {
    #[error("the data is not the edits of a SculptLayer")]
    Foreign,
    #[error("the edits are damaged. Restore them from a backup")]
    Damaged,
    #[error(
        "the edits are stored in format {0}, and this version reads up to format {FORMAT}. Update Wandering Terrain"
    )]
    Newer(u32),
    #[error("the edits were made with a cell_size of {theirs}, and those of this layer with {own}")]
    OtherGrid { theirs: f64, own: f64 },
    #[error("the edits would pass the limit of {MAX_SCULPT_TILES} tiles in one layer")]
    Full,
}

impl Sculpt {
    /// The edits in `area`, or all of them. Compresses on the current thread pool.
    pub fn to_bytes(&self, area: Option<Area>) -> Vec<u8> {
        let area = area.unwrap_or(ALL);
        let vertices = area.vertices(self.cell_size);
        let pack = |(key, tile): (I64Vec2, &Tile)| {
            let mut part = Tile::default();
            part.copy_from(tile, part_in_tile(vertices, key));
            pack_tile(key, &part)
        };
        let tiles = self.tiles.within(vertices.groups(SIDE));
        let tiles: Vec<Vec<u8>> = tiles.into_par_iter().map(pack).collect();
        let mut bytes = [MAGIC, FORMAT.to_le_bytes(), [0; 4]].concat();
        let (min, max) = (area.min, area.max);
        let numbers = [self.cell_size, min.x, min.y, max.x, max.y];
        bytes.extend(numbers.map(f64::to_le_bytes).as_flattened());
        tiles.iter().for_each(|tile| bytes.extend(tile));
        let checksum = crc32fast::hash(&bytes[CHECKED_FROM..]);
        bytes[CHECKED_FROM - 4..CHECKED_FROM].copy_from_slice(&checksum.to_le_bytes());
        bytes
    }

    /// Replaces the edits in the area that `bytes` were taken from. An error changes nothing.
    pub fn apply_bytes(&mut self, bytes: &[u8]) -> Result<(), StoredError> {
        let (area, source) = unpack(checked_body(bytes)?).ok_or(StoredError::Damaged)?;
        let mut merged = source;
        if area != ALL {
            let source = std::mem::replace(&mut merged, self.clone());
            merged.clear(area);
            merged.take_on(&source, area)?;
        }
        if merged.tile_count() > MAX_SCULPT_TILES {
            return Err(StoredError::Full);
        }
        *self = merged;
        Ok(())
    }

    /// Whether `bytes` are whole and in a known format, at a small part of the cost of reading them.
    pub fn check_bytes(bytes: &[u8]) -> Result<(), StoredError> {
        checked_body(bytes).map(drop)
    }

    fn take_on(&mut self, source: &Self, area: Area) -> Result<(), StoredError> {
        let vertices = area.vertices(source.cell_size);
        for (key, part) in source.tiles.within(vertices.groups(SIDE)) {
            if !self.suits(source.cell_size) {
                return Err(StoredError::OtherGrid {
                    theirs: source.cell_size,
                    own: self.cell_size,
                });
            }
            self.cell_size = source.cell_size;
            self.change_tile(key, |it| it.copy_from(part, part_in_tile(vertices, key)));
        }
        Ok(())
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

fn checked_body(mut bytes: &[u8]) -> Result<&[u8], StoredError> {
    if take(&mut bytes) != Some(MAGIC) {
        return Err(StoredError::Foreign);
    }
    match [(); 2].map(|()| take(&mut bytes).map(u32::from_le_bytes)) {
        [Some(format), _] if format > FORMAT => Err(StoredError::Newer(format)),
        [Some(FORMAT), Some(checksum)] if checksum == crc32fast::hash(bytes) => Ok(bytes),
        _ => Err(StoredError::Damaged),
    }
}

fn unpack(mut bytes: &[u8]) -> Option<(Area, Sculpt)> {
    let mut number = || take(&mut bytes).map(f64::from_le_bytes);
    let cell_size = number().filter(|size| (1e-3..=1e6).contains(size))?;
    let mut corner = || Some(DVec2::new(number()?, number()?)).filter(|at| !at.is_nan());
    let area = Area {
        min: corner()?,
        max: corner()?,
    };
    let mut packed = Vec::new();
    while !bytes.is_empty() {
        let mut index = || take(&mut bytes).map(i64::from_le_bytes);
        let mut index = || index().filter(|index| index.unsigned_abs() < MAX_KEY);
        let key = I64Vec2::new(index()?, index()?);
        let [planes] = take(&mut bytes)?;
        let length = u32::from_le_bytes(take(&mut bytes)?) as usize;
        packed.push((key, planes, bytes.split_off(..length)?));
        if packed.len() > MAX_SCULPT_TILES {
            return None;
        }
    }
    let tiles = (packed.into_par_iter())
        .map(|(key, planes, data)| Some((key, unpack_tile(planes, data)?.summarised())));
    let mut sculpt = Sculpt {
        cell_size,
        ..Sculpt::default()
    };
    for (key, tile) in tiles.collect::<Option<Vec<_>>>()? {
        sculpt.tiles.set(key, tile);
    }
    Some((area, sculpt))
}

fn pack_tile(key: I64Vec2, tile: &Tile) -> Vec<u8> {
    let mut data = Vec::new();
    let present = [
        pack_plane(&tile.rise[0], f32::to_le_bytes, &mut data),
        pack_plane(&tile.rise[1], f32::to_le_bytes, &mut data),
        pack_plane(&tile.paint[0], |paint| paint, &mut data),
        pack_plane(&tile.paint[1], |paint| paint, &mut data),
        pack_plane(&tile.holes, |open| [u8::from(open)], &mut data),
    ];
    if data.is_empty() {
        return data;
    }
    let planes = (present.iter().rev()).fold(0, |bits, &it| bits << 1 | u8::from(it));
    let data = compress_to_vec(&data, 3);
    let length = (data.len() as u32).to_le_bytes();
    let key = key.to_array().map(i64::to_le_bytes);
    [key.as_flattened(), &[planes], &length, &data].concat()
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

fn unpack_tile(planes: u8, data: &[u8]) -> Option<Tile> {
    let data = decompress_to_vec_with_limit(data, MAX_TILE_BYTES).ok()?;
    let data = &mut data.as_slice();
    let has = |bit: u8| planes >> bit & 1 == 1;
    let rise = |bytes| Some(f32::from_le_bytes(bytes)).filter(|it| it.abs() <= MAX_HEIGHT);
    let paint = |weights| Some(weights).filter(|it| paint::total(it) <= 255);
    let tile = Tile {
        rise: [
            unpack_plane(has(0), data, rise)?,
            unpack_plane(has(1), data, rise)?,
        ],
        paint: [
            unpack_plane(has(2), data, paint)?,
            unpack_plane(has(3), data, paint)?,
        ],
        holes: unpack_plane(has(4), data, |[open]| Some(open != 0))?,
    };
    (data.is_empty() && planes >> 5 == 0).then_some(tile)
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
