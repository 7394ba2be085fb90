//! A bounded store of tiles that can be made again, shared between threads.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

type Slot<Tile> = Arc<OnceLock<Arc<Tile>>>;

/// A thread waits for a tile that another is making, so no tile may be made from itself.
pub struct TileCache<Key, Tile> {
    capacity: usize,
    /// Those used lately, and those used before. When the first is full, the second is dropped.
    generations: Mutex<[FxHashMap<Key, Slot<Tile>>; 2]>,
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

    /// Those that have been made.
    pub fn all(&self) -> Vec<Arc<Tile>> {
        let generations = self.generations.lock();
        let slots = generations.iter().flat_map(FxHashMap::values);
        slots.filter_map(|it| it.get().cloned()).collect()
    }

    pub fn get_or_make(&self, key: Key, make: impl FnOnce() -> Tile) -> Arc<Tile> {
        let (slot, _) = self.slot(key);
        slot.get_or_init(|| Arc::new(make())).clone()
    }

    /// Makes those that no other thread has begun before it waits for any, so threads share the work.
    pub fn get_or_make_all(
        &self,
        keys: impl Iterator<Item = Key>,
        make: impl Fn(Key) -> Tile,
    ) -> Vec<(Key, Arc<Tile>)> {
        let fill = |key: Key, slot: &Slot<Tile>| slot.get_or_init(|| Arc::new(make(key))).clone();
        let claim = |key: Key| {
            let (slot, is_new) = self.slot(key);
            if is_new {
                fill(key, &slot);
            }
            (key, slot)
        };
        let slots = Vec::from_iter(keys.map(claim));
        Vec::from_iter(slots.iter().map(|(key, slot)| (*key, fill(*key, slot))))
    }

    /// The slot for `key`, and whether it is new.
    fn slot(&self, key: Key) -> (Slot<Tile>, bool) {
        let [new, old] = &mut *self.generations.lock();
        if let Some(slot) = new.get(&key) {
            return (slot.clone(), false);
        }
        let older = old.remove(&key);
        let is_new = older.is_none();
        if 2 * new.len() >= self.capacity {
            *old = std::mem::take(new);
        }
        let slot = older.unwrap_or_default();
        new.insert(key, slot.clone());
        (slot, is_new)
    }
}
