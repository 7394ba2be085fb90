//! Values that are made again only after something that they were made from has changed.
//!
//! While a [`Memo`] makes its value, each [`Notifier`] that is read remembers it. A change then only
//! marks those memos, and the memos that read them, as stale. It calls nothing, so a setter never
//! runs into an object that is borrowed.

#[cfg(test)]
mod tests;
mod tile_cache;
mod version;

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::thread::{self, ThreadId};

use parking_lot::{Mutex, ReentrantMutex, RwLock};

pub use tile_cache::TileCache;
pub use version::{Digest, Version};

/// An input whose changes come with no notice.
pub trait Polled: Send + Sync {
    /// Looks for a change, and tells its own [`Notifier`] of one.
    fn poll(&self);
}

/// What is known of one run of a memo's `make`: whether its value is stale, and who has read it.
#[derive(Default)]
struct Reading {
    is_stale: AtomicBool,
    /// A thread for which it is stale already.
    stale_for: OnceLock<ThreadId>,
    readers: Notifier,
    polled: Mutex<Vec<Weak<dyn Polled>>>,
}

thread_local! {
    // With no destructor, which would outlive the library in the engine's threads.
    static READING: Cell<ManuallyDrop<Option<Arc<Reading>>>> = const { Cell::new(ManuallyDrop::new(None)) };
}

fn replace_reading(reading: Option<Arc<Reading>>) -> Option<Arc<Reading>> {
    ManuallyDrop::into_inner(READING.replace(ManuallyDrop::new(reading)))
}

/// Calls `act` if a memo is making its value on this thread.
#[inline]
fn with_reading(act: impl FnOnce(&Arc<Reading>)) {
    if let Some(reading) = replace_reading(None) {
        act(&reading);
        replace_reading(Some(reading));
    }
}

/// Puts the outer reading back, also after a panic.
struct Scope(Option<Arc<Reading>>);

impl Drop for Scope {
    fn drop(&mut self) {
        replace_reading(self.0.take());
    }
}

/// Has [`Memo::poll`] look at `input`, for the value that is being made.
pub fn poll_later(input: Weak<dyn Polled>) {
    with_reading(|reading| reading.poll_later(input));
}

/// Marks the value that is being made as stale for `thread` alone, which will make it again.
pub fn stale_for(thread: ThreadId) {
    with_reading(|reading| reading.mark_stale_for(thread));
}

impl Reading {
    fn poll_later(&self, input: Weak<dyn Polled>) {
        let mut polled = self.polled.lock();
        if !polled.iter().any(|it| it.ptr_eq(&input)) {
            polled.push(input);
        }
    }

    fn mark_stale(&self) {
        self.is_stale.store(true, Ordering::SeqCst);
        self.readers.notify();
    }

    fn mark_stale_for(&self, thread: ThreadId) {
        if *self.stale_for.get_or_init(|| thread) != thread {
            self.mark_stale();
        }
    }

    #[inline]
    fn is_current(&self) -> bool {
        if self
            .stale_for
            .get()
            .is_some_and(|&it| it == thread::current().id())
        {
            self.mark_stale();
        }
        !self.is_stale.load(Ordering::SeqCst)
    }

    /// Makes the value that is being made depend on all that this one did.
    #[inline]
    fn pass_on(&self) {
        with_reading(|outer| {
            self.readers.add(outer);
            let inputs = self.polled.lock().clone();
            inputs.into_iter().for_each(|it| outer.poll_later(it));
            self.stale_for
                .get()
                .inspect(|&&it| outer.mark_stale_for(it));
            if self.is_stale.load(Ordering::SeqCst) {
                outer.mark_stale();
            }
        });
    }
}

/// Stands beside an input. Subscribe before reading that, and notify after changing it.
#[derive(Default)]
pub struct Notifier(Mutex<Vec<Weak<Reading>>>);

impl Notifier {
    /// Does nothing unless a memo is making its value.
    #[inline]
    pub fn subscribe(&self) {
        with_reading(|reading| self.add(reading));
    }

    fn add(&self, reading: &Arc<Reading>) {
        let mut readings = self.0.lock();
        readings.retain(|it| it.strong_count() > 0 && it.as_ptr() != Arc::as_ptr(reading));
        readings.push(Arc::downgrade(reading));
    }

    pub fn notify(&self) {
        // Under the lock, so that no notice returns while another is still on its way up.
        let mut readings = self.0.lock();
        for reading in readings.drain(..).filter_map(|it| it.upgrade()) {
            reading.mark_stale();
        }
    }
}

/// Any thread may ask it. One makes the value while the others wait for that.
pub struct Memo<T> {
    made: RwLock<Option<(T, Arc<Reading>)>>,
    making: ReentrantMutex<()>,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self {
            made: RwLock::default(),
            making: ReentrantMutex::default(),
        }
    }
}

impl<T: Clone> Memo<T> {
    /// `make` is given the last value.
    #[inline]
    pub fn get(&self, make: impl FnOnce(Option<T>) -> T) -> T {
        self.current().unwrap_or_else(|| self.make(make))
    }

    #[inline]
    fn current(&self) -> Option<T> {
        let made = self.made.read();
        let (value, reading) = made.as_ref().filter(|it| it.1.is_current())?;
        reading.pass_on();
        Some(value.clone())
    }

    #[cold]
    fn make(&self, make: impl FnOnce(Option<T>) -> T) -> T {
        let _making = self.making.lock();
        if let Some(value) = self.current() {
            return value;
        }
        let (reading, last) = (Arc::<Reading>::default(), self.last());
        let scope = Scope(replace_reading(Some(reading.clone())));
        let value = make(last);
        drop(scope);
        reading.pass_on();
        // Dropped outside the lock.
        let _old = self.made.write().replace((value.clone(), reading));
        value
    }

    /// The last value, however stale it is.
    pub fn last(&self) -> Option<T> {
        self.made.read().as_ref().map(|it| it.0.clone())
    }

    /// Runs `change` so that no value is made from only a part of it.
    pub fn change_inputs<R>(&self, change: impl FnOnce() -> R) -> R {
        let _making = self.making.lock();
        change()
    }

    /// Looks at the inputs that give no notice.
    pub fn poll(&self) {
        let reading = self.made.read().as_ref().map(|it| it.1.clone());
        let inputs = reading
            .map(|it| it.polled.lock().clone())
            .unwrap_or_default();
        inputs
            .iter()
            .filter_map(Weak::upgrade)
            .for_each(|it| it.poll());
    }
}
