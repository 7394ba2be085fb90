//! What ground layers are called in the editor.

use godot::classes::Engine;
use godot::init::is_main_thread;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyInfo};
use terrain_core::field::PAINT_LAYERS;

use super::biomes::BiomeState;
use super::layer_choice::LayerChoice;
use super::terrain::TerrainState;
use super::terrain_link::{TerrainLink, TerrainRef};
use crate::binding::settings::ObjectList;
use crate::binding::threads::peek;
use crate::resources::ground_layer::{GroundLayer, built_in};

/// No two are the same. Empty if the list has no layer.
fn names_in(list: &ObjectList) -> Vec<String> {
    let layers = Vec::from_iter(list.items::<GroundLayer>().take(PAINT_LAYERS));
    let mut names = Vec::new();
    if layers.iter().any(Option::is_some) {
        for layer in layers {
            let own = layer.map_or("Empty".into(), |it| peek(&it, GroundLayer::title));
            let mut name = own.clone();
            for number in 2.. {
                if !names.contains(&name) {
                    break;
                }
                name = format!("{own} {number}");
            }
            names.push(name);
        }
    }
    names
}

impl TerrainState {
    /// False while it shows the built-in layers.
    pub fn has_own_layers(&self) -> bool {
        (self.ground_layers.items::<GroundLayer>()).any(|it| it.is_some())
    }

    /// What the layers that can be painted are called.
    pub fn ground_layer_names(&self) -> Vec<String> {
        let names = Some(names_in(&self.ground_layers)).filter(|it| !it.is_empty());
        names.unwrap_or_else(|| built_in::NAMES.map(String::from).into())
    }
}

impl LayerChoice {
    /// Has the inspector offer the terrain's layers by name, if `property` is a path's `ground_layer`.
    pub fn name_layers(property: &mut PropertyInfo, node: &Node, terrain: &TerrainRef) {
        offer(property, "None", || {
            let terrain = TerrainLink::default().resolve_in_level(node, terrain)?;
            Some(terrain.ground_layer_names())
        });
    }

    /// The same for a node that counts the layers of the biome around it. `unset` stands for -1.
    pub fn name_habitat(
        property: &mut PropertyInfo,
        node: &Node,
        terrain: &TerrainRef,
        unset: &str,
    ) {
        offer(property, unset, || {
            let own = BiomeState::around(node).map(|it| names_in(&it.ground_layers));
            (own.filter(|it| !it.is_empty()))
                .or_else(|| Some(terrain.or_nearest(node)?.ground_layer_names()))
        });
    }
}

fn offer(property: &mut PropertyInfo, unset: &str, names: impl FnOnce() -> Option<Vec<String>>) {
    if property.property_name == "ground_layer"
        && is_main_thread()
        && Engine::singleton().is_editor_hint()
        && let Some(names) = names()
    {
        let all = std::iter::once(unset).chain(names.iter().map(String::as_str));
        // Commas and colons are the hint's own syntax.
        let entry =
            |(index, name): (i32, &str)| format!("{}:{index}", name.replace([',', ':'], " "));
        let entries = Vec::from_iter((-1..).zip(all).map(entry));
        property.hint_info.hint = PropertyHint::ENUM;
        property.hint_info.hint_string = GString::from(&entries.join(","));
    }
}
