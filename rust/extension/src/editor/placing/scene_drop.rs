//! Lands scenes and meshes that are dragged into a 3D view on the ground.
//!
//! The editor still makes the preview and the nodes. This moves the preview after each of its
//! moves, and wraps its undo action in one that ends by moving the new nodes.

use godot::classes::notify::NodeNotification;
use godot::classes::{EditorPlugin, IEditorPlugin, InputEvent, InputEventMouseButton};
use godot::global::MouseButton;
use godot::prelude::*;

use super::floors::{self, solid_between};
use super::foot::foot;
use crate::editor::scene::{scene_root, selected_nodes};
use crate::editor::view::{camera_under, ray};

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TerrainSceneDropPlugin {
    /// Where the preview was left in the last tick.
    shown_at: Option<Vector3>,
    /// Whether a body, such as a bridge, then lay before the ground.
    is_on_body: bool,
    /// While the undo action is open: where each new node goes.
    landing: Option<PackedVector3Array>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for TerrainSceneDropPlugin {
    fn ready(&mut self) {
        self.base_mut().set_physics_process_priority(1);
        self.follow_drag(false);
    }

    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::DRAG_BEGIN => self.follow_drag(!floors::terrains().is_empty()),
            NodeNotification::DRAG_END => {
                self.follow_drag(false);
                self.close_action();
            }
            _ => {}
        }
    }

    fn physics_process(&mut self, _delta: f64) {
        // Another handler may have taken the release.
        self.close_action();
        let Some(mut preview) = preview().filter(|it| Some(it.get_position()) != self.shown_at)
        else {
            return;
        };
        let aim = self.aim();
        self.is_on_body = aim.is_some_and(|(eye, at)| solid_between(eye, at, &preview).is_some());
        if let (Some((_, at)), Some(first)) = (aim, parts(&preview).first())
            && !self.is_on_body
        {
            preview.global_translate(at - foot(first));
        }
        self.shown_at = Some(preview.get_position());
    }

    fn input(&mut self, event: Gd<InputEvent>) {
        let is_release = (event.try_cast::<InputEventMouseButton>())
            .is_ok_and(|it| it.get_button_index() == MouseButton::LEFT && it.is_released());
        if is_release
            && !self.is_on_body
            && self.landing.is_none()
            && let Some(preview) = preview()
            && let Some((_, at)) = self.aim()
            && let Some(mut undo) = self.base().get_undo_redo()
            && let Some(root) = scene_root()
        {
            let stand = |part: &Gd<Node3D>| at + (part.get_global_position() - foot(part));
            self.landing = Some(parts(&preview).iter().map(stand).collect());
            let name = self.base().tr("Create Node");
            undo.create_action_ex(&name).custom_context(&root).done();
        }
    }
}

#[godot_api]
impl TerrainSceneDropPlugin {
    /// The editor's part of the action has just selected the new nodes.
    #[func]
    fn place_selected(positions: PackedVector3Array) {
        let nodes = selected_nodes().into_iter();
        for (node, &position) in nodes.zip(positions.as_slice()) {
            if let Ok(mut node) = node.try_cast::<Node3D>() {
                node.set_global_position(position);
            }
        }
    }
}

impl TerrainSceneDropPlugin {
    fn follow_drag(&mut self, follows: bool) {
        (self.shown_at, self.is_on_body) = (None, false);
        self.base_mut().set_physics_process(follows);
        self.base_mut().set_process_input(follows);
    }

    /// Where the pointer's ray starts, and the ground that it meets.
    fn aim(&self) -> Option<(Vector3, Vector3)> {
        let surface = self.base().get_viewport()?.gui_get_hovered_control()?;
        let (camera, pointer) = (camera_under(&surface)?, surface.get_local_mouse_position());
        let at = floors::aim(&floors::grounds(), &camera, pointer)?;
        Some((ray(&camera, pointer)?.0, at))
    }

    fn close_action(&mut self) {
        if let (Some(positions), Some(mut undo)) =
            (self.landing.take(), self.base().get_undo_redo())
        {
            let window = self.base().get_viewport();
            if window.is_some_and(|it| !it.gui_is_dragging() && it.gui_is_drag_successful()) {
                undo.add_do_method(&self.to_gd(), "place_selected", vslice![positions]);
            }
            let _reentrant = self.base_mut();
            undo.commit_action();
        }
    }
}

/// The editor puts it beside the edited scene, with a child for each file.
fn preview() -> Option<Gd<Node3D>> {
    let root = scene_root()?;
    let last = root.get_parent()?.get_children().back()?;
    (last != root).then(|| last.try_cast().ok())?
}

fn parts(preview: &Gd<Node3D>) -> Vec<Gd<Node3D>> {
    let children = preview.get_children();
    children.iter_shared().flat_map(Gd::try_cast).collect()
}
