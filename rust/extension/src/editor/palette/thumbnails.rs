//! Small pictures of ground layers and plants.

use godot::classes::camera_3d::ProjectionType;
use godot::classes::environment::AmbientSource;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{
    Camera3D, DirectionalLight3D, Environment, ImageTexture, MeshInstance3D, SubViewport, Texture2D,
};
use godot::prelude::*;
use terrain_core::ground::textures::{BuiltIn, Picture};

use crate::nodes::terrain_scatter::sources::Part;
use crate::platform::workers::Jobs;
use crate::servers::pixels::Pixels;
use crate::servers::renderer::STUDIO_LAYER;

pub const SIDE: i32 = 128;

/// The thumbnails of generated textures, and a white one for a layer that has only a colour.
#[derive(Default)]
pub struct Swatches {
    known: Vec<(Option<BuiltIn>, Gd<ImageTexture>)>,
    jobs: Jobs<(usize, Pixels)>,
}

fn plain(color: [u8; 4]) -> Gd<ImageTexture> {
    let (mut texture, side) = (ImageTexture::new_gd(), SIDE as usize);
    let picture = Picture {
        width: side,
        height: side,
        pixels: vec![color; side * side],
    };
    texture.set_image(&Pixels::from(picture).into_image());
    texture
}

impl Swatches {
    /// It shows the average colour until a worker has made the texture.
    pub fn of(&mut self, kind: Option<BuiltIn>) -> Gd<Texture2D> {
        if let Some((_, texture)) = self.known.iter().find(|it| it.0 == kind) {
            return texture.clone().upcast();
        }
        let color = kind.map_or(glam::Vec3::ONE, BuiltIn::color).extend(1.0);
        let (index, texture) = (
            self.known.len(),
            plain(color.to_array().map(|it| (it * 255.0) as u8)),
        );
        self.known.push((kind, texture.clone()));
        if let Some(kind) = kind {
            self.jobs.spawn_idle(move || {
                let mut albedo = kind.generate().albedo;
                // Alpha holds the height.
                albedo.pixels.iter_mut().for_each(|it| it[3] = u8::MAX);
                (index, Pixels::from(albedo).with_mipmaps())
            });
        }
        texture.upcast()
    }

    pub fn collect(&mut self) {
        if let Some((index, pixels)) = self.jobs.take() {
            self.known[index].1.set_image(&pixels.into_image());
        }
    }
}

/// The thumbnail of a plant.
pub struct Portrait {
    pub parts: Vec<Part>,
    pub viewport: Gd<SubViewport>,
    is_final: bool,
}

impl Portrait {
    pub fn of(parts: Vec<Part>) -> Self {
        Self {
            viewport: viewport_of(&parts),
            parts,
            is_final: false,
        }
    }

    /// Draws it once more, as leaves and stone get their textures from workers.
    pub fn finish_when(&mut self, is_settled: impl FnOnce() -> bool) {
        if !self.is_final && is_settled() {
            self.is_final = true;
            self.viewport.set_update_mode(UpdateMode::ONCE);
        }
    }
}

/// It draws `parts` once, from the side.
fn viewport_of(parts: &[Part]) -> Gd<SubViewport> {
    let mut viewport = SubViewport::new_alloc();
    viewport.set_size(Vector2i::splat(SIDE));
    viewport.set_use_own_world_3d(true);
    viewport.set_transparent_background(true);
    viewport.set_positional_shadow_atlas_size(0);
    viewport.set_update_mode(UpdateMode::ONCE);
    for part in parts {
        let mut node = MeshInstance3D::new_alloc();
        node.set_mesh(&part.mesh);
        node.set_transform(part.place);
        for (surface, material) in (0..).zip(&part.materials) {
            node.set_surface_override_material(surface, material.as_ref());
        }
        viewport.add_child(&node);
    }
    let bounds = parts
        .iter()
        .map(|it| it.bounds)
        .reduce(Aabb::merge)
        .unwrap_or_default();
    let size = bounds.longest_axis_size().max(0.01);
    let facing =
        |yaw: f32, pitch: f32| Basis::from_euler(EulerOrder::YXZ, Vector3::new(pitch, yaw, 0.0));
    let (mut camera, mut environment) = (Camera3D::new_alloc(), Environment::new_gd());
    environment.set_ambient_source(AmbientSource::COLOR);
    environment.set_ambient_light_color(Color::from_rgb(0.8, 0.8, 0.8));
    camera.set_environment(&environment);
    camera.set_projection(ProjectionType::ORTHOGONAL);
    camera.set_size(1.15 * size);
    camera.set_far(5.0 * size);
    camera.set_near(0.5 * size);
    camera.set_cull_mask(1 | STUDIO_LAYER);
    let basis = facing(0.5, -0.25);
    camera.set_transform(Transform3D::new(
        basis,
        bounds.center() + basis.col_c() * 2.0 * size,
    ));
    viewport.add_child(&camera);
    let mut sun = DirectionalLight3D::new_alloc();
    sun.set_basis(facing(0.0, -0.7));
    viewport.add_child(&sun);
    viewport
}
