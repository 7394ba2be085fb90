//! The threads that do everything slow.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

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

/// The wait before work that has panicked is tried again. It doubles, so the log stays readable.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(16);

/// One owner's background work. Dropping it cancels the jobs that have not started.
///
/// A job that panics stays outstanding until its owner takes its key back, to ask for it again.
pub struct Jobs<T, Key = ()> {
    sender: Sender<Result<T, Key>>,
    results: Receiver<Result<T, Key>>,
    cancelled: Arc<AtomicBool>,
    outstanding: usize,
    failed: Vec<Key>,
    /// When the first of those failed, and how long they wait from then.
    failed_at: Instant,
    pause: Duration,
}

impl<T, Key> Default for Jobs<T, Key> {
    fn default() -> Self {
        let (sender, results) = channel();
        Self {
            sender,
            results,
            cancelled: Arc::default(),
            outstanding: 0,
            failed: Vec::new(),
            failed_at: Instant::now(),
            pause: FIRST_PAUSE,
        }
    }
}

impl<T: Send + 'static> Jobs<T> {
    pub fn spawn(&mut self, job: impl FnOnce() -> T + Send + 'static) {
        self.spawn_for((), job);
    }

    /// True once, when it is time to ask for a failed job again.
    pub fn has_failed(&mut self) -> bool {
        !self.take_failed().is_empty()
    }
}

impl<T: Send + 'static, Key: Send + 'static> Jobs<T, Key> {
    /// Jobs start in the order of these calls.
    pub fn spawn_for(&mut self, key: Key, job: impl FnOnce() -> T + Send + 'static) {
        let (sender, cancelled) = (self.sender.clone(), self.cancelled.clone());
        self.outstanding += 1;
        pool().spawn_fifo(move || {
            if !cancelled.load(Ordering::Relaxed) {
                let result = catch_unwind(AssertUnwindSafe(|| {
                    #[cfg(debug_assertions)]
                    faults::strike();
                    job()
                }));
                // The owner may have gone while the job ran.
                let _ = sender.send(result.map_err(|_| key));
            }
        });
    }

    /// The next finished result. Never waits.
    pub fn take(&mut self) -> Option<T> {
        loop {
            match self.results.try_recv().ok()? {
                Ok(result) => {
                    self.outstanding -= 1;
                    return Some(result);
                }
                Err(key) => {
                    if self.failed.is_empty() {
                        self.failed_at = Instant::now();
                    }
                    self.failed.push(key);
                }
            }
        }
    }

    /// The jobs that [`Self::take`] has found to have failed, when it is time to ask for them again.
    pub fn take_failed(&mut self) -> Vec<Key> {
        if self.failed.is_empty() || self.failed_at.elapsed() < self.pause {
            return Vec::new();
        }
        self.pause = LONGEST_PAUSE.min(2 * self.pause);
        self.outstanding -= self.failed.len();
        std::mem::take(&mut self.failed)
    }

    /// Jobs whose results have not been taken yet.
    pub fn outstanding(&self) -> usize {
        self.outstanding
    }
}

impl<T, Key> Drop for Jobs<T, Key> {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

/// Lets tests make jobs panic. Only development builds have it.
#[cfg(debug_assertions)]
mod faults {
    use std::sync::atomic::{AtomicBool, Ordering};

    use godot::prelude::*;

    static FAILING: AtomicBool = AtomicBool::new(false);

    #[derive(GodotClass)]
    #[class(tool, init, internal, base = Object, rename = _TerrainFaults)]
    struct Faults {}

    #[godot_api]
    impl Faults {
        #[func]
        fn fail_jobs(failing: bool) {
            FAILING.store(failing, Ordering::Relaxed);
        }
    }

    pub fn strike() {
        if FAILING.load(Ordering::Relaxed) {
            std::panic::resume_unwind(Box::new(()));
        }
    }
}
