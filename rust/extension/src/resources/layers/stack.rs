//! All the sculpt layers of a field, which are saved, sent, cleared and restored together.

use godot::prelude::*;
use terrain_core::field::{Features, Packet, Section, StoredError};
use terrain_core::math::Area;

use super::SculptLayer;
use crate::nodes::clipmap_terrain::LayerTracker;
use crate::resources::height_field::HeightField;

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
    pub fn sections(&self) -> Vec<Section> {
        let layers = self.layers.iter();
        let mut sections: Vec<Section> = layers.flat_map(|it| it.bind().sections()).collect();
        self.relabel(&mut sections);
        sections
    }

    fn relabel(&self, sections: &mut [Section]) {
        if let Some(tracker) = &self.tracker {
            (sections.iter_mut()).for_each(|section| tracker.relabel(&mut section.sculpt));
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
        Packet::of(&self.sections(), area)
    }

    pub fn apply(&self, mut packet: Packet) -> Result<(), StoredError> {
        self.relabel(&mut packet.sections);
        let sections = packet.apply(self.sections(), self.asked)?;
        match &self.field {
            Some(field) => {
                field.bind().set_sections(sections);
                if packet.is_one_layer {
                    field.bind().expect_old_paths();
                }
            }
            None => self.layers[0].clone().bind_mut().set_sections(sections),
        }
        Ok(())
    }
}
