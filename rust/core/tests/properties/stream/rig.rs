//! A streamer whose workers and clock move only when a test says so.

use std::hash::Hash;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use terrain_core::stream::{Client, Clock, Executor, Streamer, Task};

#[derive(Clone, Default)]
pub struct Time(Arc<Mutex<(Duration, u64)>>);

impl Clock for Time {
    fn now(&self) -> Duration {
        self.0.lock().unwrap().0
    }

    fn frame(&self) -> u64 {
        self.0.lock().unwrap().1
    }
}

#[derive(Clone, Default)]
struct Workers {
    threads: usize,
    tasks: Arc<Mutex<Vec<Task>>>,
    jobs_run: Arc<AtomicUsize>,
}

impl Executor for Workers {
    fn threads(&self) -> usize {
        self.threads
    }

    fn spawn(&self, task: Task) {
        let mut tasks = self.tasks.lock().unwrap();
        tasks.push(task);
        assert!(tasks.len() <= self.threads, "more runners than threads");
    }

    fn before_job(&self) {
        self.jobs_run.fetch_add(1, Ordering::Relaxed);
    }
}

pub struct Rig {
    pub streamer: Streamer,
    workers: Workers,
    time: Time,
}

impl Rig {
    pub fn new(threads: usize) -> Self {
        let workers = Workers {
            threads,
            ..Workers::default()
        };
        let time = Time::default();
        Self {
            streamer: Streamer::new(workers.clone(), time.clone()),
            workers,
            time,
        }
    }

    pub fn jobs_run(&self) -> usize {
        self.workers.jobs_run.load(Ordering::Relaxed)
    }

    /// Gives one of the busy workers, if there is any, a turn.
    pub fn run(&self, choice: usize) {
        let mut tasks = self.workers.tasks.lock().unwrap();
        if let Some(index) = choice.checked_rem(tasks.len()) {
            let task = tasks.remove(index);
            drop(tasks);
            task();
        }
    }

    pub fn run_all(&self) {
        while !self.workers.tasks.lock().unwrap().is_empty() {
            self.run(0);
        }
    }

    /// Gives the keys that were made.
    pub fn settle<K: Copy + Eq + Hash>(&self, client: &mut Client<K, ()>) -> Vec<K> {
        let mut keys = Vec::new();
        while !client.is_settled() {
            client.dispatch(|_| || ());
            self.run_all();
            let before = keys.len();
            client.receive(|it| keys.push(it.key));
            assert!(keys.len() > before, "it is stuck");
        }
        keys
    }

    pub fn now(&self) -> Duration {
        self.time.now()
    }

    pub fn pass(&self, time: Duration) {
        self.time.0.lock().unwrap().0 += time;
    }

    pub fn next_frame(&self) {
        self.pass(Duration::from_millis(16));
        self.time.0.lock().unwrap().1 += 1;
    }
}
