//! Evenly spaced points over the whole plane, with no grid to see.
//!
//! One square of points, whose edges wrap, tiles the plane. Each point was put into the largest gap
//! left by those before it, so the first points of the square are evenly spaced as well. Only whole
//! numbers go into it, so it is the same on every machine.

use std::sync::LazyLock;

use glam::{DVec2, I64Vec2};

use super::id::{NO_ID, Name};
use crate::math::{Area, mix_bits, square_under};

/// Points in the square. A point's rank is its place among them.
pub const RANKS: usize = 4096;
const CANDIDATES: u64 = 12;
/// Cells along a side of the grid that finds neighbours.
const CELLS: i32 = 32;

static SQUARE: LazyLock<Vec<[u16; 2]>> = LazyLock::new(|| {
    let mut cells = vec![Vec::<[u16; 2]>::new(); (CELLS * CELLS) as usize];
    let cell_of = |point: [u16; 2]| point.map(|at| (i32::from(at) * CELLS) >> 16);
    let index = |x: i32, z: i32| (z.rem_euclid(CELLS) * CELLS + x.rem_euclid(CELLS)) as usize;
    let mut points = Vec::with_capacity(RANKS);
    for rank in 0..RANKS as u64 {
        // No gap is much wider than the mean spacing.
        let reach = (CELLS / (rank + 1).isqrt() as i32 + 1).min(CELLS / 2);
        let gap = |point: &[u16; 2]| {
            let [x, z] = cell_of(*point);
            let mut nearest = i64::MAX;
            for dz in -reach..=reach {
                for other in (-reach..=reach).flat_map(|dx| &cells[index(x + dx, z + dz)]) {
                    let apart =
                        |axis: usize| i64::from(point[axis].wrapping_sub(other[axis]) as i16);
                    nearest = nearest.min(apart(0).pow(2) + apart(1).pow(2));
                }
            }
            nearest
        };
        let best = (0..CANDIDATES)
            .map(|turn| mix_bits(rank * CANDIDATES + turn + 1))
            .map(|bits| [bits as u16, (bits >> 16) as u16])
            .max_by_key(gap)
            .unwrap_or_default();
        let [x, z] = cell_of(best);
        cells[index(x, z)].push(best);
        points.push(best);
    }
    points
});

#[derive(Clone, Copy)]
pub struct Point {
    pub position: DVec2,
    pub rank: u16,
    pub id: i64,
    /// Random bits of this point's own.
    pub bits: u64,
}

/// How a seed and a density lay the square on the plane.
struct Tiling {
    seed: u64,
    side: f64,
}

impl Tiling {
    fn new(seed: u64, density: f64) -> Option<Self> {
        (density > 0.0).then(|| Self {
            seed: mix_bits(seed ^ 0x5ca7_7e12),
            side: (RANKS as f64 / density).sqrt(),
        })
    }

    fn step(&self) -> f64 {
        self.side / 65536.0
    }

    fn corner(&self, square: I64Vec2) -> DVec2 {
        square.as_dvec2() * self.side + self.step() / 2.0
    }

    /// A seed slides, mirrors and turns the square.
    #[inline]
    fn slid(&self, point: [u16; 2]) -> [u16; 2] {
        let slide = |at: u16, shift: u32, mirror: u32| {
            let at = at.wrapping_add((self.seed >> shift) as u16);
            if (self.seed >> mirror) & 1 == 1 {
                !at
            } else {
                at
            }
        };
        let first = ((self.seed >> 34) & 1) as usize;
        [slide(point[first], 0, 32), slide(point[1 - first], 16, 33)]
    }

    /// Gives the point of a square that has a rank and lies at a place in it.
    #[inline]
    fn in_square(&self, square: I64Vec2) -> impl Fn(u16, [u16; 2]) -> Point {
        let (corner, step) = (self.corner(square), self.step());
        let key = mix_bits(mix_bits(self.seed ^ square.x as u64) ^ square.y as u64);
        let first = Name {
            square,
            place: 0,
            is_added: false,
        }
        .id();
        move |rank, at| Point {
            position: corner + DVec2::from(at.map(f64::from)) * step,
            rank,
            id: if first == NO_ID {
                NO_ID
            } else {
                first + 2 * i64::from(rank)
            },
            bits: mix_bits(key.wrapping_add(rank.into())),
        }
    }
}

/// The square that a point lies in.
pub(super) fn square(density: f64, position: DVec2) -> I64Vec2 {
    square_under(position, (RANKS as f64 / density).sqrt())
}

pub(super) fn point(seed: u64, density: f64, name: Name) -> Option<Point> {
    let tiling = Tiling::new(seed, density)?;
    let at = tiling.slid(SQUARE[usize::from(name.place)]);
    Some(tiling.in_square(name.square)(name.place, at))
}

/// The points below rank `ranks` in `area`, without its upper edges.
pub fn points(seed: u64, density: f64, area: Area, ranks: usize) -> Vec<Point> {
    let mut found = Vec::new();
    let Some(tiling) = Tiling::new(seed, density) else {
        return found;
    };
    let slid = Vec::from_iter(SQUARE[..ranks].iter().map(|&point| tiling.slid(point)));
    let mut near = vec![0_u16; ranks];
    for square in area.squares(tiling.side).iter() {
        let (corner, step) = (tiling.corner(square), tiling.step());
        // A rough first pass without branches, which scattered points would mispredict.
        let low = ((area.min - corner) / step - 2.0).as_u16vec2();
        let size = ((area.max - corner) / step + 2.0)
            .as_u16vec2()
            .saturating_sub(low);
        let mut count = 0;
        for (rank, [x, z]) in slid.iter().enumerate() {
            near[count] = rank as u16;
            count +=
                usize::from((x.wrapping_sub(low.x) <= size.x) & (z.wrapping_sub(low.y) <= size.y));
        }
        found.reserve(count);
        let point = tiling.in_square(square);
        let points = near[..count]
            .iter()
            .map(|&rank| point(rank, slid[usize::from(rank)]));
        found.extend(points.filter(|it| area.has(it.position)));
    }
    found
}
