//! Fewer triangles for a grid of heights, by halving right triangles only where they miss it.
//!
//! Each vertex halves the long edge that two triangles share. A vertex that is kept keeps those
//! that made its two triangles, so the result has no cracks. The halving runs over a square whose
//! side is a power of two; all vertices on and beyond the grid's edge count as kept, which fits it
//! to any size and lets it meet any neighbour.

use glam::{IVec2, USizeVec2};
use rayon::prelude::*;

use super::{Topology, cell_triangles};
use crate::math::Span;

struct Halving<H> {
    /// The last vertex.
    last: IVec2,
    height: H,
    kept: Vec<bool>,
}

/// Triangles that pass within `max_error` of every vertex, with exact edges around `open` ones.
pub(super) fn simplify(
    count: USizeVec2,
    height: impl Fn(usize, usize) -> f32 + Sync,
    open: &[bool],
    max_error: f32,
) -> Topology {
    let mut grid = Halving {
        last: count.as_ivec2() - 1,
        height,
        kept: vec![false; open.len()],
    };
    for at in (0..open.len()).filter(|&at| open[at]) {
        let hole = USizeVec2::new(at % count.x, at / count.x).as_i64vec2();
        for near in Span::around(hole, 1).iter() {
            grid.keep(near.as_ivec2());
        }
    }
    let side = (grid.last.max_element() as u32).next_power_of_two() as i32;
    for level in 0..side.ilog2() {
        for diagonal in [false, true] {
            grid.keep_needed(1 << level, diagonal, max_error);
        }
    }
    let mut triangles = Vec::new();
    let [a, b, c, d] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y].map(|corner| corner * side);
    grid.emit([c, a, b], &mut triangles);
    grid.emit([a, c, d], &mut triangles);
    Topology::of_triangles(triangles, open)
}

impl<H: Fn(usize, usize) -> f32 + Sync> Halving<H> {
    fn index(&self, at: IVec2) -> usize {
        (at.y * (self.last.x + 1) + at.x) as usize
    }

    fn is_inner(&self, at: IVec2) -> bool {
        at.cmpgt(IVec2::ZERO).all() && at.cmplt(self.last).all()
    }

    fn is_kept(&self, at: IVec2) -> bool {
        !self.is_inner(at) || self.kept[self.index(at)]
    }

    fn keep(&mut self, at: IVec2) {
        if self.is_inner(at) {
            let index = self.index(at);
            self.kept[index] = true;
        }
    }

    /// Decides the vertices that halve edges of `2 * reach` along an axis, or along a diagonal.
    fn keep_needed(&mut self, reach: i32, diagonal: bool, max_error: f32) {
        let grid = &*self;
        let needed_in_row = |z: i32| {
            (1..=grid.last.x / reach).filter_map(move |x| {
                let half_edge = match (x % 2, z % 2, diagonal) {
                    (1, 0, false) => IVec2::X,
                    (0, 1, false) => IVec2::Y,
                    (1, 1, true) if (x / 2 + z / 2) % 2 == 0 => IVec2::ONE,
                    (1, 1, true) => IVec2::new(1, -1),
                    _ => return None,
                };
                let at = IVec2::new(x, z) * reach;
                grid.is_needed(at, half_edge * reach, max_error)
                    .then_some(at)
            })
        };
        let rows = (1..=self.last.y / reach).into_par_iter();
        for at in rows.flat_map_iter(needed_in_row).collect::<Vec<_>>() {
            self.keep(at);
        }
    }

    /// The two triangles around `middle` make a square with diagonals `along` and `along.perp()`.
    fn is_needed(&self, middle: IVec2, along: IVec2, max_error: f32) -> bool {
        let across = along.perp();
        let finer = [along + across, along - across].map(|way| [way / 2, -way / 2]);
        let is_finest = along.length_squared() == 1;
        let mut finer = finer.as_flattened().iter();
        if self.is_kept(middle) || !is_finest && finer.any(|&way| self.is_kept(middle + way)) {
            return true;
        }
        let height = |offset: IVec2| {
            let at = (middle + offset).as_usizevec2();
            f64::from((self.height)(at.x, at.y))
        };
        let center = (height(along) + height(-along)) / 2.0;
        let rise = height(along) - center;
        let sides = [height(-across) - center, height(across) - center];
        let (reach, whole) = (along.abs().max_element(), along.length_squared());
        let misses = |offset: IVec2| {
            let (a, b) = (offset.dot(along), offset.dot(across));
            let lift = f64::from(a) * rise + f64::from(b.abs()) * sides[usize::from(b > 0)];
            let drawn = center + lift / f64::from(whole);
            a.abs() + b.abs() <= whole && (drawn - height(offset)).abs() > f64::from(max_error)
        };
        (-reach..=reach).any(|z| (-reach..=reach).any(|x| misses(IVec2::new(x, z))))
    }

    /// The long edge runs from `a` to `b`.
    fn emit(&self, [a, b, apex]: [IVec2; 3], out: &mut Vec<[i32; 3]>) {
        let first = a.min(b).min(apex);
        if first.cmpge(self.last).any() {
            return;
        }
        let is_half_cell = (a - apex).length_squared() == 1;
        if !is_half_cell && self.is_kept((a + b) / 2) {
            self.emit([apex, a, (a + b) / 2], out);
            self.emit([b, apex, (a + b) / 2], out);
        } else if is_half_cell && self.is_kept(a + b - apex) {
            // A whole cell is split like the field's, so that a hole has the shape it has there.
            let halves = cell_triangles(self.index(first), self.last.x as usize + 1);
            out.push(halves[(apex - first).y as usize]);
        } else {
            out.push([a, b, apex].map(|corner| self.index(corner) as i32));
        }
    }
}
