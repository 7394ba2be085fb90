//! The set of tiles: made at once where a body is, and on workers where one will be.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use glam::I64Vec2;
use godot::obj::InstanceId;
use rustc_hash::{FxHashMap, FxHashSet};
use terrain_core::collision::{Demand, ShapeHeights, SolidKey, keys_with, shapes_with};
use terrain_core::space::{Area, Span};

use super::tile::{Surface, Tile};
use crate::ground::Ground;
use crate::workers::Jobs;

/// Beyond this only tiles right under bodies are made. Jolt has 10,240 bodies for the whole game.
pub const MAX_TILES: usize = 7000;

/// Main-thread time in one tick for tiles that no body touches yet: for each tracked body, and in
/// all during a load.
const BODY_BUDGET: Duration = Duration::from_micros(20);
const LOADING_BUDGET: Duration = Duration::from_millis(4);
/// More tiles waiting than this, or than exist, make a load.
const LOADING_TILES: usize = 32;
const MAX_JOBS: usize = 128;

/// Ticks that an unneeded tile is kept, for a body that turns back.
const LINGER_TICKS: u64 = 20;

/// Up to this many changed shapes are rebuilt at once, so that rays see an edit as bodies do. Fewer
/// when the whole field changes, which a dragged slider does in every frame.
const INSTANT_SHAPES: usize = 1024;
const INSTANT_SHAPES_OF_ALL: usize = 36;

struct Entry {
    tile: Tile,
    current: bool,
}

pub struct Solid {
    ground: Ground,
    surface: Surface,
    demand: Demand,
    /// The tiles that each node claims, and whether it has renewed them in this round.
    claims: FxHashMap<InstanceId, ([Span; 2], bool)>,
    tiles: FxHashMap<SolidKey, Entry>,
    queue: VecDeque<SolidKey>,
    jobs: Jobs<(SolidKey, Vec<ShapeHeights>)>,
    /// Tiles on the workers, and whether the field there is still what they were given.
    coming: FxHashMap<SolidKey, bool>,
    lingering: VecDeque<(u64, SolidKey)>,
    tick: u64,
}

impl Solid {
    pub fn new(ground: Ground, surface: Surface, fixed: Span) -> Self {
        Self {
            ground,
            surface,
            demand: Demand::new(fixed),
            claims: FxHashMap::default(),
            tiles: FxHashMap::default(),
            queue: VecDeque::new(),
            jobs: Jobs::default(),
            coming: FxHashMap::default(),
            lingering: VecDeque::new(),
            tick: 0,
        }
    }

    pub fn fits(&self, cell_size: f64, fixed: Span) -> bool {
        self.ground.field.cell_size == cell_size && self.demand.fixed() == fixed
    }

    pub fn ground(&self) -> &Ground {
        &self.ground
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    pub fn is_full(&self) -> bool {
        self.tiles.len() >= MAX_TILES
    }

    pub fn is_settled(&self) -> bool {
        let mut waiting = self
            .demand
            .gained
            .iter()
            .chain(&self.queue)
            .chain(self.coming.keys());
        self.is_full() || !waiting.any(|&key| self.lacks(key))
    }

    fn lacks(&self, key: SolidKey) -> bool {
        self.demand.needs(key) && !self.is_current(key)
    }

    fn is_current(&self, key: SolidKey) -> bool {
        self.tiles.get(&key).is_some_and(|entry| entry.current)
    }

    /// Takes on the current settings. Gives the areas whose heights changed.
    pub fn follow(&mut self, ground: Ground, surface: Surface) -> Vec<Area> {
        if ground.origin != self.ground.origin {
            for (&key, entry) in &self.tiles {
                entry.tile.place(key, &ground);
            }
        }
        if surface != self.surface {
            self.tiles
                .values()
                .for_each(|entry| entry.tile.follow(surface));
        }
        let changes = ground.shape_changes_since(&self.ground);
        (self.ground, self.surface) = (ground, surface);
        if !changes.is_empty() {
            self.outdate(&changes);
        }
        changes
    }

    fn outdate(&mut self, changes: &[Area]) {
        let budget = match changes.contains(&Area::EVERYWHERE) {
            true => INSTANT_SHAPES_OF_ALL,
            false => INSTANT_SHAPES,
        };
        let mut outdated = FxHashMap::<SolidKey, FxHashSet<I64Vec2>>::default();
        for area in changes {
            let shapes = shapes_with(area.vertices(self.ground.field.cell_size));
            for (key, current) in &mut self.coming {
                *current &= !key.shape_span().overlaps(shapes);
            }
            // Whichever list is shorter.
            let keys: Vec<SolidKey> = match shapes.count() < self.tiles.len() as u64 {
                true => keys_with(shapes).collect(),
                false => self.tiles.keys().copied().collect(),
            };
            for key in keys {
                if key.shape_span().overlaps(shapes) && self.is_current(key) {
                    let touched = key.shape_span().within(shapes).iter();
                    outdated.entry(key).or_default().extend(touched);
                }
            }
        }
        let can_wait = outdated.values().map(FxHashSet::len).sum::<usize>() > budget;
        for (key, shapes) in outdated {
            let Some(entry) = self.tiles.get_mut(&key) else {
                continue;
            };
            if can_wait {
                entry.current = false;
                self.queue.push_back(key);
            } else if !(shapes.iter()).all(|&shape| entry.tile.reshape(key, shape, &self.ground)) {
                self.build_now(key);
            }
        }
    }

    /// Replaces the tiles that `node` needs soon.
    pub fn claim(&mut self, node: InstanceId, tiles: [Span; 2]) {
        let old = self
            .claims
            .insert(node, (tiles, true))
            .map_or([Span::EMPTY; 2], |(old, _)| old);
        self.demand.shift(old[0], tiles[0]);
        self.demand.shift(old[1], tiles[1]);
    }

    /// Ends a round of claims. A node that made none has gone.
    pub fn drop_absent_claims(&mut self) {
        self.claims.retain(|_, (tiles, renewed)| {
            if !*renewed {
                tiles
                    .iter()
                    .for_each(|&old| self.demand.shift(old, Span::EMPTY));
            }
            std::mem::take(renewed)
        });
    }

    /// Makes `tiles` solid before returning.
    pub fn ensure(&mut self, tiles: Span) {
        for tile in tiles.iter() {
            let key = self.demand.key(tile);
            if !self.is_current(key) {
                self.build_now(key);
            }
        }
    }

    fn build_now(&mut self, key: SolidKey) {
        self.insert(key, key.shapes(&self.ground.field));
    }

    fn insert(&mut self, key: SolidKey, shapes: Vec<ShapeHeights>) {
        let tile = Tile::new(key, shapes, &self.ground, self.surface);
        self.tiles.insert(
            key,
            Entry {
                tile,
                current: true,
            },
        );
    }

    /// One tick's share of the work that can wait.
    pub fn stream(&mut self) {
        self.tick += 1;
        self.queue.extend(self.demand.gained.drain(..));
        let expiry = self.tick + LINGER_TICKS;
        self.lingering
            .extend(self.demand.lost.drain(..).map(|key| (expiry, key)));
        while let Some((_, key)) = self
            .lingering
            .pop_front_if(|(expiry, _)| *expiry <= self.tick)
        {
            if !self.demand.needs(key) {
                self.tiles.remove(&key);
            }
        }

        let waiting = self.queue.len() + self.coming.len();
        let loading = waiting > LOADING_TILES.min(self.tiles.len());
        let deadline = Instant::now()
            + if loading {
                LOADING_BUDGET
            } else {
                LOADING_BUDGET.min(BODY_BUDGET * self.claims.len() as u32)
            };
        while let Some((key, shapes)) = self.jobs.take() {
            match (self.coming.remove(&key), self.lacks(key)) {
                (Some(true), true) => self.insert(key, shapes),
                (_, true) => self.queue.push_back(key),
                (_, false) => {}
            }
            if Instant::now() > deadline {
                break;
            }
        }

        if self.is_full() {
            // The queue is not drained now, and must not grow for as long as bodies travel.
            let queue = std::mem::take(&mut self.queue);
            self.queue = queue.into_iter().filter(|&key| self.lacks(key)).collect();
            return;
        }
        while self.coming.len() < MAX_JOBS
            && let Some(key) = self.queue.pop_front()
        {
            if self.lacks(key) && !self.coming.contains_key(&key) {
                self.coming.insert(key, true);
                let field = self.ground.field.clone();
                self.jobs.spawn(move || (key, key.shapes(&field)));
            }
        }
    }
}
