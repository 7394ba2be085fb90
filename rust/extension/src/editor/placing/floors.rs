//! What things can stand on: the terrains of the edited scene, and its solid bodies.

use godot::classes::{Camera3D, PhysicsRayQueryParameters3D};
use godot::prelude::*;

use crate::binding::tree::is_within;
use crate::editor::scene::scene_root;
use crate::editor::view::{grid_step, pick};
use crate::state::ground::Ground;
use crate::state::terrain::{Terrain, TerrainState};

/// Bodies that a ray may pass over before it gives up.
const MAX_PASSED: usize = 256;

/// The visible terrains of the edited scene.
pub fn terrains() -> Vec<Terrain> {
    let root = scene_root();
    let mut all = TerrainState::all();
    all.retain(|it| {
        it.is_in_tree()
            && it.node().is_visible_in_tree()
            && (root.as_ref()).is_some_and(|root| is_within(&it.node().upcast(), root))
    });
    all
}

pub fn grounds() -> Vec<Ground> {
    terrains().iter().map(|it| it.ground()).collect()
}

/// The nearest of `grounds` under the pointer, by its index, and the place on it.
pub fn pick_nearest(
    grounds: &[Ground],
    camera: &Gd<Camera3D>,
    pointer: Vector2,
) -> Option<(usize, Vector3)> {
    let distance = |at: &Vector3| at.distance_to(camera.get_global_position());
    let hits = grounds.iter().enumerate();
    hits.filter_map(|(index, ground)| Some((index, pick(ground, camera, pointer)?)))
        .min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)))
}

/// The same place, on the editor's grid if that is on.
pub fn aim(grounds: &[Ground], camera: &Gd<Camera3D>, pointer: Vector2) -> Option<Vector3> {
    let (index, mut at) = pick_nearest(grounds, camera, pointer)?;
    if let Some(step) = grid_step() {
        at = at.snapped(Vector3::new(step, 0.0, step));
        at.y = height(&grounds[index], at)?;
    }
    Some(at)
}

/// The ground's global height at `at`, except in a hole.
pub fn height(ground: &Ground, at: Vector3) -> Option<f32> {
    Some(ground.world_height(ground.field.height(ground.to_field_xz(at)))).filter(|it| !it.is_nan())
}

/// Where a line first meets a body that is neither ground nor part of `own`. For physics ticks.
pub fn solid_between(from: Vector3, to: Vector3, own: &Gd<Node3D>) -> Option<Vector3> {
    let mut space = own.get_world_3d()?.get_direct_space_state()?;
    let mut ray = PhysicsRayQueryParameters3D::create(from, to)?;
    let mut passed = Array::<Rid>::new();
    while passed.len() < MAX_PASSED {
        let hit = space.intersect_ray(&ray);
        let body = hit.get("collider")?.try_to::<Gd<Node>>();
        let own = own.clone().upcast();
        if !body.is_ok_and(|it| it.is_class("HeightCollision") || is_within(&it, &own)) {
            return Some(hit.at("position").to());
        }
        passed.push(hit.at("rid").to::<Rid>());
        ray.set_exclude(&passed);
    }
    None
}
