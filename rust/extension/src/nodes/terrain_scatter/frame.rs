//! What a `TerrainScatter` does once a frame: read its settings, and bring the plants up to date.

use std::sync::Arc;

use godot::classes::{Camera3D, Engine};
use godot::prelude::*;
use terrain_core::math::{Area, mix_bits};
use terrain_core::scatter::Rules;

use super::TerrainScatter;
use super::drawing::Drawing;
use super::solids::{MAX_COPIES, Solids};
use super::sources::{self, Source};
use super::spawning::Spawned;
use super::templates::{Template, restart, strays};
use crate::binding::node_watch::NodeWatch;
use crate::binding::problems::Problems;
use crate::state::biomes::BiomeState;
use crate::state::ground::Ground;
use crate::state::scatters::{self, Canopy, Obstacles, Scatter};
use crate::state::terrain::{Terrain, TerrainState};
use crate::state::terrain_link::NO_TERRAIN;
use crate::state::viewer;

/// Children do not tell of their changes. Each scatter reads them in one frame of this many.
const CHILD_FRAMES: u64 = 4;

pub struct Live {
    pub ground: Ground,
    pub rules: Arc<Rules>,
    /// `None` on a server, while hidden, and with nothing to scatter.
    pub drawing: Option<Drawing>,
    solids: Option<Solids>,
    pub spawned: Spawned,
    /// One for each kind, as of the last reading of the children.
    pub sources: Vec<Source>,
    pub are_parts_stale: bool,
    /// The other players' cameras in split screen. They are found again with each reading.
    pub cameras: Option<Vec<Gd<Camera3D>>>,
    /// One for each child among them.
    pub templates: Vec<Template>,
    arrivals: NodeWatch,
    /// What was wrong with the children at the last reading.
    child_problems: Problems,
}

impl Live {
    pub fn is_settled(&self) -> bool {
        self.spawned.is_settled()
            && self.drawing.as_ref().is_none_or(|it| !it.is_waiting)
            && self
                .drawing
                .iter()
                .flat_map(|it| &it.stream)
                .all(|it| it.is_settled())
    }

    pub fn instance_count(&self) -> usize {
        self.drawing
            .iter()
            .flat_map(|it| &it.stream)
            .map(|it| it.instance_count())
            .sum()
    }

    fn follow(&mut self, ground: Ground, rules: Rules) {
        // A vertex moves the triangles around it.
        let mut changes = ground.changes_since(&self.ground);
        changes
            .iter_mut()
            .for_each(|area| *area = area.grown(ground.field.cell_size));
        let changes = rules.changes_since(&self.rules, &changes, ground.field.cell_size);
        for area in Area::fewer(changes) {
            self.drawing
                .iter_mut()
                .flat_map(|it| &mut it.stream)
                .for_each(|it| it.invalidate(area));
            self.solids.iter_mut().for_each(|it| it.invalidate(area));
            self.spawned.invalidate(area);
        }
        self.ground = ground;
        if *self.rules != rules {
            self.rules = Arc::new(rules);
        }
    }

    fn adopt(&mut self, sources: Vec<Source>, has_nodes: bool) {
        if sources.is_empty() && Engine::singleton().is_editor_hint() {
            self.child_problems.add("there is nothing to scatter. Add a ProceduralTree, a ProceduralFern or any scene with a mesh as a child.");
        }
        let children = || {
            sources
                .iter()
                .filter(|it| it.variant == 0)
                .map(|it| &it.node)
        };
        let known = self
            .templates
            .iter()
            .map(|it| it.node.instance_id_unchecked());
        if !known.eq(children().map(Gd::instance_id)) {
            // First, as they give their children back.
            self.templates.clear();
            self.templates
                .extend(children().cloned().map(Template::new));
        }
        self.templates.iter_mut().for_each(|it| it.read(has_nodes));
        (self.sources, self.are_parts_stale, self.cameras) = (sources, true, None);
    }
}

impl TerrainScatter {
    pub(super) fn end_frame(mut this: Gd<Self>) {
        {
            let mut scatter = this.bind_mut();
            let (problems, node) = (scatter.advance(false), scatter.to_gd());
            // Only here, since a terrain that is added later in the same frame is no mistake.
            scatter.problems.report_on(problems, &node);
        }
        let strays = (this.bind_mut().live.as_mut())
            .map_or(Vec::new(), |it| strays(&it.templates, &mut it.arrivals));
        Self::spawn(this);
        // With nothing borrowed, as their scripts hear of it.
        for mut node in strays.into_iter().filter(|it| it.is_instance_valid()) {
            restart(&mut node);
        }
    }

    /// Its nodes stay, so that they keep their state while their scene is out of the tree.
    pub(super) fn end_live(&mut self) {
        if let Some(live) = self.live.take() {
            self.parked = live.spawned.parked();
        }
    }

    pub(super) fn end_tick(&mut self) {
        let node = self.base().clone();
        let is_needed = self.collision_enabled || self.live_radius > 0.0;
        if !is_needed
            || viewer::is_edited(&node)
            || self.refresh(&mut Problems::default()).is_none()
        {
            return;
        }
        let settings = (
            self.read_collision_radius(&mut Problems::default()),
            self.collision_layer,
        );
        let Some(live) = &mut self.live else { return };
        live.spawned.follow_origin(&live.ground);
        if self.collision_enabled {
            let shapes = live
                .sources
                .iter()
                .map(|it| self.models.shapes(it))
                .collect();
            let widest = live.sources.iter().map(Source::girth).fold(0.0, f32::max);
            let solids = live.solids.get_or_insert_default();
            solids.leave_out(live.spawned.solid());
            solids.follow(
                &node,
                (&live.rules, &live.ground),
                (shapes, widest),
                settings,
            );
        }
    }

    /// With `urgent`, the plants follow the viewer even if the frame has no time left.
    pub(super) fn advance(&mut self, urgent: bool) -> Problems {
        let mut problems = Problems::default();
        self.are_children_stale |= urgent;
        if let Some(terrain) = self.refresh(&mut problems)
            && let Some(mut live) = self.live.take()
        {
            self.read_collision_radius(&mut problems);
            self.draw(&mut live, &terrain, urgent, &mut problems);
            self.plan_nodes(&mut live, &mut problems);
            self.live = Some(live);
        }
        problems
    }

    /// Reads the ground, the rules and the children, and notes what they have made stale.
    fn refresh(&mut self, problems: &mut Problems) -> Option<Terrain> {
        if !self.base().is_inside_tree() {
            return None;
        }
        let id = self.base().instance_id_unchecked();
        let Some(terrain) = self.find_terrain() else {
            if !BiomeState::around(&self.base()).is_some_and(|it| it.is_edited_alone()) {
                problems.add(NO_TERRAIN);
            }
            scatters::leave(id);
            self.end_live();
            return None;
        };
        scatters::enter(id, terrain.id());
        let ground = terrain.ground();
        let frame = Engine::singleton().get_process_frames();
        let is_turn = frame % CHILD_FRAMES == mix_bits(id.to_i64().cast_unsigned()) % CHILD_FRAMES;
        let is_due = std::mem::take(&mut self.are_children_stale) || is_turn;
        if is_due {
            self.read_list.poll();
        }
        let known = self.live.as_ref().filter(|_| !is_due);
        let sources = known.is_none().then(|| sources::all(&self.base()));
        let mut child_problems = Problems::default();
        let kinds = match known {
            Some(live) => live.rules.kinds.clone(),
            None => self.kinds(sources.as_deref().unwrap_or_default(), &mut child_problems),
        };
        let rules = self.rules(&terrain, &ground, kinds, &mut Vec::new(), problems);
        let live = self.live.get_or_insert_with(|| Live {
            ground: ground.clone(),
            rules: Arc::default(),
            drawing: None,
            solids: None,
            spawned: std::mem::take(&mut self.parked),
            sources: Vec::new(),
            are_parts_stale: true,
            cameras: None,
            templates: Vec::new(),
            arrivals: NodeWatch::default(),
            child_problems: Problems::default(),
        });
        live.follow(ground, rules);
        if let Some(sources) = sources {
            live.child_problems = child_problems;
            live.adopt(sources, self.live_radius > 0.0);
        }
        live.templates.iter().for_each(|it| it.withdraw(true));
        problems.0.extend_from_slice(&live.child_problems.0);
        live.solids.take_if(|_| !self.collision_enabled);
        if live.solids.as_ref().is_some_and(|it| it.is_full) {
            problems.add(format!(
                "collision_radius asks for more than {MAX_COPIES} solid copies, and is cut. Lower it, or density."
            ));
        }
        Some(terrain)
    }

    fn read_collision_radius(&self, problems: &mut Problems) -> f64 {
        problems.number("collision_radius", self.collision_radius, 0.0..=100.0, 8.0)
    }
}

#[godot_dyn]
impl Scatter for TerrainScatter {
    fn canopy(&self, terrain: &TerrainState) -> Option<Canopy> {
        let drawing = self
            .live
            .as_ref()?
            .drawing
            .as_ref()
            .filter(|it| it.canopy.is_some())?;
        let own = scatters::terrain_of(self.base().instance_id())?;
        // In split screen each player has a terrain, and they share a field.
        let is_shared = || {
            drawing.is_shared
                && own.height_field.get() == terrain.height_field.get()
                && own.field().layers == terrain.field().layers
        };
        drawing
            .canopy
            .clone()
            .filter(|_| own.id() == terrain.id() || is_shared())
    }

    fn obstacles(&mut self) -> Option<Obstacles> {
        self.collision_enabled
            .then(|| self.refresh(&mut Problems::default()))??;
        let live = self.live.as_ref()?;
        Some(Obstacles {
            rules: live.rules.clone(),
            models: live
                .sources
                .iter()
                .map(|it| self.models.solid(it))
                .collect(),
            layer: self.collision_layer,
        })
    }
}
