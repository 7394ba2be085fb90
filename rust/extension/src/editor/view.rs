//! The editor's 3D views, and the ground under the pointer.

use godot::classes::{Camera3D, Control, EditorInterface};
use godot::prelude::*;

use crate::binding::tree::ancestors;
use crate::state::ground::Ground;
use crate::state::viewer::editor::viewports;

/// The camera of the view that `overlay` lies on.
pub fn camera_under(overlay: &Gd<Control>) -> Option<Gd<Camera3D>> {
    let view = overlay.get_parent()?;
    viewports()
        .find(|it| view.is_ancestor_of(it))?
        .get_camera_3d()
}

/// The ends of the line that `pointer`, a position in the camera's view, looks along.
pub fn ray(camera: &Gd<Camera3D>, pointer: Vector2) -> Option<(Vector3, Vector3)> {
    let viewport = camera.get_viewport()?;
    // The view may be drawn at half resolution.
    let shown = viewport
        .get_parent()?
        .try_cast::<Control>()
        .ok()?
        .get_size();
    let pointer = pointer * viewport.get_visible_rect().size / shown;
    let from = camera.project_ray_origin(pointer);
    // The far plane is farther away toward the corners.
    let length = camera.get_far() / -camera.project_local_ray_normal(pointer).z;
    Some((from, from + camera.project_ray_normal(pointer) * length))
}

/// Where `pointer` meets the ground.
pub fn pick(ground: &Ground, camera: &Gd<Camera3D>, pointer: Vector2) -> Option<Vector3> {
    let (from, to) = ray(camera, pointer)?;
    let hit = (ground.field).intersect_ray(ground.to_field(from), ground.to_field(to));
    Some(ground.to_world(hit.ok()??.position))
}

/// The step of Use Snap, while that is on. Godot 4.5 does not tell.
pub fn grid_step() -> Option<f32> {
    let mut editor = EditorInterface::singleton();
    let mut ask = |method: &str| editor.has_method(method).then(|| editor.call(method, &[]));
    let is_on = ask("is_node_3d_snap_enabled")?.booleanize();
    let step = ask("get_node_3d_translate_snap")?.try_to().ok();
    step.filter(|_| is_on)
}

/// The 3D screen, with its toolbar.
pub fn spatial_editor() -> Option<Gd<Node>> {
    let view = EditorInterface::singleton().get_editor_viewport_3d()?;
    ancestors(&view).find(|it| it.is_class("Node3DEditor"))
}
