//! The editor's 3D views, and the ground under the pointer.

use std::sync::Arc;

use godot::classes::editor_toaster::Severity;
use godot::classes::{Camera3D, Control, EditorInterface};
use godot::prelude::*;

use crate::state::ground::Ground;
use crate::state::terrain::TerrainState;

/// The terrain's ground with its holes closed, so that they can be pointed at.
pub fn closed_ground(terrain: &TerrainState) -> Ground {
    let mut ground = terrain.ground();
    if ground.field.has_holes() {
        Arc::make_mut(&mut ground.field).edits.holes_closed = true;
    }
    ground
}

/// The camera of the view that `overlay` lies on.
pub fn camera_under(overlay: &Gd<Control>) -> Option<Gd<Camera3D>> {
    let (editor, view) = (EditorInterface::singleton(), overlay.get_parent()?);
    let viewports = (0..4).filter_map(|at| editor.get_editor_viewport_3d_ex().idx(at).done());
    let mut own = viewports.filter(|viewport| view.is_ancestor_of(viewport));
    own.next()?.get_camera_3d()
}

/// Where `pointer`, a position in the camera's view, meets the ground.
pub fn pick(ground: &Ground, camera: &Gd<Camera3D>, pointer: Vector2) -> Option<Vector3> {
    let viewport = camera.get_viewport()?;
    // The view may be drawn at half resolution.
    let shown = viewport
        .get_parent()?
        .try_cast::<Control>()
        .ok()?
        .get_size();
    let pointer = pointer * viewport.get_visible_rect().size / shown;
    let from = camera.project_ray_origin(pointer);
    let to = from + camera.project_ray_normal(pointer) * camera.get_far();
    let hit = (ground.field).intersect_ray(ground.to_field(from), ground.to_field(to));
    Some(ground.to_world(hit.ok()??.position))
}

/// Tells the user why something was not done.
pub fn warn(why: &str) {
    if let Some(mut toaster) = EditorInterface::singleton().get_editor_toaster() {
        let toast = toaster.push_toast_ex(why).severity(Severity::WARNING);
        toast.done();
    }
}
