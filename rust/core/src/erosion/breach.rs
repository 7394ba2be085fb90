//! Ways out of pits. Each pit cuts the cheapest one to lower ground nearby, whatever the others do.
//! One that finds none is where a basin ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::I64Vec2;

use super::Eroder;
use super::lattice::{Lattice, TILE};
use crate::math::Span;

/// How far a pit looks, in cells.
pub(super) const SEARCH: i64 = 18;
/// In cells. A basin that is closed in more deeply keeps a lake.
const DEEPEST_CUT: f64 = 1.2;

/// The nodes that the pits of one tile lower, and to what.
pub(super) type Breaches = Vec<(I64Vec2, f64)>;

/// A search for the cheapest way. It is used again for each pit.
struct Search<'a> {
    lattice: &'a Lattice,
    /// For each node: the pit that last reached it, and the node that it came from.
    visits: Vec<(u32, u32)>,
    /// The bits of a cost, and then the node.
    queue: BinaryHeap<Reverse<u64>>,
}

impl Eroder<'_> {
    /// The lattice's heights with all breaches cut.
    pub(super) fn breached(&self, lattice: &Lattice) -> Vec<f64> {
        let mut heights = Vec::from_iter(lattice.nodes.iter().map(|it| it.height));
        let keys = lattice.span.grown(SEARCH).groups(TILE).iter();
        for (_, tile) in (self.tiles.breaches).get_or_make_all(keys, |key| self.breaches(key)) {
            for &(node, cut) in tile.iter().filter(|it| lattice.span.contains(it.0)) {
                let height = &mut heights[lattice.span.index_of(node)];
                *height = height.min(cut);
            }
        }
        heights
    }

    fn breaches(&self, key: I64Vec2) -> Breaches {
        let own = Span::group(key, TILE);
        let lattice = self.lattice(own.grown(SEARCH + 1));
        let mut search = Search {
            lattice: &lattice,
            visits: vec![(u32::MAX, 0); lattice.nodes.len()],
            queue: BinaryHeap::new(),
        };
        let sea = f64::from(self.erosion.sea());
        let deepest = DEEPEST_CUT * self.erosion.valley_cell();
        let mut cuts = Vec::new();
        for pit in own.iter().map(|node| lattice.span.index_of(node)) {
            let top = lattice.nodes[pit].height;
            if !(top > sea && top.is_finite() && lattice.is_pit(pit)) {
                continue;
            }
            let way = search.way_out(pit, deepest);
            let Some(&end) = way.first() else { continue };
            let bottom = lattice.nodes[end].height.max(sea);
            for (steps, &node) in way.iter().enumerate().skip(1) {
                let share = steps as f64 / way.len() as f64;
                cuts.push((lattice.place(node), bottom + (top - bottom) * share));
            }
        }
        cuts
    }
}

impl Search<'_> {
    /// From a node that is lower than `pit` back to its neighbour. Empty if there is none.
    fn way_out(&mut self, pit: usize, deepest: f64) -> Vec<usize> {
        let (lattice, floor) = (self.lattice, self.lattice.nodes[pit].height);
        let within = Span::around(lattice.place(pit), SEARCH - 1);
        self.queue.clear();
        self.queue.push(Reverse(pit as u64));
        self.visits[pit] = (pit as u32, pit as u32);
        while let Some(Reverse(entry)) = self.queue.pop() {
            let (cost, node) = (f32::from_bits((entry >> 32) as u32), entry as u32 as usize);
            if !within.contains(lattice.place(node)) {
                continue;
            }
            for (next, way) in lattice.neighbours(node) {
                // The first way to a node is kept, though a later one might be a little shorter.
                if self.visits[next].0 == pit as u32 {
                    continue;
                }
                self.visits[next] = (pit as u32, node as u32);
                let cut = lattice.nodes[next].height - floor;
                if cut < 0.0 {
                    let way =
                        std::iter::successors(Some(next), |&it| Some(self.visits[it].1 as usize));
                    return way.take_while(|&it| it != pit).collect();
                } else if cut <= deepest {
                    // The earth to move, with a little for the way itself.
                    let cost = cost + way.length() * (cut as f32 + 0.01) / lattice.nodes[next].luck;
                    self.queue
                        .push(Reverse(u64::from(cost.to_bits()) << 32 | next as u64));
                }
            }
        }
        Vec::new()
    }
}
