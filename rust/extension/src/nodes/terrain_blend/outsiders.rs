//! The MultiMeshes that are drawn by nodes which a blend leaves alone.

use std::collections::BTreeMap;

use godot::classes::{MultiMesh, MultiMeshInstance3D};
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::{blends, next_few};
use crate::binding::node_watch::NodeWatch;
use crate::binding::tree::descendants;

#[derive(Default)]
pub struct Outsiders {
    /// Few blends ever ask, and the others need not search the tree.
    is_asked: bool,
    watch: NodeWatch,
    /// Every `MultiMeshInstance3D`, with its MultiMesh if it is outside the blend.
    nodes: BTreeMap<InstanceId, Option<InstanceId>>,
    last_checked: Option<InstanceId>,
    drawn: FxHashSet<InstanceId>,
}

impl Outsiders {
    pub fn draw(&mut self, multimesh: &Gd<MultiMesh>) -> bool {
        self.is_asked = true;
        self.drawn.contains(&multimesh.instance_id())
    }

    /// Call once a frame.
    pub fn follow(&mut self, blend: &Gd<Node3D>) {
        if !self.is_asked {
            return;
        }
        let all = |node: &Node| {
            let root = node.get_tree().get_root();
            root.map_or_else(Vec::new, |it| descendants(&it, "MultiMeshInstance3D"))
        };
        let arrivals = self.watch.arrivals(blend, all).into_iter();
        let arrivals = arrivals.filter(|it| it.is_class("MultiMeshInstance3D"));
        let few = next_few(&mut self.nodes, &mut self.last_checked).into_iter();
        let ids: Vec<_> = (few
            .map(|it| *it.0)
            .chain(arrivals.map(|it| it.instance_id())))
        .collect();
        let mut has_changed = false;
        for id in ids {
            let node = Gd::<MultiMeshInstance3D>::try_from_instance_id(id).ok();
            let Some(node) = node.filter(|it| it.is_inside_tree()) else {
                has_changed |= self.nodes.remove(&id).flatten().is_some();
                continue;
            };
            let multimesh = (node.get_multimesh().map(|it| it.instance_id()))
                .filter(|_| !blends(blend, &node.upcast()));
            has_changed |= self.nodes.insert(id, multimesh).flatten() != multimesh;
        }
        if has_changed {
            self.drawn = self.nodes.values().flatten().copied().collect();
        }
    }
}
