//! The tools' buttons beside the 3D view.

use godot::classes::control::FocusMode;
use godot::classes::{Button, ButtonGroup, VFlowContainer};
use godot::global::Key;
use godot::prelude::*;

use super::mode::{MODES, Mode};
use super::widgets::{add, icon};

pub struct Toolbar {
    /// In a low view it takes a second column.
    pub root: Gd<VFlowContainer>,
    buttons: Vec<Gd<Button>>,
    group: Gd<ButtonGroup>,
    /// The tool that B takes up.
    last_used: Mode,
}

impl Toolbar {
    pub fn new() -> Self {
        let mut root = VFlowContainer::new_alloc();
        root.set_name("TerrainToolbar");
        root.add_theme_constant_override("h_separation", 0);
        root.add_theme_constant_override("v_separation", 0);
        root.hide();
        let mut group = ButtonGroup::new_gd();
        group.set_allow_unpress(true);
        let button = |mode: Mode| {
            let name = format!("{mode:?}");
            let key = mode.key().map_or(String::new(), |key| {
                format!(
                    ", and {} then picks this tool",
                    key.ord() - Key::KEY_0.ord()
                )
            });
            let help = format!(
                "{name}\n{}\nShift smooths. B takes up the brush or puts it down{key}.",
                mode.help()
            );
            let mut button = add::<Button>(&root, &name, &help);
            button.set_accessibility_name(&name);
            button.set_button_icon(icon(mode.icon()).as_ref());
            button.set_theme_type_variation("FlatButton");
            button.set_toggle_mode(true);
            button.set_button_group(&group);
            button.set_focus_mode(FocusMode::ACCESSIBILITY);
            button
        };
        Self {
            buttons: MODES.map(button).into(),
            root,
            group,
            last_used: Mode::Raise,
        }
    }

    /// `None` while the brush is put down, and clicks select and move nodes as usual.
    pub fn mode(&self) -> Option<Mode> {
        Some(MODES[self.group.get_pressed_button()?.get_index() as usize])
    }

    pub fn take_up(&mut self, mode: Mode) {
        self.buttons[mode as usize].set_pressed(true);
    }

    /// Whether the key is one of the toolbar's.
    pub fn press(&mut self, key: Key) -> bool {
        let picked = MODES.into_iter().find(|it| it.key() == Some(key));
        match (self.mode(), picked) {
            (None, _) if key == Key::B => self.take_up(self.last_used),
            (Some(_), Some(mode)) => self.take_up(mode),
            (Some(current), _) if key == Key::B || key == Key::ESCAPE => {
                self.last_used = current;
                self.buttons[current as usize].set_pressed(false);
            }
            _ => return false,
        }
        true
    }
}
