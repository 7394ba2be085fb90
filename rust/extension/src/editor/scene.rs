//! The scene that is open in the editor.

use godot::classes::EditorInterface;
use godot::prelude::*;

pub fn scene_root() -> Option<Gd<Node>> {
    EditorInterface::singleton().get_edited_scene_root()
}

pub fn selected_nodes() -> Vec<Gd<Node>> {
    let selection = EditorInterface::singleton().get_selection();
    selection.map_or_else(Vec::new, |it| {
        it.get_selected_nodes().iter_shared().collect()
    })
}
