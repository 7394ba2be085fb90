//! The dock that shows a terrain's ground layers and plants.

mod dock;
mod dropping;
mod inspector;
mod layers;
mod plants;
mod shelf;
mod thumbnails;

use godot::classes::{EditorInterface, EditorPlugin, EditorUndoRedoManager, IEditorPlugin};
use godot::prelude::*;

use super::saving;
use crate::binding::deferred;
use crate::binding::tree::{ancestors, is_within};
use crate::editor::scene::{scene_root, selected_nodes};
use crate::state::scatters;
use crate::state::terrain::{Terrain, TerrainState};
use dock::TerrainPalette;
use inspector::TerrainViewInspectorPlugin;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TerrainPalettePlugin {
    dock: Option<Gd<TerrainPalette>>,
    inspector: Option<Gd<TerrainViewInspectorPlugin>>,
    /// It opens by itself only once, so that it stays shut for those who shut it.
    has_opened: bool,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for TerrainPalettePlugin {
    fn enter_tree(&mut self) {
        let mut editor = self.base().clone();
        editor.add_control_to_bottom_panel(&*self.dock.insert(TerrainPalette::new()), "Terrain");
        editor.add_inspector_plugin(&*self.inspector.insert(TerrainViewInspectorPlugin::new_gd()));
        editor.add_undo_redo_inspector_hook_callback(&self.base().callable("amend_edit"));
    }

    fn exit_tree(&mut self) {
        let mut editor = self.base().clone();
        editor.remove_undo_redo_inspector_hook_callback(&self.base().callable("amend_edit"));
        if let Some(inspector) = self.inspector.take() {
            editor.remove_inspector_plugin(&inspector);
        }
        if let Some(dock) = self.dock.take() {
            editor.remove_control_from_bottom_panel(&dock);
            dock.free();
        }
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.is_class("ClipmapTerrain")
    }

    fn make_visible(&mut self, visible: bool) {
        if visible && !std::mem::replace(&mut self.has_opened, true) {
            deferred::call(&self.to_gd(), |this| {
                let dock = this.bind().dock.clone();
                if let Some(dock) = dock {
                    (this.upcast::<EditorPlugin>()).make_bottom_panel_item_visible(&dock);
                }
            });
        }
    }
}

#[godot_api]
impl TerrainPalettePlugin {
    /// The inspector calls it with the very array that it is about to assign.
    #[func(gd_self)]
    fn amend_edit(_this: Gd<Self>, _undo: Variant, object: Variant, name: String, value: Variant) {
        if name == "ground_layers"
            && let Some(terrain) = object.object_id().and_then(TerrainState::of)
        {
            layers::amend(&terrain, &value);
        }
    }
}

/// The terrain of the selected node, or else the first in the open scene.
fn current_terrain() -> Option<Terrain> {
    let own = |node: Gd<Node>| {
        let mut line = std::iter::once(node.clone()).chain(ancestors(&node));
        line.find_map(|it| {
            TerrainState::of(it.instance_id()).or(scatters::terrain_of(it.instance_id()))
        })
    };
    selected_nodes().into_iter().find_map(own).or_else(|| {
        let (root, all) = (scene_root()?, TerrainState::all().into_iter());
        let in_scene = all.filter(|it| is_within(&it.node().upcast(), &root));
        in_scene.reduce(|a, b| {
            if a.node().is_greater_than(&b.node()) {
                b
            } else {
                a
            }
        })
    })
}

/// Opens an undo step, unless the open scene would not save changes to `terrain`.
fn begin_action(name: &str, terrain: &TerrainState) -> Result<Gd<EditorUndoRedoManager>, String> {
    saving::check_node(terrain)?;
    let undo = EditorInterface::singleton().get_editor_undo_redo();
    let mut undo = undo.ok_or("The editor has no history.")?;
    (undo.create_action_ex(name).custom_context(&terrain.node())).done();
    Ok(undo)
}
