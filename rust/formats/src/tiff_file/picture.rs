//! What a directory says of its pixels, checked against the limits and the file's length.

use std::ops::Range;

use terrain_core::raster::sample_count;
use tiff::decoder::IfdDecoder;
use tiff::tags::{ByteOrder, Tag};

use super::compression::Compression;
use super::predictor::Predictor;
use super::{RECOMPRESS, damaged, unsupported};
use crate::error::{Error, Result};

/// What a chunk may unpack to however small its picture: 4096 by 4096 doubles.
const CHUNK_ALLOWANCE: u64 = 128 << 20;

/// The type that holds a sample once it is unpacked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
}

impl Number {
    fn of(format: u16, bits: u8) -> Result<Self> {
        let refuse = |kind| unsupported(format!("{bits}-bit {kind} samples"), "-ot Float32");
        // 4 is "undefined", which TIFF says to read as unsigned.
        Ok(match (format, bits) {
            (1 | 4, 1..=8) => Self::U8,
            (1 | 4, 9..=16) => Self::U16,
            (1 | 4, 17..=32) => Self::U32,
            (1 | 4, 64) => Self::U64,
            (2, 8) => Self::I8,
            (2, 16) => Self::I16,
            (2, 32) => Self::I32,
            (2, 64) => Self::I64,
            (3, 16) => Self::F16,
            (3, 24 | 32) => Self::F32,
            (3, 64) => Self::F64,
            (1 | 4, _) => return Err(refuse("unsigned")),
            (2, _) => return Err(refuse("signed")),
            (3, _) => return Err(refuse("floating-point")),
            (5 | 6, _) => return Err(refuse("complex")),
            _ => return Err(damaged(format!("there is no sample format {format}"))),
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Colours {
    Grey,
    Rgb,
    /// The red, green and blue of each index.
    Palette(Vec<[u8; 3]>),
}

impl Colours {
    fn read(tags: &mut IfdDecoder) -> Result<Self> {
        let model = match tags.find_tag_unsigned::<u16>(Tag::PhotometricInterpretation)? {
            None | Some(0 | 1 | 4) => return Ok(Self::Grey),
            Some(2) => return Ok(Self::Rgb),
            Some(3) => return Self::read_palette(tags),
            Some(5) => "CMYK colours",
            Some(6) => "YCbCr colours",
            Some(8..=10) => "Lab colours",
            Some(_) => "colours that are neither grey nor RGB",
        };
        Err(unsupported(model, "-b 1 -co PHOTOMETRIC=MINISBLACK"))
    }

    fn read_palette(tags: &mut IfdDecoder) -> Result<Self> {
        let Some(levels) = tags.find_tag_unsigned_vec::<u16>(Tag::ColorMap)? else {
            return Ok(Self::Grey);
        };
        // Some writers store 8-bit levels where TIFF asks for 16.
        let shift = if levels.iter().all(|&it| it < 256) {
            0
        } else {
            8
        };
        let count = levels.len() / 3;
        let colour = |index| [0, 1, 2].map(|band| (levels[band * count + index] >> shift) as u8);
        Ok(Self::Palette((0..count).map(colour).collect()))
    }
}

/// A picture in chunks (strips or tiles) that lie within the file and are safe to unpack.
pub(super) struct Picture {
    pub width: usize,
    pub height: usize,
    pub bands: usize,
    /// The band that holds opacity.
    pub alpha: Option<usize>,
    pub colours: Colours,
    pub number: Number,
    /// The stored size of a sample.
    pub bits: usize,
    pub order: ByteOrder,
    /// Whether each stored byte has its lowest bit first.
    pub has_reversed_bits: bool,
    pub compression: Compression,
    pub predictor: Predictor,
    pub chunk_width: usize,
    pub chunk_height: usize,
    /// The bands in one chunk: all, or one if each has a plane of its own.
    pub chunk_bands: usize,
    /// Where each chunk is in the file, plane after plane. One that was left out is empty.
    pub chunks: Vec<Range<u64>>,
}

impl Picture {
    pub fn read(tags: &mut IfdDecoder, order: ByteOrder, file_length: usize) -> Result<Self> {
        let width = tags.get_tag_u32(Tag::ImageWidth)? as usize;
        let height = tags.get_tag_u32(Tag::ImageLength)? as usize;
        sample_count(width, height)?;
        let compression = Compression::read(tags)?;
        let bits = first_or_one(tags, Tag::BitsPerSample)?;
        let number = Number::of(first_or_one(tags, Tag::SampleFormat)?, bits)?;
        let predictor = if compression.has_predictor() {
            Predictor::of(first_or_one(tags, Tag::Predictor)?, number, bits)?
        } else {
            Predictor::None
        };
        let bands = usize::from(first_or_one::<u16>(tags, Tag::SamplesPerPixel)?);
        let is_planar = first_or_one::<u16>(tags, Tag::PlanarConfiguration)? == 2;

        let (chunk_width, chunk_height, offsets, lengths);
        if tags.find_entry(Tag::TileOffsets).is_some() {
            chunk_width = tags.get_tag_u32(Tag::TileWidth)? as usize;
            chunk_height = tags.get_tag_u32(Tag::TileLength)? as usize;
            (offsets, lengths) = (Tag::TileOffsets, Tag::TileByteCounts);
        } else {
            let rows = tags.find_tag_unsigned(Tag::RowsPerStrip)?;
            (chunk_width, chunk_height) = (width, rows.unwrap_or(height).min(height));
            (offsets, lengths) = (Tag::StripOffsets, Tag::StripByteCounts);
        }
        if [bands, chunk_width, chunk_height].contains(&0) {
            return Err(damaged("its strips or tiles have no samples"));
        }
        let offsets = tags.get_tag_u64_vec(offsets)?.into_iter();
        let chunks = offsets.zip(tags.get_tag_u64_vec(lengths)?);

        let mut picture = Self {
            width,
            height,
            bands,
            alpha: alpha_band(tags, bands)?,
            colours: Colours::read(tags)?,
            number,
            bits: bits.into(),
            order,
            has_reversed_bits: first_or_one::<u16>(tags, Tag::FillOrder)? == 2,
            compression,
            predictor,
            chunk_width,
            chunk_height,
            chunk_bands: if is_planar { 1 } else { bands },
            chunks: (chunks.map(|(start, length)| start..start.saturating_add(length))).collect(),
        };
        picture.check_cost(file_length as u64)?;
        picture.check_chunks(file_length as u64)?;
        Ok(picture)
    }

    pub fn chunks_across(&self) -> usize {
        self.width.div_ceil(self.chunk_width)
    }

    pub fn chunks_per_plane(&self) -> usize {
        self.chunks_across() * self.height.div_ceil(self.chunk_height)
    }

    /// The bytes of one row of a chunk, decompressed.
    pub fn packed_row_size(&self) -> usize {
        (self.chunk_width * self.chunk_bands * self.bits).div_ceil(8)
    }

    /// The bytes of one row of a chunk, with every sample widened to its [`Number`].
    pub fn row_size(&self) -> usize {
        self.chunk_width * self.chunk_bands * self.number.size()
    }

    pub fn chunk_size(&self) -> usize {
        self.row_size().saturating_mul(self.chunk_height)
    }

    /// A flat sea compresses without limit, so memory and time are also held in proportion to the
    /// picture: a small one cannot claim vast tiles or thousands of bands.
    fn check_cost(&self, file_length: u64) -> Result<()> {
        if self.chunks.len() / self.chunks_per_plane() < self.bands / self.chunk_bands {
            return Err(damaged("some of its strips or tiles are missing"));
        }
        let pixels = (self.width * self.height) as u64;
        let from_file = |ratio| file_length.saturating_mul(ratio);
        let chunk_size = self.chunk_size() as u64;
        let plane_size = chunk_size.saturating_mul(self.chunks_per_plane() as u64);
        if chunk_size > CHUNK_ALLOWANCE.max(pixels * 8).max(from_file(16))
            || plane_size > (CHUNK_ALLOWANCE * 2).max(pixels * 64).max(from_file(1024))
        {
            let what = format!(
                "oversized strips or tiles ({} x {} x {} samples)",
                self.chunk_width, self.chunk_height, self.chunk_bands
            );
            let options = format!("-co TILED=YES -co INTERLEAVE=BAND {RECOMPRESS}");
            return Err(unsupported(what, &options));
        }
        // Chunks may share their bytes, but not so that a small file is read without end.
        let stored = self.chunks.iter().map(|it| it.end - it.start);
        let stored = stored.fold(0, u64::saturating_add);
        if self
            .chunks
            .iter()
            .any(|it| !it.is_empty() && it.end > file_length)
        {
            return Err(Error::CutShort);
        }
        if stored > file_length.saturating_add(plane_size.saturating_mul(4)) {
            return Err(damaged("its strips or tiles overlap"));
        }
        Ok(())
    }

    fn check_chunks(&mut self, file_length: u64) -> Result<()> {
        let (across, per_plane) = (self.chunks_across(), self.chunks_per_plane());
        let row_size = self.packed_row_size();
        let chunks = self.chunks.iter_mut().enumerate();
        for (index, chunk) in chunks.filter(|(_, chunk)| !chunk.is_empty()) {
            let top = index % per_plane / across * self.chunk_height;
            let needed = (row_size * self.chunk_height.min(self.height - top)) as u64;
            if self.compression == Compression::None {
                // Writers get this count wrong, and nothing depends on it.
                chunk.end = chunk.start + needed;
            }
            let most = self.compression.most_from(chunk.end - chunk.start);
            if chunk.end > file_length || needed > most {
                return Err(Error::CutShort);
            }
        }
        Ok(())
    }
}

/// The first value of a tag whose default is 1.
fn first_or_one<T>(tags: &mut IfdDecoder, tag: Tag) -> Result<T>
where
    T: TryFrom<u64> + From<u8>,
{
    let values = tags.find_tag_unsigned_vec(tag)?;
    Ok(values.into_iter().flatten().next().unwrap_or(1.into()))
}

fn alpha_band(tags: &mut IfdDecoder, bands: usize) -> Result<Option<usize>> {
    let extras = tags.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?;
    // They describe the last bands. 1 is premultiplied alpha and 2 straight alpha.
    let mut extras = extras.iter().flatten().rev().zip((1..bands).rev());
    let alpha = extras.find(|(kind, _)| matches!(kind, 1 | 2));
    Ok(alpha.map(|(_, band)| band))
}
