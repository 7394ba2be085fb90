//! Notices the nodes that enter a scene tree, and tells which of them are in one world.

use std::sync::mpsc::{Receiver, channel};

use godot::classes::{Viewport, World3D};
use godot::prelude::*;

use crate::binding::connection::Connection;
use crate::binding::tree::descendants;

#[derive(Default)]
pub struct NodeWatch(Option<(Connection, Receiver<InstanceId>)>);

impl NodeWatch {
    /// At first the nodes that are `present`, and then all that have entered the tree of `node`.
    pub fn arrivals(&mut self, node: &Node, present: fn(&Node) -> Vec<Gd<Node>>) -> Vec<Gd<Node>> {
        let mut new = Vec::new();
        let (_, arrivals) = self.0.get_or_insert_with(|| {
            new = present(node);
            let (sender, arrivals) = channel();
            let connection = Connection::to_channel(&node.get_tree(), "node_added", sender);
            (connection, arrivals)
        });
        new.extend(arrivals.try_iter().flat_map(Gd::try_from_instance_id));
        new
    }

    /// At first every 3D node in the tree of `node`, and then those that have entered it since.
    pub fn arrivals_3d(&mut self, node: &Node) -> impl Iterator<Item = Gd<Node3D>> + use<> {
        let all = |node: &Node| {
            let root = node.get_tree().get_root();
            root.map_or_else(Vec::new, |it| descendants(&it, "Node3D"))
        };
        self.arrivals(node, all).into_iter().flat_map(Gd::try_cast)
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
