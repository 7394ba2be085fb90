//! Adds to an export the height files that a game reads, and the textures that a server reads.
//!
//! Godot exports what a file was imported as, never the file. Adding every PNG would double a
//! game's size, so this adds those that the project settings choose and those that maps follow.

use std::collections::HashSet;

use godot::classes::editor_export_platform::ExportMessageType;
use godot::classes::editor_export_preset::ExportFilter;
use godot::classes::{EditorExportPlugin, EditorExportPreset, FileAccess, IEditorExportPlugin};
use godot::prelude::*;
use terrain_formats::{is_archive, is_deep_grey, is_height_file, sources};

use super::patterns::{self, Pattern};
use super::saved::files_followed_in;
use super::server;
use crate::resources::height_map::files::GodotFiles;
use crate::resources::height_map::imported::{IMPORTER, Record};
use crate::resources::height_map::shipping::{DEEP_GREY_PICTURES, HEIGHT_FILES};
use crate::servers::uniforms::SHADERS;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
pub struct TerrainFilesExportPlugin {
    adds_deep_grey: bool,
    /// The preset's filter of files to leave out.
    excluded: Vec<Pattern>,
    /// What the export holds so far, from Godot or from here, so that nothing is in it twice.
    held: HashSet<String>,
    /// The textures that Godot would strip of their pixels, though a server needs them.
    unstripped: HashSet<String>,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for TerrainFilesExportPlugin {
    fn get_name(&self) -> GString {
        "WanderingTerrainFiles".into()
    }

    fn export_begin(&mut self, _: PackedStringArray, _debug: bool, _path: GString, _flags: u32) {
        self.held.clear();
        let Some(preset) = self.base().get_export_preset() else {
            return;
        };
        self.check_shaders(&preset);
        self.unstripped = match preset.is_dedicated_server() {
            true => server::texture_files(),
            false => HashSet::new(),
        };
        self.adds_deep_grey = preset.get_project_setting(DEEP_GREY_PICTURES).booleanize();
        self.excluded = Pattern::list(&preset.get_exclude_filter().split(","));
        let listed = preset.get_project_setting(HEIGHT_FILES).try_to_relaxed();
        self.add_listed(&Pattern::list(&listed.unwrap_or_default()));
    }

    fn export_file(&mut self, path: GString, _class: GString, _features: PackedStringArray) {
        let path = path.to_string();
        let record = Record::of(&path).filter(|record| record.importer() != "keep");
        let exported_as = match record {
            Some(_) => format!("{path}.import"),
            None => path.clone(),
        };
        if !self.held.insert(exported_as) {
            return self.base_mut().skip();
        }
        if self.unstripped.contains(&path) {
            self.keep_texture(&path);
        }
        if is_height_file(&path) || is_archive(&path) {
            let wanted = match record {
                // Godot exports the file, but not those that belong to it.
                None => true,
                Some(record) if record.importer() == IMPORTER => {
                    // An import fails for a RAW file whose width only a script gives. Such a file
                    // is exported as it is.
                    let has_failed = record.product().is_none();
                    if has_failed {
                        self.base_mut().skip();
                    }
                    has_failed
                }
                Some(_) => self.adds_deep_grey && is_deep_grey(&GodotFiles, &path),
            };
            if wanted {
                self.add_sources(&path);
            }
        } else if record.is_none() {
            for followed in files_followed_in(&path) {
                if !followed.starts_with("res://") && !followed.starts_with("user://") {
                    self.warn(&format!(
                        "A HeightMap in {path} follows {followed}, which the game will lack. Move \
                         that file into the project."
                    ));
                } else if !self.is_excluded(&followed) && !self.add_imported_map(&followed) {
                    self.add_sources(&followed);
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

impl TerrainFilesExportPlugin {
    /// No scene names the shaders, so Godot does not count them among its dependencies.
    fn check_shaders(&self, preset: &Gd<EditorExportPreset>) {
        let selects = [
            ExportFilter::EXPORT_SELECTED_SCENES,
            ExportFilter::EXPORT_SELECTED_RESOURCES,
        ];
        let shader = format!("{SHADERS}/terrain.gdshader");
        let included = Pattern::list(&preset.get_include_filter().split(","));
        if selects.contains(&preset.get_export_filter())
            && !preset.clone().has_export_file(&shader)
            && !included.iter().any(|it| it.matches(&shader))
        {
            self.warn(
                "This preset leaves out the add-on's shaders, so the game would draw no ground. \
                 Add addons/wandering_terrain/* to its include filter, in the Resources tab.",
            );
        }
    }

    fn add_listed(&mut self, listed: &[Pattern]) {
        if listed.is_empty() {
            return;
        }
        let files = patterns::height_files();
        for pattern in listed {
            let mut matches = files.iter().filter(|it| pattern.matches(it)).peekable();
            if matches.peek().is_none() {
                self.warn(&format!(
                    "No height file matches \"{pattern}\" in the project setting {HEIGHT_FILES}. \
                     Correct or remove that entry."
                ));
            }
            for path in matches {
                let is_skipped = Record::of(path).is_some_and(|it| it.importer() == "skip");
                if !is_skipped && !self.is_excluded(path) {
                    self.add_imported_map(path);
                    self.add_sources(path);
                }
            }
        }
    }

    fn is_excluded(&self, path: &str) -> bool {
        self.excluded.iter().any(|pattern| pattern.matches(path))
    }

    /// Adds the map that `path` was imported as, if any, which a preset of selected scenes might
    /// leave out. Only that map has the options of the Import dock.
    fn add_imported_map(&mut self, path: &str) -> bool {
        let record = Record::of(path).filter(|record| record.importer() == IMPORTER);
        let Some((product, record)) = record.and_then(|it| Some((it.product()?, it))) else {
            return false;
        };
        let name = format!("{path}.import");
        if self.held.insert(name.clone()) {
            self.base_mut().add_file(&name, &record.exported(), false);
            self.add(product);
        }
        true
    }

    /// Exports it as a client gets it.
    fn keep_texture(&mut self, path: &str) {
        let (name, bytes) = match Record::of(path) {
            Some(record) => {
                record.products().into_iter().for_each(|it| self.add(it));
                (format!("{path}.import"), record.exported())
            }
            None => (path.into(), FileAccess::get_file_as_bytes(path)),
        };
        self.base_mut().add_file(&name, &bytes, false);
        self.base_mut().skip();
    }

    fn add_sources(&mut self, path: &str) {
        for source in sources(&GodotFiles, path) {
            self.add(source);
        }
    }

    fn add(&mut self, path: String) {
        let is_in_project = path.starts_with("res://") && FileAccess::file_exists(&path);
        if is_in_project && self.held.insert(path.clone()) {
            let bytes = FileAccess::get_file_as_bytes(&path);
            self.base_mut().add_file(&path, &bytes, false);
        }
    }

    fn warn(&self, message: &str) {
        if let Some(mut platform) = self.base().get_export_platform() {
            platform.add_message(ExportMessageType::WARNING, "Wandering Terrain", message);
        }
    }
}
