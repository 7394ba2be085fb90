//! The one streamer: a priority queue of jobs for the workers, and a time budget for what the main
//! thread does with their results.
//!
//! A [`Client`] says which keys it wants and how urgently, and is handed each result when the
//! frame has time for it. [`Jobs`] is the layer below, for work that has no keys.

mod budget;
mod client;
mod executor;
mod jobs;
mod queue;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use budget::{Backlog, LOADING_BUDGET, STROKE_BUDGET, Share, TRAVEL_BUDGET, Timer};
pub use client::{Client, Finished};
pub use executor::{Executor, PoolExecutor, Task};
pub use jobs::{FIRST_PAUSE, Jobs, LONGEST_PAUSE};
pub use queue::{JobId, PATIENCE};

use budget::Budget;
use queue::Queue;

/// What a job is for, most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Collision,
    Ground,
    /// Textures and meshes that are made once.
    Resources,
    Plants,
    Navigation,
    Occluder,
    /// What is not needed yet.
    Prefetch,
    /// Runs only while nothing else waits.
    Idle,
}

/// The lesser runs first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Priority {
    pub class: Class,
    pub rank: u32,
}

impl Class {
    pub const fn ranked(self, rank: u32) -> Priority {
        Priority { class: self, rank }
    }
}

pub trait Clock: Send + Sync {
    /// Since any fixed moment.
    fn now(&self) -> Duration;
    /// Changes with each frame. Only the thread that spends the budget asks for it.
    fn frame(&self) -> u64;
}

/// A handle: its clones are the same streamer.
#[derive(Clone)]
pub struct Streamer(Arc<Shared>);

struct Shared {
    executor: Box<dyn Executor>,
    clock: Box<dyn Clock>,
    queue: Mutex<Queue>,
    budget: Mutex<Budget>,
}

impl Streamer {
    pub fn new(executor: impl Executor + 'static, clock: impl Clock + 'static) -> Self {
        Self(Arc::new(Shared {
            executor: Box::new(executor),
            clock: Box::new(clock),
            queue: Mutex::default(),
            budget: Mutex::default(),
        }))
    }

    fn now(&self) -> Duration {
        self.0.clock.now()
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        (self.0.queue.lock()).unwrap_or_else(PoisonError::into_inner)
    }

    fn budget(&self) -> MutexGuard<'_, Budget> {
        (self.0.budget.lock()).unwrap_or_else(PoisonError::into_inner)
    }

    fn submit(&self, id: JobId, priority: Priority, task: Task) {
        let (threads, now) = (self.0.executor.threads(), self.now());
        let needs_runner = {
            let mut queue = self.queue();
            queue.push(id, priority, now, task);
            queue.add_runner(threads)
        };
        if needs_runner {
            self.spawn_runner();
        }
    }

    /// A runner does one job and then hands over to another, so the executor never holds more
    /// than a task for each thread, and a job is chosen only when it can start.
    fn spawn_runner(&self) {
        let this = self.clone();
        self.0.executor.spawn(Box::new(move || {
            let now = this.now();
            let next = this.queue().pop(now);
            if let Some(task) = next {
                task();
            }
            let has_ended = this.queue().end_runner();
            if !has_ended {
                this.spawn_runner();
            }
        }));
    }
}
