//! Adds to an export the files that `HeightMap.load_from_file` may ask for.
//!
//! Godot exports what a file was imported as, never the file. Adding every PNG would double a
//! game's size, so this adds those that look like height maps and those that scripts name.

use std::collections::HashSet;

use godot::classes::{
    DirAccess, EditorExportPlugin, EditorFileSystemDirectory, EditorInterface, FileAccess,
    IEditorExportPlugin,
};
use godot::prelude::*;
use terrain_formats::{extension_of, is_deep_grey, is_height_file, sources, split_path};

use crate::height_map::files::{self, GodotFiles};
use crate::height_map::imported::{IMPORTER, Record};

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
pub struct HeightMapExportPlugin {
    named: Named,
    added: HashSet<String>,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for HeightMapExportPlugin {
    fn get_name(&self) -> GString {
        "WanderingTerrainHeightFiles".into()
    }

    fn export_begin(&mut self, _: PackedStringArray, _debug: bool, _path: GString, _flags: u32) {
        self.named = Named::in_project();
        self.added.clear();
    }

    fn export_file(&mut self, path: GString, _type: GString, _features: PackedStringArray) {
        let path = path.to_string();
        if !is_height_file(&path) {
            return;
        }
        let wanted = match Record::of(&path).map(|record| record.importer()).as_deref() {
            None | Some("keep" | "skip") => false,
            // Without options, the imported map is the answer.
            Some(IMPORTER) => self.named.passes_options && self.named.covers(&path),
            Some(_) => {
                self.named.covers(&path) || (self.named.is_used && is_deep_grey(&GodotFiles, &path))
            }
        };
        if wanted {
            for source in sources(&GodotFiles, &path) {
                if self.added.insert(source.clone()) {
                    let bytes = FileAccess::get_file_as_bytes(&source);
                    self.base_mut().add_file(&source, &bytes, false);
                }
            }
        }
    }

    // The binding requires these three. Godot calls them only for a plug-in that opts in.
    fn customize_resource(&mut self, _: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

/// What the project's scripts and scenes may hand to a height map at run time.
#[derive(Default)]
struct Named {
    /// Whether any script deals with height maps.
    is_used: bool,
    passes_options: bool,
    /// Whole paths, and the beginnings of those that a script completes.
    beginnings: HashSet<String>,
}

impl Named {
    fn in_project() -> Self {
        let mut paths = Vec::new();
        let files = EditorInterface::singleton().get_resource_filesystem();
        if let Some(root) = files.and_then(|files| files.get_filesystem()) {
            list_files(&root, &mut paths);
        }
        let texts = |extensions: [&'static str; 2]| {
            let matching = paths
                .iter()
                .filter(move |it| extensions.contains(&&*extension_of(it)));
            matching.map(|path| FileAccess::get_file_as_string(path).to_string())
        };
        let mut named = Self::default();
        texts(["gd", "cs"]).for_each(|script| named.read_script(&script));
        let mut properties = Self::default();
        for scene in texts(["tscn", "tres"]) {
            // Built-in scripts escape their quotes.
            for script in scene.split("script/source = ").skip(1) {
                named.read_script(
                    &script
                        .split("\n[")
                        .next()
                        .unwrap_or(script)
                        .replace('\\', ""),
                );
            }
            // Properties such as `@export_file` ones. Lines in brackets name loaded resources.
            for line in scene.lines().filter(|line| !line.starts_with('[')) {
                properties.read_paths(line);
            }
        }
        if named.is_used {
            named.beginnings.extend(
                properties
                    .beginnings
                    .into_iter()
                    .filter(|it| is_height_file(it)),
            );
        }
        named
    }

    fn read_script(&mut self, script: &str) {
        if !script.contains("HeightMap") && !script.contains("height_map") {
            return;
        }
        self.is_used = true;
        self.read_paths(script);
        for call in script.split("load_from_file").skip(1) {
            let rest_of_line = call.lines().next().unwrap_or_default().trim_end();
            self.passes_options |= rest_of_line.contains(',') || !rest_of_line.ends_with(')');
        }
    }

    fn read_paths(&mut self, text: &str) {
        for literal in text.split(['"', '\'']) {
            if literal.starts_with("res://") || literal.starts_with("uid://") {
                let fixed = literal.split(['%', '{']).next().unwrap_or(literal);
                let mut path = files::resolve(&fixed.into());
                if !path.ends_with('/') && DirAccess::dir_exists_absolute(&path) {
                    path.push('/');
                }
                self.beginnings.insert(path);
            }
        }
    }

    /// A beginning covers files in its own folder only.
    fn covers(&self, path: &str) -> bool {
        let folder = split_path(path).0;
        let mut beginnings = self.beginnings.iter();
        beginnings.any(|it| it.len() >= folder.len() && path.starts_with(it.as_str()))
    }
}

fn list_files(folder: &Gd<EditorFileSystemDirectory>, paths: &mut Vec<String>) {
    paths.extend((0..folder.get_file_count()).map(|index| folder.get_file_path(index).to_string()));
    for inner in (0..folder.get_subdir_count()).filter_map(|index| folder.get_subdir(index)) {
        list_files(&inner, paths);
    }
}
