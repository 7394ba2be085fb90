//! A terrain's stamps and paths, which shape it without changing its field.
//!
//! None of them does anything in a frame. A change leaves a draft of plain data here, and whichever
//! thread next asks for the ground puts the drafts in place.

mod findings;
mod naming;
mod path_draft;
mod shaper;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use terrain_core::field::{Feature, Features, Field, Form, Network};
use terrain_core::memo::Notifier;

use super::terrain::TerrainState;
use findings::Findings;
use naming::{Holders, Surroundings};
pub use path_draft::{PathDraft, PathRecord};
pub use shaper::{Common, OUTSIDERS, Placement, Shaper, Shaping, publish_outsiders};

pub enum Draft {
    Stamp(Box<Feature>),
    /// A path or a pad.
    Path(Arc<PathDraft>),
}

/// The latest change of one node.
struct Change {
    /// Counts up with each node's first change.
    number: usize,
    /// `None` takes its feature away.
    draft: Option<Draft>,
    findings: Findings,
}

#[derive(Default)]
pub struct Shapers {
    changes: Mutex<FxHashMap<InstanceId, Change>>,
    notifier: Notifier,
    arrivals: AtomicU64,
    placed: Mutex<Placed>,
    holders: Holders,
}

#[derive(Default)]
struct Placed {
    stamps: Network<InstanceId>,
    /// With the pads.
    paths: Network<InstanceId>,
    /// Kept to place the paths again when their ground layers move. `revision` is that of the list
    /// of layers.
    path_drafts: FxHashMap<InstanceId, (Arc<PathDraft>, Findings)>,
    revision: u64,
}

impl Shapers {
    /// Stores a node's draft. True if it is the first since the drafts were last put in place.
    fn submit(&self, node: InstanceId, draft: Option<Draft>, findings: Findings) -> bool {
        if let Some(Draft::Path(draft)) = &draft {
            draft.make_room(&self.holders);
        }
        let mut changes = self.changes.lock();
        let count = changes.len();
        let number = changes.get(&node).map_or(count, |it| it.number);
        changes.insert(
            node,
            Change {
                number,
                draft,
                findings,
            },
        );
        self.notifier.notify();
        count == 0
    }

    fn next_arrival(&self) -> u64 {
        self.arrivals.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// The paths and pads, as they were last placed.
    pub fn paths(&self) -> Features {
        self.placed.lock().paths.placed().clone()
    }

    /// The path of one node, as it was last placed.
    pub fn path_of(&self, node: InstanceId) -> Option<Arc<Feature>> {
        self.placed.lock().paths.get(node).cloned()
    }

    /// `own` with the stamps and paths of `terrain`.
    pub(super) fn shape(&self, own: Arc<Field>, terrain: &TerrainState) -> Arc<Field> {
        self.notifier.subscribe();
        let (revision, field) = (terrain.tracker.revision(), terrain.field_state());
        let mut placed = self.placed.lock();
        let mut changes = std::mem::take(&mut *self.changes.lock());
        if std::mem::replace(&mut placed.revision, revision) != revision {
            for (&node, (draft, findings)) in &placed.path_drafts {
                changes.entry(node).or_insert_with(|| Change {
                    number: usize::MAX,
                    draft: Some(Draft::Path(draft.clone())),
                    findings: findings.clone(),
                });
            }
        }
        let mut changes = Vec::from_iter(changes);
        // Those that have gone first, as a path takes its name from the others.
        changes.sort_by_key(|(node, it)| (it.draft.is_some(), it.number, *node));
        let mut reports = Vec::new();
        for (node, change) in changes {
            let (draft, findings) = (change.draft, change.findings);
            placed.path_drafts.remove(&node);
            let feature = match draft {
                None => Ok(None),
                Some(Draft::Stamp(feature)) => Ok(Some(*feature)),
                Some(Draft::Path(draft)) => {
                    placed
                        .path_drafts
                        .insert(node, (draft.clone(), findings.clone()));
                    let surroundings = Surroundings {
                        holders: &self.holders,
                        field: field.as_deref(),
                        edits: &own.edits,
                        paths: placed.paths.placed(),
                    };
                    draft.feature(node, terrain, &surroundings)
                }
            };
            let error = feature.as_ref().err();
            reports.push((findings, error.map(|error| format!("curve {error}."))));
            placed.replace(node, feature.unwrap_or_default());
        }
        let field = placed.onto(own);
        // A logger may be a script that asks for the ground.
        drop(placed);
        for (findings, error) in reports {
            findings.report(error);
        }
        field
    }
}

impl Placed {
    fn onto(&mut self, own: Arc<Field>) -> Arc<Field> {
        let (stamps, paths) = (self.stamps.fitted(), self.paths.fitted());
        if stamps.is_empty() && paths.is_empty() {
            return own;
        }
        let mut field = Field::clone(&own);
        (field.edits.stamps, field.edits.paths) = (stamps, paths);
        Arc::new(field)
    }

    fn replace(&mut self, node: InstanceId, mut new: Option<Feature>) {
        let stamp = new.take_if(|it| matches!(it.form, Form::Stamp(_)));
        self.stamps.set(node, stamp);
        self.paths.set(node, new);
    }
}
