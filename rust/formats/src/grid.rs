//! A map on its way in: what every reader returns.

use half::f16;
use half::slice::HalfBitsSliceExt;
use terrain_core::raster::{Raster, Samples, sample_count};
use terrain_core::with_samples;

use crate::error::Result;
use crate::options::Options;
use crate::voids;

/// Samples that may still hold voids: floats that are not finite, or `no_data`.
pub(crate) struct Grid {
    pub width: usize,
    pub height: usize,
    pub samples: Samples,
    pub no_data: Option<f32>,
    pub pixel_size: Option<[f64; 2]>,
    pub warnings: Vec<String>,
}

/// A height file's content.
#[derive(Debug)]
pub struct Loaded {
    pub raster: Raster,
    /// Metres from column to column and from row to row, where the file says.
    pub pixel_size: Option<[f64; 2]>,
    /// Signs that the result is not what was meant, each with its remedy.
    pub warnings: Vec<String>,
}

/// Tools write about -3.4e38 for "no data", often without declaring it. No height is this large.
const LARGEST_HEIGHT: f32 = 1e30;

impl Grid {
    pub fn new(width: usize, height: usize, samples: Samples) -> Self {
        Self {
            width,
            height,
            samples,
            no_data: None,
            pixel_size: None,
            warnings: Vec::new(),
        }
    }

    pub fn flip_y(&mut self) {
        let width = self.width;
        with_samples!(&mut self.samples, samples => {
            let half = self.height / 2 * width;
            let (top, bottom) = samples.split_at_mut(half);
            for (upper, lower) in top.chunks_exact_mut(width).zip(bottom.rchunks_exact_mut(width)) {
                upper.swap_with_slice(lower);
            }
        });
    }

    pub fn flip_x(&mut self) {
        with_samples!(&mut self.samples, samples => {
            samples.chunks_exact_mut(self.width).for_each(<[_]>::reverse);
        });
    }

    /// Fills the voids and seals the samples.
    pub fn finish(mut self, options: &Options) -> Result<Loaded> {
        sample_count(self.width, self.height)?;
        if options.flip_y {
            self.flip_y();
        }
        let (width, no_data) = (self.width, self.no_data.unwrap_or(f32::NAN));
        let is_void =
            |value: f32| value.is_nan() | (value.abs() > LARGEST_HEIGHT) | (value == no_data);
        match &mut self.samples {
            Samples::Unit8(_) | Samples::Unit16(_) if no_data.is_nan() => {}
            Samples::Unit8(it) => fill_narrow(it, width, is_void, |value| value.round() as u8)?,
            Samples::Unit16(it) | Samples::U16(it) => {
                fill_narrow(it, width, is_void, |value| value.round() as u16)?
            }
            Samples::I16(it) => fill_narrow(it, width, is_void, |value| value.round() as i16)?,
            Samples::F16(it) => {
                fill_narrow(
                    it.reinterpret_cast_mut::<f16>(),
                    width,
                    is_void,
                    f16::from_f32,
                )?;
            }
            Samples::F32(it) => voids::fill(it, width, is_void)?,
        }
        let usable = |size: &[f64; 2]| size.iter().all(|side| (1e-6..1e9).contains(side));
        Ok(Loaded {
            raster: Raster::new(width, self.height, self.samples)?,
            pixel_size: self.pixel_size.filter(usable),
            warnings: self.warnings,
        })
    }
}

fn fill_narrow<T: Copy + Into<f32>>(
    samples: &mut [T],
    width: usize,
    is_void: impl Fn(f32) -> bool,
    narrow: impl Fn(f32) -> T,
) -> Result<()> {
    if samples.iter().any(|&sample| is_void(sample.into())) {
        let mut values: Vec<f32> = samples.iter().map(|&sample| sample.into()).collect();
        voids::fill(&mut values, width, is_void)?;
        for (sample, value) in samples.iter_mut().zip(values) {
            *sample = narrow(value);
        }
    }
    Ok(())
}
