//! Places in a field's own space.
//!
//! A position in metres is a `DVec2` (x, z) and a grid vertex or cell is an `I64Vec2`. World
//! positions are the engine's types and never reach this crate.

use std::ops::Range;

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

/// The square that `position` lies in, of a grid with `side` metres to a square.
#[inline]
pub fn square_under(position: DVec2, side: f64) -> I64Vec2 {
    I64Vec2::new(split(position.x / side).0, split(position.y / side).0)
}

/// The x and the z of each position, as fields take them.
#[inline]
pub fn coordinates(positions: impl IntoIterator<Item = DVec2>) -> (Vec<f64>, Vec<f64>) {
    positions.into_iter().map(|it| (it.x, it.y)).unzip()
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

    /// One of a grid with `side` metres to a square.
    pub fn square(index: I64Vec2, side: f64) -> Self {
        let [min, max] = [index, index + 1].map(|corner| corner.as_dvec2() * side);
        Self { min, max }
    }

    /// The least that holds all `points`.
    pub fn holding(points: impl IntoIterator<Item = DVec2>) -> Self {
        let none = Self {
            min: DVec2::INFINITY,
            max: DVec2::NEG_INFINITY,
        };
        (points.into_iter()).fold(none, |area, it| area.union(Self { min: it, max: it }))
    }

    /// [`Self::holding`], for points that are given by their coordinates.
    pub fn of_points(xs: &[f64], zs: &[f64]) -> Self {
        let range = |values: &[f64]| {
            values
                .iter()
                .fold((f64::MAX, f64::MIN), |(low, high), &it| {
                    (
                        if it < low { it } else { low },
                        if it > high { it } else { high },
                    )
                })
        };
        let (x, z) = (range(xs), range(zs));
        Self {
            min: DVec2::new(x.0, z.0),
            max: DVec2::new(x.1, z.1),
        }
    }

    /// A short list that holds a long one, so that a huge change is not checked piece by piece.
    pub fn fewer(areas: Vec<Self>) -> Vec<Self> {
        const MOST: usize = 256;
        let runs = areas.chunks(areas.len().div_ceil(MOST).max(1));
        runs.filter_map(|run| run.iter().copied().reduce(Self::union))
            .collect()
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

    /// Without its upper edges, so that a point lies in one of several that meet.
    #[inline]
    pub fn has(self, position: DVec2) -> bool {
        (self.min.cmple(position) & position.cmplt(self.max)).all()
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// The squares that this touches, of a grid with `side` metres to a square.
    pub fn squares(self, side: f64) -> Span {
        Span {
            min: square_under(self.min, side),
            max: square_under(self.max, side),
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

    /// All that [`Self::groups`] puts into one group.
    #[inline]
    pub fn group(key: I64Vec2, side: i64) -> Self {
        Self {
            min: key * side,
            max: key * side + (side - 1),
        }
    }

    pub fn grown(self, margin: i64) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    /// For each row that both have, its indices in this span and in the other.
    pub fn rows_shared_with(
        self,
        other: Self,
    ) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let Self { min, max } = self.within(other);
        let row = move |span: Self, z: i64| {
            span.index_of(I64Vec2::new(min.x, z))..span.index_of(I64Vec2::new(max.x, z)) + 1
        };
        let rows = (min.y..=max.y).filter(move |_| min.x <= max.x);
        rows.map(move |z| (row(self, z), row(other, z)))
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

    /// Cut across its longer side, which must have at least two.
    pub fn halves(self) -> [Self; 2] {
        let (size, mut halves) = (self.max - self.min + 1, [self; 2]);
        let axis = size.max_position();
        halves[1].min[axis] += size[axis] / 2;
        halves[0].max[axis] = halves[1].min[axis] - 1;
        halves
    }

    /// Where [`Self::iter`] gives `index`.
    #[inline]
    pub fn index_of(self, index: I64Vec2) -> usize {
        let at = index - self.min;
        (at.y * (self.max.x - self.min.x + 1) + at.x) as usize
    }

    /// Row by row.
    pub fn iter(self) -> impl Iterator<Item = I64Vec2> {
        // One counted loop, which is several times as fast as a nested one to collect or zip.
        let mut next = self.min;
        (0..self.count()).map(move |_| {
            let index = next;
            next = match index.x < self.max.x {
                true => index + I64Vec2::X,
                false => I64Vec2::new(self.min.x, index.y.wrapping_add(1)),
            };
            index
        })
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
