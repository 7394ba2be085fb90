//! Work for the pointer, which does not wait behind the streamer's queue.

use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::task::Poll;

use crate::platform::workers;

/// A job on a worker. Its result is `None` if it has panicked.
pub struct Errand<T>(Receiver<T>);

impl<T: Send + 'static> Errand<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        // Its owner may have lost interest.
        workers::pool().spawn(move || _ = sender.send(work()));
        Self(receiver)
    }

    pub fn poll(&self) -> Poll<Option<T>> {
        match self.0.try_recv() {
            Err(TryRecvError::Empty) => Poll::Pending,
            result => Poll::Ready(result.ok()),
        }
    }

    pub fn wait(&self) -> Option<T> {
        self.0.recv().ok()
    }
}
