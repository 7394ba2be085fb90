//! Headerless files: RAW, R8, R16 and R32.

use std::io::{Read, Seek, SeekFrom};

use half::f16;
use terrain_core::raster::{Samples, sample_count};

use crate::Input;
use crate::byte_order::swap_bytes;
use crate::error::{Result, refuse};
use crate::grid::Grid;
use crate::memory::zeroed;
use crate::options::{Options, SampleType};

impl SampleType {
    fn size(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::Auto | Self::U16 | Self::I16 | Self::F16 => 2,
            Self::F32 => 4,
        }
    }

    fn zeroed(self, count: usize) -> Result<Samples> {
        Ok(match self {
            Self::U8 => Samples::Unit8(zeroed(count)?),
            Self::Auto | Self::U16 => Samples::Unit16(zeroed(count)?),
            Self::I16 => Samples::I16(zeroed(count)?),
            Self::F16 => Samples::F16(zeroed(count)?),
            Self::F32 => Samples::F32(zeroed(count)?),
        })
    }
}

/// Reads a headerless file. `usual` is the sample type that its extension stands for.
pub(crate) fn read(input: &mut Input, usual: SampleType, options: &Options) -> Result<Grid> {
    let kind = match (options.sample_type, usual) {
        (SampleType::Auto, SampleType::Auto) if options.width.is_none() => {
            square_type(input, options.big_endian)?
        }
        (SampleType::Auto, kind) | (kind, _) => kind,
    };
    let (length, size) = (input.length, kind.size());
    let bits = size * 8;
    let (width, height) = match options.width {
        Some(width) => match width.checked_mul(size) {
            Some(row) if length.is_multiple_of(row) => (width, length / row),
            _ => refuse!(
                "{length} bytes is not a whole number of rows of {width} {bits}-bit samples. \
                 Check the width and sample_type options, and that the file is not cut short"
            ),
        },
        None => match square_side(length, size) {
            Some(side) => (side, side),
            None => refuse!(
                "{length} bytes is not a square of {bits}-bit samples. Set the width or \
                 sample_type option, or export the file again if it is cut short"
            ),
        },
    };
    let count = sample_count(width, height)?;
    let probe = probe(input)?;
    let samples = read_samples(&mut input.reader, kind, count, options.big_endian)?;
    let mut grid = Grid::new(width, height, samples);

    let chosen = roughness(&probe, kind, options.big_endian);
    if chosen > 8.0 * roughness(&probe, kind, !options.big_endian) && chosen > NOISE {
        grid.warnings.push(format!(
            "it is noise in this byte order and smooth in the other. Set the big_endian option to {}",
            !options.big_endian
        ));
    } else if options.sample_type == SampleType::Auto
        && let Samples::Unit16(levels) = &grid.samples
        && levels.iter().all(|&level| level <= f16::ONE.to_bits())
        && levels.contains(&f16::ONE.to_bits())
        && levels.iter().filter(|&&level| level > 0x2000).count() > count / 4 * 3
    {
        grid.warnings.push(
            "its samples look like half floats in 0..1. Set the sample_type option to \"f16\", or \
             to \"u16\" to keep them as integers"
                .into(),
        );
    }
    if kind == SampleType::I16 {
        grid.no_data = Some(i16::MIN.into());
    }
    Ok(grid)
}

pub(crate) fn square_side(length: usize, sample_size: usize) -> Option<usize> {
    let side = (length / sample_size).isqrt();
    (side * side * sample_size == length).then_some(side)
}

/// The sample type that makes a `.raw` file square. A square of floats is one of bytes too, so
/// there the content decides.
fn square_type(input: &mut Input, big_endian: bool) -> Result<SampleType> {
    if square_side(input.length, 1).is_none() {
        return Ok(SampleType::U16);
    }
    if square_side(input.length, 4).is_none() {
        return Ok(SampleType::U8);
    }
    let probe = probe(input)?;
    let as_floats = |order| roughness(&probe, SampleType::F32, order);
    let floats = as_floats(big_endian).min(as_floats(!big_endian));
    // Bytes of a smooth 8-bit map resemble their neighbours; the four bytes of a float do not.
    let steps = |gap: usize| -> usize {
        let pairs = probe.iter().zip(probe.iter().skip(gap));
        pairs.map(|(a, b)| usize::from(a.abs_diff(*b))).sum()
    };
    Ok(if floats < NOISE && steps(4) < steps(1) {
        SampleType::F32
    } else {
        SampleType::U8
    })
}

pub(crate) fn read_samples(
    reader: &mut impl Read,
    kind: SampleType,
    count: usize,
    big_endian: bool,
) -> Result<Samples> {
    let mut samples = kind.zeroed(count)?;
    // In pieces, as a reader may copy through a buffer as large as the request.
    for piece in samples.bytes_mut().chunks_mut(1 << 20) {
        reader.read_exact(piece)?;
        if big_endian != cfg!(target_endian = "big") {
            swap_bytes(piece, kind.size());
        }
    }
    Ok(samples)
}

/// Stretches of bytes from all over the file, which is left at its start.
fn probe(input: &mut Input) -> Result<Vec<u8>> {
    const STRETCHES: usize = 8;
    let stretch = (input.length / STRETCHES).min(8192) & !3;
    let mut bytes = vec![0; stretch * STRETCHES];
    for index in 0..STRETCHES {
        let start = (input.length / STRETCHES * index) & !3;
        input.reader.seek(SeekFrom::Start(start as u64))?;
        input
            .reader
            .read_exact(&mut bytes[index * stretch..][..stretch])?;
    }
    input.reader.rewind()?;
    Ok(bytes)
}

/// The roughness above which samples are no landscape.
const NOISE: f32 = 0.04;

/// The mean step between neighbours that differ, as a share of what the type can hold.
fn roughness(bytes: &[u8], kind: SampleType, big_endian: bool) -> f32 {
    let count = bytes.len() / kind.size();
    let Ok(samples) = read_samples(&mut &*bytes, kind, count, big_endian) else {
        return 0.0;
    };
    let level = |index: usize| match &samples {
        Samples::I16(_) => samples.value(index) / 65535.0,
        // The bits of a float grow with its logarithm, which wrong bytes scatter over every size.
        Samples::F16(it) => f32::from(it[index] & 0x7fff) / 32767.0,
        Samples::F32(it) => it[index].abs().to_bits() as f32 / i32::MAX as f32,
        _ => samples.value(index),
    };
    let step = |index: usize| match (level(index - 1), level(index)) {
        // A shore, where the logarithm leaps.
        (0.0, _) | (_, 0.0) => 0.0,
        // Whole metres end in zero bytes, which the wrong order turns into a tiny exponent.
        _ if samples.value(index).is_subnormal() => 1.0,
        (before, after) => (after - before).abs(),
    };
    let steps = (1..count).map(step);
    let (sum, changes) = steps
        .filter(|&step| step > 0.0)
        .fold((0.0, 0.0_f32), |(sum, changes), step| {
            (sum + step, changes + 1.0)
        });
    sum / changes.max(16.0)
}
