//! The mask that GDAL stores in a directory of its own, among those of the overviews.

use std::io::{Read, Seek};

use tiff::Directory;
use tiff::TiffResult;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::damaged;
use super::gather::gather;
use super::picture::{Number, Picture};
use crate::error::Result;
use crate::grid::Grid;

/// Bits of NewSubfileType.
const OVERVIEW: u32 = 1;
const MASK: u32 = 4;

/// Far more than the overviews of the largest map and their masks. It also ends a cycle.
const MOST_DIRECTORIES: usize = 128;

/// Hides the samples whose mask is zero.
pub(super) fn apply(
    decoder: &mut Decoder<impl Read + Seek>,
    file_length: usize,
    grid: &mut Grid,
) -> Result<()> {
    let directory = match find(decoder, [grid.width, grid.height]) {
        Ok(Some(directory)) => directory,
        Ok(None) => return Ok(()),
        Err(_) => {
            let warning = "the TIFF is damaged after its first picture, so a mask of its voids \
                           may be lost. Copy or export it again";
            grid.warnings.push(warning.into());
            return Ok(());
        }
    };
    let order = decoder.byte_order();
    let mask = Picture::read(
        &mut decoder.read_directory_tags(&directory),
        order,
        file_length,
    )?;
    if mask.number != Number::U8 {
        return Err(damaged(format!("its mask has {} bits", mask.bits)));
    }
    let levels = gather::<1, u8, u8>(&mask, decoder.inner(), 0, |level| level)?.samples;
    let mut masked: Vec<bool> = levels.into_iter().map(|level| level == 0).collect();
    for (hidden, already) in masked.iter_mut().zip(&grid.masked) {
        *hidden |= already;
    }
    grid.masked = masked;
    Ok(())
}

fn find(
    decoder: &mut Decoder<impl Read + Seek>,
    size: [usize; 2],
) -> TiffResult<Option<Directory>> {
    let mut next = decoder.image_ifd().directory().next();
    for _ in 0..MOST_DIRECTORIES {
        let Some(pointer) = next else { break };
        let directory = decoder.read_directory(pointer)?;
        let mut tags = decoder.read_directory_tags(&directory);
        let kind: u32 = tags.find_tag_unsigned(Tag::NewSubfileType)?.unwrap_or(0);
        if kind & (MASK | OVERVIEW) == MASK
            && tags.get_tag_u32(Tag::ImageWidth)? as usize == size[0]
            && tags.get_tag_u32(Tag::ImageLength)? as usize == size[1]
        {
            return Ok(Some(directory));
        }
        next = directory.next();
    }
    Ok(None)
}
