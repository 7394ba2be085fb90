//! Notices that a resource has changed in place.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::prelude::*;

use super::connection::Connection;

/// A gradient texture does not pass on its gradient's `changed`.
pub fn gradient_of(resource: &Gd<impl Inherits<Object>>) -> Option<Gd<Resource>> {
    resource.clone().upcast().get("gradient").try_to().ok()
}

/// Becomes stale once a watched resource emits `changed`, as a texture does after a new import.
#[derive(Default)]
pub struct Freshness {
    changed: Arc<AtomicBool>,
    connections: Vec<Connection>,
}

impl Freshness {
    pub fn watch(&mut self, resource: &Gd<impl Inherits<Object>>) {
        let changed = self.changed.clone();
        self.connections
            .push(Connection::new(resource, "changed", move |_| {
                changed.store(true, Ordering::Relaxed)
            }));
        gradient_of(resource).inspect(|it| self.watch(it));
    }

    pub fn is_stale(&self) -> bool {
        self.changed.load(Ordering::Relaxed)
    }
}
