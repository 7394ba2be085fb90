//! A map on its way in: what every reader returns.

use half::f16;
use half::slice::HalfBitsSliceExt;
use terrain_core::raster::{Place, Raster, Samples, Voids, sample_count};
use terrain_core::with_samples;

use crate::error::Result;
use crate::memory::collected;
use crate::options::Options;
use crate::voids;

/// Samples that may still hold voids: floats that are not finite, `no_data`, or `masked` ones.
pub(crate) struct Grid {
    pub width: usize,
    pub height: usize,
    pub samples: Samples,
    pub no_data: Option<f32>,
    /// For each sample, whether a mask or an alpha channel hides it. Empty if none does.
    pub masked: Vec<bool>,
    pub pixel_size: Option<[f64; 2]>,
    pub place: Option<Place>,
    /// Whether columns and rows run the other way than in the file.
    pub flipped: [bool; 2],
    pub likely_encoding: Option<&'static str>,
    pub warnings: Vec<String>,
}

/// A height file's content.
#[derive(Debug)]
pub struct Loaded {
    pub raster: Raster,
    /// Metres from column to column and from row to row, where the file says.
    pub pixel_size: Option<[f64; 2]>,
    /// Where a georeferenced map lies among the other tiles of its survey.
    pub place: Option<Place>,
    /// The samples of such a map that were filled in.
    pub voids: Voids,
    /// The name of the encoding that the colours look like, where none was given.
    pub likely_encoding: Option<&'static str>,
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
            masked: Vec::new(),
            pixel_size: None,
            place: None,
            flipped: [false; 2],
            likely_encoding: None,
            warnings: Vec::new(),
        }
    }

    pub fn flip_y(&mut self) {
        with_samples!(&mut self.samples, samples => reverse_rows(samples, self.width));
        reverse_rows(&mut self.masked, self.width);
        self.flipped[1] ^= true;
    }

    pub fn flip_x(&mut self) {
        with_samples!(&mut self.samples, samples => reverse_columns(samples, self.width));
        reverse_columns(&mut self.masked, self.width);
        self.flipped[0] ^= true;
    }

    /// For each sample, whether it is a void.
    pub fn voids(&self) -> Vec<bool> {
        let marks = Marks {
            width: self.width,
            no_data: self.no_data.unwrap_or(f32::NAN),
            masked: &self.masked,
        };
        let is_masked = |index| self.masked.get(index) == Some(&true);
        let is_void = |index| is_masked(index) || marks.is_void(self.level(index));
        (0..self.samples.count()).map(is_void).collect()
    }

    /// A sample as it is stored.
    fn level(&self, index: usize) -> f32 {
        match &self.samples {
            Samples::Unit8(it) => it[index].into(),
            Samples::Unit16(it) => it[index].into(),
            others => others.value(index),
        }
    }

    /// Makes floats of the samples as they are stored, with NaN for `no_data`.
    pub fn convert(&mut self, height: impl Fn(f32) -> f32) -> Result<()> {
        let no_data = self.no_data.take();
        let height = |level: f32| match Some(level) == no_data || level.abs() > LARGEST_HEIGHT {
            true => f32::NAN,
            false => height(level),
        };
        if let Samples::F32(values) = &mut self.samples {
            values.iter_mut().for_each(|it| *it = height(*it));
        } else {
            let heights = (0..self.samples.count()).map(|index| height(self.level(index)));
            self.samples = Samples::F32(collected(heights)?);
        }
        Ok(())
    }

    /// Marks the samples whose alpha is zero. A picture that is transparent all over has an alpha
    /// channel that means something else.
    pub fn hide_transparent(&mut self, transparent: Vec<bool>) {
        if transparent.contains(&true) && transparent.contains(&false) {
            self.masked = transparent;
        }
    }

    /// Fills the voids and seals the samples.
    pub fn finish(mut self, options: &Options) -> Result<Loaded> {
        sample_count(self.width, self.height)?;
        if options.flip_y {
            self.flip_y();
            self.place = None;
        }
        let marks = Marks {
            width: self.width,
            no_data: self.no_data.unwrap_or(f32::NAN),
            masked: &self.masked,
        };
        let voids = match &mut self.samples {
            Samples::Unit8(_) | Samples::Unit16(_) | Samples::U16(_)
                if self.no_data.is_none() && self.masked.is_empty() =>
            {
                Voids::default()
            }
            Samples::Unit8(it) => marks.fill_narrow(it, |value| value.round() as u8)?,
            Samples::Unit16(it) | Samples::U16(it) => {
                marks.fill_narrow(it, |value| value.round() as u16)?
            }
            Samples::I16(it) => marks.fill_narrow(it, |value| value.round() as i16)?,
            Samples::F16(it) => marks.fill_narrow(it.reinterpret_cast_mut(), f16::from_f32)?,
            Samples::F32(it) => marks.fill(it)?,
        };
        Ok(Loaded {
            raster: Raster::new(self.width, self.height, self.samples)?,
            pixel_size: self.pixel_size,
            place: self.place,
            voids: self.place.map(|_| voids).unwrap_or_default(),
            likely_encoding: self.likely_encoding,
            warnings: self.warnings,
        })
    }
}

fn reverse_rows<T>(samples: &mut [T], width: usize) {
    let (top, bottom) = samples.split_at_mut(samples.len() / width / 2 * width);
    for (upper, lower) in (top.chunks_exact_mut(width)).zip(bottom.rchunks_exact_mut(width)) {
        upper.swap_with_slice(lower);
    }
}

fn reverse_columns<T>(samples: &mut [T], width: usize) {
    samples.chunks_exact_mut(width).for_each(<[_]>::reverse);
}

/// The ways in which a grid marks its voids.
struct Marks<'a> {
    width: usize,
    no_data: f32,
    masked: &'a [bool],
}

impl Marks<'_> {
    fn is_void(&self, value: f32) -> bool {
        value.is_nan() | (value.abs() > LARGEST_HEIGHT) | (value == self.no_data)
    }

    fn fill(&self, values: &mut [f32]) -> Result<Voids> {
        for (value, _) in values.iter_mut().zip(self.masked).filter(|it| *it.1) {
            *value = f32::NAN;
        }
        voids::fill(values, self.width, |value| self.is_void(value))
    }

    fn fill_narrow<T: Copy + Into<f32>>(
        &self,
        samples: &mut [T],
        narrow: impl Fn(f32) -> T,
    ) -> Result<Voids> {
        // Without an early exit within a row, so that it vectorises.
        let has_void =
            |row: &[T]| (row.iter()).fold(false, |any, &it| any | self.is_void(it.into()));
        if !self.masked.contains(&true) && !samples.chunks(self.width).any(has_void) {
            return Ok(Voids::default());
        }
        let mut values = collected(samples.iter().map(|&sample| sample.into()))?;
        let voids = self.fill(&mut values)?;
        for (sample, value) in samples.iter_mut().zip(values) {
            *sample = narrow(value);
        }
        Ok(voids)
    }
}
