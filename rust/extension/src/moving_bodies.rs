//! The physics bodies of a scene tree that can move, and so need something solid around them.

use std::sync::mpsc::{Receiver, channel};

use godot::classes::physics_server_3d::BodyState;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CharacterBody3D, CollisionObject3D, ConvexPolygonShape3D,
    CylinderShape3D, PhysicalBone3D, PhysicsServer3D, RigidBody3D, Shape3D, SoftBody3D,
    SphereShape3D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::connection::Connection;

/// A place that a node is at, or is about to be at.
#[derive(Clone, Copy)]
pub struct Motion {
    pub position: Vector3,
    pub velocity: Vector3,
}

pub enum Kind {
    /// Moved by the physics server.
    Simulated(Rid),
    Character(Gd<CharacterBody3D>),
    Soft(Gd<SoftBody3D>),
    Plain,
}

pub struct Tracked {
    pub node: Gd<Node3D>,
    pub kind: Kind,
    /// Metres from its origin to the end of its shapes, and when to measure that again.
    pub size: f64,
    measure_in: u32,
}

impl Tracked {
    pub fn new(node: Gd<Node3D>) -> Self {
        let kind = match_class! { node.clone(),
            body @ RigidBody3D => Kind::Simulated(body.get_rid()),
            bone @ PhysicalBone3D => Kind::Simulated(bone.get_rid()),
            character @ CharacterBody3D => Kind::Character(character),
            soft @ SoftBody3D => Kind::Soft(soft),
            _ => Kind::Plain,
        };
        Self {
            node,
            kind,
            size: 0.0,
            measure_in: 0,
        }
    }

    /// Two places, since a teleport reaches the node and the server at different times.
    pub fn motions(&self) -> [Motion; 2] {
        let at = |position, velocity| Motion { position, velocity };
        let position = self.node.get_global_position();
        match &self.kind {
            Kind::Simulated(body) => {
                let server = PhysicsServer3D::singleton();
                let velocity = server
                    .body_get_state(*body, BodyState::LINEAR_VELOCITY)
                    .try_to()
                    .unwrap_or_default();
                let place = server
                    .body_get_state(*body, BodyState::TRANSFORM)
                    .try_to::<Transform3D>();
                [
                    at(position, velocity),
                    at(place.map_or(position, |place| place.origin), velocity),
                ]
            }
            Kind::Character(character) => [at(position, character.get_velocity()); 2],
            Kind::Soft(soft) => {
                let bounds =
                    PhysicsServer3D::singleton().soft_body_get_bounds(soft.get_physics_rid());
                [
                    at(position, Vector3::ZERO),
                    at(bounds.center(), Vector3::ZERO),
                ]
            }
            Kind::Plain => [at(position, Vector3::ZERO); 2],
        }
    }

    pub fn measure(&mut self) {
        if self.measure_in == 0 {
            // Shapes seldom change. Spread over the ticks, so that no one tick measures them all.
            self.measure_in = 120 + (self.node.instance_id().to_i64() % 61).unsigned_abs() as u32;
            self.size = f64::from(match &self.kind {
                Kind::Soft(soft) => soft.get_aabb().size.length() / 2.0,
                _ => self
                    .node
                    .clone()
                    .try_cast()
                    .map_or(0.0, |body| body_reach(&body)),
            });
        }
        self.measure_in -= 1;
    }
}

fn body_reach(body: &Gd<CollisionObject3D>) -> f32 {
    let mut reach = 0.0_f32;
    for owner in body
        .clone()
        .get_shape_owners()
        .as_slice()
        .iter()
        .map(|&owner| owner as u32)
    {
        let place = body.shape_owner_get_transform(owner);
        let scale = place.basis.get_scale().abs();
        for shape in (0..body.shape_owner_get_shape_count(owner))
            .filter_map(|at| body.shape_owner_get_shape(owner, at))
        {
            reach = reach.max(
                place.origin.length() + shape_reach(shape) * scale.x.max(scale.y).max(scale.z),
            );
        }
    }
    reach
}

fn shape_reach(shape: Gd<Shape3D>) -> f32 {
    match_class! { shape,
        cuboid @ BoxShape3D => cuboid.get_size().length() / 2.0,
        sphere @ SphereShape3D => sphere.get_radius(),
        capsule @ CapsuleShape3D => capsule.get_height() / 2.0,
        cylinder @ CylinderShape3D => cylinder.get_radius().hypot(cylinder.get_height() / 2.0),
        hull @ ConvexPolygonShape3D => hull.get_points().as_slice().iter().map(|at| at.length()).fold(0.0, f32::max),
        _ => 0.0,
    }
}

#[derive(Default)]
pub struct MovingBodies {
    /// In every world of the tree, as of the last [`Self::watch`].
    pub found: FxHashMap<InstanceId, Tracked>,
    arrivals: Option<(Connection, Receiver<InstanceId>)>,
}

impl MovingBodies {
    /// Finds the moving bodies of `node`'s tree and keeps finding new ones, or forgets them all.
    pub fn watch(&mut self, node: &Node, enabled: bool) {
        if !enabled {
            self.arrivals = None;
            self.found.clear();
            return;
        }
        let mut new: Vec<Gd<Node>> = Vec::new();
        let (_, arrivals) = self.arrivals.get_or_insert_with(|| {
            let tree = node.get_tree();
            if let Some(root) = tree.get_root() {
                new.extend(
                    root.find_children_ex("*")
                        .type_("Node3D")
                        .owned(false)
                        .done()
                        .iter_shared(),
                );
            }
            let (sender, arrivals) = channel();
            (
                Connection::to_channel(&tree, "node_added", sender),
                arrivals,
            )
        });
        new.extend(
            arrivals
                .try_iter()
                .filter_map(|id| Gd::try_from_instance_id(id).ok()),
        );
        for body in new
            .into_iter()
            .filter_map(|node| node.try_cast().ok())
            .map(Tracked::new)
        {
            if !matches!(body.kind, Kind::Plain) {
                self.found.insert(body.node.instance_id(), body);
            }
        }
        self.found
            .retain(|_, body| body.node.is_instance_valid() && body.node.is_inside_tree());
    }
}
