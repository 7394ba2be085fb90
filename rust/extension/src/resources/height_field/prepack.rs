//! Compresses a field's edits in the background, so that a save has little left to do.

use std::sync::{Arc, Weak};

use terrain_core::field::Field;

use crate::platform::workers::Jobs;

/// The frames that it waits after catching up, as a tile that is being dug changes again at once.
const REST: u32 = 30;

#[derive(Default)]
pub(super) struct Prepacker {
    /// A job's result says whether more work is left.
    job: Jobs<bool>,
    /// The field that has no work left.
    done: Weak<Field>,
    rest: u32,
}

impl Prepacker {
    /// For once a frame.
    pub fn follow(&mut self, field: &Arc<Field>) {
        if self.job.take() == Some(true) || self.job.has_failed() {
            (self.done, self.rest) = (Weak::new(), 0);
        }
        self.rest = self.rest.saturating_sub(1);
        let is_due = self.rest == 0 && self.job.outstanding() == 0;
        if is_due && self.done.as_ptr() != Arc::as_ptr(field) && !field.edits.sculpts.is_empty() {
            (self.done, self.rest) = (Arc::downgrade(field), REST);
            let layers = field.edits.sculpts.iter().map(|it| it.sculpt.clone());
            let layers: Vec<_> = layers.collect();
            self.job
                .spawn_idle(move || layers.iter().any(|it| it.prepack()));
        }
    }
}
