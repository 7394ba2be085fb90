//! Squares of plants to draw: small and full near the viewer, large and thin far away.
//!
//! Every plant has a distance at which it has shrunk to nothing. A square is drawn only from
//! beyond its own side, and holds just the plants that show from there, so that trading it for its
//! four quarters changes no pixel.

#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

use super::{Batch, Fade, Form, RANKS, Rules};
use crate::field::Field;
use crate::math::Area;
use crate::orthographic::Spread;
use crate::stream::{Class, Client};

/// Squares with more plants than this get a fourth level, to be culled more closely.
const CROWDED: f64 = 800.0;
/// Squares are made this much farther out than they are needed, and kept a little farther still.
const AHEAD: f64 = 1.2;
const BEHIND: f64 = 1.35;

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

/// The squares around some viewers, and how to fill them.
#[derive(Clone, Debug)]
pub struct Chunks {
    /// Set while the viewer is orthographic.
    pub spread: Option<Spread>,
    pub(super) radius: f64,
    deepest: u8,
    /// The side of a square of depth 0.
    largest: f64,
    /// [`Fade::vanishing`] of each rank.
    pub(super) vanishing: Arc<[f32]>,
}

impl Chunks {
    pub fn new(fade: Fade, density: f64) -> Self {
        let crowded = density * (fade.radius * fade.radius / 64.0) > CROWDED;
        // The smallest squares hold every plant. With these, the next hold well under half.
        let smallest = 0.72 * f64::from(fade.thinned_from());
        let (deepest, largest) = match libm::log2(0.7 * fade.radius / smallest).min(12.0) as u8 {
            halvings @ 2.. => (halvings, smallest * f64::from(1 << halvings)),
            _ => (if crowded { 3 } else { 2 }, fade.radius / 2.0),
        };
        Self {
            spread: None,
            radius: fade.radius,
            deepest,
            largest: largest.max(fade.radius / 3.0),
            vanishing: (0..RANKS).map(|rank| fade.vanishing(rank)).collect(),
        }
    }

    fn side(&self, depth: u8) -> f64 {
        self.largest / f64::from(1 << depth)
    }

    pub fn area(&self, key: ChunkKey) -> Area {
        Area::square(key.index, self.side(key.depth))
    }

    /// From the nearest viewer.
    pub fn distance(&self, key: ChunkKey, viewers: &[DVec2]) -> f64 {
        let area = self.area(key);
        let away = viewers
            .iter()
            .map(|it| it.distance(it.clamp(area.min, area.max)));
        let away = away.fold(f64::INFINITY, f64::min);
        (self.spread).map_or(away, |it| it.distance_at(away as f32).into())
    }

    /// The largest squares in range. `slack` above 1 reaches farther, to prepare for movement.
    pub fn roots(&self, viewers: &[DVec2], slack: f64) -> impl Iterator<Item = ChunkKey> {
        let reach = self.radius * slack;
        let beyond = self.spread.map_or(0.0, |it| it.radius - it.distance);
        (0..viewers.len()).flat_map(move |own| {
            let squares =
                Area::around(viewers[own], reach + f64::from(beyond)).squares(self.side(0));
            let keys = squares.iter().map(|index| ChunkKey { depth: 0, index });
            keys.filter(move |&key| {
                self.distance(key, &viewers[own..=own]) < reach
                    && self.distance(key, &viewers[..own]) >= reach
            })
        })
    }

    /// Whether the viewer is so near that the quarters must be drawn instead.
    pub fn splits(&self, key: ChunkKey, viewers: &[DVec2], slack: f64) -> bool {
        key.depth < self.deepest && self.distance(key, viewers) < self.side(key.depth) * slack
    }

    /// The roots and all that they split into, each after the square that it is part of.
    pub fn around(&self, viewers: &[DVec2], slack: f64) -> Vec<ChunkKey> {
        let mut keys: Vec<_> = self.roots(viewers, slack).collect();
        let mut next = 0;
        while let Some(&key) = keys.get(next) {
            if self.splits(key, viewers, slack) {
                keys.extend(key.quarters());
            }
            next += 1;
        }
        keys
    }

    /// Whether [`Self::around`] has the square.
    fn is_around(&self, key: ChunkKey, viewers: &[DVec2], slack: f64) -> bool {
        let Some(depth) = key.depth.checked_sub(1) else {
            return self.distance(key, viewers) < self.radius * slack;
        };
        let index = key.index >> 1;
        self.splits(ChunkKey { depth, index }, viewers, slack)
    }

    pub fn is_needed(&self, key: ChunkKey, viewers: &[DVec2]) -> bool {
        self.is_around(key, viewers, 1.0)
    }

    /// Has `client` want the squares around the viewers, nearest first. Gives those to drop.
    pub fn plan<T: Send + 'static>(
        &self,
        viewers: &[DVec2],
        client: &mut Client<ChunkKey, T>,
    ) -> Vec<ChunkKey> {
        for key in self.around(viewers, AHEAD) {
            if !client.is_current(key) {
                let class = match self.is_needed(key, viewers) {
                    true => Class::Plants,
                    false => Class::Prefetch,
                };
                client.want(key, class.ranked(self.distance(key, viewers) as u32));
            }
        }
        client.evict(|key| self.is_around(key, viewers, BEHIND))
    }

    /// The squares to draw: the finest that are needed and whose three siblings are ready too.
    pub fn in_view(&self, viewers: &[DVec2], is_ready: impl Fn(ChunkKey) -> bool) -> Vec<ChunkKey> {
        let (mut open, mut chosen) = (Vec::from_iter(self.roots(viewers, 1.0)), Vec::new());
        while let Some(key) = open.pop() {
            match self.splits(key, viewers, 1.0) && key.quarters().into_iter().all(&is_ready) {
                true => open.extend(key.quarters()),
                false => chosen.push(key),
            }
        }
        chosen
    }

    /// Batches for each of the forms that chunks draw and that can show in the square.
    pub fn fill(&self, key: ChunkKey, rules: &Rules, field: &Field, forms: &[Form]) -> Vec<Batch> {
        let seen_from = if key.depth < self.deepest {
            self.side(key.depth)
        } else {
            0.0
        };
        let ranks = (self.vanishing).partition_point(|&far| far > (seen_from / self.radius) as f32);
        let shows = |form: &Form| !form.is_near && form.shows_between(seen_from as f32, f32::MAX);
        if !forms.iter().any(shows) {
            return Vec::new();
        }
        let mut plants = rules.place(field, self.area(key), ranks);
        plants.sort_by_key(|plant| plant.rank);
        let batches = forms
            .iter()
            .enumerate()
            .filter(|it| shows(it.1))
            .flat_map(|form| {
                let own = plants.iter().filter(|it| form.1.draws(it)).collect();
                Batch::of(form, own, &self.vanishing, self.radius as f32)
            });
        batches.collect()
    }
}
