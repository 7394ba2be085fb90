//! Which of the editor's four 3D views the user works in. The editor does not say.

use std::iter::zip;

use godot::classes::{Camera3D, Control, EditorInterface, Viewport};
use godot::prelude::*;
use parking_lot::Mutex;

const VIEWS: usize = 4;

/// Where a shown view's camera is, and whether it has the focus.
type State = Option<(Transform3D, bool)>;

/// The view in use, and each one's state when it was last looked at.
static SEEN: Mutex<(usize, [State; VIEWS])> = Mutex::new((0, [None; VIEWS]));

/// The camera of the visible view that last took the focus or was moved.
pub fn camera() -> Option<Gd<Camera3D>> {
    let (in_use, seen) = &mut *SEEN.lock();
    for (index, (viewport, seen)) in zip(viewports(), &mut *seen).enumerate() {
        let panel: Gd<Control> = viewport.get_parent()?.get_parent()?.try_cast().ok()?;
        let focus = panel.get_viewport()?.gui_get_focus_owner();
        let has_focus = focus.is_some_and(|it| panel.is_ancestor_of(&it));
        let place = viewport.get_camera_3d()?.get_transform();
        let before = std::mem::replace(seen, panel.is_visible().then_some((place, has_focus)));
        let is_used = |(was_at, had_focus): (_, bool)| was_at != place || has_focus && !had_focus;
        if seen.and(before).is_some_and(is_used) {
            *in_use = index;
        }
    }
    if seen[*in_use].is_none() {
        *in_use = seen.iter().position(Option::is_some).unwrap_or(0);
    }
    viewports().nth(*in_use)?.get_camera_3d()
}

pub fn viewports() -> impl Iterator<Item = Gd<Viewport>> {
    let editor = EditorInterface::singleton();
    let viewport = move |index| editor.get_editor_viewport_3d_ex().idx(index).done();
    (0..VIEWS as i32).filter_map(viewport).map(Gd::upcast)
}
