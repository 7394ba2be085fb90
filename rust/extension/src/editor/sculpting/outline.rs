//! Lines that lie on the ground, drawn over the editor's view so that no hill hides them.

use godot::classes::{Control, EditorInterface};
use godot::prelude::*;

use crate::editor::view::camera_under;
use crate::state::ground::Ground;

const POINTS: usize = 96;

/// The closed line through `place` of each number from 0 to 1, at the ground's height.
pub fn on_ground(ground: &Ground, place: impl Fn(f32) -> Vector3) -> Vec<Vector3> {
    let point = |index: usize| place(index as f32 / POINTS as f32);
    let mut points = Vec::from_iter((0..=POINTS).map(point));
    drape(ground, &mut points);
    points
}

pub fn drape(ground: &Ground, points: &mut [Vector3]) {
    let mut heights = vec![0.0; points.len()];
    (ground.field).heights(|at| ground.to_field_xz(points[at]), &mut heights);
    for (point, height) in points.iter_mut().zip(heights) {
        point.y = ground.world_height(height);
    }
}

/// Draws the line that [`on_ground`] gives.
pub fn draw(
    overlay: &mut Gd<Control>,
    ground: &Ground,
    color: Color,
    place: impl Fn(f32) -> Vector3,
) {
    if let Some(mut screen) = Screen::of(overlay) {
        screen.draw_line(&on_ground(ground, place), color);
    }
}

/// An overlay, and how the world appears on it.
pub struct Screen {
    pub overlay: Gd<Control>,
    size: Vector2,
    to_camera: Transform3D,
    projection: Projection,
}

impl Screen {
    pub fn of(overlay: &Gd<Control>) -> Option<Self> {
        let camera = camera_under(overlay)?;
        Some(Self {
            overlay: overlay.clone(),
            size: overlay.get_size(),
            to_camera: camera.get_camera_transform().affine_inverse(),
            projection: camera.get_camera_projection(),
        })
    }

    /// `None` behind the camera.
    pub fn show(&self, point: Vector3) -> Option<Vector2> {
        let seen = self.to_camera * point;
        let clip = self.projection * Vector4::new(seen.x, seen.y, seen.z, 1.0);
        let shown = (Vector2::new(clip.x, -clip.y) / clip.w + Vector2::ONE) / 2.0 * self.size;
        (shown.is_finite() && clip.z > -clip.w).then_some(shown)
    }

    /// In the middle of the lower edge.
    pub fn draw_caption(&mut self, text: &str) {
        let Some(font) = self
            .overlay
            .get_theme_default_font()
            .filter(|_| !text.is_empty())
        else {
            return;
        };
        let font_size = self.overlay.get_theme_default_font_size();
        let (size, margin) = (
            font.get_string_size_ex(text).font_size(font_size).done(),
            font_size as f32 / 3.0,
        );
        let corner = (self.size - size) * Vector2::new(0.5, 1.0) - Vector2::DOWN * 3.0 * margin;
        let corner = corner.round();
        (self.overlay).draw_rect(
            Rect2::new(corner, size).grow(margin),
            Color::BLACK.with_alpha(0.55),
        );
        let baseline = corner + Vector2::DOWN * font.get_ascent_ex().font_size(font_size).done();
        self.overlay
            .draw_string_ex(&font, baseline, text)
            .font_size(font_size)
            .done();
    }

    pub fn draw_line(&mut self, points: &[Vector3], color: Color) {
        let points = Vec::from_iter(points.iter().map(|&it| self.show(it)));
        let scale = EditorInterface::singleton().get_editor_scale();
        for run in points.split(Option::is_none).filter(|run| run.len() > 1) {
            let line: PackedVector2Array = run.iter().flatten().copied().collect();
            // The dark edge keeps it visible on snow.
            for (color, width) in [(Color::BLACK.with_alpha(0.45 * color.a), 3.5), (color, 1.5)] {
                let stroke = self.overlay.draw_polyline_ex(&line, color);
                stroke.width(width * scale).antialiased(true).done();
            }
        }
    }
}
