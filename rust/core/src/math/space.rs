//! Places in a field's own space.
//!
//! A position in metres is a `DVec2` (x, z) and a grid vertex or cell is an `I64Vec2`. World
//! positions are the engine's types and never reach this crate.

use glam::{DVec2, I64Vec2};

/// How far the ground reaches from the field's origin along each axis, in metres.
pub const MAX_DISTANCE: f64 = 1e10;

/// False also for NaN.
#[inline]
pub fn in_reach(position: DVec2) -> bool {
    position.abs().cmple(DVec2::splat(MAX_DISTANCE)).all()
}

/// The whole and fractional parts. `f64::floor` is a library call on baseline x86-64.
#[inline]
pub fn split(value: f64) -> (i64, f64) {
    let truncated = value as i64;
    let whole = truncated.saturating_sub(i64::from(value < truncated as f64));
    (whole, value - whole as f64)
}

/// A rectangle in metres, edges included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub min: DVec2,
    pub max: DVec2,
}

impl Area {
    pub const EVERYWHERE: Self = Self {
        min: DVec2::splat(-MAX_DISTANCE),
        max: DVec2::splat(MAX_DISTANCE),
    };

    /// It holds no vertex of any grid.
    pub const NOWHERE: Self = Self {
        min: DVec2::ONE,
        max: DVec2::ZERO,
    };

    pub fn around(center: DVec2, reach: f64) -> Self {
        Self {
            min: center - reach,
            max: center + reach,
        }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    /// [`Self::grown`], but [`Self::EVERYWHERE`] stays what it is.
    pub fn grown_in_field(self, margin: f64) -> Self {
        match self == Self::EVERYWHERE {
            true => self,
            false => self.grown(margin),
        }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// The squares that this touches, of a grid with `side` metres to a square.
    pub fn squares(self, side: f64) -> Span {
        let square = |at: DVec2| I64Vec2::new(split(at.x / side).0, split(at.y / side).0);
        Span {
            min: square(self.min),
            max: square(self.max),
        }
    }

    /// The vertices inside this, of a grid with `side` metres to a square.
    pub fn vertices(self, side: f64) -> Span {
        Span {
            min: (self.min / side).ceil().as_i64vec2(),
            max: (self.max / side).floor().as_i64vec2(),
        }
    }
}

/// A rectangle of whole cells, vertices or tiles, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub min: I64Vec2,
    pub max: I64Vec2,
}

impl Span {
    pub const EMPTY: Self = Self {
        min: I64Vec2::MAX,
        max: I64Vec2::MIN,
    };

    pub fn around(center: I64Vec2, reach: i64) -> Self {
        Self {
            min: center - reach,
            max: center + reach,
        }
    }

    /// The groups of `side` by `side` that this touches.
    pub fn groups(self, side: i64) -> Self {
        Self {
            min: self.min.div_euclid(I64Vec2::splat(side)),
            max: self.max.div_euclid(I64Vec2::splat(side)),
        }
    }

    pub fn contains(self, index: I64Vec2) -> bool {
        self.min.cmple(index).all() && index.cmple(self.max).all()
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.max(other.min).cmple(self.max.min(other.max)).all()
    }

    pub fn count(self) -> u64 {
        let side = |min: i64, max: i64| max.saturating_sub(min).saturating_add(1).max(0) as u64;
        side(self.min.x, self.max.x).saturating_mul(side(self.min.y, self.max.y))
    }

    /// What both have.
    pub fn within(self, other: Self) -> Self {
        Self {
            min: self.min.max(other.min),
            max: self.max.min(other.max),
        }
    }

    /// Where [`Self::iter`] gives `index`.
    #[inline]
    pub fn index_of(self, index: I64Vec2) -> usize {
        let at = index - self.min;
        (at.y * (self.max.x - self.min.x + 1) + at.x) as usize
    }

    /// Row by row.
    pub fn iter(self) -> impl Iterator<Item = I64Vec2> {
        (self.min.y..=self.max.y)
            .flat_map(move |z| (self.min.x..=self.max.x).map(move |x| I64Vec2::new(x, z)))
    }
}

/// The lowest and highest of some heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: f32,
    pub high: f32,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        low: f32::INFINITY,
        high: f32::NEG_INFINITY,
    };

    /// NaN, a hole, is passed over.
    pub fn of(heights: impl IntoIterator<Item = f32>) -> Self {
        heights
            .into_iter()
            .fold(Self::EMPTY, |bounds, height| Self {
                low: bounds.low.min(height),
                high: bounds.high.max(height),
            })
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }
}
