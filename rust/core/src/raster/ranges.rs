//! The lowest and highest value in each block of a map.

use std::iter::zip;

use fearless_simd::{Level, dispatch};
use half::f16;

use super::Samples;
use crate::math::{Span, greater, lesser};

/// Pixels across a block. The ranges take a sixty-fourth of the room of 16-bit samples.
const SIDE: usize = 16;
/// The most blocks that one question reads.
const MOST_READ: u64 = 64;

#[derive(Clone, PartialEq)]
pub(super) struct Ranges {
    columns: usize,
    blocks: Vec<(f32, f32)>,
}

impl Ranges {
    /// `None` if a value is not finite.
    pub fn of(samples: &Samples, width: usize) -> Option<Self> {
        // Integers that sort as the floats do, NaN outermost, so that the loops vectorise.
        let wide = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
        let narrow = |bits: i16| bits ^ ((bits >> 15) & i16::MAX);
        let blocks = match samples {
            Samples::Unit8(all) => blocks(all, width, |it| it, |it| f32::from(it) / 255.0),
            Samples::Unit16(all) => blocks(all, width, |it| it, |it| f32::from(it) / 65535.0),
            Samples::U16(all) => blocks(all, width, |it| it, f32::from),
            Samples::I16(all) => blocks(all, width, |it| it, f32::from),
            Samples::F16(all) => {
                let value = |key| f16::from_bits(narrow(key) as u16).to_f32();
                blocks(all, width, |it| narrow(it as i16), value)
            }
            Samples::F32(all) => {
                let value = |key| f32::from_bits(wide(key) as u32);
                blocks(all, width, |it| wide(it.to_bits() as i32), value)
            }
        };
        let columns = width.div_ceil(SIDE);
        let is_finite = blocks.iter().all(|it| it.0.is_finite() && it.1.is_finite());
        is_finite.then_some(Self { columns, blocks })
    }

    pub fn whole(&self) -> (f32, f32) {
        self.blocks.iter().copied().fold(self.blocks[0], union)
    }

    /// The range of the blocks that hold `pixels`. `None` if they are too many.
    pub fn around(&self, pixels: Span) -> Option<(f32, f32)> {
        let blocks = pixels.groups(SIDE as i64);
        if blocks.count() > MOST_READ {
            return None;
        }
        let range = |at: glam::I64Vec2| self.blocks[at.y as usize * self.columns + at.x as usize];
        blocks.iter().map(range).reduce(union)
    }
}

#[inline]
fn union(a: (f32, f32), b: (f32, f32)) -> (f32, f32) {
    (lesser(a.0, b.0), greater(a.1, b.1))
}

/// Samples are sorted by their `key`, which stands for a `value`.
fn blocks<T: Copy, K: Copy + Ord>(
    samples: &[T],
    width: usize,
    key: impl Fn(T) -> K,
    value: impl Fn(K) -> f32,
) -> Vec<(f32, f32)> {
    let bands = samples.chunks(SIDE * width);
    let mut blocks = Vec::with_capacity(bands.len() * width.div_ceil(SIDE));
    // Those of each column of a band. The last block is filled up with the last column.
    let mut lows = vec![key(samples[0]); width.next_multiple_of(SIDE)];
    let mut highs = lows.clone();
    dispatch!(Level::new(), _simd => {
        for band in bands {
            for ((low, high), &sample) in zip(zip(&mut lows, &mut highs), &band[..width]) {
                (*low, *high) = (key(sample), key(sample));
            }
            for row in band.chunks(width).skip(1) {
                for ((low, high), &sample) in zip(zip(&mut lows, &mut highs), row) {
                    (*low, *high) = (key(sample).min(*low), key(sample).max(*high));
                }
            }
            let last = (lows[width - 1], highs[width - 1]);
            lows[width..].fill(last.0);
            highs[width..].fill(last.1);
            for (lows, highs) in zip(lows.as_chunks::<SIDE>().0, highs.as_chunks::<SIDE>().0) {
                let low = lows.iter().copied().fold(lows[0], K::min);
                let high = highs.iter().copied().fold(highs[0], K::max);
                blocks.push((value(low), value(high)));
            }
        }
    });
    blocks
}
