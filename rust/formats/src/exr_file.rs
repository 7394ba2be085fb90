//! OpenEXR: one channel of any name, or the red of a colour picture.

use std::io::{Read, Seek, SeekFrom};

use exr::block::reader::ChunksReader;
use exr::io::PeekRead;
use exr::math::Vec2;
use exr::meta::attribute::SampleType;
use exr::meta::header::Header;
use exr::meta::{MetaData, Requirements, magic_number};
use terrain_core::raster::{Samples, sample_count};

use crate::Input;
use crate::error::{Error, Result, refuse};
use crate::grid::Grid;
use crate::memory::zeroed;

impl From<exr::error::Error> for Error {
    fn from(error: exr::error::Error) -> Self {
        match error {
            exr::error::Error::Io(error) => error.into(),
            // The crate's words for an early end.
            exr::error::Error::Invalid(what) if what.contains("missing bytes") => Self::CutShort,
            exr::error::Error::NotSupported(what) => Self::Invalid(format!(
                "the EXR uses what cannot be read ({what}). Export it again with ZIP compression"
            )),
            other => Self::Invalid(format!("the EXR is damaged: {other}")),
        }
    }
}

pub(crate) fn read(input: &mut Input) -> Result<Grid> {
    check_whole(input)?;
    let reader = exr::block::read(&mut input.reader, false)?;
    let (layer, channel) = height_channel(reader.headers())?;
    let header = reader.headers()[layer].clone();
    let Vec2(width, height) = header.layer_size;
    let count = sample_count(width, height)?;
    let kind = header.channels.list[channel].sample_type;
    let mut samples = match kind {
        SampleType::F16 => Samples::F16(zeroed(count)?),
        SampleType::F32 | SampleType::U32 => Samples::F32(zeroed(count)?),
    };

    let (bytes, size) = (samples.bytes_mut(), kind.bytes_per_sample());
    let mut filled = 0;
    let chunks = reader.filter_chunks(false, |_, _, block| {
        block.layer == layer && block.level == Vec2(0, 0)
    })?;
    // On this thread, as a panic in the crate's own threads would end the process.
    chunks.decompress_sequential(false, |_, block| {
        if block.index.layer != layer || block.index.level != Vec2(0, 0) {
            return Err(exr::error::Error::Invalid("offset table".into()));
        }
        let lines = block.lines(&header.channels);
        for line in lines.filter(|line| line.location.channel == channel) {
            let Vec2(x, y) = line.location.position;
            bytes[(y * width + x) * size..][..line.value.len()].copy_from_slice(line.value);
            filled += line.location.sample_count;
        }
        Ok(())
    })?;
    if filled != count {
        refuse!("the EXR is damaged: some of its pixels are missing");
    }
    if let (SampleType::U32, Samples::F32(values)) = (kind, &mut samples) {
        for value in values {
            *value = value.to_bits() as f32 / u32::MAX as f32;
        }
    }
    Ok(Grid::new(width, height, samples))
}

/// Whether the file has one channel, as height maps do and pictures do not.
pub(crate) fn is_one_channel(input: &mut Input) -> bool {
    let meta = MetaData::read_from_buffered(&mut input.reader, false);
    meta.is_ok_and(|meta| meta.headers.iter().all(|it| it.channels.list.len() == 1))
}

/// Checks the sizes against the limit, and that the last chunk ends within the file.
fn check_whole(input: &mut Input) -> Result<()> {
    let mut start = PeekRead::new(&mut input.reader);
    magic_number::validate_exr(&mut start)?;
    let requirements = Requirements::read(&mut start)?;
    let headers = Header::read_all(&mut start, &requirements, false)?;
    for header in &headers {
        sample_count(header.layer_size.0, header.layer_size.1)?;
        if header.deep {
            refuse!("it is a deep EXR, which has no single height at a pixel. Export a flat one");
        }
    }
    let tables = MetaData::read_offset_tables(&mut start, &headers)?;
    for (header, offsets) in headers.iter().zip(tables) {
        let last = offsets.iter().copied().max().unwrap_or(0);
        if offsets.contains(&0) || last >= input.length as u64 {
            return Err(Error::CutShort);
        }
        // A chunk's length follows its part number, if any, and its place.
        let part = if requirements.is_multilayer() { 4 } else { 0 };
        let place = if header.blocks.has_tiles() { 16 } else { 4 };
        let mut length = [0; 4];
        let field = input.reader.seek(SeekFrom::Start(last + part + place))?;
        input.reader.read_exact(&mut length)?;
        if field + 4 + u64::from(u32::from_le_bytes(length)) > input.length as u64 {
            return Err(Error::CutShort);
        }
    }
    Ok(input.reader.rewind()?)
}

/// The layer and the channel that hold the heights.
fn height_channel(headers: &[Header]) -> Result<(usize, usize)> {
    let mut channels = Vec::new();
    for (layer, header) in headers.iter().enumerate() {
        let names = header.channels.list.iter().map(|it| it.name.to_string());
        channels.extend(
            names
                .enumerate()
                .map(|(index, name)| ((layer, index), name)),
        );
    }
    let is = |name: &str, wanted: &str| {
        let last = name.rsplit('.').next().unwrap_or(name);
        last.eq_ignore_ascii_case(wanted)
    };
    if channels.iter().any(|(_, name)| !is(name, "A")) {
        channels.retain(|(_, name)| !is(name, "A"));
    }
    let named = ["height", "R", "Y", "Z"]
        .iter()
        .find_map(|wanted| channels.iter().find(|(_, name)| is(name, wanted)));
    match (named, channels.as_slice()) {
        (Some((found, _)), _) | (None, [(found, _)]) => Ok(*found),
        _ => {
            let names: Vec<&str> = channels.iter().map(|(_, name)| name.as_str()).collect();
            refuse!(
                "it is unclear which of its channels ({}) holds the heights. Export that one alone",
                names.join(", ")
            )
        }
    }
}
