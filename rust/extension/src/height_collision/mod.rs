//! The `HeightCollision` node.

mod bodies;
mod solid;
mod tile;

use glam::DVec2;
use godot::classes::notify::Node3DNotification;
use godot::classes::{BoxShape3D, IStaticBody3D, StaticBody3D};
use godot::prelude::*;
use terrain_core::collision::{TILE_CELLS, tiles_under};
use terrain_core::space::{Area, Span, in_reach};

use crate::clipmap_terrain::ClipmapTerrain;
use crate::deferred;
use crate::ground::{self, Ground};
use crate::height_field::HeightField;
use crate::problems::Problems;
use crate::settings::{NodeRef, ObjectList};
use crate::terrain_link::TerrainLink;
use crate::viewer;
use bodies::Bodies;
use solid::Solid;
use tile::Surface;

/// Cells that `radius` may span.
const MAX_RADIUS_CELLS: f64 = 960.0;
/// Cells across the largest square `fixed_area`. Another shape may have as many cells in all.
const MAX_FIXED_SIDE: u64 = 4500;

/// Makes the ground solid under every moving physics body, with no set-up.
///
/// Add it below or beside a [ClipmapTerrain], or give it a [member height_field] of its own, as on a
/// server. Tiles are made ahead of each body and dropped behind it. A body that spawns or
/// teleports has ground before its first physics step.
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
    /// The terrain to make solid. Without one it is the nearest ancestor, or else sibling.
    #[export]
    terrain: NodeRef<ClipmapTerrain>,
    /// Used in place of a terrain's field. This node's position then places its origin.
    #[export]
    height_field: Option<Gd<HeightField>>,

    #[export_group(name = "Coverage")]
    /// Keeps ground under every rigid body, character, vehicle, bone and soft body in this world.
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
    /// A global rectangle in X and Z that is always solid. Once the node runs, the rectangle stays
    /// with the ground when the terrain is moved.
    #[export]
    #[var(hint = NONE, hint_string = "suffix:m")]
    fixed_area: Rect2,

    link: TerrainLink,
    bodies: Bodies,
    solid: Option<Solid>,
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
            N::EXIT_WORLD => self.stop(),
            // Scripts earlier in the tree may ask for ground before this node has its turn.
            N::READY => drop(self.step()),
            // After every script, for the bodies that they have just spawned or moved.
            N::INTERNAL_PHYSICS_PROCESS => {
                deferred::call(&self.to_gd(), |mut this| this.bind_mut().finish_tick())
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.lines().collect()
    }
}

#[godot_api]
impl HeightCollision {
    /// Whether all ground that is needed now is solid, and matches the current settings.
    #[func]
    fn is_settled(&mut self) -> bool {
        self.step();
        self.solid.as_ref().is_some_and(Solid::is_settled)
    }

    /// How many tiles exist. Each is one body in the physics server.
    #[func]
    fn get_tile_count(&self) -> i64 {
        self.solid.as_ref().map_or(0, Solid::tile_count) as i64
    }

    /// Runs before any script's physics processing, for characters that move themselves there.
    #[func(rename = _on_physics_frame)]
    fn on_physics_frame(&mut self) {
        if self.base().is_inside_tree() && self.base().can_process() {
            self.step();
        }
    }
}

impl HeightCollision {
    fn start(&mut self) {
        crate::navigation::parser::register();
        let mut node = self.base_mut();
        // Tiles report this node and shape 0 when they are hit, and callers look that shape up.
        if node.get_shape_owners().is_empty() {
            let this = node.clone();
            let owner = node.create_shape_owner(&this);
            node.shape_owner_add_shape(owner, &BoxShape3D::new_gd());
            node.shape_owner_set_disabled(owner, true);
        }
        node.set_physics_process_internal(true);
        let callable = node.callable("_on_physics_frame");
        let mut tree = node.get_tree();
        if !tree.is_connected("physics_frame", &callable) {
            tree.connect("physics_frame", &callable);
        }
    }

    fn stop(&mut self) {
        self.solid = None;
        self.bodies = Bodies::default();
        self.link = TerrainLink::default();
    }

    fn finish_tick(&mut self) {
        let problems = self.step();
        if let Some(solid) = &mut self.solid {
            solid.stream();
        }
        // Only here, since a terrain that is added later in the same frame is no mistake.
        let node = self.to_gd();
        self.problems.report_on(problems, &node);
    }

    /// Gives every body the ground that it needs at once, and notes what it will need.
    fn step(&mut self) -> Problems {
        let mut problems = Problems::default();
        if !self.base().is_inside_tree() {
            return problems;
        }
        match self.find_ground(&mut problems) {
            Some(ground) => self.cover(ground, &mut problems),
            None => self.solid = None,
        }
        problems
    }

    fn cover(&mut self, ground: Ground, problems: &mut Problems) {
        let cell_size = ground.field.cell_size;
        let most = MAX_RADIUS_CELLS * cell_size;
        let radius = problems.capped("radius", self.radius, 0.0..=most, 16.0);
        let mut fixed = self.read_fixed_area(&ground, problems);
        let node = self.base().clone();
        let editing = viewer::is_edited(&node);
        if editing {
            // Nothing moves there, and a whole map would slow every edit of the field.
            fixed = Span::EMPTY;
        }
        let surface = Surface::of(&node);
        self.solid.take_if(|solid| !solid.fits(cell_size, fixed));
        let solid = self
            .solid
            .get_or_insert_with(|| Solid::new(ground.clone(), surface, fixed));
        let changes = solid.follow(ground, surface);
        self.bodies.watch(&node, self.track_bodies && !editing);
        let targets = self
            .targets
            .items::<Node3D>()
            .enumerate()
            .filter_map(|(index, target)| {
                if target.is_none() {
                    problems.add(format!("targets[{index}] is empty, freed or not a Node3D."));
                }
                target
            });
        self.bodies.cover(&node, targets, radius, solid);
        self.bodies.wake(&changes, solid.ground());
        if solid.is_full() {
            problems.add(format!(
                "radius asks for more than {} tiles, so some ground away from bodies is not solid. Lower it.",
                solid::MAX_TILES
            ));
        }
    }

    fn find_ground(&mut self, problems: &mut Problems) -> Option<Ground> {
        let node = self.base().clone();
        if let Some(field) = &self.height_field {
            ground::check_upright(&node, problems);
            return Some(Ground::at(&node, field.bind().refresh()));
        }
        let terrain = self.link.resolve(&node, &self.terrain);
        if terrain.is_none() {
            problems.add(
                "terrain and height_field are empty, and no ancestor or sibling is a ClipmapTerrain. Set one of them.",
            );
        }
        terrain.map(|terrain| terrain.bind().ground())
    }

    fn read_fixed_area(&mut self, ground: &Ground, problems: &mut Problems) -> Span {
        let rect = self.fixed_area;
        if rect.size == Vector2::ZERO {
            return Span::EMPTY;
        }
        self.fixed_reading.take_if(|(read, _)| *read != rect);
        let (_, origin) = *self
            .fixed_reading
            .get_or_insert((rect, DVec2::new(ground.origin.x, ground.origin.z)));
        let [min, max] = [rect.position, rect.end()].map(|at| ground::precise_xz(at) - origin);
        if !(in_reach(min) && in_reach(max) && min.cmplt(max).all()) {
            problems.add(format!(
                "fixed_area is {rect}, but needs a finite place and a size above 0."
            ));
            return Span::EMPTY;
        }
        let tiles = tiles_under(Area { min, max }, ground.field.cell_size);
        if tiles.count() > (MAX_FIXED_SIDE / TILE_CELLS as u64 + 1).pow(2) {
            problems.add(format!(
                "fixed_area is over the limit of {MAX_FIXED_SIDE} by {MAX_FIXED_SIDE} cells, and is ignored. Shrink it, or raise the field's cell_size."
            ));
            return Span::EMPTY;
        }
        tiles
    }
}
