//! What a file cannot say about itself.

use crate::error::{Error, Result};

/// How the colours of a picture stand for heights.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    /// As `Grey`, with a warning if the colours look like encoded elevation.
    #[default]
    Auto,
    /// The grey or red channel, as 0..1.
    Grey,
    TerrainRgb,
    Terrarium,
}

/// The type of one sample of a headerless file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SampleType {
    /// From the extension and the size.
    #[default]
    Auto,
    U8,
    U16,
    I16,
    F16,
    F32,
}

impl Encoding {
    pub const NAMES: [&str; 4] = ["auto", "grey", "terrain_rgb", "terrarium"];

    pub fn named(name: &str) -> Result<Self> {
        let all = [Self::Auto, Self::Grey, Self::TerrainRgb, Self::Terrarium];
        Ok(all[position("encoding", name, &Self::NAMES)?])
    }

    /// Whether colours stand for metres.
    pub fn is_elevation(self) -> bool {
        matches!(self, Self::TerrainRgb | Self::Terrarium)
    }
}

impl SampleType {
    pub const NAMES: [&str; 6] = ["auto", "u8", "u16", "i16", "f16", "f32"];

    pub fn named(name: &str) -> Result<Self> {
        use SampleType::*;
        Ok([Auto, U8, U16, I16, F16, F32][position("sample_type", name, &Self::NAMES)?])
    }
}

fn position(option: &str, name: &str, names: &[&str]) -> Result<usize> {
    let found = names.iter().position(|it| it.eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        let names = names.join(", ");
        Error::Invalid(format!(
            "the {option} option is \"{name}\", but must be one of {names}"
        ))
    })
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Options {
    pub encoding: Encoding,
    /// The byte order of a headerless file.
    pub big_endian: bool,
    /// The samples in a row of a headerless file that is not square.
    pub width: Option<usize>,
    pub sample_type: SampleType,
    /// Puts the last row first.
    pub flip_y: bool,
    /// Reads a file named `_x0_y0` without the rest of its set.
    pub single_tile: bool,
}
