//! The samples of a height map, kept at the width that they came in.

pub mod container;
mod fit;
mod place;
mod ranges;
mod voids;

use std::fmt;

use half::f16;

use crate::math::{Bounds, Span};
use ranges::Ranges;

pub use fit::Fit;
pub use place::{Contact, Place};
pub use voids::Voids;

/// The most samples that one map may hold: 20,000 by 20,000.
pub const MAX_SAMPLES: usize = 20_000 * 20_000;
/// The longest side that a map may have.
pub const MAX_SIDE: usize = 131_072;

/// Why samples do not make a [`Raster`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RasterError {
    #[error("it has no samples")]
    Empty,
    #[error(
        "its size of {width} x {height} is over the limit of 20000 x 20000 samples in all and \
         {MAX_SIDE} a side. Crop it or scale it down"
    )]
    TooLarge { width: usize, height: usize },
    #[error("it has {found} samples where its size needs {expected}")]
    WrongCount { expected: usize, found: usize },
    #[error("a sample is not a finite number")]
    NotFinite,
}

/// The number of samples in a map of this size, if it is within the limits.
pub fn sample_count(width: usize, height: usize) -> Result<usize, RasterError> {
    match width.checked_mul(height) {
        Some(0) => Err(RasterError::Empty),
        Some(count) if count <= MAX_SAMPLES && width.max(height) <= MAX_SIDE => Ok(count),
        _ => Err(RasterError::TooLarge { width, height }),
    }
}

/// Rows of samples, first row first.
#[derive(Clone, PartialEq)]
pub enum Samples {
    /// 0..=255 stands for 0..=1.
    Unit8(Vec<u8>),
    /// 0..=65535 stands for 0..=1.
    Unit16(Vec<u16>),
    U16(Vec<u16>),
    I16(Vec<i16>),
    /// The bits of half floats.
    F16(Vec<u16>),
    F32(Vec<f32>),
}

/// Runs one expression on the vector inside [`Samples`], whatever its element type.
#[macro_export]
macro_rules! with_samples {
    ($samples:expr, $vector:ident => $body:expr) => {
        match $samples {
            $crate::raster::Samples::Unit8($vector) => $body,
            $crate::raster::Samples::Unit16($vector) => $body,
            $crate::raster::Samples::U16($vector) => $body,
            $crate::raster::Samples::I16($vector) => $body,
            $crate::raster::Samples::F16($vector) => $body,
            $crate::raster::Samples::F32($vector) => $body,
        }
    };
}

impl Samples {
    pub fn count(&self) -> usize {
        with_samples!(self, samples => samples.len())
    }

    /// The value that a sample stands for.
    #[inline]
    pub fn value(&self, index: usize) -> f32 {
        self.values([[index]])[0][0]
    }

    /// The values of a block of samples. It looks at their type only once.
    #[inline(always)]
    fn values<const N: usize>(&self, indices: [[usize; N]; N]) -> [[f32; N]; N] {
        #[inline(always)]
        fn each<T: Copy, const N: usize>(
            samples: &[T],
            indices: [[usize; N]; N],
            value: impl Fn(T) -> f32,
        ) -> [[f32; N]; N] {
            let mut values = [[0.0; N]; N];
            for (out, &index) in values
                .as_flattened_mut()
                .iter_mut()
                .zip(indices.as_flattened())
            {
                *out = value(samples[index]);
            }
            values
        }
        match self {
            Self::Unit8(samples) => each(samples, indices, |it| f32::from(it) / 255.0),
            Self::Unit16(samples) => each(samples, indices, |it| f32::from(it) / 65535.0),
            Self::U16(samples) => each(samples, indices, f32::from),
            Self::I16(samples) => each(samples, indices, f32::from),
            Self::F16(samples) => each(samples, indices, |it| f16::from_bits(it).to_f32()),
            Self::F32(samples) => each(samples, indices, |it| it),
        }
    }

    /// The samples in the machine's byte order.
    pub fn bytes(&self) -> &[u8] {
        with_samples!(self, samples => bytemuck::cast_slice(samples))
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        with_samples!(self, samples => bytemuck::cast_slice_mut(samples))
    }
}

/// An immutable grid of finite values, at least 1 by 1.
#[derive(Clone, PartialEq)]
pub struct Raster {
    width: usize,
    height: usize,
    range: (f32, f32),
    ranges: Ranges,
    eight_bit: bool,
    samples: Samples,
}

impl Raster {
    pub fn new(width: usize, height: usize, samples: Samples) -> Result<Self, RasterError> {
        let (expected, found) = (sample_count(width, height)?, samples.count());
        if found != expected {
            return Err(RasterError::WrongCount { expected, found });
        }
        let ranges = Ranges::of(&samples, width).ok_or(RasterError::NotFinite)?;
        let eight_bit = match &samples {
            Samples::Unit8(_) => true,
            Samples::Unit16(levels) => levels.iter().all(|level| level % 257 == 0),
            _ => false,
        };
        Ok(Self {
            width,
            height,
            range: ranges.whole(),
            ranges,
            eight_bit,
            samples,
        })
    }

    pub fn from_f32(width: usize, height: usize, values: Vec<f32>) -> Result<Self, RasterError> {
        Self::new(width, height, Samples::F32(values))
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// The value in column `x` and row `y`, which must lie inside the map.
    #[inline]
    pub fn value(&self, x: usize, y: usize) -> f32 {
        debug_assert!(x < self.width);
        self.samples.value(y * self.width + x)
    }

    /// The values where these columns and rows cross, row by row.
    #[inline]
    pub fn block<const N: usize>(&self, columns: [usize; N], rows: [usize; N]) -> [[f32; N]; N] {
        let mut indices = [columns; N];
        for (indices, row) in indices.iter_mut().zip(rows) {
            indices.iter_mut().for_each(|it| *it += row * self.width);
        }
        self.samples.values(indices)
    }

    /// Holds the values of `pixels`, which must lie inside the map. It is quick for any number.
    pub fn range_in(&self, pixels: Span) -> (f32, f32) {
        const FEW: u64 = 36;
        if pixels.count() > FEW {
            return self.ranges.around(pixels).unwrap_or(self.range);
        }
        let bounds = Bounds::of(
            pixels
                .iter()
                .map(|it| self.value(it.x as usize, it.y as usize)),
        );
        (bounds.low, bounds.high)
    }

    /// The lowest and the highest value.
    pub fn range(&self) -> (f32, f32) {
        self.range
    }

    /// Whether the values are steps of 1/255, also when they were widened to 16 bits.
    pub fn is_eight_bit(&self) -> bool {
        self.eight_bit
    }

    pub fn samples(&self) -> &Samples {
        &self.samples
    }
}

impl fmt::Debug for Raster {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Raster")
            .field("width", &self.width)
            .field("height", &self.height)
            .field("range", &self.range)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn range_spans_negative_and_positive_floats() {
        let raster = Raster::from_f32(2, 2, vec![-1.5, 7.0, -300.0, 0.0]).unwrap();
        assert_eq!(raster.range(), (-300.0, 7.0));
        assert_eq!(raster.value(0, 1), -300.0);
    }

    #[test]
    fn unit_samples_end_exactly_at_one() {
        let raster = Raster::new(3, 1, Samples::Unit16(vec![0, 1, 65535])).unwrap();
        assert_eq!(raster.range(), (0.0, 1.0));
        assert_eq!(raster.samples().bytes().len(), 6);
        assert!(!raster.is_eight_bit());
    }

    #[test]
    fn bad_samples_are_refused() {
        for bad in [f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            let made = Raster::from_f32(3, 1, vec![0.0, bad, 1.0]);
            assert_eq!(made, Err(RasterError::NotFinite));
        }
        assert_eq!(Raster::from_f32(0, 4, vec![]), Err(RasterError::Empty));
        assert!(Raster::from_f32(2, 2, vec![0.0]).is_err());
        assert!(sample_count(16_385, 16_385).is_ok());
        assert!(sample_count(usize::MAX, 2).is_err());
    }
}
