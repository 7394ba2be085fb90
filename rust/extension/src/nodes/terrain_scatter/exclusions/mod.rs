//! The ground that the nodes in `exclusions` cover.
//!
//! Each node of the list is an entry, and the shapes or meshes at or below it are its parts. A part
//! is read again when the engine says that it has changed, so a frame costs only what has.

mod inbox;
mod part;

use std::collections::BTreeMap;
use std::mem::{replace, take};
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use glam::Vec3Swizzles;
use godot::classes::{CollisionShape3D, GeometryInstance3D};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use terrain_core::scatter::Footprints;

use super::TerrainScatter;
use crate::binding::connection::Connection;
use crate::binding::tree::subtree;
use crate::state::ground::Ground;
use inbox::{Event, Inbox};
use part::{Coverage, Part, Projection, Source};

/// Nothing tells when a part is given another shape or mesh, so this many are read in each refresh.
const POLLED_PARTS: usize = 4;

/// A part's node, and then its entry: one entry may lie below another.
type Key = (InstanceId, InstanceId);

#[derive(Default)]
pub struct Exclusions {
    list: Vec<InstanceId>,
    entries: FxHashMap<InstanceId, Entry>,
    /// Entries whose parts have yet to be found.
    new_entries: Vec<InstanceId>,
    /// Entries that may have got their first shape, or lost their last.
    unsure_entries: Vec<InstanceId>,
    parts: BTreeMap<Key, Part>,
    last_polled: Option<Key>,
    projection: Projection,
    footprints: Footprints,
    inbox: Arc<Inbox>,
    tree: Option<[Connection; 2]>,
}

#[derive(Default)]
struct Entry {
    shapes: usize,
    /// Meshes are parts only while there is no shape.
    uses_meshes: bool,
}

impl Exclusions {
    /// The engine tells of a script's moves only after the scatter's turn in that frame. `wake` is
    /// called then, to ask for another.
    pub fn on_move(&self, wake: impl Fn() + Send + 'static) {
        self.inbox.on_move(wake);
    }

    /// Scatters among `nodes` are passed over, as they count by their plants.
    pub fn set_nodes(&mut self, nodes: Vec<Gd<Node3D>>) {
        let list: Vec<_> = nodes.iter().map(Gd::instance_id_unchecked).collect();
        if list == self.list {
            return;
        }
        let listed: FxHashSet<_> = list.iter().collect();
        let count = self.entries.len();
        self.entries.retain(|entry, _| listed.contains(entry));
        if self.entries.len() < count {
            self.remove_parts(|entry| !listed.contains(&entry));
        }
        for &id in &list {
            if !self.entries.contains_key(&id) && find::<TerrainScatter>(id).is_none() {
                self.entries.insert(id, Entry::default());
                self.new_entries.push(id);
            }
        }
        self.list = list;
        if self.entries.is_empty() {
            self.tree = None;
        } else if self.tree.is_none() {
            self.tree = self.inbox.listen_to_tree();
        }
    }

    /// `exact` reads every part, to see also what the engine has not told of yet.
    pub fn refresh(&mut self, ground: &Ground, margin: f64, exact: bool) -> Footprints {
        let origin = ground.origin.xz();
        let is_shifted =
            replace(&mut self.projection, Projection { origin, margin }) != self.projection;
        match self.inbox.take() {
            Some(events) => events.into_iter().for_each(|it| self.handle(it)),
            None => self.start_again(),
        }
        if exact || is_shifted {
            self.read_all();
        } else {
            self.poll();
        }
        for entry in take(&mut self.new_entries) {
            for shape in parts_of::<CollisionShape3D>(entry) {
                self.add((shape.instance_id(), entry), Source::Shape(shape));
            }
            self.unsure_entries.push(entry);
        }
        for entry in take(&mut self.unsure_entries) {
            self.choose_meshes(entry);
        }
        self.footprints.clone()
    }

    fn handle(&mut self, (node, event): (InstanceId, Event)) {
        let from_first = self.parts.range((node, InstanceId::from_i64(1))..);
        let keys = from_first.map(|(&key, _)| key);
        for key in keys.take_while(|key| key.0 == node).collect::<Vec<_>>() {
            match event {
                Event::Entered | Event::Left => self.remove(key),
                Event::Moved | Event::Resized => self.read(key),
            }
        }
        if event == Event::Entered
            && let Some(source) = find(node).and_then(Source::of)
        {
            let ancestors = std::iter::successors(find::<Node>(node), |it| it.get_parent());
            for id in ancestors.map(|it| it.instance_id()) {
                if (self.entries.get(&id)).is_some_and(|it| it.uses_meshes || source.is_shape()) {
                    self.add((node, id), source.clone());
                }
            }
        }
    }

    fn start_again(&mut self) {
        self.remove_parts(|_| true);
        self.entries
            .values_mut()
            .for_each(|it| *it = Entry::default());
        self.new_entries = self.entries.keys().copied().collect();
    }

    fn choose_meshes(&mut self, id: InstanceId) {
        let Some(entry) = self.entries.get_mut(&id) else {
            return;
        };
        let uses_meshes = entry.shapes == 0;
        if replace(&mut entry.uses_meshes, uses_meshes) != uses_meshes {
            for mesh in parts_of::<GeometryInstance3D>(id) {
                match uses_meshes {
                    true => self.add((mesh.instance_id(), id), Source::Mesh(mesh)),
                    false => self.remove((mesh.instance_id(), id)),
                }
            }
        }
    }

    fn add(&mut self, key: Key, source: Source) {
        if self.entries.contains_key(&key.1) && !self.parts.contains_key(&key) {
            self.parts
                .insert(key, Part::new(source, key.0, &self.inbox));
            self.read(key);
        }
    }

    fn remove(&mut self, key: Key) {
        if let Some(part) = self.parts.remove(&key) {
            self.account(key.1, part.coverage(), Coverage::default());
        }
    }

    fn remove_parts(&mut self, of_entry: impl Fn(InstanceId) -> bool) {
        let keys = self.parts.keys().copied().filter(|key| of_entry(key.1));
        for key in keys.collect::<Vec<_>>() {
            self.remove(key);
        }
    }

    fn read(&mut self, key: Key) {
        if let Some(part) = self.parts.get_mut(&key) {
            part.forget_size();
            if let Some(old) = part.read(self.projection) {
                let new = part.coverage();
                self.account(key.1, old, new);
            }
        }
    }

    fn read_all(&mut self) {
        let mut parts = take(&mut self.parts);
        for (key, part) in &mut parts {
            if let Some(old) = part.read(self.projection) {
                self.account(key.1, old, part.coverage());
            }
        }
        self.parts = parts;
    }

    fn poll(&mut self) {
        for _ in 0..POLLED_PARTS.min(self.parts.len()) {
            let later = (self.last_polled.map_or(Unbounded, Excluded), Unbounded);
            let next = self.parts.range(later).chain(&self.parts).next();
            self.last_polled = next.map(|(&key, _)| key);
            self.last_polled.inspect(|&key| self.read(key));
        }
    }

    fn account(&mut self, id: InstanceId, old: Coverage, new: Coverage) {
        if old.footprint != new.footprint {
            old.footprint.inspect(|&it| self.footprints.remove(it));
            new.footprint.inspect(|&it| self.footprints.insert(it));
        }
        if old.has_shape != new.has_shape
            && let Some(entry) = self.entries.get_mut(&id)
        {
            entry.shapes = entry.shapes + usize::from(new.has_shape) - usize::from(old.has_shape);
            self.unsure_entries.push(id);
        }
    }
}

fn find<T: GodotClass>(id: InstanceId) -> Option<Gd<T>> {
    Gd::try_from_instance_id(id).ok()
}

fn parts_of<T: Inherits<Node>>(entry: InstanceId) -> Vec<Gd<T>> {
    let entry = find::<Node>(entry).filter(|it| it.is_inside_tree());
    entry.map(subtree).unwrap_or_default()
}
