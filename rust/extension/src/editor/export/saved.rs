//! Looks into saved scenes and resources.

use std::collections::HashSet;

use godot::builtin::AnyArray;
use godot::classes::class_db::ApiType;
use godot::classes::resource_loader::CacheMode;
use godot::classes::{ClassDb, FileAccess, ResourceLoader};
use godot::prelude::*;
use terrain_formats::extension_of;

use crate::binding::properties::stored_properties;
use crate::editor::files::class_in;
use crate::resources::height_map::HeightMap;

/// The files that the maps inside the scene or resource at `path` follow.
pub fn files_followed_in(path: &str) -> Vec<String> {
    let resources = resources_in(path, &["type=\"HeightMap\""]);
    let maps = resources.into_iter().flat_map(Gd::try_cast::<HeightMap>);
    maps.filter_map(|it| it.bind().followed_path()).collect()
}

/// The resource at `path` and those built into it. A text file without any of `words` is not loaded.
pub fn resources_in(path: &str, words: &[&str]) -> Vec<Gd<Resource>> {
    if !may_hold(path, words) {
        return Vec::new();
    }
    // Not the editor's copy, which may have changes that were not saved.
    let mut loader = ResourceLoader::singleton();
    let saved = loader.load_ex(path).cache_mode(CacheMode::IGNORE).done();
    let mut waiting = Vec::from_iter(saved.as_ref().map(Gd::to_variant));
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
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
            // Reading a map's properties would encode all of its pixels.
            if !resource.is_class("HeightMap") {
                waiting.extend(
                    stored_properties(&resource)
                        .iter()
                        .map(|it| resource.get(it)),
                );
            }
            found.push(resource);
        }
    }
    found
}

/// Spares an export the loading of most files.
fn may_hold(path: &str, words: &[&str]) -> bool {
    match extension_of(path).as_str() {
        "tscn" | "tres" => {
            let text = FileAccess::get_file_as_string(path);
            words.iter().any(|&it| text.contains(it))
        }
        "scn" => true,
        "res" => {
            let (classes, class) = (ClassDb::singleton(), StringName::from(&class_in(path)));
            class == "Resource"
                || class == "PackedScene"
                || (classes.class_exists(&class)
                    && classes.class_get_api_type(&class) == ApiType::EXTENSION)
        }
        _ => false,
    }
}
