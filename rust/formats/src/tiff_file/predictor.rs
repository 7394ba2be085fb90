//! Undoes the differences that make rows compress better, and the file's byte order.

use std::num::Wrapping;
use std::ops::AddAssign;

use bytemuck::Pod;
use tiff::tags::ByteOrder;

use super::damaged;
use super::picture::{Number, Picture};
use crate::byte_order::swap_bytes;
use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Predictor {
    None,
    /// Each sample less the one to its left.
    Horizontal,
    /// A row's highest bytes, then its next, and so on, each less the one before.
    FloatingPoint,
}

impl Predictor {
    pub fn of(code: u16, number: Number, bits: u8) -> Result<Self> {
        match (code, number, bits) {
            (1, ..) => Ok(Self::None),
            (2, _, 8 | 16 | 32 | 64) => Ok(Self::Horizontal),
            (3, Number::F16 | Number::F32 | Number::F64, _) => Ok(Self::FloatingPoint),
            _ => Err(damaged(format!(
                "predictor {code} does not apply to its {bits}-bit samples"
            ))),
        }
    }
}

/// Leaves samples of whole bytes in the machine's order.
pub(super) fn undo(picture: &Picture, rows: &mut [u8], spare: &mut Vec<u8>) {
    let (size, bands) = (picture.bits / 8, picture.chunk_bands);
    if !picture.bits.is_multiple_of(8) {
        return;
    }
    if picture.order != ByteOrder::native() && picture.predictor != Predictor::FloatingPoint {
        swap_bytes(rows, size);
    }
    for row in rows.chunks_exact_mut(picture.packed_row_size()) {
        match (picture.predictor, size) {
            (Predictor::None, _) => return,
            (Predictor::Horizontal, 1) => accumulate::<u8>(row, bands),
            (Predictor::Horizontal, 2) => accumulate::<u16>(row, bands),
            (Predictor::Horizontal, 4) => accumulate::<u32>(row, bands),
            (Predictor::Horizontal, _) => accumulate::<u64>(row, bands),
            (Predictor::FloatingPoint, 2) => join_floats::<2>(row, bands, spare),
            (Predictor::FloatingPoint, 3) => join_floats::<3>(row, bands, spare),
            (Predictor::FloatingPoint, 4) => join_floats::<4>(row, bands, spare),
            (Predictor::FloatingPoint, _) => join_floats::<8>(row, bands, spare),
        }
    }
}

fn accumulate<T: Pod>(row: &mut [u8], bands: usize)
where
    Wrapping<T>: AddAssign<T>,
{
    let add = |sum: &mut Wrapping<T>, sample: &mut [u8]| {
        *sum += bytemuck::pod_read_unaligned(sample);
        sample.copy_from_slice(bytemuck::bytes_of(&sum.0));
    };
    for band in 0..bands {
        let mut sum = Wrapping(T::zeroed());
        let samples = row.chunks_exact_mut(size_of::<T>());
        // The usual case is kept apart because a fixed step is twice as fast.
        if bands == 1 {
            samples.for_each(|sample| add(&mut sum, sample));
        } else {
            (samples.skip(band).step_by(bands)).for_each(|sample| add(&mut sum, sample));
        }
    }
}

fn join_floats<const SIZE: usize>(row: &mut [u8], bands: usize, spare: &mut Vec<u8>) {
    if bands > 1 {
        accumulate::<u8>(row, bands);
    }
    spare.clear();
    spare.extend_from_slice(row);
    let samples = row.as_chunks_mut::<SIZE>().0;
    let count = samples.len();
    let planes: [&[u8]; SIZE] = std::array::from_fn(|byte| &spare[byte * count..][..count]);
    let place = |byte| match ByteOrder::native() {
        ByteOrder::LittleEndian => SIZE - 1 - byte,
        ByteOrder::BigEndian => byte,
    };
    if bands > 1 {
        for (index, sample) in samples.iter_mut().enumerate() {
            *sample = std::array::from_fn(|byte| planes[place(byte)][index]);
        }
        return;
    }
    // Each plane starts from the total of those before, so that their sums need not wait in turn.
    let mut sums = [0u8; SIZE];
    for byte in 1..SIZE {
        let before = planes[byte - 1].iter();
        sums[byte] = before.fold(sums[byte - 1], |sum, &it| sum.wrapping_add(it));
    }
    for (index, sample) in samples.iter_mut().enumerate() {
        for byte in 0..SIZE {
            sums[byte] = sums[byte].wrapping_add(planes[byte][index]);
            sample[place(byte)] = sums[byte];
        }
    }
}
