//! The brushes that scripts and the editor's toolbar share. Any thread may use them.

use godot::prelude::*;
use terrain_core::field::{Brush, BrushError, CopyEdit, MAX_COPY_EDITS, Sculpt, StoredError, Tool};
use terrain_core::math::Area;

use super::terrain::TerrainState;
use crate::binding::threads::peek;
use crate::resources::height_field::{HeightField, SculptLayer, in_turn};

fn edits_of(layer: &Gd<SculptLayer>) -> Sculpt {
    peek(layer, |it| it.sculpt().clone())
}

impl TerrainState {
    /// The layer for new edits. A terrain without a field is first given one that holds its hills.
    pub fn sculpt_layer(&self) -> Gd<SculptLayer> {
        in_turn(|| {
            let field = self.height_field.get().unwrap_or_else(|| {
                let hills = HeightField::hills();
                self.height_field.set(Some(hills.clone()));
                hills
            });
            let field = HeightField::state_of(&field);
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
    pub fn edit(&self, method: &str, center: Vector3, radius: f64, tool: Tool) {
        if let Err(error) = in_turn(|| self.try_edit(center, radius, tool)) {
            godot_error!("ClipmapTerrain.{method}: {error}. Nothing was changed.");
        }
    }

    fn try_edit(&self, center: Vector3, radius: f64, tool: Tool) -> Result<(), BrushError> {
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
        let mut changes = Vec::new();
        if brush.erases() {
            for layer in self.open_sculpt_layers() {
                let mut sculpt = edits_of(&layer);
                sculpt.apply(brush, &ground.field)?;
                changes.push((layer, sculpt));
            }
        } else {
            let own = self.sculpt_layer();
            let mut sculpt = edits_of(&own);
            if let Tool::Paint { layer, .. } = tool {
                self.read_ground_layers();
                self.tracker.relabel(&mut sculpt);
                sculpt.slot_for(self.tracker.label(layer as u8));
                changes = self.uncovered(brush, &own);
            }
            sculpt.apply(brush, &ground.field)?;
            changes.push((own, sculpt));
        }
        self.store(changes);
        Ok(())
    }

    /// Changes the edits of copies. `forgotten` leave every layer, and `made` go into the one for new edits.
    pub fn edit_copies(
        &self,
        forgotten: &[CopyEdit],
        made: Vec<CopyEdit>,
    ) -> Result<(), StoredError> {
        in_turn(|| {
            let own = (!made.is_empty()).then(|| self.sculpt_layer());
            let (mut changes, mut made) = (Vec::new(), Some(made));
            for layer in self.open_sculpt_layers() {
                let mut sculpt = edits_of(&layer);
                for edit in forgotten {
                    let area = Area::around(edit.position, 0.0);
                    sculpt.copies.forget(area, |it| it.key() == edit.key());
                }
                sculpt.copies.insert(
                    made.take_if(|_| Some(&layer) == own.as_ref())
                        .unwrap_or_default(),
                );
                if sculpt.copies.count() > MAX_COPY_EDITS {
                    return Err(StoredError::Full);
                }
                changes.push((layer, sculpt));
            }
            self.store(changes);
            Ok(())
        })
    }

    fn store(&self, changes: Vec<(Gd<SculptLayer>, Sculpt)>) {
        if let Some(field) = self.field_state() {
            field.change_together(|| {
                for (mut layer, sculpt) in changes {
                    layer.bind_mut().set_sculpt(sculpt);
                }
            });
        }
    }

    /// The other layers, without the paint that would hide what `brush` paints into `own`.
    fn uncovered(&self, brush: Brush, own: &Gd<SculptLayer>) -> Vec<(Gd<SculptLayer>, Sculpt)> {
        let mut is_above = false;
        let thinned = |layer: Gd<SculptLayer>| {
            is_above |= layer == *own;
            (layer != *own).then(|| {
                let mut sculpt = edits_of(&layer);
                sculpt.give_way(brush, is_above);
                (layer, sculpt)
            })
        };
        self.open_sculpt_layers()
            .into_iter()
            .filter_map(thinned)
            .collect()
    }
}
