//! The Mesh menu for a terrain, whose `mesh` is only the flat grid that its shader displaces.

use godot::classes::{ClassDb, EditorInterface, EditorPlugin, IEditorPlugin, PopupMenu};
use godot::prelude::*;

use super::menu_item::MenuItem;
use crate::binding::connection::Connection;
use crate::binding::tree::descendants;
use crate::editor::scene::selected_nodes;

/// What the first items, Create Collision Shape and Create Navigation Mesh, add to a terrain.
const ADDED: [&str; 2] = ["HeightCollision", "TerrainNavigation"];

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TerrainMeshMenuPlugin {
    hooks: Option<(Vec<MenuItem>, Connection)>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for TerrainMeshMenuPlugin {
    fn ready(&mut self) {
        self.hooks = find_menu().map(|menu| {
            let take = |(index, class)| MenuItem::take(menu.clone(), index, move || add(class));
            let id = menu.instance_id();
            let offer = move |_: &[&Variant]| {
                let mut menu = Gd::<PopupMenu>::from_instance_id(id);
                let is_for_terrain = !selected_terrains().is_empty();
                for index in ADDED.len() as i32..menu.get_item_count() {
                    menu.set_item_disabled(index, is_for_terrain);
                }
            };
            let items = (0..).zip(ADDED).map(take).collect();
            (items, Connection::new(&menu, "about_to_popup", offer))
        });
    }

    fn exit_tree(&mut self) {
        self.hooks = None;
    }
}

/// Finds the menu by its signal connection, as its texts are translated.
fn find_menu() -> Option<Gd<PopupMenu>> {
    let base = EditorInterface::singleton().get_base_control()?;
    let editor = descendants::<Node>(&base, "MeshInstance3DEditor").pop()?;
    let connections = editor.get_incoming_connections();
    connections.iter_shared().find_map(|connection| {
        let signal: Signal = connection.at("signal").to();
        (signal.name() == "id_pressed").then(|| signal.object()?.try_cast().ok())?
    })
}

fn selected_terrains() -> Vec<Gd<Node>> {
    let nodes = selected_nodes().into_iter();
    nodes.filter(|it| it.is_class("ClipmapTerrain")).collect()
}

/// Gives each selected terrain a node of `class`, or selects the one that it has. False if there is
/// no such terrain.
fn add(class: &str) -> bool {
    let (editor, terrains) = (EditorInterface::singleton(), selected_terrains());
    let (Some(mut undo), Some(mut selection), Some(root), false) = (
        editor.get_editor_undo_redo(),
        editor.get_selection(),
        editor.get_edited_scene_root(),
        terrains.is_empty(),
    ) else {
        return false;
    };
    selection.clear();
    for terrain in terrains {
        let node = descendants::<Node>(&terrain, class)
            .pop()
            .unwrap_or_else(|| {
                let mut node: Gd<Node> = ClassDb::singleton().instantiate(class).to();
                node.set_name(class);
                let name = format!("Create {class}");
                undo.create_action_ex(&name).custom_context(&root).done();
                undo.add_do_method(&terrain, "add_child", vslice![node, true]);
                undo.add_do_method(&node, "set_owner", vslice![root]);
                undo.add_do_reference(&node);
                undo.add_undo_method(&terrain, "remove_child", vslice![node]);
                undo.commit_action();
                node
            });
        selection.add_node(&node);
    }
    true
}
