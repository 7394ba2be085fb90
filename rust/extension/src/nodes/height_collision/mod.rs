//! The `HeightCollision` node.

mod bodies;
mod riders;
mod rides;
mod sensors;
mod solid;
mod static_body;
mod step;

use glam::DVec2;
use godot::classes::notify::Node3DNotification;
use godot::classes::{IStaticBody3D, StaticBody3D};
use godot::prelude::*;
use terrain_core::collision::TileFormat;

use crate::binding::problems::Problems;
use crate::binding::settings::ObjectList;
use crate::resources::height_field::HeightField;
use crate::servers::physics::{self, Ticks};
use crate::state::ground::Ground;
use crate::state::terrain_link::{TerrainLink, TerrainRef};
use bodies::Bodies;
use solid::Solid;
use static_body::StaticBody;
use step::Step;

/// Makes the terrain solid under every moving physics body, with no set-up.
///
/// Add it as a child or a sibling of a [ClipmapTerrain]. On a server with no terrain node, give it
/// a [member height_field] instead. It is one static body, which creates tiles of collision ahead
/// of each moving body and frees them behind it. A body that spawns or teleports has ground before
/// its first physics step. When the ground is raised, the bodies on it are lifted too.
///
/// ```gdscript
/// var ground := HeightCollision.new()
/// ground.height_field = field
/// ground.fixed_area = Rect2(-500, -500, 1000, 1000)  # Rays hit here even with no body near.
/// add_child(ground)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = StaticBody3D)]
pub struct HeightCollision {
    /// The terrain to make solid. If it is empty, the nearest [ClipmapTerrain] among this node's
    /// ancestors is used, or else one among its siblings.
    #[export]
    terrain: TerrainRef,
    /// A field to make solid instead of a terrain. This node's position is then the origin of the
    /// field.
    #[export]
    height_field: Option<Gd<HeightField>>,

    #[export_group(name = "Coverage")]
    /// Keeps solid ground under every rigid body, character, vehicle, physical bone and soft body
    /// in this world. It also does so wherever a [RayCast3D], [ShapeCast3D], [SpringArm3D] or
    /// moving [Area3D] could hit the ground.
    #[export]
    #[init(val = true)]
    track_bodies: bool,
    /// More nodes to keep ground under, such as a camera that casts rays.
    #[export]
    #[var(hint = TYPE_STRING, hint_string = "24/34:Node3D")]
    targets: ObjectList,
    /// How far the ground is solid around each body and target, beyond the body's own size.
    #[export(range = (1.0, 256.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = 16.0)]
    radius: f64,
    /// A global rectangle in X and Z that is always solid, even with no body near. If the terrain
    /// is moved while the game runs, the rectangle moves with it.
    #[export]
    #[var(hint = NONE, hint_string = "suffix:m")]
    fixed_area: Rect2,

    link: TerrainLink,
    bodies: Bodies,
    solid: Option<Solid>,
    /// The ground at the end of the last tick.
    last_ground: Option<Ground>,
    /// Batches made for single arrivals since then.
    arrival_batches: usize,
    body: Option<StaticBody>,
    ticks: Option<Ticks>,
    /// `fixed_area` as it was last read, and the origin of the field at that time.
    fixed_reading: Option<(Rect2, DVec2)>,
    problems: Problems,
    base: Base<StaticBody3D>,
}

#[godot_api]
impl IStaticBody3D for HeightCollision {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED if self.base().is_inside_tree() => self.start(),
            N::EXIT_TREE => {
                (self.ticks, self.bodies, self.link) = Default::default();
            }
            // Scripts earlier in the tree may ask for ground before this node has its turn.
            N::READY if self.solid.is_none() => drop(self.step(Step::Now)),
            N::ENTER_WORLD | N::TRANSFORM_CHANGED => {
                self.body.iter().for_each(StaticBody::put_back)
            }
            N::PREDELETE => self.body.take().into_iter().for_each(StaticBody::discard),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.lines().collect()
    }
}

#[godot_api]
impl HeightCollision {
    /// Returns `true` if all the ground that is needed now is solid and matches the current
    /// settings.
    #[func(gd_self)]
    fn is_settled(this: Gd<Self>) -> bool {
        Self::force_update(this.clone());
        let this = this.bind();
        this.solid.as_ref().is_some_and(|it| it.tiles.is_settled())
    }

    /// Creates the collision under every body and cast now, instead of just before the next physics
    /// step. Call it after a far teleport if you use [method PhysicsBody3D.move_and_collide] or a
    /// physics query in the same tick, because Godot does not report the teleport until the next
    /// step.
    #[func(gd_self)]
    fn force_update(this: Gd<Self>) {
        Self::run(this, Step::Now);
    }

    /// Returns the number of collision tiles that exist. Each tile is one shape of this body.
    #[func]
    fn get_tile_count(&self) -> i64 {
        self.body.as_ref().map_or(0, StaticBody::tile_count) as i64
    }
}

impl HeightCollision {
    fn start(&mut self) {
        crate::state::navigation_parser::register();
        let node = self.base().clone();
        self.body.get_or_insert_with(|| {
            let format = match physics::is_jolt() {
                true => TileFormat::Jolt,
                false => TileFormat::Plain,
            };
            StaticBody::new(node, format)
        });
        let this = self.to_gd();
        let begin = |this| Self::run(this, Step::Now);
        let end = |this| Self::run(this, Step::EndOfTick);
        let arrive = |this, node| Self::run(this, Step::Arrival(node));
        self.ticks = Some(Ticks::new(&this, begin, end).with_arrivals(&this, arrive));
    }
}
