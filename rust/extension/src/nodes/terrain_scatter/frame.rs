//! What a `TerrainScatter` does once a frame: read its settings, and bring the plants up to date.

use std::sync::Arc;

use glam::Vec3Swizzles;
use godot::classes::{Engine, MeshInstance3D};
use godot::prelude::*;
use terrain_core::math::{in_reach, mix_bits};
use terrain_core::orthographic::Spread;
use terrain_core::scatter::{Fade, Rules};

use super::TerrainScatter;
use super::solids::{MAX_COPIES, Solids};
use super::stream::{Layout, Stream};
use super::templates::{self, Look, Template};
use crate::binding::problems::Problems;
use crate::blending::{self, Blender};
use crate::state::ground::Ground;
use crate::state::scattered::Scattered;
use crate::state::terrain_link::NO_TERRAIN;
use crate::state::viewer::{self, Viewer};

/// Children do not tell of their changes. Each scatter reads them in one frame of this many.
const CHILD_FRAMES: u64 = 4;

pub struct Live {
    ground: Ground,
    rules: Arc<Rules>,
    /// `None` on a server, while hidden, and with nothing to scatter.
    stream: Option<Stream>,
    solids: Option<Solids>,
    templates: Vec<Template>,
    /// For each template, as of the last reading of the children. `None` if one is not ready.
    looks: Option<Vec<Look>>,
    /// What was wrong with the children then.
    child_problems: Problems,
    blender: Blender,
}

impl Live {
    pub fn is_settled(&self) -> bool {
        self.stream.as_ref().is_none_or(Stream::is_settled)
    }

    pub fn instance_count(&self) -> usize {
        self.stream.as_ref().map_or(0, Stream::instance_count)
    }

    fn follow(&mut self, ground: Ground, rules: Rules) {
        // A vertex moves the triangles around it.
        let mut changes = ground.changes_since(&self.ground);
        changes
            .iter_mut()
            .for_each(|area| *area = area.grown(ground.field.cell_size));
        for area in rules.changes_since(&self.rules, &changes, ground.field.cell_size) {
            self.stream.iter_mut().for_each(|it| it.invalidate(area));
            self.solids.iter_mut().for_each(|it| it.invalidate(area));
        }
        (self.ground, self.rules) = (ground, Arc::new(rules));
    }

    fn adopt(&mut self, children: Vec<Gd<MeshInstance3D>>) {
        let known = self
            .templates
            .iter()
            .map(|it| it.node().instance_id_unchecked());
        let problems = &mut self.child_problems;
        if children.is_empty() && Engine::singleton().is_editor_hint() {
            problems.add("there is nothing to scatter. Add a ProceduralFern, or a MeshInstance3D with a mesh, as a child.");
        }
        if !known.eq(children.iter().map(Gd::instance_id)) {
            self.templates = children.into_iter().map(Template::new).collect();
        }
        for name in self.templates.iter().flat_map(Template::meshes_left_out) {
            problems.add(format!(
                "{name} is not scattered, as it lies below another mesh. Join the two into one mesh with several surfaces."
            ));
        }
        self.looks = None;
    }
}

impl TerrainScatter {
    pub(super) fn end_frame(&mut self) {
        let problems = self.advance(false);
        // Only here, since a terrain that is added later in the same frame is no mistake.
        let node = self.to_gd();
        self.problems.report_on(problems, &node);
    }

    pub(super) fn end_tick(&mut self) {
        let node = self.base().clone();
        let editing = viewer::is_edited(&node);
        if !self.collision_enabled || editing {
            return;
        }
        let settings = (
            self.read_collision_radius(&mut Problems::default()),
            self.collision_layer,
        );
        if let Some(live) = self.refresh(&mut Problems::default()) {
            let solids = live.solids.get_or_insert_default();
            solids.follow(
                &node,
                (&live.rules, &live.ground),
                &live.templates,
                settings,
            );
        }
    }

    /// With `urgent`, the plants follow the viewer even if the frame has no time left.
    pub(super) fn advance(&mut self, urgent: bool) -> Problems {
        let mut problems = Problems::default();
        self.are_children_stale |= urgent;
        let Some(density) = self.refresh(&mut problems).map(|live| live.rules.density) else {
            return problems;
        };
        let fade = self.fade(density, &mut problems);
        self.read_collision_radius(&mut problems);
        self.draw(fade, urgent, &mut problems);
        problems
    }

    /// Reads the ground, the rules and the children, and notes what they have made stale.
    fn refresh(&mut self, problems: &mut Problems) -> Option<&mut Live> {
        if !self.base().is_inside_tree() {
            return None;
        }
        let Some(terrain) = self.find_terrain() else {
            problems.add(NO_TERRAIN);
            self.live = None;
            return None;
        };
        let ground = terrain.ground();
        let frame = Engine::singleton().get_process_frames();
        let turn = mix_bits(self.base().instance_id_unchecked().to_i64().cast_unsigned());
        let is_turn = frame % CHILD_FRAMES == turn % CHILD_FRAMES;
        let is_due = std::mem::take(&mut self.are_children_stale) || is_turn;
        if is_due {
            self.read_list.poll();
        }
        let known = self.live.as_ref().filter(|_| !is_due);
        let mut child_problems = Problems::default();
        let kinds = known.map_or_else(
            || self.kinds(&mut child_problems),
            |it| it.rules.kinds.clone(),
        );
        let children = known.is_none().then(|| templates::children(&self.base()));
        let rules = self.rules(&terrain, &ground, kinds, &mut Vec::new(), problems);
        let live = self.live.get_or_insert_with(|| Live {
            ground: ground.clone(),
            rules: Arc::default(),
            stream: None,
            solids: None,
            templates: Vec::new(),
            looks: None,
            child_problems: Problems::default(),
            blender: Blender::default(),
        });
        live.follow(ground, rules);
        if let Some(children) = children {
            live.child_problems = child_problems;
            live.adopt(children);
        }
        live.templates.iter().for_each(|it| it.withdraw(true));
        problems.0.extend_from_slice(&live.child_problems.0);
        live.solids.take_if(|_| !self.collision_enabled);
        if live.solids.as_ref().is_some_and(|it| it.is_full) {
            problems.add(format!(
                "collision_radius asks for more than {MAX_COPIES} solid copies, and is cut. Lower it, or density."
            ));
        }
        Some(live)
    }

    fn draw(&mut self, fade: Fade, urgent: bool, problems: &mut Problems) {
        let shadow_distance =
            problems.number("shadow_distance", self.shadow_distance, 0.0..=1e6, 30.0) as f32;
        let blend = blending::Fade {
            size: problems.number("blend_size", self.blend_size, 0.0..=1000.0, 0.0) as f32,
            ..Default::default()
        };
        let node = self.base().clone();
        let (Some(terrain), Some(live)) = (self.find_terrain(), &mut self.live) else {
            return;
        };
        let drawn =
            node.is_visible_in_tree() && !viewer::is_headless() && !live.templates.is_empty();
        let Some(world) = node.get_world_3d().filter(|_| drawn) else {
            live.stream = None;
            return;
        };
        let largest = live.rules.scale[0].max(live.rules.scale[1]);
        let layers = live.templates.iter().map(|it| it.node().get_layer_mask());
        let layers = layers.fold(0, |all, one| all | one);
        let viewer = Viewer::of(&node, layers, self.target.get(), &live.ground);
        let spread = viewer.orthographic.map(|view| {
            let reaches = live.templates.iter().map(|it| it.reach(largest));
            let limit = (self.max_instances as f64 / (live.rules.density * Fade::COVERED)).sqrt();
            let size = 2.0 * f64::from(reaches.fold(0.0, f32::max));
            Spread::new(&view, fade.radius, size, limit.max(fade.radius))
        });
        let scattered = Scattered {
            terrain,
            viewer: viewer.position,
            spread,
            radius: fade.radius as f32,
            shadow_distance,
            origin: live.ground.origin,
        };
        let viewer = live.ground.to_field(scattered.viewer);
        if !in_reach(viewer.xz()) {
            return problems
                .add("target is NaN or beyond the field, so the plants stay as they were.");
        }
        let layout = Layout {
            fade,
            density: live.rules.density,
            formats: live.templates.iter().map(Template::format).collect(),
            scenario: world.get_scenario(),
        };
        live.stream.take_if(|stream| stream.layout != layout);
        let stream = live.stream.get_or_insert_with(|| Stream::new(layout));
        stream.move_to(viewer, spread, urgent);
        stream.follow(&live.rules, &live.ground);
        let known = live
            .looks
            .take()
            .into_iter()
            .flatten()
            .map(Some)
            .chain(std::iter::repeat(None));
        let looks = live
            .templates
            .iter_mut()
            .zip(known)
            .map(|(template, known)| {
                let blender = (blend.size > 0.0).then_some(&mut live.blender);
                let look = known.or_else(|| template.look(largest, blender))?;
                template.follow_shader(look, &scattered)
            });
        live.looks = looks.collect();
        if let Some(looks) = &live.looks {
            stream.show(looks, &live.ground, shadow_distance);
        }
        if !stream.is_settled() {
            scattered.terrain.delay_captures();
        }
        if blend.size > 0.0 {
            live.blender
                .update(Some(scattered.terrain), &blend, problems);
        }
    }

    fn read_collision_radius(&self, problems: &mut Problems) -> f64 {
        problems.number("collision_radius", self.collision_radius, 0.0..=100.0, 8.0)
    }
}
