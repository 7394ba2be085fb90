//! What changed ground does to the bodies on it: it carries them up, or wakes them to fall.

use glam::{DAffine3, DVec3};
use godot::classes::mesh::ArrayType;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{
    PhysicalBone3D, PhysicsBody3D, PhysicsServer3D, RayCast3D, ShapeCast3D, SoftBody3D,
    StaticBody3D, VehicleWheel3D,
};
use godot::prelude::*;
use terrain_core::collision::{Rider, lifts};
use terrain_core::space::{Area, in_reach};

use super::bodies::MARGIN;
use crate::ground::{Ground, precise, precise_transform};
use crate::node_watch::WorldFilter;
use crate::physics::{Kind, MovingBodies, Tracked, hulls};

/// A body's cast that ends on the ground within this many metres below its shapes is a wheel or a
/// spring that it stands on.
const SUSPENSION: f64 = 1.5;

/// The ground before and after a change.
pub struct Change<'a> {
    pub node: &'a Gd<StaticBody3D>,
    pub old: &'a Ground,
    pub new: &'a Ground,
    /// Where heights or holes differ.
    pub areas: &'a [Area],
}

/// To be carried out with nothing borrowed, since a body's script may answer its move.
#[derive(Default)]
pub struct Rides {
    woken: Vec<Rid>,
    lifted: Vec<(Gd<Node3D>, Destination)>,
    /// The ground under the bodies, which must not lag behind them.
    pub areas: Vec<Area>,
}

enum Destination {
    Body(Rid, Transform3D),
    Points(Rid, Vec<(i32, Vector3)>),
}

impl Change<'_> {
    /// `newcomer` was placed after the change.
    pub fn rides(&self, bodies: &mut MovingBodies, newcomer: Option<InstanceId>) -> Rides {
        let (mut rides, mut riders, mut starts) = (Rides::default(), Vec::new(), Vec::new());
        let mut world = WorldFilter::of(self.node);
        for (&id, body) in &mut bodies.0 {
            if Some(id) == newcomer || !world.has(body.viewport) {
                continue;
            }
            let before = body.position;
            let Some((area, to_old)) = self.footprint(body) else {
                continue;
            };
            rides.areas.push(area);
            if let Kind::Simulated(rid) = body.kind {
                rides.woken.push(rid);
            }
            if let Some((start, points)) = self.outline(body, before) {
                riders.push(Rider { points, to_old });
                starts.push((body.node.clone(), start));
            }
        }
        let lifts = lifts(&riders, &self.old.field, &self.new.field);
        for ((node, mut place), lift) in starts.into_iter().zip(lifts).filter(|it| it.1 > 0.0) {
            match &mut place {
                Destination::Body(_, place) => place.origin.y += lift as f32,
                Destination::Points(_, points) => {
                    points.iter_mut().for_each(|it| it.1.y += lift as f32);
                }
            }
            rides.lifted.push((node, place));
        }
        rides
    }

    /// The ground under a body if that has changed, and the offset to its place in the old field.
    fn footprint(&self, body: &mut Tracked) -> Option<(Area, DVec3)> {
        let before = body.position;
        let [_, motion] = body.look();
        let shift = self.new.origin - self.old.origin;
        let travel = before
            .zip(body.position)
            .map(|(old, new)| precise(new) - precise(old));
        // In an origin shift a body goes with the ground.
        let stayed = travel.is_some_and(|travel| travel.length() < travel.distance(shift));
        let center = self.new.to_field_xz(motion.position);
        let area = Area::around(center, body.size + MARGIN);
        let changed = stayed || self.areas.iter().any(|it| it.overlaps(area));
        (changed && in_reach(center)).then_some((area, if stayed { shift } else { DVec3::ZERO }))
    }

    /// Where a body is, and points on it in the field's space. `None` if it passes through ground.
    fn outline(
        &self,
        body: &Tracked,
        before: Option<Vector3>,
    ) -> Option<(Destination, Vec<DVec3>)> {
        if let Some(soft) = body.soft_body() {
            let solid = self.is_solid_for(
                soft.get_collision_mask(),
                soft.clone().get_collision_exceptions(),
            );
            let points = solid.then(|| soft_points(soft))?;
            let outline = points.iter().map(|it| self.new.to_field(it.1)).collect();
            return Some((Destination::Points(soft.get_physics_rid(), points), outline));
        }
        let node = body.node.clone().try_cast::<PhysicsBody3D>().ok()?;
        let follows_skeleton = (node.clone().try_cast::<PhysicalBone3D>())
            .is_ok_and(|bone| !bone.is_simulating_physics());
        let excepted = self.node.clone().get_collision_exceptions().contains(&node);
        if follows_skeleton
            || excepted
            || !self.is_solid_for(node.get_collision_mask(), node.get_collision_exceptions())
        {
            return None;
        }
        // Between a step and the next tick, the server is ahead of a node that no script has moved.
        let simulated = matches!(body.kind, Kind::Simulated(_)) && body.position == before;
        let place = match simulated {
            true => PhysicsServer3D::singleton()
                .body_get_state(node.get_rid(), BodyState::TRANSFORM)
                .to(),
            false => node.get_global_transform(),
        };
        let in_field = DAffine3::from_translation(-self.new.origin) * precise_transform(place);
        let mut points = Vec::new();
        for (hull, at) in hulls(&node.clone().upcast()) {
            let spacing = self.new.field.cell_size / 2.0;
            hull.points(in_field * precise_transform(at), spacing, &mut points);
        }
        let lowest = points.iter().map(|point| point.y).reduce(f64::min)?;
        let feet = self
            .feet(&node)
            .into_iter()
            .map(|foot| self.new.to_field(foot));
        points.extend(feet.filter(|foot| foot.y > lowest - SUSPENSION));
        Some((Destination::Body(node.get_rid(), place), points))
    }

    fn is_solid_for(&self, mask: u32, exceptions: Array<Gd<PhysicsBody3D>>) -> bool {
        mask & self.node.get_collision_layer() != 0
            && !exceptions.contains(&self.node.clone().upcast::<PhysicsBody3D>())
    }

    /// The bottom of each wheel, and where each cast of the body ends on the ground.
    fn feet(&self, body: &Gd<PhysicsBody3D>) -> Vec<Vector3> {
        let ground = Some(self.node.clone().upcast::<Object>());
        let parts = body
            .find_children_ex("*")
            .type_("Node3D")
            .owned(false)
            .done();
        let foot = |part: Gd<Node>| {
            match_class! { part,
                wheel @ VehicleWheel3D => Some(match wheel.is_in_contact() {
                    true => wheel.get_contact_point(),
                    false => wheel.get_global_position() + Vector3::DOWN * wheel.get_radius(),
                }),
                ray @ RayCast3D => (ray.is_colliding() && ray.get_collider() == ground)
                    .then(|| ray.get_collision_point()),
                cast @ ShapeCast3D => (0..cast.get_collision_count())
                    .find(|&hit| cast.get_collider(hit) == ground)
                    .map(|hit| cast.get_collision_point(hit)),
                _ => None,
            }
        };
        parts.iter_shared().filter_map(foot).collect()
    }
}

/// Those of its faces: Jolt drops the others.
fn soft_points(soft: &Gd<SoftBody3D>) -> Vec<(i32, Vector3)> {
    let arrays = soft.get_mesh().map(|mesh| mesh.surface_get_arrays(0));
    let indices = arrays.and_then(|it| it.get(ArrayType::INDEX.ord() as usize));
    let indices = indices.and_then(|it| it.try_to::<PackedInt32Array>().ok());
    let mut indices = indices.unwrap_or_default().to_vec();
    indices.sort_unstable();
    indices.dedup();
    let (server, rid) = (PhysicsServer3D::singleton(), soft.get_physics_rid());
    let point = |index| {
        (
            index,
            server.soft_body_get_point_global_position(rid, index),
        )
    };
    indices.into_iter().map(point).collect()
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
