//! What differs when the library is loaded by an exported game.
//!
//! One library serves the editor, which shows its help pages, and exported games. In a game the
//! binding warns that it holds them, which no user can change. Its own way to be silenced is an
//! environment variable, which cannot be set safely once the engine has threads. So it is told that
//! this is an editor's binary while it checks, which is all that it uses that flag for.

use godot::classes::Os;
use godot::prelude::*;
use godot::sys;

/// At the core stage, when the binding has set its flag.
pub fn accept_embedded_docs() {
    sys::set_editor_binary(true);
}

/// At the scene stage, when it has made its check.
pub fn restore_editor_flag() {
    sys::set_editor_binary(Os::singleton().has_feature("editor"));
}
