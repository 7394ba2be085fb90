//! An empty `SculptLayer` that is saved where there is no other. Without its anchors in the file, the
//! first edits of two branches would be two insertions at one line, which Git cannot merge.

use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::field::Anchors;

use super::SculptLayer;
use crate::binding::threads::{Portable, peek};

#[derive(Default)]
pub struct SpareLayer(Mutex<Portable<Option<Gd<SculptLayer>>>>);

impl SpareLayer {
    pub fn get(&self) -> Option<Gd<SculptLayer>> {
        // A reload after a merge may have made a real layer of it.
        let layer = self.0.lock().0.clone();
        layer.filter(|it| peek(it, SculptLayer::is_blank))
    }

    pub fn set(&self, layer: Option<Gd<SculptLayer>>) {
        // Dropped outside the lock.
        let _old = std::mem::replace(&mut self.0.lock().0, layer);
    }

    /// The layer to save. One is made if there is none and `owner` is given, which is a name for
    /// its holder that is the same on every branch.
    pub fn to_save(&self, owner: Option<GString>) -> Option<Gd<SculptLayer>> {
        if let Some(owner) = owner.filter(|_| self.get().is_none()) {
            self.set(Some(named_layer(&owner, 0)));
        }
        self.get()
    }

    /// Gives a layer with any edits that a merge has put into `layer`. They belong in the field.
    pub fn load(&self, layer: Option<Gd<Resource>>) -> Option<Gd<SculptLayer>> {
        // One that is made while the library reloads comes back as a plain resource.
        let layer = layer.and_then(|it| it.try_cast::<SculptLayer>().ok());
        let edited = layer.as_ref().filter(|it| !peek(it, SculptLayer::is_blank));
        let edited = edited.map(SculptLayer::copy_of);
        self.set(layer.filter(|_| edited.is_none()));
        edited
    }

    /// A new layer for a field that has `count` already. The first takes the spare's place in the file.
    pub(super) fn new_layer(&self, owner: &GString, count: usize) -> Gd<SculptLayer> {
        let mut layer = named_layer(owner, count);
        if let Some(spare) = self.get().filter(|_| count == 0) {
            layer.bind_mut().anchors = peek(&spare, |it| it.anchors);
            layer.set_scene_unique_id(&spare.get_scene_unique_id());
        }
        layer
    }
}

fn named_layer(owner: &GString, count: usize) -> Gd<SculptLayer> {
    let mut layer = SculptLayer::automatic();
    if !owner.is_empty() {
        layer.bind_mut().anchors = Anchors::of(format!("{owner} {count}").as_bytes());
    }
    layer
}
