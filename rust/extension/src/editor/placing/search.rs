//! Makes a search for "terrain" in Create Node find the two nodes that a new user needs first.

use std::iter::successors;

use godot::classes::{EditorInterface, EditorPlugin, IEditorPlugin, LineEdit, Tree, TreeItem};
use godot::prelude::*;

use crate::binding::connection::Connection;
use crate::binding::tree::descendants;

/// Words that find a class whose name lacks them.
const KEYWORDS: [(&str, &str); 3] = [
    ("ClipmapTerrain", "landscape, ground, heightmap"),
    ("HeightCollision", "terrain collision, landscape, ground"),
    ("TerrainAnchor", "follow ground, stick to ground, props"),
];

/// Loads those classes' help again with keywords, for which the binding has no attribute.
pub fn register_keywords() {
    for page in godot::docs::__gather_xml_docs() {
        for (class, words) in KEYWORDS {
            let start = format!("<class name=\"{class}\"");
            if page.contains(&start) {
                let page = page.replacen(&start, &format!("{start} keywords=\"{words}\""), 1);
                // SAFETY: it is UTF-8 of that length, passed as the binding has just passed it.
                unsafe {
                    let load =
                        godot::sys::interface_fn!(editor_help_load_xml_from_utf8_chars_and_len);
                    load(page.as_ptr().cast(), page.len() as i64);
                }
            }
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TerrainSearchPlugin {
    searches: Vec<Connection>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for TerrainSearchPlugin {
    fn ready(&mut self) {
        let base = EditorInterface::singleton().get_base_control();
        for dialog in base
            .iter()
            .flat_map(|it| descendants::<Node>(it, "CreateDialog"))
        {
            let id = dialog.instance_id();
            for field in descendants::<LineEdit>(&dialog, "LineEdit") {
                let search = Connection::new(&field, "text_changed", move |arguments| {
                    let text = arguments.first().map(|it| it.to_string().to_lowercase());
                    if text.is_some_and(|it| "terrain".starts_with(&it)) {
                        prefer_terrain(&Gd::from_instance_id(id));
                    }
                });
                self.searches.push(search);
            }
        }
    }

    fn exit_tree(&mut self) {
        self.searches.clear();
    }
}

/// The dialog favours the shortest name that starts with the text, which is `TerrainPath`.
fn prefer_terrain(dialog: &Gd<Node>) {
    let is_later_node = |item: Gd<TreeItem>| {
        let class = StringName::from(&item.get_text(0));
        item.get_text(0).begins_with("Terrain")
            && godot::classes::ClassDb::singleton().class_exists(&class)
    };
    for mut tree in descendants::<Tree>(dialog, "Tree") {
        let mut items = successors(tree.get_root(), |it| it.clone().get_next_in_tree());
        if tree.get_selected().is_some_and(is_later_node)
            && let Some(mut item) = items.find(|it| it.get_text(0) == "ClipmapTerrain")
        {
            item.select(0);
            tree.scroll_to_item(&item);
        }
    }
}
