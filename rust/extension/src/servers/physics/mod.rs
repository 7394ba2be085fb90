//! What the nodes that make things solid need to know of the physics server and its bodies.

mod moving_bodies;
mod shapes;
mod ticks;

use godot::classes::ProjectSettings;
use godot::prelude::*;

pub use moving_bodies::{Kind, Motion, MovingBodies, Tracked};
pub use shapes::{Reach, hull, hulls, largest_scale};
pub use ticks::Ticks;

/// The server hides its class behind a wrapper, so the project's setting tells.
pub fn is_jolt() -> bool {
    let engine =
        ProjectSettings::singleton().get_setting_with_override("physics/3d/physics_engine");
    engine == "Jolt Physics".to_variant()
}
