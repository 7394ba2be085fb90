//! Godot takes every `.hdr` for a Radiance picture, and logs errors at the header of a grid.

use godot::classes::ConfigFile;
use godot::prelude::*;
use terrain_formats::{extension_of, is_header};

use crate::resources::height_map::files::GodotFiles;
use crate::resources::height_map::imported::Record;

/// Sets the headers among files that are about to be imported to **Keep File**.
pub fn keep(paths: &PackedStringArray) {
    for path in paths.as_slice().iter().map(GString::to_string) {
        if extension_of(&path) == "hdr" && is_header(&GodotFiles, &path) {
            let (record, mut config) = (format!("{path}.import"), ConfigFile::new_gd());
            let importer = Record::of(&path).map(|it| it.importer());
            if !matches!(importer.as_deref(), Some("keep" | "skip")) {
                config.set_value("remap", "importer", &"keep".to_variant());
                config.save(&record);
            }
        }
    }
}
