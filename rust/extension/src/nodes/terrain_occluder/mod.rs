//! The `TerrainOccluder` node. Its geometry is in `terrain_core::meshes`.

mod instance;
mod plan;

use glam::{DVec2, Vec3Swizzles};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, ProjectSettings};
use godot::prelude::*;
use terrain_core::clipmap::CellPoint;
use terrain_core::math::{Area, Span, in_reach};
use terrain_core::meshes::Triangles;
use terrain_core::stream::{Class, Client};

use crate::binding::pause;
use crate::binding::problems::Problems;
use crate::platform::workers;
use crate::state::terrain_link::{NO_TERRAIN, TerrainLink, TerrainRef};
use crate::state::tick::{self, Phase};
use crate::state::viewer::{self, Viewer};
use instance::Instance;
use plan::Plan;

/// Cells, and squares of the occluder, along a side.
const MAX_CELLS: f64 = 4096.0;
const MAX_SQUARES: f64 = 256.0;

const CULLING_SETTING: &str = "rendering/occlusion_culling/use_occlusion_culling";

/// Lets hills hide what is behind them, through Godot's occlusion culling.
///
/// It covers the ground around this node with a coarse occluder, which never rises above the drawn
/// ground and leaves holes open. The occluder is built in the background, and again when the node
/// moves or the ground changes. Turn on
/// [member ProjectSettings.rendering/occlusion_culling/use_occlusion_culling] to use it.
///
/// ```gdscript
/// var occluder := TerrainOccluder.new()
/// occluder.size = Vector2(2048, 2048)
/// terrain.add_child(occluder)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct TerrainOccluder {
    /// The terrain whose hills hide things. If it is empty, the nearest [ClipmapTerrain] among this
    /// node's ancestors is used, or else one among its siblings.
    #[export]
    terrain: TerrainRef,
    /// The size of the covered area along X and Z, centred on this node. Each side can be up to
    /// 4,096 of the field's cells.
    #[export]
    #[var(hint = NONE, hint_string = "suffix:m")]
    #[init(val = Vector2::new(1024.0, 1024.0))]
    size: Vector2,
    /// The size of the occluder's triangles. Smaller ones fit the hills better, but make culling
    /// slower. It is rounded up to a power of two of the field's cells, and is at least a 256th of
    /// [member size].
    #[export(range = (1.0, 64.0, 1.0, or_greater, suffix = "m"))]
    #[init(val = 16.0)]
    triangle_size: f64,

    link: TerrainLink,
    shown: Option<(Plan, Instance)>,
    /// What was wanted at the last look, and the work toward it.
    wanted: Option<(Plan, Client<(), Made>)>,
    problems: Problems,
    base: Base<Node3D>,
}

type Made = (Plan, Triangles);

#[godot_api]
impl INode3D for TerrainOccluder {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        pause::work_through(self, what);
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED => self.base_mut().set_process_internal(true),
            N::EXIT_WORLD => {
                self.clear();
                self.link = TerrainLink::default();
            }
            N::INTERNAL_PROCESS => {
                tick::schedule(Phase::Dependants, &self.to_gd(), |mut this| {
                    this.bind_mut().end_frame()
                });
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let culling = ProjectSettings::singleton().get_setting(CULLING_SETTING);
        let advice = format!("Occlusion culling is off. Turn on {CULLING_SETTING}.");
        let advice = (!culling.booleanize()).then(|| GString::from(&advice));
        self.problems.lines().chain(advice).collect()
    }
}

#[godot_api]
impl TerrainOccluder {
    /// Returns `true` if the occluder matches the current position, settings and ground.
    #[func]
    fn is_settled(&mut self) -> bool {
        self.step();
        self.wanted
            .as_ref()
            .is_none_or(|(_, client)| client.is_settled())
    }

    /// Returns the occluder's triangles as three global positions each. The array is empty until
    /// the occluder has been built.
    #[func]
    fn get_faces(&mut self) -> PackedVector3Array {
        self.step();
        let Some((plan, instance)) = &self.shown else {
            return PackedVector3Array::new();
        };
        let (vertices, corner) = (instance.occluder.get_vertices(), plan.corner());
        let indices = instance.occluder.get_indices();
        let place = |&index: &i32| vertices[index as usize] + corner;
        indices.as_slice().iter().map(place).collect()
    }
}

impl TerrainOccluder {
    fn clear(&mut self) {
        (self.shown, self.wanted) = (None, None);
    }

    fn end_frame(&mut self) {
        // A server draws nothing, so there it works only when it is asked.
        if viewer::is_headless() && !Engine::singleton().is_editor_hint() {
            return self.base_mut().set_process_internal(false);
        }
        let problems = self.step();
        let node = self.to_gd();
        self.problems.report_on(problems, &node);
    }

    fn step(&mut self) -> Problems {
        let mut problems = Problems::default();
        if self.base().is_inside_tree() {
            match self.read(&mut problems) {
                Some(wanted) => self.follow(wanted),
                None => self.clear(),
            }
        }
        problems
    }

    fn follow(&mut self, wanted: Plan) {
        let (node, ground) = (self.base().clone(), wanted.ground.clone());
        // An occluder of older ground might hide what can now be seen.
        self.shown.take_if(|(plan, _)| !plan.follow(&ground));
        let (last, client) = self.wanted.get_or_insert_with(|| {
            let mut client = Client::new(&workers::streamer(), 1);
            client.want((), Class::Occluder.ranked(0));
            (wanted.clone(), client)
        });
        if !last.is_like(&wanted) {
            *last = wanted.clone();
            client.outdate(());
        } else if last.strayed(&wanted) > 0.5 {
            last.viewer = wanted.viewer;
            client.outdate(());
        }
        last.ground = ground.clone();
        client.receive(|finished| {
            let (mut plan, triangles) = finished.value;
            if let Some(world) = node.get_world_3d().filter(|_| plan.follow(&ground)) {
                self.shown = Some((plan, Instance::new(&triangles, world.get_scenario())));
            }
        });
        client.dispatch(|()| {
            let plan = last.clone();
            move || {
                let triangles = plan.triangles();
                (plan, triangles)
            }
        });
        if let Some((plan, instance)) = &mut self.shown {
            // The ground cannot be seen from below, as in a cave, so from there it hides nothing.
            let terrain = self.link.resolve(&node, &self.terrain);
            let layers = terrain.map_or(0, |terrain| terrain.node().get_layer_mask());
            let viewer = Viewer::of(&node, layers, None, &ground);
            let camera = ground.to_field(viewer.position);
            let is_below = match viewer.orthographic {
                Some(view) => view.starts_underground(&ground.field),
                None => camera.y < f64::from(ground.field.height(camera.xz())),
            };
            // After a teleport, it may stand above the coarser ground that is drawn now.
            let fits = plan.shape == wanted.shape && plan.strayed(&wanted) <= 1.0;
            instance.show(
                plan.corner(),
                node.is_visible_in_tree() && fits && !is_below,
            );
        }
    }

    fn read(&mut self, problems: &mut Problems) -> Option<Plan> {
        let node = self.base().clone();
        let Some(terrain) = self.link.resolve(&node, &self.terrain) else {
            problems.add(NO_TERRAIN);
            return None;
        };
        let ground = terrain.ground();
        let center = ground.to_field_xz(node.get_global_position());
        if !in_reach(center) {
            problems.add("position is NaN or beyond the field.");
            return None;
        }
        let cell_size = ground.field.cell_size;
        let most = MAX_CELLS * cell_size;
        let mut side = |property: &str, metres: f32| {
            problems.capped(property, metres.into(), cell_size..=most, 1024.0)
        };
        let size = DVec2::new(side("size.x", self.size.x), side("size.y", self.size.y));
        let step = problems.number("triangle_size", self.triangle_size, 0.01..=1e4, 16.0);
        let cells = step.max(size.max_element() / MAX_SQUARES) / cell_size;
        // Powers of two, so that its triangles line up with those of every level of the terrain.
        let stride = (cells.min(MAX_SQUARES).ceil() as u64).next_power_of_two() as i64;
        let area = Area {
            min: center - size / 2.0,
            max: center + size / 2.0,
        };
        // Each edge goes to the nearest grid line.
        let side = stride as f64 * cell_size;
        let corners = area.grown(side / 2.0).vertices(side);
        let squares = Span {
            min: corners.min,
            max: (corners.max - 1).max(corners.min),
        };
        let (viewer, _) = terrain.drawn_range().filter(|it| in_reach(it.0))?;
        let shape = (*terrain.drawn_shape.lock())?;
        Some(Plan {
            shape,
            viewer: CellPoint(viewer / cell_size),
            occluder: Default::default(),
            ground,
            squares,
            stride,
        })
    }
}
