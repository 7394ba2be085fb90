//! Which stamps and paths each terrain has.
//!
//! It is kept apart from the terrains, because those are borrowed while they ask for their ground.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use glam::DVec3;
use godot::init::is_main_thread;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::field::{Feature, Features, Field, Form};

use super::path::TerrainPath;
use super::{Reading, TerrainStamp};
use crate::binding::deferred;
use crate::state::ground::Ground;

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);
/// Spares the lock in a game that has no stamp or path.
static IN_USE: AtomicBool = AtomicBool::new(false);

#[derive(Default)]
struct Registry {
    /// The stamps and paths that are in a scene tree.
    members: FxHashMap<InstanceId, Member>,
    outdated: Vec<InstanceId>,
    terrains: FxHashMap<InstanceId, Placed>,
}

#[derive(Default)]
struct Member {
    /// Its terrain, and what it has put there.
    placed: Option<(InstanceId, Arc<Feature>)>,
    outdated: bool,
}

#[derive(Default)]
struct Placed {
    stamps: Features,
    paths: Features,
    /// Where the terrain was when it last asked.
    origin: Option<DVec3>,
    /// The terrain's own field at that time, and the same with these in it.
    fields: Option<[Arc<Field>; 2]>,
}

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn enter(node: InstanceId) {
    let mut registry = registry();
    registry.members.entry(node).or_default();
    registry.outdate(node);
    IN_USE.store(true, Ordering::Release);
}

pub(super) fn leave(node: InstanceId) {
    let mut registry = registry();
    registry.place(node, None);
    registry.members.remove(&node);
    IN_USE.store(!registry.members.is_empty(), Ordering::Release);
}

pub(super) fn outdate(node: InstanceId) {
    registry().outdate(node);
}

/// For a terrain that has entered the tree, perhaps after its stamps and paths.
pub fn look_for_terrains() {
    registry().outdate_where(|_| true);
}

/// For a terrain whose ground layers have changed.
pub fn outdate_paths_of(terrain: InstanceId) {
    let mut registry = registry();
    if registry.terrains.contains_key(&terrain) {
        registry.outdate_where(|member| {
            let placed = member.placed.as_ref();
            placed.is_some_and(|it| it.0 == terrain && matches!(it.1.form, Form::Path(_)))
        });
    }
}

/// As they were last read.
pub fn paths_of(terrain: InstanceId) -> Features {
    let registry = registry();
    let placed = registry.terrains.get(&terrain);
    placed.map(|it| it.paths.clone()).unwrap_or_default()
}

/// `ground` with the stamps and paths of `terrain`. Its field is the same `Arc` until one changes.
pub fn shaped(terrain: InstanceId, mut ground: Ground) -> Ground {
    if !IN_USE.load(Ordering::Acquire) {
        return ground;
    }
    let mut registry = registry();
    // One that is not below the terrain stays behind when that moves.
    if let Some(placed) = registry.terrains.get_mut(&terrain)
        && placed.origin.replace(ground.origin) != Some(ground.origin)
    {
        registry.outdate_where(|member| member.placed.as_ref().is_some_and(|it| it.0 == terrain));
    }
    if !registry.outdated.is_empty() && is_main_thread() {
        drop(registry);
        read_outdated();
        registry = self::registry();
    }
    if let Some(placed) = registry.terrains.get_mut(&terrain) {
        placed.origin.get_or_insert(ground.origin);
        (placed.fields).take_if(|[own, _]| !Arc::ptr_eq(own, &ground.field));
        let [_, shaped] = placed.fields.get_or_insert_with(|| {
            let mut field = Field::clone(&ground.field);
            field.edits.stamps = placed.stamps.clone();
            field.edits.paths = placed.paths.clone();
            [ground.field.clone(), Arc::new(field)]
        });
        ground.field = shaped.clone();
    }
    ground
}

fn read_outdated() {
    let nodes = std::mem::take(&mut registry().outdated);
    for id in nodes {
        let member = registry()
            .members
            .get_mut(&id)
            .map(|it| it.outdated = false);
        let Some(node) = member.and_then(|()| Gd::<Node>::try_from_instance_id(id).ok()) else {
            continue;
        };
        let Reading { terrain, feature } = match_class! { node,
            mut stamp @ TerrainStamp => stamp.bind_mut().read(),
            mut path @ TerrainPath => path.bind_mut().read(),
            _ => continue,
        };
        registry().place(id, terrain.zip(feature));
    }
}

impl Registry {
    fn outdate(&mut self, node: InstanceId) {
        if let Some(member) = self.members.get_mut(&node)
            && !std::mem::replace(&mut member.outdated, true)
        {
            if self.outdated.is_empty() {
                // Without a terrain nobody asks, and the node must still get its warning.
                deferred::run(read_outdated);
            }
            self.outdated.push(node);
        }
    }

    fn outdate_where(&mut self, wanted: impl Fn(&Member) -> bool) {
        let members = self.members.iter().filter(|(_, member)| wanted(member));
        for node in members.map(|(&node, _)| node).collect::<Vec<_>>() {
            self.outdate(node);
        }
    }

    fn place(&mut self, node: InstanceId, new: Option<(InstanceId, Feature)>) {
        let Some(member) = self.members.get_mut(&node) else {
            return;
        };
        let new = new.map(|(terrain, feature)| (terrain, Arc::new(feature)));
        if member.placed == new {
            return;
        }
        let old = std::mem::replace(&mut member.placed, new.clone());
        self.change(new, Features::insert);
        self.change(old, Features::remove);
    }

    fn change(
        &mut self,
        entry: Option<(InstanceId, Arc<Feature>)>,
        change: fn(&mut Features, &Arc<Feature>),
    ) {
        let Some((terrain, feature)) = entry else {
            return;
        };
        let placed = self.terrains.entry(terrain).or_default();
        placed.fields = None;
        match feature.form {
            Form::Stamp(_) => change(&mut placed.stamps, &feature),
            Form::Path(_) => change(&mut placed.paths, &feature),
        }
        if placed.stamps.is_empty() && placed.paths.is_empty() {
            self.terrains.remove(&terrain);
        }
    }
}
