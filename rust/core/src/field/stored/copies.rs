//! The edits of copies, into bytes and back.

use glam::{DVec2, Mat3};
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

use super::unpack::take;
use crate::field::{AddedCopy, CopyEdit, CopyEdits, MAX_COPY_EDITS, SourceName};
use crate::math::{Area, in_reach};

const MAX_BYTES: usize = MAX_COPY_EDITS * (33 + 52);

pub fn pack(copies: &CopyEdits, out: &mut Vec<u8>) {
    let data = compress_to_vec(&to_bytes(copies.within(Area::EVERYWHERE)), 1);
    out.extend((data.len() as u32).to_le_bytes());
    out.extend(data);
}

/// Not yet deflated.
pub fn to_bytes<'a>(edits: impl Iterator<Item = &'a CopyEdit>) -> Vec<u8> {
    let mut data = Vec::new();
    for edit in edits {
        data.extend(edit.owner.to_le_bytes());
        data.extend(edit.id.to_le_bytes());
        data.extend(
            edit.position
                .to_array()
                .map(f64::to_le_bytes)
                .as_flattened(),
        );
        data.push(u8::from(edit.is_removed) | u8::from(edit.added.is_some()) << 1);
        if let Some(AddedCopy {
            source,
            lift,
            basis,
        }) = edit.added
        {
            data.extend(source.name.to_le_bytes());
            data.extend(
                [source.index, source.count]
                    .map(u16::to_le_bytes)
                    .as_flattened(),
            );
            data.extend(lift.to_le_bytes());
            data.extend(basis.to_cols_array().map(f32::to_le_bytes).as_flattened());
        }
    }
    data
}

pub fn unpack(data: &[u8]) -> Option<CopyEdits> {
    let mut copies = CopyEdits::default();
    copies.insert(inflate(data)?);
    Some(copies)
}

pub fn inflate(data: &[u8]) -> Option<Vec<CopyEdit>> {
    let data = decompress_to_vec_with_limit(data, MAX_BYTES).ok()?;
    let (bytes, mut edits) = (&mut data.as_slice(), Vec::new());
    while !bytes.is_empty() && edits.len() < MAX_COPY_EDITS {
        let (owner, id) = (
            u64::from_le_bytes(take(bytes)?),
            i64::from_le_bytes(take(bytes)?),
        );
        let position = DVec2::from([take(bytes)?, take(bytes)?].map(f64::from_le_bytes));
        let [flags] =
            take(bytes).filter(|&[flags]| matches!(flags, 1..=3) && in_reach(position))?;
        edits.push(CopyEdit {
            owner,
            id,
            position,
            is_removed: flags & 1 != 0,
            added: if flags & 2 != 0 {
                Some(unpack_added(bytes)?)
            } else {
                None
            },
        });
    }
    bytes.is_empty().then_some(edits)
}

fn unpack_added(bytes: &mut &[u8]) -> Option<AddedCopy> {
    let source = SourceName {
        name: u64::from_le_bytes(take(bytes)?),
        index: u16::from_le_bytes(take(bytes)?),
        count: u16::from_le_bytes(take(bytes)?),
    };
    let numbers = (0..10).map(|_| take(bytes).map(f32::from_le_bytes));
    let numbers: Vec<f32> = numbers.collect::<Option<_>>()?;
    let (lift, basis) = (numbers[0], Mat3::from_cols_slice(&numbers[1..]));
    Some(AddedCopy {
        source,
        lift,
        basis,
    })
    .filter(AddedCopy::is_sound)
}
