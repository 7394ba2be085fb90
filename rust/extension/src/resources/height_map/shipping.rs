//! The project settings that choose which height files an export holds as they are.

use godot::classes::{FileAccess, ProjectSettings};
use godot::prelude::*;

/// Paths, folders and patterns.
pub const HEIGHT_FILES: &str = "wandering_terrain/export/height_files";
/// Whether 16-bit grey PNGs and one-channel EXRs need no entry there.
pub const DEEP_GREY_PICTURES: &str = "wandering_terrain/export/deep_grey_pictures";

/// Shows both in Project Settings. Neither is saved until it is changed.
pub fn register() {
    let mut settings = ProjectSettings::singleton();
    for (name, default) in [
        (HEIGHT_FILES, PackedStringArray::new().to_variant()),
        (DEEP_GREY_PICTURES, true.to_variant()),
    ] {
        if !settings.has_setting(name) {
            settings.set_setting(name, &default);
        }
        settings.set_initial_value(name, &default);
        settings.set_as_basic(name, true);
    }
}

/// Whether this is an exported game that was not given the file at `path`.
pub fn is_left_out(path: &str) -> bool {
    path.starts_with("res://")
        && !FileAccess::file_exists(path)
        && FileAccess::file_exists("res://project.binary")
}

/// What to do about a file that [`is_left_out`].
pub fn remedy() -> String {
    format!("Add it to the project setting {HEIGHT_FILES} and export again")
}
