//! Which of the user's materials are drawing a fern or a terrain. A material holds the shape of only one.

use std::collections::BTreeSet;

use godot::obj::InstanceId;
use parking_lot::Mutex;

static CLAIMED: Mutex<BTreeSet<InstanceId>> = Mutex::new(BTreeSet::new());

/// Keeps other nodes from supplying a material, until it is dropped.
pub struct Claim(InstanceId);

impl Claim {
    /// `None` while another node has it.
    pub fn of(material: InstanceId) -> Option<Self> {
        let is_free = CLAIMED.lock().insert(material);
        is_free.then(|| Self(material))
    }

    pub fn material(&self) -> InstanceId {
        self.0
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        CLAIMED.lock().remove(&self.0);
    }
}
