//! Lines that lie on the ground, drawn over the editor's view so that no hill hides them.

use std::sync::Arc;

use godot::classes::{Camera3D, Control, EditorInterface};
use godot::prelude::*;

use crate::state::ground::Ground;
use crate::state::terrain::TerrainState;

const POINTS: usize = 96;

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

/// Draws the closed line through `place` of each number from 0 to 1.
pub fn draw(
    overlay: &mut Gd<Control>,
    ground: &Ground,
    color: Color,
    place: impl Fn(f32) -> Vector3,
) {
    let Some(camera) = camera_under(overlay) else {
        return;
    };
    // The view may be drawn at half resolution.
    let drawn = camera.get_viewport().map(|it| it.get_visible_rect().size);
    let zoom = overlay.get_size() / drawn.unwrap_or(overlay.get_size());
    let on_screen = |index: usize| {
        let mut at = place(index as f32 / POINTS as f32);
        at.y = ground.world_height(ground.field.height(ground.to_field_xz(at)));
        (at.is_finite() && !camera.is_position_behind(at))
            .then(|| camera.unproject_position(at) * zoom)
    };
    let points: Vec<_> = (0..=POINTS).map(on_screen).collect();
    let scale = EditorInterface::singleton().get_editor_scale();
    for run in points.split(Option::is_none).filter(|run| run.len() > 1) {
        let line: PackedVector2Array = run.iter().flatten().copied().collect();
        // The dark edge keeps it visible on snow.
        for (color, width) in [(Color::BLACK.with_alpha(0.45 * color.a), 3.5), (color, 1.5)] {
            let stroke = overlay.draw_polyline_ex(&line, color).width(width * scale);
            stroke.antialiased(true).done();
        }
    }
}
