//! The form in which scenes and resources keep a map.
//!
//! Format 1, little-endian: `WTHM`, then as u32 the format number, a CRC-32 of all that follows,
//! the sample kind, the width and the height, and then the samples.

use terrain_core::raster::{Raster, Samples, sample_count};

use crate::error::{Result, refuse};

const MAGIC: u32 = u32::from_le_bytes(*b"WTHM");
const FORMAT: u32 = 1;
const CHECKED_FROM: usize = 12;
const HEADER: usize = 24;

// Samples are copied as they lie in memory. Godot runs on no big-endian machine.
const _: () = assert!(cfg!(target_endian = "little"));

/// The number of bytes that [`encode`] writes.
pub fn length(raster: &Raster) -> usize {
    HEADER + raster.samples().bytes().len()
}

/// Writes a map into a buffer of [`length`] bytes.
pub fn encode(raster: &Raster, bytes: &mut [u8]) {
    let kind = match raster.samples() {
        Samples::Unit8(_) => 0,
        Samples::Unit16(_) => 1,
        Samples::U16(_) => 2,
        Samples::I16(_) => 3,
        Samples::F16(_) => 4,
        Samples::F32(_) => 5,
    };
    let (width, height) = (raster.width() as u32, raster.height() as u32);
    bytes[CHECKED_FROM..HEADER].copy_from_slice(bytemuck::cast_slice(&[kind, width, height]));
    bytes[HEADER..].copy_from_slice(raster.samples().bytes());
    let checksum = crc32fast::hash(&bytes[CHECKED_FROM..]);
    bytes[..CHECKED_FROM].copy_from_slice(bytemuck::cast_slice(&[MAGIC, FORMAT, checksum]));
}

pub fn decode(bytes: &[u8]) -> Result<Raster> {
    const DAMAGED: &str = "its stored heights are damaged. Restore it from a backup";
    let word = |index: usize| Some(u32::from_le_bytes(*bytes.as_chunks().0.get(index)?));
    if let (Some(MAGIC), Some(format)) = (word(0), word(1))
        && format > FORMAT
    {
        refuse!(
            "its heights are stored in format {format}, and this version reads up to format \
             {FORMAT}. Update Wandering Terrain"
        );
    }
    let [
        Some(MAGIC),
        Some(FORMAT),
        Some(checksum),
        Some(kind),
        Some(width),
        Some(height),
    ] = std::array::from_fn(word)
    else {
        refuse!("{DAMAGED}");
    };
    let (width, height, body) = (width as usize, height as usize, &bytes[HEADER..]);
    if checksum != crc32fast::hash(&bytes[CHECKED_FROM..]) {
        refuse!("{DAMAGED}");
    }
    let count = sample_count(width, height)?;
    let mut samples = match (kind, body.len() / count) {
        _ if !body.len().is_multiple_of(count) => refuse!("{DAMAGED}"),
        (0, 1) => Samples::Unit8(vec![0; count]),
        (1, 2) => Samples::Unit16(vec![0; count]),
        (2, 2) => Samples::U16(vec![0; count]),
        (3, 2) => Samples::I16(vec![0; count]),
        (4, 2) => Samples::F16(vec![0; count]),
        (5, 4) => Samples::F32(vec![0.0; count]),
        _ => refuse!("{DAMAGED}"),
    };
    samples.bytes_mut().copy_from_slice(body);
    Ok(Raster::new(width, height, samples)?)
}
