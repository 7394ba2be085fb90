//! The ground in Godot's navigation: a parser for any bake, and the `TerrainNavigation` node.

mod bake;
mod region;
mod solids;

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{NavigationMesh, NavigationServer3D};
use godot::prelude::*;
use terrain_core::math::in_reach;

use crate::binding::pause;
use crate::binding::problems::Problems;
use crate::binding::settings::NodeRef;
use crate::binding::signals;
use crate::servers::navigation;
use crate::state::ground::Ground;
use crate::state::terrain_link::{NO_TERRAIN, TerrainLink, TerrainRef};
use crate::state::tick::{self, Phase};
use crate::state::{scatters, viewer};
use bake::{Baker, Plot, Scene};
use region::Region;
use solids::Solids;

const MAX_RADIUS: f64 = 512.0;

/// Keeps a navigation mesh baked around a moving target on endless ground. It bakes in the
/// background.
///
/// It bakes again when the target has moved by a quarter of [member radius], and when the ground
/// changes. The mesh moves with the terrain in an origin shift. The static bodies among this
/// node's descendants are obstacles or, if there are none, all those in its world. So are the copies
/// of scatters that have collision. For a fixed area, make the terrain a child of a
/// [NavigationRegion3D] and bake that instead.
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
    /// The terrain to walk on. If it is empty, the nearest [ClipmapTerrain] among this node's
    /// ancestors is used, or else one among its siblings.
    #[export]
    terrain: TerrainRef,
    /// The node around which the mesh is baked. If it is empty, the camera that draws the terrain
    /// is used.
    #[export]
    target: NodeRef<Node3D>,
    /// Half the side of the square that is baked. A bake's time grows with the square's area.
    #[export(range = (8.0, 512.0, 1.0, exp, suffix = "m"))]
    #[init(val = 64.0)]
    radius: f64,
    /// The deepest water that agents may walk through. Ground under deeper water is left out of the
    /// mesh.
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
    wading_depth: f64,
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
    live: Option<Live>,
    /// Whether `map_updated` is due.
    has_news: bool,
    problems: Problems,
    base: Base<Node3D>,
}

struct Live {
    baker: Baker,
    region: Region,
    shown: Option<Plot>,
    /// Holds this node, so that what is below it is in the way.
    group: StringName,
    solids: Solids,
}

#[godot_api]
impl INode3D for TerrainNavigation {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        pause::work_through(self, what);
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED => {
                self.base_mut().set_physics_process_internal(true);
                self.base_mut().set_process_internal(true);
            }
            N::EXIT_TREE => self.stop(),
            // Frames stand in for physics ticks during a pause.
            N::INTERNAL_PROCESS if self.base().can_process() => {}
            N::INTERNAL_PHYSICS_PROCESS | N::INTERNAL_PROCESS => {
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
    /// Emitted when path queries start to use a new mesh, and when they have caught up with an
    /// origin shift.
    #[signal]
    fn map_updated();

    /// Returns `true` if path queries find a mesh that lies on the ground. It is `false` until the
    /// first bake has finished, and for a few physics ticks after an origin shift.
    #[func]
    fn is_usable(&mut self) -> bool {
        self.step();
        self.live.as_ref().is_some_and(|it| it.region.is_in_place())
    }

    /// Returns `true` if path queries find a mesh of the current ground around the target, and no
    /// further bake is pending.
    #[func]
    fn is_settled(&mut self) -> bool {
        let is_settled = |it: &Live| it.baker.is_settled() && it.region.is_settled();
        self.is_usable() && self.live.as_ref().is_some_and(is_settled)
    }

    /// Bakes again soon. Call it when obstacles or [member bake_settings] have changed.
    #[func]
    fn rebake(&mut self) {
        if let Some(live) = &mut self.live {
            live.baker.outdate();
            live.solids.forget_sizes();
        }
    }
}

impl TerrainNavigation {
    fn stop(&mut self) {
        if let Some(mut live) = self.live.take() {
            live.region.node.queue_free();
        }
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
        let settings = settings.and_then(|it| it.try_cast::<NavigationMesh>().ok());
        if settings.is_none() && self.bake_settings.is_some() {
            problems.add("bake_settings is not a NavigationMesh. Using the default settings.");
        }
        let editing = viewer::is_edited(&node);
        let Some(server) = navigation::server().filter(|_| !editing) else {
            return problems;
        };
        let mut live = self.live.take().unwrap_or_else(|| self.start(server));
        self.has_news |= live.advance(&ground, self.navigation_layers);
        let live = self.live.insert(live);
        live.solids.follow(&node);
        let scene = Scene {
            navigation: &node,
            solids: &mut live.solids,
            root: live.region.node.clone().upcast(),
            group: &live.group,
        };

        let viewer = viewer::Viewer::of(
            &node,
            terrain.node().get_layer_mask(),
            self.target.get(),
            &ground,
        );
        let target = ground.to_field_xz(viewer.position);
        let wading_depth =
            problems.number("wading_depth", self.wading_depth, 0.0..=f64::INFINITY, 0.0);
        if !in_reach(target) {
            problems.add("target is NaN or beyond the field, so the mesh stays as it was.");
        } else if let Err(problem) = live.baker.follow(
            Plot::around(
                ground,
                target,
                radius,
                wading_depth as f32,
                scatters::obstacles(&terrain),
            ),
            settings,
            scene,
        ) {
            problems.add(format!("radius {problem}"));
        }
        problems
    }

    fn start(&mut self, server: Gd<NavigationServer3D>) -> Live {
        let mut node = self.base_mut();
        let group = StringName::from(&format!("_terrain_navigation_{}", node.instance_id()));
        let region = Region::new(server.clone());
        node.add_to_group(&group);
        node.add_child_ex(&region.node)
            .internal(InternalMode::BACK)
            .done();
        Live {
            baker: Baker::new(server),
            region,
            shown: None,
            group,
            solids: Solids::default(),
        }
    }
}

impl Live {
    /// Takes in a finished bake, and keeps the region on the ground. True if queries see a change.
    fn advance(&mut self, ground: &Ground, layers: u32) -> bool {
        let has_arrived = self.region.has_just_arrived();
        self.baker.advance(|plot, mesh| {
            let position = self.shown.insert(plot).position(ground);
            (self.region).show(Some(mesh), position, ground.origin, layers);
        });
        if let Some(plot) = &self.shown {
            (self.region).show(None, plot.position(ground), ground.origin, layers);
        }
        has_arrived
    }
}
