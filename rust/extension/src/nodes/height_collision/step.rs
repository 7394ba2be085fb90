//! What a `HeightCollision` does twice a tick: follow the ground, and keep it under the bodies.

use glam::DVec2;
use godot::builtin::math::ApproxEq;
use godot::classes::StaticBody3D;
use godot::prelude::*;
use terrain_core::collision::{Batch, MAX_SIDE};
use terrain_core::math::{Area, Span, in_reach};

use super::HeightCollision;
use super::bodies::Coverage;
use super::riders::{Change, Whom};
use super::rides::Rides;
use super::sensors;
use super::solid::Solid;
use super::static_body::Placement;
use crate::binding::convert::precise_xz;
use crate::binding::node_watch::WorldFilter;
use crate::binding::problems::Problems;
use crate::resources::height_field::HeightField;
use crate::servers::physics::Ticks;
use crate::state::ground::{self, Ground};
use crate::state::viewer;

/// Cells that `radius` may span.
const MAX_RADIUS_CELLS: f64 = 960.0;
/// Cells across the largest square `fixed_area`. Another shape may have as many cells in all.
const MAX_FIXED_SIDE: i64 = 4500;

/// Contacts are only as exact as the body's position. So when origin shifts have taken the node
/// farther than this, its body waits at the origin without it.
const NEAR: f32 = 2048.0;
/// The same while joints or shapes of the user's own count on the two being together.
const NEAR_WITH_ATTACHMENTS: f32 = 65536.0;

/// Arrivals in one tick that each get a batch. Any more share one before the next physics step.
const MAX_ARRIVAL_BATCHES: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// What cannot wait.
    Now,
    /// What cannot wait for one node, which has just entered the tree.
    Arrival(InstanceId),
    /// What cannot wait, and a share of the remaining work.
    EndOfTick,
}

impl HeightCollision {
    pub(super) fn run(mut this: Gd<Self>, step: Step) {
        let rides = this.bind_mut().step(step);
        let starved = std::mem::take(&mut this.bind_mut().bodies.sensors.starved);
        if step == Step::EndOfTick {
            starved.into_iter().for_each(sensors::Kind::cast_again);
        }
        rides.carry_out();
    }

    pub(super) fn step(&mut self, step: Step) -> Rides {
        let has_room = || self.track_bodies && self.arrival_batches < MAX_ARRIVAL_BATCHES;
        if self.ticks.as_ref().is_none_or(Ticks::is_early)
            || matches!(step, Step::Arrival(_)) && !has_room()
        {
            return Rides::default();
        }
        let (node, mut problems) = (self.base().clone(), Problems::default());
        let rides = match self.find_ground(&node, &mut problems) {
            Some(ground) => self.cover(&node, ground, step, &mut problems),
            None => self.clear(&node),
        };
        // Only here, since a terrain that is added later in the same frame is no mistake.
        if step == Step::EndOfTick {
            self.problems.report_on(problems, &node);
        }
        rides
    }

    fn clear(&mut self, node: &Gd<StaticBody3D>) -> Rides {
        // Arrivals would pile up otherwise.
        self.bodies.update(node);
        self.last_ground = None;
        if let (Some(solid), Some(body)) = (self.solid.take(), &mut self.body) {
            let batch = Batch {
                set: Vec::new(),
                remove: body.tiles().collect(),
            };
            let placement = Placement::new(node.get_global_position(), solid.ground());
            body.apply(batch, placement, &self.bodies);
        }
        Rides::default()
    }

    fn cover(
        &mut self,
        node: &Gd<StaticBody3D>,
        ground: Ground,
        step: Step,
        problems: &mut Problems,
    ) -> Rides {
        // Nothing moves in the editor, and a whole map would slow every edit of the field.
        let playing = !viewer::is_edited(node);
        let tracks = self.track_bodies && playing;
        match step {
            Step::Arrival(_) if !playing => return Rides::default(),
            _ if !playing => {}
            Step::Arrival(id) => {
                self.bodies.admit_arrivals(node);
                // The watch may hear of it after this.
                self.bodies.admit(Gd::from_instance_id(id));
            }
            _ => self.bodies.update(node),
        }
        let most = MAX_RADIUS_CELLS * ground.field.cell_size;
        let radius = problems.capped("radius", self.radius, 0.0..=most, 16.0);
        let fixed = self.read_fixed_area(&ground, problems).filter(|_| playing);
        let (targets, position) = (self.read_targets(problems), self.body_position(node));
        let rides = self.follow(node, ground, step);
        let (Some(solid), Some(body)) = (&mut self.solid, &mut self.body) else {
            return rides;
        };

        let mut coverage = Coverage {
            solid,
            world: WorldFilter::of(node),
            layer: node.get_collision_layer(),
            radius,
            tick: node.get_physics_process_delta_time().max(1.0 / 60.0),
        };
        match step {
            Step::Arrival(id) => {
                self.bodies.cover_one(id, &mut coverage);
                self.arrival_batches += usize::from(solid.tiles.has_urgent_tiles());
            }
            _ => {
                if tracks {
                    self.bodies.cover_tracked(&mut coverage);
                }
                self.bodies.cover_targets(targets, tracks, &mut coverage);
                let fixed = fixed.map_or(Span::EMPTY, |area| solid.tiles.tiles_under(area));
                solid.tiles.end_round(fixed);
            }
        }
        solid.commit(body, position, step == Step::EndOfTick, &self.bodies);
        if step == Step::EndOfTick {
            self.arrival_batches = 0;
            self.bodies.note_positions(tracks, &rides);
        }
        if solid.tiles.is_full() {
            problems.add(format!(
                "radius asks for more than {MAX_SIDE} by {MAX_SIDE} cells in all, so some ground away from bodies is not solid. Lower it."
            ));
        }
        rides
    }

    fn follow(&mut self, node: &Gd<StaticBody3D>, new: Ground, step: Step) -> Rides {
        let mut rides = Rides::default();
        let Some(body) = &self.body else {
            return rides;
        };
        let solid = (self.solid).get_or_insert_with(|| Solid::new(new.clone(), body.format()));
        let last = self.last_ground.get_or_insert_with(|| new.clone());
        let mut ride = |old: &Ground, areas: &[Area], whom| {
            if !areas.is_empty() || new.origin != old.origin {
                self.bodies.moving.forget_absent();
                let change = Change {
                    node,
                    old,
                    new: &new,
                    areas,
                    last_origin: last.origin,
                };
                change.rides(&mut self.bodies, whom, &mut rides);
            }
        };
        if step == Step::EndOfTick {
            ride(last, &new.shape_changes_since(last), Whom::Newcomers);
        }
        let areas = new.shape_changes_since(solid.ground());
        ride(solid.ground(), &areas, Whom::Residents);
        if step == Step::EndOfTick {
            *last = new.clone();
        }
        solid.follow(new, &areas);
        for &area in &rides.areas {
            solid.tiles.hurry_outdated(area);
        }
        rides
    }

    fn body_position(&self, node: &Gd<StaticBody3D>) -> Vector3 {
        let place = node.get_global_transform();
        let distance = place.origin.length();
        let has_attachments = || {
            place.basis.approx_eq(&Basis::IDENTITY)
                && (node.clone().get_shape_owners().len() > 1
                    || self
                        .bodies
                        .joined()
                        .any(|ends| ends.contains(&node.instance_id())))
        };
        match distance <= NEAR || (distance <= NEAR_WITH_ATTACHMENTS && has_attachments()) {
            true => place.origin,
            false => Vector3::ZERO,
        }
    }

    fn find_ground(&mut self, node: &Gd<StaticBody3D>, problems: &mut Problems) -> Option<Ground> {
        if let Some(field) = &self.height_field {
            ground::check_upright(node, problems);
            return Some(Ground::at(node, HeightField::state_of(field).refresh()));
        }
        let terrain = self.link.resolve(node, &self.terrain);
        if terrain.is_none() {
            problems.add(
                "terrain and height_field are empty, and no ancestor or sibling is a ClipmapTerrain. Set one of them.",
            );
        }
        terrain.map(|terrain| terrain.ground())
    }

    fn read_targets(&self, problems: &mut Problems) -> Vec<Gd<Node3D>> {
        let targets = self.targets.items::<Node3D>().enumerate();
        let check = |(index, target): (usize, Option<_>)| {
            if target.is_none() {
                problems.add(format!("targets[{index}] is empty, freed or not a Node3D."));
            }
            target
        };
        targets.filter_map(check).collect()
    }

    fn read_fixed_area(&mut self, ground: &Ground, problems: &mut Problems) -> Option<Area> {
        let rect = self.fixed_area;
        if rect.size == Vector2::ZERO {
            return None;
        }
        self.fixed_reading.take_if(|(read, _)| *read != rect);
        let (_, origin) = *self
            .fixed_reading
            .get_or_insert((rect, DVec2::new(ground.origin.x, ground.origin.z)));
        let [min, max] = [rect.position, rect.end()].map(|at| precise_xz(at) - origin);
        if !(in_reach(min) && in_reach(max) && min.cmplt(max).all()) {
            problems.add(format!(
                "fixed_area is {rect}, but needs a finite place and a size above 0."
            ));
            return None;
        }
        // A thin one still takes whole tiles.
        let cells = ((max - min) / ground.field.cell_size).max(DVec2::splat(30.0));
        if cells.element_product() > (MAX_FIXED_SIDE as f64 + 30.0).powi(2) {
            problems.add(format!(
                "fixed_area is over the limit of {MAX_FIXED_SIDE} by {MAX_FIXED_SIDE} cells, and is ignored. Shrink it, or raise the field's cell_size."
            ));
            return None;
        }
        Some(Area { min, max })
    }
}
