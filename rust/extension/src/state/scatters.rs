//! The scatters that are in a tree, as terrains and navigation know them.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::field::Field;
use terrain_core::math::Area;
use terrain_core::meshes::Triangles;
use terrain_core::scatter::{Model, RANKS, Rules};

use super::terrain::{Terrain, TerrainState};
use crate::binding::tree::ancestors;

/// The length of the shader's arrays.
pub const MAX_CANOPIES: usize = 8;
/// The most triangles that one scatter adds to a navigation bake.
const MAX_TRIANGLES: usize = 4_000_000;

/// Each with the terrain that it last found. A scatter may be borrowed when that is asked for.
static SCATTERS: Mutex<Vec<(InstanceId, InstanceId)>> = Mutex::new(Vec::new());

/// The uniforms that [`Canopy::look`] has an entry of.
pub const CANOPY_UNIFORMS: [&str; 5] = [
    "_canopy_sides",
    "_canopy_tops",
    "_canopy_normals",
    "_canopy_fades",
    "_canopy_spreads",
];

#[derive(Clone)]
pub struct Canopy {
    pub rules: Arc<Rules>,
    pub look: [Vector4; 5],
    /// The distance within which it does not show.
    pub start: f32,
}

/// The solid copies of a scatter.
#[derive(Clone, PartialEq)]
pub struct Obstacles {
    pub rules: Arc<Rules>,
    /// For each kind.
    pub models: Vec<Model>,
    pub layer: u32,
}

impl Obstacles {
    /// Those that reach into `area`, counted from `origin`.
    pub fn triangles(&self, field: &Field, area: Area, origin: DVec3) -> Triangles {
        let area = area.grown(self.rules.model_reach(field, &self.models));
        let plants = self.rules.place(field, area, RANKS);
        let own = plants
            .iter()
            .filter_map(|it| Some((it, self.models.get(usize::from(it.kind))?)));
        let triangles = own.flat_map(|(plant, model)| model.triangles(plant, origin));
        let vertices: Vec<Vec3> = triangles.take(MAX_TRIANGLES + 1).flatten().collect();
        if vertices.len() > 3 * MAX_TRIANGLES {
            godot_warn!(
                "A TerrainScatter has over {MAX_TRIANGLES} solid triangles in a navigation bake. The rest are left out. Give its children simpler shapes, or bake less ground."
            );
        }
        Triangles {
            indices: (0..vertices.len() as i32).collect(),
            vertices,
        }
    }
}

pub trait Scatter {
    /// What the ground of `terrain` shows of it.
    fn canopy(&self, terrain: &TerrainState) -> Option<Canopy>;

    /// `None` unless it is solid.
    fn obstacles(&mut self) -> Option<Obstacles>;
}

pub fn enter(scatter: InstanceId, terrain: InstanceId) {
    let mut scatters = SCATTERS.lock();
    match scatters.iter_mut().find(|it| it.0 == scatter) {
        Some(known) => known.1 = terrain,
        None => scatters.push((scatter, terrain)),
    }
}

pub fn leave(scatter: InstanceId) {
    SCATTERS.lock().retain(|it| it.0 != scatter);
}

pub fn terrain_of(scatter: InstanceId) -> Option<Terrain> {
    let terrain = SCATTERS.lock().iter().find(|it| it.0 == scatter)?.1;
    TerrainState::of(terrain)
}

/// The nearest scatter among the ancestors of `node`.
pub fn above(node: &Node) -> Option<InstanceId> {
    let scatter = ancestors(node).find(|it| it.is_class("TerrainScatter"))?;
    Some(scatter.instance_id())
}

fn on(is_wanted: impl Fn(InstanceId) -> bool) -> impl Iterator<Item = DynGd<Node3D, dyn Scatter>> {
    let scatters = SCATTERS
        .lock()
        .clone()
        .into_iter()
        .filter(move |it| is_wanted(it.1));
    scatters.filter_map(|(id, _)| {
        Gd::<Node3D>::try_from_instance_id(id)
            .ok()?
            .try_dynify()
            .ok()
    })
}

pub fn canopies(terrain: &TerrainState) -> Vec<Canopy> {
    on(|_| true)
        .filter_map(|it| it.dyn_bind().canopy(terrain))
        .collect()
}

pub fn obstacles(terrain: &TerrainState) -> Vec<Obstacles> {
    on(|it| it == terrain.id())
        .filter_map(|mut it| it.dyn_bind_mut().obstacles())
        .collect()
}

/// Those that grow on a terrain, in the order in which they came.
pub fn growing_on(terrain: InstanceId) -> Vec<Gd<Node3D>> {
    on(|it| it == terrain).map(DynGd::into_gd).collect()
}
