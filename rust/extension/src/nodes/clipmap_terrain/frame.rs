//! What a `ClipmapTerrain` does once a frame: read its settings, and bring the view up to date.

use std::sync::Arc;

use glam::DVec2;
use godot::classes::{Mesh, MeshInstance3D};
use godot::prelude::*;
use terrain_core::clipmap::{CellArea, MAX_LEVELS, MAX_RESOLUTION, RESOLUTION_STEP, Shape};
use terrain_core::ground::Cover;
use terrain_core::math::in_reach;
use terrain_core::orthographic::Orthographic;

use super::ClipmapTerrain;
use super::far_light::{self, FarLight};
use super::ground_cover::GroundCover;
use super::look::Look;
use super::materials::Materials;
use super::rings;
use super::savings::{Allowed, Savings};
use super::view::{Snapping, View};
use crate::binding::problems::Problems;
use crate::binding::signals;
use crate::nodes::clipmap_terrain::surroundings::{Progress, Surroundings};
use crate::state::ground::{self, Ground};
use crate::state::scatters::{self, MAX_CANOPIES};
use crate::state::viewer::{self, Viewer};

pub const DEFAULT_RESOLUTION: i64 = 176;

pub struct Live {
    ground: Ground,
    shape: Shape,
    pub materials: Materials,
    pub cover: GroundCover,
    /// `None` on a server.
    view: Option<View>,
    /// At another resolution, for a change of projection. It takes over once it has all its tiles.
    next_view: Option<View>,
    far_light: FarLight,
    surroundings: Surroundings,
    /// Not yet told through `terrain_changed`.
    changes: Vec<Aabb>,
    /// Whether `settled` has been emitted since the ground last needed work.
    announced: bool,
}

impl Live {
    pub fn is_settled(&self) -> bool {
        self.view.as_ref().is_none_or(View::is_settled)
            && self.next_view.is_none()
            && self.cover.is_settled()
            && self.far_light.is_settled()
    }

    pub fn snap(&mut self) {
        self.announced = false;
        if let Some(view) = &mut self.view {
            view.snap();
        }
    }

    fn follow_ground(&mut self, ground: Ground, mask_reach: f64) {
        for area in ground.changes_since(&self.ground) {
            let heights = ground.field.bounds().union(self.ground.field.bounds());
            self.changes
                .push(ground.world_box(area, heights.low, heights.high));
            self.announced = false;
            if let Some(view) = &mut self.view {
                let cell_size = ground.field.cell_size;
                let cells = CellArea::from_metres(area, cell_size);
                view.invalidate(cells, &ground.field);
                self.next_view
                    .iter_mut()
                    .for_each(|it| it.invalidate(cells, &ground.field));
                self.surroundings.captures.change(CellArea::from_metres(
                    area.grown_in_field(mask_reach),
                    cell_size,
                ));
            }
        }
        self.ground = ground;
    }

    /// Works toward the resolution that the camera needs. Gives the shape that has just taken over.
    fn follow_projection(
        &mut self,
        cover: &Arc<Cover>,
        camera: Option<Orthographic>,
        viewer: DVec2,
        snapping: Snapping,
    ) -> Option<Shape> {
        let (view, ground) = (self.view.as_mut()?, &self.ground);
        let shown = view.layout().shape;
        let wanted = match camera {
            // Zooming in keeps it, as each change builds new meshes.
            Some(_) if shown != self.shape => shown,
            Some(camera) => (self
                .shape
                .widened_for(camera.radius() / ground.field.cell_size))
            .unwrap_or(shown),
            None => self.shape,
        };
        if wanted == shown {
            self.next_view = None;
            return None;
        }
        let make = || View::new(wanted, self.materials.built_in(), ground, cover);
        let next = self.next_view.get_or_insert_with(make);
        next.follow(ground, cover, viewer, snapping, 0.0);
        *view = self
            .next_view
            .take_if(|next| next.has_all_tiles() || !view.is_whole())?;
        self.surroundings.read_lamps_again();
        Some(wanted)
    }
}

impl ClipmapTerrain {
    pub(super) fn end_frame(mut this: Gd<Self>) {
        let (changes, settled) = {
            let mut terrain = this.bind_mut();
            let delta = terrain.base().get_process_delta_time();
            terrain.advance(delta);
            let Some(live) = &mut terrain.live else {
                return;
            };
            let settled = live.is_settled() && !live.announced;
            live.announced |= settled;
            (std::mem::take(&mut live.changes), settled)
        };
        // With the borrow ended, as handlers call back into the terrain.
        let id = this.instance_id();
        for area in changes {
            signals::emit(id, "terrain_changed", vslice![area]);
        }
        if settled {
            signals::emit(id, "settled", &[]);
        }
    }

    pub(super) fn advance(&mut self, delta: f64) {
        if !self.base().is_inside_tree() {
            return;
        }
        self.state.world.follow_tree();
        self.state.poll();
        let ground = self.state.ground_of(&self.base());
        let (mut problems, mut field_problems) = <(Problems, Problems)>::default();
        if let Some(field) = self.state.field_state() {
            field.pack_ahead();
            field_problems.within(|| "height_field".into(), |found| *found = field.problems());
        }
        let shape = self.read_shape(ground.field.cell_size, &mut problems);
        let snapping = Snapping {
            interval: problems.number("snap_interval", self.snap_interval, 0.0..=3600.0, 1.0),
            step: problems.number("snap_step", self.snap_step, 0.0..=1e5, 4.0),
        };
        ground::check_upright(&self.base(), &mut problems);
        let node: Gd<MeshInstance3D> = self.to_gd().upcast();
        let (layers, target) = (node.get_layer_mask(), self.target.get());
        let viewer = Viewer::of(&node.clone().upcast(), layers, target, &ground);
        let camera = viewer.orthographic;
        let even_distance = camera.map_or(0.0, |it| it.height() / 2.0);
        let viewer = ground.to_field_xz(viewer.position);

        self.state
            .set_drawn_range(viewer, shape.reach() * ground.field.cell_size);
        *self.state.drawn_shape.lock() = Some(shape);
        let covering = self.state.drawn_covering();
        let cover = &covering.cover;
        let mut live = self.take_live(&ground, cover, shape);
        let mask_reach = cover.mask_reach(ground.field.cell_size);
        live.follow_ground(ground, mask_reach);
        let mut canopies = scatters::canopies(&self.state);
        canopies.retain(|_| covering.debug.is_none());
        if canopies.len() > MAX_CANOPIES {
            canopies.truncate(MAX_CANOPIES);
            problems.add(format!(
                "over {MAX_CANOPIES} scatters have canopy, and the rest thin out with none. Turn canopy_enabled off in some."
            ));
        }
        for view in live.view.iter_mut().chain(&mut live.next_view) {
            view.set_canopies(&canopies, live.ground.field.cell_size);
        }
        if in_reach(viewer)
            && let Some(shape) = live.follow_projection(cover, camera, viewer, snapping)
        {
            let mesh = rings::center_mesh(shape, live.materials.built_in());
            self.base_mut().set_mesh(&mesh);
        }
        let look = Look::of(&node);
        live.materials.follow_overrides(&look, &mut problems);
        let includes = live.materials.includes(&look);
        *self.state.lacks_canopy.lock() = !includes.canopy;
        live.materials
            .uniforms
            .set("_flat_shading", self.state.covering.flat_shading.get());
        live.materials
            .uniforms
            .set("_debug_levels", self.debug_levels);
        (live.materials.uniforms).set("_orthographic_distance", even_distance);
        let sea_level = live.ground.field.layers.sea_level();
        (live.materials.uniforms).set("_shore_height", sea_level.unwrap_or(-1e9));
        let sky_occlusion = problems.number("sky_occlusion", self.sky_occlusion, 0.0..=1.0, 1.0);
        if !in_reach(viewer) {
            problems.add(
                "target or position is NaN or beyond the field, so the terrain stays as it was.",
            );
        } else if let Some(view) = &mut live.view {
            view.follow(&live.ground, cover, viewer, snapping, delta);
            if let Some(lamps) = live.surroundings.follow(&node, &live.ground, delta) {
                view.set_lamps(lamps);
            }
            let suns = Some(&mut live.surroundings.suns).filter(|_| self.far_shadows);
            let settings = far_light::Settings {
                sun: suns.and_then(|it| it.find(&node, self.sun.get())),
                sky_occlusion: sky_occlusion as f32 * f32::from(self.far_shadows),
                reach: shape.reach() * live.ground.field.cell_size,
            };
            let allowed = Allowed {
                thinning: !self.state.covering.flat_shading.get(),
                // Far shadows put back what the casters leave out.
                casters: self.coarse_shadows
                    && view.can_have_casters()
                    && camera.is_none()
                    && includes.far_light
                    && settings.sun.is_some(),
            };
            let savings = Savings::new(
                &node,
                &look,
                allowed,
                (&live.ground, viewer),
                &live.surroundings,
                &mut live.materials,
            );
            view.show(
                &live.ground,
                &node,
                look,
                &savings,
                &mut live.materials.uniforms,
            );
            (live.far_light).follow(&live.ground, viewer, settings, &mut live.materials.light);
        }
        // After the view, so that workers make the ground before its textures.
        let uniforms = &mut live.materials.uniforms;
        let has_new_look =
            (live.cover).update(covering, self.texture_compression, uniforms, &mut problems);
        let changes = self.state.look.lock().0 + u64::from(has_new_look);
        *self.state.look.lock() = (changes, live.cover.is_settled());
        let is_settled = live.is_settled();
        if let Some(view) = &live.view {
            let captures = &mut live.surroundings.captures;
            if has_new_look {
                captures.change(CellArea::EVERYWHERE);
            }
            captures.update(
                &node,
                &live.ground,
                Progress {
                    layout: view.layout(),
                    is_whole: view.is_whole(),
                    is_settled,
                    are_plants_pending: self.state.are_plants_pending(),
                },
                delta,
            );
        }
        live.announced &= is_settled;
        self.live = Some(live);

        let name = self.base().get_name();
        let changed = self.problems.report(problems, || name.to_string());
        if changed || self.field_problems != field_problems {
            self.field_problems = field_problems;
            self.base_mut().update_configuration_warnings();
        }
    }

    pub(super) fn leave_world(&mut self) {
        // Switching scene tabs comes here too, so nothing is left drawn or held.
        self.live = None;
        self.state.forget_supplied();
        self.base_mut().set_mesh(Gd::<Mesh>::null_arg());
    }

    /// The live state, with meshes and textures that fit `shape`.
    fn take_live(&mut self, ground: &Ground, cover: &Cover, shape: Shape) -> Live {
        let fits = |live: &Live| {
            live.shape == shape && live.ground.field.cell_size == ground.field.cell_size
        };
        let (old, kept) = match self.live.take() {
            Some(live) if fits(&live) => return live,
            Some(live) => (
                live.ground,
                (live.materials, live.cover, live.far_light, live.changes),
            ),
            None => (ground.clone(), Default::default()),
        };
        let (materials, ground_cover, far_light, changes) = kept;
        self.base_mut()
            .set_mesh(&rings::center_mesh(shape, materials.built_in()));
        Live {
            view: (!viewer::is_headless())
                .then(|| View::new(shape, materials.built_in(), ground, cover)),
            next_view: None,
            far_light,
            surroundings: Surroundings::default(),
            ground: old,
            shape,
            materials,
            cover: ground_cover,
            changes,
            announced: false,
        }
    }

    fn read_shape(&self, cell_size: f64, problems: &mut Problems) -> Shape {
        let resolution = problems.number(
            "resolution",
            self.resolution as f64,
            32.0..=MAX_RESOLUTION as f64,
            DEFAULT_RESOLUTION as f64,
        );
        let resolution = (resolution as u64).next_multiple_of(RESOLUTION_STEP as u64);
        let distance = problems.number("view_distance", self.view_distance, 1.0..=1e7, 8000.0);
        let shape = Shape::reaching(resolution as i64, distance / cell_size);
        let reach = shape.reach() * cell_size;
        if shape.levels == MAX_LEVELS && reach < distance {
            problems.add(format!(
                "view_distance is limited to {reach:.0} m. Raise resolution or the field's cell_size to see farther."
            ));
        }
        shape
    }
}
