//! A bounded store of tiles that can be made again, shared between threads.

use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub(super) struct TileCache<Key, Tile> {
    capacity: usize,
    /// Those used lately, and those used before. When the first is full, the second is dropped.
    generations: Mutex<[FxHashMap<Key, Arc<Tile>>; 2]>,
}

impl<Key: Copy + Eq + Hash, Tile> TileCache<Key, Tile> {
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity,
            generations: Mutex::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.generations.lock().iter().map(FxHashMap::len).sum()
    }

    /// Two threads may both make a tile: neither waits for the other.
    pub fn get_or_make(&self, key: Key, make: impl FnOnce() -> Tile) -> Arc<Tile> {
        let older = {
            let [new, old] = &mut *self.generations.lock();
            if let Some(tile) = new.get(&key) {
                return tile.clone();
            }
            old.remove(&key)
        };
        let tile = older.unwrap_or_else(|| Arc::new(make()));
        let [new, old] = &mut *self.generations.lock();
        if 2 * new.len() >= self.capacity {
            *old = std::mem::take(new);
        }
        new.insert(key, tile.clone());
        tile
    }
}
