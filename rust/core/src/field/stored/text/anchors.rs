//! Where records stand among the lines that are always there. Branches merge only if they agree on
//! all of this, so none of it may change within a format.
//!
//! The ground is cut into plots, and those into districts. A text always has an anchor for each row
//! of a hash table of districts. A district that holds edits has one for each of its plots too.

use glam::{DVec2, I64Vec2};

use crate::math::mix_bits;

/// Metres across a plot.
pub(super) const PLOT: f64 = 32.0;
/// Plots across a district.
const DISTRICT: i64 = 10;
/// In plots. It keeps the origin, where most work starts, off the edges of districts.
const BIAS: i64 = 4;
pub(super) const PLOTS: i64 = DISTRICT * DISTRICT;
/// With these, two districts in one row are over 5 km apart.
pub(super) const ROWS: i64 = 255;
const ROWS_PER_Z: i64 = 30;

const DIGITS: &[u8; 62] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// A plot, in the order of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Plot {
    pub row: i64,
    pub district: [i64; 2],
    /// Below [`PLOTS`].
    pub within: i64,
}

impl Plot {
    pub fn corner_under(position: DVec2) -> DVec2 {
        (position / PLOT).floor() * PLOT
    }

    pub fn under(position: DVec2) -> Self {
        let plot = (position / PLOT).floor().as_i64vec2() + BIAS;
        let side = I64Vec2::splat(DISTRICT);
        let (district, within) = (plot.div_euclid(side), plot.rem_euclid(side));
        Self {
            row: (district.x % ROWS + district.y % ROWS * ROWS_PER_Z).rem_euclid(ROWS),
            district: district.to_array(),
            within: within.y * DISTRICT + within.x,
        }
    }
}

/// The seed of a layer's anchors. Each layer has its own, so that Git takes none for another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchors(pub u32);

impl Anchors {
    /// The same wherever it is made from the same bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(crc32fast::hash(bytes))
    }

    pub(super) fn is_anchor(line: &str) -> bool {
        matches!(line.len(), 2 | 4) && line.bytes().all(|it| it.is_ascii_alphanumeric())
    }

    /// One of those that every text has. No two numbers below 62² give the same.
    pub(super) fn write_fixed(self, number: i64, out: &mut String) {
        let bits = mix_bits(self.0.into());
        let odd = (bits >> 48) | 1;
        let step = if odd.is_multiple_of(31) { odd + 2 } else { odd };
        write_digits(u64::from(bits as u32) + number as u64 * step, 2, out);
    }

    pub(super) fn write_plot(self, plot: Plot, out: &mut String) {
        let words = [plot.district[0], plot.district[1], plot.within];
        let mix = |bits: u64, word: i64| mix_bits(bits ^ word as u64);
        write_digits(words.into_iter().fold(self.0.into(), mix), 4, out);
    }
}

fn write_digits(number: u64, count: u32, out: &mut String) {
    let digit = |place| char::from(DIGITS[(number / 62_u64.pow(place) % 62) as usize]);
    out.extend((0..count).map(digit).chain(['\n']));
}
