//! Finds the nodes of a scene tree, and tells which of them are in one world.

use std::sync::mpsc::{Receiver, channel};

use godot::classes::{Viewport, World3D};
use godot::prelude::*;

use crate::connection::Connection;

#[derive(Default)]
pub struct NodeWatch(Option<(Connection, Receiver<InstanceId>)>);

impl NodeWatch {
    /// At first every 3D node in the tree of `node`, and then those that have entered it since.
    pub fn arrivals(&mut self, node: &Node) -> Vec<Gd<Node3D>> {
        let mut new = Vec::new();
        let (_, arrivals) = self.0.get_or_insert_with(|| {
            let tree = node.get_tree();
            if let Some(root) = tree.get_root() {
                let all = root.find_children_ex("*").type_("Node3D").owned(false);
                new.extend(all.done().iter_shared().filter_map(|it| it.try_cast().ok()));
            }
            let (sender, arrivals) = channel();
            let connection = Connection::to_channel(&tree, "node_added", sender);
            (connection, arrivals)
        });
        let alive = |id| Gd::<Node3D>::try_from_instance_id(id).ok();
        new.extend(arrivals.try_iter().filter_map(alive));
        new
    }
}

/// For one round of many nodes. It asks each viewport once, which is far cheaper than each node.
pub struct WorldFilter {
    world: Option<Gd<World3D>>,
    viewports: Vec<(InstanceId, bool)>,
}

impl WorldFilter {
    pub fn of(node: &Node3D) -> Self {
        Self {
            world: node.get_world_3d(),
            viewports: Vec::new(),
        }
    }

    /// Whether the nodes of `viewport` are in this world.
    pub fn has(&mut self, viewport: Option<InstanceId>) -> bool {
        let Some(id) = viewport else {
            return false;
        };
        let known = self.viewports.iter().find(|it| it.0 == id).map(|it| it.1);
        known.unwrap_or_else(|| {
            let viewport = Gd::<Viewport>::try_from_instance_id(id);
            let shares = viewport.is_ok_and(|it| it.find_world_3d() == self.world);
            self.viewports.push((id, shares));
            shares
        })
    }
}
