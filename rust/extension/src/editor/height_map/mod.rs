//! Height files in the editor: importing and previewing them.

mod headers;
mod import;
mod inspector;
mod progress;
mod relief;

use godot::classes::{EditorInterface, EditorPlugin, IEditorPlugin};
use godot::prelude::*;

pub use self::import::register as register_importer;
use self::inspector::HeightMapInspectorPlugin;
use crate::binding::connection::Connection;
use crate::resources::height_map::{followed, shipping};

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct HeightMapEditorPlugin {
    inspector: Option<Gd<HeightMapInspectorPlugin>>,
    file_changes: Vec<Connection>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for HeightMapEditorPlugin {
    fn enter_tree(&mut self) {
        let mut editor = self.base().clone();
        import::register();
        editor.add_inspector_plugin(&*self.inspector.insert(HeightMapInspectorPlugin::new_gd()));
        shipping::register();
        if let Some(files) = EditorInterface::singleton().get_resource_filesystem() {
            // The second ends every scan, also one that finds only a sidecar changed.
            let signals = ["filesystem_changed", "sources_changed"];
            let follow = |signal| Connection::new(&files, signal, |_| followed::refresh_all());
            self.file_changes = signals.map(follow).into();
            let keep = Connection::new(&files, "resources_reimporting", |arguments| {
                if let Some(paths) = arguments.first().and_then(|it| it.try_to().ok()) {
                    headers::keep(&paths);
                }
            });
            let renew = Connection::new(&files, "sources_changed", |_| {
                let files = EditorInterface::singleton().get_resource_filesystem();
                files.into_iter().for_each(import::renew_outdated);
            });
            self.file_changes.extend([keep, renew]);
        }
    }

    fn exit_tree(&mut self) {
        self.file_changes.clear();
        let mut editor = self.base().clone();
        import::unregister(&mut editor);
        if let Some(inspector) = self.inspector.take() {
            editor.remove_inspector_plugin(&inspector);
        }
    }
}
