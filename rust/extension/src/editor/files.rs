//! What the editor knows of the project's files.

use godot::classes::{ClassDb, EditorInterface};
use godot::prelude::*;

/// The files and folders that are being dragged from the FileSystem dock.
pub fn dragged_files(data: &Variant) -> Option<Vec<String>> {
    let files = data.try_to::<AnyDictionary>().ok()?.get("files")?;
    let files: PackedStringArray = files.try_to_relaxed().ok()?;
    Some(files.as_slice().iter().map(GString::to_string).collect())
}

/// The class that the file at `path` loads as. It is empty if there is none.
pub fn class_in(path: &str) -> GString {
    let files = EditorInterface::singleton().get_resource_filesystem();
    files.map(|it| it.get_file_type(path)).unwrap_or_default()
}

/// Whether the file at `path` loads as `class`, or as one that inherits it.
pub fn loads_as(path: &str, class: &str) -> bool {
    let found = class_in(path);
    !found.is_empty() && ClassDb::singleton().is_parent_class(&StringName::from(&found), class)
}
