//! The coarse, irregular grid on which rivers are planned.

use glam::{DVec2, I64Vec2, UVec2, Vec2};

use super::Eroder;
use super::frame::Frame;
use crate::math::{Span, unit};

pub(super) const TILE: i64 = 32;
const PLACES: usize = 3;

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// With a trace of chance, so that hardly any two are equal. Infinite where the mask shuts rivers out.
    pub height: f64,
    /// From its unbent place on the grid, in cells.
    pub offset: Vec2,
    /// From 0.5 to 1: how readily water comes here. Without it rivers would run in straight lines.
    pub luck: f32,
    /// Whether the square toward +X and +Z has its diagonal from this node. It has only the lower of
    /// the two, so that no rivers cross.
    has_diagonal: bool,
}

pub(super) type NodeTile = Vec<Node>;

/// A square part of the grid.
pub(super) struct Lattice {
    pub span: Span,
    pub side: usize,
    pub nodes: Vec<Node>,
}

impl Eroder<'_> {
    pub(super) fn lattice(&self, span: Span) -> Lattice {
        let mut nodes = vec![Node::default(); span.count() as usize];
        let keys = span.groups(TILE).iter();
        for (key, tile) in (self.tiles.nodes).get_or_make_all(keys, |key| self.node_tile(key)) {
            let own = Span::group(key, TILE);
            for (from, to) in own.rows_shared_with(span) {
                nodes[to].copy_from_slice(&tile[from]);
            }
        }
        let side = (span.max.x - span.min.x + 1) as usize;
        for node in 0..nodes.len() - side - 1 {
            let height = |step: usize| nodes[node + step].height;
            nodes[node].has_diagonal = height(0) + height(side + 1) < height(1) + height(side);
        }
        Lattice { span, side, nodes }
    }

    /// Each node lies at the lowest of a few places in its cell, so that rivers find narrow valleys.
    fn node_tile(&self, key: I64Vec2) -> NodeTile {
        let (span, cell) = (Span::group(key, TILE), self.erosion.lattice_cell());
        let (frame, count) = (Frame::of_lattice(cell), span.count() as usize);
        let bits = Vec::from_iter(span.iter().map(|it| self.erosion.bits(1, it)));
        let (mut xs, mut zs) = (
            Vec::with_capacity(PLACES * count),
            Vec::with_capacity(PLACES * count),
        );
        for (node, &bits) in span.iter().zip(&bits) {
            // Under a quarter of a cell, so that no two edges cross.
            let mut arm = DVec2::new(
                0.05 + 0.15 * f64::from(unit(bits, 0)),
                0.4 * f64::from(unit(bits, 1)) - 0.2,
            ) * cell;
            let middle = frame.to_metres(node.as_dvec2());
            for _ in 0..PLACES {
                xs.push(middle.x + arm.x);
                zs.push(middle.y + arm.y);
                arm = DVec2::new(-0.5, 0.866).rotate(arm);
            }
        }
        let heights = self.input.heights(&xs, &zs, cell);
        let weights = self.input.weights(&xs, &zs, cell);
        let node = |(index, (node, &bits)): (usize, (I64Vec2, &u64))| {
            let own = PLACES * index..PLACES * (index + 1);
            let lower = |best: usize, it: usize| {
                if heights[it] < heights[best] {
                    it
                } else {
                    best
                }
            };
            let lowest = own.clone().fold(own.start, lower);
            let is_shut = weights
                .as_ref()
                .is_some_and(|it| it[own].iter().any(|&it| it < 0.5));
            let trace = (bits >> 36) as f64 * 1e-14;
            Node {
                height: if is_shut {
                    f64::INFINITY
                } else {
                    f64::from(heights[lowest]) + trace
                },
                offset: (DVec2::new(xs[lowest], zs[lowest]) / cell - node.as_dvec2()).as_vec2(),
                luck: 0.5 + 0.5 * unit(bits, 2),
                has_diagonal: false,
            }
        };
        span.iter().zip(&bits).enumerate().map(node).collect()
    }
}

impl Lattice {
    pub fn place(&self, node: usize) -> I64Vec2 {
        self.span.min
            + UVec2::new(
                node as u32 % self.side as u32,
                node as u32 / self.side as u32,
            )
            .as_i64vec2()
    }

    /// In cells.
    pub fn position(&self, node: usize) -> DVec2 {
        self.place(node).as_dvec2() + self.nodes[node].offset.as_dvec2()
    }

    /// The neighbours of a node that is not on the edge, each with the way to it in cells. The node
    /// stands in for those that have no edge to it, which spares a mispredicted branch for each.
    #[inline(always)]
    pub fn neighbours(&self, node: usize) -> [(usize, Vec2); 8] {
        let index = |x: isize, z: isize| node.wrapping_add_signed(z * self.side as isize + x);
        let to = |x: isize, z: isize, has_edge: bool| {
            let way = Vec2::new(x as f32, z as f32)
                + (self.nodes[index(x, z)].offset - self.nodes[node].offset);
            (
                std::hint::select_unpredictable(has_edge, index(x, z), node),
                way,
            )
        };
        let has_diagonal = |x: isize, z: isize| self.nodes[index(x, z)].has_diagonal;
        [
            to(1, 0, true),
            to(-1, 0, true),
            to(0, 1, true),
            to(0, -1, true),
            to(1, 1, has_diagonal(0, 0)),
            to(-1, -1, has_diagonal(-1, -1)),
            to(1, -1, !has_diagonal(0, -1)),
            to(-1, 1, !has_diagonal(-1, 0)),
        ]
    }

    pub fn is_pit(&self, node: usize) -> bool {
        let is_lower = |&(it, _): &(usize, Vec2)| self.nodes[it].height < self.nodes[node].height;
        self.neighbours(node)
            .iter()
            .filter(|it| is_lower(it))
            .count()
            == 0
    }
}

/// The part of `values`, which cover `from`, that lies in `to`.
pub(super) fn cropped<T: Copy>(values: &[T], from: Span, to: Span) -> Vec<T> {
    let rows = from.rows_shared_with(to).map(|(row, _)| &values[row]);
    Vec::from_iter(rows).concat()
}
