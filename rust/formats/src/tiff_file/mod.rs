//! TIFF and GeoTIFF, with the values that GDAL reads.
//!
//! The `tiff` crate reads the tags. The pixels do not pass through it: it has no LZMA, LERC, odd
//! depths, palettes or masks, its ZSTD is in C, and it inverts MinIsWhite. Like GDAL, this reader
//! pays no heed to MinIsWhite or to the Orientation tag.

mod bits;
mod chunk;
mod compression;
mod gather;
mod heights;
mod keeps_buffer;
mod lerc_chunk;
mod mask;
mod picture;
mod predictor;
mod webp_chunk;
mod window;
mod workers;

use std::fmt::Display;

use tiff::TiffError;
use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, Limits};

use crate::Input;
use crate::error::{Error, Result};
use crate::geotiff;
use crate::grid::Grid;
use crate::memory::zeroed;
use crate::options::Encoding;
use crate::sidecar::Sidecars;
use heights::Heights;
use keeps_buffer::KeepsBuffer;
use picture::Picture;

pub(crate) fn read(input: &mut Input, encoding: Encoding, beside: &Sidecars) -> Result<Grid> {
    let mut limits = Limits::default();
    // No tag has more values than the file has bytes.
    limits.decoding_buffer_size = input.length.saturating_mul(size_of::<Value>());
    let mut decoder = Decoder::new(KeepsBuffer(&mut input.reader))?.with_limits(limits);
    let order = decoder.byte_order();
    let picture = Picture::read(&mut decoder.image_ifd(), order, input.length)?;
    let mut said = beside.around(geotiff::read(&mut decoder));
    let heights = Heights {
        picture: &picture,
        encoding,
        is_survey: said.is_survey(),
        no_data: said.no_data.take(),
    };
    let mut grid = heights.read(decoder.inner())?;
    if !heights.is_survey && !encoding.is_elevation() && heights.no_data.is_none() {
        let transparent = std::mem::take(&mut grid.masked);
        grid.hide_transparent(transparent);
    }
    mask::apply(&mut decoder, input.length, &mut grid)?;
    said.apply(&mut grid, heights.is_colour())?;
    Ok(grid)
}

fn damaged(cause: impl Display) -> Error {
    Error::Invalid(format!(
        "the TIFF is damaged: {cause}. Copy or export it again"
    ))
}

/// Refuses a sound file, with the options that make GDAL write one that loads.
fn unsupported(what: impl Display, options: &str) -> Error {
    Error::Invalid(format!(
        "the TIFF has {what}, which cannot be read. Convert it with \
         `gdal_translate {options} in.tif out.tif`"
    ))
}

const RECOMPRESS: &str = "-co COMPRESS=DEFLATE";

impl From<TiffError> for Error {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) => error.into(),
            TiffError::UnsupportedError(what) => {
                unsupported(format!("a rare layout ({what})"), RECOMPRESS)
            }
            TiffError::LimitsExceeded => damaged("a tag is longer than the file"),
            other => damaged(other),
        }
    }
}
