//! The nodes that need ground, and the tiles that each one claims.

use glam::Vec3Swizzles;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{PhysicsServer3D, StaticBody3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::collision::{TILE_CELLS, tiles_under};
use terrain_core::space::{Area, Span, in_reach};

use super::solid::Solid;
use crate::ground::{self, Ground};
use crate::moving_bodies::{Kind, Motion, MovingBodies, Tracked};

/// Ground is prepared for this many seconds of travel.
const LOOK_AHEAD: f64 = 0.25;
/// Metres around a body's shapes that must be solid at once: for wheels, rays and a sudden push.
const MARGIN: f64 = 2.0;
/// Bounds on a body's size and on the path ahead of it, in tiles, against absurd values.
const MAX_SPAN_TILES: f64 = 16.0;

#[derive(Default)]
pub struct Bodies {
    moving: MovingBodies,
    targets: FxHashMap<InstanceId, Tracked>,
}

impl Bodies {
    pub fn watch(&mut self, node: &Node, enabled: bool) {
        self.moving.watch(node, enabled);
    }

    /// Claims the tiles around every body and target, and builds those that it may touch next.
    pub fn cover(
        &mut self,
        node: &Gd<StaticBody3D>,
        targets: impl Iterator<Item = Gd<Node3D>>,
        radius: f64,
        solid: &mut Solid,
    ) {
        let mut old = std::mem::take(&mut self.targets);
        for target in
            targets.filter(|target| !self.moving.found.contains_key(&target.instance_id()))
        {
            let id = target.instance_id();
            self.targets
                .insert(id, old.remove(&id).unwrap_or_else(|| Tracked::new(target)));
        }

        let (world, ground) = (node.get_world_3d(), solid.ground().clone());
        let tick = node.get_physics_process_delta_time().max(1.0 / 60.0);
        let longest = MAX_SPAN_TILES * TILE_CELLS as f64 * ground.field.cell_size;
        for (&id, body) in self.moving.found.iter_mut().chain(&mut self.targets) {
            if !body.node.is_inside_tree() || body.node.get_world_3d() != world {
                continue;
            }
            body.measure();
            let reach = body.size.min(longest) + MARGIN;
            let swept = |motion: Motion, seconds: f64, reach: f64| {
                let start = ground.to_field_xz(motion.position);
                let travel = ground::precise(motion.velocity).xz() * seconds;
                let end = start
                    + if travel.is_finite() {
                        travel.clamp_length_max(longest)
                    } else {
                        glam::DVec2::ZERO
                    };
                let area = Area::around(start, reach).union(Area::around(end, reach));
                if in_reach(start) {
                    tiles_under(area, ground.field.cell_size)
                } else {
                    Span::EMPTY
                }
            };
            let motions = body.motions();
            let wanted = motions.map(|motion| {
                swept(
                    motion,
                    LOOK_AHEAD.max(2.0 * tick),
                    reach.max(reach - MARGIN + radius),
                )
            });
            solid.claim(id, wanted);
            for motion in motions {
                solid.ensure(swept(motion, 2.0 * tick, reach));
            }
        }
        solid.drop_absent_claims();
    }

    /// A sleeping body would hang in the air where the ground has sunk.
    pub fn wake(&self, changes: &[Area], ground: &Ground) {
        if changes.is_empty() {
            return;
        }
        for body in self
            .moving
            .found
            .values()
            .chain(self.targets.values())
            .filter(|body| body.node.is_inside_tree())
        {
            let under = Area::around(
                ground.to_field_xz(body.node.get_global_position()),
                body.size + MARGIN,
            );
            if let Kind::Simulated(rid) = body.kind
                && changes.iter().any(|area| area.overlaps(under))
            {
                PhysicsServer3D::singleton().body_set_state(
                    rid,
                    BodyState::SLEEPING,
                    &false.to_variant(),
                );
            }
        }
    }
}
