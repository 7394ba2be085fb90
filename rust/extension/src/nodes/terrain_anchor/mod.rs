//! The `TerrainAnchor` node.

mod catch_up;
mod prop;
mod record;

use std::cell::OnceCell;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use godot::classes::MeshInstance3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use terrain_core::field::Field;

use crate::binding::connection::Connection;
use crate::binding::convert::{precise, precise_transform};
use crate::binding::pause;
use crate::binding::problems::Problems;
use crate::state::ground::Ground;
use crate::state::terrain_link::{NO_TERRAIN, TerrainLink, TerrainRef};
use crate::state::tick::{self, Phase};
use catch_up::{CatchUp, Probe};
use prop::{Change, Footing, Prop};
use record::Record;

/// Moves its children up and down with the ground, so that each keeps its height above it.
///
/// Make one prop or a whole village its children. Each child follows the ground under its own
/// origin when that ground is sculpted, stamped, levelled by a path or given other layers. This
/// works in the editor and in a game, and also for changes that were made while the scene was
/// closed. A child that is placed in the same frame as the ground changes stays where you put it.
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
    /// From the saved scene, until there is ground to compare them with.
    records: FxHashMap<InstanceId, Vec<Record>>,
    catch_ups: Vec<CatchUp>,
    lacks_terrain: bool,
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

impl Followed {
    /// A child's place in the field. The anchor need not be in the tree.
    fn place_of(&self, child: &Node3D) -> DVec3 {
        match child.is_set_as_top_level() {
            true => self.ground.to_field(child.get_position()),
            false => self.place.transform_point3(precise(child.get_position())),
        }
    }

    /// Gives the field that a child follows.
    fn fields(&self) -> impl Fn(&Gd<Node3D>) -> Option<Arc<Field>> {
        let (field, bare) = (&self.ground.field, OnceCell::new());
        move |child| match Footing::of(child)? {
            Footing::Shaped => Some(field.clone()),
            Footing::Bare => Some(bare.get_or_init(|| prop::bare(field.clone())).clone()),
        }
    }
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
        pause::work_through(self, what);
        match what {
            // At once, so that it follows the edits that a script above it loads in `_ready`.
            N::READY if self.followed.is_none() => self.step_now(),
            N::EDITOR_PRE_SAVE => {
                self.step_now();
                self.write_records();
            }
            N::EDITOR_POST_SAVE => self.children().for_each(|it| drop(Record::take(&it))),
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
        if node.is_inside_tree() && anchor.lacks_terrain {
            problems.add(NO_TERRAIN);
        }
        anchor.problems.report_on(problems, &node);
        drop(anchor);
        // With the borrow ended, as a child's script may hear of its move.
        moves.into_iter().for_each(prop::put);
    }

    fn step_now(&mut self) {
        let moves = self.step();
        let _unborrowed = self.base_mut();
        moves.into_iter().for_each(prop::put);
    }

    /// Gives each child that has to move, with its new position.
    fn step(&mut self) -> Vec<(InstanceId, Vector3)> {
        if !self.base().is_inside_tree() {
            return Vec::new();
        }
        let change = self.follow_terrain();
        self.list_children();
        self.compare_records();
        let moves = change.map(|change| {
            let props = self.props.iter_mut();
            (props.filter_map(|(id, prop)| Some((*id, prop.follow(&change)?)))).collect()
        });
        let mut moves: Vec<_> = moves.unwrap_or_default();
        let moved = std::mem::take(&mut self.inbox.lock().moved);
        // After a change every prop has taken note, and those that follow have yet to move.
        if moves.is_empty() {
            for id in moved {
                self.props.get_mut(&id).and_then(Prop::settle);
            }
            moves = self.catch_up();
        }
        // Nothing tells of a terrain that comes later, or of a worker that has finished.
        let is_waiting = self.lacks_terrain || !self.catch_ups.is_empty();
        self.base_mut().set_process_internal(is_waiting);
        moves
    }

    fn compare_records(&mut self) {
        if !self.enabled {
            (self.records, self.catch_ups) = Default::default();
        }
        let Some(followed) = self.followed.as_ref().filter(|_| !self.records.is_empty()) else {
            return;
        };
        let field_of = followed.fields();
        let probe = |(prop, records): (InstanceId, Vec<Record>)| {
            let child = Gd::<Node3D>::try_from_instance_id(prop).ok()?;
            let place = followed.place_of(&child);
            Some(Probe {
                prop,
                placed: child.get_position(),
                record: records.into_iter().find(|it| it.is_for(place))?,
                field: field_of(&child)?,
            })
        };
        let probes = self.records.drain().filter_map(probe);
        self.catch_ups.push(CatchUp::new(probes.collect()));
    }

    fn catch_up(&mut self) -> Vec<(InstanceId, Vector3)> {
        let mut rises = Vec::new();
        (self.catch_ups).retain_mut(|it| it.advance().map(|it| rises.extend(it)).is_none());
        let lift = |(probe, rise): (Probe, f64)| {
            let prop = self.props.get_mut(&probe.prop)?;
            Some((probe.prop, prop.catch_up(probe.placed, rise)?))
        };
        rises.into_iter().filter_map(lift).collect()
    }

    fn write_records(&self) {
        let followed = self.followed.as_ref();
        let terrain = followed.and_then(|it| Gd::try_from_instance_id(it.terrain).ok());
        let field_of = followed.map(Followed::fields);
        // A prop that has yet to catch up is still right for the older ground.
        let probes = self.catch_ups.iter().flat_map(|it| it.probes.iter());
        let mut older: FxHashMap<_, _> = probes.map(|it| (it.prop, it.record)).collect();
        older.extend(self.records.iter().map(|(id, all)| (*id, all[0])));
        for child in self
            .children()
            .filter(|it| self.props.contains_key(&it.instance_id()))
        {
            let record = older.get(&child.instance_id()).copied().or_else(|| {
                let field = field_of.as_ref()?(&child)?;
                Some(Record::new(followed?.place_of(&child), |at| {
                    field.closed_height(at)
                }))
            });
            if let Some(record) = record {
                record.write(&child, terrain.as_ref());
            }
        }
    }

    fn children(&self) -> impl Iterator<Item = Gd<Node3D>> + use<> {
        let children: Vec<_> = self.base().get_children().iter_shared().collect();
        children.into_iter().flat_map(Gd::try_cast)
    }

    fn follow_terrain(&mut self) -> Option<Change> {
        let node = self.base().clone();
        let terrain = self.link.resolve_in_level(&node, &self.terrain);
        self.lacks_terrain = terrain.is_none();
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
        for child in self.children() {
            let (id, wake) = (child.instance_id(), wake.clone());
            let prop = known.remove(&id).or_else(|| {
                self.inbox.lock().moved.push(id);
                let records = Some(Record::take(&child)).filter(|it| !it.is_empty());
                self.records.extend(records.map(|it| (id, it)));
                Prop::of(&child, move || wake(Some(id)))
            });
            self.props.extend(prop.map(|it| (id, it)));
        }
    }
}
