//! The form in which scenes and resources carry one layer's edits: lines that Git can merge.
//!
//! Git merges two changes if an unchanged line lies between them. So there are anchors, which hold
//! nothing and are there before the edits are, and each record has its place among them. A record
//! depends on no other, and nothing sums up the whole. A reader passes over anchors, and takes
//! records in any order.
//!
//! Text format 1 starts with `format 1, anchors` and their seed, and ends with `end`. An anchor is two
//! or four letters and digits. A record is its kind, a note for people, and in base64 its bytes and
//! their CRC-32, little-endian:
//!
//! | Kind | Note | Bytes |
//! | --- | --- | --- |
//! | `layer` | Its index | As u64, the words of a `Label` |
//! | `tile` | Its x and z in metres | The cell size as f64, a byte that counts the tile's painted layers, and the key of each one's label as u64, in rising order. Then its sublayers as format 5 has them, with a slot for each of those keys. |
//! | `copies` | The same, of their plot | Deflated, as format 4 has them |

mod anchors;
mod read;
mod write;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::DVec2;

pub use anchors::Anchors;

use crate::field::sculpt::paint::PAINT_LAYERS;
use crate::field::sculpt::palette::{Label, Traits};
use crate::field::{MAX_COPY_EDITS, MAX_SCULPT_TILES};

const FORMAT: u32 = 1;
const END: &str = "end";
const LAYER: &str = "layer";
const TILE: &str = "tile";
const COPIES: &str = "copies";

/// So short a text is read sooner than it is handed to other threads.
const SMALL_TEXT: usize = 1 << 15;

/// Lines count from the first of the text.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TextError {
    #[error("line {0} of the edits is damaged. Restore it from version control or a backup")]
    Damaged(usize),
    #[error(
        "line {0} of the edits is a marker of a merge conflict. Resolve it in a text editor, and reload the file"
    )]
    Conflict(usize),
    #[error(
        "lines {0} and {1} of the edits are two versions of one place. Delete one in a text editor, and reload the file"
    )]
    Twice(usize, usize),
    #[error(
        "the edits are stored in text format {0}, and this version reads up to format {FORMAT}. Update Wandering Terrain"
    )]
    Newer(u32),
    #[error(
        "the edits pass the limit of {MAX_SCULPT_TILES} tiles or {MAX_COPY_EDITS} copies in one layer"
    )]
    Full,
}

/// A tile's record, and the key that each of its painted slots had when that was made.
pub(crate) struct TileLine {
    keys: Box<[(usize, u64)]>,
    text: Box<str>,
}

fn record(kind: &str, note: &str, mut bytes: Vec<u8>) -> String {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    let mut line = format!("{kind} {note} ");
    BASE64_STANDARD.encode_string(bytes, &mut line);
    line
}

fn place_note(corner: DVec2) -> String {
    format!("{},{}", corner.x.floor(), corner.y.floor())
}

/// `None` if they are damaged.
fn bytes_of(record: &str) -> Option<Vec<u8>> {
    let mut bytes = BASE64_STANDARD.decode(record.splitn(3, ' ').nth(2)?).ok()?;
    let (body, &sum) = bytes.split_last_chunk()?;
    (crc32fast::hash(body) == u32::from_le_bytes(sum)).then_some(())?;
    bytes.truncate(body.len());
    Some(bytes)
}

/// What a key without a record stands for. A merge can drop a record that the other side's paint
/// needs, and a terrain then finds the layer by its key or its id, which mostly are the same.
fn implied_label(key: u64) -> Label {
    let mut numbered = (0..PAINT_LAYERS as u8).map(Label::numbered);
    numbered.find(|it| it.key == key).unwrap_or(Label {
        key,
        traits: Traits {
            id: key,
            ..Traits::default()
        },
        index: None,
    })
}
