//! A strip or tile that is a LERC blob, laid out as libtiff writes them.

use bytemuck::Pod;
use lerc::bitmask::BitMask;
use lerc::{LercInfo, Sample};

use super::compression::broken;
use super::picture::{Number, Picture};
use super::{damaged, zeroed};
use crate::error::Result;

/// Samples that LERC cannot shrink are stored as they are, beside headers and masks.
pub(super) fn largest_blob(chunk_size: usize) -> usize {
    chunk_size + chunk_size / 2 + (1 << 16)
}

/// The chunk's bytes in the file's order, and which pixels of its first band have a value.
pub(super) fn decode(picture: &Picture, blob: &[u8]) -> Result<(Vec<u8>, Option<BitMask>)> {
    // The header of the first version of LERC cannot be read without decoding all of it.
    if !blob.starts_with(b"Lerc2 ") {
        return Err(damaged("a strip or tile is not LERC"));
    }
    let info = lerc::decode_info(blob).map_err(broken("LERC"))?;
    let bands = (info.depth as usize).saturating_mul(info.bands as usize);
    // An alpha band that is all or nothing is stored as the mask alone.
    let lacks_alpha = picture.alpha == Some(bands) && bands + 1 == picture.chunk_bands;
    let fits = info.width as usize == picture.chunk_width
        && info.height as usize <= picture.chunk_height
        && (bands == picture.chunk_bands || lacks_alpha);
    match (picture.number, picture.bits) {
        _ if !fits => Err(damaged("its LERC data is not of the size that it declares")),
        (Number::U8, 8) => decode_as::<u8>(picture, blob, &info),
        (Number::I8, _) => decode_as::<i8>(picture, blob, &info),
        (Number::U16, 16) => decode_as::<u16>(picture, blob, &info),
        (Number::I16, _) => decode_as::<i16>(picture, blob, &info),
        (Number::U32, 32) => decode_as::<u32>(picture, blob, &info),
        (Number::I32, _) => decode_as::<i32>(picture, blob, &info),
        (Number::F32, 32) => decode_as::<f32>(picture, blob, &info),
        (Number::F64, _) => decode_as::<f64>(picture, blob, &info),
        (_, bits) => Err(damaged(format!("LERC cannot hold its {bits}-bit samples"))),
    }
}

fn decode_as<T: Sample + Pod>(
    picture: &Picture,
    blob: &[u8],
    info: &LercInfo,
) -> Result<(Vec<u8>, Option<BitMask>)> {
    let pixels = info.width as usize * info.height as usize;
    let mut planes = zeroed::<T>(pixels * info.depth as usize * info.bands as usize)?;
    let decoded = lerc::decode_into(blob, &mut planes).map_err(broken("LERC"))?;

    // Bands whose masks differ come one after another. An alpha band that is absent stays opaque.
    let (depth, stride) = (info.depth as usize, picture.chunk_bands);
    let mut bytes = zeroed::<u8>(pixels * stride * size_of::<T>())?;
    if depth == stride {
        bytes.copy_from_slice(bytemuck::cast_slice(&planes));
    } else {
        bytes.fill(u8::MAX);
        for (band, plane) in planes.chunks_exact(pixels * depth).enumerate() {
            let targets = bytes.chunks_exact_mut(stride * size_of::<T>());
            for (target, source) in targets.zip(plane.chunks_exact(depth)) {
                let source: &[u8] = bytemuck::cast_slice(source);
                target[band * source.len()..][..source.len()].copy_from_slice(source);
            }
        }
    }
    let mask = decoded.valid_masks.into_iter().next();
    Ok((bytes, mask.filter(|mask| !mask.is_all_valid())))
}
