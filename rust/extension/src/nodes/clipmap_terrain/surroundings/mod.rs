//! The nodes of a world that the drawn ground must allow for: lights, and whatever captures it once.

mod captures;
mod lamps;
mod sun;
mod views;

use godot::classes::MeshInstance3D;
use godot::prelude::*;
use terrain_core::clipmap::{CellArea, Lamps};
use terrain_core::math::Area;

use crate::binding::node_watch::NodeWatch;
use crate::binding::tree::descendants;
use crate::state::ground::Ground;
use crate::state::viewer;
pub use captures::{Captures, Progress};
use lamps::LampList;
pub use sun::{Sun, Suns};
pub use views::Views;

const CLASSES: [&str; 3] = [
    "Light3D",
    "ReflectionProbe",
    "GPUParticlesCollisionHeightField3D",
];

#[derive(Default)]
pub struct Surroundings {
    watch: NodeWatch,
    pub captures: Captures,
    pub suns: Suns,
    lamps: LampList,
}

impl Surroundings {
    pub fn read_lamps_again(&mut self) {
        self.lamps.until_read = 0.0;
    }

    /// What the lamps and probes that have shadows reach.
    pub fn local_shadows(&self) -> Vec<Aabb> {
        self.lamps.local_shadows()
    }

    /// Takes in new nodes. Gives the lamps whenever it has looked at them again.
    pub fn follow(
        &mut self,
        node: &Gd<MeshInstance3D>,
        ground: &Ground,
        delta: f64,
    ) -> Option<Lamps> {
        for other in self.watch.arrivals(node, present) {
            self.lamps.consider(&other);
            self.suns.consider(&other);
            self.captures.consider(other);
        }
        self.lamps.read(node, ground, delta)
    }
}

fn present(node: &Node) -> Vec<Gd<Node>> {
    let tree = node.get_tree();
    let root = match viewer::is_edited(node) {
        true => tree.get_edited_scene_root(),
        false => tree.get_root().map(Gd::upcast),
    };
    let mut found: Vec<_> = viewer::viewports(node)
        .into_iter()
        .map(Gd::upcast)
        .collect();
    for (root, class) in root
        .iter()
        .flat_map(|root| CLASSES.map(|class| (root, class)))
    {
        found.extend(descendants(root, class));
    }
    found
}

/// Whether `other` is drawn in the same world as `terrain`.
fn is_beside(other: &Node3D, terrain: &Node3D) -> bool {
    other.is_inside_tree() && other.get_world_3d() == terrain.get_world_3d()
}

/// What a box in the world covers of the field.
fn cells(bounds: Aabb, ground: &Ground) -> CellArea {
    let [min, max] = [bounds.position, bounds.end()].map(|corner| ground.to_field_xz(corner));
    CellArea::from_metres(Area { min, max }, ground.field.cell_size)
}
