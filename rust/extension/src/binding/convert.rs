//! The engine's types as those of `terrain_core`, and back.
//!
//! `precise` gives glam's `f64` types and `plain` its `f32` ones. `engine` and `rounded` go back.

use glam::{Affine3A, DAffine3, DVec2, DVec3, Mat3, Vec3};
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

pub fn engine(vector: Vec3) -> Vector3 {
    Vector3::from_array(vector.to_array())
}

pub fn rounded(vector: DVec3) -> Vector3 {
    engine(vector.as_vec3())
}

pub fn plain(vector: Vector3) -> Vec3 {
    Vec3::from_array(vector.to_array())
}

pub fn plain_transform(place: Transform3D) -> Affine3A {
    Affine3A::from_mat3_translation(plain_basis(place.basis), plain(place.origin))
}

pub fn plain_basis(basis: Basis) -> Mat3 {
    Mat3::from_cols_array_2d(&basis.to_cols().map(|it| it.to_array()))
}

pub fn engine_basis(basis: Mat3) -> Basis {
    Basis::from_cols(
        engine(basis.x_axis),
        engine(basis.y_axis),
        engine(basis.z_axis),
    )
}

/// Godot has no unsigned array, so a scene stores these as signed numbers.
pub fn pack_words(words: impl IntoIterator<Item = u64>) -> PackedInt64Array {
    words.into_iter().map(u64::cast_signed).collect()
}

pub fn unpack_words(stored: &PackedInt64Array) -> Vec<u64> {
    bytemuck::cast_slice(stored.as_slice()).to_vec()
}
