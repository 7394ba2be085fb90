//! Imports height files as `HeightMap` resources.

use std::cell::RefCell;

use godot::classes::{
    EditorFileSystem, EditorImportPlugin, EditorInterface, EditorPlugin, Engine,
    IEditorImportPlugin, ResourceSaver,
};
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyHint;
use terrain_formats::{Encoding, SampleType, extension_of, is_height_file};

use super::progress;
use crate::resources::height_map::imported::{IMPORT_OPTIONS, IMPORTER, Record};
use crate::resources::height_map::{HeightMap, options};

/// Raise it when a file reads differently, so that every copy of a project has the same heights.
const VERSION: i32 = 2;

thread_local! {
    static REGISTERED: RefCell<Option<Gd<HeightMapImportPlugin>>> = const { RefCell::new(None) };
}

/// Adds the importer once, if the editor is up. In a fresh clone the first scan loads the library,
/// and has listed what it can import before any editor plug-in of ours enters the tree.
pub fn register() {
    if REGISTERED.with_borrow(Option::is_none)
        && Engine::singleton().is_editor_hint()
        && EditorInterface::singleton()
            .get_resource_filesystem()
            .is_some()
    {
        let importer = HeightMapImportPlugin::new_gd();
        let mut editor = EditorPlugin::new_alloc();
        editor.add_import_plugin(&importer);
        editor.free();
        REGISTERED.set(Some(importer));
    }
}

pub fn unregister(editor: &mut Gd<EditorPlugin>) {
    if let Some(importer) = REGISTERED.take() {
        editor.remove_import_plugin(&importer);
    }
}

/// Godot compares versions only for a file that has changed, and never tries a failed import again.
pub fn renew_outdated(mut files: Gd<EditorFileSystem>) {
    let (mut folders, mut outdated) = (Vec::from_iter(files.get_filesystem()), Vec::new());
    while let Some(folder) = folders.pop() {
        folders.extend((0..folder.get_subdir_count()).filter_map(|it| folder.get_subdir(it)));
        for index in 0..folder.get_file_count() {
            let path = folder.get_file_path(index).to_string();
            if is_height_file(&path)
                && folder.get_file_type(index) != "CompressedTexture2D"
                && Record::of(&path)
                    .is_some_and(|it| it.importer() == IMPORTER && it.version() < VERSION)
            {
                outdated.push(GString::from(&path));
            }
        }
    }
    if !outdated.is_empty() {
        files.reimport_files(&outdated.into());
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorImportPlugin)]
struct HeightMapImportPlugin {
    base: Base<EditorImportPlugin>,
}

#[godot_api]
impl IEditorImportPlugin for HeightMapImportPlugin {
    fn get_importer_name(&self) -> GString {
        IMPORTER.into()
    }

    fn get_visible_name(&self) -> GString {
        "HeightMap".into()
    }

    fn get_resource_type(&self) -> GString {
        "HeightMap".into()
    }

    fn get_save_extension(&self) -> GString {
        "res".into()
    }

    fn get_recognized_extensions(&self) -> PackedStringArray {
        terrain_formats::extensions().map(GString::from).collect()
    }

    // Below that of Godot's importers, so that a new PNG, WebP or EXR is still a texture.
    fn get_priority(&self) -> f32 {
        0.5
    }

    fn get_import_order(&self) -> i32 {
        0
    }

    fn get_format_version(&self) -> i32 {
        VERSION
    }

    fn get_preset_count(&self) -> i32 {
        0
    }

    fn get_preset_name(&self, _preset: i32) -> GString {
        GString::new()
    }

    fn can_import_threaded(&self) -> bool {
        false
    }

    fn get_import_options(&self, _path: GString, _preset: i32) -> Array<AnyDictionary> {
        let option = |name: &str, default: Variant, hint: PropertyHint, text: &str| {
            let option = vdict! {
                "name" => name,
                "default_value" => &default,
                "property_hint" => hint.ord(),
                "hint_string" => text,
            };
            option.upcast_any_dictionary()
        };
        let choice = |name, all: &[&str]| {
            option(
                name,
                all[0].to_variant(),
                PropertyHint::ENUM,
                &all.join(","),
            )
        };
        let flag = |name| option(name, false.to_variant(), PropertyHint::NONE, "");
        Array::from_iter([
            choice("encoding", &Encoding::NAMES),
            choice("sample_type", &SampleType::NAMES),
            flag("big_endian"),
            option(
                "width",
                0.to_variant(),
                PropertyHint::RANGE,
                "0,16385,1,or_greater,suffix:px",
            ),
            flag("flip_y"),
            flag("single_tile"),
        ])
    }

    fn get_option_visibility(&self, path: GString, name: StringName, _all: VarDictionary) -> bool {
        let path = path.to_string();
        let is_one_of = |kinds: &[&str]| kinds.contains(&extension_of(&path).as_str());
        match name.to_string().as_str() {
            // The project's import defaults, which are for no file in particular.
            _ if path.is_empty() => true,
            "encoding" => is_one_of(&["png", "webp", "tif", "tiff"]),
            "sample_type" | "big_endian" | "width" => is_one_of(&["raw", "r8", "r16", "r32"]),
            "single_tile" => terrain_formats::is_first_tile(&path),
            _ => true,
        }
    }

    fn import(
        &mut self,
        source_file: GString,
        save_path: GString,
        chosen: VarDictionary,
        _platform_variants: Array<GString>,
        _generated_files: Array<GString>,
    ) -> Error {
        let path = source_file.to_string();
        // A file that was a texture a moment ago may still carry that importer's options.
        let mut own = VarDictionary::new();
        for name in options::NAMES {
            if let Some(value) = chosen.get(name) {
                own.set(name, &value);
            }
        }
        let loaded = options::parse(&own).and_then(|options| progress::load(&path, &options));
        let map = loaded.map(|loaded| HeightMap::create(&path, loaded));
        let Some(mut map) = HeightMap::reported(&path, map) else {
            return Error::ERR_FILE_CORRUPT;
        };
        map.set_meta(IMPORT_OPTIONS, &own.to_variant());
        let target = format!("{save_path}.res");
        ResourceSaver::singleton()
            .save_ex(&map)
            .path(&target)
            .done()
    }
}
