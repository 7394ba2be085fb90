//! Which of the user's materials are drawing a fern or a terrain. A material holds the shape of only one.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use godot::obj::InstanceId;

fn claimed() -> MutexGuard<'static, BTreeSet<InstanceId>> {
    static CLAIMED: Mutex<BTreeSet<InstanceId>> = Mutex::new(BTreeSet::new());
    CLAIMED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps other nodes from supplying a material, until it is dropped.
pub struct Claim(InstanceId);

impl Claim {
    /// `None` while another node has it.
    pub fn of(material: InstanceId) -> Option<Self> {
        let is_free = claimed().insert(material);
        is_free.then(|| Self(material))
    }

    pub fn material(&self) -> InstanceId {
        self.0
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        claimed().remove(&self.0);
    }
}
