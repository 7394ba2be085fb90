//! A batch of points, and what a layer or a mask can learn of the ground at and around them.

use std::cell::{OnceCell, RefCell};

use super::stack::{Below, Samples};
use crate::field::{BATCH, Field};
use crate::math::split;

/// The heights toward -X, +X, -Z and +Z of each point.
type Neighbours = [Vec<f32>; 4];

/// It samples the ground only when that is asked for, and only once.
pub(crate) struct Site<'a> {
    /// At most `BATCH`.
    pub xs: &'a [f64],
    pub zs: &'a [f64],
    layers: Below<'a>,
    /// The field, if its edits count too.
    finished: Option<&'a Field>,
    known: Option<&'a [f32]>,
    heights: OnceCell<Vec<f32>>,
    /// Each set of neighbours, with its distance in cells.
    neighbours: RefCell<Vec<(i64, Neighbours)>>,
}

/// The grid vertex at exactly this coordinate.
#[inline]
pub(super) fn vertex_at(metres: f64, cell_size: f64) -> Option<i64> {
    let vertex = split(metres / cell_size + 0.5).0;
    (vertex as f64 * cell_size == metres).then_some(vertex)
}

/// From a vertex it leads exactly to another, so that all who ask for that one get the same bits.
fn moved(coordinates: &[f64], cells: i64, cell_size: f64) -> Vec<f64> {
    let step = |&metres: &f64| match vertex_at(metres, cell_size) {
        Some(vertex) => vertex.saturating_add(cells) as f64 * cell_size,
        None => metres + cells as f64 * cell_size,
    };
    coordinates.iter().map(step).collect()
}

pub(crate) fn picked<T: Copy>(values: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&at| values[at]).collect()
}

impl<'a> Site<'a> {
    /// `heights` are those of `below`, if they are known.
    #[inline]
    pub fn over(
        below: Below<'a>,
        xs: &'a [f64],
        zs: &'a [f64],
        heights: Option<&'a [f32]>,
    ) -> Self {
        Self::new(below, None, xs, zs, heights)
    }

    pub fn on(
        field: &'a Field,
        samples: &'a Samples,
        xs: &'a [f64],
        zs: &'a [f64],
        heights: Option<&'a [f32]>,
    ) -> Self {
        Self::new(field.top(samples), Some(field), xs, zs, heights)
    }

    /// Calls `work` with the indices of the points that are `wanted` and a site of those, if there are any.
    pub fn part(&self, wanted: impl Fn(usize) -> bool, work: impl FnOnce(&[usize], &Site)) {
        let points = Vec::from_iter((0..self.xs.len()).filter(|&at| wanted(at)));
        if points.len() == self.xs.len() {
            work(&points, self);
        } else if !points.is_empty() {
            let [xs, zs] = [self.xs, self.zs].map(|all| picked(all, &points));
            let heights = picked(self.heights(), &points);
            let part = Site::new(self.layers, self.finished, &xs, &zs, Some(&heights));
            work(&points, &part);
        }
    }

    #[inline]
    fn new(
        layers: Below<'a>,
        finished: Option<&'a Field>,
        xs: &'a [f64],
        zs: &'a [f64],
        known: Option<&'a [f32]>,
    ) -> Self {
        debug_assert!(xs.len() <= BATCH);
        Self {
            xs,
            zs,
            layers,
            finished,
            known,
            heights: OnceCell::new(),
            neighbours: RefCell::default(),
        }
    }

    pub fn cell_size(&self) -> f64 {
        self.layers.cell_size
    }

    pub fn layers(&self) -> Below<'a> {
        self.layers
    }

    pub fn finished(&self) -> Option<&'a Field> {
        self.finished
    }

    pub fn heights(&self) -> &[f32] {
        (self.known).unwrap_or_else(|| self.heights.get_or_init(|| self.sample(self.xs, self.zs)))
    }

    fn sample(&self, xs: &[f64], zs: &[f64]) -> Vec<f32> {
        let mut heights = vec![0.0; xs.len()];
        match self.finished {
            None => self.layers.recall(xs, zs, &mut heights),
            Some(field) => field.sample(xs, zs, &mut heights),
        }
        heights
    }

    fn with_neighbours(&self, radius: i64, read: impl FnOnce(&Neighbours, f32)) {
        let (mut known, cell_size) = (self.neighbours.borrow_mut(), self.cell_size());
        let index = known
            .iter()
            .position(|it| it.0 == radius)
            .unwrap_or_else(|| {
                let [west, east] = [-radius, radius]
                    .map(|it| self.sample(&moved(self.xs, it, cell_size), self.zs));
                let [north, south] = [-radius, radius]
                    .map(|it| self.sample(self.xs, &moved(self.zs, it, cell_size)));
                known.push((radius, [west, east, north, south]));
                known.len() - 1
            });
        read(&known[index].1, (radius as f64 * cell_size) as f32);
    }

    /// `map` is given the rise in a metre along X and along Z.
    pub fn map_gradients(&self, radius: i64, out: &mut [f32], map: impl Fn([f32; 2]) -> f32) {
        self.with_neighbours(radius, |[west, east, north, south], distance| {
            for (at, out) in out.iter_mut().enumerate() {
                let rises = [east[at] - west[at], south[at] - north[at]];
                *out = map(rises.map(|rise| rise / (2.0 * distance)));
            }
        });
    }

    /// Half the negative Laplacian, which on level ground is the mean curvature.
    pub fn curvatures(&self, radius: i64, out: &mut [f32]) {
        let heights = self.heights();
        self.with_neighbours(radius, |neighbours, distance| {
            for (at, out) in out.iter_mut().enumerate() {
                let drop: f32 = neighbours.iter().map(|it| heights[at] - it[at]).sum();
                *out = drop / (2.0 * distance * distance);
            }
        });
    }
}
