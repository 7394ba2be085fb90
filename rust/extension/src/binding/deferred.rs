//! Work that waits for the end of the current frame or physics tick.
//!
//! The engine's queue holds only a method's name and a ticket. A Rust callable that waited there
//! while the editor reloaded the library would call into code that has gone.

use std::collections::BTreeMap;

use godot::prelude::*;
use parking_lot::Mutex;

static QUEUE: Mutex<Option<Queue>> = Mutex::new(None);

struct Queue {
    receiver: InstanceId,
    last_ticket: i64,
    waiting: BTreeMap<i64, Box<dyn FnOnce() + Send>>,
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = Object, rename = _TerrainDeferred)]
struct Receiver {}

#[godot_api]
impl Receiver {
    /// Gives the add-on's scripts `signals::emit`.
    #[func]
    fn emit_safely(node: Gd<Object>, signal: String, argument: Variant) {
        crate::binding::signals::emit(node.instance_id(), &signal, &[argument]);
    }

    #[func]
    fn redeem(ticket: i64) {
        let work = QUEUE
            .lock()
            .as_mut()
            .and_then(|it| it.waiting.remove(&ticket));
        if let Some(work) = work {
            work();
        }
    }
}

pub fn open() {
    *QUEUE.lock() = Some(Queue {
        receiver: Receiver::new_alloc().instance_id(),
        last_ticket: 0,
        waiting: BTreeMap::new(),
    });
}

/// Drops the work that is waiting. The engine skips calls to a freed object.
pub fn close() {
    let closed = QUEUE.lock().take();
    if let Some(closed) = closed {
        Gd::<Object>::from_instance_id(closed.receiver).free();
    }
}

/// Runs `work` after every script has had its turn.
pub fn run(work: impl FnOnce() + Send + 'static) {
    if let Some(queue) = QUEUE.lock().as_mut() {
        queue.last_ticket += 1;
        queue.waiting.insert(queue.last_ticket, Box::new(work));
        Gd::<Object>::from_instance_id(queue.receiver)
            .call_deferred("redeem", vslice![queue.last_ticket]);
    }
}

/// Like [`run`], unless `object` is freed first. The binding's own `run_deferred` panics then.
pub fn call<T: GodotClass>(object: &Gd<T>, work: fn(Gd<T>)) {
    call_by_id(object.instance_id(), work);
}

/// Like [`call`], for a caller that has only the object's id.
pub fn call_by_id<T: GodotClass>(id: InstanceId, work: impl FnOnce(Gd<T>) + Send + 'static) {
    run(move || {
        if let Ok(object) = Gd::try_from_instance_id(id) {
            work(object);
        }
    });
}
