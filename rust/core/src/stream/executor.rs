//! Where jobs run.

use std::sync::Weak;

use rayon::ThreadPool;

pub type Task = Box<dyn FnOnce() + Send>;

pub trait Executor: Send + Sync {
    /// It is never given more tasks at once than this.
    fn threads(&self) -> usize;
    fn spawn(&self, task: Task);
    /// Runs at the start of each job, and fails the job if it panics.
    fn before_job(&self) {}
}

/// Shares a pool with callers of `install`. Once the pool has gone, no more jobs start.
pub struct PoolExecutor {
    pub pool: Weak<ThreadPool>,
    pub before_job: fn(),
}

impl Executor for PoolExecutor {
    fn threads(&self) -> usize {
        (self.pool.upgrade()).map_or(0, |pool| pool.current_num_threads())
    }

    fn spawn(&self, task: Task) {
        if let Some(pool) = self.pool.upgrade() {
            // A worker prefers the tasks that it has spawned, so those from outside get a turn first.
            pool.yield_now();
            pool.spawn(task);
        }
    }

    fn before_job(&self) {
        (self.before_job)();
    }
}
