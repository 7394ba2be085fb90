//! WebP, in which map services send Terrain-RGB.

use std::io::BufRead;

use image_webp::{DecodingError, WebPDecoder};
use terrain_core::raster::sample_count;

use crate::error::{Error, Result, refuse};
use crate::grid::Grid;
use crate::memory::zeroed;
use crate::options::Encoding;
use crate::{Input, colour};

impl From<DecodingError> for Error {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            other => Self::Invalid(format!("the WebP is damaged: {other}")),
        }
    }
}

pub(crate) fn read(input: &mut Input, encoding: Encoding) -> Result<Grid> {
    // After "RIFF" comes the length of all that follows it.
    let declared = input.reader.fill_buf()?.as_chunks().0.get(1).copied();
    if declared.is_none_or(|it| u32::from_le_bytes(it) as usize > input.length - 8) {
        return Err(Error::CutShort);
    }
    let mut decoder = WebPDecoder::new(&mut input.reader)?;
    if decoder.is_animated() {
        refuse!("it is an animated WebP. Export one frame");
    }
    let is_lossy = decoder.is_lossy();
    if is_lossy && encoding.is_elevation() {
        refuse!(
            "it is a lossy WebP, whose colours are too far off to be decoded as elevation. Get the \
             lossless WebP or the PNG"
        );
    }
    let (width, height) = decoder.dimensions();
    let (width, height) = (width as usize, height as usize);
    let count = sample_count(width, height)?;
    let channels = if decoder.has_alpha() { 4 } else { 3 };
    let mut pixels = zeroed(count * channels)?;
    decoder.read_image(&mut pixels)?;
    let mut rows = colour::Rows::new(count, channels, encoding)?;
    (pixels.chunks_exact(width * channels)).for_each(|row| rows.push(row));
    let mut grid = rows.finish(width, height);
    if is_lossy {
        let warning = "it is a lossy WebP, which makes bumps. Export a 16-bit PNG";
        grid.warnings.push(warning.into());
    }
    Ok(grid)
}
