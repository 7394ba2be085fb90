//! What has happened to nodes since a scatter last looked at its exclusions.

use std::sync::Arc;

use godot::classes::Engine;
use godot::prelude::*;
use parking_lot::Mutex;

use crate::binding::connection::Connection;

/// A disabled scatter never looks, and must not gather events without end.
const MAX_EVENTS: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Entered,
    Left,
    Moved,
    Resized,
}

#[derive(Default)]
pub struct Inbox(Mutex<State>);

#[derive(Default)]
struct State {
    events: Vec<(InstanceId, Event)>,
    wake: Option<Box<dyn Fn() + Send>>,
    has_woken: bool,
}

impl Inbox {
    /// `wake` is called for the first move after each [`Self::take`], and must not use the inbox.
    pub fn on_move(&self, wake: impl Fn() + Send + 'static) {
        self.0.lock().wake = Some(Box::new(wake));
    }

    pub fn post(&self, node: InstanceId, event: Event) {
        let mut state = self.0.lock();
        if state.events.len() < MAX_EVENTS {
            state.events.push((node, event));
        }
        if event == Event::Moved && !std::mem::replace(&mut state.has_woken, true) {
            state.wake.iter().for_each(|wake| wake());
        }
    }

    /// Oldest first, or `None` if some may have been dropped.
    pub fn take(&self) -> Option<Vec<(InstanceId, Event)>> {
        let mut state = self.0.lock();
        state.has_woken = false;
        Some(std::mem::take(&mut state.events)).filter(|it| it.len() < MAX_EVENTS)
    }

    /// Posts every node that enters or leaves the tree, until the connections are dropped.
    pub fn listen_to_tree(self: &Arc<Self>) -> Option<[Connection; 2]> {
        let tree = Engine::singleton().get_main_loop()?;
        let tree = tree.try_cast::<SceneTree>().ok()?;
        let signals = [
            ("node_added", Event::Entered),
            ("node_removed", Event::Left),
        ];
        Some(signals.map(|(signal, event)| {
            let inbox = self.clone();
            Connection::new(&tree, signal, move |arguments| {
                if let Some(node) = arguments.first().and_then(|it| it.object_id()) {
                    inbox.post(node, event);
                }
            })
        }))
    }
}
