//! The rigid bodies that water carries. Its forces are in `terrain_core::water`.

use glam::{DMat3, DVec3, Vec3Swizzles};
use godot::classes::{PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::collision::Hull;
use terrain_core::water::{Body, Float};

use crate::binding::convert::{precise, precise_transform, rounded};
use crate::binding::node_watch::NodeWatch;
use crate::servers::physics::{Reach, hulls, largest_scale};
use crate::state::ground::Ground;

#[derive(Default)]
pub struct Floaters {
    watch: NodeWatch,
    bodies: FxHashMap<InstanceId, (Gd<RigidBody3D>, Reach)>,
}

impl Floaters {
    /// Applies one tick's forces to the bodies in the world of `node`.
    pub fn push(&mut self, node: &Gd<Node3D>, ground: &Ground) {
        let arrivals = self
            .watch
            .arrivals_3d(node)
            .flat_map(Gd::try_cast::<RigidBody3D>);
        (self.bodies).extend(arrivals.map(|it| (it.instance_id(), (it, Reach::default()))));
        (self.bodies).retain(|_, (body, _)| body.is_instance_valid() && body.is_inside_tree());
        if !ground.field.has_water() {
            return;
        }
        let world = node.get_world_3d();
        for (body, reach) in self.bodies.values_mut() {
            let place = body.get_global_transform();
            let at = ground.to_field(place.origin);
            let Some(surface) = ground.field.water_surface(at.xz()) else {
                continue;
            };
            let size =
                reach.of(&body.clone().upcast(), body.get_rid()) * largest_scale(place.basis);
            let is_free =
                body.can_process() && !body.is_freeze_enabled() && body.get_world_3d() == world;
            if is_free && at.y - size < surface.level.into() {
                push(body, place, ground, node.get_physics_process_delta_time());
            }
        }
    }
}

fn push(node: &Gd<RigidBody3D>, place: Transform3D, ground: &Ground, seconds: f64) {
    let Some(mut state) = PhysicsServer3D::singleton().body_get_direct_state(node.get_rid()) else {
        return;
    };
    let float = |(hull, own): (Hull, Transform3D)| {
        let [center, half] = hull.enclosing_box();
        let axes = precise_transform(place * own).matrix3;
        Float {
            center: precise(place.basis * own.origin) + axes * center,
            half_edges: axes * DMat3::from_diagonal(half),
            volume: hull.volume() * axes.determinant().abs(),
        }
    };
    let body = Body {
        floats: hulls(&node.clone().upcast())
            .into_iter()
            .map(float)
            .collect(),
        mass: node.get_mass().into(),
        gravity: (-state.get_total_gravity().y).into(),
        velocity: precise(state.get_velocity_at_local_position(Vector3::ZERO)),
        spin: precise(state.get_angular_velocity()),
    };
    let origin = ground.to_field(place.origin);
    let water = |offset: DVec3| {
        let water = ground.field.water((origin + offset).xz())?;
        Some((f64::from(water.level) - origin.y, water.flow))
    };

    for (offset, force) in body.forces(water, seconds) {
        state
            .apply_force_ex(rounded(force))
            .position(rounded(offset))
            .done();
    }
}
