//! The editor's own toolbar and handles for a `Path3D`.

use godot::classes::{Button, Camera3D, Control, Curve3D, EditorInterface, Path3D};
use godot::prelude::*;

use crate::binding::tree::descendants;
use crate::editor::view::{camera_under, spatial_editor};

/// How near a click must be, in pixels, as the editor has it.
const REACH: f32 = 10.0;
/// Straight pieces that stand for a segment of a curve.
const PIECES: i32 = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Select,
    Add,
}

impl Tool {
    fn button(self) -> Option<Gd<Button>> {
        let icon = match self {
            Self::Select => "CurveEdit",
            Self::Add => "CurveCreate",
        };
        let theme = EditorInterface::singleton().get_editor_theme()?;
        let icon = theme.get_icon(icon, "EditorIcons");
        let mut buttons = descendants::<Button>(&*spatial_editor()?, "Button").into_iter();
        buttons.find(|it| it.is_visible_in_tree() && it.get_button_icon() == icon)
    }
}

pub fn chosen() -> Option<Tool> {
    let is_chosen = |tool: &Tool| tool.button().is_some_and(|it| it.is_pressed());
    [Tool::Select, Tool::Add].into_iter().find(is_chosen)
}

/// Gives a path a curve if it has none, and takes up Add Point if that is empty.
pub fn make_ready(mut path: Gd<Path3D>) {
    if path.get_curve().is_none() {
        path.set_curve(&Curve3D::new_gd());
        let editor = EditorInterface::singleton().get_base_control();
        let plugins = editor
            .and_then(|it| it.get_parent())
            .map(|it| it.get_children());
        for mut plugin in plugins.iter().flat_map(Array::iter_shared) {
            if plugin.is_class("Path3DEditorPlugin") && plugin.has_method("_update_toolbar") {
                plugin.call("_update_toolbar", &[]);
            }
        }
    }
    if path.get_curve().is_some_and(|it| it.get_point_count() == 0)
        && let Some(mut button) = Tool::Add.button()
    {
        button.emit_signal("pressed", &[]);
    }
}

/// Puts the editor's arrows on a point, as a click on it does.
pub fn select_point(path: &Gd<Path3D>, index: i32) {
    let mut gizmos = path.get_gizmos().iter_shared().collect::<Vec<_>>();
    gizmos.retain(|it| it.is_class("Path3DGizmo"));
    if let (Some(gizmo), Some(curve)) = (gizmos.first(), path.get_curve())
        && chosen() == Some(Tool::Select)
    {
        let place = Transform3D::new(Basis::IDENTITY, curve.get_point_position(index));
        path.clone().set_subgizmo_selection(gizmo, index, place);
    }
}

/// Draws the curve over a view.
pub fn draw(path: &Path3D, overlay: &mut Gd<Control>) -> Option<()> {
    let (camera, points) = (camera_under(overlay)?, path.get_curve()?.tessellate());
    let seen = |at: &Vector3| on_screen(&camera, path.to_global(*at));
    let ends = |pair: &[Vector3]| Some([seen(&pair[0])?, seen(&pair[1])?]);
    let lines = points.as_slice().windows(2).filter_map(ends).flatten();
    let lines = Some(PackedVector2Array::from_iter(lines)).filter(|it| !it.is_empty())?;
    let color = Color::WHITE.with_alpha(0.7);
    overlay
        .draw_multiline_ex(&lines, color)
        .width(1.5)
        .antialiased(true)
        .done();
    Some(())
}

/// The index of the point under the pointer.
pub fn point_at(
    path: &Node3D,
    curve: &Curve3D,
    camera: &Camera3D,
    pointer: Vector2,
) -> Option<i32> {
    nearest((0..curve.get_point_count()).filter_map(|index| {
        let seen = on_screen(camera, path.to_global(curve.get_point_position(index)))?;
        Some((seen.distance_to(pointer), index))
    }))
}

/// The index of the segment under the pointer, and the global position on it.
pub fn segment_at(
    path: &Node3D,
    curve: &Curve3D,
    camera: &Camera3D,
    pointer: Vector2,
) -> Option<(i32, Vector3)> {
    let (from, way) = (
        camera.project_ray_origin(pointer),
        camera.project_ray_normal(pointer),
    );
    nearest(
        (0..(curve.get_point_count() - 1) * PIECES).filter_map(|piece| {
            let (segment, part) = (piece / PIECES, piece % PIECES);
            let end =
                |part: i32| path.to_global(curve.sample(segment, part as f32 / PIECES as f32));
            let (start, along) = (end(part), end(part + 1) - end(part));
            let across = along.slide(way);
            let share = (from - start).dot(across) / across.length_squared().max(1e-12);
            let at = start + along * share.clamp(0.0, 1.0);
            Some((on_screen(camera, at)?.distance_to(pointer), (segment, at)))
        }),
    )
}

fn on_screen(camera: &Camera3D, at: Vector3) -> Option<Vector2> {
    (!camera.is_position_behind(at)).then(|| camera.unproject_position(at))
}

/// The nearest candidate within reach. Each comes with its distance from the pointer.
fn nearest<T>(candidates: impl Iterator<Item = (f32, T)>) -> Option<T> {
    let near = candidates.filter(|it| it.0 < REACH);
    near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}
