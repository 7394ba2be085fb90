//! The chunks around the viewer: asked of the workers, handed to the renderer, and dropped behind.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, Vec3Swizzles};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use terrain_core::math::Area;
use terrain_core::orthographic::{Eye, Spread};
use terrain_core::scatter::{ChunkKey, Chunks, Fade, Format, Rules};

use super::multimesh::{Drawn, MAX_SPARES, Packed, Pool};
use super::templates::Look;
use crate::platform::workers::Jobs;
use crate::state::ground::Ground;

/// Chunks are made this much farther out than they are needed, and kept a little farther still.
const AHEAD: f64 = 1.2;
const BEHIND: f64 = 1.35;
/// Few enough that the terrain's and the collision's jobs never wait long behind them.
const MAX_JOBS: usize = 24;
/// Main-thread time in a frame for chunks that are not needed yet, and for those that are.
const LEISURE: Duration = Duration::from_micros(40);
const HURRY: Duration = Duration::from_millis(2);
/// Plain copies that are rescaled in a frame.
const SHRINK_BUDGET: usize = 6000;

/// The settings that every chunk was made for.
#[derive(Clone, PartialEq)]
pub struct Layout {
    pub fade: Fade,
    pub density: f64,
    pub formats: Arc<[Format]>,
    pub scenario: Rid,
}

#[derive(Default)]
struct Chunk {
    /// Drawn even while stale, until its successor has come.
    batches: Option<Vec<Drawn>>,
    /// Whether the last job began with the current rules and ground.
    current: bool,
    /// The job that is under way.
    ticket: Option<u64>,
    in_view: bool,
}

/// A chunk from the workers, with its ticket.
type Made = (ChunkKey, u64, Vec<Packed>);

pub struct Stream {
    pub layout: Layout,
    grid: Chunks,
    chunks: FxHashMap<ChunkKey, Chunk>,
    jobs: Jobs<Made, (ChunkKey, u64)>,
    /// Waits a frame, since making its MultiMeshes took this one's time.
    held: Option<Made>,
    tickets: u64,
    /// Spares that may still be made for later, which ends with the first load.
    reserve: usize,
    pool: Pool,
    looks: Vec<Look>,
    origin: DVec3,
    settled: bool,
}

impl Stream {
    pub fn new(layout: Layout) -> Self {
        Self {
            grid: Chunks::new(layout.fade, layout.density),
            layout,
            chunks: FxHashMap::default(),
            jobs: Jobs::default(),
            held: None,
            tickets: 0,
            reserve: MAX_SPARES,
            pool: Pool::default(),
            looks: Vec::new(),
            origin: DVec3::ZERO,
            settled: false,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.settled
    }

    pub fn instance_count(&self) -> usize {
        let chunks = self.chunks.values().filter_map(|it| it.batches.as_ref());
        chunks.flatten().map(Drawn::count).sum()
    }

    pub fn invalidate(&mut self, area: Area) {
        for (&key, chunk) in &mut self.chunks {
            chunk.current &= !self.grid.area(key).overlaps(area);
        }
    }

    /// Brings the chunks up to date for a viewer in the field's space.
    pub fn follow(
        &mut self,
        rules: &Arc<Rules>,
        ground: &Ground,
        viewer: DVec2,
        spread: Option<Spread>,
    ) {
        self.grid.spread = spread;
        let needed = self.grid.around(viewer, 1.0);
        let ready = |chunks: &FxHashMap<ChunkKey, Chunk>| {
            let done = |chunk: &Chunk| chunk.current && chunk.ticket.is_none();
            needed.iter().all(|key| chunks.get(key).is_some_and(done))
        };
        if !ready(&self.chunks) {
            self.drop_behind(viewer);
            self.receive(HURRY);
            self.request(rules, ground, viewer);
        } else if !self.receive(LEISURE) {
            // At leisure, a frame does only one of the two.
            self.drop_behind(viewer);
            self.request(rules, ground, viewer);
        }
        self.settled = ready(&self.chunks);
        if self.settled {
            self.reserve = 0;
        }
    }

    fn drop_behind(&mut self, viewer: DVec2) {
        let kept = FxHashSet::from_iter(self.grid.around(viewer, BEHIND));
        for (_, chunk) in self.chunks.extract_if(|key, _| !kept.contains(key)) {
            chunk
                .batches
                .into_iter()
                .flatten()
                .for_each(|it| self.pool.give(it));
        }
    }

    /// Whether any chunk had come.
    fn receive(&mut self, budget: Duration) -> bool {
        let (start, scenario) = (Instant::now(), self.layout.scenario);
        let mut any = false;
        while let Some((key, ticket, batches)) = self.held.take().or_else(|| self.jobs.take()) {
            any = true;
            if self.chunks.get(&key).and_then(|it| it.ticket) != Some(ticket) {
                continue;
            }
            if self.stock(&batches) && start.elapsed() > budget {
                self.held = Some((key, ticket, batches));
                break;
            }
            let chunk = self.chunks.entry(key).or_default();
            chunk
                .batches
                .take()
                .into_iter()
                .flatten()
                .for_each(|it| self.pool.give(it));
            let drawn = batches.into_iter().map(|packed| {
                let look = self.looks.get(packed.batch.kind);
                let mut drawn = Drawn::new(packed, scenario, &mut self.pool);
                if let Some(look) = look {
                    drawn.restyle(look);
                }
                drawn
            });
            (chunk.batches, chunk.ticket) = (Some(drawn.collect()), None);
            if start.elapsed() > budget {
                break;
            }
        }
        any
    }

    /// Has the pool hold a MultiMesh for each batch. Whether it lacked one after the first load.
    fn stock(&mut self, batches: &[Packed]) -> bool {
        let (mut lacked, scenario) = (false, self.layout.scenario);
        for packed in batches {
            let Some(look) = self.looks.get(packed.batch.kind) else {
                continue;
            };
            if self.reserve > 0 {
                self.reserve -= 1;
                // Travel needs nearly twice the MultiMeshes, and making one can take 1 ms.
                self.pool.add_spare(packed, look, scenario);
                self.pool.add_spare(packed, look, scenario);
            } else if !self.pool.has_spare(packed) {
                self.pool.add_spare(packed, look, scenario);
                lacked = true;
            }
        }
        lacked
    }

    fn request(&mut self, rules: &Arc<Rules>, ground: &Ground, viewer: DVec2) {
        for (key, ticket) in self.jobs.take_failed() {
            if let Some(chunk) = self
                .chunks
                .get_mut(&key)
                .filter(|it| it.ticket == Some(ticket))
            {
                (chunk.current, chunk.ticket) = (false, None);
            }
        }
        let mut wanted = self.grid.around(viewer, AHEAD);
        wanted.retain(|key| {
            self.chunks
                .get(key)
                .is_none_or(|it| !it.current && it.ticket.is_none())
        });
        // A stable sort, so that a chunk comes before its quarters.
        wanted.sort_by_key(|&key| self.grid.distance(key, viewer) as u64);
        for key in wanted.into_iter().take(MAX_JOBS - self.jobs.outstanding()) {
            self.tickets += 1;
            let (ticket, chunk) = (self.tickets, self.chunks.entry(key).or_default());
            (chunk.current, chunk.ticket) = (true, Some(ticket));
            let (grid, formats) = (self.grid.clone(), self.layout.formats.clone());
            let (rules, field) = (rules.clone(), ground.field.clone());
            self.jobs.spawn_for((key, ticket), move || {
                let batches = grid.fill(key, &rules, &field, &formats).into_iter();
                let packed = batches.map(|batch| Packed::new(batch, &formats));
                (key, ticket, packed.collect())
            });
        }
    }

    /// Draws the finest chunks that are ready, with a look for each kind.
    pub fn show(&mut self, looks: Vec<Look>, ground: &Ground, viewer: DVec3, shadow_distance: f32) {
        let restyled = looks != self.looks || ground.origin != self.origin;
        if looks != self.looks {
            // Spares still name the old meshes.
            self.pool = Pool::default();
        }
        self.choose(viewer.xz());
        let mut lagging = Vec::new();
        for chunk in self.chunks.values_mut() {
            let in_view = std::mem::take(&mut chunk.in_view);
            for drawn in chunk.batches.iter_mut().flatten() {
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
        lagging.sort_by(|one, other| other.0.total_cmp(&one.0));
        let mut done = 0;
        for (_, viewer, drawn) in lagging {
            if done > SHRINK_BUDGET {
                self.settled = false;
                break;
            }
            drawn.shrink(viewer);
            done += drawn.batch.vanishing.len();
        }
        // Only now, as the old meshes were in use up to here.
        (self.looks, self.origin) = (looks, ground.origin);
    }

    fn choose(&mut self, viewer: DVec2) {
        let mut open: Vec<_> = self.grid.roots(viewer, 1.0).collect();
        while let Some(key) = open.pop() {
            let ready =
                |key: &ChunkKey| self.chunks.get(key).is_some_and(|it| it.batches.is_some());
            if self.grid.splits(key, viewer, 1.0) && key.quarters().iter().all(ready) {
                open.extend(key.quarters());
            } else if let Some(chunk) = self.chunks.get_mut(&key) {
                chunk.in_view = true;
            }
        }
    }
}
