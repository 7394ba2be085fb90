//! The colours that ground layers have from far away.

use glam::Vec3;
use godot::classes::Texture2D;
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::ground::linear_color;

use crate::binding::freshness::Freshness;
use crate::binding::threads::Portable;
use crate::resources::ground_layer::LayerSettings;
use crate::servers::pixels::Pixels;

/// Pixels across the copy of a texture that is averaged.
const SIDE: usize = 64;

/// Keeps each texture's average, as fetching its pixels waits for the GPU.
#[derive(Default)]
pub struct AverageColors(Mutex<Portable<Vec<Average>>>);

struct Average {
    texture: InstanceId,
    freshness: Freshness,
    color: Vec3,
}

impl AverageColors {
    /// In linear light.
    pub fn of(&self, layer: &LayerSettings) -> Vec3 {
        let texture = layer.textures.maps[0]
            .as_ref()
            .and_then(|it| self.of_texture(it));
        let built_in = layer.textures.built_in.map(|it| linear_color(it.color()));
        let Color { r, g, b, .. } = layer.color;
        linear_color(Vec3::new(r, g, b)) * texture.or(built_in).unwrap_or(Vec3::ONE)
    }

    fn of_texture(&self, texture: &Gd<Texture2D>) -> Option<Vec3> {
        let id = texture.instance_id();
        let mut known = self.0.lock();
        (known.0).retain(|it| it.texture.lookup_validity() && !it.freshness.is_stale());
        if let Some(average) = known.iter().find(|it| it.texture == id) {
            return Some(average.color);
        }
        // The renderer answers on the main thread, which may want this lock first.
        drop(known);
        let mut freshness = Freshness::default();
        freshness.watch(texture);
        let color = Pixels::fetch(texture)?.picture(Some(SIDE))?.average_color();
        self.0.lock().0.push(Average {
            texture: id,
            freshness,
            color,
        });
        Some(color)
    }
}
