//! What a stamp and a path both do: find their terrain and their place in it, and hand it a draft.

use std::sync::{Arc, Weak};

use glam::{DAffine3, DVec3};
use godot::classes::notify::Node3DNotification;
use godot::init::is_main_thread;
use godot::prelude::*;
use terrain_core::field::{Feature, Form};

use super::Draft;
use crate::binding::connection::Connection;
use crate::binding::convert::{precise, precise_transform};
use crate::binding::deferred;
use crate::binding::problems::Problems;
use crate::state::terrain::{Terrain, TerrainState};
use crate::state::terrain_link::{NO_TERRAIN, TerrainLink, TerrainRef};

/// Of those that are not below their terrain, or have none. Nothing else tells them that a terrain
/// has come or has moved without them.
const OUTSIDERS: &str = "_terrain_outsiders";

pub trait Shaping {
    /// Reads the node, and calls [`Shaper::publish`].
    fn publish(&mut self);

    /// Calls [`Shaper::report`].
    fn report(&mut self);
}

fn call(node: InstanceId, method: fn(&mut dyn Shaping)) {
    let node = Gd::<Node>::try_from_instance_id(node).ok();
    if let Some(mut node) = node.and_then(|it| it.try_dynify::<dyn Shaping>().ok()) {
        method(&mut *node.dyn_bind_mut());
    }
}

/// For a terrain that has entered the tree or moved in it.
pub fn publish_outsiders(terrain: &Node) {
    for node in terrain
        .get_tree()
        .get_nodes_in_group(OUTSIDERS)
        .iter_shared()
    {
        call(node.instance_id(), |it| it.publish());
    }
}

/// The properties that both classes have.
pub struct Common<'a> {
    pub terrain: &'a TerrainRef,
    pub enabled: bool,
    pub priority: i64,
}

/// A node's place in its field, and its turn among those that it overlaps.
#[derive(Clone, Copy)]
pub struct Placement {
    pub transform: DAffine3,
    priority: i64,
    arrival: u64,
}

impl Placement {
    pub fn feature(self, form: Form) -> Feature {
        let (priority, arrival) = (self.priority, self.arrival);
        Feature {
            form,
            priority,
            position: self.transform.translation,
            arrival,
        }
    }
}

#[derive(Default)]
pub struct Shaper {
    is_in_tree: bool,
    /// Counts up as nodes first come to a terrain.
    arrival: u64,
    pub link: TerrainLink,
    /// The terrain that has its last draft.
    shaped: Weak<TerrainState>,
    /// To the signal that tells of a change in its map or curve.
    source: Option<Connection>,
    found: Problems,
    is_report_due: bool,
    pub problems: Problems,
}

impl Shaper {
    /// Whether the node must publish.
    pub fn notice(&mut self, mut node: Gd<Node3D>, what: Node3DNotification) -> bool {
        use Node3DNotification as N;
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED if node.is_inside_tree() => {
                // The first comes at once. The second also tells of parents, but later in the frame.
                node.set_notify_local_transform(true);
                node.set_notify_transform(true);
                self.is_in_tree = true;
                true
            }
            N::EXIT_TREE => {
                (self.is_in_tree, self.link) = Default::default();
                self.withdraw(node.instance_id());
                false
            }
            N::TRANSFORM_CHANGED | N::LOCAL_TRANSFORM_CHANGED => true,
            _ => false,
        }
    }

    fn withdraw(&mut self, node: InstanceId) {
        if let Some(terrain) = std::mem::take(&mut self.shaped).upgrade() {
            terrain.shapers.submit(node, None);
        }
    }

    pub fn terrain(&self) -> Option<Terrain> {
        self.shaped.upgrade()
    }

    /// Has `node` publish whenever `source` emits `signal`.
    pub fn watch(
        &mut self,
        node: InstanceId,
        source: Option<&Gd<impl Inherits<Object>>>,
        signal: &'static str,
    ) {
        let publish = move |_: &[&Variant]| match is_main_thread() {
            true => call(node, |it| it.publish()),
            false => deferred::run(move || call(node, |it| it.publish())),
        };
        Connection::follow(
            &mut self.source,
            source.filter(|_| self.is_in_tree),
            signal,
            publish,
        );
    }

    pub fn publish(
        &mut self,
        mut node: Gd<Node3D>,
        common: Common,
        draft: impl FnOnce(Placement, &mut Problems) -> Option<Draft>,
    ) {
        let id = node.instance_id();
        if !self.is_in_tree {
            return;
        } else if !is_main_thread() {
            return deferred::run(move || call(id, |it| it.publish()));
        }
        let terrain = self.link.resolve(&node, common.terrain);
        let shaped = terrain.as_ref().map(Arc::downgrade).unwrap_or_default();
        if !shaped.ptr_eq(&self.shaped) {
            self.withdraw(id);
        }
        (self.shaped, self.found) = (shaped, Problems::default());
        let (mut is_below, mut is_path) = (false, false);
        if let Some(terrain) = terrain {
            if self.arrival == 0 {
                self.arrival = terrain.shapers.next_arrival();
            }
            let transform;
            (transform, is_below) = place_in_field(&node, &terrain.node().upcast());
            let placement = Placement {
                transform,
                priority: common.priority,
                arrival: self.arrival,
            };
            let draft = common
                .enabled
                .then(|| draft(placement, &mut self.found))
                .flatten();
            is_path = matches!(draft, Some(Draft::Path(_)));
            terrain.shapers.submit(id, draft);
        } else {
            self.found.add(NO_TERRAIN);
        }
        match (is_below, node.is_in_group(OUTSIDERS)) {
            (false, false) => node.add_to_group(OUTSIDERS),
            (true, true) => node.remove_from_group(OUTSIDERS),
            _ => {}
        }
        // Later, as a script may still be setting it up. A path's course is checked only by then.
        if (is_path || self.found != self.problems)
            && !std::mem::replace(&mut self.is_report_due, true)
        {
            deferred::run(move || call(id, |it| it.report()));
        }
    }

    pub fn report(&mut self, node: &Gd<Node3D>, more: Option<String>) {
        self.is_report_due = false;
        if self.is_in_tree {
            let mut found = self.found.clone();
            found.0.extend(more);
            self.problems.report_on(found, node);
        }
    }
}

/// Built from local transforms where it can be, so that an origin shift changes no bit of it. The
/// flag says whether the node moves with the terrain.
fn place_in_field(node: &Gd<Node3D>, terrain: &Gd<Node3D>) -> (DAffine3, bool) {
    let from = |origin: Vector3| DAffine3::from_translation(DVec3::ZERO - precise(origin));
    let mut place = precise_transform(node.get_transform());
    for parent in std::iter::successors(node.get_parent_node_3d(), |it| it.get_parent_node_3d()) {
        if parent == *terrain {
            return (place, true);
        } else if Some(&parent) == terrain.get_parent_node_3d().as_ref() {
            return (from(terrain.get_position()) * place, false);
        }
        place = precise_transform(parent.get_transform()) * place;
    }
    (from(terrain.get_global_position()) * place, false)
}
