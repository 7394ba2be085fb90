//! Hears when a node of the user's moves.
//!
//! The engine tells only the node itself and those below it. So the node gets an internal child
//! with no owner, which is not listed, saved or duplicated.

use std::sync::{Arc, OnceLock, Weak};

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use crate::binding::deferred;

/// Tells of a node's moves until it is dropped.
pub struct MoveWatch(Arc<Watch>);

struct Watch {
    on_move: Box<dyn Fn() + Send + Sync>,
    watcher: OnceLock<InstanceId>,
}

fn find(id: InstanceId) -> Option<Gd<Node>> {
    Gd::try_from_instance_id(id).ok()
}

impl MoveWatch {
    pub fn new(node: InstanceId, on_move: impl Fn() + Send + Sync + 'static) -> Self {
        let watch = Arc::new(Watch {
            on_move: Box::new(on_move),
            watcher: OnceLock::new(),
        });
        let weak = Arc::downgrade(&watch);
        // A node may be busy with its children now. The watcher reports a move as it enters the
        // tree, so none is missed in between.
        deferred::run(move || {
            if let (Some(watch), Some(mut node)) = (weak.upgrade(), find(node)) {
                let mut watcher = Gd::from_init_fn(|base| Watcher { watch: weak, base });
                watch.watcher.get_or_init(|| watcher.instance_id());
                watcher.set_notify_transform(true);
                let addition = node.add_child_ex(&watcher);
                addition.internal(InternalMode::BACK).done();
            }
        });
        Self(watch)
    }
}

impl Drop for MoveWatch {
    fn drop(&mut self) {
        if let Some(watcher) = self.0.watcher.get().and_then(|&id| find(id)) {
            deferred::call(&watcher, Gd::free);
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = Node3D, rename = _TerrainMoveWatcher)]
struct Watcher {
    watch: Weak<Watch>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for Watcher {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        match (what, self.watch.upgrade()) {
            (N::TRANSFORM_CHANGED, Some(watch)) => (watch.on_move)(),
            // It has outlived a reload of the library, or a script has copied it.
            (N::ENTER_TREE | N::EXTENSION_RELOADED, None) => self.base_mut().queue_free(),
            _ => {}
        }
    }
}
