//! Adding ground layers so that the ground and its paint stay as they are.

use godot::builtin::AnyArray;
use godot::classes::{ResourceLoader, Texture2D};
use godot::prelude::*;
use terrain_core::ground::MAX_GROUND_LAYERS;
use terrain_core::ground::textures::{FileSet, Map};

use super::begin_action;
use crate::editor::sculpting::finish_strokes;
use crate::resources::ground_layer::{GroundLayer, MAP_NAMES, built_in};
use crate::state::terrain::TerrainState;

fn for_painting(name: &str) -> Gd<GroundLayer> {
    let mut layer = GroundLayer::new_gd();
    layer.set_name(name);
    layer.set("automatic", &false.to_variant());
    layer
}

/// With the textures of an entry of [`built_in::KINDS`].
pub fn generated(kind: usize) -> Gd<GroundLayer> {
    let mut layer = for_painting(built_in::KINDS[kind].0);
    layer.set("built_in", &(kind as i32 + 1).to_variant());
    layer
}

pub fn of_files(set: &FileSet) -> Result<Gd<GroundLayer>, String> {
    if !set.maps.contains_key(&Map::Albedo) {
        return Err(format!(
            "{} has no colour map. Drop it together with the file whose name ends in color, albedo or diff.",
            set.name
        ));
    }
    let mut layer = for_painting(&set.name);
    for (&map, path) in &set.maps {
        let texture = ResourceLoader::singleton().load(path);
        let texture = (texture.and_then(|it| it.try_cast::<Texture2D>().ok()))
            .ok_or_else(|| format!("{path} cannot be read as a texture."))?;
        layer.set(MAP_NAMES[map as usize], &texture.to_variant());
    }
    layer.set("directx_normals", &set.directx_normals.to_variant());
    Ok(layer)
}

/// The terrain's list, or copies of the built-in layers if it shows those.
fn own_or_built_in(terrain: &TerrainState) -> VarArray {
    match terrain.has_own_layers() {
        true => terrain
            .ground_layers
            .items::<GroundLayer>()
            .map(|it| it.to_variant())
            .collect(),
        false => (built_in::resources(terrain.covering.flat_shading.get()).iter())
            .map(Gd::to_variant)
            .collect(),
    }
}

fn assign(terrain: &TerrainState, action: &str, list: VarArray) -> Result<(), String> {
    finish_strokes(terrain);
    let (mut undo, node) = (begin_action(action, terrain)?, terrain.node());
    undo.add_do_property(&node, "ground_layers", &list.to_variant());
    undo.add_undo_property(&node, "ground_layers", &node.get("ground_layers"));
    undo.commit_action();
    Ok(())
}

/// One undo step. Gives the index of the first.
pub fn add(terrain: &TerrainState, layers: &[Gd<GroundLayer>]) -> Result<usize, String> {
    let mut list = own_or_built_in(terrain);
    let (first, covering) = (list.len(), terrain.covering());
    let of_biomes = covering.layers.len() - covering.cover.own_layers();
    if first + of_biomes + layers.len() > MAX_GROUND_LAYERS {
        return Err(format!(
            "A terrain and its biomes can have {MAX_GROUND_LAYERS} ground layers, and this one has {}. Remove some first.",
            first + of_biomes
        ));
    }
    list.extend(layers.iter().map(Gd::to_variant));
    assign(terrain, "Add Ground Layer", list).map(|()| first)
}

pub fn remove(terrain: &TerrainState, index: usize) -> Result<(), String> {
    let mut list = own_or_built_in(terrain);
    if index < list.len() {
        list.remove(index);
    }
    assign(terrain, "Remove Ground Layer", list)
}

/// The resource to inspect. Built-in layers first become the terrain's own.
pub fn editable(terrain: &TerrainState, index: usize) -> Result<Option<Gd<GroundLayer>>, String> {
    if !terrain.has_own_layers() {
        assign(terrain, "Edit Built-in Layers", own_or_built_in(terrain))?;
    }
    Ok(terrain.ground_layers.items().nth(index).flatten())
}

/// Changes in place the `list` that the inspector is about to assign. The built-in layers are put
/// before the first custom one, and a new layer that would cover everything is only for painting.
pub fn amend(terrain: &TerrainState, list: &Variant) {
    finish_strokes(terrain);
    // Paste Value hands on the very array that was copied.
    let is_in_use = TerrainState::all().iter().any(|it| {
        let biomes = it.world.listed();
        let lists = biomes.biomes.iter().map(|it| &it.ground_layers);
        lists.chain([&it.ground_layers]).any(|it| it.is(list))
    });
    let Some(new) = list.try_to::<AnyArray>().ok().filter(|_| !is_in_use) else {
        return;
    };
    let old = Vec::from_iter(terrain.ground_layers.items::<GroundLayer>());
    let mut amended = Vec::from_iter(new.iter_shared());
    let kept = match terrain.has_own_layers()
        || new.len() <= old.len() && amended.iter().all(Variant::is_nil)
    {
        true => VarArray::new(),
        false => own_or_built_in(terrain),
    };
    for (index, entry) in amended.iter_mut().enumerate() {
        match entry.try_to::<Gd<GroundLayer>>() {
            // One with a file of its own may be in use elsewhere.
            Ok(mut layer)
                if kept.len() + index > 0
                    && !old.contains(&Some(layer.clone()))
                    && layer.get_path().is_empty()
                    && layer.bind().covers_all() =>
            {
                layer.set("automatic", &false.to_variant())
            }
            Err(_) if index >= old.len() => *entry = for_painting("").to_variant(),
            _ => {}
        }
    }
    list.call("clear", &[]);
    for entry in kept.iter_shared().chain(amended) {
        list.call("push_back", &[entry]);
    }
}
