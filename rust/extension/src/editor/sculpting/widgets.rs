//! The controls that the brush's bars are made of. They are read when needed, so none calls back.

use godot::classes::control::{FocusMode, SizeFlags};
use godot::classes::text_server::OverrunBehavior;
use godot::classes::{
    CheckBox, Control, EditorInterface, EditorSpinSlider, Image, ImageTexture, OptionButton,
};
use godot::obj::NewAlloc;
use godot::prelude::*;

use crate::editor::keys;

/// A width in the editor's scale.
pub fn wide(width: f32) -> Vector2 {
    Vector2::new(width * EditorInterface::singleton().get_editor_scale(), 0.0)
}

pub fn add<T: Inherits<Control> + Inherits<Node> + NewAlloc>(
    parent: &Gd<impl Inherits<Node>>,
    name: &str,
    help: &str,
) -> Gd<T> {
    let new = T::new_alloc();
    let mut control = new.clone().upcast::<Control>();
    control.set_name(name);
    control.set_tooltip_text(&keys::localized(help));
    parent.clone().upcast().add_child(&control);
    new
}

pub fn slider(
    parent: &Gd<impl Inherits<Node>>,
    name: &str,
    [min, max, step, value]: [f64; 4],
    suffix: &str,
    help: &str,
) -> Gd<EditorSpinSlider> {
    let mut slider = add::<EditorSpinSlider>(parent, name, help);
    slider.set_label(name);
    slider.set_min(min);
    slider.set_max(max);
    slider.set_step(step);
    slider.set_value(value);
    slider.set_suffix(suffix);
    slider.set_exp_ratio(suffix == "m" && min > 0.0);
    slider.set_custom_minimum_size(wide(82.0 + 6.5 * name.len() as f32));
    slider
}

pub fn check(parent: &Gd<impl Inherits<Node>>, name: &str, help: &str) -> Gd<CheckBox> {
    let mut check = add::<CheckBox>(parent, name, help);
    check.set_text(name);
    check.set_focus_mode(FocusMode::ACCESSIBILITY);
    check
}

/// It takes the room that is left, whatever it lists.
pub fn dropdown(parent: &Gd<impl Inherits<Node>>, name: &str, help: &str) -> Gd<OptionButton> {
    let mut dropdown = add::<OptionButton>(parent, name, help);
    dropdown.set_fit_to_longest_item(false);
    dropdown.set_text_overrun_behavior(OverrunBehavior::TRIM_ELLIPSIS);
    dropdown.set_custom_minimum_size(wide(80.0));
    dropdown.set_h_size_flags(SizeFlags::EXPAND_FILL);
    dropdown.set_focus_mode(FocusMode::ACCESSIBILITY);
    dropdown
}

/// From an SVG path, in the colour that the editor's own have.
pub fn icon(path: &str) -> Option<Gd<ImageTexture>> {
    let (editor, mut image) = (EditorInterface::singleton(), Image::new_gd());
    let is_dark = editor
        .get_editor_theme()?
        .get_color("base_color", "Editor")
        .luminance()
        < 0.5;
    let color = if is_dark { "#e0e0e0" } else { "#5a5a5a" };
    let svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><path fill="none" stroke="{color}" stroke-linecap="round" stroke-linejoin="round" stroke-width="1.5" d="{path}"/></svg>"#
    );
    (image
        .load_svg_from_string_ex(&svg)
        .scale(editor.get_editor_scale()))
    .done();
    ImageTexture::create_from_image(&image)
}
