//! Erosion on one square grid: the implicit stream power law of Braun and Willett (2013), after a
//! priority flood (Barnes, Lehman and Mulla 2014) has opened every pit.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::zip;
use std::ops::Range;

use glam::Vec2;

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
    pub places: Vec<Vec2>,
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

/// In cells. A larger catchment cuts no faster, so a window's edge is felt only near it.
const FULL_CATCHMENT: f32 = 100.0;
/// In cells. Slopes that are too steep slump no farther on one grid, for the same reason.
const SLUMP: f32 = 0.8;
/// The least slope of a channel.
const LEAST_SLOPE: f32 = 0.001;

impl Land {
    /// From a node's index to its neighbours'.
    fn ways(&self) -> [isize; 8] {
        let row = self.side as isize;
        [1, -1, row, -row, row + 1, row - 1, 1 - row, -1 - row]
    }

    /// All nodes that have eight neighbours, and some on the edge between them.
    fn inner(&self) -> Range<usize> {
        self.side + 1..self.heights.len() - self.side - 1
    }

    /// Gives each node's catchment, in cells.
    pub fn erode(&mut self, forces: &Forces) -> Vec<f32> {
        let target = self.heights.clone();
        self.open_pits();
        let count = self.heights.len();
        let (mut catchments, mut uplift) = (vec![1.0_f32; count], vec![0.0; count]);
        let (mut receivers, weights) = (Vec::from_iter(0..count as u32), self.weights());
        for _ in 0..forces.steps {
            self.route(&weights, &mut receivers);
            let order = sources_first(&receivers);
            catchments.fill(1.0);
            let flowing = order.partition_point(|&it| receivers[it as usize] != it);
            for &node in &order[..flowing] {
                catchments[receivers[node as usize] as usize] += catchments[node as usize];
            }
            for node in order[..flowing].iter().rev().map(|&it| it as usize) {
                let receiver = receivers[node] as usize;
                let (below, distance) = (
                    self.heights[receiver],
                    self.places[node].distance(self.places[receiver]),
                );
                let discharge = catchments[node].min(FULL_CATCHMENT).sqrt();
                let power = forces.erodibilities[node] * discharge / distance;
                let rise = (self.heights[node] + uplift[node] - below) / (1.0 + power);
                // Channels stand less steeply than open slopes, or scree would have no gullies.
                let talus = forces.talus_slope * distance / (0.9 + 0.1 * discharge);
                let most = talus.max(target[node] - SLUMP - below);
                self.heights[node] = below + rise.min(most).max(LEAST_SLOPE * distance);
            }
            // What has been carried off comes back as uplift, so the land keeps its large shapes.
            for (node, uplift) in uplift.iter_mut().enumerate() {
                *uplift = 0.7 * *uplift + (target[node] - self.heights[node]);
            }
            blur(&mut uplift, self.side, 3);
        }
        catchments
    }

    /// For each way and inner node, what turns a drop into a slope. Chance has a part in it, or
    /// streams would run in straight lines.
    fn weights(&self) -> [Vec<f32>; 8] {
        let (inner, ways) = (self.inner(), self.ways());
        std::array::from_fn(|way| {
            let others = &self.places[inner.start.wrapping_add_signed(ways[way])..];
            let own = zip(&self.places[inner.clone()], &self.bits[inner.clone()]);
            let weight = |((place, bits), other): ((&Vec2, &u64), &Vec2)| {
                let luck = ((bits >> (8 * way)) as i32 & 255) as f32 / 256.0;
                (1.0 - 0.6 * luck) / place.distance(*other)
            };
            zip(own, others).map(weight).collect()
        })
    }

    /// Finds the steepest way down from each node.
    fn route(&self, weights: &[Vec<f32>; 8], receivers: &mut [u32]) {
        let inner = self.inner();
        let (mut steepest, mut steps) = (vec![0.0_f32; inner.len()], vec![0_i32; inner.len()]);
        // Whole rows of zipped slices, which the compiler vectorises.
        for (step, weights) in zip(self.ways(), weights) {
            let others = &self.heights[inner.start.wrapping_add_signed(step)..];
            let drops = zip(&self.heights[inner.clone()], others).map(|(own, other)| own - other);
            for ((drop, weight), (steepest, best)) in
                zip(zip(drops, weights), zip(&mut steepest, &mut steps))
            {
                let slope = drop * weight;
                let is_steeper = -i32::from(slope > *steepest);
                *best ^= (*best ^ step as i32) & is_steeper;
                *steepest = if slope > *steepest { slope } else { *steepest };
            }
        }
        for (node, step) in zip(inner, steps) {
            let step = if self.is_outlet[node] { 0 } else { step };
            receivers[node] = (node as u32).wrapping_add_signed(step);
        }
    }

    /// Fills each pit part of the way, and cuts through its sill for the rest.
    fn open_pits(&mut self) {
        let key = |height: f32, node: usize| {
            let bits = height.to_bits();
            let ordered = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
            Reverse(u64::from(ordered) << 32 | node as u64)
        };
        let (ways, count) = (self.ways(), self.heights.len());
        let (mut is_seen, mut filled) = (self.is_outlet.clone(), self.heights.clone());
        let outlets = (0..count).filter(|&it| self.is_outlet[it]);
        let mut queue = BinaryHeap::from_iter(outlets.map(|it| key(self.heights[it], it)));
        let mut links = Vec::with_capacity(count);
        while let Some(Reverse(entry)) = queue.pop() {
            let node = entry as u32 as usize;
            for step in ways {
                let next = node.wrapping_add_signed(step);
                // A step that wraps around a row's end lands on the edge, which has been seen.
                if is_seen.get(next) == Some(&false) {
                    is_seen[next] = true;
                    filled[next] = filled[next].max(filled[node] + LEAST_SLOPE);
                    links.push((next as u32, node as u32));
                    queue.push(key(self.heights[next], next));
                }
            }
        }
        for (height, filled) in self.heights.iter_mut().zip(filled) {
            *height += (filled - *height) * 0.5;
        }
        for (node, below) in links.iter().rev().map(|it| (it.0 as usize, it.1 as usize)) {
            if !self.is_outlet[below] {
                self.heights[below] = self.heights[below].min(self.heights[node] - LEAST_SLOPE);
            }
        }
        for (node, below) in links.iter().map(|it| (it.0 as usize, it.1 as usize)) {
            self.heights[node] = self.heights[node].max(self.heights[below] + LEAST_SLOPE);
        }
    }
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
