//! Whose surroundings are shown in detail.

use godot::classes::{DisplayServer, EditorInterface, Engine};
use godot::prelude::*;

/// The drawn position of `target`, or else of the camera that sees `node`, or else of `node`.
/// In the editor it is always the editor's camera.
pub fn position(node: &Gd<Node3D>, target: Option<Gd<Node3D>>) -> Vector3 {
    let editing = is_edited(node);
    let camera = || {
        let viewport = match editing {
            true => EditorInterface::singleton()
                .get_editor_viewport_3d()?
                .upcast(),
            false => node.get_viewport()?,
        };
        viewport.get_camera_3d().map(Gd::upcast)
    };
    let target = target.filter(|target| !editing && target.is_inside_tree());
    let mut viewer = target.or_else(camera).unwrap_or_else(|| node.clone());
    viewer.get_global_transform_interpolated().origin
}

/// Whether `node` is in the scene that the editor shows, where nothing plays.
pub fn is_edited(node: &Node) -> bool {
    Engine::singleton().is_editor_hint() && node.is_part_of_edited_scene()
}

/// True on a server, where nothing needs to be drawn.
pub fn is_headless() -> bool {
    DisplayServer::singleton().get_name() == "headless"
}
