//! Resources as the servers name them.

use godot::prelude::*;

/// The servers take the invalid RID for "none".
pub fn rid_of(resource: Option<&Gd<impl Inherits<Resource>>>) -> Rid {
    resource.map_or(Rid::Invalid, |it| it.clone().upcast::<Resource>().get_rid())
}

/// The rendering scenario of the world that `node` is in, if any.
pub fn scenario_of(node: &Node3D) -> Rid {
    node.get_world_3d()
        .map_or(Rid::Invalid, |it| it.get_scenario())
}
