//! A connection to a signal that borrows no object.

use std::sync::mpsc::Sender;

use godot::prelude::*;

/// Disconnects when dropped, so that no callable outlives a reload of the library.
pub struct Connection {
    source: InstanceId,
    signal: &'static str,
    callable: Callable,
}

impl Connection {
    pub fn new(
        source: &Gd<impl Inherits<Object>>,
        signal: &'static str,
        handler: impl FnMut(&[&Variant]) + Send + Sync + 'static,
    ) -> Self {
        let callable = Callable::from_sync_fn(signal, handler);
        // The binding keeps a list of what its own `connect` has joined, and warns about it whenever
        // the editor unloads the library. Dropping disconnects, so the list is not needed.
        let arguments = [signal.to_variant(), callable.to_variant()];
        source.clone().upcast().call("connect", &arguments);
        Self {
            source: source.instance_id(),
            signal,
            callable,
        }
    }

    /// Sends the identity of the object that the signal passes first.
    pub fn to_channel(
        source: &Gd<impl Inherits<Object>>,
        signal: &'static str,
        sender: Sender<InstanceId>,
    ) -> Self {
        Self::new(source, signal, move |arguments| {
            if let Some(id) = arguments.first().and_then(|object| object.object_id()) {
                // The receiver is dropped together with this connection.
                let _ = sender.send(id);
            }
        })
    }

    /// Keeps `slot` connected to `source`, and connects again only when that is another object.
    pub fn follow(
        slot: &mut Option<Self>,
        source: Option<&Gd<impl Inherits<Object>>>,
        signal: &'static str,
        handler: impl FnMut(&[&Variant]) + Send + Sync + 'static,
    ) {
        if slot.as_ref().map(|it| it.source) != source.map(Gd::instance_id) {
            *slot = source.map(|source| Self::new(source, signal, handler));
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Ok(mut source) = Gd::<Object>::try_from_instance_id(self.source) {
            source.disconnect(self.signal, &self.callable);
        }
    }
}
