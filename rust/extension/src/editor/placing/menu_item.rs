//! Stands in for an item of one of the editor's own menus.

use godot::classes::PopupMenu;
use godot::prelude::*;

use crate::binding::connection::Connection;
use crate::binding::settings::NodeRef;

/// Added to an item's id, it gives one that the editor passes over.
const FOREIGN: i32 = 10_000;

/// Gives the item back when dropped.
pub struct MenuItem {
    menu: NodeRef<PopupMenu>,
    index: i32,
    id: i32,
    _presses: Connection,
}

impl MenuItem {
    /// The editor gets the presses for which `handle` returns false.
    pub fn take(
        mut popup: Gd<PopupMenu>,
        index: i32,
        handle: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Self {
        let (id, source) = (popup.get_item_id(index), popup.instance_id());
        popup.set_item_id(index, id + FOREIGN);
        let presses = Connection::new(&popup, "id_pressed", move |arguments| {
            if arguments.first() == Some(&&(id + FOREIGN).to_variant()) && !handle() {
                let mut popup = Gd::<PopupMenu>::from_instance_id(source);
                popup.call_deferred("emit_signal", vslice!["id_pressed", id]);
            }
        });
        let mut menu = NodeRef::default();
        menu.set(Some(popup));
        Self {
            menu,
            index,
            id,
            _presses: presses,
        }
    }
}

impl Drop for MenuItem {
    fn drop(&mut self) {
        if let Some(mut menu) = self.menu.get() {
            menu.set_item_id(self.index, self.id);
        }
    }
}
