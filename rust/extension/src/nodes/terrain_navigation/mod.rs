//! The ground in Godot's navigation: a parser for any bake, and the `TerrainNavigation` node.

mod bake;
mod region;

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use terrain_core::math::in_reach;

use crate::binding::problems::Problems;
use crate::binding::settings::NodeRef;
use crate::binding::signals;
use crate::servers::navigation::{self as source, Settings};
use crate::state::ground::Ground;
use crate::state::terrain_link::{NO_TERRAIN, TerrainLink, TerrainRef};
use crate::state::tick::{self, Phase};
use crate::state::viewer;
use bake::{Bake, Plot};
use region::Region;

/// The part of `radius` that the target may stray before the next bake.
const STRAY: f64 = 0.25;
const MAX_RADIUS: f64 = 512.0;

/// Keeps a navigation mesh baked around a moving target, off the main thread, on endless ground.
///
/// It bakes again when the target has strayed by a quarter of [member radius] and when the ground
/// changes, and it follows the terrain through an origin shift. Static bodies below this node are
/// obstacles. For a fixed area, put the terrain below a [NavigationRegion3D] and bake that instead.
///
/// ```gdscript
/// var navigation := TerrainNavigation.new()
/// navigation.target = player
/// terrain.add_child(navigation)
/// await navigation.map_updated
/// var map := get_world_3d().navigation_map
/// print(NavigationServer3D.map_get_path(map, waypoint, player.global_position, true))
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct TerrainNavigation {
    /// The terrain to walk on. Without one it is the nearest ancestor, or else sibling.
    #[export]
    terrain: TerrainRef,
    /// The mesh is baked around this node. Without one it is the camera that shows it.
    #[export]
    target: NodeRef<Node3D>,
    /// Half the side of the square that is baked. A bake's time grows with the square's area.
    #[export(range = (8.0, 512.0, 1.0, exp, suffix = "m"))]
    #[init(val = 64.0)]
    radius: f64,
    /// The settings for each bake, such as the agent's size, the steepest slope and where
    /// obstacles come from. It is never changed. Call [method rebake] after changing it.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = "NavigationMesh")]
    bake_settings: Option<Gd<Resource>>,
    /// The navigation layers that the mesh is on.
    #[export(flags_3d_navigation)]
    #[init(val = 1)]
    navigation_layers: u32,

    link: TerrainLink,
    region: Option<Region>,
    shown: Option<Plot>,
    baking: Option<Bake>,
    /// The newest bake's plot, with the ground as it was last seen. `None` asks for a bake.
    latest: Option<Plot>,
    /// Whether `map_updated` is due.
    has_news: bool,
    problems: Problems,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TerrainNavigation {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED => {
                self.base_mut().set_physics_process_internal(true);
            }
            N::EXIT_TREE => self.stop(),
            N::INTERNAL_PHYSICS_PROCESS => {
                tick::schedule(Phase::Dependants, &self.to_gd(), Self::finish_tick)
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.lines().collect()
    }
}

#[godot_api]
impl TerrainNavigation {
    /// Path queries have come to see a new mesh, or the mesh in its place after an origin shift.
    #[signal]
    fn map_updated();

    /// Whether path queries find a mesh that lies on the ground. False until the first bake, and
    /// for the few physics ticks that Godot's map takes to catch up with an origin shift.
    #[func]
    fn is_usable(&mut self) -> bool {
        self.step();
        self.region.as_ref().is_some_and(Region::is_in_place)
    }

    /// Whether path queries find a mesh of the current ground around the target, with none to come.
    #[func]
    fn is_settled(&mut self) -> bool {
        self.is_usable()
            && self.baking.is_none()
            && self.latest.is_some()
            && self.region.as_ref().is_some_and(Region::is_settled)
    }

    /// Bakes again soon. Call it when obstacles or [member bake_settings] have changed.
    #[func]
    fn rebake(&mut self) {
        self.latest = None;
    }
}

impl TerrainNavigation {
    fn stop(&mut self) {
        if let Some(mut region) = self.region.take() {
            region.node.queue_free();
        }
        (self.shown, self.baking, self.latest) = (None, None, None);
        self.link = TerrainLink::default();
    }

    fn finish_tick(mut this: Gd<Self>) {
        let has_news = {
            let mut this = this.bind_mut();
            let (problems, node) = (this.step(), this.to_gd());
            this.problems.report_on(problems, &node);
            std::mem::take(&mut this.has_news)
        };
        // With the borrow ended, as handlers call back into this node.
        if has_news {
            signals::emit(this.instance_id(), "map_updated", &[]);
        }
    }

    fn step(&mut self) -> Problems {
        let mut problems = Problems::default();
        let node = self.base().clone();
        if !node.is_inside_tree() {
            return problems;
        }
        let Some(terrain) = self.link.resolve(&node, &self.terrain) else {
            problems.add(NO_TERRAIN);
            return problems;
        };
        let ground = terrain.ground();
        let radius = problems.capped("radius", self.radius, 4.0..=MAX_RADIUS, 64.0);
        let settings = self.bake_settings.clone();
        let settings = settings.filter(|settings| settings.is_class("NavigationMesh"));
        if settings != self.bake_settings {
            problems.add("bake_settings is not a NavigationMesh. Using the default settings.");
        }
        let editing = viewer::is_edited(&node);
        let Some(server) = source::server().filter(|_| !editing) else {
            return problems;
        };
        self.advance(server, &ground);

        let viewer = viewer::Viewer::of(
            &node,
            terrain.node().get_layer_mask(),
            self.target.get(),
            &ground,
        );
        let target = ground.to_field_xz(viewer.position);
        if !in_reach(target) {
            problems.add("target is NaN or beyond the field, so the mesh stays as it was.");
        } else if let Err(problem) = self.keep_up(Plot::around(ground, target, radius), settings) {
            problems.add(format!("radius {problem}"));
        }
        problems
    }

    /// Starts a bake of `wanted`, unless the newest will do or has yet to finish.
    fn keep_up(&mut self, wanted: Plot, settings: Option<Gd<Resource>>) -> Result<(), String> {
        self.latest.take_if(|plot| {
            let changes = wanted.ground.shape_changes_since(&plot.ground);
            plot.ground = wanted.ground.clone();
            plot.radius != wanted.radius
                || (plot.center - wanted.center).abs().max_element() > STRAY * plot.radius
                || changes.iter().any(|change| change.overlaps(plot.area()))
        });
        if self.baking.take_if(Bake::has_failed).is_some() {
            self.latest = None;
        }
        if self.latest.is_none() && self.baking.is_none() {
            let mesh =
                settings.map_or_else(default_settings, |it| it.duplicate_resource().upcast());
            self.baking = Some(Bake::start(wanted.clone(), Settings(mesh))?);
            self.latest = Some(wanted);
        }
        Ok(())
    }

    /// Takes in a finished bake, and keeps the region on the ground.
    fn advance(&mut self, mut server: Gd<Object>, ground: &Ground) {
        let group = format!("_terrain_navigation_{}", self.base().instance_id());
        let mut region = self.region.take().unwrap_or_else(|| {
            let region = Region::new(server.clone());
            let mut node = self.base_mut();
            node.add_to_group(&group);
            node.add_child_ex(&region.node)
                .internal(InternalMode::BACK)
                .done();
            region
        });
        let is_done = |bake: &mut Bake| bake.poll(&mut server, ground, &mut region.node, &group);
        let new_mesh = self.baking.take_if(is_done).map(|mut bake| {
            bake.mesh.repair();
            self.shown = Some(bake.plot);
            bake.mesh.0
        });
        self.has_news |= region.has_just_arrived();
        if let Some(plot) = &self.shown {
            let position = plot.position(ground);
            region.show(new_mesh, position, ground.origin, self.navigation_layers);
        }
        self.region = Some(region);
    }
}

fn default_settings() -> Gd<Object> {
    let mut mesh: Gd<Object> = source::instantiate("NavigationMesh");
    // Meshes would have to be read back from the GPU.
    mesh.set(
        "geometry_parsed_geometry_type",
        &Settings::COLLIDERS.to_variant(),
    );
    // With Godot's one voxel, rounding breaks up slopes that are well under `agent_max_slope`.
    mesh.set("agent_max_climb", &0.5.to_variant());
    mesh
}
