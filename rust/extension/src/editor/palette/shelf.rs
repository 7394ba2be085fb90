//! One of the palette's lists of thumbnails.

use godot::classes::canvas_item::TextureFilter;
use godot::classes::control::{MouseFilter, SizeFlags};
use godot::classes::item_list::IconMode;
use godot::classes::object::ConnectFlags;
use godot::classes::{
    EditorInterface, HBoxContainer, ItemList, Label, MenuButton, Texture2D, VBoxContainer,
};
use godot::prelude::*;

use crate::editor::choice::Choice;

#[derive(Clone, PartialEq)]
pub struct Item {
    pub choice: Choice,
    pub name: String,
    pub icon: Option<Gd<Texture2D>>,
    pub color: Color,
}

/// A list under a row of controls.
pub struct Shelf {
    pub row: Gd<HBoxContainer>,
    list: Gd<ItemList>,
    pub items: Vec<Item>,
}

/// Deferred, so that no handler runs while the palette is borrowed.
pub fn connect(source: &Gd<impl Inherits<Object>>, signal: &str, handler: Callable) {
    let mut source = source.clone().upcast::<Object>();
    source.connect_flags(signal, &handler, ConnectFlags::DEFERRED);
}

impl Shelf {
    /// It goes into `this`, whose `add`, `select` and `inspect` it calls with an entry and `index`.
    pub fn new(
        this: &Gd<impl Inherits<Node>>,
        index: i64,
        title: &str,
        hint: &str,
        menu: &[&str],
    ) -> Self {
        let mut this = this.clone().upcast::<Node>();
        let scale = EditorInterface::singleton().get_editor_scale();
        let handler = |name: &str| this.callable(name).bind(vslice![index]);
        let (mut column, mut row) = (VBoxContainer::new_alloc(), HBoxContainer::new_alloc());
        column.set_h_size_flags(SizeFlags::EXPAND_FILL);
        let mut label = Label::new_alloc();
        label.set_text(title);
        row.add_child(&label);
        let mut add = MenuButton::new_alloc();
        add.set_name("Add");
        add.set_text("Add");
        add.set_flat(false);
        add.set_tooltip_text(hint);
        if let Some(mut popup) = add.get_popup() {
            menu.iter().for_each(|it| popup.add_item(*it));
            connect(&popup, "index_pressed", handler("add"));
        }
        row.add_child(&add);
        let mut list = ItemList::new_alloc();
        list.set_name(title);
        list.set_tooltip_text(hint);
        list.set_icon_mode(IconMode::TOP);
        list.set_max_columns(0);
        list.set_allow_reselect(true);
        list.set_fixed_icon_size(Vector2i::splat((64.0 * scale) as i32));
        list.set_fixed_column_width((80.0 * scale) as i32);
        list.set_texture_filter(TextureFilter::LINEAR_WITH_MIPMAPS);
        list.set_custom_minimum_size(Vector2::new(100.0, 116.0) * scale);
        list.set_v_size_flags(SizeFlags::EXPAND_FILL);
        // So that the palette is asked about drops.
        list.set_mouse_filter(MouseFilter::PASS);
        connect(&list, "item_selected", handler("select"));
        connect(&list, "item_activated", handler("inspect"));
        column.add_child(&row);
        column.add_child(&list);
        this.add_child(&column);
        let items = Vec::new();
        Self { row, list, items }
    }

    pub fn show(&mut self, items: Vec<Item>, chosen: Option<Choice>) {
        if self.items != items {
            self.list.clear();
            for item in &items {
                let index = self
                    .list
                    .add_item_ex(&item.name)
                    .icon(item.icon.as_ref())
                    .done();
                self.list.set_item_icon_modulate(index, item.color);
                let tip = format!("{}\nClick for the brush. Double-click to edit.", item.name);
                self.list.set_item_tooltip(index, &tip);
            }
            self.items = items;
        }
        match self.items.iter().position(|it| Some(it.choice) == chosen) {
            Some(index) if !self.list.is_selected(index as i32) => {
                self.list.select(index as i32);
                self.list.ensure_current_is_visible();
            }
            None if self.list.is_anything_selected() => self.list.deselect_all(),
            _ => {}
        }
    }
}
