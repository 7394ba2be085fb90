//! The nodes that need ground, and the tiles that each one claims.

use glam::{DVec2, Vec3Swizzles};
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{Joint3D, PhysicsServer3D, StaticBody3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::math::{Area, Span, in_reach};

use super::rides::{Destination, Rides};
use super::sensors::Sensors;
use super::solid::Solid;
use super::static_body::Neighbours;
use crate::binding::convert::precise;
use crate::binding::node_watch::{NodeWatch, WorldFilter};
use crate::servers::physics::{Kind, Motion, MovingBodies, Tracked};

/// Ground is prepared for this many seconds of travel.
const LOOK_AHEAD: f64 = 0.25;
/// Metres around a body's shapes that must be solid at once: for wheels, rays and a sudden push.
pub const MARGIN: f64 = 2.0;
/// Bounds on a body's size and on the path ahead of it, in cells, against absurd values.
const MAX_SPAN_CELLS: f64 = 480.0;

/// One round of claims.
pub struct Coverage<'a> {
    pub solid: &'a mut Solid,
    pub world: WorldFilter,
    pub layer: u32,
    pub radius: f64,
    /// Seconds.
    pub tick: f64,
}

impl Coverage<'_> {
    pub fn longest(&self) -> f64 {
        MAX_SPAN_CELLS * self.solid.ground().field.cell_size
    }

    /// Claims the tiles around a body or target, and hurries those that it may touch next.
    fn cover(&mut self, id: InstanceId, body: &mut Tracked) {
        if !self.world.has(body.viewport) {
            return;
        }
        let motions = body.look();
        let size = body.size.min(self.longest());
        let ahead = LOOK_AHEAD.max(2.0 * self.tick);
        let wanted = motions.map(|it| self.swept(it, ahead, size + self.radius.max(MARGIN)));
        let distinct = 1 + usize::from(wanted[0] != wanted[1]);
        self.solid.tiles.claim(id, &wanted[..distinct]);
        let [first, second] = motions.map(|it| self.swept(it, 2.0 * self.tick, size + MARGIN));
        self.solid.tiles.hurry(first);
        if second != first {
            self.solid.tiles.hurry(second);
        }
    }

    fn swept(&self, motion: Motion, seconds: f64, reach: f64) -> Span {
        let start = self.solid.ground().to_field_xz(motion.position);
        if !in_reach(start) {
            return Span::EMPTY;
        }
        let travel = Some(precise(motion.velocity).xz() * seconds);
        let travel = travel.filter(|it| it.is_finite()).unwrap_or(DVec2::ZERO);
        let end = start + travel.clamp_length_max(self.longest());
        (self.solid.tiles).tiles_under(Area::around(start, reach).union(Area::around(end, reach)))
    }
}

#[derive(Default)]
pub struct Bodies {
    watch: NodeWatch,
    pub moving: MovingBodies,
    pub sensors: Sensors,
    joints: FxHashMap<InstanceId, Gd<Joint3D>>,
    targets: FxHashMap<InstanceId, Tracked>,
}

impl Bodies {
    /// Finds the nodes that have entered the tree of `node`, and forgets those that have left.
    pub fn update(&mut self, node: &Node) {
        self.admit_arrivals(node);
        self.moving.forget_absent();
        self.sensors.forget_absent();
        self.joints.retain(|_, joint| joint.is_instance_valid());
    }

    pub fn admit_arrivals(&mut self, node: &Node) {
        for node in self.watch.arrivals_3d(node) {
            self.admit(node);
        }
    }

    pub fn admit(&mut self, node: Gd<Node3D>) {
        match node.try_cast::<Joint3D>() {
            Ok(joint) => drop(self.joints.insert(joint.instance_id(), joint)),
            Err(node) => {
                self.sensors.admit(&node);
                self.moving.admit(node);
            }
        }
    }

    pub fn cover_tracked(&mut self, coverage: &mut Coverage) {
        for (&id, body) in &mut self.moving.0 {
            coverage.cover(id, body);
        }
        self.sensors.cover_all(coverage);
    }

    pub fn cover_one(&mut self, id: InstanceId, coverage: &mut Coverage) {
        if let Some(body) = self.moving.0.get_mut(&id) {
            coverage.cover(id, body);
        }
        self.sensors.cover_one(id, coverage);
    }

    /// Those that are `tracked` have their claims already.
    pub fn cover_targets(
        &mut self,
        targets: Vec<Gd<Node3D>>,
        tracked: bool,
        coverage: &mut Coverage,
    ) {
        let mut old = std::mem::take(&mut self.targets);
        for node in targets.into_iter().filter(|node| node.is_inside_tree()) {
            let id = node.instance_id();
            if !(tracked && self.moving.0.contains_key(&id)) {
                let viewport = node.get_viewport().map(|it| it.instance_id());
                let mut target = old.remove(&id).unwrap_or_else(|| Tracked::new(node));
                target.viewport = viewport;
                coverage.cover(id, &mut target);
                self.targets.insert(id, target);
            }
        }
    }

    /// For the end of a tick. Bodies that are `tracked` have just been looked at.
    pub fn note_positions(&mut self, tracked: bool, rides: &Rides) {
        for body in self.moving.0.values_mut() {
            if !tracked {
                body.look();
            }
            body.last_position = Some(body.position);
        }
        for (node, destination) in &rides.lifted {
            if let Destination::Body(_, place) = destination
                && let Some(body) = self.moving.0.get_mut(&node.instance_id())
            {
                body.last_position = Some(place.origin);
            }
        }
    }

    /// The two nodes of each joint that has two.
    pub fn joined(&self) -> impl Iterator<Item = [InstanceId; 2]> {
        let present = |it: &&Gd<Joint3D>| it.is_instance_valid() && it.is_inside_tree();
        self.joints.values().filter(present).filter_map(|joint| {
            let end = |path| Some(joint.get_node_or_null(&path)?.instance_id());
            Some([end(joint.get_node_a())?, end(joint.get_node_b())?])
        })
    }
}

impl Neighbours for Bodies {
    fn sleeping_bodies(&self) -> Vec<Rid> {
        let server = PhysicsServer3D::singleton();
        let present = self
            .moving
            .0
            .values()
            .filter(|body| body.node.is_instance_valid());
        present
            .filter_map(|body| match body.kind {
                Kind::Simulated(rid) => Some(rid),
                _ => None,
            })
            .filter(|&rid| server.body_get_state(rid, BodyState::SLEEPING).booleanize())
            .collect()
    }

    fn is_in_an_area(&self, ground: &Gd<StaticBody3D>) -> bool {
        self.sensors.overlap(ground)
    }
}
