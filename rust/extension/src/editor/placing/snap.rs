//! Snap Object to Floor, with the ground as a floor.

use godot::classes::{EditorInterface, EditorPlugin, IEditorPlugin, PopupMenu};
use godot::prelude::*;

use super::floors::{self, solid_between};
use super::foot::foot;
use super::menu_item::MenuItem;
use crate::binding::tree::{descendants, is_within};
use crate::editor::view::spatial_editor;

/// As the editor has them: how far above a prop's foot the search starts, and how deep it goes.
const HEADROOM: f32 = 1.0;
const DEPTH: f32 = 500.0;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TerrainSnapPlugin {
    item: Option<MenuItem>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for TerrainSnapPlugin {
    fn ready(&mut self) {
        self.base_mut().set_physics_process(false);
        let this = self.base().instance_id();
        self.item = find_item().map(|(menu, index)| {
            MenuItem::take(menu, index, move || {
                let has_ground = props().iter().any(|it| !grounds_at(it).is_empty());
                // Bodies can be asked only in a physics tick.
                Gd::<Node>::from_instance_id(this).set_physics_process(has_ground);
                has_ground
            })
        });
    }

    fn exit_tree(&mut self) {
        self.item = None;
    }

    fn physics_process(&mut self, _delta: f64) {
        self.base_mut().set_physics_process(false);
        let moves = props()
            .into_iter()
            .filter_map(|it| Some((landing(&it)?, it)));
        let moves: Vec<_> = moves.collect();
        if let (Some(mut undo), Some((_, first))) = (self.base().get_undo_redo(), moves.first()) {
            let action = undo.create_action_ex("Snap Nodes to Floor");
            action.custom_context(first).done();
            for (position, prop) in moves {
                undo.add_do_method(&prop, "set_global_position", vslice![position]);
                undo.add_undo_method(&prop, "set_position", vslice![prop.get_position()]);
            }
            let _reentrant = self.base_mut();
            undo.commit_action();
        }
    }
}

fn find_item() -> Option<(Gd<PopupMenu>, i32)> {
    let menus = descendants::<PopupMenu>(&*spatial_editor()?, "PopupMenu");
    menus.into_iter().find_map(|menu| {
        // The text is translated only as it is drawn.
        let is_it = |&index: &i32| menu.get_item_text(index) == "Snap Object to Floor";
        let index = (0..menu.get_item_count()).find(is_it)?;
        Some((menu, index))
    })
}

fn props() -> Vec<Gd<Node3D>> {
    let selection = EditorInterface::singleton().get_selection();
    let nodes = selection.map(|it| it.get_top_selected_nodes());
    (nodes.iter().flat_map(Array::iter_shared))
        .flat_map(Gd::try_cast)
        .collect()
}

/// The height of each ground above or below a prop, but for one that would move with it.
fn grounds_at(prop: &Gd<Node3D>) -> Vec<f32> {
    let (terrains, foot) = (floors::terrains(), foot(prop));
    (terrains.iter())
        .filter(|it| !is_within(&it.node().upcast(), &prop.clone().upcast()))
        .filter_map(|it| floors::height(&it.ground(), foot))
        .collect()
}

/// The prop's global position on the highest floor below it, or else on the lowest ground above.
fn landing(prop: &Gd<Node3D>) -> Option<Vector3> {
    let (foot, grounds) = (foot(prop), grounds_at(prop));
    let from = foot + Vector3::UP * HEADROOM;
    let below = grounds.iter().copied().filter(|&it| it <= from.y);
    let below = below.reduce(f32::max);
    let to = Vector3::new(from.x, below.unwrap_or(from.y - DEPTH), from.z);
    let body = solid_between(from, to, prop).map(|it| it.y);
    let floor = (body.or(below)).or_else(|| grounds.into_iter().reduce(f32::min))?;
    let origin = prop.get_global_position();
    Some(Vector3::new(
        origin.x,
        floor + (origin.y - foot.y),
        origin.z,
    ))
}
