//! Writes maps for other tools.

use std::io::{self, Seek, Write};

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use terrain_core::raster::Raster;

use crate::error::{Result, refuse};
use crate::extension_of;

/// A kind of file that a map can be saved as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Output {
    /// 16-bit grey.
    Png,
    /// One channel of floats.
    Exr,
    /// Headerless little-endian u16.
    R16,
    /// Headerless little-endian f32.
    R32,
}

impl Output {
    pub fn for_path(path: &str) -> Result<Self> {
        Ok(match extension_of(path).as_str() {
            "png" => Self::Png,
            "exr" => Self::Exr,
            "r16" | "raw" => Self::R16,
            "r32" => Self::R32,
            other => {
                refuse!("heights cannot be saved as \".{other}\". Use png, exr, r16, raw or r32")
            }
        })
    }

    /// Floats are written as they are. 16-bit files hold 0..1, so a map that leaves that range is
    /// stretched to fill it.
    pub fn write(self, raster: &Raster, mut file: impl Write + Seek) -> Result<()> {
        let (width, height) = (raster.width(), raster.height());
        let (low, high) = match raster.range() {
            (low, high) if low >= 0.0 && high <= 1.0 => (0.0, 1.0),
            (low, high) => (f64::from(low), f64::from(high)),
        };
        let levels_per_unit = if high > low {
            65535.0 / (high - low)
        } else {
            0.0
        };
        let level = |value: f32| ((f64::from(value) - low) * levels_per_unit + 0.5) as u16;
        match self {
            Self::Png => {
                let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
                encoder.set_depth(png::BitDepth::Sixteen);
                let mut writer = encoder.write_header().map_err(io::Error::from)?;
                let mut rows = writer
                    .stream_writer_with_size(1 << 16)
                    .map_err(io::Error::from)?;
                write_rows(raster, &mut rows, |value| level(value).to_be_bytes())?;
                rows.finish().map_err(io::Error::from)?;
                writer.finish().map_err(io::Error::from)?;
            }
            Self::Exr => {
                let channel = SpecificChannels::build()
                    .with_channel("Y")
                    .with_pixel_fn(|Vec2(x, y)| (raster.value(x, y),));
                Image::from_encoded_channels((width, height), Encoding::SMALL_LOSSLESS, channel)
                    .write()
                    .to_buffered(&mut file)?;
            }
            Self::R16 => write_rows(raster, &mut file, |value| level(value).to_le_bytes())?,
            Self::R32 => write_rows(raster, &mut file, f32::to_le_bytes)?,
        }
        Ok(file.flush()?)
    }
}

fn write_rows<const SIZE: usize>(
    raster: &Raster,
    file: &mut impl Write,
    encode: impl Fn(f32) -> [u8; SIZE],
) -> io::Result<()> {
    for y in 0..raster.height() {
        let row: Vec<_> = (0..raster.width())
            .map(|x| encode(raster.value(x, y)))
            .collect();
        file.write_all(row.as_flattened())?;
    }
    Ok(())
}
