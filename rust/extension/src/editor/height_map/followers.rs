//! Finds the files that the maps inside a saved scene or resource follow.

use std::collections::HashSet;

use godot::builtin::AnyArray;
use godot::classes::class_db::ApiType;
use godot::classes::resource_loader::CacheMode;
use godot::classes::{ClassDb, FileAccess, ResourceLoader};
use godot::prelude::*;
use terrain_formats::extension_of;

use crate::binding::properties::stored_properties;
use crate::resources::height_map::HeightMap;

/// `class` is that of the resource in the file at `path`.
pub fn files_followed_in(path: &str, class: &GString) -> Vec<String> {
    if !may_hold_maps(path, class) {
        return Vec::new();
    }
    // Not the editor's copy, which may have changes that were not saved.
    let mut loader = ResourceLoader::singleton();
    let saved = loader.load_ex(path).cache_mode(CacheMode::IGNORE).done();
    let mut waiting = Vec::from_iter(saved.as_ref().map(Gd::to_variant));
    let (mut seen, mut files) = (HashSet::new(), Vec::new());
    while let Some(value) = waiting.pop() {
        if let Ok(items) = value.try_to::<AnyArray>() {
            waiting.extend(items.iter_shared());
        } else if let Ok(entries) = value.try_to::<AnyDictionary>() {
            waiting.extend(entries.iter_shared().flat_map(<[Variant; 2]>::from));
        } else if let Ok(resource) = value.try_to::<Gd<Resource>>()
            // A resource with a file of its own gets its own call from the export.
            && (resource.is_built_in() || Some(&resource) == saved.as_ref())
            && seen.insert(resource.instance_id())
        {
            match resource.try_cast::<HeightMap>() {
                Ok(map) => files.extend(map.bind().followed_path()),
                Err(other) => {
                    waiting.extend(stored_properties(&other).iter().map(|it| other.get(it)))
                }
            }
        }
    }
    files
}

/// Spares an export the loading of most files.
fn may_hold_maps(path: &str, class: &GString) -> bool {
    match extension_of(path).as_str() {
        "tscn" | "tres" => FileAccess::get_file_as_string(path).contains("type=\"HeightMap\""),
        "scn" => true,
        "res" => {
            let (classes, class) = (ClassDb::singleton(), StringName::from(class));
            class == "Resource"
                || class == "PackedScene"
                || (classes.class_exists(&class)
                    && classes.class_get_api_type(&class) == ApiType::EXTENSION)
        }
        _ => false,
    }
}
