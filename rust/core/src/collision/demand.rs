//! Counts who needs each tile, so that the work follows what moves and not what exists.

use std::hash::Hash;

use glam::I64Vec2;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::math::Span;

pub struct Demand<Owner> {
    /// Each owner's tiles, and whether it has claimed them in this round.
    claims: FxHashMap<Owner, (Vec<Span>, bool)>,
    counts: FxHashMap<I64Vec2, u32>,
    /// Tiles that got their first claim or lost their last, to be drained.
    pub gained: Vec<I64Vec2>,
    pub lost: FxHashSet<I64Vec2>,
}

impl<Owner> Default for Demand<Owner> {
    fn default() -> Self {
        Self {
            claims: FxHashMap::default(),
            counts: FxHashMap::default(),
            gained: Vec::new(),
            lost: FxHashSet::default(),
        }
    }
}

impl<Owner: Hash + Eq> Demand<Owner> {
    pub fn needs(&self, tile: I64Vec2) -> bool {
        self.counts.contains_key(&tile)
    }

    pub fn owner_count(&self) -> usize {
        self.claims.len()
    }

    /// Replaces the tiles that `owner` needs.
    pub fn claim(&mut self, owner: Owner, tiles: &[Span]) {
        let (old, renewed) = self.claims.entry(owner).or_default();
        *renewed = true;
        if old != tiles {
            let old = std::mem::replace(old, tiles.to_vec());
            self.shift(&old, tiles);
        }
    }

    /// An owner that has made no claim since the last round has gone.
    pub fn end_round(&mut self) {
        let absent = (self.claims).extract_if(|_, (_, renewed)| !std::mem::take(renewed));
        for tiles in absent.map(|(_, (tiles, _))| tiles).collect::<Vec<_>>() {
            self.shift(&tiles, &[]);
        }
    }

    fn shift(&mut self, old: &[Span], new: &[Span]) {
        for tile in beyond(new, old) {
            let count = self.counts.entry(tile).or_default();
            *count += 1;
            if *count == 1 {
                self.gained.push(tile);
            }
        }
        for tile in beyond(old, new) {
            match self.counts.get_mut(&tile) {
                Some(count) if *count > 1 => *count -= 1,
                _ => self.lost.extend(self.counts.remove(&tile).map(|_| tile)),
            }
        }
    }
}

/// The tiles of each span that its counterpart in `others` lacks.
fn beyond(spans: &[Span], others: &[Span]) -> impl Iterator<Item = I64Vec2> {
    spans.iter().enumerate().flat_map(|(index, span)| {
        let other = others.get(index).copied().unwrap_or(Span::EMPTY);
        span.iter().filter(move |&tile| !other.contains(tile))
    })
}
