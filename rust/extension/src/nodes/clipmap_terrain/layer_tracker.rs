//! Keeps paint, paths and scatters with their `GroundLayer` when `ground_layers` changes.
//!
//! Those reach it through a table, because they may be read while the terrain is borrowed.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use godot::classes::Engine;
use godot::init::is_main_thread;
use godot::prelude::*;
use terrain_core::field::{Features, Field, Label, LayerRegistry, PAINT_LAYERS, Sculpt};

use super::ClipmapTerrain;
use crate::binding::settings::{self, ObjectList};
use crate::resources::ground_layer::GroundLayer;
use crate::resources::height_field::HeightField;
use crate::state::shapers;

static TRACKERS: Mutex<BTreeMap<InstanceId, Weak<Mutex<State>>>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Default)]
pub struct LayerTracker(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    terrain: Option<InstanceId>,
    field: Option<InstanceId>,
    registry: LayerRegistry,
    /// Whether that came from a scene, or has been made ready for one.
    is_stored: bool,
    /// Counts the changes of the list.
    revision: u64,
    /// The fingerprint of the list that `registry` has followed.
    list_seen: Option<u32>,
    /// Until the terrain has entered a tree, a scene may still override its list.
    is_final: bool,
    /// When it was last edited. Of the terrains that share a field, the latest labels the saves.
    edited: u64,
    /// A field with paint, and the same with this terrain's indices.
    painted: Option<[Arc<Field>; 2]>,
    /// A stored registry that is damaged or too new, kept so that saving loses nothing.
    unread: Option<Vec<u64>>,
}

fn trackers() -> MutexGuard<'static, BTreeMap<InstanceId, Weak<Mutex<State>>>> {
    TRACKERS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LayerTracker {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn of(terrain: InstanceId) -> Option<Self> {
        trackers().get(&terrain)?.upgrade().map(Self)
    }

    /// That of a terrain that shows `field`.
    pub fn showing(field: &Gd<HeightField>) -> Option<Self> {
        let all: Vec<Self> = (trackers().values().filter_map(Weak::upgrade).map(Self)).collect();
        let showing = (all.into_iter()).filter(|it| it.lock().field == Some(field.instance_id()));
        showing.rev().max_by_key(|it| it.lock().edited)
    }

    /// [`Self::showing`], after its terrain has read its layers and paths. It must not be borrowed.
    pub fn refreshed_for(field: &Gd<HeightField>) -> Option<Self> {
        let tracker = Self::showing(field)?;
        let terrain = tracker.lock().terrain.filter(|_| is_main_thread());
        if let Some(Ok(terrain)) = terrain.map(Gd::<ClipmapTerrain>::try_from_instance_id) {
            let terrain = terrain.bind();
            terrain.read_ground_layers();
            terrain.ground();
        }
        Some(tracker)
    }

    pub fn field(&self) -> Option<Gd<HeightField>> {
        Gd::try_from_instance_id(self.lock().field?).ok()
    }

    pub fn paths(&self) -> Features {
        let terrain = self.lock().terrain;
        terrain.map(shapers::paths_of).unwrap_or_default()
    }

    /// Brings the labels of its paint up to date.
    pub fn relabel(&self, sculpt: &mut Sculpt) {
        self.lock().relabel(sculpt);
    }

    /// The label for this index, which must be below 16.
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

    pub(super) fn words(&self) -> Vec<u64> {
        let state = self.lock();
        (state.unread.clone()).unwrap_or_else(|| state.registry.to_words())
    }

    /// False if they cannot be read.
    pub(super) fn set_words(&self, words: Vec<u64>) -> bool {
        let (mut state, registry) = (self.lock(), LayerRegistry::from_words(&words));
        state.is_stored = !words.is_empty();
        state.unread = registry.is_none().then_some(words);
        (state.registry, state.list_seen) = (registry.unwrap_or_default(), None);
        state.unread.is_none()
    }
}

impl State {
    fn relabel(&mut self, sculpt: &mut Sculpt) {
        self.registry.relabel(sculpt, self.is_final);
    }

    fn follow(&mut self, list: &ObjectList) {
        let layers: Vec<_> = list.items::<GroundLayer>().take(PAINT_LAYERS).collect();
        let listed = |layer: &Option<Gd<GroundLayer>>| Some(layer.as_ref()?.bind().listed());
        let mut entries: Vec<_> = layers.iter().map(listed).collect();
        let exists = |object| InstanceId::from_i64(object as i64).lookup_validity();
        self.registry.follow(&mut entries, exists);
        for (layer, entry) in layers.iter().flatten().zip(entries.iter().flatten()) {
            layer.bind().set_id(entry.traits.id);
        }
        let seen = Some(list.fingerprint());
        if std::mem::replace(&mut self.list_seen, seen) != seen {
            (self.revision, self.painted) = (self.revision + 1, None);
            settings::touch();
            self.terrain.into_iter().for_each(shapers::outdate_paths_of);
        }
    }
}

impl ClipmapTerrain {
    /// The state, for the list and the field that the terrain has now.
    fn tracked(&self) -> MutexGuard<'_, State> {
        let mut state = self.tracker.lock();
        if state.terrain.is_none() {
            let terrain = *state.terrain.insert(self.base().instance_id());
            let mut trackers = trackers();
            trackers.retain(|_, it| it.strong_count() > 0);
            trackers.insert(terrain, Arc::downgrade(&self.tracker.0));
        }
        state.field = self.height_field.as_ref().map(Gd::instance_id_unchecked);
        if state.list_seen != Some(self.ground_layers.fingerprint()) {
            state.follow(&self.ground_layers);
        }
        state
    }

    /// Also notes changes to the names and looks of the layers, which no frame looks for.
    pub(super) fn read_ground_layers(&self) {
        self.tracked().follow(&self.ground_layers);
    }

    /// Ties all that has only an index to the layer that is there now. It comes before and after each
    /// change of the list.
    pub fn tie_to_ground_layers(&self) {
        drop(self.tracked());
        // Reading a field that a script is still setting up would warn of it.
        let fields = self.height_field.iter();
        let mut layers = fields.flat_map(|it| it.bind().sculpt_layers());
        if layers.any(|it| it.bind().sculpt().has_paint()) {
            self.own_field();
        }
    }

    pub(super) fn note_edit(&self) {
        static EDITS: AtomicU64 = AtomicU64::new(1);
        self.tracked().edited = EDITS.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn settle_ground_layers(&self) {
        let mut state = self.tracked();
        if !std::mem::replace(&mut state.is_final, true) {
            state.painted = None;
            if Engine::singleton().is_editor_hint() {
                self.note_first_order(&mut state);
            }
        }
    }

    /// For a scene that is being saved.
    pub(super) fn keep_first_order(&self) {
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
            state.follow(&self.ground_layers);
            (own.edits.sculpts.iter_mut()).for_each(|it| state.relabel(&mut it.sculpt));
        }
        let [_, own] = state.painted.insert([field, Arc::new(own)]);
        own.clone()
    }
}
