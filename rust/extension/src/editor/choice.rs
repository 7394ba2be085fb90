//! What was clicked in the palette, on its way to the brush.

use godot::prelude::*;
use parking_lot::Mutex;

#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    /// An index into the terrain's ground layers.
    Layer(i64),
    /// A child of a `TerrainScatter`.
    Plant(InstanceId),
}

static CLICKED: Mutex<Option<Choice>> = Mutex::new(None);

impl Choice {
    pub fn offer(self) {
        *CLICKED.lock() = Some(self);
    }

    /// What was clicked since the last call.
    pub fn take() -> Option<Self> {
        CLICKED.lock().take()
    }
}
