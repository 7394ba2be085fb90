//! Erosion on one square grid: the implicit stream power law of Braun and Willett (2013), after a
//! priority flood (Barnes, Lehman and Mulla 2014) has opened every pit.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::zip;
use std::ops::Range;

use crate::math::{greater, lesser};

/// The nodes in an order in which each comes before its receiver.
pub(super) fn sources_first(receivers: &[u32]) -> Vec<u32> {
    let mut donors = vec![0_u8; receivers.len()];
    // A node that is its own receiver waits for itself, and so comes last.
    receivers.iter().for_each(|&it| donors[it as usize] += 1);
    let mut order = vec![0; receivers.len() + 1];
    let mut count = 0;
    // Without branches, which would be mispredicted half of the time.
    for (node, &waiting) in donors.iter().enumerate() {
        order[count] = node as u32;
        count += usize::from(waiting == 0);
    }
    let mut next = 0;
    while next < count {
        let receiver = receivers[order[next] as usize];
        donors[receiver as usize] -= 1;
        order[count] = receiver;
        count += usize::from(donors[receiver as usize] == 0);
        next += 1;
    }
    order.truncate(count);
    order.extend(
        (0..)
            .zip(receivers)
            .filter(|it| it.0 == *it.1)
            .map(|it| it.0),
    );
    order
}

/// Heights are in cells, so that a difference is a slope.
pub(super) struct Land {
    pub side: usize,
    /// Along X and along Z.
    pub places: [Vec<f32>; 2],
    pub heights: Vec<f32>,
    /// Where water leaves. Such a node keeps its height. The edge must be among them.
    pub is_outlet: Vec<bool>,
    /// Random bits for each node.
    pub bits: Vec<u64>,
}

pub(super) struct Forces {
    pub steps: usize,
    /// For each node.
    pub erodibilities: Vec<f32>,
    pub talus_slope: f32,
}

pub(super) struct Runoff {
    /// The nodes that drain somewhere, each before its receiver.
    pub order: Vec<u32>,
    pub receivers: Vec<u32>,
    /// In cells.
    pub catchments: Vec<f32>,
}

/// In cells. A larger catchment cuts no faster, so a window's edge is felt only near it.
const FULL_CATCHMENT: f32 = 100.0;
/// In cells. Slopes that are too steep slump no farther on one grid, for the same reason.
const SLUMP: f32 = 0.8;
/// The least that a channel falls from node to node.
const LEAST_SLOPE: f32 = 0.001;

impl Land {
    /// From a node's index to its neighbours'.
    fn steps(&self) -> [isize; 8] {
        let row = self.side as isize;
        [1, -1, row, -row, row + 1, row - 1, 1 - row, -1 - row]
    }

    /// All nodes that have eight neighbours, and some on the edge between them.
    fn inner(&self) -> Range<usize> {
        self.side + 1..self.heights.len() - self.side - 1
    }

    pub fn erode(&mut self, forces: &Forces) -> Runoff {
        let target = self.heights.clone();
        self.open_pits();
        let (count, ways) = (self.heights.len(), self.weighted_ways());
        let (mut catchments, mut uplift) = (vec![1.0_f32; count], vec![0.0; count]);
        let (mut receivers, mut distances) = (Vec::from_iter(0..count as u32), vec![1.0; count]);
        let (mut kept, mut taluses) = (vec![0.0; count], vec![0.0; count]);
        let mut order = Vec::new();
        for _ in 0..forces.steps {
            self.route(&ways, &mut receivers, &mut distances);
            order = sources_first(&receivers);
            order.truncate(order.partition_point(|&it| receivers[it as usize] != it));
            catchments.fill(1.0);
            for &node in &order {
                catchments[receivers[node as usize] as usize] += catchments[node as usize];
            }
            // Roots and divisions first, where the compiler vectorises them.
            let inputs = zip(zip(&catchments, &distances), &forces.erodibilities);
            for (((catchment, distance), erodibility), (kept, talus)) in
                zip(inputs, zip(&mut kept, &mut taluses))
            {
                let discharge = lesser(*catchment, FULL_CATCHMENT).sqrt();
                *kept = distance / (distance + erodibility * discharge);
                // Channels stand less steeply than open slopes, or scree would have no gullies.
                *talus = forces.talus_slope * distance / (0.9 + 0.1 * discharge);
            }
            for node in order.iter().rev().map(|&it| it as usize) {
                let below = self.heights[receivers[node] as usize];
                let rise = (self.heights[node] + uplift[node] - below) * kept[node];
                let steepest = greater(taluses[node], target[node] - SLUMP - below);
                self.heights[node] = below + greater(lesser(rise, steepest), LEAST_SLOPE);
            }
            // What has been carried off comes back as uplift, so the land keeps its large shapes.
            for (uplift, (target, height)) in zip(&mut uplift, zip(&target, &self.heights)) {
                *uplift = 0.7 * *uplift + (target - height);
            }
            blur(&mut uplift, self.side, 3);
        }
        Runoff {
            order,
            receivers,
            catchments,
        }
    }

    fn weighted_ways(&self) -> [Way; 8] {
        let inner = self.inner();
        let mut bits = Vec::from_iter(self.bits[inner.clone()].iter().map(|&it| it as u32));
        self.steps().map(|step| {
            let apart = |axis: usize| {
                let others = &self.places[axis][inner.start.wrapping_add_signed(step)..];
                zip(&self.places[axis][inner.clone()], others).map(|(own, other)| own - other)
            };
            let distances =
                Vec::from_iter(zip(apart(0), apart(1)).map(|(x, z)| (x * x + z * z).sqrt()));
            let weight = |(bits, distance): (&u32, &f32)| {
                (1.0 - 0.04 * (bits & 15) as i32 as f32) / distance
            };
            let weights = zip(&bits, &distances).map(weight).collect();
            bits.iter_mut().for_each(|it| *it >>= 4);
            Way {
                step,
                distances,
                weights,
            }
        })
    }

    /// Finds the steepest way down from each node.
    fn route(&self, ways: &[Way; 8], receivers: &mut [u32], distances: &mut [f32]) {
        let inner = self.inner();
        let (mut steepest, mut choices) = (vec![0.0_f32; inner.len()], vec![0_u32; inner.len()]);
        // Whole rows of zipped slices, which the compiler vectorises.
        for (index, way) in (0_u32..).zip(ways) {
            let others = &self.heights[inner.start.wrapping_add_signed(way.step)..];
            let drops = zip(&self.heights[inner.clone()], others).map(|(own, other)| own - other);
            for ((drop, weight), (steepest, choice)) in
                zip(zip(drops, &way.weights), zip(&mut steepest, &mut choices))
            {
                let slope = drop * weight;
                *choice ^= (*choice ^ index) & u32::from(slope > *steepest).wrapping_neg();
                *steepest = greater(*steepest, slope);
            }
        }
        for (at, (node, (choice, steepest))) in zip(inner, zip(choices, steepest)).enumerate() {
            let way = &ways[choice as usize & 7];
            let flows = (steepest > 0.0) & !self.is_outlet[node];
            receivers[node] = node.wrapping_add_signed(way.step * isize::from(flows)) as u32;
            distances[node] = way.distances[at];
        }
    }

    /// Fills each pit part of the way, and cuts through its sill for the rest.
    fn open_pits(&mut self) {
        let (links, filled) = self.flood();
        for (height, filled) in self.heights.iter_mut().zip(filled) {
            *height += (filled - *height) * 0.5;
        }
        for (node, below) in links.iter().rev().map(|it| (it.0 as usize, it.1 as usize)) {
            if !self.is_outlet[below] {
                self.heights[below] = lesser(self.heights[below], self.heights[node] - LEAST_SLOPE);
            }
        }
        for (node, below) in links.iter().map(|it| (it.0 as usize, it.1 as usize)) {
            self.heights[node] = greater(self.heights[node], self.heights[below] + LEAST_SLOPE);
        }
    }

    /// Each node with the one that it drains to, which comes earlier, and the heights with full pits.
    fn flood(&self) -> (Vec<(u32, u32)>, Vec<f32>) {
        let key = |node: usize| {
            let bits = self.heights[node].to_bits();
            let ordered = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
            Reverse(u64::from(ordered) << 32 | node as u64)
        };
        let (steps, count) = (self.steps(), self.heights.len());
        // With a margin, for steps off the grid. One that wraps around a row's end lands on the edge.
        let margin = self.side + 1;
        let mut is_seen = [
            &vec![true; margin][..],
            &self.is_outlet,
            &vec![true; margin],
        ]
        .concat();
        let mut filled = self.heights.clone();
        let mut queue = BinaryHeap::from_iter((0..count).filter(|&it| self.is_outlet[it]).map(key));
        let mut links = Vec::with_capacity(count);
        while let Some(Reverse(entry)) = queue.pop() {
            let node = entry as u32 as usize;
            // As bits, since a branch for each neighbour would often be mispredicted.
            let is_new = |way: usize| !is_seen[(node + margin).wrapping_add_signed(steps[way])];
            let mut new = (0..8).fold(0_u32, |bits, way| bits | u32::from(is_new(way)) << way);
            while new != 0 {
                let next = node.wrapping_add_signed(steps[new.trailing_zeros() as usize & 7]);
                new &= new - 1;
                is_seen[next + margin] = true;
                filled[next] = greater(filled[next], filled[node] + LEAST_SLOPE);
                links.push((next as u32, node as u32));
                queue.push(key(next));
            }
        }
        (links, filled)
    }
}

/// One of the eight ways from each inner node.
struct Way {
    step: isize,
    distances: Vec<f32>,
    /// They turn a drop into a slope. Chance has a part in them, or streams would run in straight lines.
    weights: Vec<f32>,
}

/// `passes` of the kernel 1, 1, 1 along both axes.
pub(super) fn blur(values: &mut [f32], side: usize, passes: usize) {
    let mut other = values.to_vec();
    let pass = |from: &[f32], to: &mut [f32], step: usize| {
        let sums = from.iter().zip(&from[step..]).zip(&from[2 * step..]);
        for (to, ((a, b), c)) in to[step..].iter_mut().zip(sums) {
            *to = (a + b + c) * (1.0 / 3.0);
        }
    };
    for _ in 0..passes {
        pass(values, &mut other, 1);
        pass(&other, values, side);
    }
}
