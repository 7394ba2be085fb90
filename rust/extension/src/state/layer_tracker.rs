//! Keeps paint, paths and scatters with their `GroundLayer` when `ground_layers` changes.

use std::sync::Arc;

use godot::classes::Engine;
use godot::prelude::*;
use parking_lot::{Mutex, MutexGuard};
use terrain_core::field::{Field, Label, LayerRegistry, PAINT_LAYERS, Sculpt};
use terrain_core::memo::Notifier;

use super::terrain::TerrainState;
use crate::binding::threads::peek;
use crate::resources::ground_layer::{GroundLayer, built_in};

#[derive(Default)]
pub struct LayerTracker {
    state: Mutex<State>,
    /// Tells memos when a label's meaning changes for another reason than the list.
    notifier: Notifier,
}

#[derive(Default)]
struct State {
    registry: LayerRegistry,
    /// Whether that came from a scene, or has been made ready for one.
    is_stored: bool,
    /// Counts the changes of the list.
    revision: u64,
    /// The fingerprint of the list that `registry` has followed.
    list_seen: Option<u32>,
    /// Until the terrain has entered a tree, a scene may still override its list.
    is_final: bool,
    /// A field with paint, and the same with this terrain's indices.
    painted: Option<[Arc<Field>; 2]>,
    /// A stored registry that is damaged or too new, kept so that saving loses nothing.
    unread: Option<Vec<u64>>,
}

impl LayerTracker {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.notifier.subscribe();
        self.state.lock()
    }

    /// Brings the labels of its paint up to date.
    pub fn relabel(&self, sculpt: &mut Sculpt) {
        self.lock().relabel(sculpt);
    }

    /// The label for this index, which must be below `PAINT_LAYERS`.
    pub fn label(&self, index: u8) -> Label {
        self.lock().registry.label(index)
    }

    pub fn update(&self, label: &mut Label) {
        self.lock()
            .registry
            .update(std::slice::from_mut(label), true);
    }

    /// Differs from an earlier value if a label may mean another index since.
    pub fn revision(&self) -> u64 {
        self.lock().revision
    }

    pub fn words(&self) -> Vec<u64> {
        let state = self.lock();
        (state.unread.clone()).unwrap_or_else(|| state.registry.to_words())
    }

    /// False if they cannot be read.
    pub fn set_words(&self, words: Vec<u64>) -> bool {
        let (mut state, registry) = (self.lock(), LayerRegistry::from_words(&words));
        state.is_stored = !words.is_empty();
        state.unread = registry.is_none().then_some(words);
        (state.registry, state.list_seen) = (registry.unwrap_or_default(), None);
        self.notifier.notify();
        state.unread.is_none()
    }
}

impl State {
    fn relabel(&mut self, sculpt: &mut Sculpt) {
        self.registry.relabel(sculpt, self.is_final);
    }

    fn follow(&mut self, terrain: &TerrainState) {
        let list = &terrain.ground_layers;
        let mut layers: Vec<_> = list.items::<GroundLayer>().take(PAINT_LAYERS).collect();
        // When the editor's copies of the built-in layers have gone, their paint goes back to those.
        if layers.iter().all(Option::is_none) {
            let stand_in = |index: usize| {
                let was_copied = self.registry.has_had(built_in::id(index));
                was_copied.then(|| terrain.covering.built_in()[index].clone())
            };
            layers = (0..built_in::NAMES.len()).map(stand_in).collect();
        }
        let listed =
            |layer: &Option<Gd<GroundLayer>>| Some(peek(layer.as_ref()?, GroundLayer::listed));
        let mut entries: Vec<_> = layers.iter().map(listed).collect();
        let exists = |object| InstanceId::from_i64(object as i64).lookup_validity();
        self.registry.follow(&mut entries, exists);
        for (layer, entry) in layers.iter().flatten().zip(entries.iter().flatten()) {
            peek(layer, |it| it.set_id(entry.traits.id));
        }
        let seen = Some(list.fingerprint());
        if std::mem::replace(&mut self.list_seen, seen) != seen {
            (self.revision, self.painted) = (self.revision + 1, None);
        }
    }
}

impl TerrainState {
    /// The state, for the list that the terrain has now.
    fn tracked(&self) -> MutexGuard<'_, State> {
        let mut state = self.tracker.lock();
        if state.list_seen != Some(self.ground_layers.fingerprint()) {
            state.follow(self);
        }
        state
    }

    /// Also notes changes to the names and looks of the layers, which no frame looks for.
    pub fn read_ground_layers(&self) {
        self.tracked().follow(self);
    }

    /// Ties all that has only an index to the layer that is there now. It comes before and after each
    /// change of the list.
    pub fn tie_to_ground_layers(&self) {
        drop(self.tracked());
        // Reading a field that a script is still setting up would warn of it.
        let mut layers = self
            .field_state()
            .into_iter()
            .flat_map(|it| it.sculpt_layers());
        if layers.any(|layer| peek(&layer, |it| it.sculpt().has_paint())) {
            self.own_field();
        }
    }

    pub(super) fn settle_ground_layers(&self) {
        self.field_state();
        let mut state = self.tracked();
        if !std::mem::replace(&mut state.is_final, true) {
            state.painted = None;
            self.tracker.notifier.notify();
            if Engine::singleton().is_editor_hint() {
                self.note_first_order(&mut state);
            }
        }
    }

    /// For a scene that is being saved.
    pub fn keep_first_order(&self) {
        self.note_first_order(&mut self.tracked());
    }

    /// Players' saves in format 1 mean the order that the scene had before it was edited.
    fn note_first_order(&self, state: &mut State) {
        if state.is_final && !std::mem::replace(&mut state.is_stored, true) {
            let layers = self.ground_layers.items::<GroundLayer>();
            let count = layers.take(PAINT_LAYERS).count();
            let mut labels: Vec<Label> = (0..count as u8).map(Label::numbered).collect();
            state.registry.update(&mut labels, true);
        }
    }

    /// `field`, with its paint in terms of this terrain's list.
    pub(super) fn with_own_indices(&self, field: Arc<Field>) -> Arc<Field> {
        let mut state = self.tracked();
        if let Some([read, own]) = &state.painted
            && Arc::ptr_eq(read, &field)
        {
            return own.clone();
        }
        let (last, sculpts) = (state.painted.take(), &field.edits.sculpts);
        if !sculpts.iter().any(|it| it.sculpt.has_paint()) {
            return field;
        }
        // Most changes are to heights, and leave the labels as they were.
        let known = last.filter(|[last, _]| {
            let mut pairs = sculpts.iter().zip(&last.edits.sculpts);
            sculpts.len() == last.edits.sculpts.len()
                && pairs.all(|(new, old)| new.sculpt.is_labelled_like(&old.sculpt))
        });
        let mut own = Field::clone(&field);
        if let Some([_, known]) = known {
            let pairs = own.edits.sculpts.iter_mut().zip(&known.edits.sculpts);
            pairs.for_each(|(new, old)| new.sculpt.label_like(&old.sculpt));
        } else {
            state.follow(self);
            (own.edits.sculpts.iter_mut()).for_each(|it| state.relabel(&mut it.sculpt));
        }
        let [_, own] = state.painted.insert([field, Arc::new(own)]);
        own.clone()
    }
}
