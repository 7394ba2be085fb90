//! What a stamp and a path both do: find their terrain and their place in it, and hand it a draft.

use std::sync::{Arc, Weak};

use glam::{DAffine3, DVec3};
use godot::classes::notify::Node3DNotification;
use godot::init::is_main_thread;
use godot::prelude::*;
use terrain_core::field::{Feature, Form};

use super::Draft;
use super::findings::Findings;
use crate::binding::connection::Connection;
use crate::binding::convert::{precise, precise_transform};
use crate::binding::deferred;
use crate::binding::problems::Problems;
use crate::state::terrain::TerrainState;
use crate::state::terrain_link::{NO_TERRAIN, TerrainLink, TerrainRef};

/// The group of the shapers that are not below their terrain, or have none. Nothing else tells them
/// that a terrain has come, or has moved without them.
pub const OUTSIDERS: &str = "_terrain_outsiders";

pub trait Shaping {
    /// Reads the node, and calls [`Shaper::publish`].
    fn publish(&mut self);
}

fn publish(node: InstanceId) {
    let node = Gd::<Node>::try_from_instance_id(node).ok();
    if let Some(mut node) = node.and_then(|it| it.try_dynify::<dyn Shaping>().ok()) {
        node.dyn_bind_mut().publish();
    }
}

/// For a terrain that has entered the tree or moved in it.
pub fn publish_outsiders(terrain: &Node) {
    for node in terrain
        .get_tree()
        .get_nodes_in_group(OUTSIDERS)
        .iter_shared()
    {
        publish(node.instance_id());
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

pub struct Shaper {
    node: InstanceId,
    is_in_tree: bool,
    /// Counts up as nodes first come to a terrain.
    arrival: u64,
    pub link: TerrainLink,
    /// The terrain that has its last draft.
    shaped: Weak<TerrainState>,
    /// The connection to the signal that tells of a change in its map or curve.
    source: Option<Connection>,
    pub findings: Findings,
}

impl Shaper {
    pub fn new(node: InstanceId) -> Self {
        Self {
            node,
            is_in_tree: false,
            arrival: 0,
            link: TerrainLink::default(),
            shaped: Weak::new(),
            source: None,
            findings: Findings::default(),
        }
    }

    /// Whether the node must publish.
    pub fn notice(&mut self, what: Node3DNotification) -> bool {
        use Node3DNotification as N;
        let node = || Gd::<Node3D>::from_instance_id(self.node);
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED if node().is_inside_tree() => {
                // The first comes at once. The second also tells of parents, but later in the frame.
                node().set_notify_local_transform(true);
                node().set_notify_transform(true);
                self.is_in_tree = true;
                true
            }
            N::EXIT_TREE => {
                (self.is_in_tree, self.link) = Default::default();
                self.findings.set(None, Problems::default());
                self.withdraw();
                false
            }
            N::TRANSFORM_CHANGED | N::LOCAL_TRANSFORM_CHANGED => true,
            _ => false,
        }
    }

    /// The terrain that it last published to.
    pub fn terrain(&self) -> Option<Arc<TerrainState>> {
        self.shaped.upgrade()
    }

    fn withdraw(&mut self) {
        if let Some(terrain) = std::mem::take(&mut self.shaped).upgrade() {
            self.submit(&terrain, None);
        }
    }

    fn submit(&self, terrain: &TerrainState, draft: Option<Draft>) {
        if terrain
            .shapers
            .submit(self.node, draft, self.findings.clone())
        {
            // A path must have its name before its scene is saved, also if nobody asks for the ground.
            let terrain = terrain.this.clone();
            deferred::run(move || _ = terrain.upgrade().map(|it| it.field()));
        }
    }

    /// Has the node publish whenever `source` emits `signal`.
    pub fn watch(&mut self, source: Option<&Gd<impl Inherits<Object>>>, signal: &'static str) {
        let node = self.node;
        let on_change = move |_: &[&Variant]| match is_main_thread() {
            true => publish(node),
            false => deferred::run(move || publish(node)),
        };
        Connection::follow(
            &mut self.source,
            source.filter(|_| self.is_in_tree),
            signal,
            on_change,
        );
    }

    pub fn publish(
        &mut self,
        common: Common,
        draft: impl FnOnce(Placement, &mut Problems) -> Option<Draft>,
    ) {
        let id = self.node;
        if !self.is_in_tree {
            return;
        } else if !is_main_thread() {
            return deferred::run(move || publish(id));
        }
        let mut node = Gd::<Node3D>::from_instance_id(id);
        let terrain = self.link.resolve_in_level(&node, common.terrain);
        let shaped = terrain.as_ref().map(Arc::downgrade).unwrap_or_default();
        if !shaped.ptr_eq(&self.shaped) {
            self.withdraw();
        }
        self.shaped = shaped;
        let (mut is_below, mut found) = (false, Problems::default());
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
                .then(|| draft(placement, &mut found))
                .flatten();
            self.findings.set(Some(&node), found);
            self.submit(&terrain, draft);
        } else {
            found.add(NO_TERRAIN);
            self.findings.set(Some(&node), found);
            let findings = self.findings.clone();
            deferred::run(move || findings.report(None));
        }
        match (is_below, node.is_in_group(OUTSIDERS)) {
            (false, false) => node.add_to_group(OUTSIDERS),
            (true, true) => node.remove_from_group(OUTSIDERS),
            _ => {}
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
