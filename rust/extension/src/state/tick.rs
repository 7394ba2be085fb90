//! The end of a frame, in which the nodes take their turns after every script.

use godot::prelude::*;
use parking_lot::Mutex;

use crate::binding::deferred;

/// In the order in which they run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Terrain,
    /// What stands on the ground.
    Dependants,
}

type Turn = (Phase, Box<dyn FnOnce() + Send>);

static WAITING: Mutex<Vec<Turn>> = Mutex::new(Vec::new());

/// Runs `work` in this frame's or physics tick's turn, unless `node` is freed first.
pub fn schedule<T: GodotClass>(phase: Phase, node: &Gd<T>, work: fn(Gd<T>)) {
    let (id, mut waiting) = (node.instance_id(), WAITING.lock());
    if waiting.is_empty() {
        deferred::run(run);
    }
    let turn = move || Gd::try_from_instance_id(id).into_iter().for_each(work);
    waiting.push((phase, Box::new(turn)));
}

fn run() {
    let mut turns = std::mem::take(&mut *WAITING.lock());
    turns.sort_by_key(|(phase, _)| *phase);
    turns.into_iter().for_each(|(_, turn)| turn());
}
