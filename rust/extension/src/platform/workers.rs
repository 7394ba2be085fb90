//! The threads that do everything slow, and the streamer that feeds them.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use godot::classes::Engine;
use godot::obj::Singleton;
use rayon::{ThreadPool, ThreadPoolBuilder};
use terrain_core::stream::{self, Class, Clock, PoolExecutor, Streamer};

/// A pool of our own, because rayon's global one cannot be joined before the library unloads.
static POOL: Mutex<Option<Pool>> = Mutex::new(None);

struct Pool {
    workers: Arc<ThreadPool>,
    threads: Vec<JoinHandle<()>>,
    streamer: Streamer,
}

struct EngineClock(Instant);

impl Clock for EngineClock {
    fn now(&self) -> Duration {
        self.0.elapsed()
    }

    fn frame(&self) -> u64 {
        Engine::singleton().get_process_frames()
    }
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
    let workers = Arc::new(workers);
    let executor = PoolExecutor {
        pool: Arc::downgrade(&workers),
        before_job: || {
            #[cfg(debug_assertions)]
            faults::strike();
        },
    };
    Pool {
        workers,
        threads,
        streamer: Streamer::new(executor, EngineClock(Instant::now())),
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

pub fn streamer() -> Streamer {
    let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    pool.get_or_insert_with(start).streamer.clone()
}

/// Waits for the workers to end, so that none runs code that is being unloaded.
pub fn join() {
    let pool = POOL.lock().unwrap_or_else(PoisonError::into_inner).take();
    if let Some(Pool {
        workers, threads, ..
    }) = pool
    {
        drop(workers);
        for thread in threads {
            // A worker's panic is already in the log.
            let _ = thread.join();
        }
    }
}

/// Background work that has no keys. Dropping it cancels the jobs that have not started.
///
/// A job that panics stays outstanding until [`Self::has_failed`] has told of it.
pub struct Jobs<T>(Option<stream::Jobs<(), T>>);

impl<T> Default for Jobs<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Jobs<T> {
    pub fn spawn(&mut self, job: impl FnOnce() -> T + Send + 'static) {
        self.spawn_as(Class::Resources, job);
    }

    /// For a job that starts only when no other is waiting.
    pub fn spawn_idle(&mut self, job: impl FnOnce() -> T + Send + 'static) {
        self.spawn_as(Class::Idle, job);
    }

    fn spawn_as(&mut self, class: Class, job: impl FnOnce() -> T + Send + 'static) {
        let jobs = self.0.get_or_insert_with(|| stream::Jobs::new(&streamer()));
        jobs.spawn((), class.ranked(0), job);
    }

    /// The next finished result. Never waits.
    pub fn take(&mut self) -> Option<T> {
        Some(self.0.as_mut()?.take()?.1)
    }

    /// True once, when it is time to ask for a failed job again.
    pub fn has_failed(&mut self) -> bool {
        (self.0.as_mut()).is_some_and(|jobs| !jobs.take_failed().is_empty())
    }

    /// Jobs whose results have not been taken yet.
    pub fn outstanding(&self) -> usize {
        self.0.as_ref().map_or(0, |jobs| jobs.outstanding().len())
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
