//! The set of tiles: made at once where a body is, and on workers where one will be.

use std::collections::VecDeque;

use glam::I64Vec2;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use terrain_core::collision::{Demand, TileFormat, TileHeights, TileShape};
use terrain_core::math::{Area, Span};

use super::static_body::{Batch, Neighbours, Placement, StaticBody};
use crate::platform::workers::Jobs;
use crate::state::ground::Ground;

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
const MAX_PENDING: usize = 512;
/// Ticks that an unneeded tile is kept, for a body that turns back.
const LINGER_TICKS: u64 = 10;
/// A batch costs time for every tile that exists, so it waits a tick for each this many, up to a limit.
const TILES_FOR_A_TICK: usize = 100;
const MAX_WAIT_TICKS: u64 = 15;

pub struct Solid {
    ground: Ground,
    /// `None` owns the fixed area.
    demand: Demand<Option<InstanceId>>,
    fixed_tiles: usize,
    /// Tiles of the body that no longer match the field.
    outdated: FxHashSet<I64Vec2>,
    /// Of tiles that have been edited, as the next edit is likely to be near, and small.
    edited: FxHashMap<I64Vec2, TileHeights>,
    /// Tiles that the next batch must bring.
    urgent: FxHashSet<I64Vec2>,
    queue: VecDeque<I64Vec2>,
    jobs: Jobs<(I64Vec2, TileShape), I64Vec2>,
    /// Tiles on the workers, and whether the field there is still what they were given.
    coming: FxHashMap<I64Vec2, bool>,
    ready: FxHashMap<I64Vec2, TileShape>,
    lingering: VecDeque<(u64, I64Vec2)>,
    tick: u64,
    last_batch: u64,
    format: TileFormat,
    /// The body's tiles are of another grid.
    starts_anew: bool,
}

impl Solid {
    pub fn new(ground: Ground, format: TileFormat) -> Self {
        Self {
            ground,
            demand: Demand::default(),
            fixed_tiles: 0,
            outdated: FxHashSet::default(),
            edited: FxHashMap::default(),
            urgent: FxHashSet::default(),
            queue: VecDeque::new(),
            jobs: Jobs::default(),
            coming: FxHashMap::default(),
            ready: FxHashMap::default(),
            lingering: VecDeque::new(),
            tick: 0,
            last_batch: 0,
            format,
            starts_anew: true,
        }
    }

    pub fn ground(&self) -> &Ground {
        &self.ground
    }

    pub fn tiles_under(&self, area: Area) -> Span {
        self.format.tiles_under(area, self.ground.field.cell_size)
    }

    pub fn is_full(&self, body: &StaticBody) -> bool {
        body.tile_count() >= self.fixed_tiles + self.format.tiles_in_square(MAX_SIDE)
    }

    pub fn is_settled(&self, body: &StaticBody) -> bool {
        let mut waiting = (self.demand.gained.iter().chain(&self.queue))
            .chain(self.coming.keys().chain(self.ready.keys()));
        self.is_full(body) || !waiting.any(|&tile| self.lacks(tile, body))
    }

    fn lacks(&self, tile: I64Vec2, body: &StaticBody) -> bool {
        self.demand.needs(tile) && !self.is_current(tile, body)
    }

    fn is_current(&self, tile: I64Vec2, body: &StaticBody) -> bool {
        !self.starts_anew && body.has(tile) && !self.outdated.contains(&tile)
    }

    /// Takes on `ground`, whose heights or holes have changed in `changes`.
    pub fn follow(&mut self, ground: Ground, changes: &[Area], body: &StaticBody) {
        if ground.field.cell_size != self.ground.field.cell_size {
            *self = Self::new(ground, self.format);
            return;
        }
        self.ground = ground;
        let field = &*self.ground.field;
        // The vertices that may have changed in each tile.
        let mut touched = FxHashMap::<I64Vec2, Span>::default();
        for area in changes {
            let vertices = area.vertices(field.cell_size);
            let tiles = self.format.tiles_with(vertices);
            for (&tile, current) in &mut self.coming {
                *current &= !tiles.contains(tile);
            }
            let stale = self.ready.extract_if(|&tile, _| tiles.contains(tile));
            self.queue.extend(stale.map(|(tile, _)| tile));
            let touch = |tile| {
                let Span { min, max } = touched.entry(tile).or_insert(vertices);
                (*min, *max) = (vertices.min.min(*min), vertices.max.max(*max));
            };
            // Whichever list is shorter.
            match tiles.count() < body.tile_count() as u64 {
                _ if self.starts_anew => {}
                true => tiles.iter().filter(|&it| body.has(it)).for_each(touch),
                false => body
                    .tiles()
                    .filter(|&it| tiles.contains(it))
                    .for_each(touch),
            }
        }
        let instant = match changes.contains(&Area::EVERYWHERE) {
            true => INSTANT_SIDE_OF_ALL,
            false => INSTANT_SIDE,
        };
        if touched.len() > self.format.tiles_in_square(instant) {
            self.edited.clear();
            let outdated = touched.into_keys().filter(|&it| self.outdated.insert(it));
            self.queue.extend(outdated);
            return;
        }
        for (tile, vertices) in touched {
            let known = self.edited.get_mut(&tile);
            if known.is_none_or(|heights| heights.update(field, vertices)) {
                (self.edited.entry(tile)).or_insert_with(|| self.format.sample(field, tile));
                self.outdated.insert(tile);
                self.urgent.insert(tile);
            }
        }
    }

    /// Replaces the tiles that `node` needs soon.
    pub fn claim(&mut self, node: InstanceId, tiles: &[Span]) {
        self.demand.claim(Some(node), tiles);
    }

    /// Ends a round of claims with that of the fixed area. A node that made none has gone.
    pub fn end_round(&mut self, fixed: Span) {
        self.fixed_tiles = fixed.count() as usize;
        self.demand.claim(None, &[fixed]);
        self.demand.end_round();
    }

    /// Has the next batch bring those of `tiles` that are claimed. True if any is missing.
    pub fn hurry(&mut self, tiles: Span, body: &StaticBody) -> bool {
        let mut missing = false;
        for tile in tiles.iter() {
            if !self.is_current(tile, body) && self.demand.needs(tile) {
                self.urgent.insert(tile);
                missing = true;
            }
        }
        missing
    }

    pub fn has_urgent_tiles(&self) -> bool {
        !self.urgent.is_empty()
    }

    /// Has the next batch renew the tiles that are there already.
    pub fn hurry_outdated(&mut self, area: Area) {
        let tiles = self.tiles_under(area);
        match tiles.count() < self.outdated.len() as u64 {
            true => self
                .urgent
                .extend(tiles.iter().filter(|it| self.outdated.contains(it))),
            false => self
                .urgent
                .extend(self.outdated.iter().filter(|&&it| tiles.contains(it))),
        }
    }

    /// Gives the body what cannot wait. At the end of a tick it also does a share of the rest.
    pub fn commit(
        &mut self,
        body: &mut StaticBody,
        position: Vector3,
        ends_tick: bool,
        neighbours: &impl Neighbours,
    ) {
        let mut batch = Batch::default();
        if std::mem::take(&mut self.starts_anew) {
            batch.remove.extend(body.tiles());
        }
        for tile in self.urgent.drain() {
            let (format, field) = (self.format, &self.ground.field);
            let make = || match self.edited.get(&tile) {
                Some(heights) => format.shape(heights, field.cell_size),
                None => format.shape(&format.sample(field, tile), field.cell_size),
            };
            batch
                .set
                .push((tile, self.ready.remove(&tile).unwrap_or_else(make)));
        }
        let placement = Placement::new(position, &self.ground);
        let mut due = !body.is_at(placement);
        if ends_tick {
            self.tick += 1;
            self.collect(body);
            if self.is_due(body) {
                self.add_waiting(&mut batch, body);
                due |= body.has_spare_slots();
            }
        }
        if due || !batch.set.is_empty() || !batch.remove.is_empty() {
            for tile in (batch.set.iter().map(|it| &it.0)).chain(&batch.remove) {
                self.outdated.remove(tile);
            }
            body.apply(batch, placement, neighbours);
        }
        if ends_tick {
            self.request(body);
        }
    }

    fn collect(&mut self, body: &StaticBody) {
        self.queue.extend(self.demand.gained.drain(..));
        let expiry = self.tick + LINGER_TICKS;
        (self.lingering).extend(self.demand.lost.drain().map(|tile| (expiry, tile)));
        for tile in self.jobs.take_failed() {
            self.coming.remove(&tile);
            self.queue.push_back(tile);
        }
        while let Some((tile, shape)) = self.jobs.take() {
            match (self.coming.remove(&tile), self.lacks(tile, body)) {
                (Some(true), true) => drop(self.ready.insert(tile, shape)),
                (_, true) => self.queue.push_back(tile),
                (_, false) => {}
            }
        }
    }

    /// Whether far more is waiting than travel brings.
    fn is_loading(&self, body: &StaticBody) -> bool {
        let waiting = self.queue.len() + self.coming.len() + self.ready.len();
        let travel = self.format.tiles_in_square(LOADING_SIDE) + self.demand.owner_count();
        waiting > travel.min(body.tile_count())
    }

    fn is_due(&self, body: &StaticBody) -> bool {
        let wait = ((body.tile_count() / TILES_FOR_A_TICK) as u64).min(MAX_WAIT_TICKS);
        self.tick - self.last_batch >= wait || self.is_loading(body)
    }

    fn add_waiting(&mut self, batch: &mut Batch, body: &StaticBody) {
        let waited = (self.tick - self.last_batch).min(MAX_WAIT_TICKS) as usize;
        self.last_batch = self.tick;
        let share = match self.is_loading(body) {
            true => self.format.tiles_in_square(LOADING_SIDE),
            false => 1 + self.demand.owner_count() * waited / 8,
        };
        let tiles: Vec<I64Vec2> = self.ready.keys().copied().take(share).collect();
        for tile in tiles {
            let shape = self.ready.remove(&tile).filter(|_| self.lacks(tile, body));
            batch.set.extend(shape.map(|shape| (tile, shape)));
        }
        let expired = |(expiry, _): &mut (u64, I64Vec2)| *expiry <= self.tick;
        while let Some((_, tile)) = self.lingering.pop_front_if(expired) {
            if !self.demand.needs(tile) && body.has(tile) {
                batch.set.retain(|it| it.0 != tile);
                batch.remove.push(tile);
                self.edited.remove(&tile);
            }
        }
    }

    fn request(&mut self, body: &StaticBody) {
        if self.is_full(body) {
            // The queue is not drained now, and must not grow for as long as bodies travel.
            let queue = std::mem::take(&mut self.queue);
            self.queue = queue
                .into_iter()
                .filter(|&it| self.lacks(it, body))
                .collect();
            return;
        }
        while self.coming.len() + self.ready.len() < MAX_PENDING
            && let Some(tile) = self.queue.pop_front()
        {
            let pending = self.coming.contains_key(&tile) || self.ready.contains_key(&tile);
            if self.lacks(tile, body) && !pending {
                self.coming.insert(tile, true);
                let (field, format) = (self.ground.field.clone(), self.format);
                let make = move || format.shape(&format.sample(&field, tile), field.cell_size);
                self.jobs.spawn_for(tile, move || (tile, make()));
            }
        }
    }
}
