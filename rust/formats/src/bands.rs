//! Bare samples that a `.hdr` file describes: BIL, BIP, BSQ, FLT and ENVI's RAW.

use std::io::{self, Read};

use terrain_core::raster::{Samples, sample_count};

use crate::error::{Result, refuse};
use crate::files::{Input, split_path, without_extension};
use crate::georeference::Georeference;
use crate::grid::Grid;
use crate::memory::{reserved, zeroed};
use crate::sidecar::Sidecars;

/// Some writers pad a file to a whole block.
const PADDING: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interleave {
    Line,
    Pixel,
    Band,
}

impl Interleave {
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "bil" => Some(Self::Line),
            "bip" => Some(Self::Pixel),
            "bsq" => Some(Self::Band),
            _ => None,
        }
    }
}

/// What a header says, of whichever dialect.
pub(crate) struct Layout {
    pub width: usize,
    pub height: usize,
    pub bands: usize,
    pub number: Number,
    pub bits: usize,
    pub big_endian: bool,
    pub interleave: Interleave,
    /// Bytes before the first sample.
    pub skip: usize,
    /// Bytes from one row of the first band to the next, where rows are padded.
    pub row_bytes: Option<usize>,
    pub said: Georeference,
}

pub(crate) fn read(input: &mut Input, path: &str, beside: &Sidecars) -> Result<Grid> {
    let Some(header) = &beside.header else {
        let stem = split_path(without_extension(path)).1;
        refuse!("its header, {stem}.hdr, is not beside it. Copy that file too");
    };
    let layout = header.layout(path, input.length)?;
    let mut grid = Grid::new(
        layout.width,
        layout.height,
        layout.samples(input, &header.name)?,
    );
    beside.around(layout.said).apply(&mut grid, false)?;
    Ok(grid)
}

impl Layout {
    fn samples(&self, input: &mut Input, header: &str) -> Result<Samples> {
        use Number::*;
        macro_rules! gather {
            ($type:ty => $kind:ident) => {
                Samples::$kind(self.gather(input, header, |it| <$type>::from_le_bytes(it) as _)?)
            };
        }
        Ok(match (self.number, self.bits) {
            (Unsigned, 8) => gather!(u8 => U16),
            (Unsigned, 16) => gather!(u16 => U16),
            (Unsigned, 32) => gather!(u32 => F32),
            (Unsigned, 64) => gather!(u64 => F32),
            (Signed, 8) => gather!(i8 => I16),
            (Signed, 16) => gather!(i16 => I16),
            (Signed, 32) => gather!(i32 => F32),
            (Signed, 64) => gather!(i64 => F32),
            (Float, 32) => gather!(f32 => F32),
            (Float, 64) => gather!(f64 => F32),
            (_, bits) => refuse!(
                "{header} gives it {bits}-bit samples, which cannot be read. Convert it with \
                 `gdal_translate -ot Float32 FILE heights.tif`"
            ),
        })
    }

    /// The first band. `decode` takes little-endian bytes.
    fn gather<const SIZE: usize, T>(
        &self,
        input: &mut Input,
        header: &str,
        decode: impl Fn([u8; SIZE]) -> T,
    ) -> Result<Vec<T>> {
        let (width, height, bands) = (self.width, self.height, self.bands.max(1));
        let count = sample_count(width, height)?;
        let (per_pixel, per_row, planes) = match self.interleave {
            Interleave::Pixel => (bands, bands, 1),
            Interleave::Line => (1, bands, 1),
            Interleave::Band => (1, 1, bands),
        };
        let packed = (width * SIZE).saturating_mul(per_row);
        let row_bytes = self.row_bytes.unwrap_or(0).max(packed);
        let body = row_bytes.saturating_mul(height).saturating_mul(planes);
        let (needed, length) = (body.saturating_add(self.skip), input.length);
        if length < needed || length - needed >= PADDING.max(row_bytes).min(body) {
            refuse!(
                "{header} describes {width} x {height} samples in {needed} bytes, but it has \
                 {length}. It is cut short, or that header is another file's"
            );
        }
        io::copy(
            &mut input.reader.by_ref().take(self.skip as u64),
            &mut io::sink(),
        )?;
        let (mut samples, mut row) = (reserved(count)?, zeroed(row_bytes)?);
        for _ in 0..height {
            input.reader.read_exact(&mut row)?;
            let (all, _) = row.as_chunks_mut::<SIZE>();
            if self.big_endian {
                all.iter_mut().for_each(|it| it.reverse());
            }
            match per_pixel {
                // Apart, so that it vectorises.
                1 => samples.extend(all[..width].iter().map(|it| decode(*it))),
                _ => samples.extend(
                    all.iter()
                        .step_by(per_pixel)
                        .take(width)
                        .map(|it| decode(*it)),
                ),
            }
        }
        Ok(samples)
    }
}
