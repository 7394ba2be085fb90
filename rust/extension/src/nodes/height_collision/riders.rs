//! What changed ground does to the bodies on it: it carries them up, or wakes them to fall.

use glam::{DAffine3, DVec3, Vec3Swizzles};
use godot::classes::mesh::ArrayType;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{
    Engine, PhysicalBone3D, PhysicsBody3D, PhysicsRayQueryParameters3D, PhysicsServer3D, RayCast3D,
    ShapeCast3D, SoftBody3D, StaticBody3D, VehicleWheel3D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::collision::{Rider, lifts};
use terrain_core::math::{Area, in_reach};

use super::bodies::{Bodies, MARGIN};
use super::rides::{Destination, Rides};
use crate::binding::convert::{precise, precise_transform};
use crate::binding::node_watch::WorldFilter;
use crate::binding::tree::descendants;
use crate::servers::physics::{Kind, Tracked, hulls};
use crate::state::ground::Ground;

/// A body's cast that ends on the ground within this many metres below its shapes is a wheel or a
/// spring that it stands on.
const SUSPENSION: f64 = 1.5;

/// A body that is this many metres from where its speed would have taken it has been placed anew.
const TELEPORT: f64 = 2.0;

/// The ground before and after a change.
pub struct Change<'a> {
    pub node: &'a Gd<StaticBody3D>,
    pub old: &'a Ground,
    pub new: &'a Ground,
    /// Where heights or holes differ.
    pub areas: &'a [Area],
    /// The origin of the field at the end of the last tick.
    pub last_origin: DVec3,
}

/// Which bodies to lift.
#[derive(Clone, Copy, PartialEq)]
pub enum Whom {
    /// Those that were here before the change.
    Residents,
    /// Those that were added or teleported in this tick, perhaps after the change and on purpose
    /// under the new ground. They are lifted unless they have a floor there, and so only at the
    /// end of the tick, when the whole scene has its shapes.
    Newcomers,
}

/// A body as a change finds it.
struct Found {
    id: InstanceId,
    /// Whether the ground under it has changed.
    is_affected: bool,
    is_resident: bool,
    /// Added to its place in the new field, gives that in the old one.
    to_old: DVec3,
    /// Whether the server knows better than the node where it is.
    is_server_ahead: bool,
}

impl Change<'_> {
    pub fn rides(&self, bodies: &mut Bodies, whom: Whom, rides: &mut Rides) {
        let mut world = WorldFilter::of(self.node);
        let present = (bodies.moving.0.values_mut()).filter(|body| world.has(body.viewport));
        let found: Vec<Found> = present.map(|body| self.find(body, rides)).collect();
        if !found.iter().any(|it| it.is_affected) {
            return;
        }
        let (mut riders, mut parts) = (Vec::new(), Vec::new());
        for members in assemblies(found, bodies) {
            let are_residents = members.iter().all(|it| it.is_resident);
            if members.iter().any(|it| it.is_affected) && are_residents == (whom == Whom::Residents)
            {
                let mut rider = Rider::default();
                rider.to_old = members[0].to_old;
                let outline = |it: &Found| {
                    Some((
                        it.id,
                        self.outline(&bodies.moving.0[&it.id], it, &mut rider)?,
                    ))
                };
                parts.push(members.iter().filter_map(outline).collect::<Vec<_>>());
                riders.push(rider);
            }
        }
        let lifts = lifts(&riders, &self.old.field, &self.new.field);
        for ((parts, rider), lift) in parts.into_iter().zip(&riders).zip(lifts) {
            let passes =
                |(id, _): &(InstanceId, Destination)| self.passes_through(&bodies.moving.0[id]);
            if lift == 0.0
                || parts.iter().all(passes)
                || whom == Whom::Newcomers && self.has_floor(rider, &parts)
            {
                continue;
            }
            for (id, mut place) in parts {
                let Some(body) = bodies.moving.0.get_mut(&id) else {
                    continue;
                };
                place.raise(lift as f32);
                body.last_position
                    .iter_mut()
                    .for_each(|it| it.y += lift as f32);
                rides.lifted.push((body.node.clone(), place));
            }
        }
    }

    /// Also has a body over changed ground woken, and that ground renewed.
    fn find(&self, body: &mut Tracked, rides: &mut Rides) -> Found {
        let [_, motion] = body.look();
        let travel = (body.last_position).map_or(DVec3::INFINITY, |last| {
            precise(body.position) - precise(last)
        });
        // In an origin shift a body goes with the ground.
        let [in_world, on_ground] =
            [travel, travel - (self.new.origin - self.last_origin)].map(DVec3::length);
        let seconds = 2.0 * self.node.get_physics_process_delta_time();
        let is_resident =
            in_world.min(on_ground) <= TELEPORT + f64::from(motion.velocity.length()) * seconds;
        let stayed = is_resident && in_world < on_ground;
        let to_old = if stayed {
            self.new.origin - self.old.origin
        } else {
            DVec3::ZERO
        };
        let center = self.new.to_field_xz(motion.position);
        let area = Area::around(center, body.size + MARGIN);
        let has_changed = to_old != DVec3::ZERO || self.areas.iter().any(|it| it.overlaps(area));
        let is_affected = has_changed && in_reach(center);
        if is_affected {
            rides.areas.push(area);
            if let Kind::Simulated(rid) = body.kind {
                rides.woken.push(rid);
            }
        }
        Found {
            id: body.node.instance_id(),
            is_affected,
            is_resident,
            to_old,
            // The node hears of a step, or of a teleport in the server, only in the next tick.
            is_server_ahead: travel == DVec3::ZERO
                || is_resident && f64::from(motion.position.distance_to(body.position)) > TELEPORT,
        }
    }

    /// Adds a body to `rider`, and gives where it is. `None` if the ground cannot move it.
    fn outline(&self, body: &Tracked, found: &Found, rider: &mut Rider) -> Option<Destination> {
        let is_solid = |mask: u32| mask & self.node.get_collision_layer() != 0;
        if let Some(soft) = body.soft_body() {
            let points = is_solid(soft.get_collision_mask()).then(|| soft_points(soft))?;
            (rider.points).extend(points.iter().map(|it| self.new.to_field(it.1)));
            return Some(Destination::Points(soft.get_physics_rid(), points));
        }
        let node = body.node.clone().try_cast::<PhysicsBody3D>().ok()?;
        if (node.clone().try_cast::<PhysicalBone3D>())
            .is_ok_and(|bone| !bone.is_simulating_physics())
        {
            return None;
        }
        let place = match body.kind {
            Kind::Simulated(rid) if found.is_server_ahead => PhysicsServer3D::singleton()
                .body_get_state(rid, BodyState::TRANSFORM)
                .to(),
            _ => node.get_global_transform(),
        };
        if is_solid(node.get_collision_mask()) {
            let in_field = DAffine3::from_translation(-self.new.origin) * precise_transform(place);
            for (hull, at) in hulls(&node.clone().upcast()) {
                rider.add_hull(
                    hull,
                    in_field * precise_transform(at),
                    self.new.field.cell_size,
                );
            }
            let lowest = rider
                .points
                .iter()
                .map(|point| point.y)
                .fold(f64::INFINITY, f64::min);
            let feet = self
                .feet(&node)
                .into_iter()
                .map(|foot| self.new.to_field(foot));
            rider
                .points
                .extend(feet.filter(|foot| foot.y > lowest - SUSPENSION));
        }
        Some(Destination::Body(node.get_rid(), place))
    }

    /// Whether it has a collision exception with the ground.
    fn passes_through(&self, body: &Tracked) -> bool {
        // Godot logs an error for each exception with a body that has since been freed.
        let mut engine = Engine::singleton();
        let printed = engine.is_printing_error_messages();
        engine.set_print_error_messages(false);
        let ground = self.node.clone().upcast::<PhysicsBody3D>();
        let passes = match_class! { body.node.clone(),
            soft @ SoftBody3D => soft.get_collision_exceptions().contains(&ground),
            solid @ PhysicsBody3D => solid.get_collision_exceptions().contains(&ground)
                || ground.get_collision_exceptions().contains(&solid),
            _ => true,
        };
        engine.set_print_error_messages(printed);
        passes
    }

    /// Whether something static lies between a body and the ground as it was.
    fn has_floor(&self, rider: &Rider, parts: &[(InstanceId, Destination)]) -> bool {
        let center = rider.center();
        let old = self.old.field.height((center + rider.to_old).xz());
        let below = center.with_y(center.y.min(old.into()) - TELEPORT);
        let [from, to] = [center, below].map(|at| self.new.to_world(at));
        let space = (self.node.get_world_3d()).and_then(|world| world.get_direct_space_state());
        let Some((mut space, mut query)) = space.zip(PhysicsRayQueryParameters3D::create(from, to))
        else {
            return false;
        };
        let mut passed: Array<Rid> = parts.iter().map(|(_, place)| place.rid()).collect();
        passed.push(self.node.get_rid());
        loop {
            query.set_exclude(&passed);
            let hit = space.intersect_ray(&query);
            let Some(rid) = hit.get("rid").map(|rid| rid.to::<Rid>()) else {
                return false;
            };
            let moves = |it: Gd<Node3D>| !matches!(Tracked::new(it).kind, Kind::Plain);
            if !hit.at("collider").try_to().is_ok_and(moves) {
                return true;
            }
            passed.push(rid);
        }
    }

    /// The bottom of each wheel, and where each cast of the body ends on the ground.
    fn feet(&self, body: &Gd<PhysicsBody3D>) -> Vec<Vector3> {
        let ground = Some(self.node.clone().upcast::<Object>());
        let parts = descendants(body, "Node3D");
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
        parts.into_iter().filter_map(foot).collect()
    }
}

/// The bodies in groups that joints hold together, such as a cart or a ragdoll.
fn assemblies(found: Vec<Found>, bodies: &Bodies) -> impl Iterator<Item = Vec<Found>> + use<> {
    let mut links = FxHashMap::<InstanceId, Vec<InstanceId>>::default();
    let is_body = |id: &InstanceId| bodies.moving.0.contains_key(id);
    let bones = found.iter().filter_map(|it| {
        let bone = bodies.moving.0[&it.id]
            .node
            .clone()
            .try_cast::<PhysicalBone3D>();
        Some([it.id, bone.ok()?.get_parent()?.instance_id()])
    });
    for [one, other] in bodies
        .joined()
        .filter(|ends| ends.iter().all(is_body))
        .chain(bones)
    {
        links.entry(one).or_default().push(other);
        links.entry(other).or_default().push(one);
    }
    let ids: Vec<InstanceId> = found.iter().map(|it| it.id).collect();
    let mut left: FxHashMap<InstanceId, Found> = found.into_iter().map(|it| (it.id, it)).collect();
    let assembly = move |first| {
        let (mut members, mut open) = (Vec::new(), vec![first]);
        while let Some(id) = open.pop() {
            members.extend(left.remove(&id));
            open.extend(links.remove(&id).unwrap_or_default());
        }
        members
    };
    ids.into_iter().map(assembly).filter(|it| !it.is_empty())
}

/// The points that a soft body's faces use. Jolt drops the others.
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
