//! A texture whose pixels any thread can ask for, though only the main one can read them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use godot::classes::{Engine, Texture2D};
use godot::init::is_main_thread;
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::ground::LazyPicture;
use terrain_core::memo;

use crate::binding::connection::Connection;
use crate::binding::deferred;
use crate::binding::freshness::gradient_of;
use crate::binding::problems::Problems;
use crate::binding::settings::Shared;
use crate::binding::threads::Portable;
use crate::resources::ground_layer::is_overdue;
use crate::servers::pixels::{Pixels, is_live};

/// The time between two readings of a live texture, as each waits for the GPU.
const LIVE_PAUSE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct MapProperty(Arc<Map>);

#[derive(Default)]
struct Map {
    is_eager: bool,
    texture: Shared<Option<Gd<Texture2D>>>,
    /// Counts the changes of the texture, and those inside it.
    revision: Shared<u64>,
    /// Connections to the texture and to its gradient.
    watches: Mutex<Portable<[Option<Connection>; 2]>>,
    /// The pixels of `texture`. Locked while that or the revision changes.
    pixels: Mutex<Option<Reading>>,
    /// `None` unless the texture is live.
    last_look: Mutex<Option<Look>>,
    /// Whether an export has left out its pixels, and that has not been said yet.
    is_stripped: AtomicBool,
}

#[derive(Default)]
struct Look {
    time: Option<Instant>,
    frames_drawn: i32,
    bytes: Portable<PackedByteArray>,
}

/// Pixels, and the revision that they were read at.
type Reading = (Arc<LazyPicture>, u64);

fn reading(pixels: Option<Pixels>, revision: u64) -> Reading {
    // Another thread may have given up, and then the next caller must try again.
    let is_final = pixels.is_some() || is_main_thread();
    let picture = LazyPicture::new(Box::new(|| pixels?.picture(None)));
    (
        Arc::new(picture),
        if is_final { revision } else { u64::MAX },
    )
}

impl Map {
    /// The pixels as they were last read, and whether the texture is still the same.
    fn known(&self) -> Option<(Arc<LazyPicture>, bool)> {
        let pixels = self.pixels.lock();
        let revision = self.revision.get();
        pixels.clone().map(|(it, seen)| (it, seen == revision))
    }

    fn watch(self: &Arc<Self>, texture: Option<&Gd<Texture2D>>) {
        let this = Arc::downgrade(self);
        let on_change = move |_: &[&Variant]| {
            this.upgrade().inspect(|it| it.change(it.texture.get()));
        };
        let gradient = texture.and_then(gradient_of);
        let [outer, inner] = &mut self.watches.lock().0;
        Connection::follow(outer, texture, "changed", on_change.clone());
        Connection::follow(inner, gradient.as_ref(), "changed", on_change);
    }

    /// Takes another texture, or notes a change in the same one.
    fn change(self: &Arc<Self>, texture: Option<Gd<Texture2D>>) {
        self.watch(texture.as_ref());
        let is_stripped = (texture.as_ref()).is_some_and(|it| it.is_class("PlaceholderTexture2D"));
        self.is_stripped.store(is_stripped, Ordering::Relaxed);
        *self.last_look.lock() = (texture.as_ref().is_some_and(is_live)).then(Look::default);
        // While a scene is being made, a viewport's texture has no viewport yet.
        let readable =
            (texture.as_ref()).filter(|it| self.is_eager && is_main_thread() && !is_live(it));
        let pixels = readable.map(Pixels::of);
        self.announce(texture, pixels);
    }

    /// Notes a change in a live texture, if there is one.
    fn look(&self) {
        let texture = self.texture.get();
        let Some(pixels) = texture.as_ref().and_then(Pixels::of) else {
            return;
        };
        let bytes = pixels.bytes();
        let replace = |it: &mut Look| std::mem::replace(&mut it.bytes.0, bytes.clone());
        let last = self.last_look.lock().as_mut().map(replace);
        if last.is_some_and(|it| it.as_slice() != bytes.as_slice()) {
            self.announce(texture, Some(Some(pixels)));
        }
    }

    /// `read` is what the texture gave, if it was asked.
    fn announce(&self, texture: Option<Gd<Texture2D>>, read: Option<Option<Pixels>>) {
        let revision = self.revision.get() + 1;
        let reading = read.map(|it| reading(it, revision));
        let mut pixels = self.pixels.lock();
        if reading.is_some() || texture != self.texture.get() {
            *pixels = reading;
        }
        self.texture.set(texture);
        self.revision.set(revision);
    }
}

impl MapProperty {
    /// One that is read at each change, for queries that cannot wait for the main thread.
    pub fn eager() -> Self {
        Self(Arc::new(Map {
            is_eager: true,
            ..Map::default()
        }))
    }

    pub fn get(&self) -> Option<Gd<Texture2D>> {
        self.0.texture.get()
    }

    pub fn set(&self, texture: Option<Gd<Texture2D>>) {
        self.0.change(texture);
    }

    /// Another thread waits for the main one, unless the pixels have been read since they changed.
    pub fn picture(&self) -> Option<Arc<LazyPicture>> {
        let (revision, texture) = (self.0.revision.get(), self.get()?);
        if let Some((picture, true)) = self.0.known() {
            return Some(picture);
        }
        let reading = reading(Pixels::fetch(&texture), revision);
        let mut pixels = self.0.pixels.lock();
        if self.0.revision.get() == revision {
            *pixels = Some(reading.clone());
        }
        Some(reading.0)
    }

    /// For those who need the pixels. A live texture that is only drawn is never read back.
    pub fn catch_up(&self) {
        if self.0.is_stripped.load(Ordering::Relaxed)
            && self.0.is_stripped.swap(false, Ordering::Relaxed)
        {
            godot_error!(
                "A terrain's map is only a placeholder, so ground layers and plants differ from a client's. Import it as Lossless, with Fix Alpha Border and Detect 3D off, and a server's export keeps it."
            );
        }
        let mut guard = self.0.last_look.lock();
        let is_due = |it: &&mut Look| it.time.is_none_or(|it| it.elapsed() >= LIVE_PAUSE);
        let Some(last) = guard.as_mut().filter(is_due) else {
            return;
        };
        let frames_drawn = Engine::singleton().get_frames_drawn();
        if std::mem::replace(&mut last.frames_drawn, frames_drawn) == frames_drawn {
            return;
        }
        last.time = Some(Instant::now());
        drop(guard);
        let map = self.0.clone();
        match is_main_thread() {
            true => map.look(),
            false => deferred::run(move || map.look()),
        }
    }

    /// Comes before [`Self::picture_at_once`], outside the memo.
    pub fn fetch_if_unknown(&self) {
        if !is_main_thread() && self.0.known().is_none() {
            self.picture();
        }
    }

    /// [`Self::picture`] for a memo, in which no thread may wait for the main one.
    pub fn picture_at_once(&self) -> Option<Arc<LazyPicture>> {
        if is_main_thread() {
            return self.picture();
        }
        let known = self.0.known();
        if known.as_ref().is_none_or(|(_, is_current)| !is_current) {
            memo::stale_for(godot::sys::main_thread_id());
        }
        Some(known?.0)
    }

    pub fn usable(&self, property: &str, problems: &mut Problems) -> Option<Gd<Texture2D>> {
        let (texture, _revision) = (self.get()?, self.0.revision.get());
        if texture.get_width() == 0 && is_overdue(&texture) {
            problems.add(format!(
                "{property} has no pixels, and is left out. Check its file."
            ));
            return None;
        }
        Some(texture)
    }
}
