//! The menu of the brush's shape, slope filter and pen.

use std::sync::Arc;

use godot::classes::control::FocusMode;
use godot::classes::{
    Button, CheckBox, EditorResourcePicker, EditorSpinSlider, HBoxContainer, OptionButton,
    PopupPanel, Texture2D, VBoxContainer,
};
use godot::prelude::*;
use terrain_core::field::{Shape, Tip};

use super::widgets::{add, check, dropdown, icon, slider, wide};
use crate::resources::terrain_brush::ShapeCache;

const SHAPES: [&str; 4] = ["Round", "Square", "Blotches", "Image"];
const IMAGE: i32 = 3;

pub struct TipMenu {
    pub button: Gd<Button>,
    panel: Gd<PopupPanel>,
    shape: Gd<OptionButton>,
    /// For each of [`SHAPES`] before the image.
    built_in: [Option<Arc<Shape>>; IMAGE as usize],
    image: Gd<EditorResourcePicker>,
    /// As it was last seen.
    texture: Option<Gd<Texture2D>>,
    read_image: ShapeCache,
    rotation: Gd<EditorSpinSlider>,
    pub random_rotation: Gd<CheckBox>,
    slopes: [Gd<EditorSpinSlider>; 2],
    pub pen_strength: Gd<CheckBox>,
    pub pen_size: Gd<CheckBox>,
    was_pressed: bool,
}

impl TipMenu {
    pub fn new(bar: &Gd<HBoxContainer>) -> Self {
        let mut button = add::<Button>(
            bar,
            "Tip",
            "The brush's shape, slope filter and pen pressure.",
        );
        button.set_button_icon(icon("M2 4h12M2 8h12M2 12h12M5 2.5v3M11 6.5v3M7 10.5v3").as_ref());
        button.set_theme_type_variation("FlatButton");
        button.set_toggle_mode(true);
        button.set_focus_mode(FocusMode::ACCESSIBILITY);
        let panel = PopupPanel::new_alloc();
        button.add_child(&panel);
        let mut rows = add::<VBoxContainer>(&panel, "Rows", "");
        rows.set_custom_minimum_size(wide(220.0));
        let mut shape = dropdown(&rows, "Shape", "The brush's shape.");
        SHAPES.iter().for_each(|&it| shape.add_item(it));
        let mut image = add::<EditorResourcePicker>(
            &rows,
            "Image",
            "The brush acts as far as this is white and opaque.",
        );
        image.set_base_type("Texture2D");
        let rotation = slider(
            &rows,
            "Rotation",
            [-180.0, 180.0, 0.5, 0.0],
            "°",
            "Turns the shape.",
        );
        let random_rotation = check(
            &rows,
            "Random Rotation",
            "Turns the shape anew for each dab.",
        );
        let slopes = [
            ("Min Slope", 0.0, "Flatter ground is left alone."),
            ("Max Slope", 90.0, "Steeper ground is left alone."),
        ];
        let slopes = slopes
            .map(|(name, value, help)| slider(&rows, name, [0.0, 90.0, 0.5, value], "°", help));
        let mut pen_strength = check(
            &rows,
            "Pressure Sets Strength",
            "For a pen. A mouse always presses fully.",
        );
        pen_strength.set_pressed(true);
        Self {
            pen_size: check(
                &rows,
                "Pressure Sets Size",
                "For a pen. A mouse always presses fully.",
            ),
            built_in: [
                None,
                Some(Shape::new(1, |_, _| 1.0)),
                Some(Shape::blotches()),
            ],
            texture: None,
            read_image: ShapeCache::default(),
            was_pressed: false,
            button,
            panel,
            shape,
            image,
            rotation,
            random_rotation,
            slopes,
            pen_strength,
        }
    }

    /// For once a frame.
    pub fn follow(&mut self) {
        if self.button.is_pressed() && !self.was_pressed {
            let size = self.button.get_size();
            let corner = self.button.get_screen_position() + size - wide(220.0);
            let place = Rect2i::new(corner.to_vector2i(), Vector2i::ZERO);
            self.panel.popup_ex().rect(place).done();
        }
        self.was_pressed = self.panel.is_visible();
        self.button.set_pressed_no_signal(self.was_pressed);
        let texture = (self.image.get_edited_resource()).and_then(|it| it.try_cast().ok());
        if texture != self.texture {
            self.shape.select(if texture.is_some() { IMAGE } else { 0 });
            self.texture = texture;
        }
    }

    /// Without a falloff.
    pub fn tip(&self) -> Tip {
        let shape = match self.built_in.get(self.shape.get_selected() as usize) {
            Some(shape) => shape.clone(),
            None => self.texture.as_ref().and_then(|it| self.read_image.get(it)),
        };
        let [one, other] = self.slopes.each_ref().map(|it| it.get_value() as f32);
        Tip {
            falloff: None,
            shape,
            facing: Tip::facing_of(self.rotation.get_value()),
            slopes: [one.min(other), one.max(other)],
        }
    }
}
