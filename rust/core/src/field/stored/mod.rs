//! The bytes in which save games, the network and older scenes carry brush edits. `text` has the form
//! for scenes.
//!
//! Format 2, little-endian:
//!
//! | Bytes | Holds |
//! | --- | --- |
//! | 12 | `WTSL`, then as u32 the format number and a CRC-32 of all that follows |
//! | 32 | As f64, the least x and z and the greatest x and z of the area whose edits it replaces |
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
//!
//! Format 3 is written only for paint that format 2 cannot hold. The u16 of labelled slots is a u32,
//! a label may have an index over 15, and planes 5 and 6 are the paint weights of slots 16 to 31 under
//! and over paths.
//!
//! Format 4 is written only for edits of copies. It is format 3, and after each layer's sublayers come
//! a u32 length and that many deflated bytes:
//!
//! | Bytes | Holds |
//! | --- | --- |
//! | 33, for each copy | Its owner as u64, its id as i64, x and z as f64, and a byte: bit 0 if it is removed, bit 1 if it was added |
//! | 52, if it was added | Its source's name as u64 and index and count as u16, then as f32 its lift and the columns of its basis |
//!
//! Format 5 is written only for tint or wetness. It is format 4, and plane 7 has five bytes: red, green
//! and blue in sRGB, their opacity, and wetness.

mod copies;
mod pack;
mod text;
mod unpack;

use glam::DVec2;

pub(super) use text::TileLine;
pub use text::{Anchors, TextError};

use super::{MAX_COPY_EDITS, MAX_SCULPT_TILES};
use crate::math::Area;
use crate::raster::container::{Container, Refusal};

const FORMAT: u32 = 5;
const CONTAINER: Container = Container {
    magic: *b"WTSL",
    format: FORMAT,
};

/// So many tiles take less time than handing them to other threads may.
const FEW_TILES: usize = 16;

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
    #[error(
        "the edits would pass the limit of {MAX_SCULPT_TILES} tiles or {MAX_COPY_EDITS} copies in one layer"
    )]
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
