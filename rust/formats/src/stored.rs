//! The form in which scenes and resources keep a map.
//!
//! Format 1, little-endian: `WTHM`, then as u32 the format number, a CRC-32 of all that follows,
//! the sample kind, the width and the height, and then the samples.

use terrain_core::raster::container::{self, Container, Refusal};
use terrain_core::raster::{Place, Raster, Samples, Voids, sample_count};

use crate::error::{Result, refuse};

const FORMAT: u32 = 1;
const CONTAINER: Container = Container {
    magic: *b"WTHM",
    format: FORMAT,
};
const HEADER: usize = container::HEADER + size_of::<[u32; 3]>();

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
    bytes[container::HEADER..HEADER].copy_from_slice(bytemuck::cast_slice(&[kind, width, height]));
    bytes[HEADER..].copy_from_slice(raster.samples().bytes());
    CONTAINER.seal(bytes);
}

pub fn decode(bytes: &[u8]) -> Result<Raster> {
    const DAMAGED: &str = "its stored heights are damaged. Restore it from a backup";
    let body = match CONTAINER.open(bytes) {
        Ok((_, body)) => body,
        Err(Refusal::Newer(format)) => refuse!(
            "its heights are stored in format {format}, and this version reads up to format \
             {FORMAT}. Update Wandering Terrain"
        ),
        Err(Refusal::Foreign | Refusal::Damaged) => refuse!("{DAMAGED}"),
    };
    let Some((shape, body)) = body.split_at_checked(size_of::<[u32; 3]>()) else {
        refuse!("{DAMAGED}");
    };
    let [kind, width, height]: [u32; 3] = bytemuck::pod_read_unaligned(shape);
    let (width, height) = (width as usize, height as usize);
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

/// Four little-endian f64: east and north of pixel 0,0, and the steps east and south. Then two u32
/// for each run of voids: its first sample, and the one after its last. They are bytes because a
/// text scene rounds every double that a float could hold.
pub fn encode_place(place: &Place, voids: &Voids) -> Vec<u8> {
    let numbers = [place.origin().to_array(), place.step().to_array()];
    [
        bytemuck::bytes_of(&numbers),
        bytemuck::cast_slice(voids.runs()),
    ]
    .concat()
}

pub fn decode_place(bytes: &[u8]) -> Option<(Place, Voids)> {
    let (numbers, runs) = bytes.split_first_chunk::<32>()?;
    let [origin, step] = bytemuck::cast(*numbers);
    let runs = runs.as_chunks::<8>().0.iter().map(|it| bytemuck::cast(*it));
    Some((Place::new(origin, step)?, Voids::from_runs(runs.collect())))
}
