//! The chunks around the viewer: asked of the workers, handed to the renderer, and dropped behind.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::math::Area;
use terrain_core::orthographic::{Eye, Spread};
use terrain_core::scatter::{ChunkKey, Chunks, Fade, Format, Rules};
use terrain_core::stream::{Backlog, Client, Share};

use super::multimesh::{Drawn, Packed, Pool};
use super::templates::Look;
use crate::platform::workers;
use crate::state::ground::Ground;

/// Chunks on the workers or waiting to be drawn.
const MAX_JOBS: usize = 64;
/// The most plain copies that are rescaled in a frame.
const MAX_SHRUNK: usize = 6000;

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
    /// The viewer that the chunks were asked for.
    planned_for: Option<DVec2>,
    /// The viewer and the shadow distance that they are shown for, unless they have changed since.
    shown_for: Option<(DVec3, f32)>,
    has_needed_chunks: bool,
    is_lagging: bool,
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
            planned_for: None,
            shown_for: None,
            has_needed_chunks: false,
            is_lagging: false,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.has_needed_chunks && !self.is_lagging
    }

    pub fn instance_count(&self) -> usize {
        let batches = self.chunks.values().flat_map(|it| &it.batches);
        batches.map(Drawn::count).sum()
    }

    /// `area` includes how far a change reaches through the rules.
    pub fn invalidate(&mut self, area: Area) {
        (self.client).invalidate(area, 0.0, |key| Some(self.grid.area(key)));
    }

    /// Brings the chunks up to date for a viewer in the field's space.
    pub fn follow(
        &mut self,
        rules: &Arc<Rules>,
        ground: &Ground,
        viewer: DVec2,
        spread: Option<Spread>,
    ) {
        let is_still = self.planned_for == Some(viewer) && self.grid.spread == spread;
        if is_still && self.client.is_settled() {
            return;
        }
        (self.planned_for, self.grid.spread, self.shown_for) = (Some(viewer), spread, None);
        for key in self.grid.plan(viewer, &mut self.client) {
            let batches = self.chunks.remove(&key).into_iter();
            (batches.flat_map(|it| it.batches)).for_each(|it| self.pool.give(it));
        }
        self.receive();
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

    fn receive(&mut self) {
        let scenario = self.layout.scenario;
        self.client.receive(|chunk| {
            let old = self.chunks.remove(&chunk.key).into_iter();
            (old.flat_map(|it| it.batches)).for_each(|it| self.pool.give(it));
            let draw = |packed: Packed| {
                let look = self.looks.get(packed.batch.kind);
                look.inspect(|look| self.pool.stock(&packed, look, scenario));
                let mut drawn = Drawn::new(packed, scenario, &mut self.pool);
                look.inspect(|look| drawn.restyle(look));
                drawn
            };
            let batches = chunk.value.into_iter().map(draw).collect();
            let in_view = false;
            self.chunks.insert(chunk.key, Chunk { batches, in_view });
        });
    }

    /// Draws the finest chunks that are ready, with a look for each kind.
    pub fn show(&mut self, looks: Vec<Look>, ground: &Ground, viewer: DVec3, shadow_distance: f32) {
        let restyled = looks != self.looks || ground.origin != self.origin;
        let view = Some((viewer, shadow_distance));
        if std::mem::replace(&mut self.shown_for, view) == view && !restyled && !self.is_lagging {
            return;
        }
        if looks != self.looks {
            // Spares still name the old meshes.
            self.pool.clear();
        }
        for key in (self.grid).in_view(viewer.xz(), |key| self.chunks.contains_key(&key)) {
            self.chunks.entry(key).and_modify(|it| it.in_view = true);
        }
        let mut lagging = Vec::new();
        for chunk in self.chunks.values_mut() {
            let in_view = std::mem::take(&mut chunk.in_view);
            for drawn in &mut chunk.batches {
                if restyled {
                    drawn.restyle(&looks[drawn.batch.kind]);
                }
                if !in_view {
                    drawn.hide();
                    continue;
                }
                let viewer = Eye {
                    position: (viewer - drawn.batch.anchor).as_vec3(),
                    spread: self.grid.spread,
                };
                drawn.show(&looks[drawn.batch.kind], ground, viewer, shadow_distance);
                // Less than this changes no plant's size by more than a few hundredths.
                let lag = drawn.lag(viewer);
                if lag > self.layout.fade.radius as f32 / 1000.0 {
                    lagging.push((lag, viewer, drawn));
                }
            }
        }
        lagging.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        // Missing chunks have the better claim on the frame, so then only one batch is rescaled.
        let (mut done, most) = (
            0,
            if self.has_needed_chunks {
                MAX_SHRUNK
            } else {
                0
            },
        );
        while !lagging.is_empty()
            && done <= most
            && self.shrinking.allows(Backlog::Steps(lagging.len()))
            && let Some((_, viewer, drawn)) = lagging.pop()
        {
            let _timer = self.shrinking.timer();
            drawn.shrink(viewer);
            done += drawn.batch.vanishing.len();
        }
        self.is_lagging = !lagging.is_empty();
        // Only now, as the old meshes were in use up to here.
        (self.looks, self.origin) = (looks, ground.origin);
    }
}
