//! The chunks around the viewer: asked of the workers, handed to the renderer, and dropped behind.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::math::Area;
use terrain_core::orthographic::{Eye, Spread};
use terrain_core::scatter::{ChunkKey, Chunks, Fade, Format, Pace, Rules};
use terrain_core::stream::{Backlog, Client, Share};

use super::multimesh::{Drawn, Packed, Pool};
use super::templates::Look;
use crate::platform::workers;
use crate::state::ground::Ground;

/// Chunks on the workers or waiting to be drawn.
const MAX_JOBS: usize = 64;
/// The most plain copies that are rescaled in a frame.
const MAX_SHRUNK: usize = 6000;
/// The share of the radius that the chunks may be behind the viewer. They are made farther ahead.
const MAX_LAG: f64 = 0.1;
/// What a walk over all chunks counts as in the budget.
const MOVE_STEPS: usize = 8;

/// The settings that every chunk was made for.
#[derive(Clone, PartialEq)]
pub struct Layout {
    pub fade: Fade,
    pub density: f64,
    pub formats: Arc<[Format]>,
    pub scenario: Rid,
}

struct Chunk {
    batches: Vec<Drawn>,
    in_view: bool,
    is_shown: bool,
}

pub struct Stream {
    pub layout: Layout,
    grid: Chunks,
    client: Client<ChunkKey, Vec<Packed>>,
    /// Drawn even while outdated, until their successors have come.
    chunks: FxHashMap<ChunkKey, Chunk>,
    shrinking: Share,
    pool: Pool,
    looks: Vec<Look>,
    origin: DVec3,
    /// The viewer that the chunks are chosen for.
    viewer: Option<DVec3>,
    moving: Share,
    pace: Pace,
    shadow_distance: f32,
    /// Whether the renderer has the chunks for those two.
    is_shown: bool,
    /// Batches whose copies have the sizes for an earlier viewer, the farthest behind last.
    lagging: Vec<(f32, ChunkKey, usize)>,
    has_needed_chunks: bool,
}

impl Stream {
    pub fn new(layout: Layout) -> Self {
        let streamer = workers::streamer();
        Self {
            grid: Chunks::new(layout.fade, layout.density),
            layout,
            client: Client::new(&streamer, MAX_JOBS),
            chunks: FxHashMap::default(),
            shrinking: Share::new(&streamer),
            pool: Pool::default(),
            looks: Vec::new(),
            origin: DVec3::ZERO,
            viewer: None,
            moving: Share::new(&streamer),
            pace: Pace::default(),
            shadow_distance: 0.0,
            is_shown: false,
            lagging: Vec::new(),
            has_needed_chunks: false,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.has_needed_chunks && self.lagging.is_empty() && self.pace.allows_fading()
    }

    pub fn instance_count(&self) -> usize {
        let batches = self.chunks.values().flat_map(|it| &it.batches);
        batches.map(Drawn::count).sum()
    }

    /// `area` includes how far a change reaches through the rules.
    pub fn invalidate(&mut self, area: Area) {
        (self.client).invalidate(area, 0.0, |key| Some(self.grid.area(key)));
    }

    /// Takes on the viewer, which is in the field's space. While the frame has no time for that, the
    /// chunks stay with the last one, unless it is `urgent` or far behind.
    pub fn move_to(&mut self, viewer: DVec3, spread: Option<Spread>, urgent: bool) {
        let faded = self.pace.allows_fading();
        self.pace.advance(viewer);
        self.is_shown &= faded == self.pace.allows_fading();
        let last = self.viewer.filter(|_| self.grid.spread == spread);
        let is_near = |last: DVec3| last.distance(viewer) < MAX_LAG * self.layout.fade.radius;
        let may_wait = !urgent && last.is_some_and(is_near);
        if last == Some(viewer) || may_wait && !self.moving.allows(Backlog::Steps(MOVE_STEPS)) {
            return;
        }
        let _timer = self.moving.timer();
        (self.viewer, self.grid.spread, self.is_shown) = (Some(viewer), spread, false);
        for key in self.grid.plan(viewer.xz(), &mut self.client) {
            let batches = self.chunks.remove(&key).into_iter();
            (batches.flat_map(|it| it.batches)).for_each(|it| self.pool.give(it));
        }
    }

    /// Takes in the chunks that have come, and asks for those that are missing.
    pub fn follow(&mut self, rules: &Arc<Rules>, ground: &Ground) {
        let Some(viewer) = self.viewer.map(DVec3::xz) else {
            return;
        };
        self.receive(viewer);
        self.client.dispatch(|key| {
            let (grid, formats) = (self.grid.clone(), self.layout.formats.clone());
            let (rules, field) = (rules.clone(), ground.field.clone());
            move || {
                let batches = grid.fill(key, &rules, &field, &formats).into_iter();
                batches.map(|batch| Packed::new(batch, &formats)).collect()
            }
        });
        let is_needed = |key| self.grid.is_needed(key, viewer);
        self.has_needed_chunks = !self.client.unfinished().any(is_needed);
        if self.has_needed_chunks {
            self.pool.end_stocking();
        }
    }

    fn receive(&mut self, viewer: DVec2) {
        let scenario = self.layout.scenario;
        self.client.receive(|chunk| {
            let old = self.chunks.remove(&chunk.key);
            let was_shown = old.as_ref().is_some_and(|it| it.is_shown);
            (old.into_iter().flat_map(|it| it.batches)).for_each(|it| self.pool.give(it));
            let draw = |packed: Packed| {
                let look = self.looks.get(packed.batch.kind);
                look.inspect(|look| self.pool.stock(&packed, look, scenario));
                let mut drawn = Drawn::new(packed, scenario, &mut self.pool);
                look.inspect(|look| drawn.restyle(look));
                drawn
            };
            let batches = chunk.value.into_iter().map(draw).collect();
            self.chunks.insert(
                chunk.key,
                Chunk {
                    batches,
                    in_view: false,
                    is_shown: false,
                },
            );
            self.is_shown &= !was_shown && !self.grid.is_needed(chunk.key, viewer);
        });
    }

    /// Draws the finest chunks that are ready, with a look for each kind.
    pub fn show(&mut self, looks: &[Look], ground: &Ground, shadow_distance: f32) {
        let Some(viewer) = self.viewer else {
            return;
        };
        let restyled = looks != self.looks || ground.origin != self.origin;
        if looks != self.looks {
            // Spares still name the old meshes.
            self.pool.clear();
        }
        if restyled {
            let batches = self.chunks.values_mut().flat_map(|it| &mut it.batches);
            batches.for_each(|it| it.restyle(&looks[it.batch.kind]));
            // Only now, as the old meshes were in use up to here.
            (self.looks, self.origin) = (looks.to_vec(), ground.origin);
        }
        if restyled || !self.is_shown || self.shadow_distance != shadow_distance {
            (self.is_shown, self.shadow_distance) = (true, shadow_distance);
            self.show_chunks(viewer, ground);
        }
        self.shrink(viewer);
    }

    fn show_chunks(&mut self, viewer: DVec3, ground: &Ground) {
        let _timer = self.moving.timer();
        for key in (self.grid).in_view(viewer.xz(), |key| self.chunks.contains_key(&key)) {
            self.chunks.entry(key).and_modify(|it| it.in_view = true);
        }
        self.lagging.clear();
        let (fades, radius) = (self.pace.allows_fading(), self.layout.fade.radius);
        for (&key, chunk) in &mut self.chunks {
            let in_view = std::mem::take(&mut chunk.in_view);
            if std::mem::replace(&mut chunk.is_shown, in_view) && !in_view {
                chunk.batches.iter_mut().for_each(Drawn::hide);
            }
            for (index, drawn) in chunk.batches.iter_mut().enumerate().filter(|_| in_view) {
                let eye = eye(drawn, viewer, self.grid.spread);
                drawn.show(
                    &self.looks[drawn.batch.kind],
                    ground,
                    eye,
                    self.shadow_distance,
                    fades,
                );
                // Less than this changes no plant's size by more than a few hundredths.
                let lag = drawn.lag(eye);
                if fades && lag > radius as f32 / 1000.0 {
                    self.pace.note_lag(lag.into(), radius);
                    self.lagging.push((lag, key, index));
                }
            }
        }
        self.lagging
            .sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
    }

    fn shrink(&mut self, viewer: DVec3) {
        // Missing chunks have the better claim on the frame, so then only one batch is rescaled.
        let most = if self.has_needed_chunks {
            MAX_SHRUNK
        } else {
            0
        };
        let mut done = 0;
        while !self.lagging.is_empty()
            && done <= most
            && self.shrinking.allows(Backlog::Steps(self.lagging.len()))
            && let Some((_, key, index)) = self.lagging.pop()
        {
            let _timer = self.shrinking.timer();
            if let Some(drawn) = self
                .chunks
                .get_mut(&key)
                .and_then(|it| it.batches.get_mut(index))
            {
                drawn.shrink(Some(eye(drawn, viewer, self.grid.spread)));
                done += drawn.batch.vanishing.len();
            }
        }
    }
}

fn eye(drawn: &Drawn, viewer: DVec3, spread: Option<Spread>) -> Eye {
    let position = (viewer - drawn.batch.anchor).as_vec3();
    Eye { position, spread }
}
