//! Squares of plants to draw: small and full near the viewer, large and thin far away.
//!
//! Every plant has a distance at which it has shrunk to nothing. A square is drawn only from
//! beyond its own side, and holds just the plants that show from there, so that trading it for its
//! four quarters changes no pixel.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2, Vec3};

use super::{Plant, RANKS, Rules};
use crate::field::Field;
use crate::math::{Area, smoothstep};
use crate::orthographic::{Eye, Spread};
use crate::stream::{Class, Client};

/// A plant starts to shrink at this share of the distance at which it vanishes, as in the shader.
const WHOLE: f32 = 0.75;
/// The share of the radius from which the last plants go.
const EDGE: f32 = 0.7;
/// Squares with more plants than this get a fourth level, to be culled more closely.
const CROWDED: f64 = 800.0;
/// Plants are switched on in this many steps, as each change has the server update the instance.
const STEPS: usize = 8;
/// Squares are made this much farther out than they are needed, and kept a little farther still.
const AHEAD: f64 = 1.2;
const BEHIND: f64 = 1.35;

/// The size of a plant at `distance`, from 1 to 0.
pub fn growth(distance: f32, vanishes_at: f32) -> f32 {
    smoothstep(vanishes_at, vanishes_at * WHOLE, distance)
}

/// How plants thin out with distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fade {
    pub radius: f64,
    /// The share of the radius within which every plant is whole.
    pub full_range: f32,
    /// The share of plants left where the last ones start to go.
    pub far_density: f32,
}

impl Fade {
    /// The area of the squares that can be drawn at once, in squared radii.
    pub const COVERED: f64 = 6.25;

    /// The share of the radius at which a plant has vanished. It falls as the rank rises.
    pub(super) fn vanishing(&self, rank: usize) -> f32 {
        let rank = (rank as f32 + 0.5) / RANKS as f32;
        let near = (self.full_range / WHOLE).min(EDGE);
        match rank <= self.far_density {
            true => 1.0 - (1.0 - EDGE) * rank / self.far_density,
            false => near * (EDGE / near).powf(rank.ln() / self.far_density.ln()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChunkKey {
    /// 0 for the largest squares.
    pub depth: u8,
    pub index: I64Vec2,
}

impl ChunkKey {
    pub fn quarters(self) -> [Self; 4] {
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, z)| Self {
            depth: self.depth + 1,
            index: self.index * 2 + I64Vec2::new(x, z),
        })
    }
}

/// What a MultiMesh holds for each plant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// A transform, which is scaled on the CPU to fade the plant.
    Plain,
    /// Also the custom data that `fern.gdshaderinc` reads.
    Fern,
}

impl Format {
    pub fn floats(self) -> usize {
        match self {
            Self::Plain => 12,
            Self::Fern => 16,
        }
    }
}

/// The plants of one kind in one square, those seen from farthest first.
pub struct Batch {
    pub kind: usize,
    /// The positions in `buffer`, `low` and `high` are relative to this.
    pub anchor: DVec3,
    pub low: Vec3,
    pub high: Vec3,
    /// In metres, for each plant.
    pub vanishing: Vec<f32>,
    /// That of the first plant of each step. Searching the list would miss the cache in every frame.
    steps: [f32; STEPS],
    /// Padded to one of few sizes, so that MultiMeshes can be used again.
    pub buffer: Vec<f32>,
}

impl Batch {
    /// The distance from `viewer`, relative to the anchor, that no plant is nearer than.
    pub fn nearest(&self, viewer: impl Into<Eye>) -> f32 {
        let (viewer, low, high) = (viewer.into(), self.low, self.high);
        viewer.distance(viewer.position.clamp(low, high) - viewer.position)
    }

    pub fn farthest(&self, viewer: Eye) -> f32 {
        let [low, high] = [self.low, self.high].map(|it| (it - viewer.position).abs());
        viewer.distance(low.max(high))
    }

    /// The most that any plant's distance differs between two viewers, or a little more.
    pub fn shift(&self, one: Eye, other: Eye) -> f32 {
        let moved = one.position.distance(other.position);
        match (one.spread, other.spread) {
            (None, None) => moved,
            (Some(a), Some(b)) => {
                let is_inside =
                    self.farthest(one) == a.distance && self.farthest(other) == b.distance;
                let edge = moved + (a.radius - b.radius).abs();
                (a.distance - b.distance).abs() + if is_inside { 0.0 } else { edge }
            }
            _ => f32::INFINITY,
        }
    }

    /// How many plants, from the first, must be drawn for all that can show at `distance`.
    pub fn showing(&self, distance: f32) -> usize {
        let all = self.vanishing.len();
        let steps = self.steps.iter().filter(|&&far| far > distance).count();
        (steps * all.div_ceil(STEPS)).min(all)
    }

    /// Whether no plant has begun to shrink.
    pub fn is_whole(&self, viewer: Eye) -> bool {
        let soonest = self.vanishing.last().copied().unwrap_or_default();
        self.farthest(viewer) <= soonest * WHOLE
    }

    /// Scales a copy of a `Plain` buffer as `viewer` should see it.
    pub fn shrink(&self, viewer: Eye, buffer: &mut [f32]) {
        for (rows, &far) in buffer.chunks_exact_mut(12).zip(&self.vanishing) {
            let distance = viewer.distance(Vec3::new(rows[3], rows[7], rows[11]) - viewer.position);
            let size = growth(distance, far);
            for at in [0, 1, 2, 4, 5, 6, 8, 9, 10] {
                rows[at] *= size;
            }
        }
    }
}

/// The squares around a viewer, and how to fill them.
#[derive(Clone, Debug)]
pub struct Chunks {
    /// Set while the viewer is orthographic.
    pub spread: Option<Spread>,
    radius: f64,
    deepest: u8,
    /// [`Fade::vanishing`] of each rank.
    vanishing: Arc<[f32]>,
}

impl Chunks {
    pub fn new(fade: Fade, density: f64) -> Self {
        let crowded = density * (fade.radius / 8.0).powi(2) > CROWDED;
        Self {
            spread: None,
            radius: fade.radius,
            deepest: if crowded { 3 } else { 2 },
            vanishing: (0..RANKS).map(|rank| fade.vanishing(rank)).collect(),
        }
    }

    fn side(&self, depth: u8) -> f64 {
        self.radius / f64::from(2 << depth)
    }

    pub fn area(&self, key: ChunkKey) -> Area {
        let side = self.side(key.depth);
        Area {
            min: key.index.as_dvec2() * side,
            max: (key.index + 1).as_dvec2() * side,
        }
    }

    pub fn distance(&self, key: ChunkKey, viewer: DVec2) -> f64 {
        let area = self.area(key);
        let away = viewer.distance(viewer.clamp(area.min, area.max));
        (self.spread).map_or(away, |it| it.distance_at(away as f32).into())
    }

    /// The largest squares in range. `slack` above 1 reaches farther, to prepare for movement.
    pub fn roots(&self, viewer: DVec2, slack: f64) -> impl Iterator<Item = ChunkKey> {
        let reach = self.radius * slack;
        let beyond = self.spread.map_or(0.0, |it| it.radius - it.distance);
        let squares = Area::around(viewer, reach + f64::from(beyond))
            .squares(self.side(0))
            .iter();
        squares
            .map(|index| ChunkKey { depth: 0, index })
            .filter(move |&key| self.distance(key, viewer) < reach)
    }

    /// Whether the viewer is so near that the quarters must be drawn instead.
    pub fn splits(&self, key: ChunkKey, viewer: DVec2, slack: f64) -> bool {
        key.depth < self.deepest && self.distance(key, viewer) < self.side(key.depth) * slack
    }

    /// The roots and all that they split into, each after the square that it is part of.
    pub fn around(&self, viewer: DVec2, slack: f64) -> Vec<ChunkKey> {
        let mut keys: Vec<_> = self.roots(viewer, slack).collect();
        let mut next = 0;
        while let Some(&key) = keys.get(next) {
            if self.splits(key, viewer, slack) {
                keys.extend(key.quarters());
            }
            next += 1;
        }
        keys
    }

    /// Whether [`Self::around`] has the square.
    fn is_around(&self, key: ChunkKey, viewer: DVec2, slack: f64) -> bool {
        let Some(depth) = key.depth.checked_sub(1) else {
            return self.distance(key, viewer) < self.radius * slack;
        };
        let index = key.index >> 1;
        self.splits(ChunkKey { depth, index }, viewer, slack)
    }

    pub fn is_needed(&self, key: ChunkKey, viewer: DVec2) -> bool {
        self.is_around(key, viewer, 1.0)
    }

    /// Has `client` want the squares around the viewer, nearest first. Gives those to drop.
    pub fn plan<T: Send + 'static>(
        &self,
        viewer: DVec2,
        client: &mut Client<ChunkKey, T>,
    ) -> Vec<ChunkKey> {
        for key in self.around(viewer, AHEAD) {
            if !client.is_current(key) {
                let class = match self.is_needed(key, viewer) {
                    true => Class::Plants,
                    false => Class::Prefetch,
                };
                client.want(key, class.ranked(self.distance(key, viewer) as u32));
            }
        }
        client.evict(|key| self.is_around(key, viewer, BEHIND))
    }

    /// The squares to draw: the finest that are needed and whose three siblings are ready too.
    pub fn in_view(&self, viewer: DVec2, is_ready: impl Fn(ChunkKey) -> bool) -> Vec<ChunkKey> {
        let (mut open, mut chosen) = (Vec::from_iter(self.roots(viewer, 1.0)), Vec::new());
        while let Some(key) = open.pop() {
            match self.splits(key, viewer, 1.0) && key.quarters().into_iter().all(&is_ready) {
                true => open.extend(key.quarters()),
                false => chosen.push(key),
            }
        }
        chosen
    }

    /// A batch for each kind that grows in the square. `formats` has an entry for every kind.
    pub fn fill(
        &self,
        key: ChunkKey,
        rules: &Rules,
        field: &Field,
        formats: &[Format],
    ) -> Vec<Batch> {
        let seen_from = match key.depth < self.deepest {
            true => (self.side(key.depth) / self.radius) as f32,
            false => 0.0,
        };
        let ranks = self.vanishing.partition_point(|&far| far > seen_from);
        let plants = rules.place(field, self.area(key), ranks);
        let mut sorted: Vec<&Plant> = plants.iter().collect();
        sorted.sort_by_key(|plant| (plant.kind, plant.rank));
        sorted
            .chunk_by(|one, other| one.kind == other.kind)
            .map(|plants| self.batch(plants, formats[usize::from(plants[0].kind)]))
            .collect()
    }

    fn batch(&self, plants: &[&Plant], format: Format) -> Batch {
        let step = (plants.len().next_power_of_two() / 8).max(16);
        let floats = plants.len().next_multiple_of(step) * format.floats();
        let mut batch = Batch {
            kind: plants[0].kind.into(),
            // Whole metres stay exact in the engine's f32 far from the origin.
            anchor: plants[0].position.round(),
            low: Vec3::MAX,
            high: Vec3::MIN,
            vanishing: Vec::with_capacity(plants.len()),
            steps: [0.0; STEPS],
            buffer: Vec::with_capacity(floats),
        };
        for plant in plants {
            let at = (plant.position - batch.anchor).as_vec3();
            (batch.low, batch.high) = (batch.low.min(at), batch.high.max(at));
            let vanishing = self.vanishing[usize::from(plant.rank)];
            batch.vanishing.push(vanishing * self.radius as f32);
            for row in 0..3 {
                batch
                    .buffer
                    .extend(plant.basis.row(row).extend(at[row]).to_array());
            }
            if format == Format::Fern {
                // Clear of the next whole number, as Compatibility keeps only 16 bits of each.
                let packed = f32::from(plant.layer) + 0.95 * plant.random;
                batch
                    .buffer
                    .extend([vanishing, packed, plant.normal.x, plant.normal.z]);
            }
        }
        let firsts = batch.vanishing.iter().step_by(plants.len().div_ceil(STEPS));
        for (step, &far) in batch.steps.iter_mut().zip(firsts) {
            *step = far;
        }
        batch.buffer.resize(floats, 0.0);
        batch
    }
}
