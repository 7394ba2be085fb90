//! The field that a terrain without one is given for its first edit.

use std::sync::Arc;

use godot::classes::Engine;
use godot::prelude::*;

use super::terrain::TerrainState;
use crate::resources::height_field::{FieldState, HeightField, SculptLayer};

impl TerrainState {
    /// Its field, or a new one that holds its hills.
    pub(super) fn field_for_edits(&self) -> Arc<FieldState> {
        let field = self.height_field.get().unwrap_or_else(|| {
            let hills = HeightField::hills(&self.spare);
            self.height_field.set(Some(hills.clone()));
            hills
        });
        HeightField::state_of(&field)
    }

    /// The spare layer for a terrain without a field. Godot reads a property's default from a new
    /// node, which has no `name` and must give none.
    pub fn spare_to_save(&self, name: &StringName) -> Option<Gd<SculptLayer>> {
        if self.height_field.get().is_some() {
            return None;
        }
        let wanted = Engine::singleton().is_editor_hint() && !name.is_empty();
        self.spare.to_save(wanted.then(|| name.into()))
    }

    pub fn load_spare(&self, layer: Option<Gd<Resource>>) {
        if let Some(edited) = self.spare.load(layer) {
            self.field_for_edits().add_layer(&edited);
        }
    }
}
