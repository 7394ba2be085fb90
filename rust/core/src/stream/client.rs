//! What one owner wants of the streamer, key by key. The owner keeps the results.

use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{Backlog, Class, JobId, Jobs, Priority, Share, Streamer, Timer};
use crate::math::Area;

/// A load begins when over a third of the keys, and more than this many, are needed and unfinished.
const SMALLEST_LOAD: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// For a job, with its turn among the keys of its priority.
    Waiting(u64),
    Started {
        job: JobId,
        is_outdated: bool,
    },
    Current,
}

struct Item {
    priority: Priority,
    state: State,
    /// Whether the owner has had a result.
    is_held: bool,
}

impl Item {
    /// Renewals take turns, or a place that changes in every frame would be all that is made.
    fn job_priority(&self) -> Priority {
        match self.is_held {
            true => self.priority.class.ranked(u32::MAX),
            false => self.priority,
        }
    }
}

pub struct Finished<K, T> {
    pub key: K,
    pub value: T,
    /// False if the key was outdated after its job was made. It is then made again.
    pub is_current: bool,
}

/// A key has one job at a time. Dropping the client cancels them all.
pub struct Client<K, T> {
    jobs: Jobs<K, T>,
    share: Share,
    items: FxHashMap<K, Item>,
    waiting: BTreeMap<(Priority, u64), K>,
    turns: u64,
    max_jobs: usize,
    is_loading: bool,
    /// The unfinished keys that were not needed yet, at the last dispatch.
    prefetched: usize,
}

impl<K: Copy + Eq + Hash, T: Send + 'static> Client<K, T> {
    /// `max_jobs` counts those whose results have not been taken, and so bounds their memory.
    pub fn new(streamer: &Streamer, max_jobs: usize) -> Self {
        Self {
            jobs: Jobs::new(streamer),
            share: Share::new(streamer),
            items: FxHashMap::default(),
            waiting: BTreeMap::new(),
            turns: 0,
            max_jobs,
            is_loading: false,
            prefetched: 0,
        }
    }

    pub fn is_current(&self, key: K) -> bool {
        (self.items.get(&key)).is_some_and(|item| item.state == State::Current)
    }

    pub fn is_settled(&self) -> bool {
        self.unfinished_count() == 0
    }

    /// Whether a large part of what is needed is missing, as at the start or after a teleport.
    pub fn is_loading(&self) -> bool {
        self.is_loading
    }

    pub fn unfinished_count(&self) -> usize {
        self.waiting.len() + self.jobs.outstanding().len()
    }

    /// The keys that are not current.
    pub fn unfinished(&self) -> impl Iterator<Item = K> {
        self.waiting.values().copied().chain(self.started())
    }

    /// The keys that have a job.
    pub fn started(&self) -> impl Iterator<Item = K> {
        self.jobs.outstanding().copied()
    }

    /// Adds a key, or changes its priority.
    pub fn want(&mut self, key: K, priority: Priority) {
        let Some(item) = self.items.get_mut(&key) else {
            self.insert(key, priority, false);
            return self.wait(key);
        };
        let old = item.job_priority();
        item.priority = priority;
        let new = item.job_priority();
        match item.state {
            State::Waiting(turn) if old != new => {
                self.waiting.remove(&(old, turn));
                self.waiting.insert((new, turn), key);
            }
            State::Started { job, .. } if old != new => self.jobs.set_priority(job, new),
            _ => {}
        }
    }

    /// Forgets a key and cancels its job. Gives a current result that had not been taken.
    pub fn release(&mut self, key: K) -> Option<T> {
        let item = self.items.remove(&key)?;
        match item.state {
            State::Waiting(turn) => self.waiting.remove(&(item.job_priority(), turn)).and(None),
            State::Started { job, is_outdated } => self.jobs.cancel(job).filter(|_| !is_outdated),
            State::Current => None,
        }
    }

    /// Releases the keys that are not kept, and gives those of which the owner has had a result.
    pub fn evict(&mut self, keeps: impl Fn(K) -> bool) -> Vec<K> {
        let unkept = self.items.iter().filter(|(key, _)| !keeps(**key));
        let mut held = Vec::new();
        for (key, is_held) in Vec::from_iter(unkept.map(|(&key, item)| (key, item.is_held))) {
            self.release(key);
            held.extend(is_held.then_some(key));
        }
        held
    }

    /// Has a key made again, if it is wanted. A job that it has is finished first: ground that
    /// changes in every frame would otherwise never be shown.
    pub fn outdate(&mut self, key: K) {
        match self.items.get_mut(&key).map(|item| &mut item.state) {
            Some(State::Started { is_outdated, .. }) => *is_outdated = true,
            Some(State::Current) => self.wait(key),
            _ => {}
        }
    }

    /// Outdates the keys whose jobs read `dirty`, as they read `reach` beyond their own area.
    pub fn invalidate(&mut self, dirty: Area, reach: f64, area_of: impl Fn(K) -> Option<Area>) {
        let dirty = dirty.grown(reach);
        let is_touched = |&key: &K| area_of(key).is_some_and(|area| area.overlaps(dirty));
        let mut touched = Vec::from_iter(self.items.keys().copied().filter(is_touched));
        // They are renewed in this order.
        touched.sort_by_key(|key| self.items[key].priority);
        touched.into_iter().for_each(|key| self.outdate(key));
    }

    /// Whether [`Self::dispatch`] would start a job.
    pub fn can_dispatch(&mut self) -> bool {
        for key in self.jobs.take_failed() {
            self.wait(key);
        }
        !self.waiting.is_empty() && self.jobs.outstanding().len() < self.max_jobs
    }

    /// Starts the jobs that `job_for` gives for the keys that need one, most urgent first.
    pub fn dispatch<Job>(&mut self, mut job_for: impl FnMut(K) -> Job)
    where
        Job: FnOnce() -> T + Send + 'static,
    {
        let least = match self.is_loading {
            true => 0,
            false => SMALLEST_LOAD.max(self.items.len() / 3),
        };
        let ahead = (Class::Prefetch.ranked(0), 0)..;
        let is_ahead = |key: &K| self.items[key].priority.class >= Class::Prefetch;
        self.prefetched =
            self.waiting.range(ahead).count() + self.started().filter(is_ahead).count();
        self.is_loading = self.unfinished_count() - self.prefetched > least;
        while self.can_dispatch()
            && let Some((_, &key)) = self.waiting.first_key_value()
        {
            self.dispatch_one(job_for(key));
        }
    }

    /// Starts `job` for the most urgent key, once [`Self::can_dispatch`] has said that there is one.
    pub fn dispatch_one(&mut self, job: impl FnOnce() -> T + Send + 'static) {
        if let Some((_, key)) = self.waiting.pop_first()
            && let Some(item) = self.items.get_mut(&key)
        {
            item.state = State::Started {
                job: self.jobs.spawn(key, item.job_priority(), job),
                is_outdated: false,
            };
        }
    }

    /// Hands `install` the results that this frame has time for.
    pub fn receive(&mut self, mut install: impl FnMut(Finished<K, T>)) {
        while self.has_result() && self.has_time() {
            let _timer = self.timer();
            self.take().into_iter().for_each(&mut install);
        }
    }

    pub fn has_result(&mut self) -> bool {
        self.jobs.has_result()
    }

    /// See [`Share::allows`].
    pub fn has_time(&self) -> bool {
        self.share.allows(match self.is_loading {
            true => Backlog::Loading,
            // What is not needed yet can be spread over more frames.
            false => Backlog::Steps(
                self.unfinished_count()
                    .saturating_sub(self.prefetched * 3 / 4),
            ),
        })
    }

    /// Its part of the frame, for an owner with more to do than its results.
    pub fn share(&self) -> &Share {
        &self.share
    }

    /// See [`Share::timer`].
    pub fn timer(&self) -> Timer {
        self.share.timer()
    }

    /// The next result, for an owner that installs several in one step.
    pub fn take(&mut self) -> Option<Finished<K, T>> {
        let (key, value) = self.jobs.take()?;
        let item = self.items.get_mut(&key)?;
        let state = std::mem::replace(&mut item.state, State::Current);
        item.is_held = true;
        let is_current = matches!(state, State::Started { is_outdated, .. } if !is_outdated);
        if !is_current {
            self.wait(key);
        }
        self.is_loading &= !self.is_settled();
        Some(Finished {
            key,
            value,
            is_current,
        })
    }

    /// For a key that cannot wait: its job's result if that has come, or else that of `make`.
    pub fn make_now(&mut self, key: K, priority: Priority, make: impl FnOnce() -> T) -> T {
        let value = self.release(key).unwrap_or_else(make);
        self.insert(key, priority, true);
        value
    }

    fn insert(&mut self, key: K, priority: Priority, is_held: bool) {
        let item = Item {
            priority,
            state: State::Current,
            is_held,
        };
        self.items.insert(key, item);
    }

    fn wait(&mut self, key: K) {
        if let Some(item) = self.items.get_mut(&key) {
            self.turns += 1;
            item.state = State::Waiting(self.turns);
            self.waiting.insert((item.job_priority(), self.turns), key);
        }
    }
}
