//! The outline and size of a body's collision shapes.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::DVec3;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionObject3D, ConcavePolygonShape3D, ConvexPolygonShape3D,
    CylinderShape3D, PhysicsServer3D, SeparationRayShape3D, Shape3D, SphereShape3D,
};
use godot::prelude::*;
use rustc_hash::FxHasher;
use terrain_core::collision::Hull;

use crate::binding::connection::Connection;
use crate::binding::convert::precise;

/// `None` for the shapes that only static bodies have.
pub fn hull(shape: Gd<Shape3D>) -> Option<Hull> {
    let around = |points: &[Vector3]| {
        let points = || points.iter().copied().map(precise);
        let (min, max) = (points().reduce(DVec3::min)?, points().reduce(DVec3::max)?);
        Some(Hull::Box {
            center: (min + max) / 2.0,
            half: (max - min) / 2.0,
        })
    };
    let capsule = |radius: f32, height: f32| Hull::Capsule {
        radius: radius.into(),
        half: f64::from(height) / 2.0,
    };
    match_class! { shape,
        it @ CapsuleShape3D => Some(capsule(it.get_radius(), it.get_height())),
        it @ SphereShape3D => Some(capsule(it.get_radius(), 2.0 * it.get_radius())),
        it @ BoxShape3D => around(&[it.get_size() / -2.0, it.get_size() / 2.0]),
        it @ CylinderShape3D => Some(Hull::Cylinder {
            radius: it.get_radius().into(),
            half: f64::from(it.get_height()) / 2.0,
        }),
        it @ ConvexPolygonShape3D => around(it.get_points().as_slice()),
        it @ ConcavePolygonShape3D => around(it.get_faces().as_slice()),
        it @ SeparationRayShape3D => around(&[Vector3::ZERO, Vector3::BACK * it.get_length()]),
        _ => None,
    }
}

/// Each shape with its owner.
fn shapes(body: &Gd<CollisionObject3D>) -> Vec<(Gd<Shape3D>, u32)> {
    let owners = body.clone().get_shape_owners();
    let of_owner = |&owner: &i32| {
        let (owner, count) = (owner as u32, body.shape_owner_get_shape_count(owner as u32));
        (0..count).filter_map(move |at| Some((body.shape_owner_get_shape(owner, at)?, owner)))
    };
    owners.as_slice().iter().flat_map(of_owner).collect()
}

/// The outline of each enabled shape, and its place in the body.
pub fn hulls(body: &Gd<CollisionObject3D>) -> Vec<(Hull, Transform3D)> {
    let enabled = (shapes(body).into_iter()).filter(|it| !body.is_shape_owner_disabled(it.1));
    enabled
        .filter_map(|(shape, owner)| Some((hull(shape)?, body.shape_owner_get_transform(owner))))
        .collect()
}

/// The distance from a body's origin to the end of its shapes, measured again when they change.
#[derive(Default)]
pub struct Reach {
    metres: f64,
    /// A hash of which shapes the body has, and where. No signal tells of that.
    fingerprint: u64,
    resized: Arc<AtomicBool>,
    connections: Vec<Connection>,
}

impl Reach {
    pub fn of(&mut self, body: &Gd<Node3D>, rid: Rid) -> f64 {
        let (server, mut hasher) = (PhysicsServer3D::singleton(), FxHasher::default());
        for index in 0..server.body_get_shape_count(rid) {
            let Transform3D { basis, origin } = server.body_get_shape_transform(rid, index);
            let [x, y, z] = basis.rows;
            let place = [x, y, z, origin].map(|row| row.to_array().map(f32::to_bits));
            (server.body_get_shape(rid, index), place).hash(&mut hasher);
        }
        let moved = std::mem::replace(&mut self.fingerprint, hasher.finish()) != hasher.finish();
        if self.resized.swap(false, Ordering::Relaxed) || moved {
            self.measure(&body.clone().cast());
        }
        self.metres
    }

    fn measure(&mut self, body: &Gd<CollisionObject3D>) {
        self.metres = 0.0;
        let shapes = shapes(body);
        self.connections.clear();
        // Disabled ones too, which may be enabled in the middle of a tick.
        for (shape, owner) in shapes {
            let resized = self.resized.clone();
            let note = move |_: &[&Variant]| resized.store(true, Ordering::Relaxed);
            self.connections
                .push(Connection::new(&shape, "changed", note));
            let place = body.shape_owner_get_transform(owner);
            let reach = hull(shape).map_or(0.0, Hull::reach) * largest_scale(place.basis);
            self.metres = self.metres.max(precise(place.origin).length() + reach);
        }
    }
}

pub fn largest_scale(basis: Basis) -> f64 {
    let squares = basis.to_cols().map(Vector3::length_squared);
    f64::from(squares[0].max(squares[1]).max(squares[2]).sqrt())
}
