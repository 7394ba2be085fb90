//! The `TerrainWater` node. Where water lies is in `terrain_core::field`.

mod buoyancy;
mod chunks;
mod instance;
mod view;

use std::sync::{Arc, Weak};

use godot::classes::ShaderMaterial;
use godot::classes::notify::Node3DNotification;
use godot::init::is_main_thread;
use godot::prelude::*;
use parking_lot::RwLock;
use terrain_core::field::Water;

use crate::binding::pause;
use crate::binding::problems::Problems;
use crate::binding::threads::{Directory, Listing};
use crate::state::ground::Ground;
use crate::state::terrain::{Terrain, TerrainState};
use crate::state::terrain_link::{NO_TERRAIN, TerrainLink, TerrainRef};
use crate::state::tick::{self, Phase};
use crate::state::viewer;
use buoyancy::Floaters;
use view::{Look, View};

/// The terrain that the main thread last found for each node, for the others.
static TERRAINS: Directory<RwLock<Weak<TerrainState>>> = Directory::new();

/// Draws a terrain's sea, lakes and rivers, tells how deep they are, and lets bodies float on them.
///
/// The water comes from [member HeightField.sea_level], an [ErosionLayer] and each [TerrainPath] with
/// [member TerrainPath.water]. This node's own position does not matter.
///
/// ```gdscript
/// field.sea_level = 0.0
/// var water := TerrainWater.new()
/// terrain.add_child(water)
/// if water.get_depth(player.global_position) > 1.5:
///     player.velocity += water.get_flow(player.global_position)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct TerrainWater {
    /// The terrain whose water is drawn. If it is empty, the nearest [ClipmapTerrain] among this
    /// node's ancestors is used, or else one among its siblings.
    #[export]
    terrain: TerrainRef,
    /// Makes every [RigidBody3D] float and drift with the current. A body sinks if its mass is over
    /// 1,000 kg for each cubic metre of its collision shapes.
    #[export]
    buoyancy: bool,

    #[export_group(name = "Look")]
    /// The colour with which shallow water tints the ground under it.
    #[export(color_no_alpha)]
    #[init(val = Color::from_rgb(0.2, 0.42, 0.38))]
    shallow_color: Color,
    /// The colour of water that is too deep to see the ground through.
    #[export(color_no_alpha)]
    #[init(val = Color::from_rgb(0.04, 0.17, 0.23))]
    deep_color: Color,
    /// The depth at which the ground under the water can hardly be seen any more.
    #[export(range = (0.1, 50.0, 0.01, or_greater, exp, suffix = "m"))]
    #[init(val = 4.0)]
    clarity: f64,
    /// How steep ripples and waves look. They do not move the surface.
    #[export(range = (0.0, 3.0, 0.01))]
    #[init(val = 1.0)]
    waves: f64,
    /// How much foam there is on shores and rapids.
    #[export(range = (0.0, 2.0, 0.01))]
    #[init(val = 1.0)]
    foam: f64,
    /// Draws the surface in place of the built-in material. Start from a copy of `water.gdshader`.
    #[export]
    material_override: Option<Gd<ShaderMaterial>>,

    #[init(val = TERRAINS.add(base.to_init_gd().instance_id(), Arc::default()))]
    found: Listing<RwLock<Weak<TerrainState>>>,
    link: TerrainLink,
    /// `None` on a server.
    view: Option<View>,
    floaters: Option<Floaters>,
    problems: Problems,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TerrainWater {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        pause::work_through(self, what);
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED => {
                self.base_mut().set_process_internal(true);
                self.base_mut().set_physics_process_internal(true);
            }
            N::READY => drop(self.find_terrain()),
            N::EXIT_WORLD => (self.view, self.floaters, self.link) = Default::default(),
            N::INTERNAL_PROCESS | N::VISIBILITY_CHANGED => {
                tick::schedule(Phase::Dependants, &self.to_gd(), |mut this| {
                    this.bind_mut().advance()
                });
            }
            N::INTERNAL_PHYSICS_PROCESS => self.float_bodies(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let terrain = self.found.read().upgrade();
        let advice = "The terrain has no water. Give its HeightField a sea_level or an ErosionLayer, or turn on a TerrainPath's water.";
        let is_dry = terrain.is_some_and(|it| !it.field().has_water());
        self.problems
            .lines()
            .chain(is_dry.then(|| advice.into()))
            .collect()
    }
}

#[godot_api]
impl TerrainWater {
    /// Returns the global height of the water's surface above or below a global position, or `NAN`
    /// on dry land. Any thread may call it.
    #[func(gd_self)]
    fn get_surface_height(this: Gd<Self>, position: Vector3) -> f32 {
        Self::water_at(this, position)
            .map_or(f32::NAN, |(ground, it)| ground.world_height(it.level))
    }

    /// Returns the depth of the water in metres above or below a global position, or 0 on dry land.
    #[func(gd_self)]
    fn get_depth(this: Gd<Self>, position: Vector3) -> f32 {
        Self::water_at(this, position).map_or(0.0, |(_, it)| it.depth)
    }

    /// Returns the horizontal velocity of the water at a global position, in metres a second. It is
    /// zero on dry land, in lakes and in the sea.
    #[func(gd_self)]
    fn get_flow(this: Gd<Self>, position: Vector3) -> Vector3 {
        Self::water_at(this, position).map_or(Vector3::ZERO, |(_, it)| {
            Vector3::new(it.flow.x, 0.0, it.flow.y)
        })
    }

    /// Returns `true` if all the water in view is drawn with the current settings.
    #[func]
    fn is_settled(&mut self) -> bool {
        self.advance();
        self.view.as_ref().is_none_or(View::is_settled)
    }
}

impl TerrainWater {
    fn water_at(mut this: Gd<Self>, position: Vector3) -> Option<(Ground, Water)> {
        let terrain = match is_main_thread() {
            true => this.bind_mut().find_terrain(),
            false => TERRAINS.get(this.instance_id_unchecked())?.read().upgrade(),
        };
        let ground = terrain?.ground();
        let water = ground.field.water(ground.to_field_xz(position))?;
        Some((ground, water))
    }

    fn find_terrain(&mut self) -> Option<Terrain> {
        let node = self.base().clone();
        let terrain = self
            .link
            .resolve(&node, &self.terrain)
            .or_else(|| self.terrain.or_nearest(&node));
        *self.found.write() = terrain.as_ref().map_or_else(Weak::new, Arc::downgrade);
        terrain
    }

    fn advance(&mut self) {
        if !self.base().is_inside_tree() {
            return;
        }
        let (node, mut problems) = (self.base().clone(), Problems::default());
        let look = Look {
            colors: [self.shallow_color, self.deep_color],
            clarity: problems.number("clarity", self.clarity, 0.01..=1e4, 4.0),
            waves: problems.capped("waves", self.waves, 0.0..=3.0, 1.0),
            foam: problems.capped("foam", self.foam, 0.0..=2.0, 1.0),
            material: self.material_override.clone(),
        };
        match self.find_terrain().filter(|it| it.is_in_tree()) {
            None => {
                problems.add(NO_TERRAIN);
                self.view = None;
            }
            Some(_) if viewer::is_headless() => {}
            Some(terrain) => {
                self.view.take_if(|it| !it.shows(&terrain));
                let view = self.view.get_or_insert_with(|| View::new(&terrain));
                if view.follow(&node, &terrain, look) && viewer::is_edited(&node) {
                    node.clone()
                        .call_deferred("update_configuration_warnings", &[]);
                }
            }
        }
        self.problems.report_on(problems, &node);
    }

    fn float_bodies(&mut self) {
        let node = self.base().clone();
        let terrain = (self.buoyancy && !viewer::is_edited(&node)).then(|| self.find_terrain());
        match terrain.flatten() {
            Some(terrain) => self
                .floaters
                .get_or_insert_default()
                .push(&node, &terrain.ground()),
            None => self.floaters = None,
        }
    }
}
