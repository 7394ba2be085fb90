//! Lines that lie on the ground, drawn over the editor's view so that no hill hides them.

use godot::classes::{Control, EditorInterface};
use godot::prelude::*;

use crate::editor::view::camera_under;
use crate::state::ground::Ground;

const POINTS: usize = 96;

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
