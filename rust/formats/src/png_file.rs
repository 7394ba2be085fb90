//! PNG, at its full depth.

use std::io::{Read, Seek, SeekFrom};

use png::{BitDepth, Decoder, DecodingError, Transformations};
use terrain_core::raster::{Samples, sample_count};

use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::memory::{reserved, zeroed};
use crate::options::Encoding;
use crate::{DEFLATE_RATIO, Input, colour};

impl From<DecodingError> for Error {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            other => Self::Invalid(format!("the PNG is damaged: {other}")),
        }
    }
}

pub(crate) fn read(input: &mut Input, encoding: Encoding) -> Result<Grid> {
    let (has_end, length) = (has_end(input)?, input.length);
    let mut decoder = Decoder::new(&mut input.reader);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info()?;
    let (width, height) = (header.width as usize, header.height as usize);
    let count = sample_count(width, height)?;
    if !has_end || header.raw_bytes() / DEFLATE_RATIO > length {
        return Err(Error::CutShort);
    }
    let mut reader = decoder.read_info()?;
    let (colour_type, depth) = reader.output_color_type();
    let channels = colour_type.samples();

    if depth == BitDepth::Sixteen {
        colour::require_plain(encoding)?;
        let has_alpha = channels.is_multiple_of(2);
        let mut levels = reserved(count)?;
        let mut transparent = reserved(if has_alpha { count } else { 0 })?;
        for_each_row(&mut reader, |row| {
            let (samples, _) = row.as_chunks::<2>();
            let level = |bytes: &[u8; 2]| u16::from_be_bytes(*bytes);
            match channels {
                // Apart, so that it vectorises.
                1 => levels.extend(samples.iter().map(level)),
                _ => levels.extend(samples.iter().step_by(channels).map(level)),
            }
            // The decoder also turns GDAL's no-data value, a tRNS chunk, into alpha.
            if has_alpha {
                let pixels = samples.chunks_exact(channels);
                transparent.extend(pixels.map(|it| it[channels - 1] == [0; 2]));
            }
        })?;
        let mut grid = Grid::new(width, height, Samples::Unit16(levels));
        grid.hide_transparent(transparent);
        Ok(grid)
    } else {
        let mut rows = colour::Rows::new(count, channels, encoding)?;
        for_each_row(&mut reader, |row| rows.push(row))?;
        Ok(rows.finish(width, height))
    }
}

pub(crate) fn is_deep_grey(input: &mut Input) -> bool {
    let mut decoder = Decoder::new(&mut input.reader);
    let header = decoder.read_header_info();
    header.is_ok_and(|it| it.bit_depth == BitDepth::Sixteen && it.color_type.samples() <= 2)
}

/// Whether the closing chunk is there, which tells a cut file without decoding it.
fn has_end(input: &mut Input) -> Result<bool> {
    let mut tail = Vec::new();
    let start = input.length.saturating_sub(1 << 16);
    input.reader.seek(SeekFrom::Start(start as u64))?;
    input.reader.read_to_end(&mut tail)?;
    input.reader.rewind()?;
    Ok(tail.windows(8).rev().any(|bytes| bytes == b"\0\0\0\0IEND"))
}

/// Row by row, so that a large picture is never in memory twice. Interlaced rows come whole only
/// at the end.
fn for_each_row(
    reader: &mut png::Reader<impl std::io::BufRead + Seek>,
    mut take: impl FnMut(&[u8]),
) -> Result<()> {
    if reader.info().interlaced {
        let size = reader.output_buffer_size();
        let mut picture = zeroed(size.ok_or(DecodingError::LimitsExceeded)?)?;
        let frame = reader.next_frame(&mut picture)?;
        picture.chunks_exact(frame.line_size).for_each(take);
    } else {
        while let Some(row) = reader.next_row()? {
            take(row.data());
        }
    }
    Ok(())
}
