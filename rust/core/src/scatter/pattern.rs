//! Evenly spaced points over the whole plane, with no grid to see.
//!
//! One square of points, whose edges wrap, tiles the plane. Each point was put into the largest gap
//! left by those before it, so the first points of the square are evenly spaced as well. Only whole
//! numbers go into it, so it is the same on every machine.

use std::sync::LazyLock;

use glam::DVec2;

use crate::math::{Area, mix_bits};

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
    /// Random bits of this point's own.
    pub bits: u64,
}

/// The points below rank `ranks` in `area`, without its upper edges.
pub fn points(seed: u64, density: f64, area: Area, ranks: usize) -> Vec<Point> {
    let mut found = Vec::new();
    if density <= 0.0 {
        return found;
    }
    let side = (RANKS as f64 / density).sqrt();
    let step = side / 65536.0;
    let seed = mix_bits(seed ^ 0x5ca7_7e12);
    // A seed slides, mirrors and turns the square.
    let slide = |at: u16, shift: u32, mirror: u32| {
        let at = at.wrapping_add((seed >> shift) as u16);
        if (seed >> mirror) & 1 == 1 { !at } else { at }
    };
    let first = ((seed >> 34) & 1) as usize;
    let slid: Vec<[u16; 2]> = SQUARE[..ranks]
        .iter()
        .map(|point| [slide(point[first], 0, 32), slide(point[1 - first], 16, 33)])
        .collect();
    let mut near = vec![0_u16; ranks];
    for square in area.squares(side).iter() {
        let corner = square.as_dvec2() * side + step / 2.0;
        let key = mix_bits(mix_bits(seed ^ square.x as u64) ^ square.y as u64);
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
        for &rank in &near[..count] {
            let position = corner + DVec2::from(slid[usize::from(rank)].map(f64::from)) * step;
            if (area.min.cmple(position) & position.cmplt(area.max)).all() {
                found.push(Point {
                    position,
                    rank,
                    bits: mix_bits(key.wrapping_add(rank.into())),
                });
            }
        }
    }
    found
}
