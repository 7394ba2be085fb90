//! The names by which edits know a path as one that they were made on.
//!
//! They come from its course, so a script that makes the same path in another run or on another
//! machine makes the same name. A path keeps its first name when it is moved, and scenes store it.

use std::sync::Arc;

use godot::classes::Engine;
use godot::init::is_main_thread;
use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use terrain_core::field::{Edits, Features, Path, UNNAMED};

use crate::resources::height_field::FieldState;

/// The node that has each name on a terrain.
pub(super) type Holders = Arc<Mutex<FxHashMap<u64, InstanceId>>>;

/// What is on the terrain already.
pub(super) struct Surroundings<'a> {
    pub holders: &'a Holders,
    pub field: Option<&'a FieldState>,
    pub edits: &'a Edits,
    pub paths: &'a Features,
}

/// How many paths with one course can each find their own stored name again.
const TWINS: usize = 16;

/// Stored for a new path that has no course yet. It tells such a path from one that was saved
/// before paths had names, which stores nothing.
const NOT_YET: u64 = 1;

#[derive(Default)]
pub struct Naming {
    /// The path's first name, and then the names of earlier courses that edits still use.
    names: Vec<u64>,
    /// Its course, and the name for that which no other path had.
    course: Option<[u64; 2]>,
    /// Whether edits in format 1 may have been made on it.
    is_old: bool,
    /// Whether `is_old` came from a saved scene.
    is_stored: bool,
    is_from_scene: Option<bool>,
    holders: Option<Holders>,
}

impl Naming {
    pub fn words(&self) -> Vec<u64> {
        if self.names.is_empty() && (self.is_stored || self.is_from_scene == Some(false)) {
            return vec![NOT_YET];
        }
        let course = self.course.map(|[_, name]| name);
        let course = course.filter(|name| !self.names.contains(name));
        let names = self.names.iter().copied().chain(course);
        names.chain(self.is_old.then_some(UNNAMED)).collect()
    }

    pub fn set_words(&mut self, words: Vec<u64>, node: InstanceId) {
        self.release(node);
        (self.is_old, self.is_stored) = (words.contains(&UNNAMED), !words.is_empty());
        self.names = words.into_iter().filter(|&it| it > NOT_YET).collect();
        self.course = None;
    }

    pub fn enter(&mut self, node: &Node) {
        // A node that is made now gets its owner only after it has been added.
        let is_from_scene = || node.get_owner().is_some() || !node.get_scene_file_path().is_empty();
        self.is_from_scene.get_or_insert_with(is_from_scene);
    }

    pub fn release(&mut self, node: InstanceId) {
        if let Some(holders) = self.holders.take() {
            let mut holders = holders.lock();
            for name in self.words() {
                if holders.get(&name) == Some(&node) {
                    holders.remove(&name);
                }
            }
        }
    }

    /// Frees the names that it may want from nodes that are going. Only the main thread can tell
    /// those, and another may be the one that names the path.
    pub(super) fn make_room(&self, course: u64, holders: &Holders) {
        let mut holders = holders.lock();
        for name in Path::names_for(course).take(TWINS).chain(self.words()) {
            if holders.get(&name).is_some_and(|&it| is_going(it)) {
                holders.remove(&name);
            }
        }
    }

    /// Gives `path`, which was just read from `node`, names that no other on its terrain has.
    pub(super) fn name(&mut self, path: &mut Path, node: InstanceId, surroundings: &Surroundings) {
        self.release(node);
        let &Surroundings {
            holders,
            field,
            edits,
            paths,
        } = surroundings;
        let course = path.names[1];
        if let Some([_, name]) = self.course.take_if(|it| it[0] != course)
            && !self.names.contains(&name)
            && edits.sculpts.iter().any(|it| it.sculpt.uses_name(name))
        {
            self.names.push(name);
        }

        let is_first = self.names.is_empty();
        path.names = self.claim(course, node, holders);
        if !self.is_old && !self.is_stored && path.pad().is_none() {
            let is_in_game = !Engine::singleton().is_editor_hint();
            let unnamed = field.filter(|_| edits.has_unnamed_paths());
            self.is_old = match unnamed {
                _ if self.is_from_scene == Some(true) => true,
                _ if !is_in_game => false,
                // Such edits may still be loaded.
                None => is_first,
                Some(field) if is_first && field.expects_old_paths() => true,
                Some(field) => {
                    let is_missing = edits.is_missing(path, paths);
                    if is_missing {
                        field.expect_old_paths();
                    }
                    is_missing
                }
            };
        }
        // Those that are near its course's name belong to the first path on that course.
        path.other_names.retain(|_| path.names[1] == course);
        path.other_names.extend(&self.names[1..]);
        path.other_names.extend(self.is_old.then_some(UNNAMED));
    }

    /// Its first name, and that of its course.
    fn claim(&mut self, course: u64, node: InstanceId, shared: &Holders) -> [u64; 2] {
        let mut holders = shared.lock();
        let is_free = |name: &u64| holders.get(name).is_none_or(|&it| is_going(it));
        if !self.names.first().is_none_or(is_free) {
            // It is a copy of another path.
            self.names.clear();
            self.is_old &= self.is_from_scene == Some(true);
        }
        self.names.retain(is_free);
        let choices = || Path::names_for(course);
        let name = (self.course.map(|it| it[1]).filter(is_free))
            .or_else(|| choices().take(TWINS).find(|it| self.names.contains(it)))
            .or_else(|| choices().find(is_free))
            .unwrap_or(course);
        if self.names.is_empty() {
            self.names.push(name);
        }
        (self.course, self.holders) = (Some([course, name]), Some(shared.clone()));
        let names = self.names.iter().chain([&name]);
        holders.extend(names.map(|&name| (name, node)));
        [self.names[0], name]
    }
}

/// Whether a node is freed or about to be. A game that loads a level makes the new paths while the
/// old ones wait to be freed.
fn is_going(node: InstanceId) -> bool {
    if !is_main_thread() {
        return !node.lookup_validity();
    }
    let node = Gd::<Node>::try_from_instance_id(node).ok();
    node.is_none()
        || std::iter::successors(node, |it| it.get_parent()).any(|it| it.is_queued_for_deletion())
}
