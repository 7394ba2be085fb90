//! The chunks around the viewers: asked of the workers, handed to the renderer, and dropped behind.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use terrain_core::math::Area;
use terrain_core::orthographic::Spread;
use terrain_core::scatter::{ChunkKey, Chunks, Fade, Form, Near, Pace, Rules};
use terrain_core::stream::{Backlog, Client, Share};

use super::design::Look;
use super::multimesh::{Drawn, View};
use super::near::NearBatches;
use super::pool::{Packed, Pool};
use crate::platform::workers;
use crate::state::ground::Ground;

/// Chunks on the workers or waiting to be drawn.
const MAX_JOBS: usize = 64;
/// The most plain copies that are rescaled in a frame.
const MAX_SHRUNK: usize = 6000;
/// The share of the radius, or of the distance of canopy, that the chunks may be behind the viewers.
/// They are made farther ahead.
const MAX_LAG: f64 = 0.1;
/// What a walk over all chunks counts as in the budget.
const MOVE_STEPS: usize = 8;

/// The settings that every batch was made for.
#[derive(Clone, PartialEq)]
pub struct Layout {
    pub fade: Fade,
    pub density: f64,
    pub forms: Arc<[Form]>,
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
    /// `None` if no form is near.
    near: Option<NearBatches>,
    shrinking: Share,
    pool: Pool,
    /// After all batches, as those need their meshes until they are freed.
    looks: Vec<Look>,
    origin: DVec3,
    /// The viewers that the chunks are chosen for.
    viewers: Vec<DVec3>,
    moving: Share,
    pace: Pace,
    /// Whether the renderer has the chunks for those.
    is_shown: bool,
    /// Batches whose copies have the sizes for an earlier viewer, the farthest behind last. Near ones
    /// have no chunk.
    lagging: Vec<(f32, Option<ChunkKey>, usize)>,
    has_needed_chunks: bool,
}

impl Stream {
    pub fn new(layout: Layout, looks: &[Look]) -> Self {
        let streamer = workers::streamer();
        Self {
            grid: Chunks::new(layout.fade, layout.density),
            near: Near::reach(&layout.forms).map(|_| NearBatches::new()),
            layout,
            client: Client::new(&streamer, MAX_JOBS),
            chunks: FxHashMap::default(),
            shrinking: Share::new(&streamer),
            pool: Pool::default(),
            looks: looks.to_vec(),
            origin: DVec3::ZERO,
            viewers: Vec::new(),
            moving: Share::new(&streamer),
            pace: Pace::default(),
            is_shown: false,
            lagging: Vec::new(),
            has_needed_chunks: false,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.has_needed_chunks
            && self.lagging.is_empty()
            && self.pace.allows_fading()
            && self.near.as_ref().is_none_or(NearBatches::is_settled)
    }

    pub fn instance_count(&self) -> usize {
        let batches = self.chunks.values().flat_map(|it| &it.batches);
        let batches = batches.chain(self.near.iter().flat_map(|it| &it.batches));
        batches
            .filter(|it| !self.layout.forms[it.batch.form].is_shadow)
            .map(Drawn::count)
            .sum()
    }

    /// Whether a copy is missing from the batches because it was a node.
    pub fn leaves_out(&self, id: i64) -> bool {
        self.near
            .iter()
            .flat_map(|it| &it.shown)
            .any(|it| it.left_out.contains(&id))
    }

    /// `area` includes how far a change reaches through the rules.
    pub fn invalidate(&mut self, area: Area) {
        (self.client).invalidate(area, 0.0, |key| Some(self.grid.area(key)));
        self.near.iter_mut().for_each(|it| it.invalidate(area));
    }

    pub fn restyle(&mut self, looks: &[Look]) {
        // Spares still name the old meshes.
        self.pool.clear();
        let batches = self.chunks.values_mut().flat_map(|it| &mut it.batches);
        let batches = batches.chain(self.near.iter_mut().flat_map(NearBatches::all));
        batches.for_each(|it| it.restyle(&looks[it.batch.form]));
        // Only now, as the old meshes were in use up to here.
        (self.looks, self.is_shown) = (looks.to_vec(), false);
    }

    /// Brings the batches up to date for viewers in the field's space. Gives those that shaders
    /// must fade by, which keep to where the near batches are right.
    pub fn follow(
        &mut self,
        (viewers, spread): (&[DVec3], Option<Spread>),
        (rules, ground): (&Arc<Rules>, &Ground),
        left_out: &FxHashSet<i64>,
        urgent: bool,
    ) -> Vec<DVec3> {
        if std::mem::replace(&mut self.origin, ground.origin) != ground.origin {
            self.restyle(&self.looks.clone());
        }
        let has_zoomed = std::mem::replace(&mut self.grid.spread, spread) != spread;
        let mut viewers = viewers.to_vec();
        if let Some(near) = &mut self.near {
            self.is_shown &= !near.receive(&self.looks, self.layout.scenario, &mut self.pool);
            near.ask(
                &viewers,
                left_out,
                &self.grid,
                &self.layout.forms,
                (rules, ground),
            );
            viewers = near
                .shown
                .as_ref()
                .map(|it| it.clamp(&viewers))
                .unwrap_or(viewers);
        }
        self.move_to(&viewers, has_zoomed, urgent);
        self.follow_chunks(rules, ground);
        self.show(ground);
        viewers
    }

    fn most_lag(&self) -> f64 {
        MAX_LAG
            * self
                .layout
                .fade
                .radius
                .min(self.layout.fade.canopy_distance)
    }

    fn places(&self) -> Vec<DVec2> {
        self.viewers.iter().map(|it| it.xz()).collect()
    }

    /// While the frame has no time for this, the chunks stay with the last viewers, unless it is
    /// `urgent` or they are far behind.
    fn move_to(&mut self, viewers: &[DVec3], has_zoomed: bool, urgent: bool) {
        let faded = self.pace.allows_fading();
        self.pace.advance(viewers[0]);
        self.is_shown &= faded == self.pace.allows_fading();
        let is_near = |(last, now): (&DVec3, &DVec3)| last.distance(*now) < self.most_lag();
        let are_near =
            self.viewers.len() == viewers.len() && self.viewers.iter().zip(viewers).all(is_near);
        let waits = || !urgent && are_near && !self.moving.allows(Backlog::Steps(MOVE_STEPS));
        if !has_zoomed && (self.viewers == viewers || waits()) {
            return;
        }
        let _timer = self.moving.timer();
        (self.viewers, self.is_shown) = (viewers.to_vec(), false);
        for key in self.grid.plan(&self.places(), &mut self.client) {
            let batches = self.chunks.remove(&key).into_iter();
            (batches.flat_map(|it| it.batches)).for_each(|it| it.return_to(&mut self.pool));
        }
    }

    /// Takes in the chunks that have come, and asks for those that are missing.
    fn follow_chunks(&mut self, rules: &Arc<Rules>, ground: &Ground) {
        let (places, scenario) = (self.places(), self.layout.scenario);
        self.client.receive(|chunk| {
            let old = self.chunks.remove(&chunk.key);
            let was_shown = old.as_ref().is_some_and(|it| it.is_shown);
            (old.into_iter().flat_map(|it| it.batches)).for_each(|it| it.return_to(&mut self.pool));
            let draw = |packed| Drawn::new(packed, &self.looks, scenario, &mut self.pool);
            let batches = chunk.value.into_iter().map(draw).collect();
            self.chunks.insert(
                chunk.key,
                Chunk {
                    batches,
                    in_view: false,
                    is_shown: false,
                },
            );
            self.is_shown &= !was_shown && !self.grid.is_needed(chunk.key, &places);
        });
        self.client.dispatch(|key| {
            let (grid, forms) = (self.grid.clone(), self.layout.forms.clone());
            let (rules, field) = (rules.clone(), ground.field.clone());
            move || {
                grid.fill(key, &rules, &field, &forms)
                    .into_iter()
                    .map(Packed::new)
                    .collect()
            }
        });
        let is_needed = |key| self.grid.is_needed(key, &places);
        self.has_needed_chunks = !self.client.unfinished().any(is_needed);
        if self.has_needed_chunks {
            self.pool.end_stocking();
        }
    }

    /// Draws the finest chunks that are ready.
    fn show(&mut self, ground: &Ground) {
        let view = View {
            forms: &self.layout.forms,
            looks: &self.looks,
            ground,
            viewers: &self.viewers,
            slack: self.most_lag() as f32,
            spread: self.grid.spread,
            fades: self.pace.allows_fading(),
        };
        if !std::mem::replace(&mut self.is_shown, true) {
            let _timer = self.moving.timer();
            for key in (self.grid).in_view(&self.places(), |key| self.chunks.contains_key(&key)) {
                self.chunks.entry(key).and_modify(|it| it.in_view = true);
            }
            self.lagging.clear();
            let mut show = |key, batches: &mut [Drawn]| {
                for (index, drawn) in batches.iter_mut().enumerate() {
                    drawn.show(&view);
                    let reach = self
                        .layout
                        .fade
                        .radius
                        .min(view.forms[drawn.batch.form].range[1].into());
                    // Less than this changes no plant's size by more than a few hundredths.
                    let lag = drawn.lag(&view);
                    if lag > reach as f32 / 1000.0 {
                        self.pace.note_lag(lag.into(), self.layout.fade.radius);
                        self.lagging.push((lag, key, index));
                    }
                }
            };
            self.near
                .iter_mut()
                .for_each(|it| show(None, &mut it.batches));
            for (&key, chunk) in &mut self.chunks {
                let in_view = std::mem::take(&mut chunk.in_view);
                if std::mem::replace(&mut chunk.is_shown, in_view) && !in_view {
                    chunk.batches.iter_mut().for_each(Drawn::hide);
                } else if in_view {
                    show(Some(key), &mut chunk.batches);
                }
            }
            self.lagging
                .sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        }
        // Missing chunks have the better claim on the frame, so then only one batch is rescaled.
        let (most, mut done) = (
            if self.has_needed_chunks {
                MAX_SHRUNK
            } else {
                0
            },
            0,
        );
        while !self.lagging.is_empty()
            && done <= most
            && self.shrinking.allows(Backlog::Steps(self.lagging.len()))
            && let Some((_, key, index)) = self.lagging.pop()
        {
            let _timer = self.shrinking.timer();
            let batches = match key {
                Some(key) => self.chunks.get_mut(&key).map(|it| &mut it.batches),
                None => self.near.as_mut().map(|it| &mut it.batches),
            };
            if let Some(drawn) = batches.and_then(|it| it.get_mut(index)) {
                drawn.shrink(&view);
                done += drawn.batch.count;
            }
        }
    }
}
