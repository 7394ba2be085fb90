//! All that draws a terrain's water: the materials, the sea, the chunks and the murk below.

use std::sync::{Arc, Weak};

use glam::{DVec2, Vec3Swizzles};
use godot::classes::image::Format;
use godot::classes::{ImageTexture, ShaderMaterial};
use godot::prelude::*;
use terrain_core::math::in_reach;
use terrain_core::meshes::WaterMesh;
use terrain_core::stream::{Class, Client};
use terrain_core::water::{RIPPLE_SIDE, ripples};

use super::chunks::Chunks;
use super::instance::instance_of;
use crate::platform::workers;
use crate::servers::instance::{Instance, Setting};
use crate::servers::pixels::Pixels;
use crate::servers::rid::{rid_of, scenario_of};
use crate::servers::uniforms::{Uniforms, shader_material};
use crate::state::ground::Ground;
use crate::state::terrain::{Terrain, TerrainState};
use crate::state::viewer;

/// The sea's middle keeps to a grid of this many metres.
const SEA_STEP: f64 = 16.0;

/// The node's settings, checked.
pub struct Look {
    /// Shallow and deep.
    pub colors: [Color; 2],
    pub clarity: f64,
    pub waves: f64,
    pub foam: f64,
    pub material: Option<Gd<ShaderMaterial>>,
}

/// Instances come before what they use, so that they are dropped first.
pub struct View {
    terrain: Weak<TerrainState>,
    /// `None` while there are no rivers.
    chunks: Option<Chunks>,
    /// With its radius.
    sea: Option<(f64, Instance)>,
    /// One for each camera that is under water.
    murks: Vec<Instance>,
    uniforms: Uniforms,
    surface: Gd<ShaderMaterial>,
    murk: Gd<ShaderMaterial>,
    /// The material that draws the surface now.
    drawing: Option<Gd<ShaderMaterial>>,
    ripples: Option<Gd<ImageTexture>>,
    ripple_job: Client<(), Vec<[u8; 4]>>,
    has_water: bool,
}

fn material(shader: &str, priority: i32) -> Gd<ShaderMaterial> {
    let mut material = shader_material(shader);
    material.set_render_priority(priority);
    material
}

impl View {
    pub fn new(terrain: &Terrain) -> Self {
        let mut ripple_job = Client::new(&workers::streamer(), 1);
        ripple_job.want((), Class::Resources.ranked(0));
        let (mut uniforms, murk) = (Uniforms::default(), material("underwater", 100));
        uniforms.supply(&murk);
        Self {
            terrain: Arc::downgrade(terrain),
            chunks: None,
            sea: None,
            murks: Vec::new(),
            uniforms,
            // Before other transparent things, most of which are above it.
            surface: material("water", -1),
            murk,
            drawing: None,
            ripples: None,
            ripple_job,
            has_water: true,
        }
    }

    pub fn shows(&self, terrain: &Terrain) -> bool {
        self.terrain.as_ptr() == Arc::as_ptr(terrain)
    }

    pub fn is_settled(&self) -> bool {
        self.ripple_job.is_settled() && self.chunks.as_ref().is_none_or(Chunks::is_settled)
    }

    /// True if the terrain has gained its first water or lost its last.
    pub fn follow(&mut self, node: &Gd<Node3D>, terrain: &Terrain, look: Look) -> bool {
        let (ground, drawn) = (terrain.ground(), terrain.node());
        let setting = Setting {
            scenario: scenario_of(node),
            layers: drawn.get_layer_mask(),
            material: self.follow_look(terrain, look),
            is_visible: node.is_visible_in_tree() && self.ripples.is_some(),
        };
        if let Some((viewer, reach)) = terrain.drawn_range().filter(|it| in_reach(it.0)) {
            self.follow_sea(&ground, viewer, reach, setting);
            let side = Chunks::side_for(reach);
            self.chunks
                .take_if(|it| it.side() != side || !ground.field.has_rivers());
            if ground.field.has_rivers() {
                let chunks =
                    (self.chunks).get_or_insert_with(|| Chunks::new(side, ground.field.clone()));
                chunks.follow(&ground, viewer, reach, setting);
            }
        }
        self.follow_cameras(node, &ground, setting);
        std::mem::replace(&mut self.has_water, ground.field.has_water()) != self.has_water
    }

    /// Gives the material for the surface.
    fn follow_look(&mut self, terrain: &Terrain, look: Look) -> Rid {
        self.ripple_job.dispatch(|()| ripples);
        self.ripple_job.receive(|texels| {
            let size = Vector2i::splat(RIPPLE_SIDE as i32);
            let pixels = Pixels::from_bytes(size, Format::RGBA8, texels.value.as_flattened());
            self.ripples = ImageTexture::create_from_image(&pixels.with_mipmaps().into_image());
        });
        let material = look.material.unwrap_or_else(|| self.surface.clone());
        if let Some(old) = self
            .drawing
            .replace(material.clone())
            .filter(|it| *it != material)
        {
            terrain.release(old.instance_id());
            self.uniforms.release(old.instance_id());
        }
        terrain.supply(&material);
        self.uniforms.supply(&material);
        self.uniforms.set("_ripples", rid_of(self.ripples.as_ref()));
        self.uniforms.set("_shallow_color", look.colors[0]);
        self.uniforms.set("_deep_color", look.colors[1]);
        self.uniforms.set("_clarity", look.clarity);
        self.uniforms.set("_waves", look.waves);
        self.uniforms.set("_foam", look.foam);
        material.get_rid()
    }

    fn follow_sea(&mut self, ground: &Ground, viewer: DVec2, reach: f64, setting: Setting) {
        let level = ground.field.layers.sea_level();
        self.uniforms
            .set("_sea_level", ground.world_height(level.unwrap_or(-1e9)));
        self.sea.take_if(|it| it.0 != reach || level.is_none());
        if let Some(level) = level {
            let (_, sea) = (self.sea).get_or_insert_with(|| {
                (
                    reach,
                    instance_of(&WaterMesh::sea(reach), 1.0).drawn_first(),
                )
            });
            let middle = (viewer / SEA_STEP).round() * SEA_STEP;
            sea.show(setting, ground.to_world_at(middle, level));
        }
    }

    fn follow_cameras(&mut self, node: &Gd<Node3D>, ground: &Ground, setting: Setting) {
        let field = &ground.field;
        let surface_above = |eye: Vector3| {
            let at = ground.to_field(eye);
            // The main thread must not wait for erosion.
            (self.chunks.as_ref())
                .is_none_or(|it| it.is_ready_at(at.xz()))
                .then_some(())?;
            field
                .water_surface(at.xz())
                .filter(|it| at.y < it.level.into())?;
            Some(Vector3::new(
                eye.x,
                ground.world_height(field.water(at.xz())?.level),
                eye.z,
            ))
        };
        let cameras = field
            .has_water()
            .then(|| viewer::cameras_in(node))
            .into_iter()
            .flatten();
        let eyes = cameras.map(|it| it.get_camera_transform().origin);
        let surfaces = Vec::from_iter(eyes.filter_map(surface_above));
        // Its box must hold the camera, however deep that is.
        (self.murks).resize_with(surfaces.len(), || instance_of(&WaterMesh::screen(), 1e4));
        let material = self.murk.get_rid();
        for (murk, surface) in self.murks.iter_mut().zip(surfaces) {
            murk.show(
                Setting {
                    material,
                    ..setting
                },
                surface,
            );
        }
    }
}
