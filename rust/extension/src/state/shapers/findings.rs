//! What is wrong with a stamp or a path. It is logged when the ground is next asked for, as until then
//! a script may still be setting the node up.

use std::sync::Arc;

use godot::prelude::*;
use parking_lot::Mutex;

use crate::binding::deferred;
use crate::binding::problems::Problems;

#[derive(Clone, Default)]
pub struct Findings(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// The node and its name. `None` while it is in no tree.
    node: Option<(InstanceId, String)>,
    found: Problems,
    reported: Problems,
}

impl Findings {
    pub(super) fn set(&self, node: Option<&Gd<Node3D>>, found: Problems) {
        let mut state = self.0.lock();
        state.node = node.map(|it| (it.instance_id(), it.get_name().to_string()));
        state.found = found;
    }

    /// Any thread may call it.
    pub(super) fn report(&self, more: Option<String>) {
        let mut state = self.0.lock();
        let Some((node, name)) = state.node.clone() else {
            return;
        };
        let mut found = state.found.clone();
        found.0.extend(more);
        let mut last = std::mem::replace(&mut state.reported, found.clone());
        // A logger may be a script.
        drop(state);
        if last.report(found, || name.clone()) {
            deferred::call_by_id(node, |mut it: Gd<Node>| it.update_configuration_warnings());
        }
    }

    pub fn warnings(&self) -> PackedStringArray {
        self.0.lock().reported.lines().collect()
    }
}
