//! The jobs that have not started, of all clients.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::{Class, Priority, Task};

/// Jobs that have waited this long get every other turn. Ground that changes in every frame would
/// otherwise keep plants and navigation waiting for ever.
pub const PATIENCE: Duration = Duration::from_millis(500);

/// An older job has a lesser one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(u64);

impl JobId {
    pub(super) fn next() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

struct Queued {
    priority: Priority,
    since: Duration,
    task: Task,
}

#[derive(Default)]
pub struct Queue {
    jobs: BTreeMap<JobId, Queued>,
    order: BTreeSet<(Priority, JobId)>,
    last_was_overdue: bool,
    runners: usize,
}

impl Queue {
    pub fn push(&mut self, id: JobId, priority: Priority, since: Duration, task: Task) {
        self.order.insert((priority, id));
        let job = Queued {
            priority,
            since,
            task,
        };
        self.jobs.insert(id, job);
    }

    pub fn pop(&mut self, now: Duration) -> Option<Task> {
        let oldest = (self.jobs.iter()).find(|(_, job)| job.priority.class != Class::Idle);
        let overdue =
            oldest.filter(|(_, job)| !self.last_was_overdue && now >= job.since + PATIENCE);
        self.last_was_overdue = overdue.is_some();
        let id = overdue.map_or(self.order.first()?.1, |(&id, _)| id);
        self.remove(id)
    }

    pub fn remove(&mut self, id: JobId) -> Option<Task> {
        let job = self.jobs.remove(&id)?;
        self.order.remove(&(job.priority, id));
        Some(job.task)
    }

    pub fn set_priority(&mut self, id: JobId, priority: Priority) {
        if let Some(job) = self.jobs.get_mut(&id) {
            self.order.remove(&(job.priority, id));
            self.order.insert((priority, id));
            job.priority = priority;
        }
    }

    /// Whether there was room for one.
    pub fn add_runner(&mut self, most: usize) -> bool {
        let has_room = self.runners < most;
        self.runners += usize::from(has_room);
        has_room
    }

    /// False if there is more for it to do.
    pub fn end_runner(&mut self) -> bool {
        self.runners -= usize::from(self.jobs.is_empty());
        self.jobs.is_empty()
    }
}
