//! The things in a world that are solid and stand still, such as houses, walls and bridges.

use std::collections::BTreeMap;

use godot::classes::{CollisionObject3D, PhysicsServer3D, VisualInstance3D};
use godot::prelude::*;
use rustc_hash::FxHashSet;
use terrain_core::math::Area;

use crate::binding::node_watch::NodeWatch;
use crate::binding::tree::{ancestors, descendants};
use crate::servers::physics::{hulls, largest_scale};
use crate::state::ground::Ground;

/// By name, as a build of Godot may lack some.
const SOLID: [&str; 3] = ["StaticBody3D", "CSGShape3D", "GridMap"];
/// Nothing in these is an obstacle: they move, or are baked in another way.
const PASSED_OVER: [&str; 5] = [
    "AnimatableBody3D",
    "CharacterBody3D",
    "PhysicalBone3D",
    "RigidBody3D",
    "TerrainScatter",
];

#[derive(Default)]
pub struct Solids {
    watch: NodeWatch,
    /// With the distance from each one's origin to its end, once that has been measured.
    found: BTreeMap<InstanceId, Option<f64>>,
    agents: FxHashSet<InstanceId>,
    /// How many nodes have been noted since those that have gone were last dropped.
    noted: usize,
}

impl Solids {
    /// Notes the nodes that have entered the tree.
    pub fn follow(&mut self, navigation: &Node) {
        let all = |node: &Node| {
            let root = node.get_tree().get_root();
            root.map_or_else(Vec::new, |it| descendants(&it, "Node"))
        };
        for node in self.watch.arrivals(navigation, all) {
            if node.is_class("NavigationAgent3D") {
                self.agents.insert(node.instance_id());
                self.noted += 1;
            } else if is_any(&node, &SOLID) && !node.is_class("HeightCollision") {
                self.found.insert(node.instance_id(), None);
                self.noted += 1;
            }
        }
        if 2 * self.noted > self.found.len() + self.agents.len() {
            self.found.retain(|id, _| id.lookup_validity());
            self.agents.retain(|id| id.lookup_validity());
            self.noted = 0;
        }
    }

    pub fn forget_sizes(&mut self) {
        self.found.values_mut().for_each(|it| *it = None);
    }

    /// Those that may reach into `area` of the field.
    pub fn near(
        &mut self,
        navigation: &Gd<Node3D>,
        ground: &Ground,
        area: Area,
    ) -> Vec<Gd<Node3D>> {
        let mut near = Vec::new();
        for (&id, size) in &mut self.found {
            let node = Gd::<Node3D>::try_from_instance_id(id).ok();
            if let Some(node) = node.filter(|it| it.is_inside_tree()) {
                let place = node.get_global_transform();
                let reach =
                    *size.get_or_insert_with(|| reach_of(&node)) * largest_scale(place.basis);
                if area.grown(reach).has(ground.to_field_xz(place.origin)) {
                    near.push(node);
                }
            }
        }
        let parent = |&id: &InstanceId| Gd::<Node>::try_from_instance_id(id).ok()?.get_parent();
        let walkers = self.agents.iter().filter_map(parent);
        let walkers: FxHashSet<_> = walkers.map(|it| it.instance_id()).collect();
        near.retain(|node| {
            let line = std::iter::once(node.clone().upcast()).chain(ancestors(node));
            is_solid(node, navigation)
                && !line
                    .take_while(|it| !it.is_ancestor_of(navigation))
                    .any(|it| is_any(&it, &PASSED_OVER) || walkers.contains(&it.instance_id()))
        });
        near
    }
}

fn is_any(node: &Node, classes: &[&str]) -> bool {
    classes.iter().any(|&it| node.is_class(it))
}

fn reach_of(node: &Gd<Node3D>) -> f64 {
    let reach = match_class! { node.clone(),
        body @ CollisionObject3D => (hulls(&body).into_iter())
            .map(|(hull, at)| f64::from(at.origin.length()) + hull.reach() * largest_scale(at.basis))
            .reduce(f64::max),
        csg @ VisualInstance3D => {
            let bounds = csg.get_aabb();
            let corner = bounds.position.abs().coord_max(bounds.end().abs());
            bounds.has_volume().then(|| corner.length().into())
        },
        _ => None,
    };
    reach.unwrap_or(f64::INFINITY)
}

/// Whether it is in the physics of the same world.
fn is_solid(node: &Gd<Node3D>, navigation: &Node3D) -> bool {
    let collides = match node.clone().try_cast::<CollisionObject3D>() {
        // A disabled body has left its space.
        Ok(body) => (PhysicsServer3D::singleton().body_get_space(body.get_rid())).is_valid(),
        Err(mut csg) if csg.is_class("CSGShape3D") => {
            csg.get("use_collision").booleanize() && csg.call("is_root_shape", &[]).booleanize()
        }
        Err(_) => true,
    };
    collides && node.get_world_3d() == navigation.get_world_3d()
}
