//! Has the renderer draw a kind from every side and under every light, in one frame, so that
//! whatever moves in the wind stands alike in all pictures.

use std::f32::consts::PI;

use godot::classes::rendering_server::{
    EnvironmentAmbientSource, EnvironmentReflectionSource, LightParam, ViewportDebugDraw,
    ViewportUpdateMode,
};
use godot::classes::{Engine, RenderingServer};
use godot::prelude::*;
use terrain_core::scatter::impostor::{COLUMNS, LIGHTS, SIDE, views};

use super::super::sources::{Maker, Part};
use crate::binding::convert::{engine, engine_basis};
use crate::servers::pixels::Pixels;
use crate::servers::renderer::STUDIO_LAYER;
use crate::servers::rid::rid_of;

/// The ball that a frame shows.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub center: Vector3,
    pub radius: f32,
}

pub fn bounds_of(parts: &[(Transform3D, Part)]) -> Aabb {
    let bounds = parts.iter().map(|(turned, it)| *turned * it.bounds);
    bounds.reduce(Aabb::merge).unwrap_or_default()
}

impl Frame {
    fn around(parts: &[(Transform3D, Part)]) -> Self {
        let bounds = bounds_of(parts);
        let center = bounds.center();
        // The box alone would leave a round crown half of the pixels.
        let reach = |(turned, part): &(Transform3D, Part)| {
            let place = (*turned * part.place).translated(-center);
            let farthest = |surface| {
                let vertices = part
                    .mesh
                    .surface_get_arrays(surface)
                    .get(0)?
                    .try_to::<PackedVector3Array>()
                    .ok()?;
                vertices
                    .as_slice()
                    .iter()
                    .map(|&it| (place * it).length())
                    .reduce(f32::max)
            };
            match part.maker {
                Maker::Fern(..) => f32::MAX,
                _ => {
                    (0..part.mesh.get_surface_count())
                        .filter_map(farthest)
                        .fold(0.0, f32::max)
                        + part.cull_margin
                }
            }
        };
        let reach = parts.iter().map(reach).fold(1e-3, f32::max);
        Self {
            center,
            radius: 1.07 * reach.min(bounds.size.length() / 2.0).max(1e-3),
        }
    }
}

pub struct Studio {
    pub frame: Frame,
    /// In the order in which they were made.
    owned: Vec<Rid>,
    /// Those that have not been read yet, the next last.
    viewports: Vec<Rid>,
    pictures: Vec<Pixels>,
    /// The number of frames that had been drawn at the last step.
    stepped_at: i32,
    /// The server does not keep meshes and materials alive.
    _parts: Vec<(Transform3D, Part)>,
}

impl Studio {
    pub fn new(parts: &[(Transform3D, Part)]) -> Self {
        let mut studio = Self {
            frame: Frame::around(parts),
            owned: Vec::new(),
            viewports: Vec::new(),
            pictures: Vec::new(),
            stepped_at: Engine::singleton().get_frames_drawn(),
            _parts: parts.to_vec(),
        };
        let mut server = RenderingServer::singleton();
        let (environment, scenario) = (
            studio.own(server.environment_create()),
            studio.own(server.scenario_create()),
        );
        (server.environment_set_ambient_light_ex(environment, Color::BLACK))
            .ambient(EnvironmentAmbientSource::DISABLED)
            .reflection_source(EnvironmentReflectionSource::DISABLED)
            .done();
        server.scenario_set_environment(scenario, environment);
        parts
            .iter()
            .for_each(|(turned, part)| studio.pose(*turned, part, scenario));
        for pass in (0..=LIGHTS.len()).rev() {
            studio.add_pass(pass, scenario);
        }
        studio
    }

    fn own(&mut self, rid: Rid) -> Rid {
        self.owned.push(rid);
        rid
    }

    fn pose(&mut self, turned: Transform3D, part: &Part, scenario: Rid) {
        let (mut server, Frame { center, radius }) = (RenderingServer::singleton(), self.frame);
        for (index, view) in views().enumerate() {
            let [x, y] =
                [index % COLUMNS, index / COLUMNS].map(|it| (2 * it + 1) as f32 - COLUMNS as f32);
            let cell = Transform3D::new(
                engine_basis(view.transpose()),
                Vector3::new(x, -y, 0.0) * radius,
            );
            let instance = self.own(server.instance_create2(part.mesh.get_rid(), scenario));
            server
                .instance_set_transform(instance, cell * (turned * part.place).translated(-center));
            server.instance_teleport(instance);
            server.instance_geometry_set_material_overlay(instance, rid_of(part.overlay.as_ref()));
            for (surface, material) in (0..).zip(&part.materials) {
                server.instance_set_surface_override_material(
                    instance,
                    surface,
                    rid_of(material.as_ref()),
                );
            }
        }
    }

    fn add_pass(&mut self, pass: usize, scenario: Rid) {
        let (mut server, radius) = (RenderingServer::singleton(), self.frame.radius);
        let (camera, layer) = (self.own(server.camera_create()), 2 << pass);
        server.camera_set_orthogonal(camera, 2.0 * radius * COLUMNS as f32, radius, 5.0 * radius);
        server.camera_set_transform(
            camera,
            Transform3D::IDENTITY.translated(Vector3::BACK * 3.0 * radius),
        );
        server.camera_set_cull_mask(camera, 1 | layer | STUDIO_LAYER);
        let viewport = server.viewport_create();
        self.viewports.push(viewport);
        server.viewport_set_size(viewport, SIDE as i32, SIDE as i32);
        server.viewport_set_transparent_background(viewport, true);
        server.viewport_set_positional_shadow_atlas_size(viewport, 0);
        server.viewport_set_scenario(viewport, scenario);
        server.viewport_attach_camera(viewport, camera);
        server.viewport_set_update_mode(viewport, ViewportUpdateMode::ONCE);
        server.viewport_set_active(viewport, true);
        let Some(&from) = pass.checked_sub(1).map(|it| &LIGHTS[it]) else {
            return server.viewport_set_debug_draw(viewport, ViewportDebugDraw::UNSHADED);
        };
        let light = self.own(server.directional_light_create());
        server.light_set_param(light, LightParam::SPECULAR, 0.0);
        // With physical light units this makes it as bright as it is without.
        server.light_set_param(light, LightParam::INTENSITY, PI);
        let instance = self.own(server.instance_create2(light, scenario));
        let (right, up) = from.any_orthonormal_pair();
        let basis = Basis::from_cols(engine(right), engine(up), engine(from));
        server.instance_set_transform(instance, Transform3D::new(basis, Vector3::ZERO));
        server.instance_teleport(instance);
        server.instance_set_layer_mask(instance, layer);
    }

    /// Reads two pictures in every other frame, as that waits for the GPU and its thread. Gives them
    /// all at the end.
    pub fn step(&mut self) -> Option<Vec<Pixels>> {
        let (mut server, engine) = (RenderingServer::singleton(), Engine::singleton());
        let drawn = engine.get_frames_drawn();
        let is_due = engine.get_process_frames().is_multiple_of(2)
            && std::mem::replace(&mut self.stepped_at, drawn) != drawn;
        for viewport in std::iter::from_fn(|| self.viewports.pop()).take(2 * usize::from(is_due)) {
            let texture = server.viewport_get_texture(viewport);
            self.pictures
                .extend(server.texture_2d_get(texture).as_ref().map(Pixels::copy_of));
            // This also has the editor draw another frame.
            server.viewport_set_active(viewport, false);
            server.free_rid(viewport);
        }
        self.viewports
            .is_empty()
            .then(|| std::mem::take(&mut self.pictures))
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        let mut server = RenderingServer::singleton();
        self.viewports
            .iter()
            .chain(self.owned.iter().rev())
            .for_each(|&it| server.free_rid(it));
    }
}
