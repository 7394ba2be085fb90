//! How any thread reaches the add-on's objects.
//!
//! The binding panics when one thread asks to change an object that it and another have both just
//! read. So other threads never share a borrow, and do not borrow at all where a [`Directory`] serves.

use std::ops::Deref;
use std::sync::Arc;

use godot::init::is_main_thread;
use godot::obj::{Bounds, bounds};
use godot::prelude::*;
use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Borrows `object` for a moment. `read` must not borrow it again, nor wait for a memo.
pub fn peek<T, R>(object: &Gd<T>, read: impl FnOnce(&T) -> R) -> R
where
    T: GodotClass + Bounds<Declarer = bounds::DeclUser>,
{
    match is_main_thread() {
        true => read(&object.bind()),
        false => read(&object.clone().bind_mut()),
    }
}

/// A value with references to resources, for a place that threads share.
#[derive(Clone, Default, PartialEq)]
pub struct Portable<T>(pub T);

// SAFETY: it holds only plain data, arrays and resources. The engine counts references to those
// atomically and frees them on any thread, and the binding locks their Rust halves.
unsafe impl<T> Send for Portable<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Portable<T> {}

impl<T> Deref for Portable<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Finds the part of an object that threads share, without borrowing the object. That also spares
/// the system call that a borrow makes, which costs twice as much as all the rest of a query.
pub struct Directory<T>(RwLock<FxHashMap<InstanceId, Arc<T>>>);

/// Keeps a value in its directory until this is dropped.
pub struct Listing<T: 'static> {
    directory: &'static Directory<T>,
    object: InstanceId,
    value: Arc<T>,
}

impl<T> Directory<T> {
    pub const fn new() -> Self {
        Self(RwLock::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    pub fn add(&'static self, object: InstanceId, value: Arc<T>) -> Listing<T> {
        self.0.write().insert(object, value.clone());
        Listing {
            directory: self,
            object,
            value,
        }
    }

    #[inline]
    pub fn get(&self, object: InstanceId) -> Option<Arc<T>> {
        self.0.read().get(&object).cloned()
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        self.0.read().values().cloned().collect()
    }
}

impl<T> Deref for Listing<T> {
    type Target = Arc<T>;

    fn deref(&self) -> &Arc<T> {
        &self.value
    }
}

impl<T> Drop for Listing<T> {
    fn drop(&mut self) {
        self.directory.0.write().remove(&self.object);
    }
}
