//! Has the renderer redo what it captured of the ground while that was coarser, or before an edit.
//! Nothing here changes a node or a resource, so nothing of it is saved.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};

use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::rendering_server::{EnvironmentSdfgiYScale, ViewportUpdateMode};
use godot::classes::{
    Engine, Environment, MeshInstance3D, ReflectionProbe, RenderingServer, SubViewport,
    VisualInstance3D, reflection_probe, sub_viewport,
};
use godot::prelude::*;
use terrain_core::clipmap::{CellArea, Layout, Recapture};

use super::{cells, is_beside};
use crate::servers::renderer::Renderer;
use crate::state::ground::Ground;
use crate::state::viewer;

/// Seconds after which a node captures ground that is still changing. SDFGI never does, since it
/// starts again from darkness.
const PATIENCE: f64 = 3.0;
/// A probe misses a request that comes while it filters its last picture, which takes fewer frames.
const FILTER_FRAMES: u64 = 12;

/// How far the drawn ground has come.
pub struct Progress {
    pub layout: Layout,
    /// Whether every level is drawn.
    pub is_whole: bool,
    pub is_settled: bool,
    pub are_plants_pending: bool,
}

/// A reflection probe, or a height field for particles.
#[derive(Default)]
struct Volume {
    timing: Recapture,
    is_probe: bool,
    /// The cells that it captured, and the levels that drew the nearest and the farthest of them.
    captured: Option<(CellArea, [usize; 2])>,
    /// The frame in which to ask again.
    repeat_at: Option<u64>,
}

#[derive(Default)]
pub struct Captures {
    volumes: BTreeMap<InstanceId, Volume>,
    sdfgi: Recapture,
    /// Viewports that have come since the ground was last whole and settled.
    early_viewports: Vec<InstanceId>,
    /// The cells that have changed since the last update.
    changes: Vec<CellArea>,
    /// The layout at the last update.
    layout: Option<Layout>,
    was_whole: bool,
    /// Whether the first load has ended.
    has_loaded: bool,
}

impl Captures {
    pub(super) fn consider(&mut self, node: Gd<Node>) {
        let (id, is_probe) = (node.instance_id(), node.is_class("ReflectionProbe"));
        if is_probe || node.is_class("GPUParticlesCollisionHeightField3D") {
            let volume = Volume {
                is_probe,
                ..Volume::default()
            };
            self.volumes.insert(id, volume);
        } else if node.is_class("SubViewport") {
            self.early_viewports.push(id);
        }
    }

    /// The shape or the look of the ground has changed in `cells`.
    pub fn change(&mut self, cells: CellArea) {
        self.changes.push(cells);
    }

    /// Call after the view is shown.
    pub fn update(
        &mut self,
        terrain: &Gd<MeshInstance3D>,
        ground: &Ground,
        Progress {
            layout,
            is_whole,
            is_settled,
            are_plants_pending,
        }: Progress,
        delta: f64,
    ) {
        // After a teleport, any of them may have captured coarse ground.
        if std::mem::replace(&mut self.was_whole, is_whole) && !is_whole {
            self.changes.push(CellArea::EVERYWHERE);
        }
        let changes = std::mem::take(&mut self.changes);
        let changes = if self.has_loaded { &changes[..] } else { &[] };
        let is_settled = is_settled && is_whole;
        let frame = || Engine::singleton().get_process_frames();
        let has_plants = is_settled && !are_plants_pending;

        let has_snapped = self.layout.replace(layout) != Some(layout);
        self.volumes.retain(|&id, volume| {
            if has_snapped || !changes.is_empty() || volume.captured.is_none() {
                let node = Gd::try_from_instance_id(id).ok();
                let Some(node) = node.filter(|it: &Gd<Node3D>| it.is_inside_tree()) else {
                    return false;
                };
                volume.follow(reach(&node, ground), layout, changes, has_plants);
            }
            let is_ready = if volume.is_probe {
                has_plants
            } else {
                is_settled
            };
            let is_due = volume.timing.is_due(delta, is_ready, PATIENCE);
            if is_due || volume.repeat_at.take_if(|at| frame() >= *at).is_some() {
                if let Ok(node) = Gd::<Node3D>::try_from_instance_id(id)
                    && is_beside(&node, terrain)
                {
                    let reach = reach(&node, ground);
                    volume.captured = Some((reach, layout.levels_in(reach)));
                    redo_volume(node.cast());
                }
                volume.repeat_at = (is_due && volume.is_probe).then(|| frame() + FILTER_FRAMES);
            }
            true
        });

        if !self.has_loaded && !is_settled {
            self.sdfgi.outdate();
        }
        let is_changed =
            |(_, reach): (_, Aabb)| changes.iter().any(|it| it.overlaps(cells(reach, ground)));
        if !changes.is_empty() && sdfgi_in_use(terrain).into_iter().any(is_changed) {
            self.sdfgi.change();
        }
        if self.sdfgi.is_due(delta, has_plants, f64::INFINITY) {
            (sdfgi_in_use(terrain).iter()).for_each(|(environment, _)| redo_sdfgi(environment));
        }
        if has_plants {
            (self.early_viewports.drain(..)).for_each(|id| redo_viewport(id, terrain));
        }
        self.has_loaded |= is_settled;
    }
}

impl Volume {
    fn follow(&mut self, reach: CellArea, layout: Layout, changes: &[CellArea], is_settled: bool) {
        let levels = layout.levels_in(reach);
        match self.captured {
            // A viewer who leaves takes nothing from the finer capture.
            Some((old, [near, far])) if old == reach => {
                if levels[0] < near || levels[1] < far {
                    self.timing.outdate();
                }
            }
            // It captures by itself when it comes and when it moves.
            _ => {
                if self.captured.replace((reach, levels)).is_none() && !is_settled {
                    self.timing.outdate();
                }
            }
        }
        if changes.iter().any(|change| change.overlaps(reach)) {
            self.timing.change();
        }
    }
}

/// The cells that a volume sees.
fn reach(node: &Gd<Node3D>, ground: &Ground) -> CellArea {
    let probe = node.clone().try_cast::<ReflectionProbe>();
    // Each face of a probe sees as far as the farthest side before it.
    let sight = probe.map_or(0.0, |it| {
        it.get_max_distance().max(it.get_size().length() / 2.0)
    });
    let bounds = node.clone().cast::<VisualInstance3D>().get_aabb();
    cells(node.get_global_transform() * bounds.grow(sight), ground)
}

fn redo_volume(node: Gd<VisualInstance3D>) {
    let mut server = RenderingServer::singleton();
    match node.try_cast::<ReflectionProbe>() {
        // The server has no call to capture a probe again, but takes any new box as a move.
        Ok(probe) if probe.get_update_mode() == reflection_probe::UpdateMode::ONCE => {
            server.instance_set_custom_aabb(probe.get_instance(), Aabb::default());
        }
        Ok(_) => {}
        Err(field) => server.particles_collision_height_field_update(field.get_base()),
    }
}

/// The environments whose SDFGI holds the terrain, each with the box that it covers.
fn sdfgi_in_use(terrain: &Gd<MeshInstance3D>) -> Vec<(Gd<Environment>, Aabb)> {
    if Renderer::current() != Renderer::ForwardPlus || terrain.get_gi_mode() != GiMode::STATIC {
        return Vec::new();
    }
    let node = terrain.clone().upcast();
    let lit = viewer::cameras_in(&node).filter_map(|camera| {
        let world = camera.get_world_3d()?;
        let environment = (camera.get_environment())
            .or_else(|| world.get_environment())
            .or_else(|| world.get_fallback_environment())
            .filter(|it| it.is_sdfgi_enabled())?;
        let place = Aabb::new(camera.get_global_position(), Vector3::ZERO);
        let reach = place.grow(environment.get_sdfgi_max_distance() / 2.0);
        Some((environment, reach))
    });
    lit.collect()
}

/// The server has no call to restart SDFGI, but does so when the cell size differs by one bit.
fn redo_sdfgi(it: &Gd<Environment>) {
    static TURN: AtomicU32 = AtomicU32::new(0);
    let nudge = 1 + TURN.fetch_add(1, Ordering::Relaxed) % 251;
    RenderingServer::singleton().environment_set_sdfgi(
        it.get_rid(),
        true,
        it.get_sdfgi_cascades(),
        f32::from_bits(it.get_sdfgi_min_cell_size().to_bits() + nudge),
        EnvironmentSdfgiYScale::from_ord(it.get_sdfgi_y_scale().ord()),
        it.is_sdfgi_using_occlusion(),
        it.get_sdfgi_bounce_feedback(),
        it.is_sdfgi_reading_sky_light(),
        it.get_sdfgi_energy(),
        it.get_sdfgi_normal_bias(),
        it.get_sdfgi_probe_bias(),
    );
}

/// Only after a load: a picture that was taken of settled ground must outlast an edit.
fn redo_viewport(id: InstanceId, terrain: &Node3D) {
    if let Ok(viewport) = Gd::<SubViewport>::try_from_instance_id(id)
        && viewport.get_update_mode() == sub_viewport::UpdateMode::ONCE
        && viewport
            .get_camera_3d()
            .is_some_and(|it| is_beside(&it, terrain))
    {
        let (rid, once) = (viewport.get_viewport_rid(), ViewportUpdateMode::ONCE);
        RenderingServer::singleton().viewport_set_update_mode(rid, once);
    }
}
