//! An occluder in the rendering server.

use godot::classes::{ArrayOccluder3D, RenderingServer};
use godot::prelude::*;
use terrain_core::meshes::Triangles;

use crate::binding::convert::engine;

pub struct Instance {
    rid: Rid,
    pub occluder: Gd<ArrayOccluder3D>,
    /// The corner and the visibility that the renderer has. Setting either makes it rebuild.
    state: Option<(Vector3, bool)>,
}

impl Instance {
    pub fn new(triangles: &Triangles, scenario: Rid) -> Self {
        let mut occluder = ArrayOccluder3D::new_gd();
        let indices = PackedInt32Array::from(&triangles.indices[..]);
        let vertices = triangles.vertices.iter().copied().map(engine);
        occluder.set_arrays(&vertices.collect(), &indices);
        let mut server = RenderingServer::singleton();
        let rid = server.instance_create2(occluder.get_rid(), scenario);
        Self {
            rid,
            occluder,
            state: None,
        }
    }

    pub fn show(&mut self, corner: Vector3, visible: bool) {
        if self.state.replace((corner, visible)) != Some((corner, visible)) {
            let mut server = RenderingServer::singleton();
            server.instance_set_transform(self.rid, Transform3D::new(Basis::IDENTITY, corner));
            server.instance_set_visible(self.rid, visible);
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
    }
}
