//! A terrain's stamps and paths, which shape it without changing its field.
//!
//! None of them does anything in a frame. A change leaves a draft of plain data here, and whichever
//! thread next asks for the ground puts the drafts in place.

mod naming;
mod path_draft;
mod shaper;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use terrain_core::field::{Feature, Features, Field, Form};
use terrain_core::memo::Notifier;

use super::terrain::TerrainState;
use naming::{Holders, Surroundings};
pub use path_draft::{PathDraft, PathRecord};
pub use shaper::{Common, Placement, Shaper, Shaping, publish_outsiders};

pub enum Draft {
    Stamp(Box<Feature>),
    Path(Arc<PathDraft>),
}

#[derive(Default)]
pub struct Shapers {
    /// Each node's latest, and the number of its first. `None` takes its feature away.
    drafts: Mutex<FxHashMap<InstanceId, (usize, Option<Draft>)>>,
    notifier: Notifier,
    arrivals: AtomicU64,
    placed: Mutex<Placed>,
    holders: Holders,
}

#[derive(Default)]
struct Placed {
    features: FxHashMap<InstanceId, Arc<Feature>>,
    stamps: Features,
    paths: Features,
    /// To place them again when their ground layers move, and the revision of that list.
    path_drafts: FxHashMap<InstanceId, Arc<PathDraft>>,
    revision: u64,
}

impl Shapers {
    fn submit(&self, node: InstanceId, draft: Option<Draft>) {
        let mut drafts = self.drafts.lock();
        let number = drafts.len();
        drafts.entry(node).or_insert((number, None)).1 = draft;
        self.notifier.notify();
    }

    fn next_arrival(&self) -> u64 {
        self.arrivals.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// As they were last placed.
    pub fn paths(&self) -> Features {
        self.placed.lock().paths.clone()
    }

    /// `own` with the stamps and paths of `terrain`.
    pub(super) fn shape(&self, own: Arc<Field>, terrain: &TerrainState) -> Arc<Field> {
        self.notifier.subscribe();
        let (revision, field) = (terrain.tracker.revision(), terrain.field_state());
        let mut placed = self.placed.lock();
        let mut drafts = std::mem::take(&mut *self.drafts.lock());
        if std::mem::replace(&mut placed.revision, revision) != revision {
            for (&node, draft) in &placed.path_drafts {
                (drafts.entry(node))
                    .or_insert_with(|| (usize::MAX, Some(Draft::Path(draft.clone()))));
            }
        }
        let mut drafts = Vec::from_iter(drafts);
        // Those that have gone first, as a path takes its name from the others.
        drafts.sort_by_key(|(node, (number, draft))| (draft.is_some(), *number, *node));
        for (node, (_, draft)) in drafts {
            placed.path_drafts.remove(&node);
            let feature = draft.and_then(|draft| match draft {
                Draft::Stamp(feature) => Some(*feature),
                Draft::Path(draft) => {
                    placed.path_drafts.insert(node, draft.clone());
                    let surroundings = Surroundings {
                        holders: &self.holders,
                        field: field.as_deref(),
                        edits: &own.edits,
                        paths: &placed.paths,
                    };
                    draft.feature(node, terrain, &surroundings)
                }
            });
            placed.replace(node, feature);
        }
        if placed.features.is_empty() {
            return own;
        }
        let mut field = Field::clone(&own);
        (field.edits.stamps, field.edits.paths) = (placed.stamps.clone(), placed.paths.clone());
        Arc::new(field)
    }
}

impl Placed {
    fn replace(&mut self, node: InstanceId, new: Option<Feature>) {
        if self.features.get(&node).map(Arc::as_ref) == new.as_ref() {
            return;
        }
        let old = self.features.remove(&node);
        if let Some(new) = new.map(Arc::new) {
            self.index_of(&new).insert(&new);
            self.features.insert(node, new);
        }
        if let Some(old) = old {
            self.index_of(&old).remove(&old);
        }
    }

    fn index_of(&mut self, feature: &Feature) -> &mut Features {
        match feature.form {
            Form::Stamp(_) => &mut self.stamps,
            Form::Path(_) => &mut self.paths,
        }
    }
}
