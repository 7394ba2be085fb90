//! The Godot classes of Wandering Terrain: properties and short calls into `terrain_core`.

mod binding;
mod blending;
mod editor;
mod nodes;
mod platform;
mod resources;
mod servers;
mod state;

use godot::init::InitStage;
use godot::prelude::*;

use binding::deferred;
use platform::{exported_game, workers};

struct WanderingTerrain;

// SAFETY: the engine is only used from the threads and at the stages that the binding allows.
#[gdextension(entry_symbol = start_binding)]
unsafe impl ExtensionLibrary for WanderingTerrain {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Core {
            exported_game::accept_embedded_docs();
        } else if stage == InitStage::Scene {
            exported_game::restore_editor_flag();
            deferred::open();
        } else if stage == InitStage::Editor {
            editor::register_importer();
            editor::register_keywords();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            state::navigation_parser::unregister();
            deferred::close();
            workers::join();
            servers::uniforms::release_shaders();
        }
    }
}
