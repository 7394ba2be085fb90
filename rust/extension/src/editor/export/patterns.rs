//! Finds the project's files by path, folder or wildcard.

use std::fmt;

use godot::classes::{DirAccess, FileAccess};
use godot::prelude::*;
use terrain_formats::{is_archive, is_height_file};

use crate::resources::height_map::{files, image};

/// Matches as the filters of an export preset do: in any case, with or without `res://`, and with
/// a `*` that also spans folders. One that ends in `/` matches all that is under it.
pub struct Pattern(String);

impl Pattern {
    pub fn list(entries: &PackedStringArray) -> Vec<Self> {
        let entries = entries.as_slice().iter();
        let paths = entries.map(|entry| files::resolve(&entry.to_string().trim().into()));
        paths.filter(|path| !path.is_empty()).map(Self).collect()
    }

    pub fn matches(&self, path: &str) -> bool {
        let rest = if self.0.ends_with('/') { "*" } else { "" };
        let pattern = format!("{}{rest}", self.0);
        [path, path.trim_start_matches("res://")]
            .into_iter()
            .any(|path| GString::from(path).matchn_glob(&pattern))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

pub fn height_files() -> Vec<String> {
    let mut found = files_in("res://");
    found.retain(|path| is_height_file(path) || is_archive(path) || image::is_picture(path));
    found
}

/// The files under `folder`, which must end in `/`. The editor's own list lacks files that nothing
/// imports, such as archives.
pub fn files_in(folder: &str) -> Vec<String> {
    let is_ignored = FileAccess::file_exists(&format!("{folder}.gdignore"));
    let Some(listing) = DirAccess::open(folder).filter(|_| !is_ignored) else {
        return Vec::new();
    };
    let paths = |names: PackedStringArray| -> Vec<String> {
        let visible = names.as_slice().iter().filter(|it| !it.begins_with("."));
        visible.map(|name| format!("{folder}{name}")).collect()
    };
    let mut found = paths(listing.get_files());
    for inner in paths(listing.get_directories()) {
        found.extend(files_in(&format!("{inner}/")));
    }
    found
}
