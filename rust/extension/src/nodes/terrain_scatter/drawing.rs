//! What a `TerrainScatter` does once a frame to be seen.

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec3Swizzles};
use godot::classes::{Engine, Gradient};
use godot::prelude::*;
use terrain_core::math::in_reach;
use terrain_core::orthographic::Spread;
use terrain_core::scatter::{Distances, Fade, Form};

use super::TerrainScatter;
use super::design::{Brief, Design};
use super::frame::Live;
use super::impostors::{Impostors, MAX_IMPOSTORS};
use super::sources::{Maker, Parts, generated};
use super::spawning::LEFT_OUT_RADII;
use super::stream::{Layout, Stream};
use crate::binding::problems::Problems;
use crate::blending::{self, Blender};
use crate::servers::uniforms::Uniforms;
use crate::state::scatters::Canopy;
use crate::state::terrain::{Terrain, TerrainState};
use crate::state::viewer::{self, Viewer};

/// The lengths of the shader's arrays.
const MAX_VIEWERS: usize = 4;
const TINTS: usize = 8;
/// A child counts as moving for so many frames.
const MOVING_FRAMES: u64 = 10;

#[derive(Default)]
pub struct Drawing {
    pub stream: Option<Stream>,
    design: Option<(Design, Arc<[Form]>)>,
    /// The parts of each kind, as of the last reading of the children.
    parts: Vec<Parts>,
    /// The brief after a child's last move, and the frame of that move.
    moved: Option<(Brief, u64)>,
    /// Whether the design is behind a child that keeps moving.
    pub is_waiting: bool,
    blender: Blender,
    uniforms: Uniforms,
    /// The materials of ferns, each with the terrain that gives it the ground's colours.
    supplied: Vec<(InstanceId, InstanceId)>,
    pub canopy: Option<Canopy>,
    /// Whether it is drawn around several viewers.
    pub is_shared: bool,
}

impl Drawing {
    /// A new design drops all batches, so one for each step of a movement would never be seen.
    fn waits_for_calm(&mut self, brief: &Brief) -> bool {
        let frame = Engine::singleton().get_process_frames();
        self.moved.take_if(|it| frame >= it.1 + MOVING_FRAMES);
        let Some((design, _)) = self.design.as_ref().filter(|it| it.0.brief != *brief) else {
            return false;
        };
        let (is_pose, was_moving) = (brief.is_a_pose_of(&design.brief), self.moved.is_some());
        if is_pose && self.moved.as_ref().is_none_or(|it| it.0 != *brief) {
            self.moved = Some((brief.clone(), frame));
        }
        is_pose && was_moving
    }

    /// True if there is a new design.
    fn follow_brief(&mut self, brief: Brief, impostors: &mut Impostors) -> bool {
        // With no design, nothing has watched the children.
        let are_outdated = (self.design.as_ref()).is_none_or(|it| it.0.freshness.is_stale());
        let is_due = std::mem::take(&mut self.blender.has_fading_changed) || are_outdated;
        self.is_waiting = self.waits_for_calm(&brief) && !is_due;
        if self.is_waiting || !is_due && self.design.as_ref().is_some_and(|it| it.0.brief == brief)
        {
            return false;
        }
        let design = Design::new(brief, &mut self.blender, impostors);
        let shadow_distance = design.looks.last().map_or(0.0, |it| it.shadow_distance);
        impostors.set_portraits(&design.portraits, shadow_distance, are_outdated);
        design
            .looks
            .iter()
            .flat_map(|it| &it.twins)
            .for_each(|it| self.uniforms.supply(it));
        let forms = design.forms.clone().into();
        self.design = Some((design, forms));
        true
    }

    /// Tells ferns and trees where they are, as the wind survives an origin shift.
    fn supply_plants(&mut self, terrain: &Terrain, origin: DVec3, is_new: bool) {
        let mut supplied = Vec::new();
        let ferns = self.design.iter_mut().flat_map(|it| &mut it.0.ferns);
        for (fern, copies) in ferns.filter(|it| it.0.is_instance_valid()) {
            let Some(material) = fern.dyn_bind_mut().material_at(origin) else {
                continue;
            };
            supplied.push((material.instance_id(), terrain.id()));
            if is_new
                || !self
                    .supplied
                    .contains(&(material.instance_id(), terrain.id()))
            {
                copies.supply(&material);
                self.uniforms.supply(&material);
            }
            terrain.supply(&material);
        }
        let old = std::mem::replace(&mut self.supplied, supplied);
        for (material, terrain) in old.into_iter().filter(|it| !self.supplied.contains(it)) {
            release(material, terrain);
            if self.supplied.iter().all(|it| it.0 != material) {
                self.uniforms.release(material);
            }
        }
        for part in self
            .parts
            .iter()
            .flat_map(|it| it.0.iter())
            .filter(|it| it.range[0] == 0.0)
        {
            if let Maker::Generated(node) = &part.maker
                && let Some(mut plant) = Some(node)
                    .filter(|it| it.is_instance_valid())
                    .and_then(generated)
            {
                plant.dyn_bind_mut().set_origin(origin);
            }
        }
    }

    /// Gives the mean tint, which is linear.
    fn set_tints(&mut self, gradient: Option<Gd<Gradient>>) -> Vec3 {
        let tint = |it: usize| {
            gradient.clone().map_or(Color::WHITE, |mut own| {
                own.sample(it as f32 / (TINTS - 1) as f32)
            })
        };
        let tints: [Color; TINTS] = std::array::from_fn(tint);
        self.uniforms
            .set("_copy_tints", PackedColorArray::from(tints));
        let linear = tints
            .map(|it| it.srgb_to_linear())
            .map(|it| Vec3::new(it.r, it.g, it.b));
        linear
            .windows(2)
            .map(|it| it[0].midpoint(it[1]))
            .sum::<Vec3>()
            / (TINTS - 1) as f32
    }
}

fn release(material: InstanceId, terrain: InstanceId) {
    TerrainState::of(terrain)
        .filter(|it| it.is_in_tree())
        .inspect(|it| it.release(material));
}

impl Drop for Drawing {
    fn drop(&mut self) {
        self.supplied
            .drain(..)
            .for_each(|(material, terrain)| release(material, terrain));
    }
}

impl TerrainScatter {
    /// What the first viewer sees, and the places of all in the field's space.
    pub(super) fn viewers(
        &self,
        live: &mut Live,
        problems: &mut Problems,
    ) -> Option<(Viewer, Vec<DVec3>)> {
        let node = self.base().clone();
        let parts = live
            .drawing
            .iter()
            .flat_map(|it| &it.parts)
            .flat_map(|it| it.0.iter());
        let layers = parts
            .map(|it| it.layers)
            .reduce(|all, one| all | one)
            .unwrap_or(1);
        let (target, is_edited) = (self.target.get(), viewer::is_edited(&node));
        let cameras = live
            .cameras
            .get_or_insert_with(|| viewer::cameras_beside(&node, layers));
        let others = cameras
            .iter()
            .filter(|it| target.is_none() && it.is_instance_valid());
        let others = Vec::from_iter(others.map(|it| it.clone().upcast::<Node3D>())).into_iter();
        let others = others.chain(self.extra_targets.items().flatten().filter(|_| !is_edited));
        let others = others.filter(|it| it.is_inside_tree());
        let first = Viewer::of(&node, layers, target, &live.ground);
        let places = others.map(|mut it| it.get_global_transform_interpolated().origin);
        let places = [first.position]
            .into_iter()
            .chain(places)
            .map(|it| live.ground.to_field(it));
        let places: Vec<DVec3> = places.collect();
        if !places
            .iter()
            .all(|it| in_reach(it.xz()) && it.y.is_finite())
        {
            problems.add("target is NaN or beyond the field, so the plants stay as they were.");
            return None;
        }
        Some((first, places))
    }

    /// With `urgent`, the plants follow the viewers even if the frame has no time left.
    pub(super) fn draw(
        &mut self,
        live: &mut Live,
        terrain: &Terrain,
        urgent: bool,
        problems: &mut Problems,
    ) {
        let (mut distances, impostor_shadow_distance) =
            self.read_distances(live.rules.density, problems);
        distances.canopy.take_if(|_| *terrain.lacks_canopy.lock());
        let blend_size = problems.number("blend_size", self.blend_size, 0.0..=1000.0, 0.0) as f32;
        let node = self.base().clone();
        let drawn = node.is_visible_in_tree() && !viewer::is_headless() && !live.sources.is_empty();
        let Some(world) = node.get_world_3d().filter(|_| drawn) else {
            // Bad settings are reported on a server too.
            self.fade(distances, Some(0.0), problems);
            live.drawing = None;
            self.impostors.pause();
            return;
        };
        let drawing = live.drawing.get_or_insert_default();
        if std::mem::take(&mut live.are_parts_stale) || drawing.parts.is_empty() {
            let known = drawing
                .parts
                .drain(..)
                .map(Some)
                .chain(std::iter::repeat(None));
            let parts = live.sources.iter().map(|it| it.parts()).zip(known);
            drawing.parts = parts
                .map(|(now, known)| known.filter(|it| *it.0 == now).unwrap_or(Parts(now.into())))
                .collect();
        }
        let kinds = live
            .rules
            .kinds
            .iter()
            .zip(&drawing.parts)
            .zip(&live.sources);
        let brief = Brief {
            kinds: kinds
                .map(|((kind, parts), source)| (kind.clone(), parts.clone(), source.is_fern))
                .collect(),
            mean_scale: live.rules.scale[0].midpoint(live.rules.scale[1]),
            distances,
            impostor_shadow_distance,
            blends: blend_size > 0.0,
        };
        let is_new = drawing.follow_brief(brief, &mut self.impostors);
        drawing.supply_plants(terrain, live.ground.origin, is_new);
        let blend = match blend_size > 0.0 {
            true => blending::Fade {
                size: blend_size,
                ..Default::default()
            },
            false => blending::Fade {
                offset: blending::Fade::OFF,
                ..Default::default()
            },
        };
        drawing
            .blender
            .update(Some(terrain.clone()), &blend, problems);
        self.impostors
            .material()
            .inspect(|it| terrain.supply_light(it));
        let (ground_changes, is_ground_ready) = *terrain.look.lock();
        let has_rocks = live.sources.iter().any(|it| it.is_rock);
        self.impostors.advance(
            drawing.blender.revision + u64::from(has_rocks) * ground_changes,
            is_ground_ready || !has_rocks,
        );

        let seen = self.viewers(live, problems);
        let Some(drawing) = &mut live.drawing else {
            return;
        };
        let tint = drawing.set_tints(self.tints.clone());
        let Some((design, forms)) = &drawing.design else {
            return;
        };
        if design.lacks_impostors {
            problems.add(format!(
                "only {MAX_IMPOSTORS} of its children and variants get impostors. The rest stay meshes at any distance, so move them to another scatter."
            ));
        }
        let fade = self.fade(distances, design.canopy_distance, problems);
        let layout = Layout {
            fade,
            density: live.rules.density,
            forms: forms.clone(),
            scenario: world.get_scenario(),
        };
        drawing.stream.take_if(|stream| stream.layout != layout);
        drawing
            .stream
            .iter_mut()
            .filter(|_| is_new)
            .for_each(|it| it.restyle(&design.looks));
        let Some((viewer, mut viewers)) = seen else {
            return;
        };
        if viewers.len() > MAX_VIEWERS {
            viewers.truncate(MAX_VIEWERS);
            problems.add(format!("it is drawn around {MAX_VIEWERS} targets or cameras at most. The rest see what those do."));
        }
        let spread = viewer.orthographic.map(|view| {
            let reach = design
                .looks
                .iter()
                .map(|it| it.reach.length())
                .fold(0.0, f32::max);
            let limit = (self.max_instances as f64 / (live.rules.density * Fade::COVERED)).sqrt();
            let size = 2.0 * f64::from(reach * live.rules.scale[0].max(live.rules.scale[1]));
            Spread::new(&view, fade.radius, size, limit.max(fade.radius))
        });
        let stream = drawing
            .stream
            .get_or_insert_with(|| Stream::new(layout, &design.looks));
        let viewers = stream.follow(
            (&viewers, spread),
            (&live.rules, &live.ground),
            &live.spawned.ids,
            urgent,
        );
        if !stream.is_settled() {
            terrain.delay_captures();
        }
        let place = |at: usize| {
            viewers
                .get(at)
                .map_or(Vector3::ZERO, |&it| live.ground.to_world(it))
        };
        let places = (0..MAX_VIEWERS)
            .map(place)
            .map(|it| Vector4::new(it.x, it.y, it.z, 0.0));
        let [zoom, distance] = spread.map_or([0.0; 2], |it| [it.radius, it.distance]);
        drawing
            .uniforms
            .set("_copy_viewers", places.collect::<PackedVector4Array>());
        drawing
            .uniforms
            .set("_copy_viewer_count", viewers.len() as i64);
        (drawing.uniforms).set(
            "_scatter",
            Vector4::new(zoom, distance, distances.shadows, fade.radius as f32),
        );
        drawing.is_shared = viewers.len() > 1;
        drawing.canopy = design
            .canopy_distance
            .and_then(|_| self.impostors.canopy(&live.rules, fade, spread, tint));
    }

    /// Gives the distances of the forms, and how far impostors cast shadows.
    fn read_distances(&self, density: f64, problems: &mut Problems) -> (Distances, f32) {
        let live = (self.read_live_radius(problems) * LEFT_OUT_RADII) as f32;
        let radius = self.read_radius(problems);
        let mut metres = |name: &str, value: f64, usual: f64| {
            problems.number(name, value, 0.0..=1e6, usual) as f32
        };
        let shadows = metres("shadow_distance", self.shadow_distance, 30.0);
        let distances = Distances {
            radius,
            density,
            // A node casts its own shadow, and no impostor may cast another.
            shadows: if shadows > 0.0 {
                shadows.max(live)
            } else {
                0.0
            },
            live,
            impostors: Some(metres("impostor_distance", self.impostor_distance, 0.0))
                .filter(|_| self.impostors_enabled),
            canopy: Some(metres("canopy_distance", self.canopy_distance, 0.0))
                .filter(|_| self.canopy_enabled),
        };
        (
            distances,
            metres(
                "impostor_shadow_distance",
                self.impostor_shadow_distance,
                300.0,
            ),
        )
    }
}
