//! Which tiles a texture array holds and needs as the viewer moves.
//!
//! Each level has a window of four by four layers. A tile's layer is its index modulo four, so
//! tiles that stay in view stay in place and the shader needs no look-up table.

use glam::I64Vec2;

use super::{CellArea, CellPoint, Shape, spacing};
use crate::math::{Area, Span};
use crate::stream::{Class, Client, Streamer};

const WINDOW: i64 = 4;
const LEVEL_LAYERS: usize = (WINDOW * WINDOW) as usize;

/// Tiles this near the viewer, in tiles, are fetched. Below 1.5 no two of them share a layer, and
/// the difference keeps a viewer who paces to and fro from fetching the same tiles again.
const FETCH_REACH: f64 = 1.45;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileKey {
    pub level: usize,
    pub index: I64Vec2,
}

impl TileKey {
    pub fn layer(self) -> usize {
        let slot = self.index.rem_euclid(I64Vec2::splat(WINDOW));
        self.level * LEVEL_LAYERS + (slot.y * WINDOW + slot.x) as usize
    }
}

pub struct Pyramid<T> {
    /// Cells of its own level across a tile.
    tile_cells: i64,
    /// The tile in each layer.
    layers: Vec<Option<TileKey>>,
    /// The tiles to fetch for each level.
    near: Vec<Span>,
    /// Those that reach inside the horizon. The others are only fetched ahead.
    in_view: Vec<Span>,
    /// In the finest cells. Nothing is drawn farther from the viewer.
    horizon: f64,
    has_fetched_ahead: bool,
    tiles: Client<TileKey, T>,
}

impl<T: Send + 'static> Pyramid<T> {
    pub fn new(streamer: &Streamer, levels: usize, tile_cells: i64) -> Self {
        Self {
            tile_cells,
            layers: vec![None; levels * LEVEL_LAYERS],
            near: vec![Span::EMPTY; levels],
            in_view: vec![Span::EMPTY; levels],
            horizon: f64::INFINITY,
            has_fetched_ahead: true,
            tiles: Client::new(streamer, levels * LEVEL_LAYERS),
        }
    }

    /// For a clipmap of this shape, which shows only the near part of its coarsest tiles.
    pub fn seen_in(self, shape: Shape) -> Self {
        let horizon = shape.reach() + 2.0 * spacing(shape.levels - 1);
        Self { horizon, ..self }
    }

    pub fn layers(&self) -> usize {
        self.layers.len()
    }

    pub fn is_settled(&self) -> bool {
        (self.tiles.unfinished()).all(|key| !self.in_view[key.level].contains(key.index))
    }

    /// A level's tiles within `reach` tiles of the viewer.
    pub fn tiles_near(&self, level: usize, viewer: CellPoint, reach: f64) -> Span {
        let side = self.tile_cells as f64 * spacing(level);
        Area::around(viewer.0, reach * side).squares(side)
    }

    /// Hands `store` the tiles that have come, and starts the jobs for those that are missing.
    pub fn follow<Job: FnOnce() -> T + Send + 'static>(
        &mut self,
        viewer: CellPoint,
        mut store: impl FnMut(TileKey, T),
        job_for: impl FnMut(TileKey) -> Job,
    ) {
        for level in 0..self.near.len() {
            let near = self.tiles_near(level, viewer, FETCH_REACH);
            let in_view = self.within_horizon(level, viewer).within(near);
            if (self.near[level], self.in_view[level]) != (near, in_view) {
                (self.near[level], self.in_view[level]) = (near, in_view);
                // Large tiles first, so that there is soon something to show everywhere.
                let rank = (self.tile_cells << level).leading_zeros();
                for index in in_view.iter() {
                    (self.tiles).want(TileKey { level, index }, Class::Ground.ranked(rank));
                }
                self.has_fetched_ahead &= near == in_view;
            }
        }
        // A current tile that is left behind stays until its layer is needed.
        let is_behind = |key: &TileKey| !self.near[key.level].contains(key.index);
        let mut unwanted = Vec::from_iter(self.tiles.unfinished().filter(is_behind));
        for key in unwanted.drain(..) {
            self.tiles.release(key);
        }
        // An outdated one is stored too, as it is newer than what is shown.
        self.tiles.receive(|tile| {
            let old = self.layers[tile.key.layer()].replace(tile.key);
            unwanted.extend(old.filter(|&old| old != tile.key));
            store(tile.key, tile.value);
        });
        for key in unwanted {
            self.tiles.release(key);
        }
        self.tiles.dispatch(job_for);
        // Tiles are not fetched ahead during a load, as they can cost more than all that are shown.
        if !self.tiles.is_loading() && !std::mem::replace(&mut self.has_fetched_ahead, true) {
            for (level, (near, in_view)) in self.near.iter().zip(&self.in_view).enumerate() {
                for index in near.iter().filter(|&it| !in_view.contains(it)) {
                    (self.tiles).want(TileKey { level, index }, Class::Prefetch.ranked(0));
                }
            }
        }
    }

    /// Cancels every job, and keeps what the layers hold.
    pub fn stop(&mut self) {
        self.tiles.evict(|_| false);
        self.near.fill(Span::EMPTY);
    }

    /// Outdates the tiles that were made from samples in `cells`, reading `margin` beyond their own.
    /// With `are_averaged`, they also hold what lies between their samples, if that is large enough to show.
    pub fn invalidate(&mut self, cells: CellArea, margin: usize, are_averaged: bool) {
        for level in 0..self.near.len() {
            // Heights are fitted to samples half a cell apart, and a change may fall between them.
            let step = spacing(level) / 2.0;
            let shows = are_averaged && (cells.0.max - cells.0.min).max_element() > step / 4.0;
            let samples = cells.0.grown(f64::from(shows) * step / 2.0).vertices(step);
            if samples.count() == 0 {
                continue;
            }
            let [min, max] = [samples.min, samples.max].map(|at| at.as_dvec2() * step);
            let area_of = |key: TileKey| {
                let [min, max] = [key.index, key.index + 1].map(|at| at * self.tile_cells);
                (key.level == level).then(|| CellArea::of_level(Span { min, max }, level).0)
            };
            let reach = margin as f64 * spacing(level);
            self.tiles.invalidate(Area { min, max }, reach, area_of);
        }
    }

    fn within_horizon(&self, level: usize, viewer: CellPoint) -> Span {
        Area::around(viewer.0, self.horizon).squares(self.tile_cells as f64 * spacing(level))
    }

    /// The finest level that, like all coarser ones, holds the `needed` tiles that `viewer` can see.
    pub fn finest(&self, viewer: CellPoint, needed: impl Fn(usize) -> Span) -> Option<usize> {
        let holds = |key: TileKey| self.layers[key.layer()] == Some(key);
        let complete = |&level: &usize| {
            let seen = needed(level).within(self.within_horizon(level, viewer));
            seen.iter().all(|index| holds(TileKey { level, index }))
        };
        (0..self.near.len()).rev().take_while(complete).last()
    }
}
