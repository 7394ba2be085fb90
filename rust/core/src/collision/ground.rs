//! The tiles of solid ground: made at once where a body is, and on workers where one will be.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::Arc;

use glam::I64Vec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Demand, TileFormat, TileHeights, TileShape};
use crate::field::Field;
use crate::math::{Area, Span};
use crate::stream::{Class, Client, Priority, Streamer, Timer};

// These count cells, as the side of a square, since tiles differ between the engines.
/// Beyond this and the fixed area, only tiles right under bodies are made.
pub const MAX_SIDE: i64 = 4096;
/// Added in one tick during a load, which takes some 4 ms.
const LOADING_SIDE: i64 = 150;
/// Rebuilt at once after a change, so that rays see an edit as bodies do. Less when the whole
/// field changes, which a dragged slider does in every frame.
const INSTANT_SIDE: i64 = 480;
const INSTANT_SIDE_OF_ALL: i64 = 100;

/// Tiles on the workers or waiting for their batch.
const MAX_JOBS: usize = 512;
/// Ticks that an unneeded tile is kept, for a body that turns back.
const LINGER_TICKS: u64 = 10;
/// A batch costs time for every tile that exists, so it waits a tick for each this many, up to a limit.
const TILES_FOR_A_TICK: usize = 100;
const MAX_WAIT_TICKS: u64 = 15;

/// Changes to the physics engine's body, which are cheaper together.
#[derive(Default)]
pub struct Batch {
    pub set: Vec<(I64Vec2, TileShape)>,
    pub remove: Vec<I64Vec2>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.set.is_empty() && self.remove.is_empty()
    }
}

/// For fields of one cell size.
pub struct GroundTiles<Owner> {
    field: Arc<Field>,
    format: TileFormat,
    /// `None` owns the fixed area.
    demand: Demand<Option<Owner>>,
    fixed: Span,
    /// The tiles that are needed, and those that linger and are current.
    tiles: Client<I64Vec2, TileShape>,
    /// What the batches so far have left in the body.
    held: FxHashSet<I64Vec2>,
    /// The samples of tiles that have been edited, as the next edit is likely to be near, and small.
    edited: FxHashMap<I64Vec2, TileHeights>,
    /// Tiles that the next batch must bring.
    urgent: FxHashSet<I64Vec2>,
    lingering: VecDeque<(u64, I64Vec2)>,
    tick: u64,
    last_batch: u64,
}

/// Bodies come before the fixed area.
fn priority(tile: I64Vec2, fixed: Span) -> Priority {
    Class::Collision.ranked(fixed.contains(tile).into())
}

impl<Owner: Hash + Eq> GroundTiles<Owner> {
    pub fn new(streamer: &Streamer, field: Arc<Field>, format: TileFormat) -> Self {
        Self {
            field,
            format,
            demand: Demand::default(),
            fixed: Span::EMPTY,
            tiles: Client::new(streamer, MAX_JOBS),
            held: FxHashSet::default(),
            edited: FxHashMap::default(),
            urgent: FxHashSet::default(),
            lingering: VecDeque::new(),
            tick: 0,
            last_batch: 0,
        }
    }

    pub fn tiles_under(&self, area: Area) -> Span {
        self.format.tiles_under(area, self.field.cell_size)
    }

    pub fn is_full(&self) -> bool {
        self.held.len() >= self.fixed.count() as usize + self.format.tiles_in_square(MAX_SIDE)
    }

    pub fn is_settled(&self) -> bool {
        self.is_full() || self.tiles.is_settled()
    }

    fn held_in(&self, tiles: Span) -> Vec<I64Vec2> {
        // Whichever list is shorter.
        match tiles.count() < self.held.len() as u64 {
            true => tiles.iter().filter(|it| self.held.contains(it)).collect(),
            false => Vec::from_iter(self.held.iter().copied().filter(|&it| tiles.contains(it))),
        }
    }

    /// Takes on `field`, whose heights or holes have changed in `changes`.
    pub fn follow(&mut self, field: &Arc<Field>, changes: &[Area]) {
        self.field = field.clone();
        // The vertices that may have changed in each tile.
        let mut touched = FxHashMap::<I64Vec2, Span>::default();
        for area in changes {
            let vertices = area.vertices(field.cell_size);
            let tiles = self.format.tiles_with(vertices);
            for tile in Vec::from_iter(self.tiles.started().filter(|&it| tiles.contains(it))) {
                self.tiles.outdate(tile);
            }
            for tile in self.held_in(tiles) {
                let Span { min, max } = touched.entry(tile).or_insert(vertices);
                (*min, *max) = (vertices.min.min(*min), vertices.max.max(*max));
            }
        }
        let instant = match changes.contains(&Area::EVERYWHERE) {
            true => INSTANT_SIDE_OF_ALL,
            false => INSTANT_SIDE,
        };
        if touched.len() > self.format.tiles_in_square(instant) {
            self.edited.clear();
            return touched.into_keys().for_each(|tile| self.outdate(tile));
        }
        for (tile, vertices) in touched {
            let known = self.edited.get_mut(&tile);
            if known.is_none_or(|heights| heights.update(field, vertices)) {
                (self.edited.entry(tile)).or_insert_with(|| self.format.sample(field, tile));
                self.outdate(tile);
                self.urgent.insert(tile);
            }
        }
    }

    fn outdate(&mut self, tile: I64Vec2) {
        match self.demand.needs(tile) {
            true => self.tiles.outdate(tile),
            false => drop(self.tiles.release(tile)),
        }
    }

    /// Replaces the tiles that `owner` needs soon.
    pub fn claim(&mut self, owner: Owner, tiles: &[Span]) {
        self.demand.claim(Some(owner), tiles);
    }

    /// Ends a round of claims with that of the fixed area. An owner that made none has gone.
    pub fn end_round(&mut self, fixed: Span) {
        self.fixed = fixed;
        self.demand.claim(None, &[fixed]);
        self.demand.end_round();
    }

    /// Has the next batch bring those of `tiles` that are claimed. True if any is missing.
    pub fn hurry(&mut self, tiles: Span) -> bool {
        let mut missing = false;
        for tile in tiles.iter() {
            if !self.tiles.is_current(tile) && self.demand.needs(tile) {
                self.urgent.insert(tile);
                missing = true;
            }
        }
        missing
    }

    /// Has the next batch renew the tiles that are there already.
    pub fn hurry_outdated(&mut self, area: Area) {
        let held = self.held_in(self.tiles_under(area)).into_iter();
        (self.urgent).extend(held.filter(|&tile| !self.tiles.is_current(tile)));
    }

    pub fn has_urgent_tiles(&self) -> bool {
        !self.urgent.is_empty()
    }

    /// Times making and applying a batch.
    pub fn timer(&self) -> Timer {
        self.tiles.timer()
    }

    /// The tiles that cannot wait.
    pub fn urgent_batch(&mut self) -> Batch {
        self.follow_demand();
        let (format, field) = (self.format, &self.field);
        let mut batch = Batch::default();
        for tile in self.urgent.drain() {
            let make = || match self.edited.get(&tile) {
                Some(heights) => format.shape(heights, field.cell_size),
                None => format.shape(&format.sample(field, tile), field.cell_size),
            };
            let shape = self.tiles.make_now(tile, priority(tile, self.fixed), make);
            batch.set.push((tile, shape));
            self.held.insert(tile);
        }
        batch
    }

    fn follow_demand(&mut self) {
        for tile in std::mem::take(&mut self.demand.gained) {
            self.tiles.want(tile, priority(tile, self.fixed));
        }
        for tile in std::mem::take(&mut self.demand.lost) {
            if !self.demand.needs(tile) && !self.tiles.is_current(tile) {
                self.tiles.release(tile);
            }
            self.lingering
                .push_back((self.tick + 1 + LINGER_TICKS, tile));
        }
    }

    /// Adds a share of what can wait to the tick's last batch, and starts more. True if it was time
    /// for such a share.
    pub fn end_tick(&mut self, batch: &mut Batch) -> bool {
        self.tick += 1;
        let wait = ((self.held.len() / TILES_FOR_A_TICK) as u64).min(MAX_WAIT_TICKS);
        let has_expired = (self.lingering.front()).is_some_and(|(expiry, _)| *expiry <= self.tick);
        let has_work = has_expired || self.tiles.has_result();
        let is_due = (self.tick - self.last_batch >= wait || self.is_loading())
            && (!has_work || self.tiles.has_time());
        if is_due {
            self.add_finished(batch);
            self.remove_expired(batch);
        }
        if !self.is_full() {
            self.tiles.dispatch(|tile| {
                let (field, format) = (self.field.clone(), self.format);
                move || format.shape(&format.sample(&field, tile), field.cell_size)
            });
        }
        is_due
    }

    /// Whether far more is waiting than travel brings.
    fn is_loading(&self) -> bool {
        let travel = self.format.tiles_in_square(LOADING_SIDE) + self.demand.owner_count();
        self.tiles.unfinished_count() > travel.min(self.held.len())
    }

    fn add_finished(&mut self, batch: &mut Batch) {
        let waited = (self.tick - self.last_batch).min(MAX_WAIT_TICKS) as usize;
        self.last_batch = self.tick;
        let share = match self.is_loading() {
            true => self.format.tiles_in_square(LOADING_SIDE),
            false => 1 + self.demand.owner_count() * waited / 8,
        };
        let finished = std::iter::from_fn(|| self.tiles.take());
        for tile in finished.filter(|it| it.is_current).take(share) {
            self.held.insert(tile.key);
            batch.set.push((tile.key, tile.value));
        }
    }

    fn remove_expired(&mut self, batch: &mut Batch) {
        let expired = |(expiry, _): &mut (u64, I64Vec2)| *expiry <= self.tick;
        while let Some((_, tile)) = self.lingering.pop_front_if(expired) {
            if !self.demand.needs(tile) && self.held.remove(&tile) {
                batch.set.retain(|it| it.0 != tile);
                batch.remove.push(tile);
                self.tiles.release(tile);
                self.edited.remove(&tile);
            }
        }
    }
}
