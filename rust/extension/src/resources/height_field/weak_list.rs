//! How a layer remembers its fields, and a field its terrains, without keeping them alive.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

pub(super) struct WeakList<T: ?Sized>(Mutex<Vec<Weak<T>>>);

impl<T: ?Sized> Default for WeakList<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: ?Sized> WeakList<T> {
    /// A new item goes last and a known one stays in place, unless it is to be `first`.
    pub fn add(&self, item: Weak<T>, first: bool) {
        let mut items = self.0.lock();
        if first || !items.iter().any(|it| it.ptr_eq(&item)) {
            items.retain(|it| it.strong_count() > 0 && !it.ptr_eq(&item));
            let at = if first { 0 } else { items.len() };
            items.insert(at, item);
        }
    }

    /// The list is not locked while the caller goes through these.
    pub fn living(&self) -> impl Iterator<Item = Arc<T>> + use<T> {
        let items = self.0.lock().clone();
        items.into_iter().filter_map(|it| it.upgrade())
    }

    /// Whether anything has ever been added.
    pub fn was_used(&self) -> bool {
        !self.0.lock().is_empty()
    }
}
