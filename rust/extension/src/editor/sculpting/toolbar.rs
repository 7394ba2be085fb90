//! The brush's controls. They are read when needed, so none of them calls back.

use godot::classes::control::FocusMode;
use godot::classes::{
    Button, ButtonGroup, EditorInterface, EditorSpinSlider, HBoxContainer, OptionButton,
};
use godot::global::Key;
use godot::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Raise,
    Lower,
    Smooth,
    Flatten,
    Paint,
    Hole,
}

const MODES: [(Mode, Key, &str); 6] = [
    (Mode::Raise, Key::KEY_1, "Raise the ground. Ctrl lowers it."),
    (Mode::Lower, Key::KEY_2, "Lower the ground. Ctrl raises it."),
    (Mode::Smooth, Key::KEY_3, "Even out bumps."),
    (
        Mode::Flatten,
        Key::KEY_4,
        "Level the ground to where the stroke starts.",
    ),
    (
        Mode::Paint,
        Key::KEY_5,
        "Paint a ground layer. Ctrl takes paint away.",
    ),
    (Mode::Hole, Key::KEY_6, "Open a hole. Ctrl closes it."),
];

pub struct Toolbar {
    pub root: Gd<HBoxContainer>,
    buttons: Vec<Gd<Button>>,
    size: Gd<EditorSpinSlider>,
    strength: Gd<EditorSpinSlider>,
    layer: Gd<OptionButton>,
    layer_names: Vec<String>,
    /// The button that B presses.
    last_used: usize,
}

impl Toolbar {
    pub fn new() -> Self {
        let mut root = HBoxContainer::new_alloc();
        root.set_name("TerrainToolbar");
        root.hide();
        let mut group = ButtonGroup::new_gd();
        group.set_allow_unpress(true);
        let button = |(index, (mode, _, tip)): (usize, &(Mode, Key, &str))| {
            let (mut button, name) = (Button::new_alloc(), format!("{mode:?}"));
            button.set_name(&name);
            button.set_text(&name);
            button.set_tooltip_text(&format!(
                "{tip}\nShift smooths. B takes up the brush or puts it down, and {} then picks this tool.",
                index + 1
            ));
            button.set_theme_type_variation("FlatButton");
            // Flat buttons show that they are pressed by their icons, which these lack.
            if let Some(theme) = EditorInterface::singleton().get_editor_theme() {
                let accent = theme.get_color("accent_color", "Editor");
                button.add_theme_color_override("font_pressed_color", accent);
                button.add_theme_color_override("font_hover_pressed_color", accent);
            }
            button.set_toggle_mode(true);
            button.set_button_group(&group);
            button.set_focus_mode(FocusMode::ACCESSIBILITY);
            root.add_child(&button);
            button
        };
        let buttons = MODES.iter().enumerate().map(button).collect();
        let mut slider = |name: &str, [min, max, value]: [f64; 3], suffix: &str, tip: &str| {
            let mut slider = EditorSpinSlider::new_alloc();
            slider.set_name(name);
            slider.set_label(name);
            slider.set_min(min);
            slider.set_max(max);
            slider.set_step(0.5);
            slider.set_value(value);
            slider.set_suffix(suffix);
            slider.set_tooltip_text(tip);
            let scale = EditorInterface::singleton().get_editor_scale();
            slider.set_custom_minimum_size(Vector2::new(140.0 * scale, 0.0));
            root.add_child(&slider);
            slider
        };
        let mut size = slider(
            "Size",
            [1.0, 1000.0, 32.0],
            "m",
            "The brush's diameter. [ and ] change it.",
        );
        size.set_exp_ratio(true);
        let strength = slider(
            "Strength",
            [1.0, 100.0, 40.0],
            "%",
            "Shift with [ and ] changes it.",
        );
        let mut layer = OptionButton::new_alloc();
        layer.set_name("Layer");
        layer.set_tooltip_text("The ground layer to paint.");
        layer.hide();
        root.add_child(&layer);
        Self {
            root,
            buttons,
            size,
            strength,
            layer,
            layer_names: Vec::new(),
            last_used: 0,
        }
    }

    fn pressed(&self) -> Option<usize> {
        self.buttons.iter().position(|button| button.is_pressed())
    }

    /// `None` while the brush is put down, and clicks select and move nodes as usual.
    pub fn mode(&self) -> Option<Mode> {
        self.pressed().map(|index| MODES[index].0)
    }

    pub fn radius(&self) -> f64 {
        self.size.get_value() / 2.0
    }

    /// From 0 to 1.
    pub fn strength(&self) -> f64 {
        self.strength.get_value() / 100.0
    }

    pub fn layer(&self) -> i64 {
        self.layer.get_selected().max(0).into()
    }

    /// Offers the terrain's ground layers while painting.
    pub fn offer_layers(&mut self, names: impl FnOnce() -> Vec<String>) {
        let painting = self.mode() == Some(Mode::Paint);
        self.layer.set_visible(painting);
        if let Some(names) = painting.then(names).filter(|it| *it != self.layer_names) {
            // The first layer is everywhere already, so painting it would seem to do nothing.
            let chosen = self.layer.get_selected();
            let chosen = if chosen < 0 { 1 } else { chosen };
            self.layer.clear();
            names.iter().for_each(|name| self.layer.add_item(name));
            self.layer.select(chosen.min(names.len() as i32 - 1));
            self.layer_names = names;
        }
    }

    /// Whether the key is one of the brush's.
    pub fn press(&mut self, key: Key, shift: bool) -> bool {
        let Some(current) = self.pressed() else {
            if key == Key::B {
                self.buttons[self.last_used].set_pressed(true);
            }
            return key == Key::B;
        };
        if let Some(index) = MODES.iter().position(|mode| mode.1 == key) {
            self.buttons[index].set_pressed(true);
        } else if key == Key::B || key == Key::ESCAPE {
            self.last_used = current;
            self.buttons[current].set_pressed(false);
        } else if key == Key::BRACKETLEFT || key == Key::BRACKETRIGHT {
            let sign = if key == Key::BRACKETLEFT { -1.0 } else { 1.0 };
            let slider = if shift {
                &mut self.strength
            } else {
                &mut self.size
            };
            let value = slider.get_value();
            slider.set_value(value + sign * if shift { 5.0 } else { (value * 0.15).max(0.5) });
        } else {
            return false;
        }
        true
    }
}
