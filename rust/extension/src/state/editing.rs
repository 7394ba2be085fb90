//! The brushes that scripts and the editor's toolbar share. Any thread may use them.

use godot::prelude::*;
use terrain_core::field::{Brush, BrushError, CopyChanges, Draft, Sculpt, StoredError, Tip, Tool};

use super::terrain::TerrainState;
use crate::binding::threads::peek;
use crate::resources::height_field::{SculptLayer, in_turn};
use crate::resources::terrain_brush::{BrushArgument, TerrainBrush};

fn edits_of(layer: &Gd<SculptLayer>) -> Sculpt {
    peek(layer, |it| it.sculpt().clone())
}

/// The layers that a [`Draft`] was taken from, each with the edits that it had.
#[derive(PartialEq)]
pub struct DraftedLayers(Vec<(Gd<SculptLayer>, Sculpt)>);

impl TerrainState {
    /// The layer for new edits. A terrain without a field is first given one that holds its hills.
    pub fn sculpt_layer(&self) -> Gd<SculptLayer> {
        in_turn(|| {
            let field = self.field_for_edits();
            field.add_user(self.this.clone(), true);
            field.sculpt_layer()
        })
    }

    /// Every layer that a brush may change.
    pub fn open_sculpt_layers(&self) -> Vec<Gd<SculptLayer>> {
        self.field_state()
            .map_or(Vec::new(), |it| it.open_sculpt_layers())
    }

    /// Uses a brush at a global position, or logs why it cannot.
    pub fn edit(
        &self,
        method: &str,
        center: Vector3,
        radius: f64,
        tool: Tool,
        brush: BrushArgument,
    ) {
        let done = TerrainBrush::tip_of(brush).and_then(|tip| {
            in_turn(|| self.try_edit(center, radius, tool, &tip)).map_err(|it| it.to_string())
        });
        if let Err(error) = done {
            godot_error!("ClipmapTerrain.{method}: {error}. Nothing was changed.");
        }
    }

    fn try_edit(
        &self,
        center: Vector3,
        radius: f64,
        tool: Tool,
        tip: &Tip,
    ) -> Result<(), BrushError> {
        if !center.is_finite() {
            return Err(BrushError::Center);
        }
        let ground = self.ground();
        let brush = Brush {
            center: ground.to_field_xz(center),
            radius,
            tool,
        };
        brush.check(ground.field.cell_size)?;
        let painted = match tool {
            Tool::Paint { layer, .. } => u8::try_from(layer).ok(),
            _ => None,
        };
        let (layers, mut draft) = self.draft(!brush.erases(), painted);
        draft.apply(brush, tip)?;
        self.store(layers, draft);
        Ok(())
    }

    pub fn edit_copies(&self, changes: &CopyChanges) -> Result<(), StoredError> {
        in_turn(|| {
            let (layers, mut draft) = self.draft(!changes.made.is_empty(), None);
            draft.edit_copies(changes)?;
            self.store(layers, draft);
            Ok(())
        })
    }

    fn drafted_layers(&self) -> DraftedLayers {
        let layers = self.open_sculpt_layers().into_iter();
        DraftedLayers(layers.map(|it| (it.clone(), edits_of(&it))).collect())
    }

    /// A working copy of the edits. If it `adds` edits, it has a layer to take them, with room for
    /// the ground layer that is `painted`.
    pub fn draft(&self, adds: bool, painted: Option<u8>) -> (DraftedLayers, Draft) {
        in_turn(|| {
            let own = adds.then(|| self.sculpt_layer());
            let layers = self.drafted_layers();
            let own = layers.0.iter().rposition(|it| Some(&it.0) == own.as_ref());
            let mut sculpts = Vec::from_iter(layers.0.iter().map(|it| it.1.clone()));
            if let (Some(own), Some(layer)) = (own, painted) {
                self.read_ground_layers();
                self.tracker.relabel(&mut sculpts[own]);
                sculpts[own].slot_for(self.tracker.label(layer));
            }
            (layers, Draft::new(self.field(), sculpts, own))
        })
    }

    /// For a draft that was worked on out of turn. Gives whether it changed anything, or `None` if
    /// another edit came between, and then stores nothing.
    pub fn store_if_current(&self, layers: DraftedLayers, draft: Draft) -> Option<bool> {
        in_turn(|| (self.drafted_layers() == layers).then(|| self.store(layers, draft)))
    }

    /// Gives whether that changed anything.
    fn store(&self, layers: DraftedLayers, draft: Draft) -> bool {
        let mut changes = Vec::from_iter(layers.0.into_iter().zip(draft.into_sculpts()));
        changes.retain(|((_, old), new)| old != new);
        let has_changes = !changes.is_empty();
        if let Some(field) = self.field_state().filter(|_| has_changes) {
            field.change_together(|| {
                for ((mut layer, _), sculpt) in changes {
                    layer.bind_mut().set_sculpt(sculpt);
                }
            });
        }
        has_changes
    }
}
