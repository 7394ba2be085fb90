//! The moments at which something solid must catch up with the bodies around it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::classes::{CharacterBody3D, Engine, RayCast3D, ShapeCast3D};
use godot::prelude::*;

use crate::binding::connection::Connection;
use crate::binding::deferred;

/// Calls a node until it is dropped, also while the tree is paused: a character may run then.
pub struct Ticks {
    /// The last tick that has begun.
    begun: Arc<AtomicU64>,
    connections: Vec<Connection>,
}

impl Ticks {
    /// `begin` comes before any script's physics processing, for characters that move there, and
    /// `end` after it and after what it has deferred.
    pub fn new<T: Inherits<Node>>(node: &Gd<T>, begin: fn(Gd<T>), end: fn(Gd<T>)) -> Self {
        let (id, tree) = (node.instance_id(), node.clone().upcast().get_tree());
        let now = || Engine::singleton().get_physics_frames();
        let begun = Arc::new(AtomicU64::new(now()));
        let ticks = begun.clone();
        let on_tick = move |_: &[&Variant]| {
            ticks.store(now(), Ordering::Relaxed);
            if let Ok(node) = Gd::try_from_instance_id(id) {
                begin(node);
            }
            // Deferred twice, to come after what scripts defer in this tick.
            deferred::call_by_id(id, move |node| deferred::call(&node, end));
        };
        Self {
            begun,
            connections: vec![Connection::new(&tree, "physics_frame", on_tick)],
        }
    }

    /// `arrive` comes as soon as a node enters the tree that a script may move or fire at once.
    pub fn with_arrivals<T: Inherits<Node>>(
        mut self,
        node: &Gd<T>,
        arrive: fn(Gd<T>, InstanceId),
    ) -> Self {
        let (id, tree) = (node.instance_id(), node.clone().upcast().get_tree());
        let on_arrival = move |arguments: &[&Variant]| {
            let new = arguments
                .first()
                .and_then(|it| it.try_to::<Gd<Node3D>>().ok());
            if let Some(new) = new.filter(acts_at_once)
                && let Ok(node) = Gd::try_from_instance_id(id)
            {
                arrive(node, new.instance_id());
            }
        };
        self.connections
            .push(Connection::new(&tree, "node_added", on_arrival));
        self
    }

    /// True while the server is calling scripts about its last step. GodotPhysics refuses changes
    /// of shapes then, and the tick begins right afterwards.
    pub fn is_early(&self) -> bool {
        let engine = Engine::singleton();
        engine.is_in_physics_frame()
            && engine.get_physics_frames() != self.begun.load(Ordering::Relaxed)
    }
}

fn acts_at_once(node: &Gd<Node3D>) -> bool {
    match_class! { node.clone(),
        _ @ CharacterBody3D => true,
        _ @ RayCast3D => true,
        _ @ ShapeCast3D => true,
        _ => false,
    }
}
