//! Where each node of the lattice drains to, how much passes it, and which nodes lie in lakes.
//!
//! Each rule looks only so far, and a tile is solved with a margin that holds them all. So
//! neighbouring tiles agree exactly.

use glam::I64Vec2;

use super::lattice::{Lattice, cropped};
use super::stream_power::sources_first;
use super::{Eroder, breach};
use crate::math::{Span, unit};

/// A river that has run this many cells has its full size.
const FULL_LENGTH: usize = 30;
/// The catchment of such a river, in cells.
pub(super) const FULL_CATCHMENT: f32 = 500.0;
/// Steps of incision. Each moves a river's steep places up to one cell upstream.
const INCISIONS: usize = 4;
/// The most that one incision cuts, in cells. Valley sides could not follow a torrent that cut deeper.
const DEEPEST_INCISION: f64 = 0.04;
/// The most cells from a lake's outlet to its shore.
const LAKE_LENGTH: u8 = 4;
/// The share of a river's breached pits that hold a lake.
const SPILLING_LAKES: f32 = 0.3;
/// How far above a lake ground may have been that it now covers, in cells.
const LAKE_SINKING: f64 = 0.06;

/// Nodes that lie this far inside the edge are exact.
const MARGIN: i64 = (FULL_LENGTH + INCISIONS + 2 * LAKE_LENGTH as usize + 4) as i64;
/// How far the input can change a node, in cells.
pub(super) const REACH: i64 = MARGIN + 2 * breach::SEARCH + 8;

pub(super) struct Drainage {
    pub lattice: Lattice,
    /// A node that drains nowhere is its own.
    pub receivers: Vec<u32>,
    /// The water's level.
    pub heights: Vec<f64>,
    /// In cells. It never falls downstream.
    pub catchments: Vec<f32>,
    /// Whether a lake covers the way from a node to its receiver.
    pub is_lake: Vec<bool>,
    pub sea: f64,
}

impl Eroder<'_> {
    pub(super) fn drainage(&self, span: Span) -> Drainage {
        let lattice = self.lattice(span.grown(MARGIN));
        let (heights, sea) = (self.breached(&lattice), f64::from(self.erosion.sea()));
        let mut drainage = Drainage {
            receivers: receivers(&lattice, &heights, sea),
            catchments: Vec::new(),
            is_lake: vec![false; heights.len()],
            lattice,
            heights,
            sea,
        };
        let order = sources_first(&drainage.receivers);
        drainage.gather_rain(&order);
        drainage.incise(
            self.erosion.strength.min(1.0),
            DEEPEST_INCISION * self.erosion.valley_cell(),
        );
        drainage.fill_lakes(&order, self);
        drainage.cropped(span)
    }

    /// The least catchment of a valley that all levels keep to, even when it is dry. In cells.
    pub(super) fn least_valley(&self) -> f32 {
        let cell = self.erosion.lattice_cell() as f32;
        (1.25e6 / (cell * cell)).max(20.0)
    }

    /// The least catchment that carries water.
    pub(super) fn least_river(&self) -> f32 {
        let density = self.erosion.river_density;
        self.least_valley() / (density * density)
    }
}

fn receivers(lattice: &Lattice, heights: &[f64], sea: f64) -> Vec<u32> {
    let mut receivers = Vec::from_iter(0..heights.len() as u32);
    let inner = lattice.span.grown(-1).iter();
    for node in inner.map(|it| lattice.span.index_of(it)) {
        if heights[node] > sea && heights[node].is_finite() {
            let mut steepest = 0.0;
            for (next, way) in lattice.neighbours(node) {
                let drop = (heights[node] - heights[next]) as f32 * lattice.nodes[next].luck;
                let slope = drop * drop.abs() / way.length_squared();
                (steepest, receivers[node]) = std::hint::select_unpredictable(
                    slope > steepest,
                    (slope, next as u32),
                    (steepest, receivers[node]),
                );
            }
        }
    }
    receivers
}

impl Drainage {
    pub fn receiver(&self, node: usize) -> usize {
        self.receivers[node] as usize
    }

    pub fn is_sea(&self, node: usize) -> bool {
        self.lattice.nodes[node].height <= self.sea
    }

    fn cropped(&self, span: Span) -> Self {
        let whole = self.lattice.span;
        let receiver = |place: I64Vec2| {
            let below = self.lattice.place(self.receiver(whole.index_of(place)));
            span.index_of(if span.contains(below) { below } else { place }) as u32
        };
        Self {
            lattice: Lattice {
                span,
                side: (span.max.x - span.min.x + 1) as usize,
                nodes: cropped(&self.lattice.nodes, whole, span),
            },
            receivers: span.iter().map(receiver).collect(),
            heights: cropped(&self.heights, whole, span),
            catchments: cropped(&self.catchments, whole, span),
            is_lake: cropped(&self.is_lake, whole, span),
            sea: self.sea,
        }
    }

    /// A long river counts as a large one, which bounds how far upstream a catchment depends on.
    fn gather_rain(&mut self, order: &[u32]) {
        let nodes = &self.lattice.nodes;
        let mut upstream = vec![(0_u32, 0_usize); nodes.len()];
        self.catchments = vec![0.0; nodes.len()];
        for node in order.iter().map(|&it| it as usize) {
            let (receiver, (mut area, mut length)) = (self.receiver(node), upstream[node]);
            // Dead level ground, such as that around a map, starts no river.
            area += u32::from((nodes[node].height - nodes[receiver].height).abs() > 1e-4);
            length += usize::from(area > 0);
            let grown = length.min(FULL_LENGTH) as f32 / FULL_LENGTH as f32;
            self.catchments[node] =
                (area as f32).clamp(grown * grown * FULL_CATCHMENT, FULL_CATCHMENT);
            if receiver != node {
                let below = &mut upstream[receiver];
                *below = (below.0 + area, below.1.max(length));
            }
        }
    }

    /// Explicit steps of the stream power law. None takes a node below its receiver.
    fn incise(&mut self, strength: f32, deepest: f64) {
        self.heights
            .iter_mut()
            .for_each(|it| *it = it.max(self.sea));
        let rate =
            |catchment: &f32| f64::from(strength * 0.6 * (catchment / FULL_CATCHMENT).sqrt());
        let rates = Vec::from_iter(self.catchments.iter().map(rate));
        for _ in 0..INCISIONS {
            let lowered = |((&height, &receiver), rate): ((&f64, &u32), &f64)| {
                let below = self.heights[receiver as usize];
                if height > below {
                    (height - ((height - below) * rate).min(deepest)).max(below)
                } else {
                    height
                }
            };
            self.heights = (self.heights.iter().zip(&self.receivers).zip(&rates))
                .map(lowered)
                .collect();
        }
    }

    /// Lakes are sunk into the valley floor and raise nothing, so every river still runs downhill.
    fn fill_lakes(&mut self, order: &[u32], eroder: &Eroder) {
        const NONE: usize = usize::MAX;
        let (least, inner) = (eroder.least_river(), self.lattice.span.grown(-1));
        // Each node's outlet, if one is near downstream, and how many more cells its lake may take.
        let mut basins = vec![(NONE, 0_u8); order.len()];
        for node in order.iter().rev().map(|&it| it as usize) {
            let (receiver, catchment) = (self.receiver(node), self.catchments[node]);
            let place = || self.lattice.place(node);
            let is_inland = catchment >= least && !self.is_sea(node) && inner.contains(place());
            let (outlet, room) = basins[receiver];
            basins[node] = if is_inland && receiver == node {
                (
                    node,
                    1 + ((LAKE_LENGTH - 1) as f32 * (catchment / FULL_CATCHMENT).sqrt()) as u8,
                )
            } else if is_inland
                && self.lattice.is_pit(node)
                && unit(eroder.erosion.bits(3, place()), 0) < SPILLING_LAKES
            {
                (
                    node,
                    2 + (2.0 * unit(eroder.erosion.bits(3, place()), 1)) as u8,
                )
            } else if room > 0 {
                (outlet, room - 1)
            } else {
                (NONE, 0)
            };
        }
        let sinking = LAKE_SINKING * eroder.erosion.lattice_cell();
        for node in order.iter().rev().map(|&it| it as usize) {
            let (outlet, receiver) = (basins[node].0, self.receiver(node));
            if outlet == NONE || !inner.contains(self.lattice.place(node)) {
                continue;
            }
            let level = self.heights[outlet];
            let mut is_covered = receiver == node
                || outlet != node
                    && (receiver == outlet || self.is_lake[receiver])
                    && self.heights[node] < level + sinking;
            // It must not touch lower water or another lake.
            for (it, _) in self.lattice.neighbours(node) {
                let is_higher = basins[it].0 == NONE
                    && self.heights[it] >= level
                    && self.heights[it].is_finite();
                is_covered &= receiver == node || basins[it].0 == outlet || is_higher;
            }
            if is_covered {
                (self.is_lake[node], self.heights[node]) = (true, level);
            }
        }
    }
}
