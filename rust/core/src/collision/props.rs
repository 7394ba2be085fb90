//! Tiles of things that stand on the ground, kept around the bodies that could run into them.

use std::hash::Hash;

use glam::I64Vec2;
use rustc_hash::FxHashMap;

use super::Demand;
use crate::math::{Area, Span};
use crate::stream::{Class, Client, Priority, Streamer, Timer};

/// After the ground.
const PRIORITY: Priority = Class::Collision.ranked(2);
const MAX_JOBS: usize = 256;

pub struct PropTiles<Owner, Prop> {
    /// Metres across a tile.
    side: f64,
    now: Demand<Owner>,
    soon: Demand<Owner>,
    client: Client<I64Vec2, Vec<Prop>>,
    /// Those that are not bare.
    tiles: FxHashMap<I64Vec2, Vec<Prop>>,
}

impl<Owner: Copy + Hash + Eq, Prop: Send + 'static> PropTiles<Owner, Prop> {
    pub fn new(streamer: &Streamer, side: f64) -> Self {
        Self {
            side,
            now: Demand::default(),
            soon: Demand::default(),
            client: Client::new(streamer, MAX_JOBS),
            tiles: FxHashMap::default(),
        }
    }

    pub fn tiles(&self) -> &FxHashMap<I64Vec2, Vec<Prop>> {
        &self.tiles
    }

    pub fn invalidate(&mut self, area: Area) {
        (self.client).invalidate(area, 0.0, |tile| Some(Area::square(tile, self.side)));
    }

    /// Replaces the tiles that `owner` needs in this tick, and the wider ones that it needs soon.
    pub fn claim(&mut self, owner: Owner, now: &[Span], soon: &[Span]) {
        self.now.claim(owner, now);
        self.soon.claim(owner, soon);
    }

    /// Times an update, and what is built from it.
    pub fn timer(&self) -> Timer {
        self.client.timer()
    }

    /// Ends a round of claims, and gives the tiles whose props have come, gone or changed. The jobs
    /// for what is needed in this tick are run at once.
    pub fn update<Job>(&mut self, job_for: impl Fn(Area) -> Job) -> Vec<I64Vec2>
    where
        Job: FnOnce() -> Vec<Prop> + Send + 'static,
    {
        self.now.end_round();
        self.now.gained.clear();
        self.now.lost.clear();
        self.soon.end_round();
        for tile in self.soon.gained.drain(..) {
            self.client.want(tile, PRIORITY);
        }
        let job_for = |tile| job_for(Area::square(tile, self.side));
        let (mut arrived, mut gone) = (Vec::new(), Vec::new());
        for tile in Vec::from_iter(self.client.unfinished()) {
            if !self.soon.needs(tile) {
                gone.push(tile);
            } else if self.now.needs(tile) {
                let props = self.client.make_now(tile, PRIORITY, || job_for(tile)());
                arrived.push((tile, props));
            }
        }
        if self.client.has_result() && (!arrived.is_empty() || self.client.has_time()) {
            let finished = std::iter::from_fn(|| self.client.take()).filter(|it| it.is_current);
            arrived.extend(finished.map(|it| (it.key, it.value)));
        }
        // Tiles go only when others come, so a body that sways over a border makes no work.
        if !arrived.is_empty() || self.soon.owner_count() == 0 {
            let lost = std::mem::take(&mut self.soon.lost).into_iter();
            gone.extend(lost.filter(|&tile| !self.soon.needs(tile)));
        }
        for tile in gone {
            self.client.release(tile);
            arrived.push((tile, Vec::new()));
        }
        self.client.dispatch(job_for);
        let store = |(tile, props): (_, Vec<Prop>)| {
            let had_props = self.tiles.remove(&tile).is_some();
            let has_props = !props.is_empty();
            self.tiles.extend(has_props.then_some((tile, props)));
            (had_props || has_props).then_some(tile)
        };
        arrived.into_iter().filter_map(store).collect()
    }
}
