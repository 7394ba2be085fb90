//! The threads that do everything slow.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// A pool of our own, because rayon's global one cannot be joined before the library unloads.
static POOL: Mutex<Option<Pool>> = Mutex::new(None);

struct Pool {
    workers: Arc<ThreadPool>,
    threads: Vec<JoinHandle<()>>,
}

fn start() -> Pool {
    let mut threads = Vec::new();
    let workers = ThreadPoolBuilder::new()
        // The panic hook has logged it. Without a handler rayon would abort the game.
        .panic_handler(drop)
        .start_handler(|_| defer_to_the_game())
        .spawn_handler(|worker| {
            let thread = std::thread::Builder::new().name("terrain worker".into());
            threads.push(thread.spawn(|| worker.run())?);
            Ok(())
        })
        .build()
        .expect("the system starts threads");
    Pool {
        workers: Arc::new(workers),
        threads,
    }
}

/// Linux otherwise runs a woken worker at once, on the core of the main thread that woke it.
fn defer_to_the_game() {
    #[cfg(target_os = "linux")]
    // SAFETY: the pointer is to a live value, and 0 names this thread. A refusal changes nothing.
    unsafe {
        libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
    }
}

pub fn pool() -> Arc<ThreadPool> {
    let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    pool.get_or_insert_with(start).workers.clone()
}

/// Waits for the workers to end, so that none runs code that is being unloaded.
pub fn join() {
    let pool = POOL.lock().unwrap_or_else(PoisonError::into_inner).take();
    if let Some(Pool { workers, threads }) = pool {
        drop(workers);
        for thread in threads {
            // A worker's panic is already in the log.
            let _ = thread.join();
        }
    }
}

/// One owner's background work. Dropping it cancels the jobs that have not started.
pub struct Jobs<T> {
    /// `None` stands for a job that panicked, which would otherwise be awaited for ever.
    sender: Sender<Option<T>>,
    results: Receiver<Option<T>>,
    cancelled: Arc<AtomicBool>,
    outstanding: usize,
}

impl<T> Default for Jobs<T> {
    fn default() -> Self {
        let (sender, results) = channel();
        Self {
            sender,
            results,
            cancelled: Arc::default(),
            outstanding: 0,
        }
    }
}

impl<T: Send + 'static> Jobs<T> {
    /// Jobs start in the order of these calls.
    pub fn spawn(&mut self, job: impl FnOnce() -> T + Send + 'static) {
        let (sender, cancelled) = (self.sender.clone(), self.cancelled.clone());
        self.outstanding += 1;
        pool().spawn_fifo(move || {
            if !cancelled.load(Ordering::Relaxed) {
                // The owner may have gone while the job ran.
                let _ = sender.send(catch_unwind(AssertUnwindSafe(job)).ok());
            }
        });
    }

    /// The next finished result. Never waits.
    pub fn take(&mut self) -> Option<T> {
        self.results
            .try_iter()
            .inspect(|_| self.outstanding -= 1)
            .flatten()
            .next()
    }

    /// Jobs whose results have not been taken yet.
    pub fn outstanding(&self) -> usize {
        self.outstanding
    }
}

impl<T> Drop for Jobs<T> {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}
