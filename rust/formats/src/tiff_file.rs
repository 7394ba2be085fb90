//! TIFF and GeoTIFF, in strips or tiles.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use half::slice::HalfFloatSliceExt;
use terrain_core::raster::{Samples, sample_count};
use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use crate::error::{Error, Result, refuse};
use crate::grid::Grid;
use crate::options::Encoding;
use crate::sidecar::Sidecars;
use crate::{Input, colour};

/// The most that LZW, the tightest of the supported methods, can shrink data.
const LZW_RATIO: usize = 2600;

impl From<TiffError> for Error {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) => error.into(),
            TiffError::UnsupportedError(what) => Self::Invalid(format!(
                "the TIFF uses what cannot be read ({what}). Convert it with \
                 `gdal_translate -co COMPRESS=DEFLATE`"
            )),
            other => Self::Invalid(format!("the TIFF is damaged: {other}")),
        }
    }
}

pub(crate) fn read(input: &mut Input, encoding: Encoding, beside: &Sidecars) -> Result<Grid> {
    let mut limits = Limits::default();
    // Some files are a single strip, whose size `Picture::open` checks.
    limits.decoding_buffer_size = limits
        .decoding_buffer_size
        .max(input.length.saturating_mul(LZW_RATIO));
    limits.intermediate_buffer_size = input.length;
    let mut decoder = Decoder::new(KeepsBuffer(&mut input.reader))?;
    let (width, height) = decoder.dimensions()?;
    let (width, height) = (width as usize, height as usize);
    let count = sample_count(width, height)?;
    let place = beside.around(crate::geotiff::read(&mut decoder));
    let format = decoder.find_tag_unsigned_vec::<u16>(Tag::SampleFormat)?;
    let format = format
        .and_then(|all| all.first().copied())
        .unwrap_or(UNSIGNED);
    let colour_type = decoder.colortype()?;
    let mut picture = Picture::open(decoder, limits, input.length)?;

    let is_rgb8 = matches!(colour_type, ColorType::RGB(8) | ColorType::RGBA(8));
    if !is_rgb8 {
        colour::require_plain(encoding)?;
    }
    // Tiles that GDAL left out read as the no-data value, or as zero.
    let blank = place.no_data.unwrap_or(0.0) as f32;
    let plain = |samples| Grid::new(width, height, samples);
    let mut grid = match (format, colour_type.bit_depth()) {
        (UNSIGNED, 8) if is_rgb8 => {
            let mut rows = colour::Rows::new(count, 3, encoding)?;
            let pixels = picture.gather(3, 0, bytes)?;
            pixels
                .chunks_exact(width * 3)
                .for_each(|row| rows.push(row));
            rows.finish(width, height)
        }
        (UNSIGNED, 8) if place.is_survey() => {
            let levels = picture.gather(1, blank as u8, bytes)?;
            plain(Samples::U16(levels.into_iter().map(u16::from).collect()))
        }
        (UNSIGNED, 8) => plain(Samples::Unit8(picture.gather(1, blank as u8, bytes)?)),
        (UNSIGNED, 16) if place.is_survey() => {
            plain(Samples::U16(picture.gather(1, blank as u16, words)?))
        }
        (UNSIGNED, 16) => plain(Samples::Unit16(picture.gather(1, blank as u16, words)?)),
        (SIGNED, 16) => {
            let levels = picture.gather(1, blank as i16 as u16, words)?;
            plain(Samples::I16(
                levels.into_iter().map(|it| it as i16).collect(),
            ))
        }
        (FLOAT, 16) => {
            let blank = half::f16::from_f32(blank).to_bits();
            plain(Samples::F16(picture.gather(1, blank, words)?))
        }
        (UNSIGNED, 32) if !place.is_survey() => {
            let mut values = picture.gather(1, blank, floats)?;
            values.iter_mut().for_each(|it| *it /= u32::MAX as f32);
            plain(Samples::F32(values))
        }
        (SIGNED, 8) | (UNSIGNED | SIGNED | FLOAT, 32 | 64) => {
            plain(Samples::F32(picture.gather(1, blank, floats)?))
        }
        (_, bits) => refuse!(
            "its {bits}-bit samples are of a kind that cannot be heights. Export it with 16-bit \
             integers or 32-bit floats"
        ),
    };
    place.apply(&mut grid, is_rgb8);
    Ok(grid)
}

const UNSIGNED: u16 = 1;
const SIGNED: u16 = 2;
const FLOAT: u16 = 3;

fn bytes(chunk: DecodingResult) -> Vec<u8> {
    match chunk {
        DecodingResult::U8(samples) => samples,
        _ => Vec::new(),
    }
}

fn words(chunk: DecodingResult) -> Vec<u16> {
    match chunk {
        DecodingResult::U16(samples) => samples,
        DecodingResult::I16(samples) => samples.into_iter().map(|it| it as u16).collect(),
        DecodingResult::F16(samples) => samples.reinterpret_cast().to_vec(),
        _ => Vec::new(),
    }
}

fn floats(chunk: DecodingResult) -> Vec<f32> {
    match chunk {
        DecodingResult::F32(samples) => samples,
        DecodingResult::F64(samples) => samples.into_iter().map(|it| it as f32).collect(),
        DecodingResult::I8(samples) => samples.into_iter().map(f32::from).collect(),
        DecodingResult::I32(samples) => samples.into_iter().map(|it| it as f32).collect(),
        DecodingResult::U32(samples) => samples.into_iter().map(|it| it as f32).collect(),
        DecodingResult::I64(samples) => samples.into_iter().map(|it| it as f32).collect(),
        DecodingResult::U64(samples) => samples.into_iter().map(|it| it as f32).collect(),
        _ => Vec::new(),
    }
}

/// A picture whose chunks (strips or tiles) are known to lie within the file.
struct Picture<R: Read + Seek> {
    decoder: Decoder<R>,
    /// The stored length of each chunk. It is zero for one that was left out.
    lengths: Vec<u64>,
    /// Whether each channel has chunks of its own.
    planar: bool,
}

impl<R: Read + Seek> Picture<R> {
    fn open(mut decoder: Decoder<R>, limits: Limits, file_length: usize) -> Result<Self> {
        let (offsets, lengths) = match decoder.get_chunk_type() {
            ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
            ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
        };
        let offsets = decoder.get_tag_u64_vec(offsets)?;
        let lengths = decoder.get_tag_u64_vec(lengths)?;
        let (width, height) = decoder.dimensions()?;
        let (chunk_width, chunk_height) = decoder.chunk_dimensions();
        if chunk_width as usize > terrain_core::raster::MAX_SIDE {
            refuse!("the TIFF is damaged: its tiles are {chunk_width} pixels wide");
        }
        let pixels = u64::from(chunk_width.min(width)) * u64::from(chunk_height.min(height));
        let beyond =
            |(offset, length): (&u64, &u64)| offset.saturating_add(*length) > file_length as u64;
        let longest = lengths.iter().copied().max().unwrap_or(0);
        if offsets.iter().zip(&lengths).any(beyond) || pixels / LZW_RATIO as u64 > longest {
            return Err(Error::CutShort);
        }
        let planar = decoder.find_tag_unsigned::<u16>(Tag::PlanarConfiguration)? == Some(2);
        Ok(Self {
            decoder: decoder.with_limits(limits),
            lengths,
            planar,
        })
    }

    /// The first `keep` channels of every pixel, interleaved.
    fn gather<T: Copy>(
        &mut self,
        keep: usize,
        blank: T,
        convert: fn(DecodingResult) -> Vec<T>,
    ) -> Result<Vec<T>> {
        let widen = |(a, b): (u32, u32)| (a as usize, b as usize);
        let (width, height) = widen(self.decoder.dimensions()?);
        let (chunk_width, chunk_height) = widen(self.decoder.chunk_dimensions());
        let across = width.div_ceil(chunk_width.max(1));
        let per_plane = across * height.div_ceil(chunk_height.max(1));
        let (planes, per_chunk) = if self.planar { (keep, 1) } else { (1, keep) };
        if self.lengths.len() < planes * per_plane {
            refuse!("the TIFF is damaged: some of its strips or tiles are missing");
        }
        let mut samples = Vec::with_capacity(width * height * keep);
        for index in 0..planes * per_plane {
            let (plane, place) = (index / per_plane, index % per_plane);
            let (left, top) = (place % across * chunk_width, place / across * chunk_height);
            let (columns, rows) = (
                chunk_width.min(width - left),
                chunk_height.min(height - top),
            );
            let chunk = match self.lengths[index] {
                0 => None,
                _ => Some(convert(self.decoder.read_chunk(index as u32)?)),
            };
            // Grown as data proves to be there, so that a damaged file touches little memory.
            samples.resize(samples.len().max((top + rows) * width * keep), blank);
            let Some(chunk) = chunk else { continue };
            let channels = chunk.len() / (columns * rows);
            if channels < per_chunk {
                refuse!("the TIFF is damaged: its samples are not of the kind that it declares");
            }
            for (row, source) in chunk
                .chunks_exact(columns * channels)
                .take(rows)
                .enumerate()
            {
                let target = &mut samples[((top + row) * width + left) * keep..][..columns * keep];
                if channels == keep && !self.planar {
                    target.copy_from_slice(source);
                    continue;
                }
                for (to, from) in target
                    .chunks_exact_mut(keep)
                    .zip(source.chunks_exact(channels))
                {
                    to[plane..][..per_chunk].copy_from_slice(&from[..per_chunk]);
                }
            }
        }
        Ok(samples)
    }
}

/// The decoder seeks to every strip, at which a plain `BufReader` would read its buffer again.
struct KeepsBuffer<'a, R>(&'a mut BufReader<R>);

impl<R: Read> Read for KeepsBuffer<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R: Seek> Seek for KeepsBuffer<'_, R> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Start(target) = position else {
            return self.0.seek(position);
        };
        let step = target.checked_signed_diff(self.0.stream_position()?);
        self.0
            .seek_relative(step.ok_or(io::ErrorKind::UnexpectedEof)?)?;
        Ok(target)
    }
}
