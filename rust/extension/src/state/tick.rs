//! The end of a frame, in which the nodes take their turns after every script.

use godot::prelude::*;

use crate::binding::deferred;

/// In the order in which they run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Terrain,
    /// What stands on the ground.
    Dependants,
}

pub fn schedule<T: GodotClass>(_phase: Phase, node: &Gd<T>, work: fn(Gd<T>)) {
    deferred::call(node, work);
}
