//! The part of a `HeightField` that every thread may use.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use godot::classes::Engine;
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::field::{Features, Field, MAX_HEIGHT, Packet, Sculpt, Section, Stack};
use terrain_core::memo::Memo;

use super::prepack::Prepacker;
use super::weak_list::WeakList;
use super::{SculptLayer, SpareLayer};
use crate::binding::problems::Problems;
use crate::binding::settings::{ObjectList, Shared};
use crate::binding::threads::peek;
use crate::resources::layers::Reader;

/// A `sea_level` that is no higher means none. The inspector cannot edit infinity.
pub(super) const NO_SEA: f64 = -100_000.0;

/// A terrain, as the edits of its field need it.
pub trait FieldUser: Send + Sync {
    fn shows(&self, field: InstanceId) -> bool;

    /// Reads its ground layers and paths as they are now.
    fn catch_up(&self);

    /// Brings the labels of the paint up to date.
    fn relabel(&self, sculpt: &mut Sculpt);

    /// As they were last read.
    fn paths(&self) -> Features;
}

pub struct FieldState {
    pub id: InstanceId,
    pub(super) layers: ObjectList,
    cell_size: Shared<f64>,
    sea_level: Shared<f64>,
    snapshot: Memo<Arc<Field>>,
    /// The cell size and the other layers, which an edit leaves as they are.
    unedited: Memo<Arc<(f64, Stack, Problems)>>,
    /// The problems of the last snapshot. They have been logged.
    problems: Mutex<Problems>,
    /// The terrains that have shown it. The one that last edited it is first.
    users: WeakList<dyn FieldUser>,
    /// One more than the frame in which a script may make the paths that format 1 edits lie on.
    old_paths_frame: AtomicU64,
    prepacker: Mutex<Prepacker>,
    pub spare: SpareLayer,
}

impl FieldState {
    pub(super) fn new(
        id: InstanceId,
        layers: ObjectList,
        cell_size: Shared<f64>,
        sea_level: Shared<f64>,
    ) -> Arc<Self> {
        Arc::new(Self {
            id,
            layers,
            cell_size,
            sea_level,
            snapshot: Memo::default(),
            unedited: Memo::default(),
            problems: Mutex::default(),
            users: WeakList::default(),
            old_paths_frame: AtomicU64::default(),
            prepacker: Mutex::default(),
            spare: SpareLayer::default(),
        })
    }

    /// The field as its settings are now. It is the same `Arc` for as long as they stay the same.
    pub fn snapshot(self: &Arc<Self>) -> Arc<Field> {
        self.snapshot.get(|last| {
            let mut found = Problems::default();
            let field = self.read(&mut found);
            // Unlocked, as a logger may be a script that asks for a height.
            let mut logged = std::mem::replace(&mut *self.problems.lock(), found.clone());
            logged.report(found, || self.title());
            last.filter(|last| **last == field)
                .unwrap_or_else(|| Arc::new(field))
        })
    }

    /// Like [`Self::snapshot`], but also finds the one change that no setter sees: one made
    /// through a reference to a list that a script has kept. For once a frame.
    pub fn refresh(self: &Arc<Self>) -> Arc<Field> {
        self.snapshot.poll();
        self.pack_ahead();
        self.snapshot()
    }

    /// For once a frame.
    pub fn pack_ahead(self: &Arc<Self>) {
        let field = self.snapshot();
        self.prepacker.lock().follow(&field);
    }

    pub fn problems(&self) -> Problems {
        self.problems.lock().clone()
    }

    fn path(&self) -> GString {
        let resource = Gd::<Resource>::try_from_instance_id(self.id);
        resource.map(|it| it.get_path()).unwrap_or_default()
    }

    fn title(&self) -> String {
        format!("HeightField {}", self.path()).trim().into()
    }

    fn read_cell_size(&self, problems: &mut Problems) -> f64 {
        problems.number("cell_size", self.cell_size.get(), 0.01..=1000.0, 1.0)
    }

    fn read(self: &Arc<Self>, problems: &mut Problems) -> Field {
        // A script may have put one straight into the array.
        self.sculpt_layers();
        let (cell_size, layers, found) = &*self.read_unedited();
        problems.0.extend_from_slice(&found.0);
        let mut field = Field::new(*cell_size, layers.clone());
        for (index, edits) in self.layers.items::<SculptLayer>().enumerate() {
            let read = |problems: &mut Problems| peek(&edits?, |it| it.read(problems));
            field
                .edits
                .sculpts
                .extend(problems.within(|| format!("layers[{index}]"), read));
        }
        field
    }

    fn read_unedited(&self) -> Arc<(f64, Stack, Problems)> {
        self.unedited.get(|last| {
            let mut problems = Problems::default();
            let cell_size = self.read_cell_size(&mut problems);
            let is_edits = |entry: &Gd<Resource>| entry.clone().try_cast::<SculptLayer>().is_ok();
            let layers = Reader::new(cell_size).list(&self.layers, &mut problems, is_edits);
            let heights = f64::NEG_INFINITY..=MAX_HEIGHT.into();
            let sea_level = problems.number("sea_level", self.sea_level.get(), heights, NO_SEA);
            let last = last.map(|it| it.1.clone());
            let layers = Stack::new(
                layers,
                (sea_level > NO_SEA).then_some(sea_level as f32),
                last.as_ref(),
            );
            // An unchanged stack is reused, as it has its cache.
            Arc::new((
                cell_size,
                last.filter(|it| *it == layers).unwrap_or(layers),
                problems,
            ))
        })
    }

    /// Notes a terrain that shows this field. With `is_editing`, saves use that terrain's layer
    /// labels from now on.
    pub fn add_user(&self, user: Weak<dyn FieldUser>, is_editing: bool) {
        self.users.add(user, is_editing);
    }

    pub(super) fn user(&self) -> Option<Arc<dyn FieldUser>> {
        self.users.living().find(|it| it.shows(self.id))
    }

    pub(super) fn has_layer(&self, layer: InstanceId) -> bool {
        (self.layers.items::<SculptLayer>().flatten()).any(|it| it.instance_id() == layer)
    }

    /// Every layer whose edits could be read, once each has been told that it is in this field.
    pub fn sculpt_layers(self: &Arc<Self>) -> Vec<Gd<SculptLayer>> {
        let mut layers: Vec<_> = self.layers.items::<SculptLayer>().flatten().collect();
        let mut is_settled = true;
        layers.retain(|layer| {
            peek(layer, |layer| {
                layer.join(self, false);
                is_settled &= !layer.holds_a_field();
                layer.is_readable()
            })
        });
        if is_settled {
            return layers;
        }
        // A save that was loaded before its layer was added has the edits of the others too.
        self.change_together(|| {
            for more in layers.iter_mut().flat_map(SculptLayer::split_overfull) {
                self.add_layer(&more);
            }
            let held = layers.iter_mut().filter_map(|it| it.bind_mut().take_held());
            if let Some(held) = held.collect::<Vec<_>>().pop() {
                let own = layers.iter().flat_map(|it| peek(it, SculptLayer::sections));
                let sections = Packet::whole(held).apply(own.collect(), 0);
                sections.into_iter().for_each(|it| self.set_sections(it));
            }
        });
        self.sculpt_layers()
    }

    /// No snapshot has only a part of `change`.
    pub fn change_together(&self, change: impl FnOnce()) {
        self.snapshot.change_inputs(change);
    }

    /// Gives each of [`Self::sculpt_layers`] its section, and adds layers for the rest.
    pub(super) fn set_sections(self: &Arc<Self>, sections: Vec<Section>) {
        self.change_together(|| {
            let added = std::iter::repeat_with(|| self.add_sculpt_layer());
            let layers = self.sculpt_layers().into_iter().chain(added);
            for (section, mut layer) in sections.into_iter().zip(layers) {
                layer.bind_mut().set_sections(vec![section]);
            }
        });
    }

    fn count_sculpt_layers(&self) -> usize {
        self.layers.items::<SculptLayer>().flatten().count()
    }

    fn add_sculpt_layer(self: &Arc<Self>) -> Gd<SculptLayer> {
        let layer = self
            .spare
            .new_layer(&self.path(), self.count_sculpt_layers());
        self.add_layer(&layer);
        layer
    }

    pub fn add_layer(self: &Arc<Self>, layer: &Gd<SculptLayer>) {
        peek(layer, |it| it.join(self, true));
        self.layers.push(&layer.to_variant());
    }

    /// For a field that has no `SculptLayer`, and that someone may sculpt.
    pub(super) fn spare_to_save(&self) -> Option<Gd<SculptLayer>> {
        if self.count_sculpt_layers() > 0 {
            return None;
        }
        // The engine takes the default from a new field, which must have none.
        let is_edited = Engine::singleton().is_editor_hint() && !self.layers.is_empty();
        let wanted = is_edited || self.users.was_used();
        self.spare.to_save(wanted.then(|| self.path()))
    }

    /// Every layer that a brush may change.
    pub fn open_sculpt_layers(self: &Arc<Self>) -> Vec<Gd<SculptLayer>> {
        let layers = self.sculpt_layers().into_iter();
        layers.filter(|it| peek(it, SculptLayer::is_open)).collect()
    }

    /// The layer for new edits. Those made at another cell size keep their own, and lose nothing.
    pub fn sculpt_layer(self: &Arc<Self>) -> Gd<SculptLayer> {
        let cell_size = self.read_cell_size(&mut Problems::default());
        let suits = |layer: &SculptLayer| layer.is_open() && layer.sculpt().suits(cell_size);
        let found = self.sculpt_layers().into_iter().rfind(|it| peek(it, suits));
        let layer = found.unwrap_or_else(|| self.add_sculpt_layer());
        peek(&layer, |it| it.join(self, true));
        layer
    }

    /// Format 1 does not say which paths its edits lie on. Those made in this frame may be.
    pub fn expect_old_paths(&self) {
        let frame = Engine::singleton().get_process_frames();
        self.old_paths_frame.store(frame + 1, Ordering::Relaxed);
    }

    pub fn expects_old_paths(&self) -> bool {
        self.old_paths_frame.load(Ordering::Relaxed) == Engine::singleton().get_process_frames() + 1
    }
}
