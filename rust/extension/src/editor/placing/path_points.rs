//! Adds and drags the points of a `Path3D` on the ground. The editor does both in a plane that
//! faces the camera.

use std::sync::Arc;

use godot::classes::editor_plugin::AfterGuiInput;
use godot::classes::{
    Camera3D, Control, Curve3D, EditorPlugin, IEditorPlugin, Input, InputEvent, InputEventKey,
    InputEventMouseButton, InputEventMouseMotion, Path3D,
};
use godot::global::{Key, MouseButton};
use godot::prelude::*;

use super::floors;
use super::path_tools::{self, Tool, point_at, segment_at};
use crate::binding::connection::Connection;
use crate::binding::deferred;
use crate::binding::settings::NodeRef;
use crate::state::ground::Ground;

/// A point of a plain `Path3D` that is more metres than this from the ground is left to the editor.
const ON_GROUND: f32 = 0.5;
/// Pixels that the pointer may stray in a click.
const DRAG_THRESHOLD: f32 = 4.0;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TerrainPathPointsPlugin {
    path: NodeRef<Path3D>,
    changes: Option<Connection>,
    drag: Option<Drag>,
    base: Base<EditorPlugin>,
}

struct Drag {
    curve: Gd<Curve3D>,
    index: i32,
    before: Vector3,
    pressed_at: Vector2,
    /// From the pointer to the point, in pixels.
    grip: Vector2,
    has_moved: bool,
    /// The ground at the start of the drag. Otherwise the pointer would meet the bank that the
    /// point has just raised.
    grounds: Vec<Ground>,
}

#[godot_api]
impl IEditorPlugin for TerrainPathPointsPlugin {
    fn ready(&mut self) {
        // This puts it before the editor's own plug-in for paths.
        self.base_mut().set_input_event_forwarding_always_enabled();
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.try_cast::<Path3D>().is_ok()
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        self.cancel_drag();
        self.path.set(object.and_then(|it| it.try_cast().ok()));
        let (path, this) = (
            self.path.get().filter(is_terrain_path),
            self.base().instance_id(),
        );
        let redraw = move |_: &[&Variant]| {
            _ = Gd::<EditorPlugin>::from_instance_id(this).update_overlays();
        };
        Connection::follow(&mut self.changes, path.as_ref(), "curve_changed", redraw);
        path.inspect(|it| deferred::call(it, path_tools::make_ready));
        self.base().update_overlays();
    }

    fn exit_tree(&mut self) {
        self.changes = None;
    }

    // The editor's own line lies in the ground, which hides it.
    fn forward_3d_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        let path = self
            .path
            .get()
            .filter(|it| it.is_inside_tree() && is_terrain_path(it));
        if let Some((path, mut overlay)) = path.zip(overlay) {
            path_tools::draw(&path, &mut overlay);
        }
    }

    fn forward_3d_gui_input(
        &mut self,
        camera: Option<Gd<Camera3D>>,
        event: Option<Gd<InputEvent>>,
    ) -> i32 {
        let path = self.path.get().filter(|it| it.is_inside_tree());
        let taken = path.zip(camera).zip(event);
        match taken.and_then(|((path, camera), event)| self.take_input(&path, &camera, event)) {
            Some(()) => AfterGuiInput::STOP.ord(),
            None => AfterGuiInput::PASS.ord(),
        }
    }
}

impl TerrainPathPointsPlugin {
    /// `None` leaves the event to the editor.
    fn take_input(
        &mut self,
        path: &Gd<Path3D>,
        camera: &Gd<Camera3D>,
        event: Gd<InputEvent>,
    ) -> Option<()> {
        match_class! { event,
            motion @ InputEventMouseMotion => {
                // A dialog or another window may have taken the release.
                if !Input::singleton().is_mouse_button_pressed(MouseButton::LEFT) {
                    return self.finish_drag(path);
                }
                self.drag.as_mut().map(|it| it.follow(path, camera, motion.get_position()))
            },
            button @ InputEventMouseButton => match (button.get_button_index(), button.is_pressed()) {
                (MouseButton::LEFT, true) => self.press(path, camera, &button),
                (MouseButton::LEFT, false) => self.finish_drag(path),
                (MouseButton::RIGHT, true) => self.cancel_drag(),
                _ => None,
            },
            key @ InputEventKey => {
                // Undo in the middle of a drag could take the point away.
                let cancels = key.get_keycode() == Key::ESCAPE || key.is_command_or_control_pressed();
                cancels.then(|| self.cancel_drag())?
            },
            _ => None,
        }
    }

    fn press(
        &mut self,
        path: &Gd<Path3D>,
        camera: &Gd<Camera3D>,
        button: &InputEventMouseButton,
    ) -> Option<()> {
        // With these the editor turns the view and selects several points.
        if button.is_alt_pressed() || button.is_shift_pressed() {
            return None;
        }
        let (curve, tool) = (path.get_curve()?, path_tools::chosen()?);
        let (pointer, grounds) = (button.get_position(), grounds_for(path));
        let place = |index| path.to_global(curve.get_point_position(index));
        let is_grounded = |index| {
            let is_near = |height: f32| (height - place(index).y).abs() <= ON_GROUND;
            let mut heights = grounds
                .iter()
                .flat_map(|it| floors::height(it, place(index)));
            heights.any(|it| is_near(it) || is_terrain_path(path))
        };
        if let Some(index) = point_at(path, &curve, camera, pointer) {
            self.drag = is_grounded(index).then(|| Drag {
                curve: curve.clone(),
                index,
                before: curve.get_point_position(index),
                pressed_at: pointer,
                grip: camera.unproject_position(place(index)) - pointer,
                has_moved: false,
                grounds: grounds.clone(),
            });
            return self.drag.as_ref().map(drop);
        }
        if tool != Tool::Add && !button.is_command_or_control_pressed() {
            return None;
        }
        let split = segment_at(path, &curve, camera, pointer);
        let index = split.map_or(curve.get_point_count(), |(segment, _)| segment + 1);
        let at = match split {
            // The ground follows such a curve, whose grade a new point should keep.
            Some((_, on_curve)) if moves_ground(path) => on_curve,
            _ if index > 0 && !is_grounded(index - 1) => return None,
            _ => floors::aim(&grounds, camera, pointer)?,
        };
        let mut undo = self.base().get_undo_redo()?;
        let name = self.base().tr("Add Point to Curve");
        undo.create_action_ex(&name).custom_context(path).done();
        undo.force_fixed_history();
        let point = vslice![path.to_local(at), Vector3::ZERO, Vector3::ZERO, index];
        undo.add_do_method(&curve, "add_point", point);
        undo.add_undo_method(&curve, "remove_point", vslice![index]);
        let _reentrant = self.base_mut();
        undo.commit_action();
        Some(())
    }

    fn finish_drag(&mut self, path: &Gd<Path3D>) -> Option<()> {
        let (drag, mut undo) = (self.drag.take()?, self.base().get_undo_redo()?);
        let (curve, index) = (&drag.curve, drag.index);
        if !drag.has_moved {
            path_tools::select_point(path, index);
            return Some(());
        }
        let name = self.base().tr("Set Curve Point Position");
        undo.create_action_ex(&name).custom_context(path).done();
        undo.force_fixed_history();
        let after = curve.get_point_position(index);
        undo.add_do_method(curve, "set_point_position", vslice![index, after]);
        undo.add_undo_method(curve, "set_point_position", vslice![index, drag.before]);
        let _reentrant = self.base_mut();
        undo.commit_action();
        Some(())
    }

    fn cancel_drag(&mut self) -> Option<()> {
        let mut drag = self.drag.take()?;
        drag.curve.set_point_position(drag.index, drag.before);
        Some(())
    }
}

impl Drag {
    fn follow(&mut self, path: &Gd<Path3D>, camera: &Gd<Camera3D>, pointer: Vector2) {
        if !self.has_moved && pointer.distance_to(self.pressed_at) > DRAG_THRESHOLD {
            self.has_moved = true;
            path.clone().clear_subgizmo_selection();
        }
        if self.has_moved
            && let Some(at) = floors::aim(&self.grounds, camera, pointer + self.grip)
        {
            self.curve.set_point_position(self.index, path.to_local(at));
        }
    }
}

fn is_terrain_path(path: &Gd<Path3D>) -> bool {
    path.is_class("TerrainPath")
}

fn moves_ground(path: &Gd<Path3D>) -> bool {
    const MODE_SURFACE: i32 = 3;
    is_terrain_path(path) && (path.get("mode") != MODE_SURFACE.to_variant() || has_bed(path))
}

fn has_bed(path: &Gd<Path3D>) -> bool {
    is_terrain_path(path) && (path.get("water").booleanize() || path.get("depth").to::<f64>() > 0.0)
}

/// The ground that points are put on. It includes paths, so that a road meets another at its
/// height. For a river it does not, as the points would sink into their own bed.
fn grounds_for(path: &Gd<Path3D>) -> Vec<Ground> {
    let terrains = floors::terrains();
    let mut grounds: Vec<_> = terrains.iter().map(|it| it.ground().closed()).collect();
    for ground in grounds.iter_mut().filter(|_| has_bed(path)) {
        Arc::make_mut(&mut ground.field).edits.lift_paths();
    }
    grounds
}
