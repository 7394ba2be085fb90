//! All the sculpt layers of a field, which are saved, sent, cleared and restored together.

use godot::prelude::*;
use terrain_core::field::{Features, Packet, Sheet, StoredError};
use terrain_core::space::Area;

use super::SculptLayer;
use crate::clipmap_terrain::LayerTracker;
use crate::height_field::HeightField;

pub(super) struct Stack {
    /// `None` for a layer that stands alone.
    field: Option<Gd<HeightField>>,
    layers: Vec<Gd<SculptLayer>>,
    /// The one whose method was called.
    asked: usize,
    /// That of the terrain that shows the field.
    tracker: Option<LayerTracker>,
}

impl Stack {
    pub fn of(layer: &Gd<SculptLayer>) -> Self {
        let field = layer.bind().field();
        let layers = field.as_ref().map(|it| it.bind().sculpt_layers());
        match layers.iter().flatten().position(|it| it == layer) {
            Some(asked) => Self {
                tracker: field.as_ref().and_then(LayerTracker::refreshed_for),
                field,
                layers: layers.unwrap_or_default(),
                asked,
            },
            None => Self {
                field: None,
                layers: vec![layer.clone()],
                asked: 0,
                tracker: None,
            },
        }
    }

    /// With labels as they are now.
    pub fn sheets(&self) -> Vec<Sheet> {
        let layers = self.layers.iter();
        let mut sheets: Vec<Sheet> = layers.flat_map(|it| it.bind().sheets()).collect();
        self.relabel(&mut sheets);
        sheets
    }

    fn relabel(&self, sheets: &mut [Sheet]) {
        if let Some(tracker) = &self.tracker {
            (sheets.iter_mut()).for_each(|sheet| tracker.relabel(&mut sheet.sculpt));
        }
    }

    /// The paths that the edits may lie on.
    pub fn paths(&self) -> Features {
        match &self.tracker {
            Some(tracker) => tracker.paths(),
            None => self.layers[self.asked].bind().paths.clone(),
        }
    }

    pub fn packet(&self, area: Option<Area>) -> Packet {
        Packet::of(&self.sheets(), area)
    }

    pub fn apply(&self, mut packet: Packet) -> Result<(), StoredError> {
        self.relabel(&mut packet.sheets);
        let sheets = packet.apply(self.sheets(), self.asked)?;
        match &self.field {
            Some(field) => {
                field.bind().set_sheets(sheets);
                if packet.is_one_layer {
                    field.bind().expect_old_paths();
                }
            }
            None => self.layers[0].clone().bind_mut().set_sheets(sheets),
        }
        Ok(())
    }
}
