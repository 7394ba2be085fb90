//! Drags of the brush. A worker makes their edits in order, and each is one step of undo.

use std::collections::VecDeque;
use std::task::Poll;
use std::time::Duration;

use godot::classes::EditorUndoRedoManager;
use godot::prelude::*;
use terrain_core::field::Draft;

use super::errand::Errand;
use super::mode::Mode;
use super::trail::{Sample, Trail};
use crate::binding::problems::warn;
use crate::editor::saving;
use crate::platform::workers;
use crate::resources::height_field::SculptLayer;
use crate::state::editing::DraftedLayers;
use crate::state::terrain::{Terrain, TerrainState};

/// How long a worker goes on before what it has done is shown.
const PATIENCE: Duration = Duration::from_millis(80);
/// How often a worker's edits may be overtaken by a script's before the main thread makes them.
const MAX_RETRIES: u32 = 2;

/// What undoes and redoes a stroke.
#[derive(Clone)]
pub struct UndoStep {
    name: String,
    terrain: InstanceId,
    layer: Gd<SculptLayer>,
    /// Snapshots, which are brought up to date as the worker begins and ends the stroke.
    before: Gd<SculptLayer>,
    after: Gd<SculptLayer>,
}

pub struct Stroke {
    pub trail: Trail,
    /// The samples that have not been applied to the terrain yet.
    samples: Vec<Sample>,
    step: UndoStep,
    is_held: bool,
    has_begun: bool,
    has_changed: bool,
    /// After an error it does no more.
    has_failed: bool,
}

/// A trail, and how many samples it has put into a draft.
struct Progress {
    trail: Trail,
    draft: Draft,
    done: Result<usize, String>,
}

/// The oldest is first, and only the last can be held.
#[derive(Default)]
pub struct Strokes {
    queue: VecDeque<Stroke>,
    /// The job for the oldest stroke.
    errand: Option<(DraftedLayers, Errand<Progress>)>,
    retries: u32,
}

impl Strokes {
    pub fn begin(&mut self, terrain: &Terrain, trail: Trail, first: Sample) -> Result<(), String> {
        saving::check_field(terrain)?;
        let layer = terrain.sculpt_layer();
        self.queue.push_back(Stroke {
            step: UndoStep {
                name: format!("Terrain: {:?}", first.settings.mode),
                terrain: terrain.id(),
                before: SculptLayer::snapshot(layer.clone()),
                after: SculptLayer::new_gd(),
                layer,
            },
            trail,
            samples: vec![first],
            is_held: true,
            has_begun: false,
            has_changed: false,
            has_failed: false,
        });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn held(&self) -> Option<&Stroke> {
        self.queue.back().filter(|it| it.is_held)
    }

    pub fn drag(&mut self, sample: Sample) {
        if let Some(stroke) = self
            .queue
            .back_mut()
            .filter(|it| it.is_held && !it.has_failed)
        {
            stroke.samples.push(sample);
        }
    }

    /// Ends the one that is held. Gives its step, unless it is sure to change nothing.
    ///
    /// The step goes into the history now, so that the scene counts as changed and the order of
    /// actions is the user's, however far the worker lags.
    pub fn release(&mut self) -> Option<UndoStep> {
        let is_first = self.queue.len() == 1;
        let stroke = self.queue.back_mut().filter(|it| it.is_held)?;
        stroke.is_held = false;
        let known = stroke.trail.ray.map(|it| it.0);
        let is_new = |it: &Sample| match it.settings.mode {
            Mode::Ramp => it.is_last && (Some(it.ray) != known || stroke.trail.has_moved()),
            _ => Some(it.ray) != known,
        };
        if stroke.has_changed || stroke.samples.iter().any(is_new) {
            stroke.step.note(&stroke.step.after);
            return Some(stroke.step.clone());
        }
        self.queue.pop_back();
        self.errand.take_if(|_| is_first);
        None
    }

    /// Gives up what is left of the one that is held.
    pub fn abandon(&mut self) {
        self.queue.pop_back_if(|it| it.is_held);
        self.errand.take_if(|_| self.queue.is_empty());
    }

    /// For once a frame. It never waits for the worker.
    pub fn advance(&mut self) {
        if self.is_empty() {
            return;
        }
        workers::streamer().note_stroke();
        if let Some((_, errand)) = &self.errand {
            let Poll::Ready(progress) = errand.poll() else {
                return;
            };
            self.take_errand(progress);
        }
        match self.next_job(PATIENCE) {
            Some((layers, job)) if self.retries > MAX_RETRIES => self.take(layers, Some(job())),
            Some((layers, job)) => self.errand = Some((layers, Errand::start(job))),
            None => {}
        }
    }

    /// Does all that is left, now.
    pub fn finish(&mut self) {
        if let Some((_, errand)) = &self.errand {
            self.take_errand(errand.wait());
        }
        while let Some((layers, job)) = self.next_job(Duration::MAX) {
            self.take(layers, Some(job()));
        }
    }

    fn next_job(
        &mut self,
        patience: Duration,
    ) -> Option<(DraftedLayers, impl FnOnce() -> Progress + use<>)> {
        let is_through = |it: &mut Stroke| {
            !it.is_held && it.samples.is_empty() || TerrainState::of(it.step.terrain).is_none()
        };
        while let Some(Stroke { step, .. }) = self.queue.pop_front_if(is_through) {
            step.note(&step.after);
        }
        let stroke = self.queue.front_mut().filter(|it| !it.samples.is_empty())?;
        if !std::mem::replace(&mut stroke.has_begun, true) {
            stroke.step.note(&stroke.step.before);
        }
        let (mut trail, samples) = (stroke.trail.clone(), stroke.samples.clone());
        let mut settings = samples.iter().map(|it| &it.settings);
        let painting = settings.rfind(|it| it.mode == Mode::Paint && !it.inverted);
        let terrain = TerrainState::of(stroke.step.terrain)?;
        let (layers, mut draft) = terrain.draft(true, painting.map(|it| it.layer as u8));
        Some((layers, move || Progress {
            done: trail.follow(&samples, &mut draft, patience),
            trail,
            draft,
        }))
    }

    fn take_errand(&mut self, progress: Option<Progress>) {
        if let Some((layers, _)) = self.errand.take() {
            self.take(layers, progress);
        }
    }

    /// `None` after a panic, which is in the log.
    fn take(&mut self, layers: DraftedLayers, progress: Option<Progress>) {
        let Some(stroke) = self.queue.front_mut() else {
            return;
        };
        let (Some(progress), Some(terrain)) = (progress, TerrainState::of(stroke.step.terrain))
        else {
            return stroke.fail();
        };
        let Some(has_changed) = terrain.store_if_current(layers, progress.draft) else {
            return self.retries += 1;
        };
        (stroke.trail, self.retries) = (progress.trail, 0);
        stroke.has_changed |= has_changed;
        match progress.done {
            Ok(done) => drop(stroke.samples.drain(..done)),
            Err(why) => {
                warn(&format!("The stroke has ended early: {why}."));
                stroke.fail();
            }
        }
    }
}

impl Stroke {
    fn fail(&mut self) {
        self.has_failed = true;
        self.samples.clear();
    }
}

impl UndoStep {
    /// Gives `snapshot` the edits as they are now.
    fn note(&self, snapshot: &Gd<SculptLayer>) {
        let sections = SculptLayer::snapshot(self.layer.clone()).bind().sections();
        snapshot.clone().bind_mut().set_sections(sections);
    }

    /// An undo first calls `finish_strokes` on `plugin`.
    pub fn commit(self, mut undo: Gd<EditorUndoRedoManager>, plugin: &Gd<Object>) {
        let Some(terrain) = TerrainState::of(self.terrain) else {
            return;
        };
        (undo
            .create_action_ex(&self.name)
            .custom_context(&terrain.node()))
        .done();
        // A field in a file of its own would go to the editor's global history.
        undo.force_fixed_history();
        undo.add_do_method(&self.layer, "restore", vslice![self.after]);
        undo.add_undo_method(plugin, "finish_strokes", &[]);
        undo.add_undo_method(&self.layer, "restore", vslice![self.before]);
        // The editor saves a file only if an action touched it, and a new layer is in none yet.
        let layers = terrain.open_sculpt_layers().into_iter();
        let field = terrain.height_field.get().map(Gd::upcast);
        for touched in layers.map(Gd::upcast::<Resource>).chain(field) {
            undo.add_do_method(&touched, "emit_changed", &[]);
            undo.add_undo_method(&touched, "emit_changed", &[]);
        }
        undo.commit_action();
    }
}
