//! Shares jobs between the calling thread, which alone may read the file, and a few workers.

use std::panic::resume_unwind;
use std::sync::mpsc::{Receiver, TrySendError, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::error::Result;

/// Runs every job until one fails. Each thread has a `State`, and at most three jobs a thread exist
/// at a time. The workers have ended on return, and a panic in one goes on in the caller.
pub(super) fn run<Job: Send, State: Default>(
    most_workers: usize,
    mut next_job: impl FnMut() -> Result<Option<Job>>,
    work: impl Fn(&mut State, Job) -> Result<()> + Sync,
) -> Result<()> {
    let count = match most_workers {
        0 => 0,
        most => thread::available_parallelism().map_or(0, |cores| most.min(cores.get() - 1)),
    };
    let serve = |queue: &Mutex<Receiver<Job>>| {
        let mut state = State::default();
        let mut jobs = std::iter::from_fn(|| queue.lock().ok()?.recv().ok());
        jobs.try_for_each(|job| work(&mut state, job))
    };
    thread::scope(|scope| {
        let (sender, receiver) = sync_channel(count * 2);
        let queue = Arc::new(Mutex::new(receiver));
        // Where the system starts no thread, the queue closes and the caller does it all.
        let start = |queue: Arc<_>| {
            let worker = thread::Builder::new().name("terrain TIFF".into());
            worker.spawn_scoped(scope, move || serve(&queue)).ok()
        };
        let workers: Vec<_> = std::iter::repeat_n(queue, count)
            .filter_map(start)
            .collect();

        let mut state = State::default();
        let mut lead = || {
            // A worker ends early only by failing.
            while !workers.iter().any(|worker| worker.is_finished())
                && let Some(job) = next_job()?
            {
                if let Err(TrySendError::Full(job) | TrySendError::Disconnected(job)) =
                    sender.try_send(job)
                {
                    work(&mut state, job)?;
                }
            }
            Ok(())
        };
        let outcome = lead();
        drop(sender);
        let outcomes = workers.into_iter().map(|worker| worker.join());
        let outcomes = outcomes.map(|it| it.unwrap_or_else(|panic| resume_unwind(panic)));
        outcomes.fold(outcome, Result::and)
    })
}
