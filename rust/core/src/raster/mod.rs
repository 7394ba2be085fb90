//! The samples of a height map, kept at the width that they came in.

pub mod container;
mod fit;
mod place;

use std::fmt;

use half::f16;

pub use fit::Fit;
pub use place::{Contact, Place, Voids};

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
        match self {
            Self::Unit8(samples) => f32::from(samples[index]) / 255.0,
            Self::Unit16(samples) => f32::from(samples[index]) / 65535.0,
            Self::U16(samples) => f32::from(samples[index]),
            Self::I16(samples) => f32::from(samples[index]),
            Self::F16(samples) => f16::from_bits(samples[index]).to_f32(),
            Self::F32(samples) => samples[index],
        }
    }

    /// The samples in the machine's byte order.
    pub fn bytes(&self) -> &[u8] {
        with_samples!(self, samples => bytemuck::cast_slice(samples))
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        with_samples!(self, samples => bytemuck::cast_slice_mut(samples))
    }

    /// The lowest and highest value, or `None` if any is not finite.
    fn range(&self) -> Option<(f32, f32)> {
        fn levels<T: Copy + Ord + Into<f32>>(samples: &[T], top: f32) -> (f32, f32) {
            let (low, high) = extremes(samples.iter().copied(), samples[0]);
            (low.into() / top, high.into() / top)
        }
        fn floats(values: impl Iterator<Item = f32>) -> (f32, f32) {
            // Integers that sort as the floats do, NaN outermost, so that the loop vectorises.
            let sortable = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
            let mut keys = values.map(|value| sortable(value.to_bits() as i32));
            let first = keys.next().unwrap_or(0);
            let (low, high) = extremes(keys, first);
            let value = |key| f32::from_bits(sortable(key) as u32);
            (value(low), value(high))
        }
        let (low, high) = match self {
            Self::Unit8(samples) => levels(samples, 255.0),
            Self::Unit16(samples) => levels(samples, 65535.0),
            Self::U16(samples) => levels(samples, 1.0),
            Self::I16(samples) => levels(samples, 1.0),
            Self::F16(samples) => floats(samples.iter().map(|&bits| f16::from_bits(bits).to_f32())),
            Self::F32(samples) => floats(samples.iter().copied()),
        };
        (low.is_finite() && high.is_finite()).then_some((low, high))
    }
}

fn extremes<T: Copy + Ord>(values: impl Iterator<Item = T>, first: T) -> (T, T) {
    values.fold((first, first), |(low, high), value| {
        (low.min(value), high.max(value))
    })
}

/// An immutable grid of finite values, at least 1 by 1.
#[derive(Clone, PartialEq)]
pub struct Raster {
    width: usize,
    height: usize,
    range: (f32, f32),
    eight_bit: bool,
    samples: Samples,
}

impl Raster {
    pub fn new(width: usize, height: usize, samples: Samples) -> Result<Self, RasterError> {
        let (expected, found) = (sample_count(width, height)?, samples.count());
        if found != expected {
            return Err(RasterError::WrongCount { expected, found });
        }
        let range = samples.range().ok_or(RasterError::NotFinite)?;
        let eight_bit = match &samples {
            Samples::Unit8(_) => true,
            Samples::Unit16(levels) => levels.iter().all(|level| level % 257 == 0),
            _ => false,
        };
        Ok(Self {
            width,
            height,
            range,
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
