//! The moves that changed ground gives to bodies.

use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::prelude::*;
use terrain_core::math::Area;

/// To be carried out with nothing borrowed, since a body's script may answer its move.
#[derive(Default)]
pub struct Rides {
    pub woken: Vec<Rid>,
    pub lifted: Vec<(Gd<Node3D>, Destination)>,
    /// The ground under the bodies, which must not lag behind them.
    pub areas: Vec<Area>,
}

pub enum Destination {
    Body(Rid, Transform3D),
    Points(Rid, Vec<(i32, Vector3)>),
}

impl Destination {
    pub fn rid(&self) -> Rid {
        let (Self::Body(rid, _) | Self::Points(rid, _)) = self;
        *rid
    }

    pub fn raise(&mut self, lift: f32) {
        match self {
            Self::Body(_, place) => place.origin.y += lift,
            Self::Points(_, points) => points.iter_mut().for_each(|it| it.1.y += lift),
        }
    }
}

impl Rides {
    pub fn carry_out(mut self) {
        let mut server = PhysicsServer3D::singleton();
        for body in self.woken {
            server.body_set_state(body, BodyState::SLEEPING, &false.to_variant());
        }
        // Parents first, as moving one moves its children.
        self.lifted
            .sort_by_cached_key(|(node, _)| node.get_path().get_name_count());
        for (mut node, destination) in self.lifted {
            match destination {
                _ if !(node.is_instance_valid() && node.is_inside_tree()) => {}
                Destination::Points(rid, points) => {
                    for (index, position) in points {
                        server.soft_body_move_point(rid, index, position);
                    }
                }
                Destination::Body(rid, place) => {
                    // A kinematic body would get there by moving fast, and throw what it carries.
                    let kinematic = server.body_get_mode(rid) == BodyMode::KINEMATIC;
                    if kinematic {
                        server.body_set_mode(rid, BodyMode::STATIC);
                    }
                    server.body_set_state(rid, BodyState::TRANSFORM, &place.to_variant());
                    if kinematic {
                        server.body_set_mode(rid, BodyMode::KINEMATIC);
                    }
                    node.set_global_transform(place);
                }
            }
        }
    }
}
