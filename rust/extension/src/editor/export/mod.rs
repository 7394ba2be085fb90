//! Puts into an exported game what the terrain reads and Godot would leave out.

mod files;
mod patterns;
mod saved;
mod server;

use godot::classes::{EditorExportPlugin, EditorPlugin, IEditorPlugin};
use godot::prelude::*;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TerrainExportEditorPlugin {
    exporters: Vec<Gd<EditorExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for TerrainExportEditorPlugin {
    fn enter_tree(&mut self) {
        self.exporters = vec![
            files::TerrainFilesExportPlugin::new_gd().upcast(),
            server::TerrainServerExportPlugin::new_gd().upcast(),
        ];
        let mut editor = self.base().clone();
        for exporter in &self.exporters {
            editor.add_export_plugin(exporter);
        }
    }

    fn exit_tree(&mut self) {
        let mut editor = self.base().clone();
        for exporter in self.exporters.drain(..) {
            editor.remove_export_plugin(&exporter);
        }
    }
}
