//! Static bodies for the copies that something could run into.

use glam::{DVec2, I64Vec2, Vec3Swizzles};
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{Mesh, PhysicsServer3D, Shape3D};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use terrain_core::scatter::{Format, RANKS, Rules};
use terrain_core::space::{Area, in_reach};

use super::templates::{self, Template};
use super::world_transform;
use crate::ground::{self, Ground};
use crate::moving_bodies::MovingBodies;

/// Jolt has room for 10,240 bodies unless a project asks for more.
pub const MAX_BODIES: usize = 4096;
/// Copies are solid for this many seconds of travel, up to a distance.
const LOOK_AHEAD: f64 = 0.25;
const MAX_REACH: f64 = 200.0;

struct Body(Rid);

impl Drop for Body {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.0);
    }
}

/// What every body was made from.
#[derive(PartialEq)]
struct Recipe {
    /// For each kind.
    shapes: Vec<Vec<(Gd<Shape3D>, Transform3D)>>,
    space: Rid,
    layer: u32,
    origin: glam::DVec3,
    /// The side of a tile in metres.
    side: f64,
}

#[derive(Default)]
pub struct Solids {
    // Before `recipe`, so that bodies are freed before their shapes.
    tiles: FxHashMap<I64Vec2, Vec<Body>>,
    /// Tiles to make again. They stay until then, as characters move before this has its turn.
    stale: FxHashSet<I64Vec2>,
    recipe: Option<Recipe>,
    hulls: FxHashMap<InstanceId, (Aabb, Option<Gd<Shape3D>>)>,
    moving: MovingBodies,
    pub is_full: bool,
}

impl Solids {
    pub fn invalidate(&mut self, area: Area) {
        if let Some(recipe) = &self.recipe {
            let touched = area.squares(recipe.side);
            let held = self.tiles.keys().copied();
            self.stale
                .extend(held.filter(|&index| touched.contains(index)));
        }
    }

    /// Makes what is missing at once: a tile is a few plants, and a body must not outrun them.
    pub fn follow(
        &mut self,
        node: &Gd<Node3D>,
        (rules, ground): (&Rules, &Ground),
        templates: &[Template],
        (radius, layer): (f64, u32),
    ) {
        for index in self.stale.drain() {
            self.tiles.remove(&index);
        }
        let Some(world) = node.get_world_3d().filter(|_| !templates.is_empty()) else {
            return self.tiles.clear();
        };
        let recipe = Recipe {
            shapes: templates.iter().map(|it| self.shapes_of(it)).collect(),
            space: world.get_space(),
            layer,
            origin: ground.origin,
            side: (8.0 / rules.density).sqrt().clamp(2.0, 32.0),
        };
        if self.recipe.as_ref() != Some(&recipe) {
            self.tiles.clear();
        }
        let widest = templates
            .iter()
            .map(|it| templates::girth(it.node()))
            .fold(0.0, f32::max);
        let radius = radius + f64::from(widest * rules.scale[1]);

        self.moving.watch(node, true);
        let mut wanted = Vec::new();
        for body in self.moving.found.values_mut() {
            if body.node.get_world_3d().as_ref() != Some(&world) {
                continue;
            }
            body.measure();
            for motion in body.motions() {
                let at = ground.to_field_xz(motion.position);
                let travel = ground::precise(motion.velocity).xz().length() * LOOK_AHEAD;
                if in_reach(at) {
                    wanted.push((at, (radius + body.size + travel).min(MAX_REACH)));
                }
            }
        }
        wanted.dedup();
        self.cover(&wanted, &recipe, node.instance_id(), rules, ground);
        self.recipe = Some(recipe);
    }

    fn cover(
        &mut self,
        wanted: &[(DVec2, f64)],
        recipe: &Recipe,
        owner: InstanceId,
        rules: &Rules,
        ground: &Ground,
    ) {
        let side = recipe.side;
        let (mut kept, mut missing) = (FxHashSet::default(), Vec::new());
        for &(at, reach) in wanted {
            kept.extend(Area::around(at, reach + side / 2.0).squares(side).iter());
            let tiles = Area::around(at, reach).squares(side).iter();
            let tiles = tiles.filter(|index| !self.tiles.contains_key(index));
            missing
                .extend(tiles.map(|index| (at.distance((index.as_dvec2() + 0.5) * side), index)));
        }
        self.tiles.retain(|index, _| kept.contains(index));
        missing.sort_by(|one, other| one.0.total_cmp(&other.0));
        let mut count: usize = self.tiles.values().map(Vec::len).sum();
        self.is_full &= !missing.is_empty();
        for (_, index) in missing {
            self.is_full = count >= MAX_BODIES;
            if self.is_full {
                break;
            }
            self.tiles.entry(index).or_insert_with(|| {
                let [min, max] = [index, index + 1].map(|corner| corner.as_dvec2() * side);
                let plants = rules.place(&ground.field, Area { min, max }, RANKS);
                let bodies = plants.iter().filter_map(|plant| {
                    recipe.body(plant.kind.into(), world_transform(plant, ground), owner)
                });
                bodies.inspect(|_| count += 1).collect()
            });
        }
    }

    /// A fern with no shape is soft.
    fn shapes_of(&mut self, template: &Template) -> Vec<(Gd<Shape3D>, Transform3D)> {
        let mut shapes = templates::shapes(template.node());
        if shapes.is_empty() && template.format() == Format::Plain {
            let hull = template.node().get_mesh().and_then(|mesh| self.hull(&mesh));
            shapes.extend(hull.map(|hull| (hull, Transform3D::IDENTITY)));
        }
        shapes
    }

    fn hull(&mut self, mesh: &Gd<Mesh>) -> Option<Gd<Shape3D>> {
        let (id, bounds) = (mesh.instance_id(), mesh.get_aabb());
        self.hulls
            .retain(|other, (was, _)| other.lookup_validity() && (*other != id || *was == bounds));
        let make = || (bounds, mesh.create_convex_shape().map(Gd::upcast));
        self.hulls.entry(id).or_insert_with(make).1.clone()
    }
}

impl Recipe {
    fn body(&self, kind: usize, place: Transform3D, owner: InstanceId) -> Option<Body> {
        let shapes = self
            .shapes
            .get(kind)
            .filter(|it| !it.is_empty() && place.basis.determinant() != 0.0)?;
        let mut server = PhysicsServer3D::singleton();
        let body = server.body_create();
        server.body_set_mode(body, BodyMode::STATIC);
        server.body_attach_object_instance_id(body, owner.to_i64() as u64);
        server.body_set_collision_layer(body, self.layer);
        server.body_set_collision_mask(body, 0);
        // Shapes may be scaled, and bodies may not.
        let turned = Transform3D::new(place.basis, Vector3::ZERO);
        for (shape, offset) in shapes {
            server
                .body_add_shape_ex(body, shape.get_rid())
                .transform(turned * *offset)
                .done();
        }
        let position = Transform3D::new(Basis::IDENTITY, place.origin);
        server.body_set_state(body, BodyState::TRANSFORM, &position.to_variant());
        server.body_set_space(body, self.space);
        Some(Body(body))
    }
}
