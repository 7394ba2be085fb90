//! Height files in the editor: importing, previewing and exporting them.

mod export;
mod import;
mod inspector;
mod progress;

use godot::classes::{EditorPlugin, IEditorPlugin};
use godot::prelude::*;

use self::export::HeightMapExportPlugin;
use self::import::HeightMapImportPlugin;
use self::inspector::HeightMapInspectorPlugin;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct HeightMapEditorPlugin {
    importer: Option<Gd<HeightMapImportPlugin>>,
    inspector: Option<Gd<HeightMapInspectorPlugin>>,
    exporter: Option<Gd<HeightMapExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for HeightMapEditorPlugin {
    fn enter_tree(&mut self) {
        let mut editor = self.base().clone();
        editor.add_import_plugin(&*self.importer.insert(HeightMapImportPlugin::new_gd()));
        editor.add_inspector_plugin(&*self.inspector.insert(HeightMapInspectorPlugin::new_gd()));
        editor.add_export_plugin(&*self.exporter.insert(HeightMapExportPlugin::new_gd()));
    }

    fn exit_tree(&mut self) {
        let mut editor = self.base().clone();
        if let Some(importer) = self.importer.take() {
            editor.remove_import_plugin(&importer);
        }
        if let Some(inspector) = self.inspector.take() {
            editor.remove_inspector_plugin(&inspector);
        }
        if let Some(exporter) = self.exporter.take() {
            editor.remove_export_plugin(&exporter);
        }
    }
}
