//! Emits a node's signals so that a handler may free it.

use godot::classes::object::ConnectFlags;
use godot::prelude::*;

/// Call it with nothing borrowed. Godot's own `emit_signal` writes to the emitter after each
/// handler, and so to freed memory once one has freed the node or its parent.
pub fn emit(node: InstanceId, signal: &str, arguments: &[Variant]) {
    let find = || Gd::<Object>::try_from_instance_id(node).ok();
    let Some(emitter) = find().filter(|it| !it.is_blocking_signals()) else {
        return;
    };
    for connection in emitter.get_signal_connection_list(signal).iter_shared() {
        let callable: Callable = connection.at("callable").to();
        let flags: ConnectFlags = connection.at("flags").to();
        let mut arguments = arguments.to_vec();
        // An earlier handler may have emitted it again, and used a one-shot up.
        if let Some(mut emitter) = find() {
            if !emitter.is_connected(signal, &callable) {
                continue;
            } else if flags.is_set(ConnectFlags::ONE_SHOT) {
                emitter.disconnect(signal, &callable);
            }
        }
        if flags.is_set(ConnectFlags::APPEND_SOURCE_OBJECT) {
            let unbound = callable
                .to_variant()
                .call("get_unbound_arguments_count", &[]);
            arguments.insert(
                arguments.len().saturating_sub(unbound.to::<u32>() as usize),
                find().to_variant(),
            );
        }
        if callable.is_valid() {
            // Through a stand-in, so that Godot defers the call and reports a wrong signature.
            let mut relay = RefCounted::new_gd();
            relay.add_user_signal(signal);
            let deferred = (flags.ord() & ConnectFlags::DEFERRED.ord()) as i64;
            relay.call("connect", vslice![signal, callable, deferred]);
            relay.emit_signal(signal, &arguments);
        }
    }
}
