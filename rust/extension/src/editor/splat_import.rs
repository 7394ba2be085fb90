//! Imports a splat map as it was painted.
//!
//! By default Godot overwrites colours where alpha is 0, and compresses a texture that it sees in 3D.

use godot::classes::object::ConnectFlags;
use godot::classes::{ConfigFile, EditorInterface, EditorPlugin, Engine, IEditorPlugin, Texture2D};
use godot::global::Error;
use godot::prelude::*;

use crate::binding::connection::Connection;
use crate::resources::height_map::imported::Record;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct SplatMapEditorPlugin {
    edits: Option<Connection>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for SplatMapEditorPlugin {
    fn enter_tree(&mut self) {
        let inspector = EditorInterface::singleton().get_inspector();
        self.edits = inspector.map(|inspector| {
            Connection::new(&inspector, "property_edited", |arguments| {
                let is_splat_map = |it: &&Variant| it.to_string() == "splat_map";
                if arguments.first().is_some_and(is_splat_map)
                    && let Some(path) = edited_splat_map()
                {
                    import_next_frame(path);
                }
            })
        });
    }

    fn exit_tree(&mut self) {
        self.edits = None;
    }
}

fn edited_splat_map() -> Option<String> {
    let edited = (EditorInterface::singleton().get_inspector()?).get_edited_object();
    let terrain = edited.filter(|it| it.is_class("ClipmapTerrain"))?;
    let map: Gd<Texture2D> = terrain.get("splat_map").try_to().ok()?;
    Some(map.get_path().to_string())
}

/// An import runs the editor's loop, which neither the inspector nor a deferred call may do.
fn import_next_frame(path: String) {
    let callable = Callable::from_fn("import_splat_map", move |_| keep_weights(&path));
    if let Some(mut tree) = Engine::singleton().get_main_loop() {
        // The binding would remember its own kind of connection, and warn of it at exit.
        let once = ConnectFlags::ONE_SHOT.ord() as i64;
        tree.call("connect", vslice!["process_frame", callable, once]);
    }
}

fn exact_options() -> [(&'static str, Variant); 3] {
    [
        ("compress/mode", 0.to_variant()),
        ("detect_3d/compress_to", 0.to_variant()),
        ("process/fix_alpha_border", false.to_variant()),
    ]
}

pub fn is_imported_exactly(record: &Record) -> bool {
    let has = |(name, value)| record.option(name) == Some(value);
    exact_options().into_iter().all(has)
}

fn keep_weights(path: &str) {
    let (file, mut record) = (format!("{path}.import"), ConfigFile::new_gd());
    if record.load(&file) != Error::OK {
        return;
    }
    let mut has_changed = false;
    for (key, value) in exact_options() {
        if record.has_section_key("params", key) && record.get_value("params", key) != value {
            record.set_value("params", key, &value);
            has_changed = true;
        }
    }
    if has_changed
        && record.save(&file) == Error::OK
        && let Some(mut files) = EditorInterface::singleton().get_resource_filesystem()
    {
        godot_print!(
            "{path} is a splat map, so it is imported lossless, without Fix Alpha Border."
        );
        files.reimport_files(&[GString::from(path)].into());
    }
}
