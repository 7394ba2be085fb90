//! The number that names a copy: its square of a grid, its place there, and whether it was added.
//!
//! The squares' bits are interleaved, so that ids near the origin survive JSON's 53 bits.

use glam::I64Vec2;

/// For a copy that is too far out to be named.
pub const NO_ID: i64 = -1;
const AXIS_BITS: u32 = 25;
const PLACE_BITS: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Name {
    pub square: I64Vec2,
    /// A generated copy's rank.
    pub place: u16,
    pub is_added: bool,
}

impl Name {
    pub const PLACES: u16 = 1 << PLACE_BITS;

    #[inline]
    pub fn id(self) -> i64 {
        let [x, z] = self.square.to_array().map(|it| (it << 1) ^ (it >> 63));
        if (x | z) >> AXIS_BITS != 0 {
            return NO_ID;
        }
        let square = (0..AXIS_BITS).fold(0, |all, bit| {
            all | ((x >> bit & 1) | (z >> bit & 1) << 1) << (2 * bit)
        });
        (square << PLACE_BITS | i64::from(self.place)) << 1 | i64::from(self.is_added)
    }

    pub fn of(id: i64) -> Option<Self> {
        let square = [1, 2].map(|first| {
            let bits = id >> (PLACE_BITS + first);
            let folded = (0..AXIS_BITS).fold(0, |all, bit| all | (bits >> (2 * bit) & 1) << bit);
            (folded >> 1) ^ -(folded & 1)
        });
        (id >= 0).then_some(Self {
            square: square.into(),
            place: (id >> 1) as u16 % Self::PLACES,
            is_added: id & 1 == 1,
        })
    }
}
