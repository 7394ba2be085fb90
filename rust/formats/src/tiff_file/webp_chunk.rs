//! A strip or tile that is a WebP picture.

use std::io::Cursor;

use image_webp::WebPDecoder;

use super::compression::broken;
use super::picture::Picture;
use super::{RECOMPRESS, damaged, unsupported, zeroed};
use crate::error::Result;

pub(super) fn decode(picture: &Picture, stored: &[u8]) -> Result<Vec<u8>> {
    let mut decoder = WebPDecoder::new(Cursor::new(stored)).map_err(broken("WebP"))?;
    if decoder.is_lossy() {
        return Err(unsupported("lossy WebP compression", RECOMPRESS));
    }
    let (width, height) = decoder.dimensions();
    let (width, height) = (width as usize, height as usize);
    if width != picture.chunk_width
        || height > picture.chunk_height
        || !matches!((picture.chunk_bands, picture.bits), (3 | 4, 8))
        || decoder.is_animated()
    {
        return Err(damaged("its WebP data is not of the size that it declares"));
    }
    let bands = if decoder.has_alpha() { 4 } else { 3 };
    let mut pixels = zeroed(width * height * bands)?;
    decoder.read_image(&mut pixels).map_err(broken("WebP"))?;
    if bands == picture.chunk_bands {
        return Ok(pixels);
    }
    // The encoder drops an alpha band that is opaque throughout.
    let pixels = pixels.chunks_exact(bands);
    let pixels = pixels.map(|it| [it[0], it[1], it[2], u8::MAX].into_iter());
    Ok(pixels.flat_map(|it| it.take(picture.chunk_bands)).collect())
}
