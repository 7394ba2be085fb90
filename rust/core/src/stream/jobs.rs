//! One owner's jobs, from the queue to their results.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::{JobId, Priority, Streamer};

/// The wait before work that has panicked is tried again. It doubles, so the log stays readable.
pub const FIRST_PAUSE: Duration = Duration::from_millis(250);
pub const LONGEST_PAUSE: Duration = Duration::from_secs(16);

/// Dropping it cancels the jobs that have not started.
///
/// A job that panics stays outstanding until its owner takes its key back, to ask for it again.
pub struct Jobs<K, T> {
    streamer: Streamer,
    sender: Sender<(JobId, Option<T>)>,
    receiver: Receiver<(JobId, Option<T>)>,
    /// Each job's key, and its result once that has come.
    outstanding: FxHashMap<JobId, (K, Option<T>)>,
    /// These two may still name jobs that have been cancelled.
    finished: VecDeque<JobId>,
    failed: Vec<JobId>,
    retry_at: Duration,
    pause: Duration,
}

impl<K, T: Send + 'static> Jobs<K, T> {
    pub fn new(streamer: &Streamer) -> Self {
        let (sender, receiver) = channel();
        Self {
            streamer: streamer.clone(),
            sender,
            receiver,
            outstanding: FxHashMap::default(),
            finished: VecDeque::new(),
            failed: Vec::new(),
            retry_at: Duration::ZERO,
            pause: FIRST_PAUSE,
        }
    }

    /// Jobs of one priority start in the order of these calls.
    pub fn spawn(
        &mut self,
        key: K,
        priority: Priority,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> JobId {
        let (id, sender, streamer) = (JobId::next(), self.sender.clone(), self.streamer.clone());
        self.outstanding.insert(id, (key, None));
        let task = move || {
            let result = catch_unwind(AssertUnwindSafe(|| {
                streamer.0.executor.before_job();
                job()
            }));
            // The owner may have gone while the job ran.
            let _ = sender.send((id, result.ok()));
        };
        self.streamer.submit(id, priority, Box::new(task));
        id
    }

    pub fn set_priority(&self, id: JobId, priority: Priority) {
        self.streamer.queue().set_priority(id, priority);
    }

    /// Gives the result, if there is one already. A job that is running ends unheard.
    pub fn cancel(&mut self, id: JobId) -> Option<T> {
        // Bound, so that what the job holds is freed after the lock is released.
        let _task = self.streamer.queue().remove(id);
        self.receive();
        self.outstanding.remove(&id)?.1
    }

    pub fn has_result(&mut self) -> bool {
        self.receive();
        let is_cancelled = |id: &mut JobId| !self.outstanding.contains_key(id);
        while self.finished.pop_front_if(is_cancelled).is_some() {}
        !self.finished.is_empty()
    }

    /// The next result. Never waits.
    pub fn take(&mut self) -> Option<(K, T)> {
        let id = self.has_result().then(|| self.finished.pop_front())??;
        let (key, result) = self.outstanding.remove(&id)?;
        Some((key, result?))
    }

    /// The keys of the jobs that have failed, when it is time to ask for them again.
    pub fn take_failed(&mut self) -> Vec<K> {
        self.receive();
        if self.failed.is_empty() || self.streamer.now() < self.retry_at {
            return Vec::new();
        }
        self.pause = LONGEST_PAUSE.min(2 * self.pause);
        let failed = self.failed.drain(..);
        (failed.filter_map(|id| Some(self.outstanding.remove(&id)?.0))).collect()
    }

    /// The keys of the jobs whose results have not been taken yet.
    pub fn outstanding(&self) -> impl ExactSizeIterator<Item = &K> {
        self.outstanding.values().map(|(key, _)| key)
    }

    fn receive(&mut self) {
        while let Ok((id, result)) = self.receiver.try_recv() {
            let Some((_, slot)) = self.outstanding.get_mut(&id) else {
                continue;
            };
            if result.is_some() {
                *slot = result;
                self.finished.push_back(id);
                continue;
            }
            if self.failed.is_empty() {
                self.retry_at = self.streamer.now() + self.pause;
            }
            self.failed.push(id);
        }
    }
}

impl<K, T> Drop for Jobs<K, T> {
    fn drop(&mut self) {
        for &id in self.outstanding.keys() {
            let _task = self.streamer.queue().remove(id);
        }
    }
}
