//! Static bodies for the copies that something could run into.
//!
//! Jolt has a fixed number of bodies for the whole game, so the copies of a region share one.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, Vec3Swizzles};
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{Engine, PhysicsServer3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::collision::{PropTiles, region_level};
use terrain_core::math::{Area, Span, in_reach};
use terrain_core::scatter::{Plant, RANKS, Rules};

use super::sources::Shapes;
use super::world_transform;
use crate::binding::convert::precise;
use crate::binding::node_watch::{NodeWatch, WorldFilter};
use crate::platform::workers;
use crate::servers::physics::{self, MovingBodies};
use crate::state::ground::Ground;

/// Past about this many solid copies, the radius around each body is cut.
pub const MAX_COPIES: usize = 100_000;
/// The most bodies under Jolt. As many again may exist for a tick while they are replaced.
const JOLT_BODIES: usize = 24;
/// Copies are solid for this many seconds of travel, up to a distance.
const LOOK_AHEAD: f64 = 0.25;
const MAX_REACH: f64 = 200.0;
/// Those within this many ticks of travel are made at once, as a body must not outrun them.
const URGENT_TICKS: f64 = 2.0;

struct Body(Rid);

impl Drop for Body {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.0);
    }
}

struct Need {
    body: InstanceId,
    places: [DVec2; 2],
    /// How far from those it could touch a copy: in this tick, and soon.
    reach: [f64; 2],
}

/// What every body was made from.
#[derive(PartialEq)]
struct Recipe {
    /// For each kind.
    shapes: Vec<Shapes>,
    space: Rid,
    layer: u32,
    origin: glam::DVec3,
    /// The side of a tile in metres.
    side: f64,
}

#[derive(Default)]
pub struct Solids {
    // Before `recipe`, so that bodies are freed before their shapes.
    /// A tile's region is `tile >> level`.
    regions: FxHashMap<I64Vec2, Body>,
    /// Replaced in this tick. They stay for one step, so that contacts and overlaps go on unbroken.
    retired: Vec<(u64, Body)>,
    level: u32,
    tiles: Option<PropTiles<InstanceId, Plant>>,
    recipe: Option<Recipe>,
    /// The copies that are nodes with bodies of their own, and where each stands.
    left_out: FxHashMap<i64, DVec2>,
    /// The places of those that have joined or left them since the last tick.
    traded: Vec<DVec2>,
    watch: NodeWatch,
    moving: MovingBodies,
    pub is_full: bool,
}

impl Solids {
    pub fn invalidate(&mut self, area: Area) {
        self.tiles.iter_mut().for_each(|it| it.invalidate(area));
    }

    pub fn leave_out(&mut self, copies: FxHashMap<i64, DVec2>) {
        for (one, other) in [(&copies, &self.left_out), (&self.left_out, &copies)] {
            self.traded.extend(
                one.iter()
                    .filter(|it| !other.contains_key(it.0))
                    .map(|it| it.1),
            );
        }
        self.left_out = copies;
    }

    pub fn follow(
        &mut self,
        node: &Gd<Node3D>,
        (rules, ground): (&Arc<Rules>, &Ground),
        (shapes, widest): (Vec<Shapes>, f32),
        (radius, layer): (f64, u32),
    ) {
        let tick = Engine::singleton().get_physics_frames();
        self.retired.retain(|it| it.0 == tick);
        let recipe = Recipe {
            shapes,
            space: (node.get_world_3d()).map_or(Rid::Invalid, |world| world.get_space()),
            layer,
            origin: ground.origin,
            side: (8.0 / rules.density).sqrt().clamp(2.0, 32.0),
        };
        if self.recipe.as_ref() != Some(&recipe) {
            (self.regions, self.retired, self.tiles) = Default::default();
        }
        let needs = self.needs(
            node,
            ground,
            f64::from(widest * rules.largest_scale(&ground.field)),
        );
        let new = || PropTiles::new(&workers::streamer(), recipe.side);
        let mut tiles = self.tiles.take().unwrap_or_else(new);
        if recipe.shapes.iter().any(|shapes| !shapes.is_empty()) {
            self.is_full = claim(&mut tiles, &needs, radius, recipe.side, rules.density);
        }
        let _timer = tiles.timer();
        let mut changed = tiles.update(|area| {
            let (rules, field) = (rules.clone(), ground.field.clone());
            move || rules.place(&field, area, RANKS)
        });
        changed.extend(
            self.traded
                .drain(..)
                .map(|it| Area::around(it, 0.0).squares(recipe.side).min),
        );
        if !changed.is_empty() {
            self.rebuild(tiles.tiles(), &changed, &recipe, node.instance_id(), ground);
        }
        (self.tiles, self.recipe) = (Some(tiles), Some(recipe));
    }

    fn needs(&mut self, node: &Gd<Node3D>, ground: &Ground, girth: f64) -> Vec<Need> {
        for arrival in self.watch.arrivals_3d(node) {
            self.moving.admit(arrival);
        }
        self.moving.forget_absent();
        let mut world = WorldFilter::of(node);
        let bodies = (self.moving.0.iter_mut()).filter(|(_, body)| world.has(body.viewport));
        let urgent = LOOK_AHEAD.min(URGENT_TICKS * node.get_physics_process_delta_time());
        let need = |(&body, tracked): (_, &mut physics::Tracked)| {
            let motions = tracked.look();
            let speed = precise(motions[0].velocity).xz().length();
            Need {
                body,
                places: motions.map(|motion| ground.to_field_xz(motion.position)),
                reach: [urgent, LOOK_AHEAD].map(|seconds| girth + tracked.size + speed * seconds),
            }
        };
        bodies.map(need).collect()
    }

    fn rebuild(
        &mut self,
        tiles: &FxHashMap<I64Vec2, Vec<Plant>>,
        changed: &[I64Vec2],
        recipe: &Recipe,
        owner: InstanceId,
        ground: &Ground,
    ) {
        let level = match physics::is_jolt() {
            true => region_level(tiles.keys().copied(), self.level, JOLT_BODIES),
            false => 0,
        };
        let regrouped = std::mem::replace(&mut self.level, level) != level;
        let mut regions = FxHashMap::<I64Vec2, Vec<&Plant>>::default();
        regions.extend(changed.iter().map(|&tile| (tile >> level, Vec::new())));
        for (&tile, plants) in tiles {
            if regrouped || regions.contains_key(&(tile >> level)) {
                let solid = plants
                    .iter()
                    .filter(|it| !self.left_out.contains_key(&it.id));
                regions.entry(tile >> level).or_default().extend(solid);
            }
        }
        let old = (self.regions).extract_if(|region, _| regrouped || regions.contains_key(region));
        let tick = Engine::singleton().get_physics_frames();
        // One that was replaced twice in a tick has been in no step.
        let room = JOLT_BODIES.saturating_sub(self.retired.len());
        self.retired.extend(
            old.map(|it| (tick, it.1))
                .collect::<Vec<_>>()
                .into_iter()
                .take(room),
        );
        for (region, plants) in regions {
            self.regions.extend(
                recipe
                    .body(&plants, ground, owner)
                    .map(|body| (region, body)),
            );
        }
    }
}

/// True if the radius had to be cut.
fn claim(
    tiles: &mut PropTiles<InstanceId, Plant>,
    needs: &[Need],
    wanted: f64,
    side: f64,
    density: f64,
) -> bool {
    let reach = |need: &Need, radius: f64| need.reach.map(|it| (it + radius).min(MAX_REACH));
    let copies = |radius| {
        let area = |need| (2.0 * reach(need, radius)[1] + side).powi(2);
        needs.iter().map(area).sum::<f64>() * density
    };
    // In few steps, so that the radius seldom changes.
    let radii = [wanted, wanted / 2.0, wanted / 4.0].into_iter();
    let radius = { radii }
        .find(|&it| copies(it) <= MAX_COPIES as f64)
        .unwrap_or(0.0);
    for need in needs {
        let [now, soon] = reach(need, radius).map(|reach| {
            need.places.map(|at| match in_reach(at) {
                true => Area::around(at, reach).squares(side),
                false => Span::EMPTY,
            })
        });
        tiles.claim(need.body, &now, &soon);
    }
    radius < wanted
}

impl Recipe {
    fn body(&self, plants: &[&Plant], ground: &Ground, owner: InstanceId) -> Option<Body> {
        let mut server = PhysicsServer3D::singleton();
        let body = plants.first().map(|_| Body(server.body_create()))?;
        server.body_set_mode(body.0, BodyMode::STATIC);
        server.body_attach_object_instance_id(body.0, owner.to_i64() as u64);
        server.body_set_collision_layer(body.0, self.layer);
        server.body_set_collision_mask(body.0, 0);
        for plant in plants {
            let place = world_transform(plant, ground);
            let shapes = self.shapes.get(usize::from(plant.kind));
            for (shape, offset) in shapes
                .filter(|_| place.basis.determinant() != 0.0)
                .into_iter()
                .flatten()
            {
                let add = server.body_add_shape_ex(body.0, shape.get_rid());
                add.transform(place * *offset).done();
            }
        }
        // Last, so that Jolt builds the body once.
        server.body_set_space(body.0, self.space);
        Some(body)
    }
}
