//! The physics bodies of a scene tree that can move, and so need something solid around them.

use godot::classes::physics_server_3d::BodyState;
use godot::classes::{CharacterBody3D, PhysicalBone3D, PhysicsServer3D, RigidBody3D, SoftBody3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::shapes::{Reach, largest_scale};

/// A place that a node is at, or is about to be at.
#[derive(Clone, Copy)]
pub struct Motion {
    pub position: Vector3,
    pub velocity: Vector3,
}

pub enum Kind {
    /// Moved by the physics server.
    Simulated(Rid),
    Character(Gd<CharacterBody3D>, Rid),
    Soft(Gd<SoftBody3D>),
    Plain,
}

pub struct Tracked {
    pub node: Gd<Node3D>,
    pub kind: Kind,
    pub viewport: Option<InstanceId>,
    /// Metres from its origin to the end of its shapes, as of [`Self::look`].
    pub size: f64,
    /// Where it was then.
    pub position: Vector3,
    /// Where it was at the end of the last tick, if it was there.
    pub last_position: Option<Vector3>,
    reach: Reach,
}

impl Tracked {
    pub fn new(node: Gd<Node3D>) -> Self {
        let kind = match_class! { node.clone(),
            body @ RigidBody3D => Kind::Simulated(body.get_rid()),
            bone @ PhysicalBone3D => Kind::Simulated(bone.get_rid()),
            character @ CharacterBody3D => Kind::Character(character.clone(), character.get_rid()),
            soft @ SoftBody3D => Kind::Soft(soft),
            _ => Kind::Plain,
        };
        Self {
            viewport: node.get_viewport().map(|it| it.instance_id()),
            node,
            kind,
            size: 0.0,
            position: Vector3::ZERO,
            last_position: None,
            reach: Reach::default(),
        }
    }

    /// Measures it, and gives two places, since a teleport reaches the node and the server at
    /// different times.
    pub fn look(&mut self) -> [Motion; 2] {
        let at = |position, velocity| Motion { position, velocity };
        let place = self.node.get_global_transform();
        let scale = largest_scale(place.basis);
        let server = PhysicsServer3D::singleton();
        let motions = match &self.kind {
            &Kind::Simulated(body) => {
                self.size = self.reach.of(&self.node, body) * scale;
                let velocity = server.body_get_state(body, BodyState::LINEAR_VELOCITY);
                let velocity = velocity.try_to().unwrap_or_default();
                let simulated = server.body_get_state(body, BodyState::TRANSFORM);
                let simulated = simulated.try_to().unwrap_or(place);
                [at(place.origin, velocity), at(simulated.origin, velocity)]
            }
            Kind::Character(character, body) => {
                self.size = self.reach.of(&self.node, *body) * scale;
                [at(place.origin, character.get_velocity()); 2]
            }
            Kind::Soft(soft) if is_simulated(soft) => {
                let bounds = server.soft_body_get_bounds(soft.get_physics_rid());
                self.size = f64::from(bounds.size.length()) / 2.0;
                // The node stays at the origin, and its transform moves the points once.
                [at(place * bounds.center(), Vector3::ZERO); 2]
            }
            Kind::Soft(_) | Kind::Plain => [at(place.origin, Vector3::ZERO); 2],
        };
        self.position = motions[0].position;
        motions
    }

    /// Whether it has points that the server can be asked about, if it is a soft body.
    pub fn soft_body(&self) -> Option<&Gd<SoftBody3D>> {
        match &self.kind {
            Kind::Soft(soft) if is_simulated(soft) => Some(soft),
            _ => None,
        }
    }
}

/// Jolt logs an error for each question about a soft body that it does not simulate.
fn is_simulated(soft: &Gd<SoftBody3D>) -> bool {
    use godot::classes::soft_body_3d::DisableMode;
    let kept = soft.get_disable_mode() == DisableMode::KEEP_ACTIVE;
    soft.get_mesh().is_some() && (kept || soft.can_process() || soft.get_tree().is_paused())
}

/// The moving bodies in every world of a scene tree.
#[derive(Default)]
pub struct MovingBodies(pub FxHashMap<InstanceId, Tracked>);

impl MovingBodies {
    /// Takes on `node` if it is a moving body.
    pub fn admit(&mut self, node: Gd<Node3D>) {
        let body = Tracked::new(node);
        if !matches!(body.kind, Kind::Plain) {
            self.0.insert(body.node.instance_id(), body);
        }
    }

    pub fn forget_absent(&mut self) {
        self.0
            .retain(|_, body| body.node.is_instance_valid() && body.node.is_inside_tree());
    }
}
