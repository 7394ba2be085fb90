//! An exported array of objects, which scripts may change in place.

use std::sync::Arc;
use std::thread::{self, ThreadId};

use godot::builtin::AnyArray;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};
use parking_lot::Mutex;
use terrain_core::memo::{self, Notifier, Polled};

use super::settings::var_through_accessors;
use super::threads::Portable;

/// Entries that one poll compares, so that a long list costs a frame no more than a short one.
const POLLED_ENTRIES: usize = 32;

/// Takes typed and untyped arrays alike, as scripts pass both. Clones share one list.
#[derive(Clone, Default)]
pub struct ObjectList(Arc<List>);

#[derive(Default)]
struct List {
    entries: Mutex<Entries>,
    notifier: Notifier,
}

#[derive(Default)]
struct Entries {
    array: Portable<VarArray>,
    /// A hash of each entry as it was last read. `None` while no script has had the array.
    seen: Option<Vec<u32>>,
    /// The thread that has just been given the array, and may be about to change it.
    borrower: Option<ThreadId>,
    next_polled: usize,
}

fn hashes(array: &VarArray) -> Vec<u32> {
    array.iter_shared().map(|item| item.hash_u32()).collect()
}

impl ObjectList {
    pub fn get(&self) -> AnyArray {
        let mut entries = self.0.entries.lock();
        entries.borrower = Some(thread::current().id());
        entries.seen.get_or_insert_default();
        self.0.notifier.notify();
        entries.array.0.clone().upcast_any_array()
    }

    pub fn set(&self, items: AnyArray) {
        let array = Portable(items.iter_shared().collect());
        let entries = Entries {
            array,
            ..Entries::default()
        };
        // Dropped outside the lock.
        let _old = std::mem::replace(&mut *self.0.entries.lock(), entries);
        self.0.notifier.notify();
    }

    pub fn push(&self, item: &Variant) {
        self.0.entries.lock().array.0.push(item);
        self.0.notifier.notify();
    }

    pub fn replace(&self, index: usize, item: &Variant) {
        self.0.entries.lock().array.0.set(index, item);
        self.0.notifier.notify();
    }

    /// Whether a change to `array` would be one to this list.
    pub fn is(&self, array: &Variant) -> bool {
        godot::global::is_same(&self.0.entries.lock().array.to_variant(), array)
    }

    pub fn is_empty(&self) -> bool {
        self.0.entries.lock().array.is_empty()
    }

    /// Changes when an entry is added, removed, moved or replaced.
    pub fn fingerprint(&self) -> u32 {
        self.read().hash_u32()
    }

    /// Each entry, or `None` where it is null, freed or not a `T`.
    pub fn items<T: GodotClass>(&self) -> impl Iterator<Item = Option<Gd<T>>> + use<T> {
        let array = self.read();
        (0..array.len()).map(move |index| array.at(index).try_to().ok())
    }

    /// A copy, which no other thread can change.
    fn read(&self) -> VarArray {
        let mut entries = self.0.entries.lock();
        let array = entries.array.duplicate_shallow();
        if let Some(seen) = &mut entries.seen {
            if std::mem::replace(seen, hashes(&array)) != *seen {
                self.0.notifier.notify();
            }
            memo::poll_later(Arc::<List>::downgrade(&self.0));
        }
        entries.borrower.take_if(|it| *it == thread::current().id());
        entries.borrower.into_iter().for_each(memo::stale_for);
        self.0.notifier.subscribe();
        array
    }
}

impl Polled for List {
    /// Finds a change that was made through an array that a script has kept.
    fn poll(&self) {
        let Entries {
            array,
            seen: Some(seen),
            next_polled,
            ..
        } = &mut *self.entries.lock()
        else {
            return;
        };
        let turn = (0..seen.len().min(POLLED_ENTRIES)).map(|it| (*next_polled + it) % seen.len());
        let differs = |index: usize| array.get(index).map(|it| it.hash_u32()) != Some(seen[index]);
        if array.len() != seen.len() || { turn }.any(differs) {
            self.notifier.notify();
        }
        *next_polled = (*next_polled + POLLED_ENTRIES) % seen.len().max(1);
    }
}

impl GodotConvert for ObjectList {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        VarArray::godot_shape()
    }
}

impl Var for ObjectList {
    var_through_accessors!();
}

impl Export for ObjectList {}
