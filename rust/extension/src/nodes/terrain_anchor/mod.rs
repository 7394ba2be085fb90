//! The `TerrainAnchor` node.

mod prop;

use std::sync::Arc;

use glam::DAffine3;
use godot::classes::MeshInstance3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::binding::connection::Connection;
use crate::binding::convert::precise_transform;
use crate::binding::problems::Problems;
use crate::state::ground::Ground;
use crate::state::terrain_link::{NO_TERRAIN, TerrainLink, TerrainRef};
use crate::state::tick::{self, Phase};
use prop::{Change, Prop};

/// Moves its children up and down with the ground, so that each keeps its height above it.
///
/// Make one prop or a whole village its children. Each child follows the ground under its own
/// origin when that ground is sculpted, stamped, levelled by a path or given other layers. This
/// works in the editor and in a game. A child that is placed in the same frame as the ground
/// changes stays where you put it.
///
/// ```gdscript
/// var village := TerrainAnchor.new()
/// var house := Node3D.new()
/// house.position.y = terrain.get_height(Vector3.ZERO)
/// village.add_child(house)
/// terrain.add_child(village)
/// terrain.raise(Vector3.ZERO, 20.0, 3.0)  # The house rises at the end of the frame.
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct TerrainAnchor {
    /// The terrain to follow. If it is empty, the nearest [ClipmapTerrain] among this node's
    /// ancestors is used, or else one that is a sibling of this node or of an ancestor.
    #[export]
    #[var(set)]
    terrain: TerrainRef,
    /// While this is off, the children do not move. When it is turned on again, each keeps the
    /// height above the ground that it has at that moment.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,

    link: TerrainLink,
    followed: Option<Followed>,
    props: FxHashMap<InstanceId, Prop>,
    has_other_children: bool,
    inbox: Arc<Mutex<Inbox>>,
    problems: Problems,
    base: Base<Node3D>,
}

struct Followed {
    terrain: InstanceId,
    /// The ground that the children's heights are for.
    ground: Ground,
    /// The anchor's transform, from the field's origin.
    place: DAffine3,
    _signals: [Connection; 2],
}

#[derive(Default)]
struct Inbox {
    is_scheduled: bool,
    moved: Vec<InstanceId>,
}

#[godot_api]
impl INode3D for TerrainAnchor {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        match what {
            // At once, so that it follows the edits that a script above it loads in `_ready`.
            N::READY if self.followed.is_none() => drop(self.step()),
            N::EXIT_TREE => self.link = TerrainLink::default(),
            N::ENTER_TREE | N::EXTENSION_RELOADED | N::CHILD_ORDER_CHANGED => {
                self.has_other_children = true;
                self.wake();
            }
            N::INTERNAL_PROCESS => self.wake(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.lines().collect()
    }
}

#[godot_api]
impl TerrainAnchor {
    #[func]
    fn set_terrain(&mut self, terrain: Option<Gd<MeshInstance3D>>) {
        self.terrain.set(terrain);
        self.wake();
    }

    #[func]
    fn set_enabled(&mut self, enabled: bool) {
        self.enabled = enabled;
        self.followed.take_if(|_| !enabled);
        self.wake();
    }
}

impl TerrainAnchor {
    fn wake(&self) {
        if self.base().is_inside_tree() {
            self.waker()(None);
        }
    }

    /// Asks for a turn at the end of the frame, and may name a child that has moved.
    fn waker(&self) -> impl Fn(Option<InstanceId>) + Clone + Send + Sync + use<> {
        let (id, inbox) = (self.base().instance_id(), self.inbox.clone());
        move |moved| {
            let mut inbox = inbox.lock();
            inbox.moved.extend(moved);
            if !std::mem::replace(&mut inbox.is_scheduled, true)
                && let Ok(this) = Gd::<Self>::try_from_instance_id(id)
            {
                tick::schedule(Phase::Dependants, &this, Self::end_frame);
            }
        }
    }

    fn end_frame(mut this: Gd<Self>) {
        this.bind().inbox.lock().is_scheduled = false;
        let (node, mut anchor) = (this.clone(), this.bind_mut());
        let (moves, mut problems) = (anchor.step(), Problems::default());
        if node.is_inside_tree() && node.is_processing_internal() {
            problems.add(NO_TERRAIN);
        }
        anchor.problems.report_on(problems, &node);
        drop(anchor);
        // With the borrow ended, as a child's script may hear of its move.
        moves.into_iter().for_each(prop::put);
    }

    /// Gives each child that has to move, with its new position.
    fn step(&mut self) -> Vec<(InstanceId, Vector3)> {
        if !self.base().is_inside_tree() {
            return Vec::new();
        }
        let change = self.follow_terrain();
        self.list_children();
        let moves = change.map(|change| {
            let props = self.props.iter_mut();
            (props.filter_map(|(id, prop)| Some((*id, prop.follow(&change)?)))).collect()
        });
        let moves: Vec<_> = moves.unwrap_or_default();
        let moved = std::mem::take(&mut self.inbox.lock().moved);
        // After a change every prop has taken note, and those that follow have yet to move.
        for id in moved.iter().filter(|_| moves.is_empty()) {
            self.props.get_mut(id).and_then(Prop::settle);
        }
        moves
    }

    fn follow_terrain(&mut self) -> Option<Change> {
        let node = self.base().clone();
        let terrain = self.link.resolve_in_level(&node, &self.terrain);
        // Nothing tells of a terrain that comes later.
        self.base_mut().set_process_internal(terrain.is_none());
        let terrain = terrain.filter(|_| self.enabled)?;
        let ground = terrain.ground();
        let place = DAffine3::from_translation(-ground.origin)
            * precise_transform(node.get_global_transform());
        if let Some(followed) = self
            .followed
            .as_mut()
            .filter(|it| it.terrain == terrain.id())
        {
            let old = std::mem::replace(&mut followed.ground, ground.clone());
            // An anchor that has moved has carried its children along, with any pad or road among
            // them, so they need not follow. An origin shift changes this place only by rounding.
            let has_moved =
                !std::mem::replace(&mut followed.place, place).abs_diff_eq(place, 0.002);
            return Change::between(old, ground).filter(|_| !has_moved);
        }
        let signals = ["terrain_changed", "tree_exited"].map(|signal| {
            let wake = self.waker();
            Connection::new(&terrain.node(), signal, move |_| wake(None))
        });
        self.followed = Some(Followed {
            terrain: terrain.id(),
            ground,
            place,
            _signals: signals,
        });
        None
    }

    fn list_children(&mut self) {
        if !std::mem::take(&mut self.has_other_children) {
            return;
        }
        let (mut known, wake) = (std::mem::take(&mut self.props), self.waker());
        let children = self.base().get_children();
        for child in children.iter_shared().flat_map(Gd::try_cast::<Node3D>) {
            let (id, wake) = (child.instance_id(), wake.clone());
            let prop = known.remove(&id).or_else(|| {
                self.inbox.lock().moved.push(id);
                Prop::of(&child, move || wake(Some(id)))
            });
            self.props.extend(prop.map(|it| (id, it)));
        }
    }
}
