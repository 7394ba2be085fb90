//! The modifier that macOS has in place of Ctrl.

use godot::global::Key;

/// The key that Godot's `is_command_or_control_pressed` asks about, and what users call it.
pub const COMMAND: (Key, &str) = match cfg!(target_os = "macos") {
    true => (Key::META, "Cmd"),
    false => (Key::CTRL, "Ctrl"),
};

/// `help` with "Ctrl" renamed to suit the system. On macOS a click with Ctrl is a right click.
pub fn localized(help: &str) -> String {
    help.replace("Ctrl", COMMAND.1)
}
