//! Groups tiles into square regions, so that a few physics bodies can hold them all.

use glam::I64Vec2;
use rustc_hash::FxHashSet;

/// A level at which `tiles` lie in at most `most` regions, where a tile's region is `tile >> level`.
/// It stays at `current` while that is reasonable, since a new level regroups everything. Tiles
/// around the origin need four regions at any level.
pub fn region_level(tiles: impl Iterator<Item = I64Vec2>, current: u32, most: usize) -> u32 {
    let mut regions: FxHashSet<I64Vec2> = tiles.collect();
    let mut level = 0;
    while regions.len() > if level < current { most / 2 } else { most }.max(4) {
        regions = regions.into_iter().map(|region| region >> 1).collect();
        level += 1;
    }
    level
}
