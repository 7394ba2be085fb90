//! A texture whose pixels any thread can ask for, though only the main one can read them.

use std::sync::Arc;

use godot::classes::Texture2D;
use godot::init::is_main_thread;
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::ground::LazyPicture;
use terrain_core::memo;

use crate::binding::connection::{Connection, gradient_of};
use crate::binding::problems::Problems;
use crate::binding::settings::Shared;
use crate::binding::threads::Portable;
use crate::resources::ground_layer::is_overdue;
use crate::servers::pixels::Pixels;

#[derive(Default)]
pub struct MapProperty(Arc<Map>);

#[derive(Default)]
struct Map {
    is_eager: bool,
    texture: Shared<Option<Gd<Texture2D>>>,
    /// Counts the changes of the texture, and those inside it.
    revision: Shared<u64>,
    /// To the texture and to its gradient.
    watches: Mutex<Portable<[Option<Connection>; 2]>>,
    /// Of `texture`. Locked while that or the revision changes.
    pixels: Mutex<Option<Reading>>,
}

/// Pixels, and the revision that they were read at.
type Reading = (Arc<LazyPicture>, u64);

fn read(texture: &Gd<Texture2D>, revision: u64) -> Reading {
    let pixels = Pixels::fetch(texture);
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
        let revision = self.revision.get() + 1;
        // While a scene is being made, a viewport's texture has no viewport yet.
        let readable = (texture.as_ref())
            .filter(|it| self.is_eager && is_main_thread() && !it.is_class("ViewportTexture"));
        let reading = readable.map(|it| read(it, revision));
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
        let reading = read(&texture, revision);
        let mut pixels = self.0.pixels.lock();
        if self.0.revision.get() == revision {
            *pixels = Some(reading.clone());
        }
        Some(reading.0)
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
