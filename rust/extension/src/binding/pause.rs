//! Keeps nodes at work while the scene tree is paused, as for a photo mode or a loading screen.
//!
//! A `process_mode` of Always would also keep the user's scripts on and below them running.

use std::collections::BTreeSet;

use godot::classes::node::ProcessMode;
use godot::classes::notify::{Node3DNotification, NodeNotification};
use godot::obj::WithBaseField;
use godot::prelude::*;
use parking_lot::Mutex;

use crate::binding::tree::ancestors;

/// A timer is running whenever this is not empty.
static PAUSED: Mutex<BTreeSet<InstanceId>> = Mutex::new(BTreeSet::new());

/// Pass it all of a node's notifications, and the node gets `INTERNAL_PROCESS` during a pause too.
pub fn work_through<T: WithBaseField<Base: Inherits<Node>>>(this: &T, what: Node3DNotification) {
    use Node3DNotification as N;
    // Other notifications come also before the node has its base, and as it is freed.
    if !matches!(what, N::ENTER_TREE | N::PAUSED | N::ENABLED) {
        return;
    }
    let node = this.base().clone().upcast::<Node>();
    if is_in_paused_tree(&node) {
        let mut paused = PAUSED.lock();
        if paused.is_empty() {
            await_frame(&node);
        }
        paused.insert(node.instance_id());
    }
}

fn is_in_paused_tree(node: &Node) -> bool {
    node.is_inside_tree() && node.get_tree().is_paused()
}

/// Timers end after every script's `_process`. The tree's `process_frame` comes before.
fn await_frame(node: &Node) {
    let callable = Callable::from_fn("work_through_pause", |_| run_frame());
    if let Some(mut timer) = node.get_tree().create_timer(0.0) {
        timer.call("connect", vslice!["timeout", callable]);
    }
}

fn run_frame() {
    let find = |id: &InstanceId| Gd::<Node>::try_from_instance_id(*id).ok();
    let ids = {
        let mut paused = PAUSED.lock();
        paused.retain(|id| find(id).is_some_and(|it| is_in_paused_tree(&it)));
        if let Some(node) = paused.first().and_then(find) {
            await_frame(&node);
        }
        paused.clone()
    };
    for mut node in ids.iter().filter_map(find) {
        if node.is_processing_internal() && is_stopped_by_pause(&node) {
            node.notify(NodeNotification::INTERNAL_PROCESS);
        }
    }
}

fn is_stopped_by_pause(node: &Node) -> bool {
    let above = ancestors(node).map(|it| it.get_process_mode());
    let mut modes = std::iter::once(node.get_process_mode()).chain(above);
    node.is_inside_tree()
        && !node.can_process()
        && modes.find(|&it| it != ProcessMode::INHERIT) != Some(ProcessMode::DISABLED)
}
