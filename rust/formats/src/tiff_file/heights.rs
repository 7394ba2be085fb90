//! What a picture's samples mean as heights.

use std::convert::identity;
use std::io::{Read, Seek};
use std::ops::Range;

use bytemuck::Pod;
use half::f16;
use terrain_core::raster::Samples;

use super::damaged;
use super::gather::{Gathered, gather};
use super::picture::{Colours, Number, Picture};
use crate::colour;
use crate::error::{Result, refuse};
use crate::grid::Grid;
use crate::options::Encoding;

pub(super) struct Heights<'a> {
    pub picture: &'a Picture,
    pub encoding: Encoding,
    /// Whether unsigned samples are heights, and not shares of 0..1.
    pub is_survey: bool,
    pub no_data: Option<f64>,
}

impl Heights<'_> {
    /// Whether the heights come from colours.
    pub fn is_colour(&self) -> bool {
        let is_encoded = self.encoding.is_elevation();
        let has_three_bytes =
            self.picture.bands >= 3 && self.picture.bits == 8 && self.picture.number == Number::U8;
        match self.picture.colours {
            // A survey's palette is only how to draw it.
            Colours::Palette(_) => {
                self.picture.number == Number::U8 && (is_encoded || !self.is_survey)
            }
            Colours::Rgb => has_three_bytes,
            Colours::Grey => has_three_bytes && is_encoded,
        }
    }

    /// The grid's `no_data` is in terms of its own samples, and only set if voids are left to it.
    pub fn read(&self, file: &mut (impl Read + Seek)) -> Result<Grid> {
        if self.no_data.is_some() && self.picture.chunks.iter().all(Range::is_empty) {
            refuse!("it holds no heights: all of its strips or tiles are left out");
        }
        if self.is_colour() {
            return self.colours(file);
        }
        colour::require_plain(self.encoding)?;
        // Chunks that GDAL left out read as the no-data value, or as zero.
        let blank = self.no_data.unwrap_or(0.0);
        let top = (u64::MAX >> (64 - self.picture.bits)) as f64;
        let unit = if self.is_survey { 1.0 } else { top };
        match self.picture.number {
            Number::U8 if self.is_survey => self.narrow(file, blank as u8, u16::from, Samples::U16),
            Number::U16 if self.is_survey => {
                self.narrow(file, blank as u16, identity, Samples::U16)
            }
            Number::U8 if top == 255.0 => self.narrow(file, blank as u8, identity, Samples::Unit8),
            Number::U16 if top == 65535.0 => {
                self.narrow(file, blank as u16, identity, Samples::Unit16)
            }
            Number::U8 if 255.0 % top == 0.0 => {
                let step = 255 / top as u8;
                let stretch = |level: u8| level.wrapping_mul(step);
                self.stretched(file, blank as u8, stretch, Samples::Unit8)
            }
            Number::U8 => {
                let stretch = |level: u8| to_sixteen_bits(level.into(), top);
                self.stretched(file, blank as u8, stretch, Samples::Unit16)
            }
            Number::U16 => {
                let stretch = |level: u16| to_sixteen_bits(level, top);
                self.stretched(file, blank as u16, stretch, Samples::Unit16)
            }
            Number::I16 => self.narrow(file, blank as i16, identity, Samples::I16),
            Number::F16 => {
                let blank = f16::from_f64(blank);
                let mut grid = self.narrow(file, blank.to_bits(), identity, Samples::F16)?;
                grid.no_data = self.no_data.map(|_| blank.to_f32());
                Ok(grid)
            }
            Number::F32 => self.narrow(file, blank as f32, identity, Samples::F32),
            Number::I8 => self.floats(file, blank as i8, f64::from, 1.0),
            Number::U32 => self.floats(file, blank as u32, f64::from, unit),
            Number::I32 => self.floats(file, blank as i32, f64::from, 1.0),
            Number::U64 => self.floats(file, blank as u64, |it| it as f64, 1.0),
            Number::I64 => self.floats(file, blank as i64, |it| it as f64, 1.0),
            Number::F64 => self.floats(file, blank, identity, 1.0),
        }
    }

    /// For samples that a map holds with the values that they have.
    fn narrow<S: Pod + PartialEq + Sync, T: Pod + Send>(
        &self,
        file: &mut (impl Read + Seek),
        blank: S,
        convert: impl Fn(S) -> T + Sync,
        wrap: fn(Vec<T>) -> Samples,
    ) -> Result<Grid> {
        let Gathered { samples, masked } = gather::<1, S, T>(self.picture, file, blank, convert)?;
        let mut grid = Grid::new(self.picture.width, self.picture.height, wrap(samples));
        grid.masked = masked;
        grid.no_data = self.no_data.map(|it| it as f32);
        Ok(grid)
    }

    /// For levels of an odd depth, which stay distinct when stretched to 8 or 16 bits.
    fn stretched<S: Pod + PartialEq + Sync + Into<f64>, T: Pod + Send + Into<f32>>(
        &self,
        file: &mut (impl Read + Seek),
        blank: S,
        stretch: impl Fn(S) -> T + Sync,
        wrap: fn(Vec<T>) -> Samples,
    ) -> Result<Grid> {
        let mut grid = self.narrow(file, blank, &stretch, wrap)?;
        let is_level = |&mark: &f64| mark == blank.into() && mark as u64 >> self.picture.bits == 0;
        grid.no_data = self.no_data.filter(is_level).map(|_| stretch(blank).into());
        Ok(grid)
    }

    /// For samples that become `f32` in shares of `unit`.
    fn floats<S: Pod + PartialEq + Sync>(
        &self,
        file: &mut (impl Read + Seek),
        blank: S,
        widen: impl Fn(S) -> f64 + Sync,
        unit: f64,
    ) -> Result<Grid> {
        let (mark, scale) = (self.no_data.unwrap_or(f64::NAN), unit.recip());
        let convert = |sample| match widen(sample) {
            void if void == mark => f32::NAN,
            value => (value * scale) as f32,
        };
        let mut grid = self.narrow(file, blank, convert, Samples::F32)?;
        grid.no_data = None;
        Ok(grid)
    }

    fn colours(&self, file: &mut (impl Read + Seek)) -> Result<Grid> {
        let (picture, blank) = (self.picture, self.no_data.unwrap_or(0.0) as u8);
        let mark = (self.no_data == Some(blank.into())).then_some(blank);
        let Gathered { samples, masked } = match &picture.colours {
            Colours::Palette(palette) => {
                if palette.len() >> picture.bits == 0 {
                    return Err(damaged("its palette is too short"));
                }
                let colour = |index: u8| palette.get(usize::from(index)).map_or([0; 3], |it| *it);
                let indices = gather::<1, u8, u8>(picture, file, blank, identity)?;
                let indices = hide_marked::<1>(indices, mark);
                Gathered {
                    samples: indices.samples.into_iter().flat_map(colour).collect(),
                    masked: indices.masked,
                }
            }
            _ => hide_marked::<3>(gather::<3, u8, u8>(picture, file, blank, identity)?, mark),
        };

        let channels = if masked.is_empty() { 3 } else { 4 };
        let mut rows = colour::Rows::new(samples.len() / 3, channels, self.encoding)?;
        for (y, row) in samples.chunks_exact(picture.width * 3).enumerate() {
            if masked.is_empty() {
                rows.push(row);
                continue;
            }
            // With alpha, the colours of voids do not count as signs of an encoding.
            let pixels = row.as_chunks().0.iter().zip(&masked[y * picture.width..]);
            let pixels = pixels.map(|(&[r, g, b], &hidden)| [r, g, b, u8::from(!hidden)]);
            rows.push(pixels.collect::<Vec<_>>().as_flattened());
        }
        let mut grid = rows.finish(picture.width, picture.height);
        grid.masked = masked;
        Ok(grid)
    }
}

fn to_sixteen_bits(level: u16, top: f64) -> u16 {
    (f64::from(level) * (65535.0 / top) + 0.5) as u16
}

/// Hides the pixels that have the no-data value in every band.
fn hide_marked<const BANDS: usize>(mut pixels: Gathered<u8>, mark: Option<u8>) -> Gathered<u8> {
    if let Some(mark) = mark {
        let samples = pixels.samples.as_chunks::<BANDS>().0;
        pixels.masked.resize(samples.len(), false);
        for (hidden, pixel) in pixels.masked.iter_mut().zip(samples) {
            *hidden |= *pixel == [mark; BANDS];
        }
    }
    pixels
}
