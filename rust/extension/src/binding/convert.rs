//! The engine's single-precision types as the double-precision ones of `terrain_core`.

use glam::{DAffine3, DVec2, DVec3};
use godot::prelude::*;

pub fn precise(vector: Vector3) -> DVec3 {
    DVec3::from_array(vector.to_array().map(f64::from))
}

pub fn precise_transform(place: Transform3D) -> DAffine3 {
    let [x, y, z] = place.basis.to_cols().map(precise);
    DAffine3::from_cols(x, y, z, precise(place.origin))
}

pub fn precise_xz(vector: Vector2) -> DVec2 {
    DVec2::from_array(vector.to_array().map(f64::from))
}
