//! Which camera draws a node.

use std::cmp::Reverse;

use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{Camera3D, SubViewport, Viewport, Window};
use godot::prelude::*;

/// The camera of the node's own viewport if that is drawing `layers`, or else that of the largest
/// viewport that is. In the editor it is that of the 3D view in use.
pub fn of(node: &Gd<Node3D>, layers: u32) -> Option<Gd<Camera3D>> {
    if super::is_edited(node) {
        return super::editor::camera();
    }
    let own = node.get_viewport()?;
    let own_camera = own.get_camera_3d();
    if (own_camera.as_ref()).is_some_and(|it| drawing(it, &own, layers) == Some(Drawing::Always)) {
        return own_camera;
    }
    let rank = |camera: &Gd<Camera3D>| {
        let viewport = camera.get_viewport()?;
        let (drawing, size) = (drawing(camera, &viewport, layers)?, pixels(&viewport));
        Some((
            drawing,
            viewport == own,
            i64::from(size.x) * i64::from(size.y),
        ))
    };
    let ranked = cameras_in(node).filter_map(|camera| Some((rank(&camera)?, camera)));
    let best = ranked.min_by_key(|(rank, _)| Reverse(*rank));
    best.map(|(_, camera)| camera).or(own_camera)
}

/// In split screen, the cameras that draw `layers` beside the one that [`of`] gives.
pub fn beside(node: &Gd<Node3D>, layers: u32) -> Vec<Gd<Camera3D>> {
    let first = of(node, layers).filter(|_| !super::is_edited(node));
    let Some(first) = first.filter(|it| it.get_viewport() != node.get_viewport()) else {
        return Vec::new();
    };
    let size = |camera: &Gd<Camera3D>| {
        let view = camera.get_viewport();
        let view = view.filter(|it| drawing(camera, it, layers) == Some(Drawing::Always));
        view.map_or(0, |it| i64::from(pixels(&it).x) * i64::from(pixels(&it).y))
    };
    // Smaller views are mirrors and maps.
    let least = size(&first) / 3;
    let is_player =
        |it: &Gd<Camera3D>| size(it) > least && it.get_projection() == first.get_projection();
    cameras_in(node)
        .filter(|it| *it != first && is_player(it))
        .collect()
}

/// The current camera of each viewport that shares the node's world.
pub fn cameras_in(node: &Gd<Node3D>) -> impl Iterator<Item = Gd<Camera3D>> {
    let world = node.get_world_3d();
    let cameras = viewports(node)
        .into_iter()
        .filter_map(|it| it.get_camera_3d());
    cameras.filter(move |camera| camera.get_world_3d() == world)
}

/// All that might draw `node`.
pub fn viewports(node: &Node) -> Vec<Gd<Viewport>> {
    if super::is_edited(node) {
        return super::editor::viewports().collect();
    }
    // The engine keeps this group, which spares a search.
    let group = node.get_tree().get_nodes_in_group("_viewports");
    let viewports = group.iter_shared().filter_map(|it| it.try_cast().ok());
    viewports.collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Drawing {
    /// A viewport with `UPDATE_ONCE`, which its node still reports after that one frame.
    Once,
    Always,
}

fn drawing(camera: &Camera3D, viewport: &Gd<Viewport>, layers: u32) -> Option<Drawing> {
    if camera.get_cull_mask() & layers == 0 || viewport.is_3d_disabled() {
        return None;
    }
    match viewport.clone().try_cast::<SubViewport>() {
        Ok(sub) => match sub.get_update_mode() {
            UpdateMode::DISABLED => None,
            UpdateMode::ONCE => Some(Drawing::Once),
            _ => Some(Drawing::Always),
        },
        Err(other) => {
            let is_hidden = other.try_cast::<Window>().is_ok_and(|it| !it.is_visible());
            (!is_hidden).then_some(Drawing::Always)
        }
    }
}

pub fn pixels(viewport: &Gd<Viewport>) -> Vector2i {
    // Both `Window` and `SubViewport` have it. The visible rectangle is in a stretched canvas's units.
    viewport.get("size").try_to().unwrap_or_default()
}
