//! Keeps a child that is being copied from showing, colliding or running itself.

use godot::classes::node::ProcessMode;
use godot::classes::{Area3D, PhysicsBody3D, PhysicsServer3D, RenderingServer, VisualInstance3D};
use godot::prelude::*;

use crate::binding::node_watch::NodeWatch;
use crate::binding::tree::subtree;
use crate::state::viewer;

/// The metadata in which a stopped child has its own process mode. A duplicate or a packed scene takes
/// the stop along, and so must take this too.
const OWN_MODE: &str = "_own_process_mode";

/// A child that is being copied. It is restored when this is dropped.
pub struct Template {
    pub node: Gd<Node3D>,
    /// As of the last reading of the children.
    visuals: Vec<Gd<VisualInstance3D>>,
    bodies: Vec<Gd<PhysicsBody3D>>,
    areas: Vec<Gd<Area3D>>,
}

impl Template {
    pub fn new(node: Gd<Node3D>) -> Self {
        Self {
            node,
            visuals: Vec::new(),
            bodies: Vec::new(),
            areas: Vec::new(),
        }
    }

    /// Finds the child's visuals and bodies. It stops the child's processing if the scatter
    /// `has_nodes` that run its scripts, or if the child is a scene whose parts could move.
    pub fn read(&mut self, has_nodes: bool) {
        let node = self.node.clone().upcast::<Node>();
        (self.visuals, self.bodies, self.areas) =
            (subtree(node.clone()), subtree(node.clone()), subtree(node));
        let is_scene = (self.visuals.iter()).any(|it| it.instance_id() != self.node.instance_id());
        // A fern must follow its pushers.
        let is_fern = |it: &Node| it.is_class("ProceduralFern");
        let stops = match has_nodes {
            true => !is_fern(&self.node),
            false => is_scene && !self.visuals.iter().any(|it| is_fern(it)),
        };
        if !stops || viewer::is_edited(&self.node) {
            restart(&mut self.node);
        } else if !self.node.has_meta(OWN_MODE) {
            let own = self.node.get_process_mode();
            self.node.set_meta(OWN_MODE, &own.to_variant());
            self.node.set_process_mode(ProcessMode::DISABLED);
        }
    }

    /// In the servers only, so that nothing about the nodes changes or is saved.
    pub fn withdraw(&self, withdrawn: bool) {
        for node in self.visuals.iter().filter(|it| it.is_instance_valid()) {
            let visible = !withdrawn && node.is_visible_in_tree();
            RenderingServer::singleton().instance_set_visible(node.get_instance(), visible);
        }
        // Asking first would wait for a physics thread.
        let bits = |own: u32| if withdrawn { 0 } else { own };
        for body in self.bodies.iter().filter(|it| it.is_instance_valid()) {
            let mut server = PhysicsServer3D::singleton();
            server.body_set_collision_layer(body.get_rid(), bits(body.get_collision_layer()));
            server.body_set_collision_mask(body.get_rid(), bits(body.get_collision_mask()));
        }
        for area in self.areas.iter().filter(|it| it.is_instance_valid()) {
            let mut server = PhysicsServer3D::singleton();
            server.area_set_collision_layer(area.get_rid(), bits(area.get_collision_layer()));
            server.area_set_collision_mask(area.get_rid(), bits(area.get_collision_mask()));
        }
    }
}

/// Undoes any stop of a child, or of a duplicate of one.
pub fn restart(node: &mut Gd<Node3D>) {
    if node.has_meta(OWN_MODE) {
        let own = node.get_meta(OWN_MODE);
        // A mode that a script has set since then stays.
        if node.get_process_mode() == ProcessMode::DISABLED {
            node.set("process_mode", &own);
        }
        node.remove_meta(OWN_MODE);
    }
}

/// Duplicates of stopped children that have entered the tree outside any scatter, as a felled tree may.
pub fn strays(templates: &[Template], watch: &mut NodeWatch) -> Vec<Gd<Node3D>> {
    let is_stopped = |it: &Gd<Node3D>| it.is_instance_valid() && it.has_meta(OWN_MODE);
    let mut children = templates.iter().map(|it| &it.node);
    let Some(child) = children.find(|it| is_stopped(it) && it.is_inside_tree()) else {
        *watch = NodeWatch::default();
        return Vec::new();
    };
    let is_loose = |it: &Gd<Node3D>| {
        !it.get_parent()
            .is_some_and(|it| it.is_class("TerrainScatter"))
    };
    let arrivals = watch.arrivals(child, |_| Vec::new()).into_iter();
    let arrivals = arrivals.flat_map(Gd::try_cast);
    arrivals
        .filter(|it| is_stopped(it) && is_loose(it))
        .collect()
}

impl Drop for Template {
    fn drop(&mut self) {
        if self.node.is_instance_valid() {
            self.withdraw(false);
            restart(&mut self.node);
        }
    }
}
