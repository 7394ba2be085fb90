//! The Godot classes of Wandering Terrain: properties and short calls into `terrain_core`.

mod bare_mesh;
mod claim;
mod clipmap_terrain;
mod connection;
mod deferred;
mod editor;
mod entry;
mod exported_game;
mod fast_noise;
mod ground;
mod ground_cover;
mod height_collision;
mod height_field;
mod height_map;
mod layers;
mod navigation;
mod node_watch;
mod physics;
mod problems;
mod procedural_fern;
mod renderer;
mod rid;
mod saving;
mod settings;
mod shapers;
mod signals;
mod surroundings;
mod terrain_blend;
mod terrain_link;
mod terrain_occluder;
// The getter that the binding makes for `_generate_button` has two underscores.
#[allow(non_snake_case)]
mod terrain_patch;
mod terrain_scatter;
mod texture_array;
#[cfg(target_os = "linux")]
mod thread_keys;
mod uniforms;
mod viewer;
mod workers;

use godot::init::InitStage;
use godot::prelude::*;

struct WanderingTerrain;

// SAFETY: the engine is only used from the threads and at the stages that the binding allows.
#[gdextension(entry_symbol = start_binding)]
unsafe impl ExtensionLibrary for WanderingTerrain {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Core {
            exported_game::accept_embedded_docs();
        } else if stage == InitStage::Scene {
            deferred::open();
        } else if stage == InitStage::Editor {
            editor::register_importer();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            navigation::parser::unregister();
            deferred::close();
            workers::join();
        }
    }
}
