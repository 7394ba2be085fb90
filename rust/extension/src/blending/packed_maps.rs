//! The textures of a material that get no sampler of their own.

use godot::classes::Texture2D;
use godot::prelude::*;

use crate::binding::freshness::Freshness;
use crate::platform::workers::Jobs;
use crate::servers::pixels::Pixels;
use crate::servers::texture_array::{Layer, Texel, TextureArray};

/// Textures as the layers of one array, made on a worker and again when one of them changes.
pub struct PackedMaps {
    pub textures: Vec<Gd<Texture2D>>,
    freshness: Freshness,
    job: Jobs<Option<Vec<Layer>>>,
    array: Option<TextureArray>,
}

impl PackedMaps {
    pub fn new(textures: Vec<Gd<Texture2D>>) -> Self {
        let pixels: Option<Vec<_>> = textures.iter().map(Pixels::of).collect();
        let (mut freshness, mut job) = (Freshness::default(), Jobs::default());
        textures.iter().for_each(|it| freshness.watch(it));
        let layer = |pixels: Pixels| Layer::new(pixels.into_image());
        job.spawn(move || Some(Pixels::alike(pixels?)?.into_iter().map(layer).collect()));
        Self {
            textures,
            freshness,
            job,
            array: None,
        }
    }

    /// Call once a frame.
    pub fn update(&mut self) {
        if let Some(layers) = self.job.take() {
            self.array = layers.and_then(|layers| TextureArray::of(&layers, Texel::FourBytes));
        }
        if self.job.has_failed() || self.freshness.is_stale() && self.job.outstanding() == 0 {
            let array = self.array.take();
            *self = Self::new(std::mem::take(&mut self.textures));
            self.array = array;
        }
    }

    /// Invalid until every texture has its pixels.
    pub fn rid(&self) -> Rid {
        self.array.as_ref().map_or(Rid::Invalid, TextureArray::rid)
    }
}
