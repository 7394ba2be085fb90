//! A mesh of water in the rendering server.

use terrain_core::meshes::WaterMesh;

use crate::servers::instance::Instance;

/// The shader may move vertices by up to `margin`.
pub fn instance_of(water: &WaterMesh, margin: f32) -> Instance {
    Instance::new(
        &water.triangles,
        &[&water.shapes, &water.looks],
        &[],
        margin,
    )
}
