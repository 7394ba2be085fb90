//! Widens samples of odd depths to the types that hold them.

use super::picture::{Number, Picture};

/// Widens each of `packed`'s rows into one of `wide`'s.
pub(super) fn widen(picture: &Picture, packed: &[u8], wide: &mut [u8]) {
    let rows = packed.chunks_exact(picture.packed_row_size());
    for (packed, wide) in rows.zip(wide.chunks_exact_mut(picture.row_size())) {
        let levels = levels(packed, picture.bits);
        match picture.number {
            Number::U8 => store(wide, levels.map(|it| [it as u8])),
            Number::U16 => store(wide, levels.map(|it| (it as u16).to_ne_bytes())),
            Number::F32 => {
                let floats = packed.as_chunks().0.iter().map(float_of_24_bits);
                store(wide, floats.map(f32::to_ne_bytes));
            }
            _ => store(wide, levels.map(u32::to_ne_bytes)),
        }
    }
}

fn store<const SIZE: usize>(row: &mut [u8], samples: impl Iterator<Item = [u8; SIZE]>) {
    for (target, sample) in row.as_chunks_mut().0.iter_mut().zip(samples) {
        *target = sample;
    }
}

/// Samples follow one another with their highest bit first. GDAL reads and writes 24-bit integers
/// so too, after they have been put in the machine's byte order.
fn levels(row: &[u8], bits: usize) -> impl Iterator<Item = u32> {
    let (mut bytes, mut window, mut held) = (row.iter(), 0u64, 0);
    std::iter::from_fn(move || {
        while held < bits {
            window = window << 8 | u64::from(*bytes.next()?);
            held += 8;
        }
        held -= bits;
        Some((window >> held & ((1 << bits) - 1)) as u32)
    })
}

/// A sign, 7 bits of exponent and 16 of fraction, in the machine's byte order.
fn float_of_24_bits(&[a, b, c]: &[u8; 3]) -> f32 {
    let (head, fraction) = if cfg!(target_endian = "little") {
        (c, u16::from_ne_bytes([a, b]))
    } else {
        (a, u16::from_ne_bytes([b, c]))
    };
    let with_exponent = |exponent: u32| f32::from_bits(exponent << 23 | u32::from(fraction) << 7);
    let magnitude = match u32::from(head & 0x7f) {
        0 => f32::from(fraction) / (1_u128 << (62 + 16)) as f32,
        0x7f => with_exponent(0xff),
        exponent => with_exponent(exponent + 127 - 63),
    };
    if head < 0x80 { magnitude } else { -magnitude }
}
