//! Hears when a node of the user's moves.
//!
//! The engine tells only the node itself and those below it. So the node gets an internal child
//! with no owner, which is not listed, saved or duplicated.

use std::sync::{Arc, OnceLock, Weak};

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use super::find;
use super::inbox::{Event, Inbox};
use crate::binding::deferred;

/// Posts the moves of `node` until it is dropped.
pub struct Watch {
    pub node: InstanceId,
    pub inbox: Arc<Inbox>,
    watcher: OnceLock<InstanceId>,
}

impl Watch {
    pub fn new(node: InstanceId, inbox: &Arc<Inbox>) -> Arc<Self> {
        let watch = Arc::new(Self {
            node,
            inbox: inbox.clone(),
            watcher: OnceLock::new(),
        });
        let weak = Arc::downgrade(&watch);
        // A node may be busy with its children now. The watcher reports a move as it enters the
        // tree, so none is missed in between.
        deferred::run(move || {
            if let (Some(watch), Some(mut node)) = (weak.upgrade(), find::<Node>(node)) {
                let mut watcher = Gd::from_init_fn(|base| Watcher { watch: weak, base });
                watch.watcher.get_or_init(|| watcher.instance_id());
                watcher.set_notify_transform(true);
                let addition = node.add_child_ex(&watcher);
                addition.internal(InternalMode::BACK).done();
            }
        });
        watch
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some(watcher) = self.watcher.get().and_then(|&id| find::<Node>(id)) {
            deferred::call(&watcher, Gd::free);
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = Node3D, rename = _TerrainExclusionWatcher)]
struct Watcher {
    watch: Weak<Watch>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for Watcher {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        match (what, self.watch.upgrade()) {
            (N::TRANSFORM_CHANGED, Some(watch)) => watch.inbox.post(watch.node, Event::Moved),
            // It has outlived a reload of the library, or a script has copied it.
            (N::ENTER_TREE | N::EXTENSION_RELOADED, None) => self.base_mut().queue_free(),
            _ => {}
        }
    }
}
