//! All the sculpt layers of a field, which are saved, sent, cleared and restored together.

use std::sync::Arc;

use godot::prelude::*;
use parking_lot::ReentrantMutex;
use terrain_core::field::{Features, Packet, Section, StoredError};
use terrain_core::math::Area;

use super::{FieldState, FieldUser, SculptLayer};
use crate::binding::threads::peek;

/// Runs an edit after those that other threads have begun, so that none overwrites another. There
/// is one queue for all fields, because they may share layers. Queries do not wait in it.
pub fn in_turn<R>(edit: impl FnOnce() -> R) -> R {
    static TURN: ReentrantMutex<()> = ReentrantMutex::new(());
    let _turn = TURN.lock();
    edit()
}

pub(super) struct EditStack {
    /// `None` for a layer that stands alone.
    field: Option<Arc<FieldState>>,
    layers: Vec<Gd<SculptLayer>>,
    /// The index of the layer whose method was called.
    asked: usize,
    /// The terrain that shows the field.
    terrain: Option<Arc<dyn FieldUser>>,
}

impl EditStack {
    /// No other thread edits while `act` runs.
    pub fn with<R>(layer: &Gd<SculptLayer>, act: impl FnOnce(&Self) -> R) -> R {
        in_turn(|| act(&Self::of(layer)))
    }

    fn of(layer: &Gd<SculptLayer>) -> Self {
        let field = peek(layer, |it| it.fields().next());
        let layers = field.as_ref().map(FieldState::sculpt_layers);
        match layers.iter().flatten().position(|it| it == layer) {
            Some(asked) => Self {
                terrain: (field.as_ref().and_then(|it| it.user())).inspect(|it| it.catch_up()),
                field,
                layers: layers.unwrap_or_default(),
                asked,
            },
            None => Self {
                field: None,
                layers: vec![layer.clone()],
                asked: 0,
                terrain: None,
            },
        }
    }

    /// The edits of every layer, with the labels of their paint brought up to date.
    pub fn sections(&self) -> Vec<Section> {
        let layers = self.layers.iter();
        let mut sections: Vec<_> = layers
            .flat_map(|it| peek(it, SculptLayer::sections))
            .collect();
        self.relabel(&mut sections);
        sections
    }

    fn relabel(&self, sections: &mut [Section]) {
        if let Some(terrain) = &self.terrain {
            (sections.iter_mut()).for_each(|section| terrain.relabel(&mut section.sculpt));
        }
    }

    /// The paths that the edits may lie on.
    pub fn paths(&self) -> Features {
        match &self.terrain {
            Some(terrain) => terrain.paths(),
            None => peek(&self.layers[self.asked], |it| it.paths.clone()),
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
                field.set_sections(sections);
                if packet.is_one_layer {
                    field.expect_old_paths();
                }
            }
            None => self.layers[0].clone().bind_mut().set_sections(sections),
        }
        Ok(())
    }
}
