//! The palette's controls.

use godot::classes::control::SizeFlags;
use godot::classes::{
    Button, Control, DisplayServer, EditorInterface, HBoxContainer, IHBoxContainer, OptionButton,
};
use godot::prelude::*;

use super::shelf::{Item, Shelf, connect};
use super::thumbnails::{Portrait, Swatches};
use super::{current_terrain, dropping, layers, plants};
use crate::binding::problems::warn;
use crate::editor::choice::Choice;
use crate::editor::files::dragged_files;
use crate::nodes::terrain_scatter::sources;
use crate::resources::ground_layer::{LayerSettings, built_in};
use crate::state::debug_view::{Shown, layer_color};
use crate::state::scatters;
use crate::state::terrain::{Terrain, TerrainState};

/// Seconds between two looks at the scene.
const INTERVAL: f64 = 0.25;
/// In the order of [`Shown`].
const VIEWS: [&str; 5] = [
    "Textures",
    "All Layers",
    "Flow",
    "Sediment",
    "One Layer or Mask",
];

struct Controls {
    shelves: [Shelf; 2],
    views: Gd<OptionButton>,
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = HBoxContainer)]
pub struct TerrainPalette {
    controls: Option<Controls>,
    swatches: Swatches,
    portraits: Vec<(InstanceId, Portrait)>,
    chosen: Option<Choice>,
    /// Dropped from the desktop, and not yet imported.
    arriving: Vec<String>,
    waited: f64,
    base: Base<HBoxContainer>,
}

#[godot_api]
impl IHBoxContainer for TerrainPalette {
    fn ready(&mut self) {
        let this = self.to_gd();
        let (editor, window) = (
            EditorInterface::singleton(),
            self.base().get_tree().get_root(),
        );
        if let (Some(window), Some(files)) = (window, editor.get_resource_filesystem()) {
            connect(&window, "files_dropped", this.callable("await_files"));
            connect(
                &files,
                "sources_changed",
                this.callable("take_files").unbind(1),
            );
        }
    }

    fn process(&mut self, delta: f64) {
        self.swatches.collect();
        self.waited += delta;
        if self.waited >= INTERVAL && self.base().is_visible_in_tree() {
            self.refresh();
        }
    }

    fn can_drop_data(&self, _at: Vector2, data: Variant) -> bool {
        dragged_files(&data).is_some()
    }

    fn drop_data(&mut self, _at: Vector2, data: Variant) {
        self.arriving = dragged_files(&data).unwrap_or_default();
        self.base_mut().call_deferred("take_files", &[]);
    }
}

#[godot_api]
impl TerrainPalette {
    #[func]
    fn await_files(&mut self, files: PackedStringArray) {
        // No motion is reported during a drag from the desktop.
        let corner = self.base().get_screen_position();
        let pointer = DisplayServer::singleton().mouse_get_position().to_vector2();
        if self.base().is_visible_in_tree()
            && Rect2::new(corner, self.base().get_size()).contains_point(pointer)
        {
            self.arriving = dropping::copies_of(&files);
        }
    }

    #[func(gd_self)]
    fn take_files(mut this: Gd<Self>) {
        let system = EditorInterface::singleton().get_resource_filesystem();
        if system.is_some_and(|it| it.is_scanning()) {
            return;
        }
        let files = std::mem::take(&mut this.bind_mut().arriving);
        if !files.is_empty() {
            Self::choose_made(this, |terrain| dropping::add(terrain, &files).map(Some));
        }
    }

    #[func(gd_self)]
    fn add(this: Gd<Self>, entry: u32, shelf: i64) {
        let entry = entry as usize;
        Self::choose_made(this, |terrain| {
            Ok(Some(match shelf {
                0 => Choice::Layer(layers::add(terrain, &[layers::generated(entry)])? as i64),
                _ => Choice::Plant(plants::add(terrain, plants::generated(entry))?),
            }))
        });
    }

    #[func(gd_self)]
    fn remove(mut this: Gd<Self>) {
        let chosen = this.bind_mut().chosen.take();
        Self::choose_made(this, |terrain| match chosen {
            Some(Choice::Layer(index)) => layers::remove(terrain, index as usize).map(|()| None),
            _ => Err("Click the ground layer to remove first.".into()),
        });
    }

    #[func(gd_self)]
    fn select(this: Gd<Self>, entry: u32, shelf: u32) {
        let choice = this.bind().choice_at(entry, shelf);
        Self::choose_made(this, |_| Ok(choice));
    }

    #[func(gd_self)]
    fn inspect(this: Gd<Self>, entry: u32, shelf: u32) {
        let (choice, mut editor) = (
            this.bind().choice_at(entry, shelf),
            EditorInterface::singleton(),
        );
        Self::choose_made(this, |terrain| {
            match choice {
                Some(Choice::Layer(index)) => {
                    let layer = layers::editable(terrain, index as usize)?;
                    editor
                        .inspect_object_ex(layer.as_ref())
                        .inspector_only(true)
                        .done();
                }
                Some(Choice::Plant(id)) => select_node(Gd::try_from_instance_id(id).ok()),
                None => {}
            }
            Ok(None)
        });
    }

    #[func]
    fn view(&mut self, shown: i32) {
        if let Some(terrain) = current_terrain() {
            terrain.covering.debug.shown.set(shown);
            self.view_chosen(&terrain);
        }
    }
}

fn select_node(node: Option<Gd<Node>>) {
    if let (Some(node), Some(mut selection)) = (node, EditorInterface::singleton().get_selection())
        && selection.get_selected_nodes() != array![&node]
    {
        selection.clear();
        selection.add_node(&node);
    }
}

impl TerrainPalette {
    pub fn new() -> Gd<Self> {
        let mut this = Self::new_alloc();
        this.set_name("TerrainPalette");
        this.set_auto_translate_mode(godot::classes::node::AutoTranslateMode::DISABLED);
        let hint = "Drop the files or the folder of a texture set here, to paint with it.";
        let mut ground = Shelf::new(&this, 0, "Ground", hint, &built_in::KINDS.map(|it| it.0));
        let hint = "Drop a scene or a mesh here, to plant it.";
        let plants = Shelf::new(&this, 1, "Plants", hint, &plants::GENERATED.map(|it| it.0));
        let mut remove = Button::new_alloc();
        remove.set_name("Remove");
        remove.set_text("Remove");
        remove.set_tooltip_text("Removes the chosen layer, and hides its paint.");
        connect(&remove, "pressed", this.callable("remove"));
        let mut views = OptionButton::new_alloc();
        views.set_name("View");
        views.set_tooltip_text("What the ground shows. It is not saved.");
        views.set_fit_to_longest_item(false);
        views.set_h_size_flags(SizeFlags::EXPAND | SizeFlags::SHRINK_END);
        VIEWS
            .iter()
            .for_each(|it| views.add_item(&format!("View: {it}")));
        connect(&views, "item_selected", this.callable("view"));
        for control in [remove.upcast::<Control>(), views.clone().upcast()] {
            ground.row.add_child(&control);
        }
        let shelves = [ground, plants];
        this.bind_mut().controls = Some(Controls { shelves, views });
        this
    }

    fn choice_at(&self, entry: u32, shelf: u32) -> Option<Choice> {
        let shelf = self.controls.as_ref()?.shelves.get(shelf as usize)?;
        Some(shelf.items.get(entry as usize)?.choice)
    }

    /// Runs `work` with the palette not borrowed, and hands the brush what it gives.
    fn choose_made(
        mut this: Gd<Self>,
        work: impl FnOnce(&TerrainState) -> Result<Option<Choice>, String>,
    ) {
        let Some(terrain) = current_terrain() else {
            return warn("This scene has no ClipmapTerrain. Add one first.");
        };
        if let Some(choice) = work(&terrain).unwrap_or_else(|why| {
            warn(&why);
            None
        }) {
            select_node(Some(terrain.node().upcast()));
            choice.offer();
            this.bind_mut().chosen = Some(choice);
            this.bind().view_chosen(&terrain);
        }
        this.bind_mut().refresh();
    }

    fn view_chosen(&self, terrain: &TerrainState) {
        let view = &terrain.covering.debug;
        if view.shown.get() == Shown::Subject as i32 {
            let index = match self.chosen {
                Some(Choice::Layer(index)) => index as usize,
                _ => 0,
            };
            view.show(
                terrain
                    .ground_layer(&terrain.covering(), index)
                    .map(Gd::upcast),
            );
        }
    }

    fn refresh(&mut self) {
        self.waited = 0.0;
        let terrain = current_terrain();
        let ground = terrain.as_ref().map(|it| self.layer_items(it));
        let items = [
            ground.unwrap_or_default(),
            self.plant_items(terrain.as_ref()),
        ];
        if let Some(Controls { shelves, views }) = &mut self.controls {
            for (shelf, items) in shelves.iter_mut().zip(items) {
                shelf.show(items, self.chosen);
            }
            let shown = terrain.map_or(0, |it| it.covering.debug.shown.get());
            if shown != views.get_selected() && (0..VIEWS.len() as i32).contains(&shown) {
                views.select(shown);
            }
        }
    }

    fn layer_items(&mut self, terrain: &TerrainState) -> Vec<Item> {
        let covering = terrain.covering();
        let is_legend = terrain.covering.debug.shown.get() == Shown::Layers as i32;
        let named = terrain
            .ground_layer_names()
            .into_iter()
            .zip(&covering.layers);
        let item = |(index, (name, layer)): (usize, (String, &LayerSettings))| {
            let (icon, color) = match (&layer.textures.maps[0], terrain.has_own_layers()) {
                _ if is_legend => (self.swatches.of(None), layer_color(index)),
                (_, false) => (
                    self.swatches.of(Some(built_in::KINDS[index].1)),
                    Color::WHITE,
                ),
                (Some(texture), _) => (texture.clone(), layer.color),
                (None, _) => (self.swatches.of(layer.textures.built_in), layer.color),
            };
            Item {
                choice: Choice::Layer(index as i64),
                name,
                icon: Some(icon),
                color,
            }
        };
        named.enumerate().map(item).collect()
    }

    fn plant_items(&mut self, terrain: Option<&Terrain>) -> Vec<Item> {
        let scatters = terrain
            .map(|it| scatters::growing_on(it.id()))
            .unwrap_or_default();
        let plants = scatters.iter().flat_map(|it| sources::all(it));
        let (mut old, mut items) = (std::mem::take(&mut self.portraits), Vec::new());
        for source in plants.filter(|it| it.variant == 0) {
            let (id, mut parts) = (source.node.instance_id(), source.parts());
            parts.retain(|it| it.shows_at(0.0));
            let is_same = |it: &(InstanceId, Portrait)| it.0 == id && it.1.parts == parts;
            let mut portrait = match old.iter().position(is_same) {
                Some(index) => old.swap_remove(index).1,
                None => {
                    let portrait = Portrait::of(parts);
                    self.base_mut().add_child(&portrait.viewport);
                    portrait
                }
            };
            portrait.finish_when(|| {
                let scatter = source.node.get_parent();
                terrain.is_some_and(|it| it.look.lock().1)
                    && scatter.is_some_and(|mut it| it.call("is_settled", &[]).booleanize())
            });
            items.push(Item {
                choice: Choice::Plant(id),
                name: source.node.get_name().to_string(),
                icon: portrait.viewport.get_texture().map(Gd::upcast),
                color: Color::WHITE,
            });
            self.portraits.push((id, portrait));
        }
        old.iter_mut().for_each(|it| it.1.viewport.queue_free());
        items
    }
}
